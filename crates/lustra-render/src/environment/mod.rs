//! Light from all around, prefiltered for every lobe.
//!
//! Each filtered map is octahedral, and all share one atlas: that takes one sampler, lets each map have the
//! size its blur needs, and filters alike on every back end, which cube maps do not.

mod directions;
mod panel;
mod patches;
mod prefilter;
mod sets;
mod studio;
mod tree;

use std::f32::consts::{PI, TAU};
use std::sync::{Arc, OnceLock};

pub use directions::Direction;
use glam::{DVec3, UVec2, Vec2, Vec3, Vec3A};
use lustra_material::model;
use lustra_scene::HdrImage;
pub use panel::Panel;
pub use patches::{BINS, Patch, PatchSet, Patches};
use prefilter::Kernel;
use rayon::prelude::*;
use tree::Quadtree;

/// The maps for the GGX lobe come first in the atlas, at roughness 0, 0.1, … 1.
const ROUGHNESS_MAPS: usize = model::ROUGHNESS_MAPS as usize;
const IRRADIANCE_MAP: usize = model::IRRADIANCE_MAP as usize;
const SHEEN_MAP: usize = model::SHEEN_MAP as usize;
/// The number of maps.
pub const MAPS: usize = ROUGHNESS_MAPS + 2;

/// The greatest side of each map. Odd sides put texels on the axes and on the horizon.
const MAP_SIZES: [u32; MAPS] = [1025, 257, 129, 97, 65, 65, 49, 33, 33, 33, 33, 65, 33];

/// The width of the image of a built-in environment.
const PAINTED_WIDTH: u32 = 512;

/// A built-in environment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Set {
    /// A grey photographic studio with soft boxes.
    #[default]
    Studio,
    /// The same for a model on a floor, with no light from under that.
    FlooredStudio,
    /// A white tent with soft boxes and dark cards.
    Packshot,
    /// A black room with rim lights.
    Rim,
    /// A clear sky with no sun.
    Sky,
}

/// Where one map lies in the atlas. Its outer texels have their centres on the edge of the octahedral square,
/// so filtering never reaches a neighbour.
#[derive(Clone, Copy, Debug, Default)]
pub struct MapPlace {
    /// Its top left texel.
    pub origin: UVec2,
    /// Its side in texels.
    pub size: u32,
}

/// An equirectangular image and all that is derived from it.
#[derive(Debug)]
pub struct Environment {
    /// The image itself, for the background.
    pub source: HdrImage,
    /// The mean radiance over the sphere.
    pub mean: Vec3,
    /// The file of the maps that need not be worked out, which may be empty.
    ready: &'static [u8],
    filtered: OnceLock<Filtered>,
}

/// What real time needs of an environment, and a path tracer does not.
#[derive(Debug)]
pub struct Filtered {
    /// Every filtered map.
    pub atlas: HdrImage,
    /// Where each lies.
    pub maps: [MapPlace; MAPS],
    patches: Vec<tree::PatchNode>,
}

impl Environment {
    /// That of `source`, whose centre is +X and whose top row is +Y.
    pub fn new(mut source: HdrImage) -> Self {
        // Sums over the sphere must stay finite.
        source.texels.as_flattened_mut().iter_mut().for_each(|radiance| *radiance = radiance.min(1e30));
        Self::with_maps(source, &[])
    }

    fn with_maps(source: HdrImage, ready: &'static [u8]) -> Self {
        Self { mean: mean_of(&source), source, ready, filtered: OnceLock::new() }
    }

    /// Its maps, which the first call works out.
    pub fn filtered(&self) -> &Filtered {
        // Filtering runs on the thread pool, whose threads must not wait here for each other.
        self.filtered.get().unwrap_or_else(|| {
            let made = self.filter();
            self.filtered.get_or_init(|| made)
        })
    }

    fn filter(&self) -> Filtered {
        let Self { source, ready, .. } = self;
        let tree = Quadtree::new(source);
        let uniform = source.texels.iter().all(|texel| *texel == source.texels[0]);
        let sharpest = if uniform { 3 } else { (source.width * 3 / 4).max(65) | 1 };
        let sizes = MAP_SIZES.map(|size| size.min(sharpest));
        let filter = |map: usize| match map {
            _ if uniform => vec![Vec3::from(source.texels[0]); 9],
            0 => mirror_map(source, sizes[0]),
            IRRADIANCE_MAP => prefilter::convolve(&tree, Kernel::Cosine, sizes[map]),
            SHEEN_MAP => prefilter::convolve(&tree, Kernel::Sheen, sizes[map]),
            _ => prefilter::convolve(&tree, Kernel::Ggx { alpha: (map as f32 / 10.0).powi(2) }, sizes[map]),
        };
        let (atlas, maps) = pack(
            sizes,
            (0..MAPS).into_par_iter().map(|map| studio::ready_map(ready, map).unwrap_or_else(|| filter(map))).collect(),
        );
        Filtered { atlas, maps, patches: tree.patches() }
    }

