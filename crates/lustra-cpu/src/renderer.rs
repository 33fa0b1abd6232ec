//! What is kept from one picture to the next.

use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::Arc;

use fearless_simd::Level;
use lustra_render::bvh::{Bvh, BvhCache};
use lustra_render::cache::{ArcCache, address};
use lustra_render::environment::Environment;
use lustra_render::mips::{self, MipStyle};
use lustra_render::trace::{IndirectTable, Tracing};
use lustra_render::{DrawnTexture, Frame, Radiance, half_mips};
use lustra_scene::Image;
use rayon::prelude::*;

use crate::first_surface::{Directions, FirstSurface, FirstSurfaces, Search, first_surfaces, first_surfaces_along};
use crate::frame;
use crate::frame::Patches;
use crate::material::Prepared;
use crate::texture::Mips;
use crate::trace::PathTracer;
use crate::visibility::is_for_rays;
use crate::world::World;

/// Why the CPU cannot draw.
#[derive(Debug, thiserror::Error)]
pub enum CpuError {
    /// The material of this name has WGSL of its own.
    #[error("material \"{0}\" has a custom shader, which only a GPU back end can run; name one, such as vulkan")]
    CustomShader(String),
    /// The caller stopped it.
    #[error("the work was cancelled")]
    Stopped,
    /// The system refused threads.
    #[error("the threads could not be started: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

/// Draws frames on the CPU.
#[derive(Default)]
pub struct Renderer {
    workers: Workers,
    kept: Kept,
}

/// The threads and instructions that do the work.
#[derive(Clone)]
pub struct Workers {
    /// `None` is rayon's global pool.
    pool: Option<Arc<rayon::ThreadPool>>,
    pub level: Level,
}

pub type MipMap = ArcCache<Image, MipStyle, Arc<Mips>>;

#[derive(Default)]
struct Kept {
    trees: BvhCache,
    mips: MipMap,
    patches: ArcCache<Environment, usize, Arc<Patches>>,
    table: Option<IndirectTable>,
}

impl Default for Workers {
    /// All cores, with the widest SIMD that they have.
    fn default() -> Self {
        Self { pool: None, level: Level::new() }
    }
}

impl Workers {
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

impl Renderer {
    /// A renderer with so many threads of its own.
    pub fn with_threads(threads: usize) -> Result<Self, CpuError> {
        let pool = Some(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.into());
        Ok(Self { workers: Workers { pool, ..Workers::default() }, ..Self::default() })
    }

    /// Keeps to the SIMD instructions that every processor of its kind has, such as SSE2.
    pub fn with_baseline_simd(mut self) -> Self {
        self.workers.level = Level::baseline();
        self
    }

    /// Its threads and its SIMD level, in words.
    pub fn description(&self) -> String {
        let threads = self.workers.run(rayon::current_num_threads);
        let level = format!("{:?}", self.workers.level).to_uppercase();
        format!(
            "{threads} thread{}, {}",
            if threads == 1 { "" } else { "s" },
            level.split('(').next().unwrap_or_default()
        )
    }

    /// Draws the picture that a GPU would.
    pub fn render(&mut self, frame: &Frame) -> Result<Radiance, CpuError> {
        let ready = self.prepare(frame, Wants { rays: frame.shadows, mips: is_minified, patches: true })?;
        let pixels = ready.run(frame, |world| {
            let table =
                frame.indirect.then(|| IndirectTable::update(&mut self.kept.table, frame, &ready.bvh.placements).0);
            frame::draw(world, frame, ready.patches.as_deref(), table)
        });
        Ok(Radiance { width: frame.view.size.x, height: frame.view.size.y, pixels })
    }

    /// A path-traced picture with no samples yet.
    pub fn path_tracer(&mut self, frame: &Frame, tracing: &Tracing) -> Result<PathTracer, CpuError> {
        let wants = Wants { rays: true, mips: |drawn| drawn.texture.image.is_wide(), patches: false };
        let Ready { workers, bvh, mips, .. } = self.prepare(frame, wants)?;
        Ok(self.workers.run(|| PathTracer::new(workers, frame, tracing, bvh, mips)))
    }

    /// Gives what finds the first surface at the centre of each pixel, on any thread.
    pub fn first_surfaces(
        &mut self,
        frame: Frame,
        search: Search,
    ) -> Result<impl FnOnce() -> FirstSurfaces + Send + use<>, CpuError> {
        let mips = if search.reads_materials { is_minified } else { |_: &DrawnTexture| false };
        let ready = self.prepare(&frame, Wants { rays: false, mips, patches: false })?;
        Ok(move || ready.run(&frame, |world| first_surfaces(world, &frame, search)))
    }

