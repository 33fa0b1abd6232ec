//! One input of each material, in place of its light.

use super::canvas::Canvas;
use crate::recorder::{Inputs, Recorder, ViewSlot};
use crate::shader::variant::MeshPass;

pub fn draw(recorder: &mut Recorder, canvas: &Canvas, view: &ViewSlot) {
    let mut pass = canvas.begin(recorder, "quantity", true, true);
    recorder.draw_meshes(&mut pass, view, MeshPass::Quantity, Inputs::default(), &recorder.list.draws);
}
