//! A path-traced picture that gathers samples.

use std::borrow::Cow;
use std::f32::consts::FRAC_1_SQRT_2;
use std::fmt;
use std::ops::ControlFlow;

use glam::Vec2;
use lustra_render::trace::{Development, Film, MAX_PATH_SAMPLES, Tracing};
use lustra_render::{DisplayTransform, Frame, Radiance};
use web_time::Instant;

use crate::assembly::Assembly;
use crate::error::require;
use crate::gpu::GpuTracer;
use crate::{Cancellation, Error, ErrorKind, Image, Settings};

/// Of fewer samples the noise cannot be told, since rare paths have not shown yet.
const LEAST_FOR_NOISE: u32 = 8;

/// A path-traced picture in the making, from [`Renderer::path_trace`](crate::Renderer::path_trace). Add samples, look at it,
/// and drop it to stop. However the samples were added, it is the picture that `render` gives with as many.
///
/// ```
/// # let (scene, mut renderer) = (lustra::Scene::new(), lustra::Renderer::builder().backend(lustra::Backend::Cpu).build()?);
/// let mut trace = renderer.path_trace(&scene, &lustra::Settings::new().size(64, 64).denoise(true))?;
/// while trace.samples() < 16 {
///     trace.add_samples(4)?;
///     let so_far = trace.image()?;
/// }
/// # Ok::<(), lustra::Error>(())
/// ```
pub struct PathTrace {
    /// One for each frame of the assembly.
    pub(crate) parts: Vec<(Frame, Tracer)>,
    pub(crate) assembly: Assembly,
    pub(crate) tracing: Tracing,
    pub(crate) display: DisplayTransform,
    pub(crate) cancellation: Cancellation,
    /// `None` while samples are being added, and for good if that failed.
    pub(crate) samples: Option<u32>,
}

pub(crate) enum Tracer {
    Cpu(Box<lustra_cpu::PathTracer>),
    Gpu(Box<GpuTracer>),
}

impl fmt::Debug for PathTrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PathTrace({} samples)", self.samples())
    }
}

impl Tracer {
    async fn film(&self) -> Result<Cow<'_, Film>, Error> {
        match self {
            Self::Cpu(tracer) => Ok(Cow::Borrowed(tracer.film())),
            Self::Gpu(tracer) => tracer.film().await.map(Cow::Owned),
        }
    }

    async fn develop(
        &mut self,
        frame: &Frame,
        tracing: &Tracing,
        cancellation: &Cancellation,
    ) -> Result<Radiance, Error> {
        match self {
            Self::Cpu(tracer) => {
                let proceed =
                    || if cancellation.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
                tracer.develop(&proceed).map_err(Error::cpu)
            }
            Self::Gpu(tracer) => {
                let film = tracer.film().await?;
                let mut development = Development::new(&film, frame, tracing);
                while let Some((tile, input)) = development.next_input() {
                    cancellation.check()?;
                    let output = tracer.denoise(tile, &input).await?;
                    development.accept(&output);
                }
                Ok(development.finish())
            }
        }
    }
}

impl PathTrace {
    /// The paths that each pixel has so far.
    pub fn samples(&self) -> u32 {
        self.samples.unwrap_or(0)
    }

