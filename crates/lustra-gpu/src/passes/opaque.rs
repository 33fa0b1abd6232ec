//! Opaque and masked surfaces, forward or deferred, over the floor's shadow.

use super::PACKED_FORMAT;
use super::canvas::{Canvas, scratch_depth};
use crate::context::TextureSpec;
use crate::draws::Draw;
use crate::pipelines::Blend;
use crate::recorder::{Attachments, Inputs, Pass, Recorder, Screen, ViewSlot};
use crate::shader::screen::ScreenShader;
use crate::shader::variant::MeshPass;

pub fn draw(recorder: &mut Recorder, canvas: &Canvas, view: &ViewSlot, deferred: bool) {
    let opaque = recorder.list.draws.iter().filter(|draw| !draw.is_see_through());
    let (held, forward): (Vec<&Draw>, Vec<&Draw>) = opaque.partition(|draw| deferred && draw.forward_reason.is_none());
    let mut pass = if held.is_empty() {
        begin(recorder, canvas, view, true)
    } else {
        draw_deferred(recorder, canvas, view, &held)
    };

    recorder.draw_meshes(&mut pass, view, MeshPass::Forward, Inputs::default(), forward);
}

/// Starts the picture. The floor lies under everything, so it needs no depth.
fn begin(recorder: &mut Recorder, canvas: &Canvas, view: &ViewSlot, clear_depth: bool) -> Pass {
    let mut pass = canvas.begin(recorder, "opaque", true, clear_depth);
    if recorder.frame.ground.is_some() {
        recorder.draw_screen(&mut pass, view, Screen::new(ScreenShader::GroundShadow, Blend::Over, Inputs::default()));
    }
    pass
}

/// Lights each pixel once. WebGL2 cannot read a multisampled G-buffer, so with several samples the lit picture
/// is made apart, and the geometry is drawn again to spread it over them.
fn draw_deferred(recorder: &mut Recorder, canvas: &Canvas, view: &ViewSlot, draws: &[&Draw]) -> Pass {
    let size = recorder.size();
    let [geometry, response] =
        [0, 1].map(|index| recorder.context.nth_target("G-buffer", index, TextureSpec::drawn(size, PACKED_FORMAT)));
    let depth = if canvas.is_multisampled() { scratch_depth(recorder.context, size) } else { canvas.depth.clone() };
    let mut pass = recorder.begin("G-buffer", Attachments::cleared(&[&geometry.view, &response.view], Some(&depth)));
    recorder.draw_meshes(&mut pass, view, MeshPass::DeferredGeometry, Inputs::default(), draws.iter().copied());
    drop(pass);

    let inputs = Inputs { first: Some(&geometry.view), second: Some(&response.view), color: None };
    if !canvas.is_multisampled() {
        let mut pass = begin(recorder, canvas, view, false);
        recorder.draw_screen(&mut pass, view, Screen::new(ScreenShader::DeferredLighting, Blend::Opaque, inputs));
        return pass;
    }
    let [lit] = recorder.surface_pass(("lit", 0), view, ScreenShader::DeferredLighting, inputs, &[]);
    let mut pass = begin(recorder, canvas, view, true);
    recorder.draw_meshes(
        &mut pass,
        view,
        MeshPass::DeferredEdges,
        Inputs { color: Some(&lit.view), ..inputs },
        draws.iter().copied(),
    );
    pass
}
