//! More samples than a device multisamples: the picture is drawn several times, each shifted a little.

use std::sync::Arc;

use glam::{Mat4, Vec2};
use lustra_render::Frame;

use super::canvas::{Canvas, color_spec};
use crate::pipelines::Blend;
use crate::recorder::{Attachments, Inputs, Recorder, Screen, ViewSlot};
use crate::resources::targets::Target;
use crate::shader::screen::ScreenShader;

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
    let mean = recorder.context.target("mean", color_spec(recorder.frame.view.size.into()));
    let attachments = Attachments {
        colors: &[&mean.view],
        clear_color: first.then_some(wgpu::Color::TRANSPARENT),
        ..Attachments::default()
    };
    let inputs = Inputs { color: Some(&canvas.color(recorder).view), ..Inputs::default() };
    recorder.screen_pass(attachments, view, Screen::new(ScreenShader::Accumulate, Blend::Add, inputs));
    mean
}
