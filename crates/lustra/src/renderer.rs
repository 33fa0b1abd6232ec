//! Turning scenes into pictures.

use std::fmt;
use std::ops::ControlFlow;

use lustra_render::Shortfall;
use lustra_scene::Code;

use crate::gpu::GpuRenderer;
use crate::plan::Plan;
use crate::{Adapter, Aov, Cancellation, Channels, Diagnostic, Error, Image, Scene, Settings, Statistics};

/// Draws scenes on one GPU, or on the CPU. It keeps what it has prepared for as long as the scene holds it, so
/// drawing many pictures with one renderer is much faster than with many.
pub struct Renderer {
    pub(crate) gpu: Option<GpuRenderer>,
    /// Draws when there is no GPU, and traces paths in any case.
    pub(crate) cpu: lustra_cpu::Renderer,
    pub(crate) statistics: lustra_render::Statistics,
    /// Whether the CPU draws what the GPU could not draw whole.
    pub(crate) falls_back: bool,
    pub(crate) drew_on_cpu: bool,
    pub(crate) cancellation: Cancellation,
}

/// The pixels of a pinhole picture to one of the distorted picture that is made of it, so that resampling blurs little.
const FACE_FINENESS: f32 = 1.5;

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Renderer").field(&self.adapter().name()).finish()
    }
}

impl Renderer {
    /// Draws a picture, and waits for it.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn render(&mut self, scene: &Scene, settings: &Settings) -> Result<Image, Error> {
        pollster::block_on(self.render_async(scene, settings))
    }

    /// The same, for a long path-traced picture. `progress` hears the share that is done, from any thread, and 1
    /// at the end of any picture.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn render_with_progress(
        &mut self,
        scene: &Scene,
        settings: &Settings,
        progress: impl Fn(f32) + Sync,
    ) -> Result<Image, Error> {
        pollster::block_on(self.draw(scene, settings, &progress)).inspect(|_| progress(1.0))
    }

    /// Draws a picture in a browser, where nothing may block. Elsewhere it blocks while the device works.
    pub async fn render_async(&mut self, scene: &Scene, settings: &Settings) -> Result<Image, Error> {
        self.draw(scene, settings, &|_| ()).await
    }

    async fn draw(
        &mut self,
        scene: &Scene,
        settings: &Settings,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Image, Error> {
        let plan = Plan::new(scene, settings, settings.size)?;
        self.statistics = Default::default();
        let faces = plan.warp.as_ref().map(|warp| warp.faces(FACE_FINENESS));
        let frames =
            faces.as_ref().map_or_else(|| Ok(vec![plan.frame.clone()]), |faces| plan.frames_of(faces, scene))?;
        let has_shader = || plan.frame.stage.batches.iter().any(|batch| batch.material.custom.is_some());
        let suffices = |gpu: &GpuRenderer| frames.iter().all(|frame| gpu.draws_whole(frame)) || has_shader();
        let mut gpu = self.gpu.as_mut().filter(|gpu| plan.paths.is_none() && (!self.falls_back || suffices(gpu)));
        self.drew_on_cpu = gpu.is_none();
        let (mut pictures, cancellation) = (Vec::new(), &self.cancellation);
        for (index, frame) in frames.iter().enumerate() {
            self.cancellation.check()?;
            let progress = |done: f32| {
                progress((index as f32 + done) / frames.len() as f32);
                if cancellation.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            pictures.push(match (plan.paths, &mut gpu) {
                (Some(paths), _) => self.cpu.trace(frame, paths, &progress).map_err(Error::cpu)?,
                (None, None) => self.cpu.render(frame).map_err(Error::cpu)?,
                (None, Some(gpu)) => {
                    let (radiance, statistics) = gpu.render(frame, plan.deferred).await?;
                    let earlier = std::mem::replace(&mut self.statistics, statistics).shortfalls;
                    self.statistics.shortfalls.retain(|shortfall| !earlier.contains(shortfall));
                    self.statistics.shortfalls.extend(earlier);
                    radiance
                }
            });
        }
        let radiance = match plan.warp.zip(faces) {
            Some((warp, faces)) => warp.resample(&faces, &pictures, settings.samples > 1 || plan.paths.is_some()),
            None => pictures.remove(0),
        };
        Ok(Image { radiance, display: plan.display })
    }

    /// Finds the depth, normal, material and ids under each pixel, on the CPU. Of `settings`, only the camera, the up
    /// axis, the floor, the size and [`see_through_glass`](Settings::see_through_glass) count.
    pub fn channels(&mut self, scene: &Scene, settings: &Settings) -> Result<Channels, Error> {
        self.channels_for(scene, settings, &[Aov::Normal])
    }

    /// The same, but sooner if none of `aovs` is a normal or an input of the material. Those are then 0.
    pub fn channels_for(&mut self, scene: &Scene, settings: &Settings, aovs: &[Aov]) -> Result<Channels, Error> {
        self.cancellation.check()?;
        Channels::find(&mut self.cpu, scene, settings, aovs.iter().any(|aov| aov.reads_materials()))
    }

    /// Takes another switch in place of [its builder's](crate::RendererBuilder::cancellation), which may have been thrown.
    pub fn set_cancellation(&mut self, cancellation: &Cancellation) {
        self.cancellation = cancellation.clone();
    }

    /// [`diagnostics`](Self::diagnostics), and a warning if `image`, which it has just drawn, is blank.
    pub fn diagnostics_of(&self, image: &Image) -> Vec<Diagnostic> {
        self.diagnostics().into_iter().chain(image.is_blank().then(blank)).collect()
    }

    /// What a limit of the renderer or the device kept the last picture from showing as authored.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.statistics.shortfalls.iter().map(Shortfall::diagnostic).collect()
    }

    /// What the last picture cost.
    pub fn statistics(&self) -> Statistics {
        Statistics(self.statistics.clone())
    }

    /// The adapter that it draws on.
    pub fn adapter(&self) -> Adapter {
        self.gpu.as_ref().map_or_else(|| Adapter::cpu(self.cpu.description()), GpuRenderer::adapter)
    }

    /// The adapter that drew the last picture. It is the CPU for a path-traced one, and under [`Backend::Auto`](crate::Backend::Auto) for one
    /// that the GPU could not draw whole.
    pub fn last_adapter(&self) -> Adapter {
        if self.drew_on_cpu { Adapter::cpu(self.cpu.description()) } else { self.adapter() }
    }

    pub(crate) fn on(gpu: Option<GpuRenderer>, cpu: lustra_cpu::Renderer) -> Self {
        Self {
            gpu,
            cpu,
            statistics: Default::default(),
            falls_back: false,
            drew_on_cpu: false,
            cancellation: Cancellation::new(),
        }
    }
}

pub(crate) fn blank() -> Diagnostic {
    Diagnostic::new(Code::BlankPicture, "the picture is blank: nothing of the model is in view")
}
