//! The indirect light of a real-time frame, traced and filtered in that frame's encoder.

use bytemuck::{Zeroable, bytes_of, cast_slice};
use glam::Vec4;
use lustra_render::trace::{IndirectGrid, IndirectTable};

use super::records::SliceBlock;
use super::scene::SceneBindings;
use super::shader::{Job, Variant};
use super::storage::{self, Kernel};
use super::{Tracers, kernel};
use crate::GpuError;
use crate::recorder::Recorder;
use crate::shader::compute::WORKGROUP_SIDE;

/// The film's first rows, which `indirect_grids.wgsl` and `indirect.wgsl` describe.
const HEADER_ROWS: usize = 4;
/// The most rounds of all texels in one dispatch. A desktop resets a GPU that is busy with one for two seconds.
const ROUNDS_A_DISPATCH: u32 = 1 << 19;
/// What `indirect.wgsl` takes in place of a filter's step.
const TRACING: f32 = 0.0;
const MERGING: f32 = -1.0;

/// How many rounds of a grid are traced side by side at most, which is also how many spare grids it has.
fn width_of(grid: &IndirectGrid) -> u32 {
    (ROUNDS_A_DISPATCH / grid.size.element_product()).min(grid.rounds - grid.first_rounds).clamp(grid.first_rounds, 32)
}

/// What serves for as long as the table does.
pub struct IndirectScene {
    bindings: SceneBindings,
    kernel: Kernel,
    uniform: wgpu::Buffer,
}

impl Tracers {
    /// Gives the film that shading reads. It fails with [`GpuError::TooLarge`], before it has recorded anything, if the
    /// scene does not fit.
    pub fn indirect_light(&mut self, recorder: &mut Recorder) -> Result<wgpu::Buffer, GpuError> {
        let (frame, gpu) = (recorder.frame(), &recorder.context().gpu.clone());
        let bvh = self.trees.get(&frame.stage, true);
        let (table, is_new) = IndirectTable::update(&mut self.table, frame, &bvh.placements);
        let scene = match self.indirect.take().filter(|_| !is_new) {
            Some(scene) => scene,
            None => {
                let variant = Variant::new(frame, &bvh, table, Job::IndirectLight);
                let (bindings, uniform) =
                    (self.uploads.bindings(gpu, frame, &bvh, table)?, storage::uniform::<SliceBlock>(gpu));
                let slice =
                    SliceBlock { sky_size: bindings.sky_size, albedo_row: bindings.albedo_row, ..Zeroable::zeroed() };
                gpu.queue.write_buffer(&uniform, 0, bytes_of(&slice));
                let kernel = self.kernels.entry(variant).or_insert_with_key(|variant| kernel(gpu, variant)).clone();
                IndirectScene { bindings, kernel, uniform }
            }
        };
        let IndirectScene { bindings, kernel, uniform } = self.indirect.insert(scene);
        recorder.upload(bindings.table(), 0, cast_slice(table.head()))?;

        // Each grid has spare ones after it: for its rounds, and for the filter to go to and fro.
        let grids = IndirectGrid::of(frame, storage::max_bytes(gpu) as usize / size_of::<Vec4>() / 3);
        let [coarse_rows, fine_rows] = grids.map(|grid| (1 + width_of(&grid) as usize) * grid.rows());
        let starts = [HEADER_ROWS, HEADER_ROWS + coarse_rows];
        let film =
            recorder.context().storage_buffer("indirect light", ((starts[1] + fine_rows) * size_of::<Vec4>()) as u64);
        let group = kernel.group(gpu, bindings.resources(uniform, &film));
        let start_of = |level: usize, turn: usize| (starts[level] + turn % 2 * grids[level].rows()) as f32;
        let mut header =
            [grids[0].shape().with_w(start_of(0, 0)), grids[1].shape().with_w(start_of(1, 0)), Vec4::ZERO, Vec4::ZERO];
        for (level, grid @ &IndirectGrid { size, rounds, first_rounds, steps, .. }) in grids.iter().enumerate() {
            let band = (ROUNDS_A_DISPATCH / size.x).max(1).next_multiple_of(WORKGROUP_SIDE);
            let mut dispatch = |header: &[Vec4], lines: u32, side_by_side: u32| {
                recorder.upload(&film, 0, cast_slice(header))?;
                let workgroups = [size.x.div_ceil(WORKGROUP_SIDE), lines.div_ceil(WORKGROUP_SIDE), side_by_side];
                kernel.record(recorder.encoder(), &group, workgroups);
                recorder.context().statistics.compute_dispatches += 1;
                Ok::<_, GpuError>(())
            };
            let mut first = 0;
            while first < rounds {
                let count = if first == 0 { first_rounds } else { width_of(grid).min(rounds - first) };
                header[3] = Vec4::new(first as f32, (first + count) as f32, rounds as f32, grid.rows() as f32);
                for top in (0..size.y).step_by(band as usize) {
                    header[2] = Vec4::new(level as f32, start_of(level, 1), TRACING, top as f32);
                    dispatch(&header, band.min(size.y - top), count)?;
                }
                header[2] = Vec4::new(level as f32, start_of(level, 0), MERGING, 0.0);
                dispatch(&header, size.y, 1)?;
                first += count;
            }
            for (turn, &step) in (1..).zip(steps) {
                header[2] = Vec4::new(level as f32, start_of(level, turn), step, 0.0);
                dispatch(&header, size.y, 1)?;
                header[level].w = start_of(level, turn);
            }
        }
        recorder.upload(&film, 0, cast_slice(&header))?;
        Ok(film)
    }
}
