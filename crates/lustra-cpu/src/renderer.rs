//! What is kept from one picture to the next.

use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::Arc;

use fearless_simd::Level;
use lustra_render::bvh::BvhCache;
use lustra_render::cache::{ArcCache, address};
use lustra_render::environment::Environment;
use lustra_render::mips::{self, MipStyle};
use lustra_render::trace::Tracing;
use lustra_render::{DrawnTexture, Frame, Radiance, half_mips};
use lustra_scene::Image;
use rayon::prelude::*;

use crate::first_surface::{Directions, FirstSurface, Search, first_surfaces, first_surfaces_along};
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
        let wants = Wants { rays: frame.shadows, mips: true, patches: frame.is_occluded() };
        let pixels = self.in_world(frame, wants, |world, patches| frame::draw(world, frame, patches))?;
        Ok(Radiance { width: frame.view.size.x, height: frame.view.size.y, pixels })
    }

    /// A path-traced picture with no samples yet.
    pub fn path_tracer(&mut self, frame: &Frame, tracing: &Tracing) -> Result<PathTracer, CpuError> {
        refuse_shaders(frame)?;
        let Self { workers, kept: Kept { trees, mips, .. } } = self;
        Ok(workers.run(|| {
            mips.sweep(|_| true);
            let is_wide = |drawn: &DrawnTexture| drawn.texture.image.is_wide();
            let (bvh, ()) = rayon::join(|| trees.get(&frame.stage, true), || make_mips(mips, frame, is_wide));
            let mut own = MipMap::default();
            for DrawnTexture { texture, style, .. } in drawn_textures(frame).filter(is_wide) {
                mips.get(&texture.image, style)
                    .into_iter()
                    .for_each(|it| own.insert(&texture.image, style, it.clone()));
            }
            PathTracer::new(workers.clone(), frame, tracing, bvh, own)
        }))
    }

    /// What shows at the centre of each pixel, top row first.
    pub fn first_surfaces(&mut self, frame: &Frame, search: Search) -> Result<Vec<Option<FirstSurface>>, CpuError> {
        self.in_world(frame, Wants { rays: false, mips: search.reads_materials, patches: false }, |world, _| {
            first_surfaces(world, frame, search)
        })
    }

    /// The triangles that show at the centre of each pixel, where the camera looks in `directions`.
    pub fn first_surfaces_along(
        &mut self,
        frame: &Frame,
        directions: Directions,
        search: Search,
    ) -> Result<Vec<Option<FirstSurface>>, CpuError> {
        let wants = Wants { rays: true, mips: true, patches: false };
        self.in_world(frame, wants, |world, _| first_surfaces_along(world, frame, directions, search))
    }

    fn in_world<T: Send>(
        &mut self,
        frame: &Frame,
        wants: Wants,
        work: impl FnOnce(&World, Option<&Patches>) -> T + Send,
    ) -> Result<T, CpuError> {
        refuse_shaders(frame)?;
        Ok(self.workers.run(|| self.kept.in_world(frame, wants, self.workers.level, work)))
    }
}

fn refuse_shaders(frame: &Frame) -> Result<(), CpuError> {
    let custom = frame.stage.batches.iter().find(|batch| batch.material.custom.is_some());
    custom.map_or(Ok(()), |batch| Err(CpuError::CustomShader(batch.material.name.clone())))
}

/// What a kind of picture needs.
#[derive(Clone, Copy)]
struct Wants {
    rays: bool,
    mips: bool,
    patches: bool,
}

impl Kept {
    fn in_world<T>(
        &mut self,
        frame: &Frame,
        wants: Wants,
        level: Level,
        work: impl FnOnce(&World, Option<&Patches>) -> T,
    ) -> T {
        let Self { trees, mips, patches } = self;
        mips.sweep(|_| true);
        patches.sweep(|_| true);

        let tree = || trees.get(&frame.stage, wants.rays || is_for_rays(&frame.stage));
        let count = frame.effort.occlusion_directions;
        let mut cut = || {
            patches.get_or_make::<Infallible>(&frame.environment, count, || {
                Ok(Patches::new(&frame.environment, count).into())
            })
        };
        let (bvh, (patches, ())) = rayon::join(tree, || {
            rayon::join(
                || wants.patches.then(&mut cut),
                || {
                    if wants.mips {
                        make_mips(mips, frame, |it| it.texture.sampler.mip.is_some() || it.texture.image.is_wide())
                    }
                },
            )
        });

        let mips_of = |drawn: &DrawnTexture| mips.get(&drawn.texture.image, drawn.style).map(|mips| &**mips);
        let world = World::new(frame, &bvh, level, |material| Prepared::new(material, frame.shading, mips_of));
        work(&world, patches.map(|Ok(patches)| patches).as_deref())
    }
}

fn drawn_textures(frame: &Frame) -> impl Iterator<Item = DrawnTexture<'_>> {
    frame.stage.batches.iter().flat_map(|batch| DrawnTexture::all_of(&batch.material, frame.shading))
}

fn make_mips(kept: &mut MipMap, frame: &Frame, is_wanted: impl Fn(&DrawnTexture) -> bool) {
    let mut listed = HashSet::new();
    let missing: Vec<DrawnTexture> = drawn_textures(frame)
        .filter(is_wanted)
        .filter(|it| kept.get(&it.texture.image, it.style).is_none())
        .filter(|it| listed.insert((address(&it.texture.image), it.style)))
        .collect();
    let make = |DrawnTexture { texture, style, .. }: &DrawnTexture| match texture.image.is_wide() {
        true => Mips { halves: half_mips::chain(&texture.image, *style), ..Mips::default() },
        false => Mips { bytes: mips::smaller_levels(&texture.image, *style), ..Mips::default() },
    };
    let made: Vec<_> = missing.par_iter().map(make).map(Arc::new).collect();
    missing.iter().zip(made).for_each(|(it, mips)| kept.insert(&it.texture.image, it.style, mips));
}