    /// The same radiance from every direction.
    pub fn uniform(radiance: Vec3) -> Self {
        Self::new(HdrImage { width: 1, height: 1, texels: vec![radiance.to_array()] })
    }

    /// Uniform radiance 1.
    pub fn white() -> Arc<Self> {
        static WHITE: OnceLock<Arc<Environment>> = OnceLock::new();
        WHITE.get_or_init(|| Arc::new(Self::uniform(Vec3::ONE))).clone()
    }

    /// One that is built in.
    pub fn built_in(set: Set) -> Arc<Self> {
        static MADE: [OnceLock<Arc<Environment>>; 5] = [const { OnceLock::new() }; 5];
        let make = || match set {
            Set::Studio => Self::with_maps(studio::image(false), studio::MAPS),
            Set::FlooredStudio => Self::with_maps(studio::image(true), studio::FLOORED_MAPS),
            Set::Packshot => Self::new(sets::packshot()),
            Set::Rim => Self::new(sets::rim()),
            Set::Sky => Self::new(sets::sky()),
        };
        // Painting runs on the thread pool, whose threads must not wait here for each other.
        let made = MADE[set as usize].get().cloned().unwrap_or_else(|| Arc::new(make()));
        MADE[set as usize].get_or_init(|| made).clone()
    }

    /// The same times `scale`, with `panels` added. Each gives its illuminance to a surface that faces it.
    pub fn with_panels(&self, scale: f32, panels: &[(Panel, Vec3)]) -> Self {
        let width = self.source.width.max(PAINTED_WIDTH) as usize & !1;
        let (grid, size) = (Equirect::new(width, width / 2), Vec2::new(width as f32, 0.5 * width as f32));
        let radiance = |&(panel, illuminance): &(Panel, Vec3)| {
            let of_row = |y: usize| {
                let lit = (0..width).map(|x| grid.direction(x, y)).map(|it| panel.cover(it).0 * it.dot(panel.toward()));
                lit.sum::<f32>() * grid.down[y].y * TAU * PI / size.element_product()
            };
            let rows: Vec<f32> = (0..width / 2).into_par_iter().map(of_row).collect();
            (panel, illuminance / rows.iter().sum::<f32>().max(1e-12))
        };
        let panels: Vec<_> = panels.iter().map(radiance).collect();
        let texel = |at: usize| {
            let (x, y) = (at % width, at / width);
            let own = scale * sample_equirect(&self.source, (Vec2::new(x as f32, y as f32) + 0.5) / size);
            panels.iter().fold(own, |sum, (it, radiance)| sum + radiance * it.cover(grid.direction(x, y)).0).to_array()
        };
        let texels = (0..width * width / 2).into_par_iter().map(texel).collect();
        Self::new(HdrImage { width: width as u32, height: width as u32 / 2, texels })
    }

    /// `count` directional lights that together stand for the environment.
    pub fn directions(&self, count: usize) -> Vec<Direction> {
        directions::cluster(&self.filtered().patches, count)
    }
}

/// The image of a built-in environment.
fn painted(radiance: impl Fn(Vec3) -> Vec3 + Sync) -> HdrImage {
    let width = PAINTED_WIDTH as usize;
    let (grid, places) = (Equirect::new(width, width / 2), (0..width * width / 2).into_par_iter().with_min_len(width));
    let texels = places.map(|at| radiance(grid.direction(at % width, at / width)).to_array()).collect();
    HdrImage { width: PAINTED_WIDTH, height: PAINTED_WIDTH / 2, texels }
}

fn mean_of(image: &HdrImage) -> Vec3 {
    let of_row = |(y, row): (usize, &[[f32; 3]])| {
        let [top, bottom] =
            [y, y + 1].map(|edge| libm::cos(std::f64::consts::PI * edge as f64 / f64::from(image.height)));
        row.iter().map(|texel| Vec3::from(*texel).as_dvec3()).sum::<DVec3>() * (0.5 * (top - bottom) / row.len() as f64)
    };
    let rows: Vec<DVec3> = image.texels.par_chunks(image.width as usize).enumerate().map(of_row).collect();
    rows.iter().sum::<DVec3>().as_vec3()
}

/// The direction of each texel of an equirectangular image, by column and row.
struct Equirect {
    around: Vec<Vec2>,
    down: Vec<Vec2>,
}

impl Equirect {
    fn new(width: usize, height: usize) -> Self {
        let angles = |count: usize, start: f32, span: f32| {
            (0..count).map(|index| Vec2::from_angle(start + span * (index as f32 + 0.5) / count as f32)).collect()
        };
        Self { around: angles(width, -PI, TAU), down: angles(height, 0.0, PI) }
    }

