//! The one way to the nearest surface, which channels, quantities and picking share.
//!
//! `cover` tells what counts, and `Hits` what is on top. The candidates of a whole pinhole picture come from the visibility
//! buffer, which is several times as fast as a ray for each pixel.

use std::fmt;

use glam::{UVec2, Vec3};
use lustra_scene::{AlphaMode, Stage};
use rayon::prelude::*;

use crate::bvh::{Bvh, Hit, Ray, Traverser};
use crate::raster::Band;
use crate::visibility::{BAND, VisibilityBuffer};
use crate::world::{Coverage, Hits, World};

/// A blended surface with less alpha than this is all but invisible, and channels and picking pass through it.
pub const FAINTEST: f32 = 0.02;

/// With fewer triangles, light work on so many pixels is one task. Those of a series then do not hold each other up.
const FEW_TRIANGLES: u64 = 50_000;
const PIXELS_A_TASK: usize = 1 << 18;

/// What counts as a surface.
#[derive(Clone, Copy)]
pub struct Counting {
    /// Its alpha mode must leave this much of it.
    pub least_alpha: f32,
    /// Whether one that transmits most of the light does.
    pub glass: bool,
}

impl Counting {
    pub const VISIBLE: Self = Self { least_alpha: FAINTEST, glass: true };
    pub const MOSTLY_OPAQUE: Self = Self { least_alpha: 0.5, glass: false };
}

pub struct Finder<'a> {
    world: &'a World<'a>,
    counting: Counting,
    traverser: Traverser<'a>,
    hits: Hits,
}

fn cover(world: &World, hit: &Hit, Counting { least_alpha, glass }: Counting) -> Coverage {
    let material = world.material(hit);
    let is_there = || {
        material.material.alpha_mode == AlphaMode::Opaque || material.opacity(&world.interaction(hit)) >= least_alpha
    };
    let is_passed = || !glass && material.layers.transmission && material.transmission(&world.interaction(hit)) >= 0.5;
    if world.is_drawn(hit) && is_there() && !is_passed() { Coverage::All } else { Coverage::Nothing }
}

impl<'a> Finder<'a> {
    pub fn new(world: &'a World<'a>, counting: Counting) -> Self {
        Self { world, counting, traverser: world.traverser(), hits: Hits::default() }
    }

    /// Rays meet no points or lines.
    pub fn nearest(&mut self, ray: &Ray) -> Option<Hit> {
        self.world.gather(&mut self.traverser, ray, &mut self.hits, |hit| cover(self.world, hit, self.counting));
        self.hits.solid
    }
}

/// `value` for each pixel, from a band whose solid hits are the nearest surfaces. With none it must give the default.
pub fn each_pixel<T: Clone + Default + Send>(
    visible: &VisibilityBuffer,
    counting: Counting,
    is_light: bool,
    value: impl Fn(&Band, UVec2) -> T + Sync,
) -> Vec<T> {
    let size = visible.camera.view.size;
    let is_small = is_light && visible.world.stage.triangle_count() < FEW_TRIANGLES;
    let bands = if is_small { PIXELS_A_TASK / (BAND * size.x as usize) } else { 0 }.max(2);
    let mut values = vec![T::default(); size.as_usizevec2().element_product()];
    values.par_chunks_mut(BAND * size.x as usize).enumerate().with_min_len(bands).for_each_init(
        Band::default,
        |band, (index, rows)| {
            visible.fill(band, index, &|hit, _, _| cover(visible.world, hit, counting));
            for pixel in band.columns().flat_map(|x| band.rows.clone().map(move |y| UVec2::new(x, y))) {
                rows[((pixel.y - band.rows.start) * size.x + pixel.x) as usize] = value(band, pixel);
            }
        },
    );
    values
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
        let world = World::unfiltered(stage, &self.0);
        let hit = Finder::new(&world, Counting::VISIBLE).nearest(&Ray::new(origin.into(), direction.into()))?;
        Some((hit.distance, self.0.placements[hit.placement as usize].batch as usize))
    }
}
