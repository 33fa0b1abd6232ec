//! Graphics interfaces, and the adapters behind them.

use std::fmt;

use crate::Named;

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

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A GPU, a driver that stands in for one, or the CPU.
#[derive(Clone, Debug)]
pub struct Adapter {
    pub(crate) name: String,
    pub(crate) backend: Backend,
    pub(crate) is_software: bool,
    pub(crate) driver: String,
    pub(crate) pci_bus_id: String,
}

impl Adapter {
    /// Every adapter of this machine: GPUs, the fastest kind first, then software drivers, then the CPU.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn all() -> Vec<Self> {
        let drivers = pollster::block_on(crate::gpu::drivers(Backend::Auto));
        let cpu = Self::cpu(lustra_cpu::Renderer::default().description());
        drivers.iter().map(crate::gpu::Driver::adapter).chain([cpu]).collect()
    }

    pub(crate) fn cpu(driver: String) -> Self {
        Self {
            name: "Lustra CPU".to_owned(),
            backend: Backend::Cpu,
            is_software: true,
            driver,
            pci_bus_id: String::new(),
        }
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

    /// Its address, such as `0000:3b:00.0`, or empty if that is not known.
    pub fn pci_bus_id(&self) -> &str {
        &self.pci_bus_id
    }

    /// The driver's name and version, as far as they are known; for the CPU, its threads and SIMD level.
    pub fn driver(&self) -> &str {
        &self.driver
    }
}

impl Named for Backend {
    const NAMES: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("vulkan", Self::Vulkan),
        ("metal", Self::Metal),
        ("dx12", Self::Dx12),
        ("gl", Self::Gl),
        ("webgpu", Self::WebGpu),
        ("cpu", Self::Cpu),
    ];
}
