//! The edges of triangles, over the picture.

use lustra_scene::Topology;

use super::canvas::Canvas;
use crate::GpuError;
use crate::recorder::{Inputs, Item, Recorder, ViewSlot};
use crate::resources::meshes::Meshes;
use crate::shader::variant::MeshPass;

pub fn draw(recorder: &mut Recorder, canvas: &Canvas, view: &ViewSlot, meshes: &mut Meshes) -> Result<(), GpuError> {
    let mut edges = Vec::new();
    for draw in recorder.list.draws.iter().filter(|draw| draw.mesh.topology == Topology::Triangles) {
        edges.push((draw, meshes.edges(recorder.context, &recorder.frame.stage.batches[draw.batch].geometry)?));
    }
    let mut pass = canvas.begin(recorder, "wireframe", false, false);
    let items = edges.iter().map(|(draw, indices)| Item { draw, indices, cull: None });
    recorder.draw_meshes(&mut pass, view, MeshPass::Wireframe, Inputs::default(), items);
    Ok(())
}