    /// The triangles that show at the centre of each pixel, where the camera looks in `directions`.
    pub fn first_surfaces_along(
        &mut self,
        frame: &Frame,
        directions: Directions,
        search: Search,
    ) -> Result<Vec<Option<FirstSurface>>, CpuError> {
        let ready = self.prepare(frame, Wants { rays: true, mips: is_minified, patches: false })?;
        Ok(ready.run(frame, |world| first_surfaces_along(world, frame, directions, search)))
    }

    fn prepare(&mut self, frame: &Frame, wants: Wants) -> Result<Ready, CpuError> {
        if let Some(batch) = frame.stage.batches.iter().find(|batch| batch.material.custom.is_some()) {
            return Err(CpuError::CustomShader(batch.material.name.clone()));
        }
        let Self { workers, kept: Kept { trees, mips, patches, .. } } = self;
        mips.sweep(|_| true);
        patches.sweep(|_| true);
        let mut tree = || trees.get(&frame.stage, wants.rays || is_for_rays(&frame.stage));
        let (occluded, count) = (frame.occluded_environment().filter(|_| wants.patches), frame.effort.occlusion_rays);
        let cut = |environment: &Arc<Environment>| {
            let Ok(patches) =
                patches.get_or_make::<Infallible>(environment, count, || Ok(Patches::new(environment, count).into()));
            patches
        };
        let mut levels = || own_mips(mips, frame, wants.mips);
        let (bvh, (patches, mips)) = match wants.rays {
            true => workers.run(|| rayon::join(&mut tree, || rayon::join(|| occluded.as_ref().map(cut), &mut levels))),
            false => workers.run(|| (tree(), (occluded.as_ref().map(cut), levels()))),
        };
        Ok(Ready { workers: workers.clone(), bvh, mips, patches })
    }
}

/// What a kind of picture needs.
#[derive(Clone, Copy)]
struct Wants {
    rays: bool,
    /// Says of which textures.
    mips: fn(&DrawnTexture) -> bool,
    patches: bool,
}

/// That, for one frame.
struct Ready {
    workers: Workers,
    bvh: Arc<Bvh>,
    mips: MipMap,
    patches: Option<Arc<Patches>>,
}

impl Ready {
    fn run<T: Send>(&self, frame: &Frame, work: impl FnOnce(&World) -> T + Send) -> T {
        let mips_of = |drawn: &DrawnTexture| self.mips.get(&drawn.texture.image, drawn.style).map(|mips| &**mips);
        let prepare = |material| Prepared::new(material, frame.shading, mips_of);
        self.workers.run(|| work(&World::new(frame, &self.bvh, self.workers.level, prepare)))
    }
}

fn is_minified(drawn: &DrawnTexture) -> bool {
    drawn.texture.sampler.mip.is_some() || drawn.texture.image.is_wide()
}

/// Those that `frame` wants. What is missing from `kept` is made, and added to it.
fn own_mips(kept: &mut MipMap, frame: &Frame, is_wanted: fn(&DrawnTexture) -> bool) -> MipMap {
    let (mut listed, mut own) = (HashSet::new(), MipMap::default());
    let drawn = frame.stage.batches.iter().flat_map(|batch| DrawnTexture::all_of(&batch.material, frame.shading));
    let wanted: Vec<_> =
        drawn.filter(is_wanted).filter(|it| listed.insert((address(&it.texture.image), it.style))).collect();
    let make = |DrawnTexture { texture, style, .. }: &DrawnTexture| match texture.image.is_wide() {
        true => Mips { halves: half_mips::chain(&texture.image, *style), ..Mips::default() },
        false => Mips { bytes: mips::smaller_levels(&texture.image, *style), ..Mips::default() },
    };
    let found: Vec<_> = wanted.iter().map(|it| kept.get(&it.texture.image, it.style).cloned()).collect();
    let all: Vec<_> =
        wanted.par_iter().zip(found).map(|(it, found)| found.unwrap_or_else(|| make(it).into())).collect();
    for (it, mips) in wanted.iter().zip(all) {
        kept.insert(&it.texture.image, it.style, mips.clone());
        own.insert(&it.texture.image, it.style, mips);
    }
    own
}
