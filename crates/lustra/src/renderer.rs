//! Turning scenes into pictures.

use std::fmt;

use lustra_gpu::{Gpu, Shortfall, wgpu};

use crate::plan::Plan;
use crate::{Adapter, Backend, Diagnostic, Error, ErrorKind, Image, Scene, Settings, Statistics};

/// Draws scenes on one GPU, or on the CPU. It keeps what it has prepared for as long as the scene holds it, so
/// drawing many pictures with one renderer is much faster than with many.
pub struct Renderer {
    pub(crate) gpu: Option<lustra_gpu::Renderer>,
    /// Draws when there is no GPU, and traces paths in any case.
    pub(crate) cpu: lustra_cpu::Renderer,
    pub(crate) statistics: lustra_gpu::Statistics,
    /// Whether the CPU draws what the GPU could not draw whole.
    pub(crate) falls_back: bool,
    pub(crate) drew_on_cpu: bool,
}

/// The pixels of a pinhole picture to one of the distorted picture that is made of it, so that resampling blurs little.
const FACE_FINENESS: f32 = 1.5;

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Renderer").field(&self.adapter().name()).finish()
    }
}

impl Renderer {
    /// A renderer on a hardware GPU if there is one, else on the CPU. The CPU also draws the pictures of which a limit of
    /// the GPU would leave something out.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn new() -> Result<Self, Error> {
        Self::builder().build()
    }

    /// Starts to choose an adapter.
    pub fn builder() -> RendererBuilder {
        RendererBuilder::default()
    }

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
        let suffices = |gpu: &lustra_gpu::Renderer| frames.iter().all(|frame| gpu.draws_whole(frame)) || has_shader();
        let mut gpu = self.gpu.as_mut().filter(|gpu| plan.paths.is_none() && (!self.falls_back || suffices(gpu)));
        self.drew_on_cpu = gpu.is_none();
        let mut pictures = Vec::new();
        for (index, frame) in frames.iter().enumerate() {
            let progress = |done: f32| progress((index as f32 + done) / frames.len() as f32);
            pictures.push(match (plan.paths, &mut gpu) {
                (Some(paths), _) => self.cpu.trace(frame, paths, &progress).map_err(Error::cpu)?,
                (None, None) => self.cpu.render(frame).map_err(Error::cpu)?,
                (None, Some(gpu)) => {
                    let radiance = gpu.render(frame, plan.deferred).await.map_err(Error::gpu)?;
                    let earlier = std::mem::replace(&mut self.statistics, gpu.statistics().clone()).shortfalls;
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
        Ok(Image { radiance, finish: plan.finish })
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
        self.gpu.as_ref().map_or_else(|| Adapter::cpu(self.cpu.description()), |gpu| Adapter::gpu(&gpu.gpu().info()))
    }

    /// The adapter that drew the last picture. It is the CPU for a path-traced one, and under [`Backend::Auto`] for one
    /// that the GPU could not draw whole.
    pub fn last_adapter(&self) -> Adapter {
        if self.drew_on_cpu { Adapter::cpu(self.cpu.description()) } else { self.adapter() }
    }

    pub(crate) fn on(gpu: Option<Gpu>, cpu: lustra_cpu::Renderer) -> Self {
        Self {
            gpu: gpu.map(lustra_gpu::Renderer::new),
            cpu,
            statistics: Default::default(),
            falls_back: false,
            drew_on_cpu: false,
        }
    }
}

/// Chooses the adapter of a [`Renderer`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RendererBuilder {
    backend: Backend,
    adapter: Option<String>,
    webgl2_limits: bool,
    threads: usize,
}

impl RendererBuilder {
    /// The interface to use. If a named one is missing, building fails; nothing stands in for it.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// The adapter to use: its place in `Adapter::all`, or a part of its name in any letter case.
    pub fn adapter(self, number_or_name: &str) -> Self {
        Self { adapter: Some(number_or_name.to_owned()), ..self }
    }

    /// Holds the device to what WebGL2 allows.
    pub fn webgl2_limits(self, webgl2_limits: bool) -> Self {
        Self { webgl2_limits, ..self }
    }

    /// Gives the CPU back end and the path tracer so many threads of their own. With 0, the default, they share
    /// rayon's global pool, which has one for each core. The picture is the same either way.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Opens the first adapter that fits and gives a device.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn build(self) -> Result<Renderer, Error> {
        pollster::block_on(self.build_async())
    }

    /// The same, for a browser with WebGPU. WebGL2 needs a canvas, and so a device of your own.
    pub async fn build_async(self) -> Result<Renderer, Error> {
        let cpu = match self.threads {
            0 => lustra_cpu::Renderer::default(),
            threads => lustra_cpu::Renderer::with_threads(threads).map_err(Error::cpu)?,
        };
        let falls_back = self.backend == Backend::Auto && self.adapter.is_none() && !self.webgl2_limits;
        let mut refusal = None;
        for adapter in self.candidates().await {
            let Some(adapter) = adapter else { return Ok(Renderer::on(None, cpu)) };
            match Gpu::open(&adapter, self.webgl2_limits).await {
                Ok(gpu) => return Ok(Renderer { falls_back, ..Renderer::on(Some(gpu), cpu) }),
                Err(error) => refusal = refusal.or(Some(Error::gpu(error))),
            }
        }
        let kind = if self.backend == Backend::Auto { String::new() } else { format!("{} ", self.backend) };
        let missing = match &self.adapter {
            Some(wanted) => format!("no {kind}adapter matches \"{wanted}\"; `lustra adapters` lists them"),
            None => format!(
                "no {kind}adapter was found; `lustra adapters` lists what this machine has, and the cpu back end needs no driver"
            ),
        };
        Err(refusal.unwrap_or_else(|| Error::new(ErrorKind::NoAdapter, missing)))
    }

    /// The adapters that fit, in the order to try them. `None` is the CPU.
    async fn candidates(&self) -> Vec<Option<wgpu::Adapter>> {
        let number = self.adapter.as_ref().and_then(|wanted| wanted.parse::<usize>().ok());
        // A software driver is taken only when it is asked for, since the CPU back end is far faster.
        let hardware_only = self.backend == Backend::Auto && self.adapter.is_none();
        let interfaces = if number.is_some() { Backend::Auto } else { self.backend }.set();
        let skips_drivers = interfaces.is_empty() || (hardware_only && !lustra_gpu::may_have_hardware());
        let drivers = if skips_drivers { Vec::new() } else { lustra_gpu::adapters(interfaces).await };
        let number = number.filter(|number| *number <= drivers.len() || *number < 10);
        let fits = |(index, candidate): &(usize, Option<wgpu::Adapter>)| {
            let adapter = candidate
                .as_ref()
                .map_or_else(|| Adapter::cpu(String::new()), |driver| Adapter::gpu(&driver.get_info()));
            let named = self
                .adapter
                .as_ref()
                .is_none_or(|wanted| adapter.name().to_lowercase().contains(&wanted.to_lowercase()));
            let is_passed_over = hardware_only && adapter.is_software() && candidate.is_some();
            // A larger number, such as 4090, is part of a name.
            let is_chosen = number.map_or(named, |number| number == *index);
            [Backend::Auto, adapter.backend()].contains(&self.backend) && is_chosen && !is_passed_over
        };
        drivers.into_iter().map(Some).chain([None]).enumerate().filter(fits).map(|(_, adapter)| adapter).collect()
    }
}
