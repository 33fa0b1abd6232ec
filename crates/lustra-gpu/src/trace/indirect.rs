//! The occlusion and the indirect light of a real-time frame, traced and filtered in that frame's encoder.

use std::convert::Infallible;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use glam::Vec4;
use lustra_material::model::{BODIES, COARSE, FINE, VEILS};
use lustra_render::Frame;
use lustra_render::environment::{Environment, Patch, Patches};
use lustra_render::trace::{IndirectGrid, IndirectTable, indirect_layers};

use super::records::SliceBlock;
use super::scene::SceneBindings;
use super::shader::{Job, Variant};
use super::storage::{self, Kernel};
use super::{Tracers, kernel};
use crate::GpuError;
use crate::recorder::Recorder;
use crate::shader::compute::WORKGROUP_SIDE;

/// The most rounds of all texels in one dispatch. A desktop resets a GPU that is busy with one for two seconds.
const ROUNDS_A_DISPATCH: u32 = 1 << 19;
/// What `indirect.wgsl` takes in place of a filter's step.
const TRACING: f32 = 0.0;
const MERGING: f32 = -1.0;
/// As in `occlusion.wgsl`.
const ROWS_OF_SUMS: usize = 7;
const MAX_SLICES: usize = 12;
/// The level of the occlusion's grid.
const OCCLUSION: usize = 4;

/// The film's first rows, which `indirect_grids.wgsl` describes.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    grids: [Vec4; 5],
    patches: Vec4,
    job: Vec4,
    rounds: Vec4,
    rays: Vec4,
}

/// What serves for as long as the table does.
pub struct IndirectScene {
    bindings: SceneBindings,
    /// For the occlusion, and for the indirect light.
    kernels: [Kernel; 2],
    uniform: wgpu::Buffer,
}

/// The film, as its passes are recorded.
struct Film<'a, 'b> {
    recorder: &'a mut Recorder<'b>,
    buffer: wgpu::Buffer,
    header: Header,
    scene: &'a IndirectScene,
    groups: [wgpu::BindGroup; 2],
}

/// Where a grid lies in the film.
#[derive(Clone, Copy)]
struct PlacedGrid {
    grid: IndirectGrid,
    start: usize,
    /// How many of its rounds are traced side by side, which is also how many spare grids follow it.
    width: u32,
}

/// The rows of the film that are taken.
struct Taken(usize);

impl Taken {
    /// Gives the first of so many more.
    fn add(&mut self, rows: usize) -> usize {
        self.0 += rows;
        self.0 - rows
    }

    /// The coarse and the fine grid of each layer, in a film that has so much `room`. Veils make do with what is left.
    fn add_layers(&mut self, frame: &Frame, bodies: [IndirectGrid; 2], room: usize) -> Vec<PlacedGrid> {
        // Each needs a spare one, and takes more from half of the rest.
        let left_by =
            |grids: &[IndirectGrid]| room.saturating_sub(self.0 + grids.iter().map(|it| 2 * it.rows()).sum::<usize>());
        let mut grids = bodies.to_vec();
        if indirect_layers(frame).contains(&VEILS) {
            grids.extend(IndirectGrid::of(frame, (left_by(&bodies) / 2).saturating_sub(bodies[0].rows())));
        }
        let mut left = left_by(&grids);
        let place = |(grid, level): (IndirectGrid, u32)| {
            // Few texels of a sparing fine grid get more than one round.
            let rounds =
                (ROUNDS_A_DISPATCH << u32::from(level == FINE && grid.is_sparing)) / grid.size.element_product();
            let width = (rounds as usize).min(1 + left / 2 / grid.rows()).clamp(1, grid.rounds.min(32) as usize);
            left -= (width - 1) * grid.rows();
            PlacedGrid { grid, width: width as u32, start: self.add((1 + width) * grid.rows()) }
        };
        grids.into_iter().zip([COARSE, FINE].into_iter().cycle()).map(place).collect()
    }
}

