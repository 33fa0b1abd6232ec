//! More samples than a device multisamples: the picture is drawn several times, each shifted a little.

use std::sync::Arc;

use glam::{Mat4, Vec2};
use lustra_shading::Frame;

use super::canvas::{Canvas, MULTISAMPLES, color_spec};
use crate::pipelines::Blend;
use crate::recorder::{Attachments, Inputs, Recorder, Screen, ViewSlot};
use crate::resources::targets::Target;
use crate::shader::screen::ScreenShader;

/// The camera's matrix and shift, in pixels, for each time. The shifts fill the gaps of the multisample pattern.
pub fn jittered_views(frame: &Frame) -> Vec<(Mat4, Vec2)> {
    let count = frame.samples.div_ceil(MULTISAMPLES);
    let spread: Vec<Vec2> =
        (0..count).map(|index| Vec2::new(index as f32 / count as f32, (index as f32 * 0.618_034).fract())).collect();
    let mean = spread.iter().sum::<Vec2>() / count as f32;
    let view = |point: &Vec2| {
        let jitter = 0.5 * (*point - mean);
        let shift = Vec2::new(2.0, -2.0) * jitter / frame.view.size.as_vec2();
        (Mat4::from_translation(shift.extend(0.0)) * frame.view.clip_from_world(), jitter)
    };
    spread.iter().map(view).collect()
}

/// Adds the canvas to the mean of all views, and returns that.
pub fn add(recorder: &mut Recorder, canvas: &Canvas, view: &ViewSlot, first: bool) -> Arc<Target> {
    let mean = recorder.context.target("mean", color_spec(recorder.frame.view.size.into()));
    let attachments = Attachments {
        colors: &[&mean.view],
        clear_color: first.then_some(wgpu::Color::TRANSPARENT),
        ..Attachments::default()
    };
    let inputs = Inputs { color: Some(&canvas.color.view), ..Inputs::default() };
    recorder.screen_pass(attachments, view, Screen::new(ScreenShader::Accumulate, Blend::Add, inputs));
    mean
}
