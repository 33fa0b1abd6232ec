//! Storage buffers and compute passes.

use std::sync::mpsc::channel;

use rayon::prelude::*;
use wgpu::BufferUsages;

use crate::{Gpu, GpuError};

/// The most bytes that a shader can have in one buffer, and index with 32 bits.
pub fn max_bytes(gpu: &Gpu) -> u64 {
    let limits = gpu.device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31)
}

fn buffer(gpu: &Gpu, usage: BufferUsages, size: u64) -> wgpu::Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

/// A buffer of zeros. `what` names its size in an error.
pub fn zeroed(gpu: &Gpu, what: &'static str, size: u64) -> Result<wgpu::Buffer, GpuError> {
    match max_bytes(gpu) {
        limit if size > limit => Err(GpuError::TooLarge { what, size, limit }),
        // An array has at least one element, and none is larger than this.
        _ => Ok(buffer(gpu, BufferUsages::STORAGE | BufferUsages::COPY_SRC, size.max(512))),
    }
}

/// A buffer of `parts`, one after another.
pub fn filled(gpu: &Gpu, what: &'static str, parts: &[&[u8]]) -> Result<wgpu::Buffer, GpuError> {
    let size = parts.iter().map(|part| part.len() as u64).sum();
    let buffer = zeroed(gpu, what, size)?;
    if let Some(mut view) = wgpu::BufferSize::new(size).and_then(|size| gpu.queue.write_buffer_with(&buffer, 0, size)) {
        parts.iter().fold(0, |start, part| {
            view.slice(start..start + part.len()).copy_from_slice(part);
            start + part.len()
        });
    }
    Ok(buffer)
}

pub fn uniform<T>(gpu: &Gpu) -> wgpu::Buffer {
    buffer(gpu, BufferUsages::UNIFORM, size_of::<T>() as u64)
}

pub fn storage_binding(read_only: bool) -> wgpu::BindingType {
    buffer_binding(wgpu::BufferBindingType::Storage { read_only })
}

pub fn buffer_binding(ty: wgpu::BufferBindingType) -> wgpu::BindingType {
    wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

/// A compute shader whose one group has `bindings`.
#[derive(Clone)]
pub struct Kernel {
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::ComputePipeline,
}

impl Kernel {
    pub fn new(Gpu { device, .. }: &Gpu, label: &str, source: String, bindings: &[wgpu::BindingType]) -> Self {
        let (label, visibility) = (Some(label), wgpu::ShaderStages::COMPUTE);
        let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let groups =
            wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], ..Default::default() };
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&groups)),
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Self { layout, pipeline }
    }

    /// Submits one dispatch.
    pub fn run<'a>(
        &self,
        gpu: &Gpu,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
        workgroups: [u32; 3],
    ) {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.record(&mut encoder, &self.group(gpu, resources), workgroups);
        gpu.queue.submit([encoder.finish()]);
    }

    pub fn group<'a>(
        &self,
        gpu: &Gpu,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        })
    }

    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, group: &wgpu::BindGroup, [x, y, z]: [u32; 3]) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, group, &[]);
        pass.dispatch_workgroups(x, y, z);
    }
}

/// Waits until all that was submitted is done.
pub async fn finish(gpu: &Gpu) -> Result<(), GpuError> {
    let (sender, done) = channel();
    // Sending fails only if the caller has stopped waiting.
    gpu.queue.on_submitted_work_done(move || _ = sender.send(()));
    gpu.receive(done).await
}

/// The most bytes that come back at a time.
const TRANSFER_BYTES: usize = 16 << 20;

/// On all cores, since fresh pages take longer to get than to fill.
fn copy(from: &[u8], into: &mut [u8]) {
    const PIECE: usize = 1 << 18;
    into.par_chunks_mut(PIECE).zip(from.par_chunks(PIECE)).for_each(|(into, from)| into.copy_from_slice(from));
}

/// Fills `into` from the start of `from`.
pub async fn read(gpu: &Gpu, from: &wgpu::Buffer, into: &mut [u8]) -> Result<(), GpuError> {
    let transfer = gpu.guarded(|| Ok(buffer(gpu, BufferUsages::MAP_READ, into.len().min(TRANSFER_BYTES) as u64)))?;
    for (start, part) in (0..).step_by(TRANSFER_BYTES).zip(into.chunks_mut(TRANSFER_BYTES)) {
        let (sender, mapped) = channel();
        gpu.guarded(|| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(from, start, &transfer, 0, part.len() as u64);
            gpu.queue.submit([encoder.finish()]);
            transfer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
            Ok(())
        })?;
        gpu.receive(mapped).await?.map_err(GpuError::lost)?;
        copy(&transfer.get_mapped_range(..).map_err(GpuError::lost)?[..part.len()], part);
        transfer.unmap();
    }
    Ok(())
}