fn rows_of<T>(all: &[T]) -> usize {
    size_of_val(all) / size_of::<Vec4>()
}

impl Tracers {
    /// Gives the film that shading reads. It fails with [`GpuError::TooLarge`], before it has recorded anything, if the
    /// scene does not fit.
    pub fn indirect_light(&mut self, recorder: &mut Recorder) -> Result<wgpu::Buffer, GpuError> {
        let (frame, gpu) = (recorder.frame(), &recorder.context().gpu.clone());
        let patches = self.patches(frame);
        let bvh = self.trees.get(&frame.stage, true);
        let (table, is_new) = IndirectTable::update(&mut self.table, frame, &bvh.placements);
        let scene = match self.indirect.take().filter(|_| !is_new) {
            Some(scene) => scene,
            None => {
                let (bindings, uniform) =
                    (self.uploads.bindings(gpu, frame, &bvh, table)?, storage::uniform::<SliceBlock>(gpu));
                let slice =
                    SliceBlock { sky_size: bindings.sky_size, albedo_row: bindings.albedo_row, ..Zeroable::zeroed() };
                gpu.queue.write_buffer(&uniform, 0, bytes_of(&slice));
                let kernels = [Job::Occlusion, Job::IndirectLight].map(|job| {
                    let variant = Variant::new(frame, &bvh, table, job);
                    self.kernels.entry(variant).or_insert_with_key(|variant| kernel(gpu, variant)).clone()
                });
                IndirectScene { bindings, kernels, uniform }
            }
        };
        let scene = &*self.indirect.insert(scene);
        recorder.upload(scene.bindings.table(), 0, cast_slice(table.head()))?;

        let room = storage::max_bytes(gpu) as usize / size_of::<Vec4>();
        let grids @ [_, fine] = IndirectGrid::of(frame, room / 4);
        // Its first two passes must fit into the fine grid and the spare ones after that.
        let occlusion = fine.with_stride(frame, frame.ray_stride().max(2 * fine.stride));
        let lists: [&[Patch]; 3] = [&patches.whole, &patches.usual.patches, &patches.fine.patches];
        let mut taken = Taken(size_of::<Header>() / size_of::<Vec4>());
        let [whole, usual, more] = lists.map(|list| taken.add(rows_of(list)));
        let occlusion_start = taken.add(occlusion.rows());
        let placed = taken.add_layers(frame, grids, room);
        let (bodies, veils) = placed.split_at(VEILS as usize);
        let buffer = recorder.context().storage_buffer("indirect light", (taken.0 * size_of::<Vec4>()) as u64);
        recorder.upload(&buffer, whole * size_of::<Vec4>(), cast_slice(&lists.concat()))?;

        let for_lobes = if frame.is_occluded() { patches.whole.len() } else { 0 };
        let mut header = Header { patches: Vec4::new(whole as f32, for_lobes as f32, 0.0, 0.0), ..Zeroable::zeroed() };
        header.grids[OCCLUSION] = occlusion.shape().with_w(occlusion_start as f32);
        let groups =
            scene.kernels.each_ref().map(|it| it.group(gpu, scene.bindings.resources(&scene.uniform, &buffer)));
        let mut film = Film { recorder, buffer, header, scene, groups };
        let rays = [(usual, &patches.usual), (more, &patches.fine)].map(|(start, set)| {
            Vec4::from([start, set.patches.len(), set.mirror_rays, frame.effort.occlusion_rays].map(|it| it as f32))
        });
        film.occlude(&occlusion, bodies[FINE as usize].start..taken.0, occlusion_start, rays)?;
        if !veils.is_empty() {
            film.trace_layer(VEILS, veils)?;
            film.header.grids.copy_within(..2, VEILS as usize);
        }
        film.trace_layer(BODIES, bodies)?;
        film.recorder.upload(&film.buffer, 0, bytes_of(&film.header))?;
        Ok(film.buffer)
    }

