//! The path tracer, in compute shaders. It needs storage buffers, and so more than WebGL2 has.

mod denoiser;
mod heap;
mod indirect;
pub(crate) mod records;
mod scene;
pub(crate) mod shader;
mod storage;

use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::time::Duration;

use bytemuck::{Zeroable, bytes_of, cast_slice_mut};
use denoiser::Denoiser;
use glam::{UVec2, Vec4};
use lustra_render::Frame;
use lustra_render::bvh::BvhCache;
use lustra_render::cache::ArcCache;
use lustra_render::denoise::Tile;
use lustra_render::environment::{Environment, Patches};
use lustra_render::trace::{Film, IndirectTable, Planes, Table, Tracing};
use lustra_scene::Topology;
use records::SliceBlock;
use rustc_hash::FxHashMap;
use scene::{SceneBindings, Uploads};
use shader::{Job, Variant};
use storage::{Kernel, buffer_binding, storage_binding};
use web_time::Instant;

use crate::shader::compute::WORKGROUP_SIDE;
use crate::{Gpu, GpuError};

/// What one dispatch should take. A desktop resets a GPU that is busy for two seconds.
const SLICE: Duration = Duration::from_millis(50);
/// The paths of the first, before anything is known of their cost.
const FIRST_PATHS: f64 = 65_536.0;
const STORAGE_BUFFERS: u32 = 8;

/// What is kept from one traced picture to the next.
#[derive(Default)]
pub struct Tracers {
    trees: BvhCache,
    uploads: Uploads,
    kernels: FxHashMap<Variant, Kernel>,
    denoiser: Option<Denoiser>,
    table: Option<IndirectTable>,
    patches: ArcCache<Environment, usize, Arc<Patches>>,
    indirect: Option<indirect::IndirectScene>,
}

/// A picture that gathers samples on a GPU.
pub struct PathTracer {
    gpu: Gpu,
    kernel: Kernel,
    denoiser: Option<Denoiser>,
    scene: SceneBindings,
    uniform: wgpu::Buffer,
    /// What all slices have in common.
    slice: SliceBlock,
    /// The film's rows, in as many buffers as they need.
    bands: Vec<(Range<u32>, wgpu::Buffer)>,
    size: UVec2,
    planes: Planes,
    samples: u32,
    /// The paths that should take one `SLICE`.
    budget: f64,
}

/// Why `gpu` can trace nothing, if so.
pub fn device_refusal(gpu: &Gpu) -> Option<&'static str> {
    if !matches!(gpu.info().backend, wgpu::Backend::Vulkan | wgpu::Backend::BrowserWebGpu) {
        return Some("only Vulkan and WebGPU trace paths");
    }
    (gpu.device.limits().max_storage_buffers_per_shader_stage < STORAGE_BUFFERS)
        .then_some("the device has too few storage buffers")
}

fn refusal(gpu: &Gpu, frame: &Frame) -> Option<&'static str> {
    let any = |has: fn(&lustra_scene::Batch) -> bool| frame.stage.batches.iter().any(has);
    device_refusal(gpu)
        .or(any(|batch| batch.geometry.topology != Topology::Triangles)
            .then_some("a GPU's tracer draws no points or lines"))
        .or(any(|batch| batch.material.custom.is_some()).then_some("paths cannot run a custom shader"))
}

impl Tracers {
    /// A path-traced picture with no samples yet.
    pub fn start(&mut self, gpu: &Gpu, frame: &Frame, tracing: &Tracing) -> Result<PathTracer, GpuError> {
        refusal(gpu, frame).map_or(Ok(()), |reason| Err(GpuError::CannotTrace(reason)))?;
        // A failure may leave invalid objects.
        gpu.guarded(|| self.prepare(gpu, frame, tracing)).inspect_err(|_| *self = Self::default())
    }

    fn prepare(&mut self, gpu: &Gpu, frame: &Frame, tracing: &Tracing) -> Result<PathTracer, GpuError> {
        let (bvh, planes, size) = (self.trees.get(&frame.stage, true), Planes::of(frame, tracing), frame.view.size);
        let table = Table::new(frame, &bvh.placements, tracing);
        let variant = Variant::new(frame, &bvh, &table, Job::Picture(planes));
        let scene = self.uploads.bindings(gpu, frame, &bvh, &table)?;
        let (side, limit) = (
            size.max_element(),
            WORKGROUP_SIDE * gpu.device.limits().max_compute_workgroups_per_dimension.min(1 << 16),
        );
        if side > limit {
            return Err(GpuError::TooLarge {
                what: "the picture's longer side in pixels",
                size: side.into(),
                limit: limit.into(),
            });
        }
        let row_bytes = u64::from(size.x) * (planes.count() * size_of::<Vec4>()) as u64;
        let height = (storage::max_bytes(gpu) / row_bytes).max(1) as u32;
        let band = |top: u32| {
            let rows = top..size.y.min(top + height);
            let buffer =
                storage::zeroed(gpu, "the size of a row of the picture in bytes", rows.len() as u64 * row_bytes)?;
            Ok((rows, buffer))
        };
        let bands = (0..size.y).step_by(height as usize).map(band).collect::<Result<_, GpuError>>()?;
        if tracing.denoise && self.denoiser.is_none() {
            self.denoiser = Some(Denoiser::new(gpu)?);
        }
        Ok(PathTracer {
            gpu: gpu.clone(),
            kernel: self.kernels.entry(variant).or_insert_with_key(|variant| kernel(gpu, variant)).clone(),
            denoiser: self.denoiser.clone().filter(|_| tracing.denoise),
            uniform: storage::uniform::<SliceBlock>(gpu),
            slice: SliceBlock {
                sky_size: scene.sky_size,
                seed: tracing.seed,
                albedo_row: scene.albedo_row,
                ..Zeroable::zeroed()
            },
            scene,
            bands,
            size,
            planes,
            samples: 0,
            budget: FIRST_PATHS,
        })
    }
}

