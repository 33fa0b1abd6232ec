//! The colour and depth that the camera's passes draw into.

use std::cell::Cell;
use std::sync::Arc;

use lustra_render::MULTISAMPLES;

use super::visibility::VisibilityBuffer;
use crate::context::bindings::Binding;
use crate::context::targets::Target;
use crate::context::{COLOR_FORMAT, Context, DEPTH_FORMAT, TextureSpec};
use crate::draws::Draw;
use crate::recorder::{Attachments, Pass, Recorder, ViewSlot, covering};
use crate::shader::compute::ComputeShader;

pub struct Canvas {
    /// One sample a pixel.
    color: Arc<Target>,
    samples: Option<Arc<Target>>,
    /// Whether the samples have yet to be resolved by a compute shader.
    is_stale: Cell<bool>,
    /// Whether they are never cleared, and count only where depth says that something was drawn. Data-centre cards have
    /// no fast clear, and at 1080p take as long over one as over half of a model.
    by_depth: bool,
    pub depth: Arc<Target>,
    /// If compute shaders draw the frame. The rest then has one sample.
    pub visibility: Option<VisibilityBuffer>,
}

/// A finished frame, still on the device.
pub struct Picture {
    pub color: Arc<Target>,
    pub nearest_layer: Option<Arc<Target>>,
    pub camera: ViewSlot,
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
    pub fn new(recorder: &mut Recorder, has_wireframe: bool) -> Self {
        let visibility = VisibilityBuffer::new(recorder, has_wireframe);
        let (size, multisampled) = (recorder.size(), recorder.frame().samples > 1 && visibility.is_none());
        let resolves = multisampled && recorder.context().computes;
        let blends =
            recorder.frame().ground.is_some() || has_wireframe || recorder.draws().iter().any(Draw::is_see_through);
        let sampled = |format| {
            let mut spec = TextureSpec::attachment(size, format, if multisampled { MULTISAMPLES } else { 1 });
            spec.usage.set(wgpu::TextureUsages::TEXTURE_BINDING, resolves);
            spec
        };
        let context = recorder.context();
        Self {
            color: context.target("color", context.computable(color_spec(size))),
            samples: multisampled.then(|| context.target("color samples", sampled(COLOR_FORMAT))),
            is_stale: Cell::new(false),
            by_depth: resolves && !blends,
            depth: context.target("depth", sampled(DEPTH_FORMAT)),
            visibility,
        }
    }

    /// The picture so far, with one sample a pixel. No pass may be open.
    pub fn color(&self, recorder: &mut Recorder) -> &Arc<Target> {
        if let Some(samples) = self.samples.as_ref().filter(|_| self.is_stale.take()) {
            let [samples, depths] = [samples, &self.depth].map(|target| Binding::Samples(target.view.clone()));
            let group = recorder.context().shared_group(&[samples, depths, Binding::Storage(self.color.view.clone())]);
            recorder.dispatch(
                ComputeShader::Resolve { by_depth: self.by_depth },
                &[&group],
                &[],
                covering(self.color.spec.size),
            );
        }
        &self.color
    }

    pub fn is_multisampled(&self) -> bool {
        self.samples.is_some()
    }

    pub fn begin(&self, recorder: &mut Recorder, label: &str, clear_color: bool, clear_depth: bool) -> Pass {
        let computes = recorder.context().computes;
        self.is_stale.set(computes);
        let attachments = Attachments {
            colors: &[&self.samples.as_ref().unwrap_or(&self.color).view],
            // No light, and all transmittance.
            clear_color: (clear_color && !self.by_depth).then_some(wgpu::Color::BLACK),
            resolve: (self.is_multisampled() && !computes).then_some(&self.color.view),
            depth: Some(&self.depth.view),
            clear_depth,
            ..Attachments::default()
        };
        recorder.begin(label, attachments)
    }
}
