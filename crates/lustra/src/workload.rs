//! Whether the CPU or a GPU should finish a job first.

use crate::{Quality, Settings};

/// How much there is to draw.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Workload {
    models: usize,
    /// Of each model.
    pictures: usize,
    /// Of each picture, times what its quality and samples cost beside the defaults.
    weighted_pixels: f64,
    has_indirect_light: bool,
    /// Of each picture, with those that take as long as denoising it; 0 unless it is path traced.
    pub paths: u64,
}

impl Workload {
    pub fn new(settings: &Settings, models: usize, pictures: usize) -> Self {
        let quality = if settings.quality == Quality::High { 8.0 } else { 1.0 };
        let [width, height, views] = [settings.size[0], settings.size[1], settings.samples.div_ceil(4)].map(f64::from);
        let paths_a_pixel = settings.path_trace.saturating_add(if settings.denoise { 4 } else { 0 });
        Self {
            models,
            pictures,
            weighted_pixels: width * height * quality * views,
            has_indirect_light: settings.wants_indirect_light(),
            paths: if settings.traces_paths() { (width * height * f64::from(paths_a_pixel)) as u64 } else { 0 },
        }
    }

    /// docs/speed.md has the measurements behind the numbers.
    pub fn gains_from_gpu(self, threads: usize) -> bool {
        let units = if self.paths > 0 { self.paths as f64 } else { self.weighted_pixels };
        let seconds = |start: f64, model: f64, picture: f64, unit: f64| {
            start + self.models as f64 * (model + self.pictures as f64 * (picture + units * unit))
        };
        if self.paths > 0 {
            return seconds(2.0, 0.3, 0.01, 0.004e-6) < seconds(0.0, 0.02, 0.002, 1e-6 / threads as f64);
        }
        if self.has_indirect_light {
            let on_cpu = seconds(0.0, 0.02, 0.002 + 0.08 / threads as f64, 0.01e-6 + 0.75e-6 / threads as f64);
            return seconds(1.0, 0.15, 0.006, 0.01e-6) < on_cpu;
        }
        seconds(0.45, 0.055, 0.002, 0.01e-6) < seconds(0.0, 0.02, 0.002, 0.01e-6 + 0.37e-6 / threads as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_is_taken_only_for_a_job_that_repays_its_start() {
        let gains = |models, pictures, side, threads| {
            Workload::new(&Settings::new().size(side, side), models, pictures).gains_from_gpu(threads)
        };
        assert!(!gains(1, 1, 512, 2) && !gains(1, 1, 1024, 16) && !gains(6, 1, 512, 16) && !gains(30, 1, 256, 16));
        assert!(gains(30, 1, 2048, 16) && gains(1, 120, 512, 16) && gains(1, 1, 2048, 2) && gains(1, 1, 8192, 16));
        // A GPU then needs no path tracer, and starts sooner.
        let views =
            |indirect| Workload::new(&Settings::new().size(512, 512).indirect(indirect), 20, 12).gains_from_gpu(16);
        assert!(views(false) && !views(true));
        let still =
            |width, height| Workload::new(&Settings::new().size(width, height).path_trace(64).denoise(true), 1, 1);
        assert!(!still(256, 256).gains_from_gpu(16) && still(1920, 1080).gains_from_gpu(16));
    }
}