fn kernel(gpu: &Gpu, variant: &Variant) -> Kernel {
    let heap = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Uint,
        view_dimension: wgpu::TextureViewDimension::D2Array,
        multisampled: false,
    };
    let mut bindings = vec![buffer_binding(wgpu::BufferBindingType::Uniform), heap];
    bindings.extend((0..STORAGE_BUFFERS).map(|index| storage_binding(index > 0)));
    Kernel::new(gpu, "path tracer", variant.source(), &bindings)
}

impl PathTracer {
    /// Follows so many more paths from each pixel. `progress` hears the share that is done, and may stop the work, after
    /// which the film is of no use.
    pub async fn add_samples(
        &mut self,
        count: u32,
        progress: &(dyn Fn(f32) -> ControlFlow<()> + Sync),
    ) -> Result<ControlFlow<()>, GpuError> {
        let (first, pixels) = (self.samples, self.size.as_dvec2().element_product());
        // Mesa's software driver ends all the loops of an invocation after 65,535 turns between them.
        let most = if self.gpu.info().device_type == wgpu::DeviceType::Cpu { 1 } else { 64 };
        while self.samples < first + count {
            let step = ((self.budget / pixels) as u32).clamp(1, most).min(first + count - self.samples);
            // A slice has strips from all over the picture, so that all cost much the same.
            let (strip_stride, started) = ((pixels / self.budget).ceil() as u32, Instant::now());
            let (samples, mut strips_done) = (UVec2::new(self.samples, self.samples + step), 0);
            for (rows, film) in &self.bands {
                let (band_size, strips) =
                    (self.size.with_y(rows.len() as u32), (rows.len() as u32).div_ceil(WORKGROUP_SIDE));
                for first_strip in 0..strip_stride.min(strips) {
                    let slice = SliceBlock {
                        band_size,
                        band_top: rows.start,
                        samples,
                        first_strip,
                        strip_stride,
                        ..self.slice
                    };
                    let own_strips = (strips - first_strip).div_ceil(strip_stride);
                    self.run(&slice, film, own_strips).await?;
                    strips_done += own_strips;
                    let share = (strips_done as f32 * WORKGROUP_SIDE as f32 / self.size.y as f32).min(1.0);
                    if progress(((self.samples - first) as f32 + share * step as f32) / count as f32).is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
            }
            let fitting = pixels * f64::from(step) * SLICE.as_secs_f64() / started.elapsed().as_secs_f64().max(1e-4);
            (self.budget, self.samples) = (fitting.max(FIRST_PATHS / 4.0), self.samples + step);
        }
        Ok(ControlFlow::Continue(()))
    }

    async fn run(&self, slice: &SliceBlock, film: &wgpu::Buffer, strips: u32) -> Result<(), GpuError> {
        let Self { gpu, scene, uniform, .. } = self;
        gpu.guarded(|| {
            gpu.queue.write_buffer(uniform, 0, bytes_of(slice));
            self.kernel.run(gpu, scene.resources(uniform, film), [self.size.x.div_ceil(WORKGROUP_SIDE), strips, 1]);
            Ok(())
        })?;
        storage::finish(gpu).await
    }

    /// What it has gathered.
    pub async fn film(&self) -> Result<Film, GpuError> {
        let mut film = Film { samples: self.samples, ..Film::new(self.size, self.planes) };
        let row = self.size.x as usize * self.planes.count();
        for (rows, buffer) in &self.bands {
            let sums = &mut film.sums[rows.start as usize * row..rows.end as usize * row];
            storage::read(&self.gpu, buffer, cast_slice_mut(sums)).await?;
        }
        Ok(film)
    }

    /// Runs the denoiser's network.
    pub async fn denoise(&mut self, tile: &Tile, input: &[f32]) -> Result<Vec<f32>, GpuError> {
        let denoiser = self.denoiser.as_mut().ok_or(GpuError::CannotTrace("no denoiser was asked for"))?;
        denoiser.run(&self.gpu, tile, input).await
    }
}