    fn patches(&mut self, frame: &Frame) -> Arc<Patches> {
        let (environment, count) =
            (frame.occluded_environment().unwrap_or_else(Environment::white), frame.effort.occlusion_rays);
        self.patches.sweep(|_| true);
        let cut = || Ok(Patches::new(&environment, count).into());
        let Ok(patches) = self.patches.get_or_make::<Infallible>(&environment, count, cut);
        patches
    }
}

impl Film<'_, '_> {
    /// Runs `step` of a level's kernel over all of its `grid`, so many times side by side, in bands of so many `texels`.
    fn run(
        &mut self,
        level: usize,
        grid: &IndirectGrid,
        (result, step): (usize, f32),
        texels: u32,
        times: u32,
    ) -> Result<(), GpuError> {
        let (size, own) = (grid.size, usize::from(level != OCCLUSION));
        let band = (texels / size.x).clamp(1, size.y).next_multiple_of(WORKGROUP_SIDE);
        for top in (0..size.y).step_by(band as usize) {
            self.header.job = Vec4::new(level as f32, result as f32, step, top as f32);
            self.recorder.upload(&self.buffer, 0, bytes_of(&self.header))?;
            let workgroups = [size.x.div_ceil(WORKGROUP_SIDE), band.min(size.y - top).div_ceil(WORKGROUP_SIDE), times];
            self.scene.kernels[own].record(self.recorder.encoder(), &self.groups[own], workgroups);
            self.recorder.context().statistics.compute_dispatches += 1;
        }
        Ok(())
    }

    /// The first two passes write to the `spare` rows, and the third from `start` on.
    fn occlude(
        &mut self,
        grid: &IndirectGrid,
        spare: Range<usize>,
        start: usize,
        rays: [Vec4; 2],
    ) -> Result<(), GpuError> {
        let rows = ROWS_OF_SUMS * grid.size.element_product() as usize;
        let slices = (spare.len() / rows - 1).min(MAX_SLICES) as u32;
        self.header.rounds = Vec4::new(spare.start as f32, (spare.start + rows) as f32, slices as f32, 0.0);
        for (pass, (result, times)) in
            [(spare.start, 1), (spare.start + rows, slices), (start, 1)].into_iter().enumerate()
        {
            self.header.rays = rays[pass.min(1)];
            // A texel has about a twentieth of the rays, and a round takes as long as ten.
            let texels = ROUNDS_A_DISPATCH / (self.header.rays.y as u32).div_ceil(200);
            self.run(OCCLUSION, grid, (result, pass as f32), texels, times)?;
        }
        Ok(())
    }

    /// Its grids take the first two places in the header.
    fn trace_layer(&mut self, layer: u32, grids: &[PlacedGrid]) -> Result<(), GpuError> {
        for (level, &PlacedGrid { ref grid, start, width }) in grids.iter().enumerate() {
            let (start_of, mut first) = (|turn: usize| start + turn % 2 * grid.rows(), 0);
            let job = layer as usize + level;
            self.header.grids[level] = grid.shape().with_w(start as f32);
            while first < grid.rounds {
                // A fine texel's first round tells whether it gets more.
                let count = if (level, first) == (FINE as usize, 0) { 1 } else { width.min(grid.rounds - first) };
                self.header.rounds =
                    Vec4::new(first as f32, (first + count) as f32, grid.rounds as f32, grid.is_sparing.into());
                self.run(job, grid, (start_of(1), TRACING), ROUNDS_A_DISPATCH, count)?;
                self.run(job, grid, (start, MERGING), u32::MAX, 1)?;
                first += count;
            }
            for (turn, &step) in (1..).zip(grid.steps) {
                self.run(job, grid, (start_of(turn), step), u32::MAX, 1)?;
                self.header.grids[level].w = start_of(turn) as f32;
            }
        }
        Ok(())
    }
}
