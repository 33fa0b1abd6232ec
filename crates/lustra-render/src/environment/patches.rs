//! The directions in which rays test occlusion, shared out among the texels of a 3 x 3 block. Every block has the
//! same ones, so a mean over a block has them all and no noise: Keller and Heidrich 2001, "Interleaved Sampling".

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};
use lustra_material::model::{any_perpendicular, octahedral_encode, on_circle};

use super::{Direction, Environment};

/// The texels in a block. Each takes every ninth patch, which is its bin.
pub const BINS: usize = lustra_material::model::BINS as usize;
/// The rays for each direction on floors and flat walls.
const FINER: usize = 9;

/// A part of the environment, in its own frame.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Patch {
    /// A unit vector.
    pub toward: Vec3,
    /// The cosine to a triangle below which it is left out. A grazing ray costs the most and brings the least light.
    pub horizon: f32,
    /// Its light, in units of the environment's mean.
    pub flux: Vec3,
    /// Its solid angle.
    pub area: f32,
}

/// All the rays of one block.
pub struct PatchSet {
    /// One ray for each.
    pub patches: Vec<Patch>,
    /// The rays of a sharp reflection in each bin.
    pub mirror_rays: usize,
}

/// An environment, cut up.
pub struct Patches {
    /// One for each direction, over which wide lobes are summed.
    pub whole: Vec<Patch>,
    /// For most texels.
    pub usual: PatchSet,
    /// More, for floors and flat walls.
    pub fine: PatchSet,
}

impl Patches {
    /// In `count` directions. The environment must not be black.
    pub fn new(environment: &Environment, count: usize) -> Self {
        let mut directions = environment.directions(count);
        // Neighbours go to different bins, which spreads each bin over the sphere.
        directions.sort_by_key(|direction| {
            let cell = ((octahedral_encode(direction.toward.into()) + 1.0) * 127.9).as_uvec2();
            (0..8).fold(0, |code, bit| code | (cell.x >> bit & 1) << (2 * bit) | (cell.y >> bit & 1) << (2 * bit + 1))
        });
        directions.iter_mut().for_each(|direction| direction.flux /= environment.mean.max_element());
        let patch = |&Direction { toward, flux, area, .. }: &Direction| Patch { toward, horizon: 0.0, flux, area };
        let whole = directions.iter().map(patch).collect();
        Self { whole, usual: distribute(&directions, 1), fine: distribute(&directions, FINER) }
    }
}

/// Each direction gets at least `least_rays`, spread over its disc. A bright one gets more, and a sun one for every texel.
fn distribute(directions: &[Direction], least_rays: usize) -> PatchSet {
    let total: f32 = directions.iter().map(|direction| direction.flux.element_sum()).sum();
    // The more care is taken, the less is left out.
    let (mut patches, horizon) = (Vec::new(), 0.12 * (144.0 / directions.len() as f32).min(1.0));
    for &Direction { toward, flux, area, spread } in directions {
        let share = flux.element_sum() / total;
        let rays = least_rays * ((share * directions.len() as f32 / 2.0) as usize).clamp(1, BINS);
        let (toward, tangent) = (Vec3A::from(toward), any_perpendicular(toward.into()));
        // The small term keeps a colour that the environment lacks from dividing 0 by 0.
        let flux = (flux + 1e-4 * area) / rays as f32;
        for ray in 0..rays {
            // No patch is known more finely than the cells that it was made of.
            let radius =
                if rays == 1 { 0.0 } else { spread.max(0.012) * (2.0 * (ray as f32 + 0.5) / rays as f32).sqrt() };
            let shift = on_circle(0.381_966 * patches.len() as f32) * radius;
            let toward = (toward + tangent * shift.x + toward.cross(tangent) * shift.y).normalize().into();
            patches.push(Patch {
                toward,
                horizon: if rays == 1 { horizon } else { 0.0 },
                flux,
                area: area / rays as f32,
            });
        }
    }
    PatchSet { patches, mirror_rays: (least_rays * directions.len()).div_ceil(192) }
}
