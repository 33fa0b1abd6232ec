//! Graphics interfaces, and the adapters behind them.

use std::fmt;

use lustra_gpu::wgpu;

/// The interface that a [`Renderer`](crate::Renderer) draws through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU if one gives a device, else a software driver.
    #[default]
    Auto,
    /// Vulkan.
    Vulkan,
    /// Metal.
    Metal,
    /// Direct3D 12.
    Dx12,
    /// OpenGL, OpenGL ES or WebGL2.
    Gl,
    /// A browser's WebGPU.
    WebGpu,
}

impl Backend {
    pub(crate) fn set(self) -> wgpu::Backends {
        match self {
            Self::Auto => wgpu::Backends::PRIMARY | wgpu::Backends::GL,
            Self::Vulkan => wgpu::Backends::VULKAN,
            Self::Metal => wgpu::Backends::METAL,
            Self::Dx12 => wgpu::Backends::DX12,
            Self::Gl => wgpu::Backends::GL,
            Self::WebGpu => wgpu::Backends::BROWSER_WEBGPU,
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Vulkan => "vulkan",
            Self::Metal => "metal",
            Self::Dx12 => "dx12",
            Self::Gl => "gl",
            Self::WebGpu => "webgpu",
        })
    }
}

/// A GPU, or a driver that stands in for one.
#[derive(Clone, Debug)]
pub struct Adapter(pub(crate) wgpu::AdapterInfo);

impl Adapter {
    /// Every adapter of this machine, in the order that [`Backend::Auto`] tries them.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn all() -> Vec<Self> {
        pollster::block_on(lustra_gpu::adapters(Backend::Auto.set()))
            .iter()
            .map(|adapter| Self(adapter.get_info()))
            .collect()
    }

    /// The name that its driver gives it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The interface that it is reached through.
    pub fn backend(&self) -> Backend {
        let named = [Backend::Vulkan, Backend::Metal, Backend::Dx12, Backend::Gl, Backend::WebGpu];
        named.into_iter().find(|backend| backend.set() == self.0.backend.into()).unwrap_or_default()
    }

    /// Whether it runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.0.device_type == wgpu::DeviceType::Cpu
    }

    /// The driver's name and version, as far as they are known.
    pub fn driver(&self) -> String {
        format!("{} {}", self.0.driver, self.0.driver_info).trim().to_owned()
    }
}
