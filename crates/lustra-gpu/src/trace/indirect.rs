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

        // Each grid is there twice, for the filter to go from one to the other.
        let grids = IndirectGrid::of(frame, storage::max_bytes(gpu) as usize / size_of::<Vec4>() / 3);
        let starts = [HEADER_ROWS, HEADER_ROWS + 2 * grids[0].rows()];
        let film = recorder
            .context()
            .storage_buffer("indirect light", ((starts[1] + 2 * grids[1].rows()) * size_of::<Vec4>()) as u64);
        let group = kernel.group(gpu, bindings.resources(uniform, &film));
        let start_of = |level: usize, turn: usize| (starts[level] + turn % 2 * grids[level].rows()) as f32;
        let mut header =
            [grids[0].shape().with_w(start_of(0, 0)), grids[1].shape().with_w(start_of(1, 0)), Vec4::ZERO, Vec4::ZERO];
        for (level, &IndirectGrid { size, rounds, steps, .. }) in grids.iter().enumerate() {
            // Mesa's software driver ends all the loops of an invocation after 65,535 turns between them.
            let at_once = if gpu.info().device_type == wgpu::DeviceType::Cpu { 1 } else { rounds };
            let band = (ROUNDS_A_DISPATCH / at_once / size.x).max(1).next_multiple_of(WORKGROUP_SIDE);
            let mut dispatch = |header: &[Vec4], lines: u32| {
                recorder.upload(&film, 0, cast_slice(header))?;
                let workgroups = [size.x.div_ceil(WORKGROUP_SIDE), lines.div_ceil(WORKGROUP_SIDE), 1];
                kernel.record(recorder.encoder(), &group, workgroups);
                recorder.context().statistics.compute_dispatches += 1;
                Ok::<_, GpuError>(())
            };
            for first in (0..rounds).step_by(at_once as usize) {
                for top in (0..size.y).step_by(band as usize) {
                    header[2] = Vec4::new(level as f32, start_of(level, 0), 0.0, top as f32);
                    header[3] = Vec4::new(first as f32, (first + at_once) as f32, rounds as f32, 0.0);
                    dispatch(&header, band.min(size.y - top))?;
                }
            }
            for (turn, &step) in (1..).zip(steps) {
                header[2] = Vec4::new(level as f32, start_of(level, turn), step, 0.0);
                dispatch(&header, size.y)?;
                header[level].w = start_of(level, turn);
            }
        }
        recorder.upload(&film, 0, cast_slice(&header))?;
        Ok(film)
    }
}
