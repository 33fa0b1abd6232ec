//! Opaque and masked surfaces, forward or deferred, over the floor's shadow.

use super::canvas::{Canvas, scratch_depth};
use super::{PACKED_FORMAT, nearest};
use crate::context::TextureSpec;
use crate::draws::Draw;
use crate::pipelines::Blend;
use crate::recorder::{Attachments, Inputs, Pass, Recorder, Screen, ViewSlot};
use crate::shader::screen::ScreenShader;
use crate::shader::variant::MeshPass;

pub fn draw(recorder: &mut Recorder, canvas: &Canvas, view: &ViewSlot, deferred: bool) {
    let draws: Vec<&Draw> = recorder.list.draws.iter().filter(|draw| !draw.is_see_through()).collect();
    if deferred && draws.iter().any(|draw| draw.forward_reason.is_none()) {
        return draw_deferred(recorder, canvas, view, &draws);
    }
    let mut pass = begin(recorder, canvas, view, true);
    nearest::draw(recorder, &mut pass, view, Inputs::default(), &draws, |_| MeshPass::Forward);
}

/// Starts the picture. The floor lies under everything, so it needs no depth.
fn begin(recorder: &mut Recorder, canvas: &Canvas, view: &ViewSlot, clear_depth: bool) -> Pass {
    let mut pass = canvas.begin(recorder, "opaque", true, clear_depth);
    if recorder.frame.ground.is_some() {
        recorder.draw_screen(&mut pass, view, Screen::new(ScreenShader::GroundShadow, Blend::Over, Inputs::default()));
    }
    pass
}

/// Lights each pixel once. WebGL2 cannot read a multisampled G-buffer, so with several samples, or with some of `draws`
/// forward, the lit picture is made apart, and the geometry is drawn again to spread it over the samples.
fn draw_deferred(recorder: &mut Recorder, canvas: &Canvas, view: &ViewSlot, draws: &[&Draw]) {
    let held: Vec<&Draw> = draws.iter().copied().filter(|draw| draw.forward_reason.is_none()).collect();
    let (size, is_direct) = (recorder.size(), !canvas.is_multisampled() && held.len() == draws.len());
    let [geometry, response] =
        [0, 1].map(|index| recorder.context.nth_target("G-buffer", index, TextureSpec::drawn(size, PACKED_FORMAT)));
    let depth = if is_direct { canvas.depth.clone() } else { scratch_depth(recorder.context, size) };
    let mut pass = recorder.begin("G-buffer", Attachments::cleared(&[&geometry.view, &response.view], Some(&depth)));
    nearest::draw(recorder, &mut pass, view, Inputs::default(), &held, |_| MeshPass::DeferredGeometry);
    drop(pass);

    let inputs = Inputs { first: Some(&geometry.view), second: Some(&response.view), color: None };
    if is_direct {
        let mut pass = begin(recorder, canvas, view, false);
        recorder.draw_screen(&mut pass, view, Screen::new(ScreenShader::DeferredLighting, Blend::Opaque, inputs));
        return;
    }
    let [lit] = recorder.surface_pass(("lit", 0), view, ScreenShader::DeferredLighting, inputs, &[]);
    let mut pass = begin(recorder, canvas, view, true);
    let kind_of = |draw: &Draw| if draw.forward_reason.is_none() { MeshPass::DeferredEdges } else { MeshPass::Forward };
    nearest::draw(recorder, &mut pass, view, Inputs { color: Some(&lit.view), ..inputs }, draws, kind_of);
}
