//! The flags that choose what draws.

use clap::Args;
use lustra::{Backend, Renderer, RendererBuilder};

use crate::say::{Failure, failed};
use crate::values::choice_but;

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct Device {
    /// The graphics interface; auto takes a hardware GPU if the job is long enough to gain from one, else cpu
    #[arg(long, default_value = "auto", value_parser = choice_but(&[Backend::WebGpu]))]
    backend: Backend,
    /// A number or a part of a name from `lustra adapters`, or a PCI address
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// Hold the device to WebGL2's limits
    #[arg(long, value_parser = ["webgl2"])]
    tier: Option<String>,
    /// The most threads that work at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), allow_hyphen_values = true)]
    pub threads: Option<u16>,
}

impl Device {
    /// Bounds loading and encoding as well as drawing. It must come before any of them.
    pub fn limit_threads(&self) -> Result<(), Failure> {
        let Some(threads) = self.threads else { return Ok(()) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
        pool.build_global().map_err(|cause| failed(format!("{threads} threads could not be started: {cause}")))
    }

    /// A flag that the others leave without effect.
    pub fn idle_flag(&self) -> Option<&'static str> {
        (self.tier.is_some() && self.backend == Backend::Cpu).then_some("--tier has no effect with --backend cpu")
    }

    pub fn builder(&self) -> RendererBuilder {
        let builder = Renderer::builder().backend(self.backend).webgl2_limits(self.tier.is_some());
        self.adapter.as_deref().into_iter().fold(builder, RendererBuilder::adapter)
    }
}
