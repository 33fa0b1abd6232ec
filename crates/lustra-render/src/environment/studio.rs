//! The built-in environment: a grey photographic studio with soft boxes. It is neutral in colour, and bright
//! enough that a matte surface facing the default camera shows about its base colour.

use glam::Vec3;
use lustra_scene::HdrImage;

use super::{MAP_SIZES, Panel, painted};
use lustra_material::builtin::smoothstep;

/// Azimuth from +Z towards +X and elevation in degrees, half the width and height as tangents, and radiance.
const SOFT_BOXES: [(f32, f32, [f32; 2], f32); 5] = [
    (-12.0, 42.0, [0.34, 0.26], 7.5),  // key, above and left of the default camera
    (98.0, 14.0, [0.20, 0.42], 2.6),   // fill
    (-135.0, 28.0, [0.12, 0.46], 5.5), // rim
    (160.0, 66.0, [0.40, 0.16], 3.5),  // top
    (-78.0, 10.0, [0.10, 0.36], 2.4),  // side strip
];

/// The walls brighten upwards, and the floor towards the model, with a soft horizon for chrome to show.
fn room(height: f32) -> f32 {
    let (floor, walls) = (0.14 + 0.24 * smoothstep(0.0, 0.8, -height), 0.30 + 0.16 * smoothstep(0.0, 0.9, height));
    floor + (walls - floor) * smoothstep(-0.08, 0.04, height)
}

/// The steps to a unit of the square root of radiance in a file of maps. Rounding moves the darkest wall by 0.5% at most.
pub const STEPS: f32 = 512.0;

/// The blurred maps of the studio, since filtering would add a sixth to the time of a thumbnail. A test holds each file to
/// the code; with `LUSTRA_REMAKE=1` that test writes it anew.
pub const MAPS: &[u8] = include_bytes!("studio.bin");
/// Those with a floor, which a browser filters sooner than it would fetch them.
pub const FLOORED_MAPS: &[u8] = if cfg!(target_arch = "wasm32") { &[] } else { include_bytes!("floored_studio.bin") };

/// What the `levels` before texel `at` of a map suggest for it. A file holds only the difference, which compresses well.
pub fn predicted(levels: &[i16], at: usize, side: usize) -> i16 {
    match (at % side, at / side) {
        (0, 0) => 0,
        (_, 0) => levels[at - 1],
        (0, _) => levels[at - side],
        _ => levels[at - 1] + levels[at - side] - levels[at - side - 1],
    }
}

/// One map of a `file`, which has them one after another as 16-bit greys. The sharp map is sampled from the image like any
/// other's, so a mirror shows just what the background does.
pub fn ready_map(file: &[u8], map: usize) -> Option<Vec<Vec3>> {
    let (side, start) =
        (MAP_SIZES[map] as usize, MAP_SIZES.get(1..map)?.iter().map(|side| (side * side) as usize).sum());
    let mut levels = Vec::with_capacity(side * side);
    for (at, bytes) in file.as_chunks().0.get(start..start + side * side)?.iter().enumerate() {
        levels.push(predicted(&levels, at, side) + i16::from_le_bytes(*bytes));
    }
    Some(levels.into_iter().map(|level| Vec3::splat((f32::from(level) / STEPS).powi(2))).collect())
}

/// Unless it `has_floor`, a light table under the model serves views from below.
pub fn image(has_floor: bool) -> HdrImage {
    let boxes = SOFT_BOXES
        .map(|(azimuth, elevation, size, radiance)| (Panel::new([azimuth, elevation], size.into()), radiance));
    painted(|direction| {
        let table = if has_floor { 0.0 } else { 1.2 * smoothstep(0.65, 1.0, -direction.y) };
        Vec3::splat(
            room(direction.y) + table + boxes.iter().map(|(it, radiance)| radiance * it.glow(direction)).sum::<f32>(),
        )
    })
}
