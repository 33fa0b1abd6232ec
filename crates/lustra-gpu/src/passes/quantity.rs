//! One input of each material, in place of its light.

use super::canvas::Canvas;
use crate::recorder::{Inputs, Recorder, ViewSlot};
use crate::shader::variant::MeshPass;

pub fn draw(recorder: &mut Recorder, canvas: &Canvas, view: &ViewSlot) {
    let mut pass = canvas.begin(recorder, "quantity", true, true);
    let draws: Vec<_> = recorder.list.draws.iter().collect();
    super::nearest::draw(recorder, &mut pass, view, Inputs::default(), &draws, |_| MeshPass::Quantity);
}
