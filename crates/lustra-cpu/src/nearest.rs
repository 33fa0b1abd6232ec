//! The one way to the nearest surface, which channels, quantities and picking share.

use std::fmt;

use fearless_simd::Level;
use glam::{UVec2, Vec3};
use lustra_material::Shading;
use lustra_scene::{AlphaMode, Stage};
use rayon::prelude::*;

use crate::bvh::{Bvh, Hit, Ray, Traverser};
use crate::material::Prepared;
use crate::raster::Band;
use crate::visibility::{VisibilityBuffer, VisibilitySample};
use crate::world::{Coverage, Hits, World};

/// A blended surface with less alpha than this is all but invisible, and channels and picking pass through it.
pub const FAINTEST: f32 = 0.02;

pub struct Finder<'a> {
    world: &'a World<'a>,
    /// A surface counts where its alpha mode leaves this much of it.
    least_alpha: f32,
    traverser: Traverser<'a>,
    hits: Hits,
}

fn cover(world: &World, hit: &Hit, least_alpha: f32) -> Coverage {
    let material = world.material(hit);
    let is_there = || {
        material.material.alpha_mode == AlphaMode::Opaque || material.opacity(&world.interaction(hit)) >= least_alpha
    };
    if world.is_drawn(hit) && is_there() { Coverage::All } else { Coverage::Nothing }
}

impl<'a> Finder<'a> {
    pub fn new(world: &'a World<'a>, least_alpha: f32) -> Self {
        Self { world, least_alpha, traverser: world.traverser(), hits: Hits::default() }
    }

    /// Rays meet no points or lines, so `add_strokes` may add those that show where the ray does.
    pub fn nearest(&mut self, ray: &Ray, add_strokes: impl FnOnce(&mut Hits)) -> Option<Hit> {
        self.world.gather(&mut self.traverser, ray, &mut self.hits, |hit| cover(self.world, hit, self.least_alpha));
        add_strokes(&mut self.hits);
        self.hits.solid
    }
}

/// `value` for each pixel, which gets a way to find the nearest surface at a sample. `visible` is of strokes.
pub fn each_pixel<'a, T: Send>(
    visible: &VisibilityBuffer<'a>,
    least_alpha: f32,
    value: impl Fn(&mut dyn FnMut(usize) -> Option<(Hit, VisibilitySample<'a>)>) -> T + Sync,
) -> Vec<T> {
    let size = visible.camera.view.size;
    let row = |(strokes, finder): &mut (Band, Finder), y: u32| {
        visible.fill(strokes, y as usize, |hit, _, _| cover(visible.world, hit, least_alpha));
        let at = |pixel: UVec2| {
            value(&mut |sample| {
                let ray = visible.ray(pixel, sample);
                let hit = finder.nearest(&ray, |hits| strokes.add_hits(pixel, sample, hits))?;
                Some((hit, visible.seen(&ray, &hit)))
            })
        };
        (0..size.x).map(|x| UVec2::new(x, y)).map(at).collect::<Vec<T>>()
    };
    let scratch = || (Band::default(), Finder::new(visible.world, least_alpha));
    (0..size.y).into_par_iter().map_init(scratch, row).flatten_iter().collect()
}

/// Finds the nearest triangle of one stage along single rays.
pub struct Picker(Bvh);

impl fmt::Debug for Picker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Picker")
    }
}

impl Picker {
    /// Builds the trees of `stage`.
    pub fn new(stage: &Stage) -> Self {
        Self(Bvh::new(stage, true))
    }

    /// The distance in lengths of `direction`, and the place of the triangle's batch in that same `stage`.
    pub fn pick(&self, stage: &Stage, origin: Vec3, direction: Vec3) -> Option<(f32, usize)> {
        let materials = stage.batches.iter().map(|batch| Prepared::new(&batch.material, Shading::Physical, |_| &[]));
        let world = World { stage, bvh: &self.0, materials: materials.collect(), level: Level::new() };
        let hit = Finder::new(&world, FAINTEST).nearest(&Ray::new(origin.into(), direction.into()), |_| ())?;
        Some((hit.distance, self.0.placements[hit.placement as usize].batch as usize))
    }
}
