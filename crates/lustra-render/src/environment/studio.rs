//! The built-in environment: a grey photographic studio with soft boxes. It is neutral in colour, and bright
//! enough that a matte surface facing the default camera shows about its base colour.

use glam::{Vec2, Vec3};
use lustra_scene::HdrImage;
use rayon::prelude::*;

use super::{Equirect, MAP_SIZES};
use lustra_material::builtin::smoothstep;

const WIDTH: usize = 512;

/// Azimuth from +Z towards +X and elevation in degrees, half the width and height as tangents, and radiance.
const SOFT_BOXES: [(f32, f32, [f32; 2], f32); 5] = [
    (-12.0, 42.0, [0.34, 0.26], 7.5),  // key, above and left of the default camera
    (98.0, 14.0, [0.20, 0.42], 2.6),   // fill
    (-135.0, 28.0, [0.12, 0.46], 5.5), // rim
    (160.0, 66.0, [0.40, 0.16], 3.5),  // top
    (-78.0, 10.0, [0.10, 0.36], 2.4),  // side strip
];

struct SoftBox {
    toward: Vec3,
    right: Vec3,
    up: Vec3,
    half_size: Vec2,
    radiance: f32,
    /// The cosine of the angle beyond which it is dark.
    least_depth: f32,
}

impl SoftBox {
    fn new((azimuth, elevation, half_size, radiance): (f32, f32, [f32; 2], f32)) -> Self {
        let (around, lift) = (Vec2::from_angle(azimuth.to_radians()), Vec2::from_angle(elevation.to_radians()));
        let toward = Vec3::new(around.y * lift.x, lift.y, around.x * lift.x);
        let right = Vec3::Y.cross(toward).normalize();
        let least_depth = (Vec2::from(half_size) + 0.02).extend(1.0).length_recip();
        Self { toward, right, up: toward.cross(right), half_size: half_size.into(), radiance, least_depth }
    }

    #[inline]
    fn radiance_from(&self, direction: Vec3) -> f32 {
        let depth = direction.dot(self.toward);
        if depth < self.least_depth {
            return 0.0;
        }
        let on_plane = Vec2::new(direction.dot(self.right), direction.dot(self.up)) / depth;
        let outside = (on_plane.abs() - self.half_size + 0.05).max(Vec2::ZERO).length();
        let hot_spot = 1.15 - 0.25 * (on_plane / self.half_size).length_squared().min(2.0);
        self.radiance * hot_spot * (1.0 - smoothstep(0.03, 0.07, outside))
    }
}

/// The walls brighten upwards, and the floor towards the model, with a soft horizon for chrome to show.
fn room(height: f32) -> f32 {
    let (floor, walls) = (0.14 + 0.24 * smoothstep(0.0, 0.8, -height), 0.30 + 0.16 * smoothstep(0.0, 0.9, height));
    floor + (walls - floor) * smoothstep(-0.08, 0.04, height)
}

/// The steps to a unit of radiance in `studio.bin`.
pub const STEPS: f32 = 4096.0;

/// A blurred map of the studio. Filtering would add a sixth to the time of a thumbnail, so `studio.bin` holds them,
/// one after another as 16-bit greys. A test holds it to the code; with `LUSTRA_REMAKE=1` that test writes it anew.
/// The sharp map is sampled from the image like any other's, so a mirror shows just what the background does.
pub fn ready_map(map: usize) -> Option<Vec<Vec3>> {
    let texels = |size: &u32| (size * size) as usize;
    let greys = include_bytes!("studio.bin").as_chunks().0.iter().skip(MAP_SIZES.get(1..map)?.iter().map(texels).sum());
    Some(
        greys
            .take(texels(&MAP_SIZES[map]))
            .map(|bytes| Vec3::splat(f32::from(u16::from_le_bytes(*bytes)) / STEPS))
            .collect(),
    )
}

pub fn image() -> HdrImage {
    let (grid, boxes) = (Equirect::new(WIDTH, WIDTH / 2), SOFT_BOXES.map(SoftBox::new));
    let mut texels = vec![[0.0; 3]; WIDTH * WIDTH / 2];
    texels.par_chunks_mut(WIDTH).enumerate().for_each(|(y, row)| {
        for (x, texel) in row.iter_mut().enumerate() {
            let direction = grid.direction(x, y);
            *texel = [room(direction.y) + boxes.iter().map(|it| it.radiance_from(direction)).sum::<f32>(); 3];
        }
    });
    HdrImage { width: WIDTH as u32, height: WIDTH as u32 / 2, texels }
}
