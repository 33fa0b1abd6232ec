//! Draws the nearest surface at each sample, so that rounding has no say among surfaces in one plane.
//!
//! A prepass finds the nearest depth. Every triangle is then drawn again, lifted a little and without writing depth, so
//! all that lie in the nearest plane pass and the last one stays: back faces first, and then front faces, each in the
//! order of the file. That is the CPU's rule. It also shades nothing that is hidden.

use crate::draws::Draw;
use crate::fixed_state::Blend;
use crate::pass::{Bound, MeshShader, Purpose, declare_pass};
use crate::recorder::{DrawItem, Pass, Recorder, ViewSlot};

declare_pass! {
    Prepass: MeshShader = MeshShader::new(Purpose::Prepass, Blend::None), ["prepass.wgsl"],
    reads {}
    writes {}
}

/// `kind_of` tells what each of `draws` is drawn for.
pub fn draw<'a>(
    recorder: &mut Recorder,
    pass: &mut Pass,
    view: &ViewSlot,
    draws: &[&Draw],
    kind_of: impl Fn(&Draw) -> &'a Bound<MeshShader>,
) {
    let (mut surfaces, strokes): (Vec<&Draw>, Vec<&Draw>) = draws.iter().partition(|draw| draw.has_triangles());
    let prepass = recorder.bind(Prepass {});
    recorder.draw_meshes(pass, view, &prepass, surfaces.iter().copied());
    surfaces.sort_by_key(|draw| draw.batch);
    let culled = |draw, face| DrawItem { cull: Some(face), ..DrawItem::from(draw) };
    let backs = surfaces.iter().filter(|draw| !draw.single_sided).map(|&draw| culled(draw, wgpu::Face::Front));
    let fronts = surfaces.iter().map(|&draw| culled(draw, wgpu::Face::Back));
    let items: Vec<DrawItem> = backs.chain(fronts).chain(strokes.into_iter().map(DrawItem::from)).collect();
    for alike in items.chunk_by(|a, b| kind_of(a.draw).declaration == kind_of(b.draw).declaration) {
        recorder.draw_meshes(pass, view, kind_of(alike[0].draw), alike.iter().copied());
    }
}
