//! Turning scenes into pictures.

use std::fmt;

use lustra_render::{Frame, Shortfall};
use lustra_scene::Code;

use crate::error::require;
use crate::gpu::GpuRenderer;
use crate::path_trace::{PathTrace, Tracer};
use crate::plan::Plan;
use crate::{
    Adapter, Aov, Cancellation, Channels, Diagnostic, Error, ErrorKind, Image, Quantity, Scene, Settings, Statistics,
};

/// Draws scenes on one GPU, or on the CPU. It keeps what it has prepared for as long as the scene holds it, so
/// drawing many pictures with one renderer is much faster than with many.
pub struct Renderer {
    pub(crate) gpu: Option<GpuRenderer>,
    /// Why the GPU that was named for a path-traced job did not open.
    pub(crate) lacks_gpu: Option<Error>,
    /// Draws when there is no GPU.
    pub(crate) cpu: lustra_cpu::Renderer,
    pub(crate) statistics: lustra_render::Statistics,
    /// Whether the CPU draws what the GPU could not draw whole.
    pub(crate) falls_back: bool,
    pub(crate) drew_on_cpu: bool,
    pub(crate) cancellation: Cancellation,
}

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

    /// Starts a path-traced picture that has no samples yet. It takes no notice of the settings that say when to stop.
    pub fn path_trace(&mut self, scene: &Scene, settings: &Settings) -> Result<PathTrace, Error> {
        require(settings.quantity == Quantity::Light, "only light can be path traced, and no other quantity")?;
        let plan = Plan::new(scene, &settings.clone().path_trace(1), settings.size)?;
        let tracing = plan.tracing(scene, settings)?;
        let (frames, assembly) = plan.frames(scene)?;
        self.statistics = Default::default();
        let on_gpu =
            self.gpu.as_mut().map(|gpu| frames.iter().map(|it| gpu.path_tracer(it, &tracing).map_err(Some)).collect());
        let on_gpu: Result<Vec<_>, _> = on_gpu.unwrap_or_else(|| Err(self.lacks_gpu.clone()));
        self.drew_on_cpu = on_gpu.is_err();
        let tracers = match on_gpu {
            Ok(tracers) => tracers.into_iter().map(|tracer| Tracer::Gpu(tracer.into())).collect(),
            Err(Some(error)) if error.kind() == ErrorKind::DeviceLost => return Err(error),
            Err(refusal) => {
                self.statistics.shortfalls.extend(refusal.map(|cause| Shortfall::TracedOnCpu(cause.to_string())));
                let tracers =
                    frames.iter().map(|it| self.cpu.path_tracer(it, &tracing).map(|it| Tracer::Cpu(it.into())));
                tracers.collect::<Result<Vec<_>, _>>().map_err(Error::cpu)?
            }
        };
        let (parts, cancellation) = (frames.into_iter().zip(tracers).collect(), self.cancellation.clone());
        Ok(PathTrace { parts, assembly, tracing, display: plan.display, cancellation, samples: Some(0) })
    }

    async fn draw(
        &mut self,
        scene: &Scene,
        settings: &Settings,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Image, Error> {
        if settings.traces_paths() {
            settings.check()?;
            let mut trace = self.path_trace(scene, settings)?;
            trace.converge(settings, progress).await?;
            self.statistics.path_samples = trace.samples().into();
            return trace.image_async().await;
        }
        let plan = Plan::new(scene, settings, settings.size)?;
        self.statistics = Default::default();
        let (frames, assembly) = plan.frames(scene)?;
        let mut gpu = self.gpu_for(&frames).is_some().then_some(&mut self.gpu).and_then(Option::as_mut);
        let mut pictures = Vec::new();
        for frame in &frames {
            self.cancellation.check()?;
            pictures.push(match &mut gpu {
                None => self.cpu.render(frame).map_err(Error::cpu)?,
                Some(gpu) => {
                    let (radiance, statistics) = gpu.render(frame).await?;
                    let earlier = std::mem::replace(&mut self.statistics, statistics).shortfalls;
                    self.statistics.shortfalls.retain(|shortfall| !earlier.contains(shortfall));
                    self.statistics.shortfalls.extend(earlier);
                    radiance
                }
            });
        }
        Ok(Image { radiance: assembly.picture(pictures, settings.samples > 1), display: plan.display })
    }

    /// `None` if the CPU is to draw `frames`, which are of one scene.
    pub(crate) fn gpu_for(&mut self, frames: &[Frame]) -> Option<&mut GpuRenderer> {
        let has_shader = |frame: &Frame| frame.stage.batches.iter().any(|batch| batch.material.custom.is_some());
        let suffices = |gpu: &GpuRenderer| frames.iter().all(|frame| gpu.draws_whole(frame) || has_shader(frame));
        let gpu = self.gpu.as_mut().filter(|gpu| !self.falls_back || suffices(gpu));
        self.drew_on_cpu = gpu.is_none();
        gpu
    }

    /// Finds the depth, normal, material and ids under each pixel, on the CPU. Of `settings`, only the camera, the up
    /// axis, the floor, the size and [`see_through_glass`](Settings::see_through_glass) count.
    pub fn channels(&mut self, scene: &Scene, settings: &Settings) -> Result<Channels, Error> {
        self.channels_for(scene, settings, &[Aov::Normal])
    }

    /// The same, but sooner if none of `aovs` is a normal or an input of the material. Those are then 0. Only this finds
    /// [`Aov::Coverage`] and [`Aov::Shadow`], and the latter takes the light of `settings` too.
    pub fn channels_for(&mut self, scene: &Scene, settings: &Settings, aovs: &[Aov]) -> Result<Channels, Error> {
        self.cancellation.check()?;
        Channels::search(&mut self.cpu, scene, settings, aovs)?()
    }

    /// Takes another switch in place of [its builder's](crate::RendererBuilder::cancellation), which may have been thrown.
    pub fn set_cancellation(&mut self, cancellation: &Cancellation) {
        self.cancellation = cancellation.clone();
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

    /// The adapter that drew the last picture. It is the CPU for one that the GPU could not trace, and under [`Backend::Auto`](crate::Backend::Auto) for one
    /// that the GPU could not draw whole.
    pub fn last_adapter(&self) -> Adapter {
        if self.drew_on_cpu { Adapter::cpu(self.cpu.description()) } else { self.adapter() }
    }

    pub(crate) fn on(gpu: Option<GpuRenderer>, cpu: lustra_cpu::Renderer) -> Self {
        Self {
            gpu,
            lacks_gpu: None,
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
