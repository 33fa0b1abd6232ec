//! Pictures in flight.

use std::fmt;

use crate::plan::Plan;
use crate::{Aov, Channels, Error, Image, Renderer, Scene, Settings};

/// The most pictures that are worth having in flight, and the most pixels in them.
const MAX_IN_FLIGHT: usize = 12;
const MAX_PIXELS_IN_FLIGHT: usize = 4 << 20;

/// What has been asked of a [`Renderer`] and may not be done yet. It borrows nothing, so other threads can wait for several
/// while the renderer takes more.
#[must_use = "the work is lost unless it is waited for"]
pub struct Pending<T>(Box<dyn FnOnce() -> Result<T, Error> + Send>);

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Pending")
    }
}

impl<T> Pending<T> {
    pub(crate) fn new(finish: impl FnOnce() -> Result<T, Error> + Send + 'static) -> Self {
        Self(Box::new(finish))
    }

    /// Waits for the device, and does on this thread what is left to do.
    pub fn wait(self) -> Result<T, Error> {
        (self.0)()
    }
}

impl Renderer {
    /// Starts the picture that [`render`](Self::render) draws. A GPU goes on with it alone; what else draws it is done when
    /// this returns. [`diagnostics`](Self::diagnostics) and [`statistics`](Self::statistics) are this picture's at once.
    pub fn submit(&mut self, scene: &Scene, settings: &Settings) -> Result<Pending<Image>, Error> {
        if self.gpu.is_some() && !settings.traces_paths() {
            self.cancellation.check()?;
            let plan = Plan::new(scene, settings, settings.size)?;
            let gpu = self.gpu_for(std::slice::from_ref(&plan.frame)).filter(|_| plan.is_one_frame());
            if let Some(submitted) = gpu.and_then(|gpu| gpu.submit(&plan.frame)) {
                let (radiance, display);
                ((radiance, self.statistics), display) = (submitted?, plan.display);
                return Ok(Pending::new(move || Ok(Image { radiance: radiance.wait()?, display })));
            }
        }
        self.render(scene, settings).map(|image| Pending::new(|| Ok(image)))
    }

    /// Starts what [`channels_for`](Self::channels_for) finds. The thread that waits for them does most of the work.
    pub fn submit_channels(
        &mut self,
        scene: &Scene,
        settings: &Settings,
        aovs: &[Aov],
    ) -> Result<Pending<Channels>, Error> {
        self.cancellation.check()?;
        Channels::search(&mut self.cpu, scene, settings, aovs).map(Pending::new)
    }

    /// How many such pictures to submit ahead of the one that is waited for, to keep the device busy. It is 0 where that
    /// gains nothing, as on the CPU.
    pub fn lookahead(&self, settings: &Settings) -> usize {
        let pixels = (settings.size[0] as usize).saturating_mul(settings.size[1] as usize).max(1);
        let most = MAX_IN_FLIGHT.min(MAX_PIXELS_IN_FLIGHT / pixels).min(rayon::current_num_threads().saturating_sub(1));
        if self.gpu.is_some() && !settings.traces_paths() { most } else { 0 }
    }
}
