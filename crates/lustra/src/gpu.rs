//! The GPU back end, as the rest of the library sees it. `no_gpu.rs` stands for it without the `gpu` feature.

use lustra_cpu::Progress;
pub use lustra_gpu::may_have_hardware;
use lustra_gpu::{GpuError, ShaderError, wgpu};
use lustra_render::denoise::Tile;
use lustra_render::trace::{Film, Tracing};
use lustra_render::{Frame, Radiance, Statistics};

use crate::{Adapter, Backend, Error, ErrorKind};

/// An adapter that is not yet opened.
pub struct Driver(wgpu::Adapter);

pub struct GpuRenderer(pub lustra_gpu::Renderer);

pub struct GpuTracer(lustra_gpu::PathTracer);

fn interfaces(backend: Backend) -> wgpu::Backends {
    match backend {
        Backend::Auto => wgpu::Backends::PRIMARY | wgpu::Backends::GL,
        Backend::Vulkan => wgpu::Backends::VULKAN,
        Backend::Metal => wgpu::Backends::METAL,
        Backend::Dx12 => wgpu::Backends::DX12,
        Backend::Gl => wgpu::Backends::GL,
        Backend::WebGpu => wgpu::Backends::BROWSER_WEBGPU,
        Backend::Cpu => wgpu::Backends::empty(),
    }
}

fn describe(info: &wgpu::AdapterInfo) -> Adapter {
    let named = [Backend::Vulkan, Backend::Metal, Backend::Dx12, Backend::Gl, Backend::WebGpu];
    Adapter {
        name: info.name.clone(),
        backend: named.into_iter().find(|&backend| interfaces(backend) == info.backend.into()).unwrap_or_default(),
        pci_bus_id: info.device_pci_bus_id.clone(),
        is_software: info.device_type == wgpu::DeviceType::Cpu,
        driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
    }
}

/// The fastest kind first.
pub async fn drivers(backend: Backend) -> Vec<Driver> {
    if backend == Backend::Cpu {
        return Vec::new();
    }
    lustra_gpu::adapters(interfaces(backend)).await.into_iter().map(Driver).collect()
}

impl Driver {
    pub fn adapter(&self) -> Adapter {
        describe(&self.0.get_info())
    }

    pub async fn open(&self, webgl2_limits: bool) -> Result<GpuRenderer, Error> {
        let gpu = lustra_gpu::Gpu::open(&self.0, webgl2_limits).await.map_err(Error::gpu)?;
        Ok(GpuRenderer(lustra_gpu::Renderer::new(gpu)))
    }
}

impl GpuRenderer {
    pub fn adapter(&self) -> Adapter {
        describe(&self.0.gpu().info())
    }

    pub fn draws_whole(&self, frame: &Frame) -> bool {
        self.0.draws_whole(frame)
    }

    pub fn path_tracer(&mut self, frame: &Frame, tracing: &Tracing) -> Result<GpuTracer, Error> {
        self.0.path_tracer(frame, tracing).map(GpuTracer).map_err(Error::gpu)
    }

    pub async fn render(&mut self, frame: &Frame) -> Result<(Radiance, Statistics), Error> {
        Ok((self.0.render(frame).await.map_err(Error::gpu)?, self.0.statistics().clone()))
    }

    /// `None` for a frame that goes in tiles.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn submit(&mut self, frame: &Frame) -> Option<Result<(crate::Pending<Radiance>, Statistics), Error>> {
        self.0.takes_untiled(frame).then(|| {
            let readback = self.0.submit(frame).map_err(Error::gpu)?;
            Ok((
                crate::Pending::new(|| pollster::block_on(readback.finish()).map_err(Error::gpu)),
                self.0.statistics().clone(),
            ))
        })
    }
}

impl GpuTracer {
    /// It returns early if `progress` says so.
    pub async fn add_samples(&mut self, count: u32, progress: Progress<'_>) -> Result<(), Error> {
        self.0.add_samples(count, progress).await.map(drop).map_err(Error::gpu)
    }

    pub async fn film(&self) -> Result<Film, Error> {
        self.0.film().await.map_err(Error::gpu)
    }

    pub async fn denoise(&mut self, tile: &Tile, input: &[f32]) -> Result<Vec<f32>, Error> {
        self.0.denoise(tile, input).await.map_err(Error::gpu)
    }
}

impl Error {
    pub(crate) fn shader(error: ShaderError) -> Self {
        Self::new(ErrorKind::Shader, &error).at_line(error.line.into())
    }

    pub(crate) fn gpu(error: GpuError) -> Self {
        match error {
            GpuError::Shader(error) => Self::shader(error),
            GpuError::NoDevice { .. } => Self::new(ErrorKind::NoAdapter, error),
            GpuError::Lost(_) => Self::new(ErrorKind::DeviceLost, error),
            GpuError::TooLarge { .. } | GpuError::Refused(_) | GpuError::CannotTrace(_) => {
                Self::new(ErrorKind::Device, error)
            }
        }
    }
}
