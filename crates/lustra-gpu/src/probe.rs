//! Asks a software driver, in the middle of a frame, whether a pass drew anything.
//!
//! Mesa's llvmpipe runs the whole of a fragment shader even where all of it is discarded, so an empty layer of
//! see-through surfaces costs as much as a full one. A GPU skips that work, and would lose more by the wait.

use crate::GpuError;
use crate::context::Context;

pub struct Probe {
    pub queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

impl Probe {
    /// `None` where waiting is impossible or does not pay.
    pub fn new(context: &Context) -> Option<Self> {
        if cfg!(target_arch = "wasm32") || context.gpu.info().device_type != wgpu::DeviceType::Cpu {
            return None;
        }
        let descriptor = wgpu::QuerySetDescriptor { label: Some("probe"), ty: wgpu::QueryType::Occlusion, count: 1 };
        Some(Self {
            queries: context.gpu.device.create_query_set(&descriptor),
            resolved: context.empty_buffer(
                "probe",
                wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                8,
            ),
            readable: context.empty_buffer("probe", wgpu::BufferUsages::MAP_READ, 8),
        })
    }

    /// Submits what `encoder` holds, leaving a new one in its place, and waits for the answer to query 0.
    pub fn anything_drawn(&self, context: &mut Context, encoder: &mut wgpu::CommandEncoder) -> Result<bool, GpuError> {
        context.finish_staging();
        let (device, lost) = (&context.gpu.device, |cause: &dyn ToString| GpuError::Lost(cause.to_string()));
        encoder.resolve_query_set(&self.queries, 0..1, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, 8);
        let recorded = std::mem::replace(encoder, device.create_command_encoder(&Default::default()));
        context.gpu.queue.submit([recorded.finish()]);
        // If mapping fails, so does reading.
        self.readable.map_async(wgpu::MapMode::Read, .., drop);
        crate::poll(device, wgpu::PollType::wait_indefinitely())?;
        let drawn = self.readable.get_mapped_range(..).map_err(|error| lost(&error))?.iter().any(|&byte| byte != 0);
        self.readable.unmap();
        Ok(drawn)
    }
}
