//! The directions in which occlusion is tested, shared out among the texels of a 3 x 3 block. Every block has the
//! same ones, so a mean over a block has them all and no noise: Keller and Heidrich 2001, "Interleaved Sampling".

use glam::Vec3A;
use lustra_material::model::{any_perpendicular, on_circle};
use lustra_render::environment::{Direction, Environment};

/// The texels in a block.
pub const BINS: usize = 9;
/// The rays for each direction on floors and flat walls.
const FINER: usize = 9;

/// A part of the environment, in its own frame.
#[derive(Clone, Copy)]
pub struct Patch {
    pub toward: Vec3A,
    /// Its light, in units of the environment's mean.
    pub flux: Vec3A,
    pub area: f32,
    /// The cosine to a triangle below which it is left out. A grazing ray costs the most and brings the least light.
    pub horizon: f32,
}

#[derive(Default)]
pub struct PatchBins {
    pub bins: [Vec<Patch>; BINS],
    /// The rays of a sharp reflection in each.
    pub mirror_rays: usize,
}

pub struct Patches {
    pub usual: PatchBins,
    /// More, for floors and flat walls.
    pub fine: PatchBins,
}

impl Patches {
    pub fn new(environment: &Environment, count: usize) -> Self {
        let mut directions = environment.directions(count);
        // Neighbours go to different bins, which spreads each bin over the sphere.
        directions.sort_by_key(|direction| {
            let cell = ((lustra_material::model::octahedral_encode(direction.toward.into()) + 1.0) * 127.9).as_uvec2();
            (0..8).fold(0, |code, bit| code | (cell.x >> bit & 1) << (2 * bit) | (cell.y >> bit & 1) << (2 * bit + 1))
        });
        let mean = environment.mean.max_element();
        Self { usual: distribute(&directions, mean, 1), fine: distribute(&directions, mean, FINER) }
    }
}

/// Each direction gets at least `least_rays`, spread over its disc. A bright one gets more, and a sun one for every texel.
fn distribute(directions: &[Direction], mean: f32, least_rays: usize) -> PatchBins {
    let total: f32 = directions.iter().map(|direction| direction.flux.element_sum()).sum();
    let (mut bins, mut next) = (<[Vec<Patch>; BINS]>::default(), 0);
    for &Direction { toward, flux, area, spread } in directions {
        let share = flux.element_sum() / total;
        let rays = least_rays * ((share * directions.len() as f32 / 2.0) as usize).clamp(1, BINS);
        let (toward, tangent) = (Vec3A::from(toward), any_perpendicular(toward.into()));
        // The small term keeps a colour that the environment lacks from dividing 0 by 0.
        let flux = (Vec3A::from(flux) / mean + 1e-4 * area) / rays as f32;
        for ray in 0..rays {
            // No patch is known more finely than the cells that it was made of.
            let radius =
                if rays == 1 { 0.0 } else { spread.max(0.012) * (2.0 * (ray as f32 + 0.5) / rays as f32).sqrt() };
            let shift = on_circle(0.381_966 * next as f32) * radius;
            let toward = (toward + tangent * shift.x + toward.cross(tangent) * shift.y).normalize();
            bins[next % BINS].push(Patch {
                toward,
                flux,
                area: area / rays as f32,
                horizon: if rays == 1 { 0.12 } else { 0.0 },
            });
            next += 1;
        }
    }
    PatchBins { bins, mirror_rays: (least_rays * directions.len()).div_ceil(192) }
}
