//! The path tracer.

mod path;
mod scene;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::UVec2;
use lustra_render::trace::{Development, Film, Planes, Table, Tracing};
use lustra_render::{DrawnTexture, Frame, Radiance};
use path::PixelPaths;
pub use path::{Scratch, Tracer};
use rayon::prelude::*;
pub use scene::Host;

use crate::bvh::Bvh;
use crate::material::Prepared;
use crate::raster::Band;
use crate::renderer::{CpuError, MipMap, Workers};
use crate::visibility::VisibilityBuffer;
use crate::world::World;

/// The most paths between two reports of progress on one thread, unless a row has more pixels.
const PATHS_A_TASK: u32 = 1 << 15;

/// Hears the share that is done, from any thread, and may stop the work.
pub type Progress<'a> = &'a (dyn Fn(f32) -> ControlFlow<()> + Sync);

/// A picture that gathers samples on the CPU.
pub struct PathTracer {
    workers: Workers,
    frame: Frame,
    tracing: Tracing,
    bvh: Arc<Bvh>,
    /// Of the images that have more than 8 bits.
    mips: MipMap,
    table: Table,
    film: Film,
}

impl PathTracer {
    pub(crate) fn new(workers: Workers, frame: &Frame, tracing: &Tracing, bvh: Arc<Bvh>, mips: MipMap) -> Self {
        let table = Table::new(frame, &bvh.placements, tracing);
        let film = Film::new(frame.view.size, Planes::of(frame, tracing));
        Self { workers, frame: frame.clone(), tracing: *tracing, bvh, mips, table, film }
    }

    /// What it has gathered.
    pub fn film(&self) -> &Film {
        &self.film
    }

    /// Follows so many more paths from each pixel. Once it has been stopped, its film is of no use.
    pub fn add_samples(&mut self, count: u32, progress: Progress) -> Result<(), CpuError> {
        let Self { workers, frame, tracing, bvh, mips, table, film } = self;
        let (size, planes, first) = (frame.view.size, film.planes, film.samples);
        let mips_of = |drawn: &DrawnTexture| mips.get(&drawn.texture.image, drawn.style).map(|mips| &**mips);
        let prepare =
            |material| Prepared::with_textures(material, frame.shading, &DrawnTexture::traced(material), mips_of);
        let world = &World::new(frame, bvh, workers.level, prepare);
        let (tracer, step, done) = (Tracer { world, frame, table }, (PATHS_A_TASK / size.x).max(1), AtomicU32::new(0));
        let tasks = size.y as f32 * count.div_ceil(step) as f32;
        let finished = workers.run(|| {
            let visible = VisibilityBuffer::of_strokes(world, &frame.view);
            let rows = film.sums.par_chunks_mut(size.x as usize * planes.count()).enumerate().with_max_len(1);
            rows.try_for_each(|(y, row)| {
                let (mut scratch, mut strokes) = (Scratch::new(world), Band::default());
                visible.fill(&mut strokes, y, &|hit, _, _| path::cover(world, hit));
                for start in (first..first + count).step_by(step as usize) {
                    for (x, sums) in (0..).zip(row.chunks_mut(planes.count())) {
                        let (pixel, samples) = (UVec2::new(x, y as u32), start..(start + step).min(first + count));
                        let paths = PixelPaths { pixel, samples, seed: tracing.seed, planes, strokes: &strokes };
                        tracer.add_paths(&mut scratch, paths, sums);
                    }
                    progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f32 / tasks).continue_value()?;
                }
                Some(())
            })
        });
        film.samples += count;
        finished.ok_or(CpuError::Stopped)
    }

    /// The picture so far. `proceed` is asked before each of the denoiser's tiles.
    pub fn develop(&self, proceed: &(dyn Fn() -> ControlFlow<()> + Sync)) -> Result<Radiance, CpuError> {
        self.workers.run(|| {
            let mut development = Development::new(&self.film, &self.frame, &self.tracing);
            while let Some((tile, input)) = development.next_input() {
                proceed().continue_value().ok_or(CpuError::Stopped)?;
                let output = crate::denoise::run(self.workers.level, tile, input);
                development.accept(&output);
            }
            Ok(development.finish())
        })
    }
}
