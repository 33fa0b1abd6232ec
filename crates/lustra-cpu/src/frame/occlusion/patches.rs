//! The directions in which occlusion is tested, shared out among the texels of a 3 x 3 block. Every block has the
//! same ones, so a mean over a block has them all and no noise: Keller and Heidrich 2001, "Interleaved Sampling".

use glam::Vec3A;
use lustra_material::model::{any_perpendicular, on_circle};
use lustra_material::wide::LANES;
use lustra_render::environment::{Direction, Environment};

/// The texels in a block.
pub const BINS: usize = 9;
/// The rays for each direction on floors and flat walls.
const FINER: usize = 9;

/// A part of the environment, in its own frame.
#[derive(Clone, Copy)]
struct Patch {
    toward: Vec3A,
    /// Its light, in units of the environment's mean.
    flux: Vec3A,
    area: f32,
    /// The cosine to a triangle below which it is left out. A grazing ray costs the most and brings the least light.
    horizon: f32,
}

/// Eight of them. Spare lanes have no direction, and so are under every horizon.
#[derive(Clone, Copy, Default)]
pub struct PatchGroup {
    pub toward: [[f32; LANES]; 3],
    pub flux: [[f32; LANES]; 3],
    pub area: [f32; LANES],
    pub horizon: [f32; LANES],
}

impl PatchGroup {
    fn of(patches: &[Patch]) -> Self {
        let each = |value: &dyn Fn(&Patch) -> f32| std::array::from_fn(|lane| patches.get(lane).map_or(0.0, value));
        Self {
            toward: [0, 1, 2].map(|axis| each(&|it| it.toward[axis])),
            flux: [0, 1, 2].map(|channel| each(&|it| it.flux[channel])),
            area: each(&|it| it.area),
            horizon: each(&|it| it.horizon),
        }
    }
}

pub struct PatchBins {
    pub bins: [Vec<PatchGroup>; BINS],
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
    let bins = bins.map(|bin| bin.chunks(LANES).map(PatchGroup::of).collect());
    PatchBins { bins, mirror_rays: (least_rays * directions.len()).div_ceil(192) }
}
