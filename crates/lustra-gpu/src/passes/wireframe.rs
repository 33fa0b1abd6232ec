//! The edges of triangles, over the picture.

use lustra_scene::Topology;

use super::canvas::Canvas;
use crate::GpuError;
use crate::fixed_state::Blend;
use crate::pass::{COLOR_FORMAT, MeshShader, Purpose, declare_pass};
use crate::recorder::{DrawItem, Recorder, ViewSlot};
use crate::resources::meshes::Meshes;

declare_pass! {
    Wireframe: MeshShader = MeshShader::new(Purpose::Wireframe, Blend::Over), ["wireframe.wgsl"],
    reads {}
    writes { color: COLOR_FORMAT }
}

pub fn draw(recorder: &mut Recorder, canvas: &Canvas, view: &ViewSlot, meshes: &mut Meshes) -> Result<(), GpuError> {
    let (mut edges, frame, wireframe) = (Vec::new(), recorder.frame(), recorder.bind(Wireframe {}));
    for draw in recorder.draws().iter().filter(|draw| draw.mesh.topology == Topology::Triangles) {
        edges.push((draw, meshes.edges(recorder.context(), &frame.stage.batches[draw.batch].geometry)?));
    }
    let mut pass = canvas.begin(recorder, "wireframe", false, false);
    let items = edges.iter().map(|(draw, indices)| DrawItem { draw, indices, cull: None });
    recorder.draw_meshes(&mut pass, view, &wireframe, items);
    Ok(())
}