    fn direction(&self, x: usize, y: usize) -> Vec3 {
        let (around, down) = (self.around[x], self.down[y]);
        Vec3::new(around.x * down.y, down.x, around.y * down.y)
    }
}

/// The direction at `position`, counted in texels, of an octahedral map whose outer texels lie on the square's edge.
fn texel_direction(position: Vec2, size: u32) -> Vec3 {
    model::octahedral_decode((position * (2.0 / (size - 1) as f32) - 1.0).clamp(Vec2::NEG_ONE, Vec2::ONE)).into()
}

/// An equirectangular image between its texels.
#[inline]
pub fn sample_equirect(image: &HdrImage, uv: Vec2) -> Vec3 {
    let position = uv * UVec2::new(image.width, image.height).as_vec2() - 0.5;
    let corner = (position + 1.0).as_ivec2() - 1;
    let share = position - corner.as_vec2();
    let (width, last_row) = (image.width as i32, image.height as i32 - 1);
    // Few need the slow division.
    let column = |x: i32| (if (0..width).contains(&x) { x } else { x.rem_euclid(width) }) as usize;
    let (left, right) = (column(corner.x), column(corner.x + 1));
    let [top, bottom] = [corner.y, corner.y + 1].map(|y| y.clamp(0, last_row) as usize * image.width as usize);
    let [a, b, c, d] = [top + left, top + right, bottom + left, bottom + right].map(|at| Vec3A::from(image.texels[at]));
    a.lerp(b, share.x).lerp(c.lerp(d, share.x), share.y).into()
}

/// The unblurred map, supersampled where the source is finer than it.
fn mirror_map(source: &HdrImage, size: u32) -> Vec<Vec3> {
    let steps = (source.width / (2 * size) + 1).min(4);
    let (fine, middle) = (size * steps, (size * steps).div_ceil(2));
    // The other three quarters mirror this one, which saves most of the trigonometry.
    let place = |index: u32| {
        let position = (UVec2::new(index % middle, index / middle).as_vec2() + 0.5) / steps as f32 - 0.5;
        model::equirect_place(texel_direction(position, size).into())
    };
    let places: Vec<Vec2> = (0..middle * middle).into_par_iter().map(place).collect();
    let sample = |x: u32, y: u32| {
        let place = places[(y.min(fine - 1 - y) * middle + x.min(fine - 1 - x)) as usize];
        let around = if x < middle { place.x } else { 0.5 - place.x };
        sample_equirect(source, place.with_x(if y < middle { around } else { 1.0 - around }))
    };
    let mut texels = vec![Vec3::ZERO; (size * size) as usize];
    texels.par_chunks_mut(size as usize).zip(0..size).for_each(|(row, y)| {
        for (x, texel) in (0..).zip(row) {
            let samples =
                (y * steps..(y + 1) * steps).flat_map(|y| (x * steps..(x + 1) * steps).map(move |x| sample(x, y)));
            *texel = samples.sum::<Vec3>() / (steps * steps) as f32;
        }
    });
    texels
}

