//! What is kept from one picture to the next.

use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::Arc;

use fearless_simd::Level;
use lustra_render::cache::{ArcCache, address};
use lustra_render::environment::Environment;
use lustra_render::mips::{self, MipStyle};
use lustra_render::{DrawnTexture, Frame, Radiance, half_mips};
use lustra_scene::{Image, Stage};
use rayon::prelude::*;

use crate::bvh::Bvh;
use crate::first_surface::{Directions, FirstSurface, Search, first_surfaces, first_surfaces_along};
use crate::frame::Patches;
use crate::material::Prepared;
use crate::texture::Mips;
use crate::visibility::is_for_rays;
use crate::world::World;
use crate::{frame, trace};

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
pub struct Renderer {
    /// `None` is rayon's global pool.
    pool: Option<rayon::ThreadPool>,
    kept: Kept,
}

struct Kept {
    level: Level,
    trees: ArcCache<Stage, bool, Arc<Bvh>>,
    mips: ArcCache<Image, MipStyle, Arc<Mips>>,
    patches: ArcCache<Environment, usize, Arc<Patches>>,
}

impl Default for Renderer {
    /// On all cores, with the widest SIMD that they have.
    fn default() -> Self {
        let (trees, mips, patches) = Default::default();
        Self { pool: None, kept: Kept { level: Level::new(), trees, mips, patches } }
    }
}

impl Renderer {
    /// A renderer with so many threads of its own.
    pub fn with_threads(threads: usize) -> Result<Self, CpuError> {
        Ok(Self { pool: Some(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?), ..Self::default() })
    }

    /// Keeps to the SIMD instructions that every processor of its kind has, such as SSE2.
    pub fn with_baseline_simd(mut self) -> Self {
        self.kept.level = Level::baseline();
        self
    }

    /// Its threads and its SIMD level, in words.
    pub fn description(&self) -> String {
        let threads =
            self.pool.as_ref().map_or_else(rayon::current_num_threads, rayon::ThreadPool::current_num_threads);
        let level = format!("{:?}", self.kept.level).to_uppercase();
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
        Ok(radiance(frame, pixels))
    }

    /// Follows so many paths from each pixel.
    pub fn trace(&mut self, frame: &Frame, samples: u32, progress: trace::Progress) -> Result<Radiance, CpuError> {
        let wants = Wants { rays: true, mips: false, patches: false };
        let pixels = self.in_world(frame, wants, |world, _| trace::draw(world, frame, samples, progress))?;
        Ok(radiance(frame, pixels.ok_or(CpuError::Stopped)?))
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
        if let Some(batch) = frame.stage.batches.iter().find(|batch| batch.material.custom.is_some()) {
            return Err(CpuError::CustomShader(batch.material.name.clone()));
        }
        let kept = &mut self.kept;
        let run = move || kept.in_world(frame, wants, work);
        Ok(match &self.pool {
            Some(pool) => pool.install(run),
            None => run(),
        })
    }
}

/// What a kind of picture needs.
#[derive(Clone, Copy)]
struct Wants {
    rays: bool,
    mips: bool,
    patches: bool,
}

fn radiance(frame: &Frame, pixels: Vec<[f32; 4]>) -> Radiance {
    Radiance { width: frame.view.size.x, height: frame.view.size.y, pixels }
}

impl Kept {
    fn in_world<T>(&mut self, frame: &Frame, wants: Wants, work: impl FnOnce(&World, Option<&Patches>) -> T) -> T {
        let Self { level, trees, mips, patches } = self;
        trees.sweep(|_| true);
        mips.sweep(|_| true);
        patches.sweep(|_| true);

        // A tree for rays serves every picture.
        let rays = wants.rays || is_for_rays(&frame.stage) || trees.get(&frame.stage, true).is_some();
        let tree = || trees.get_or_make::<Infallible>(&frame.stage, rays, || Ok(Bvh::new(&frame.stage, rays).into()));
        let count = frame.effort.occlusion_directions;
        let mut cut = || {
            patches.get_or_make::<Infallible>(&frame.environment, count, || {
                Ok(Patches::new(&frame.environment, count).into())
            })
        };
        let (Ok(bvh), (patches, ())) = rayon::join(tree, || {
            rayon::join(
                || wants.patches.then(&mut cut),
                || {
                    if wants.mips {
                        make_mips(mips, frame)
                    }
                },
            )
        });

        let mips_of = |drawn: &DrawnTexture| mips.get(&drawn.texture.image, drawn.style).map(|mips| &**mips);
        let materials = frame.stage.batches.iter().map(|batch| Prepared::new(&batch.material, frame.shading, mips_of));
        let world = World {
            stage: &frame.stage,
            bvh: &bvh,
            materials: materials.collect(),
            level: *level,
            point_size: frame.point_size,
        };
        work(&world, patches.map(|Ok(patches)| patches).as_deref())
    }
}

fn make_mips(kept: &mut ArcCache<Image, MipStyle, Arc<Mips>>, frame: &Frame) {
    let mut listed = HashSet::new();
    let textures = frame.stage.batches.iter().flat_map(|batch| DrawnTexture::all_of(&batch.material, frame.shading));
    let missing: Vec<DrawnTexture> = textures
        .filter(|it| it.texture.sampler.mip.is_some() || it.texture.image.is_wide())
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
