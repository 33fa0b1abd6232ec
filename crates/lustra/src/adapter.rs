//! Graphics interfaces, and the adapters behind them.

use std::fmt;

use lustra_gpu::wgpu;

/// The interface that a [`Renderer`](crate::Renderer) draws through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU if one gives a device, else the CPU; and the CPU for a picture that the GPU could not draw whole.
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
    /// Lustra's own, which needs no driver and gives the same bytes on every run. It cannot run custom shaders.
    Cpu,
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
            Self::Cpu => wgpu::Backends::empty(),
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
            Self::Cpu => "cpu",
        })
    }
}

/// A GPU, a driver that stands in for one, or the CPU.
#[derive(Clone, Debug)]
pub struct Adapter {
    name: String,
    backend: Backend,
    is_software: bool,
    driver: String,
}

impl Adapter {
    /// Every adapter of this machine: GPUs, the fastest kind first, then software drivers, then the CPU.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn all() -> Vec<Self> {
        let drivers = pollster::block_on(lustra_gpu::adapters(Backend::Auto.set()));
        let cpu = Self::cpu(lustra_cpu::Renderer::default().description());
        drivers.iter().map(|adapter| Self::gpu(&adapter.get_info())).chain([cpu]).collect()
    }

    pub(crate) fn gpu(info: &wgpu::AdapterInfo) -> Self {
        let named = [Backend::Vulkan, Backend::Metal, Backend::Dx12, Backend::Gl, Backend::WebGpu];
        Self {
            name: info.name.clone(),
            backend: named.into_iter().find(|backend| backend.set() == info.backend.into()).unwrap_or_default(),
            is_software: info.device_type == wgpu::DeviceType::Cpu,
            driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
        }
    }

    pub(crate) fn cpu(driver: String) -> Self {
        Self { name: "Lustra CPU".to_owned(), backend: Backend::Cpu, is_software: true, driver }
    }

    /// The name that its driver gives it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The interface that it is reached through.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// Whether it runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.is_software
    }

    /// The driver's name and version, as far as they are known; for the CPU, its threads and SIMD level.
    pub fn driver(&self) -> &str {
        &self.driver
    }
}