/// Puts the first map on the left and stacks the others in columns beside it.
fn pack(sizes: [u32; MAPS], maps: Vec<Vec<Vec3>>) -> (HdrImage, [MapPlace; MAPS]) {
    let height = sizes[0];
    let (mut next, mut width) = (UVec2::ZERO, 0);
    let places = sizes.map(|size| {
        if next.y + size > height {
            next = UVec2::new(width, 0);
        }
        let place = MapPlace { origin: next, size };
        (next.y, width) = (next.y + size, width.max(next.x + size));
        place
    });
    let mut texels = vec![[0.0; 3]; (width * height) as usize];
    for (place, map) in places.iter().zip(maps) {
        for (index, radiance) in (0..).zip(map) {
            let at = place.origin + UVec2::new(index % place.size, index / place.size);
            texels[(at.y * width + at.x) as usize] = radiance.to_array();
        }
    }
    (HdrImage { width, height, texels }, places)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn image_of(width: usize, radiance: impl Fn(usize, usize, Vec3) -> f32) -> HdrImage {
        let (height, grid) = (width / 2, Equirect::new(width, width / 2));
        let texels =
            (0..width * height).map(|i| [radiance(i % width, i / width, grid.direction(i % width, i / width)); 3]);
        HdrImage { width: width as u32, height: height as u32, texels: texels.collect() }
    }

    fn texels_of(environment: &Environment, map: usize) -> impl Iterator<Item = (Vec3, f32)> {
        let MapPlace { origin, size } = environment.filtered().maps[map];
        (0..size * size).map(move |index| {
            let within = UVec2::new(index % size, index / size);
            let at = origin + within;
            (
                texel_direction(within.as_vec2(), size),
                environment.filtered().atlas.texels[(at.y * environment.filtered().atlas.width + at.x) as usize][0],
            )
        })
    }

    #[test]
    fn irradiance_of_a_linear_sky_matches_its_integral() {
        // The cosine lobe keeps two thirds of the first spherical harmonic.
        let axis = Vec3::new(0.6, 0.0, -0.8);
        let environment = Environment::new(image_of(128, |_, _, direction| 1.0 + direction.dot(axis)));
        for (normal, irradiance) in texels_of(&environment, IRRADIANCE_MAP) {
            assert!((irradiance - (1.0 + 2.0 / 3.0 * normal.dot(axis))).abs() < 0.005, "{irradiance} at {normal}");
        }
        assert!((environment.mean.x - 1.0).abs() < 0.002);
    }

    #[test]
    fn the_mirror_map_shows_the_source_in_every_direction() {
        let axis = Vec3::new(0.48, 0.6, -0.64);
        let environment = Environment::new(image_of(256, |_, _, direction| 1.0 + direction.dot(axis)));
        for (toward, radiance) in texels_of(&environment, 0) {
            assert!((radiance - (1.0 + toward.dot(axis))).abs() < 0.015, "{radiance} towards {toward}");
        }
    }

    #[test]
    fn the_ready_made_studios_are_what_filtering_gives() {
        let sets = [(Set::Studio, "studio"), (Set::FlooredStudio, "floored_studio")];
        let filtered = sets.map(|(set, name)| {
            let filtered = Environment::new(studio::image(set == Set::FlooredStudio));
            let of_map = |map: usize| {
                let level = |(_, radiance): (Vec3, f32)| (radiance.sqrt() * studio::STEPS).round() as i16;
                let levels: Vec<i16> = texels_of(&filtered, map).map(level).collect();
                (0..levels.len()).map(move |at| levels[at] - studio::predicted(&levels, at, MAP_SIZES[map] as usize))
            };
            let bytes: Vec<u8> = (1..MAPS).flat_map(of_map).flat_map(i16::to_le_bytes).collect();
            crate::remake_if_asked(&format!("environment/{name}.bin"), &bytes);
            filtered
        });
        for ((set, name), filtered) in sets.into_iter().zip(filtered) {
            let ready = Environment::built_in(set);
            assert!(studio::ready_map(ready.ready, MAPS - 1).is_some(), "{name}");
            for map in 0..MAPS {
                for ((toward, ready), (_, due)) in texels_of(&ready, map).zip(texels_of(&filtered, map)) {
                    assert!(
                        (ready - due).abs() <= 0.006 * due,
                        "{name}, map {map}: {ready}, not {due}, towards {toward}"
                    );
                }
            }
        }
    }

    /// One texel that gives 1 lux, and its direction.
    fn sun() -> (Environment, Vec3) {
        let direction = Equirect::new(512, 256).direction(100, 80);
        let solid_angle = TAU / 512.0 * PI / 256.0 * (1.0 - direction.y * direction.y).sqrt();
        (
            Environment::new(image_of(512, |x, y, _| if (x, y) == (100, 80) { 1.0 / solid_angle } else { 0.0 })),
            direction,
        )
    }

    #[test]
    fn a_one_texel_sun_gives_a_cosine_and_a_smooth_highlight_without_fireflies() {
        let (environment, sun) = sun();
        for (normal, irradiance) in texels_of(&environment, IRRADIANCE_MAP) {
            assert!((irradiance * PI - normal.dot(sun).max(0.0)).abs() < 0.005, "{irradiance} at {normal}");
        }
        let kernel = |cosine: f32| cosine.max(0.0) / (0.5 * (1.0 + cosine) * (0.25f32.powi(2) - 1.0) + 1.0).powi(2);
        let total = TAU * (0..1000).map(|step| kernel((step as f32 + 0.5) / 1000.0) / 1000.0).sum::<f32>();
        for (direction, radiance) in texels_of(&environment, 5) {
            let due = kernel(direction.dot(sun)) / total;
            assert!((radiance - due).abs() < 0.03 * due + 1e-3, "{radiance}, not {due}, at {direction}");
        }
    }

    #[test]
    fn directions_keep_all_the_light_and_find_the_sun() {
        let (environment, sun) = sun();
        let directions = environment.directions(16);
        let brightest = directions.iter().max_by(|a, b| a.flux.x.total_cmp(&b.flux.x)).unwrap();
        assert!(brightest.toward.dot(sun) > 0.9999 && (brightest.flux.x - 1.0).abs() < 0.002);
        let white = Environment::white().directions(64);
        assert_eq!(white.len(), 64);
        assert!((white.iter().map(|direction| direction.flux.x).sum::<f32>() - 4.0 * PI).abs() < 0.02);
    }
}
