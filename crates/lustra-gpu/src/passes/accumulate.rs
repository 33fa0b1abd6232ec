//! More samples than a device multisamples: the picture is drawn several times, each shifted a little.

use std::sync::Arc;

use glam::{Mat4, Vec2};
use lustra_render::Frame;

use super::canvas::{Canvas, color_spec};
use crate::context::targets::Target;
use crate::fixed_state::Blend;
use crate::pass::{COLOR_FORMAT, Color, ScreenShader, declare_pass};
use crate::recorder::{Attachments, Recorder, ViewSlot};

declare_pass! {
    Accumulate<'a>: ScreenShader = ScreenShader::PLAIN, ["accumulate.wgsl"],
    reads { picture: Color }
    writes { mean: COLOR_FORMAT }
}

/// The camera's matrix and shift, in pixels, for each time.
pub fn jittered_views(frame: &Frame) -> Vec<(Mat4, Vec2)> {
    let view = |jitter: Vec2| {
        let shift = Vec2::new(2.0, -2.0) * jitter / frame.view.size.as_vec2();
        (Mat4::from_translation(shift.extend(0.0)) * frame.view.clip_from_world(), jitter)
    };
    frame.jitters().into_iter().map(view).collect()
}

/// Adds the canvas to the mean of all views, and returns that.
pub fn add(recorder: &mut Recorder, canvas: &Canvas, view: &ViewSlot, first: bool) -> Arc<Target> {
    let spec = color_spec(recorder.size());
    let mean = recorder.context().target("mean", spec);
    let attachments = Attachments {
        colors: &[&mean.view],
        clear_color: first.then_some(wgpu::Color::TRANSPARENT),
        ..Attachments::default()
    };
    let picture = Some(&canvas.color(recorder).view);
    let accumulate = recorder.bind(Accumulate { picture });
    recorder.screen_pass(attachments, view, &accumulate, Blend::Add);
    mean
}
