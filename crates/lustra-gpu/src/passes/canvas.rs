//! The colour and depth that the camera's passes draw into.

use std::sync::Arc;

use lustra_shading::MULTISAMPLES;

use super::{COLOR_FORMAT, DEPTH_FORMAT};
use crate::context::{Context, TextureSpec};
use crate::recorder::{Attachments, Pass, Recorder};
use crate::resources::targets::Target;

pub struct Canvas {
    /// One sample a pixel; up to date after each pass.
    pub color: Arc<Target>,
    samples: Option<Arc<Target>>,
    pub depth: Arc<Target>,
}

/// A picture that passes may draw, sample and copy.
pub fn color_spec(size: [u32; 2]) -> TextureSpec {
    let drawn = TextureSpec::drawn(size, COLOR_FORMAT);
    TextureSpec { usage: drawn.usage | wgpu::TextureUsages::COPY_SRC, ..drawn }
}

/// Depth for a pass of one sample a pixel, which no later pass needs.
pub fn scratch_depth(context: &mut Context, size: [u32; 2]) -> Arc<Target> {
    context.target("scratch depth", TextureSpec::attachment(size, DEPTH_FORMAT, 1))
}

impl Canvas {
    pub fn new(context: &mut Context, size: [u32; 2], multisampled: bool) -> Self {
        let count = if multisampled { MULTISAMPLES } else { 1 };
        Self {
            color: context.target("color", color_spec(size)),
            samples: multisampled
                .then(|| context.target("color samples", TextureSpec::attachment(size, COLOR_FORMAT, count))),
            depth: context.target("depth", TextureSpec::attachment(size, DEPTH_FORMAT, count)),
        }
    }

    pub fn is_multisampled(&self) -> bool {
        self.samples.is_some()
    }

    pub fn begin(&self, recorder: &mut Recorder, label: &str, clear_color: bool, clear_depth: bool) -> Pass {
        let attachments = Attachments {
            colors: &[&self.samples.as_ref().unwrap_or(&self.color).view],
            // No light, and all transmittance.
            clear_color: clear_color.then_some(wgpu::Color::BLACK),
            resolve: self.samples.as_ref().map(|_| &self.color.view),
            depth: Some(&self.depth.view),
            clear_depth,
            probe: None,
        };
        recorder.begin(label, attachments)
    }
}