    /// Follows so many more paths from each pixel, up to 65,536 in all. Once this has failed or been cancelled, all else fails.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn add_samples(&mut self, count: u32) -> Result<(), Error> {
        pollster::block_on(self.add_samples_async(count))
    }

    /// The same in a browser, where nothing may block.
    pub async fn add_samples_async(&mut self, count: u32) -> Result<(), Error> {
        self.add(count, &|_| ()).await
    }

    /// The picture so far, denoised if the settings say so.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn image(&mut self) -> Result<Image, Error> {
        pollster::block_on(self.image_async())
    }

    /// The same in a browser.
    pub async fn image_async(&mut self) -> Result<Image, Error> {
        require(self.whole_samples()? > 0, "a path-traced picture needs a sample before it can be seen")?;
        let mut pictures = Vec::new();
        for (frame, tracer) in &mut self.parts {
            pictures.push(tracer.develop(frame, &self.tracing, &self.cancellation).await?);
        }
        Ok(Image { radiance: self.assembly.picture(pictures, true), display: self.display })
    }

    fn whole_samples(&self) -> Result<u32, Error> {
        self.samples.ok_or_else(|| Error::new(ErrorKind::Cancelled, "the picture was stopped while it took samples"))
    }

    async fn add(&mut self, count: u32, progress: &(dyn Fn(f32) + Sync)) -> Result<(), Error> {
        let total = self.whole_samples()?.saturating_add(count);
        require(total <= MAX_PATH_SAMPLES, format!("the paths a pixel must be at most {MAX_PATH_SAMPLES}"))?;
        self.cancellation.check()?;
        self.samples = None;
        let (parts, cancellation) = (self.parts.len(), &self.cancellation);
        for (index, (_, tracer)) in self.parts.iter_mut().enumerate() {
            let progress = |done: f32| {
                progress((index as f32 + done) / parts as f32);
                if cancellation.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            match tracer {
                Tracer::Cpu(tracer) => tracer.add_samples(count, &progress).map_err(Error::cpu)?,
                Tracer::Gpu(tracer) => tracer.add_samples(count, &progress).await?,
            }
            cancellation.check()?;
        }
        self.samples = Some(total);
        Ok(())
    }

    /// Adds samples until it has those of `settings`, or their noise level or time limit is reached.
    pub(crate) async fn converge(&mut self, settings: &Settings, progress: &(dyn Fn(f32) + Sync)) -> Result<(), Error> {
        let (&Settings { path_trace: most, noise_level, time_limit, .. }, started) = (settings, Instant::now());
        let spent = || time_limit.map_or(0.0, |limit| started.elapsed().as_secs_f32() / limit);
        let mut last_told = 0.0;
        let (mut earlier, mut next_look) = (None, if noise_level.is_some() { LEAST_FOR_NOISE } else { most });
        while self.samples() < most {
            let (had, mut count) = (self.samples(), next_look.min(most) - self.samples());
            if time_limit.is_some() {
                // No more than it has, since the first may have been quicker than the rest.
                let affordable = if had == 0 { 1 } else { ((1.0 / spent() - 1.0) * had as f32) as u32 };
                count = count.min(affordable).min(had.max(1));
            }
            if count == 0 {
                break;
            }
            let share = |done: f32| ((had as f32 + done * count as f32) / most as f32).max(spent()).min(1.0);
            self.add(count, &|done| progress(share(done))).await?;
            if let Some(level) = noise_level.filter(|_| self.samples() == next_look && next_look < most) {
                let now = (self.samples(), self.levels().await?);
                let told = earlier.as_ref().map_or(f32::INFINITY, |earlier| noise(earlier, &now));
                // One look may have met no rare path, so the one before it counts too, for half the samples.
                if told.max(std::mem::replace(&mut last_told, told) * FRAC_1_SQRT_2) <= level {
                    break;
                }
                (earlier, next_look) = (Some(now), 2 * next_look);
            }
        }
        Ok(())
    }

    async fn levels(&self) -> Result<Vec<Vec2>, Error> {
        let mut levels = Vec::new();
        for (_, tracer) in &self.parts {
            levels.extend(tracer.film().await?.levels());
        }
        Ok(levels)
    }
}

/// The root mean square error of a picture's covered pixels, from how it has changed since it had fewer samples. The
/// variance of that change is σ²(1/m − 1/n), and that of the later picture σ²/n.
fn noise((fewer, earlier): &(u32, Vec<Vec2>), (more, later): &(u32, Vec<Vec2>)) -> f32 {
    let covered = earlier.iter().zip(later).filter(|(_, later)| later.y > 0.0);
    let (sum, count) =
        covered.fold((0.0, 0.0), |(sum, count), (a, b)| (sum + f64::from(a.distance_squared(*b)), count + 1.0));
    (sum / f64::max(count, 1.0) * f64::from(*fewer) / f64::from(more - fewer)).sqrt() as f32
}
