//! Brings a picture back from the device.

use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, PoisonError};

use half::f16;
use half::slice::HalfFloatSliceExt;
use lustra_render::Radiance;
use rayon::prelude::*;

use crate::context::targets::Target;
use crate::recorder::Recorder;
use crate::{Gpu, GpuError};

const BYTES_A_PIXEL: u32 = 8;
/// Fewer are converted sooner than another thread wakes.
const PIXELS_A_TASK: usize = 1 << 18;
/// A browser keeps none: Chromium's WebGL warns each time that such a buffer is written again.
const KEEPS_SPARES: bool = !cfg!(target_arch = "wasm32");
const MAX_SPARE_BYTES: u64 = 64 << 20;

/// The buffers that earlier pictures came back through: a ring, when several are in flight.
#[derive(Clone, Default)]
pub struct Spares(Arc<Mutex<Vec<wgpu::Buffer>>>);

impl Spares {
    fn take(&self, bytes: u64) -> Option<wgpu::Buffer> {
        let mut spares = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        spares.retain(|spare| spare.size() == bytes);
        spares.pop()
    }

    fn put(&self, buffer: wgpu::Buffer) {
        let mut spares = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if buffer.size().saturating_mul(spares.len() as u64 + 1) <= MAX_SPARE_BYTES && KEEPS_SPARES {
            buffer.unmap();
            spares.push(buffer);
        }
    }
}

/// A copy that has been recorded. A picture larger than one buffer comes in bands.
pub struct Readback {
    bands: Vec<wgpu::Buffer>,
    size: [u32; 2],
    bytes_per_row: u32,
    spares: Spares,
}

/// A copy that has been submitted.
pub struct PendingReadback {
    readback: Readback,
    gpu: Gpu,
    submission: Option<wgpu::SubmissionIndex>,
    mapped: Vec<Receiver<Result<(), wgpu::BufferAsyncError>>>,
}

impl Readback {
    pub fn record(recorder: &mut Recorder, color: &Target, spares: Spares) -> Result<Self, GpuError> {
        let [width, height] = color.spec.size;
        let bytes_per_row = (width * BYTES_A_PIXEL).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        recorder.context().check_buffer_size(bytes_per_row.into())?;
        let rows_in_band = (recorder.context().limits.max_buffer_size.min(1 << 28) / u64::from(bytes_per_row)) as u32;
        let band = |y: u32| {
            let rows = rows_in_band.min(height - y);
            let bytes = u64::from(rows * bytes_per_row);
            let fresh = || recorder.context().empty_buffer("readback", wgpu::BufferUsages::MAP_READ, bytes);
            let buffer = spares.take(bytes).unwrap_or_else(fresh);
            let from = wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y, z: 0 },
                ..color.texture.as_image_copy()
            };
            let layout =
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(bytes_per_row), rows_per_image: None };
            let size = wgpu::Extent3d { width, height: rows, depth_or_array_layers: 1 };
            recorder.encoder().copy_texture_to_buffer(
                from,
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                size,
            );
            buffer
        };
        Ok(Self {
            bands: (0..height).step_by(rows_in_band as usize).map(band).collect(),
            size: [width, height],
            bytes_per_row,
            spares,
        })
    }

    /// Call once the encoder has been submitted.
    pub fn start(self, gpu: Gpu, submission: Option<wgpu::SubmissionIndex>) -> PendingReadback {
        let map = |band: &wgpu::Buffer| {
            let (sender, mapped) = channel();
            // Sending fails only if the caller has stopped waiting.
            band.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
            mapped
        };
        let mapped = self.bands.iter().map(map).collect();
        PendingReadback { readback: self, gpu, submission, mapped }
    }
}

impl PendingReadback {
    /// Waits for this picture, and not for later ones.
    pub async fn finish(self) -> Result<Radiance, GpuError> {
        let Self {
            readback: Readback { bands, size: [width, height], bytes_per_row, spares },
            gpu,
            submission,
            mapped,
        } = self;
        for mapped in mapped {
            gpu.receive_after(submission.as_ref(), mapped).await?.map_err(GpuError::lost)?;
        }
        let mut pixels = vec![[0.0; 4]; width as usize * height as usize];
        let mut rest = &mut pixels[..];
        for band in &bands {
            let bytes: &[u8] = &band.get_mapped_range(..).map_err(GpuError::lost)?;
            let (rows, after) = rest.split_at_mut(bytes.len() / bytes_per_row as usize * width as usize);
            rows.par_chunks_mut(width as usize)
                .zip(bytes.par_chunks(bytes_per_row as usize))
                .with_min_len(PIXELS_A_TASK.div_ceil(width as usize))
                .for_each(|(row, bytes)| convert_row(row, bytes));
            rest = after;
        }
        bands.into_iter().take(1).for_each(|band| spares.put(band));
        Ok(Radiance { width, height, pixels })
    }
}

fn convert_row(row: &mut [[f32; 4]], bytes: &[u8]) {
    let halves: Vec<f16> = bytemuck::pod_collect_to_vec(&bytes[..row.len() * BYTES_A_PIXEL as usize]);
    halves.convert_to_f32_slice(row.as_flattened_mut());
    for pixel in row {
        // `max` also turns the NaN of a custom shader into 0.
        *pixel = [pixel[0].max(0.0), pixel[1].max(0.0), pixel[2].max(0.0), (1.0 - pixel[3].max(0.0)).max(0.0)];
    }
}
