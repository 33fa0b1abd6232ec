//! Finding adapters and opening devices.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, TryRecvError};
use std::sync::{Arc, OnceLock};

use crate::GpuError;

/// The adapters of `backends`, the fastest kind first.
pub async fn adapters(backends: wgpu::Backends) -> Vec<wgpu::Adapter> {
    let descriptor = wgpu::InstanceDescriptor {
        backends,
        flags: wgpu::InstanceFlags::empty().with_env(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
    let mut adapters = instance.enumerate_adapters(backends).await;
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let kind = match info.device_type {
            wgpu::DeviceType::DiscreteGpu => 0,
            wgpu::DeviceType::IntegratedGpu => 1,
            wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
            wgpu::DeviceType::Cpu => 3,
        };
        (kind, info.backend == wgpu::Backend::Gl)
    });
    adapters
}

/// False on Linux without any GPU's device file. Loading drivers only to find software ones there would take longer
/// than drawing a thumbnail.
pub fn may_have_hardware() -> bool {
    const NODES: [&str; 8] = ["dri", "nvidia", "dxg", "kgsl", "mali", "nvhost", "nvgpu", "galcore"];
    let is_gpu =
        |entry: std::fs::DirEntry| NODES.iter().any(|node| entry.file_name().to_string_lossy().starts_with(node));
    !cfg!(target_os = "linux") || std::fs::read_dir("/dev").map_or(true, |entries| entries.flatten().any(is_gpu))
}

/// wgpu 31 takes compute shaders to mean that GLSL can number its bindings, which needs version 4.2. NVIDIA's EGL
/// gives just the 3.3 that wgpu asks for, with compute shaders as an extension, and every picture comes out blank.
fn binds_nothing(adapter: &wgpu::Adapter) -> bool {
    let info = adapter.get_info();
    info.backend == wgpu::Backend::Gl
        && ["3.", "4.0", "4.1"].iter().any(|version| info.driver_info.starts_with(version))
        && adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
}

/// Polls `device`. On a lost one wgpu 31 panics where its signature promises an error, and this gives that error.
pub fn poll(device: &wgpu::Device, kind: wgpu::PollType) -> Result<(), GpuError> {
    as_loss(|| device.poll(kind))
}

fn as_loss<T>(poll: impl FnOnce() -> Result<T, wgpu::PollError>) -> Result<(), GpuError> {
    let cause = match catch_unwind(AssertUnwindSafe(poll)) {
        Ok(Ok(_)) => return Ok(()),
        Ok(Err(error)) => error.to_string(),
        Err(panic) => panic.downcast::<String>().map_or_else(|_| "its driver failed".to_owned(), |message| *message),
    };
    Err(GpuError::Lost(cause.split_whitespace().collect::<Vec<_>>().join(" ")))
}

#[cfg(not(target_arch = "wasm32"))]
async fn wait(device: &wgpu::Device, submission: Option<&wgpu::SubmissionIndex>) -> Result<(), GpuError> {
    poll(device, wgpu::PollType::Wait { submission_index: submission.cloned(), timeout: None })
}

/// A browser finishes GPU work only between tasks, so this gives way to its event loop.
#[cfg(target_arch = "wasm32")]
async fn wait(device: &wgpu::Device, _: Option<&wgpu::SubmissionIndex>) -> Result<(), GpuError> {
    poll(device, wgpu::PollType::Poll)?;
    gloo_timers::future::TimeoutFuture::new(0).await;
    Ok(())
}

/// A device with its queue.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    lost: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens a device on `adapter`. With `webgl2` it has no more than WebGL2 has, but for the size of textures,
    /// which browsers take from the hardware too.
    pub async fn open(adapter: &wgpu::Adapter, webgl2: bool) -> Result<Self, GpuError> {
        if binds_nothing(adapter) {
            let cause = "its OpenGL context is older than 4.2 and yet has compute shaders, and on such a one wgpu 31 binds no textures or uniforms; use vulkan";
            return Err(GpuError::NoDevice { adapter: adapter.get_info().name, cause: cause.to_owned() });
        }
        let offered = adapter.limits();
        let required_limits =
            if webgl2 { wgpu::Limits::downlevel_webgl2_defaults().using_resolution(offered) } else { offered };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("lustra"),
            required_limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let refused = |error: wgpu::RequestDeviceError| GpuError::NoDevice {
            adapter: adapter.get_info().name,
            cause: error.to_string(),
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(refused)?;
        let gpu = Self::borrowed(device, queue);
        let lost = gpu.lost.clone();
        gpu.device.set_device_lost_callback(move |reason, message| {
            lost.get_or_init(|| if message.is_empty() { format!("{reason:?}") } else { message });
        });
        Ok(gpu)
    }

    /// Uses the caller's device, and leaves its callbacks alone.
    pub fn borrowed(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self { device, queue, lost: Arc::default() }
    }

    /// For a caller who goes on with them alone.
    pub fn into_parts(self) -> (wgpu::Device, wgpu::Queue) {
        (self.device, self.queue)
    }

    /// The adapter behind the device.
    pub fn info(&self) -> wgpu::AdapterInfo {
        self.device.adapter_info()
    }

    pub(crate) fn check_alive(&self) -> Result<(), GpuError> {
        self.lost.get().map_or(Ok(()), |cause| Err(GpuError::Lost(cause.clone())))
    }

    /// Waits for what a callback of the device sends.
    pub(crate) async fn receive<T>(&self, receiver: Receiver<T>) -> Result<T, GpuError> {
        self.receive_after(None, receiver).await
    }

    /// The same, where it comes once `submission` is done.
    pub(crate) async fn receive_after<T>(
        &self,
        submission: Option<&wgpu::SubmissionIndex>,
        receiver: Receiver<T>,
    ) -> Result<T, GpuError> {
        loop {
            let received = receiver.try_recv();
            self.check_alive()?;
            match received {
                Err(TryRecvError::Empty) => {}
                received => return received.map_err(GpuError::lost),
            }
            wait(&self.device, submission).await?;
        }
    }

    /// A borrowed device's callback is its owner's. A lost device gives only invalid buffers, which tells as well.
    fn notice_loss(&self) -> Result<(), GpuError> {
        let descriptor = wgpu::BufferDescriptor {
            label: None,
            size: 4,
            usage: wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        };
        if self.device.create_buffer(&descriptor).get_mapped_range_mut(..).is_err() {
            self.lost.get_or_init(|| "it makes no more buffers".to_owned());
        }
        self.check_alive()
    }

    /// Runs `work` and returns what the device objects to, which would otherwise be a panic. WebGPU answers only
    /// later, so there the browser's console gets the message.
    pub(crate) fn guarded<T>(&self, work: impl FnOnce() -> Result<T, GpuError>) -> Result<T, GpuError> {
        self.check_alive()?;
        if self.info().backend == wgpu::Backend::BrowserWebGpu {
            return work();
        }
        let result = self.scoped(work);
        if result.is_err() {
            self.scoped(|| self.notice_loss()).ok();
        }
        self.check_alive().and(result)
    }

    fn scoped<T>(&self, work: impl FnOnce() -> Result<T, GpuError>) -> Result<T, GpuError> {
        let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.into_iter().next().map_or(result, |error| Err(error.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_panic_of_a_poll_on_a_lost_device_becomes_an_error() {
        let cause = "Parent device is lost";
        let error = as_loss::<()>(|| panic!("Error in Device::poll:\n  {cause}")).unwrap_err();
        assert!(matches!(error, GpuError::Lost(said) if said == "Error in Device::poll: Parent device is lost"));
    }
}
