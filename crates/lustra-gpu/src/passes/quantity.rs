//! One input of each material, in place of its light.

use super::canvas::Canvas;
use crate::fixed_state::Blend;
use crate::pass::{COLOR_FORMAT, MeshShader, Purpose, declare_pass};
use crate::recorder::{Recorder, ViewSlot};

declare_pass! {
    ShowQuantity: MeshShader = MeshShader { reads_uv: true, ..MeshShader::new(Purpose::Surface, Blend::Opaque) }, ["quantity.wgsl"],
    reads {}
    writes { color: COLOR_FORMAT }
}

pub fn draw(recorder: &mut Recorder, canvas: &Canvas, view: &ViewSlot) {
    let mut pass = canvas.begin(recorder, "quantity", true, true);
    let draws: Vec<_> = recorder.draws().iter().collect();
    let quantity = recorder.bind(ShowQuantity {});
    super::nearest::draw(recorder, &mut pass, view, &draws, |_| &quantity);
}
