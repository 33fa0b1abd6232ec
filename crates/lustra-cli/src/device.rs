//! The flags that choose what draws.

use clap::Args;
use lustra::{Backend, Renderer, RendererBuilder};

use crate::values::choice;

const BACKENDS: &[(&str, Backend)] = &[
    ("auto", Backend::Auto),
    ("vulkan", Backend::Vulkan),
    ("metal", Backend::Metal),
    ("dx12", Backend::Dx12),
    ("gl", Backend::Gl),
];

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct Device {
    /// The graphics interface; auto takes a hardware GPU, else a software driver
    #[arg(long, default_value = "auto", value_parser = choice(BACKENDS))]
    backend: Backend,
    /// A number or a part of a name from `lustra adapters`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// Hold the device to WebGL2's limits
    #[arg(long, value_parser = ["webgl2"])]
    tier: Option<String>,
}

impl Device {
    pub fn builder(&self) -> RendererBuilder {
        let builder = Renderer::builder().backend(self.backend).webgl2_limits(self.tier.is_some());
        self.adapter.as_deref().into_iter().fold(builder, RendererBuilder::adapter)
    }
}
