//! The flags that choose what draws.

use clap::Args;
use lustra::{Backend, Renderer, RendererBuilder};

use crate::Failure;
use crate::say::failed;
use crate::values::choice;

pub const BACKENDS: &[(&str, Backend)] = &[
    ("auto", Backend::Auto),
    ("vulkan", Backend::Vulkan),
    ("metal", Backend::Metal),
    ("dx12", Backend::Dx12),
    ("gl", Backend::Gl),
    ("cpu", Backend::Cpu),
];

/// How much there is to draw.
#[derive(Clone, Copy)]
pub struct Work {
    pub models: usize,
    /// Of each model.
    pub pictures: usize,
    /// Of each picture, times what its quality and samples cost beside the defaults.
    pub weighted_pixels: f64,
    pub traces_paths: bool,
}

impl Work {
    /// The seconds on the CPU and on a GPU. docs/speed.md has the measurements behind the numbers.
    fn seconds(self, threads: usize) -> [f64; 2] {
        let each = |start: f64, model: f64, picture: f64, pixel: f64| {
            start + self.models as f64 * (model + self.pictures as f64 * (picture + self.weighted_pixels * pixel))
        };
        [each(0.0, 0.02, 0.002, 0.01e-6 + 1e-6 / threads as f64), each(0.45, 0.055, 0.002, 0.01e-6)]
    }
}

/// What draws a job.
#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    /// What the flags name.
    Named,
    PathTracer,
    CpuForLackOfGpu,
    CpuForSpeed,
    Gpu,
}

impl Choice {
    /// Why `auto` chose it.
    pub fn reason(self) -> Option<&'static str> {
        match self {
            Self::Named | Self::PathTracer => None,
            Self::CpuForLackOfGpu => Some("auto takes the CPU, since there is no hardware GPU"),
            Self::CpuForSpeed => Some("auto takes the CPU, which should finish this job sooner than a GPU"),
            Self::Gpu => {
                Some("auto takes a hardware GPU if one opens, which should finish this job sooner than the CPU")
            }
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct Device {
    /// The graphics interface; auto takes a hardware GPU if the job is long enough to gain from one, else cpu
    #[arg(long, default_value = "auto", value_parser = choice(BACKENDS))]
    backend: Backend,
    /// A number or a part of a name from `lustra adapters`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// Hold the device to WebGL2's limits
    #[arg(long, value_parser = ["webgl2"])]
    tier: Option<String>,
    /// The most threads that work at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), allow_hyphen_values = true)]
    threads: Option<u16>,
}

impl Device {
    /// Bounds loading and encoding as well as drawing. It must come before any of them.
    pub fn limit_threads(&self) -> Result<(), Failure> {
        let Some(threads) = self.threads else { return Ok(()) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
        pool.build_global().map_err(|cause| failed(format!("{threads} threads could not be started: {cause}")))
    }

    /// Flags that the others leave without effect.
    pub fn idle_flags(&self, traces_paths: bool) -> impl Iterator<Item = &'static str> {
        let names_gpu = ![Backend::Auto, Backend::Cpu].contains(&self.backend) || self.adapter.is_some();
        [
            (traces_paths && names_gpu)
                .then_some("--path-trace runs on the CPU, so --backend and --adapter have no effect"),
            (self.tier.is_some() && self.backend == Backend::Cpu).then_some("--tier has no effect with --backend cpu"),
        ]
        .into_iter()
        .flatten()
    }

    pub fn choose(&self, work: Work) -> Choice {
        let [on_cpu, on_gpu] = work.seconds(rayon::current_num_threads());
        match () {
            () if work.traces_paths => Choice::PathTracer,
            () if self.backend != Backend::Auto || self.adapter.is_some() || self.tier.is_some() => Choice::Named,
            () if !lustra::internal::may_have_hardware() => Choice::CpuForLackOfGpu,
            () if on_cpu <= on_gpu => Choice::CpuForSpeed,
            () => Choice::Gpu,
        }
    }

    pub fn builder(&self, choice: Choice) -> RendererBuilder {
        if !matches!(choice, Choice::Named | Choice::Gpu) {
            return Renderer::builder().backend(Backend::Cpu);
        }
        let builder = Renderer::builder().backend(self.backend).webgl2_limits(self.tier.is_some());
        self.adapter.as_deref().into_iter().fold(builder, RendererBuilder::adapter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_is_expected_to_win_only_when_the_job_outlasts_its_start() {
        let gains = |models, pictures, side: f64, threads| {
            let [cpu, gpu] =
                Work { models, pictures, weighted_pixels: side * side, traces_paths: false }.seconds(threads);
            gpu < cpu
        };
        // The winners that docs/speed.md records.
        assert!(!gains(1, 1, 512.0, 2) && !gains(1, 1, 1024.0, 16) && !gains(6, 1, 512.0, 16));
        assert!(!gains(30, 1, 256.0, 16) && gains(30, 1, 1024.0, 16) && gains(1, 120, 256.0, 16));
        assert!(gains(1, 1, 1024.0, 2) && gains(1, 1, 4096.0, 16));
    }
}
