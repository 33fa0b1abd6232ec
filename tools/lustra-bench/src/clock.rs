//! A device, and the time that frames take on it.

use std::time::Instant;

use lustra::wgpu31::wgpu;

use crate::{Result, median};

const FRAMES: usize = 200;
/// Frames that compile pipelines and wake the card, and do not count.
const WARM_UP: usize = 20;

pub struct Clock {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

/// Medians, in milliseconds.
pub struct Times {
    /// Between timestamps before and after the frame.
    pub gpu: f64,
    /// Recording and submitting it, on a thread that kept busy during the frame before.
    pub cpu: f64,
    /// The same on one that slept, and comes back to a cold core.
    pub cpu_after_sleep: f64,
}

impl Clock {
    /// `None` without a hardware GPU.
    pub fn new() -> Result<Option<Self>> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).ok();
        let Some(adapter) = adapter.filter(|adapter| adapter.get_info().device_type != wgpu::DeviceType::Cpu) else {
            return Ok(None);
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS,
            required_limits: adapter.limits(),
            ..Default::default()
        }))?;
        let queries = device.create_query_set(&wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2,
        });
        let buffer = |usage| {
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 16, usage, mapped_at_creation: false })
        };
        let resolved = buffer(wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
        let readable = buffer(wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        Ok(Some(Self { device, queue, queries, resolved, readable }))
    }

    /// `record` gets each frame's number.
    pub fn time(&self, mut record: impl FnMut(&mut wgpu::CommandEncoder, usize) -> Result<()>) -> Result<Times> {
        let (mut gpu, mut cpu) = (Vec::new(), Vec::new());
        for frame in 0..WARM_UP + FRAMES {
            let start = Instant::now();
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.write_timestamp(&self.queries, 0);
            record(&mut encoder, frame)?;
            encoder.write_timestamp(&self.queries, 1);
            encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, 16);
            self.queue.submit([encoder.finish()]);
            cpu.push(start.elapsed().as_secs_f64() * 1e3);

            // If mapping fails, so does reading.
            self.readable.map_async(wgpu::MapMode::Read, .., drop);
            while frame < WARM_UP + FRAMES / 2 && !self.device.poll(wgpu::PollType::Poll)?.is_queue_empty() {}
            self.device.poll(wgpu::PollType::wait_indefinitely())?;
            let ticks: Vec<u64> =
                self.readable.get_mapped_range(..)?.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
            self.readable.unmap();
            gpu.push(ticks[1].wrapping_sub(ticks[0]) as f64 * f64::from(self.queue.get_timestamp_period()) / 1e6);
        }
        let cpu_after_sleep = median(cpu.split_off(WARM_UP + FRAMES / 2));
        Ok(Times { gpu: median(gpu.split_off(WARM_UP)), cpu: median(cpu.split_off(WARM_UP)), cpu_after_sleep })
    }
}
