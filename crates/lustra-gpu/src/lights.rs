//! The light table: one Rgba32Uint texture, since WebGL2 has no storage buffers.
//!
//! It holds four texels for each light, those that reach everywhere first; then a texel for each cluster of the
//! view, with the start and length of its list; then the lists, four light numbers to a texel.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec3, Vec4};
use lustra_scene::{LightKind, PlacedLight};
use lustra_shading::{Frame, View, lights};

/// The most lights in one frame. Past this the dimmest are left out, with a warning.
pub const MAX_LIGHTS: usize = 2048;
/// Clusters along each axis of the view.
pub const CLUSTERS: usize = 16;
pub const TABLE_WIDTH: usize = 1024;

/// A light that reaches this many clusters is cheaper to treat as reaching all.
const WIDE_REACH: usize = CLUSTERS * CLUSTERS * CLUSTERS / 3;

pub struct LightTable {
    /// Whole rows.
    pub texels: Vec<[u32; 4]>,
    pub global_lights: u32,
    /// 0 if there are no clusters.
    pub cluster_texel: u32,
}

impl LightTable {
    /// `maps` holds the shadow maps of the first lights.
    pub fn new(frame: &Frame, lights: &[PlacedLight], maps: &[Range<u32>]) -> Self {
        let reaches: Vec<_> = lights.iter().map(|light| clusters_reached(&frame.view, light)).collect();
        let (global, local): (Vec<usize>, Vec<usize>) = (0..lights.len()).partition(|&index| reaches[index].is_none());
        let record =
            |&index: &usize| record(&lights[index], frame.exposure, maps.get(index).cloned().unwrap_or_default());
        let mut texels: Vec<[u32; 4]> = global.iter().chain(&local).flat_map(record).collect();
        let cluster_texel = if local.is_empty() { 0 } else { texels.len() as u32 };
        if !local.is_empty() {
            let mut lists = vec![Vec::new(); CLUSTERS.pow(3)];
            for (number, &index) in (global.len() as u32..).zip(&local) {
                reaches[index].iter().flatten().for_each(|&cluster| lists[cluster].push(number));
            }
            let mut start = 4 * (texels.len() + lists.len()) as u32;
            for list in &lists {
                texels.push([start, list.len() as u32, 0, 0]);
                start += list.len() as u32;
            }
            texels.extend(
                lists
                    .concat()
                    .chunks(4)
                    .map(|numbers| std::array::from_fn(|place| numbers.get(place).copied().unwrap_or(0))),
            );
        }
        // Few distinct heights keep the texture from being made anew as the camera moves.
        texels.resize(texels.len().div_ceil(TABLE_WIDTH).next_power_of_two() * TABLE_WIDTH, [0; 4]);
        Self { texels, global_lights: global.len() as u32, cluster_texel }
    }
}

fn record(placed: &PlacedLight, exposure: f32, maps: Range<u32>) -> [[u32; 4]; 4] {
    let light = &placed.light;
    let (scale, offset) = lights::cone(light.kind);
    let bits = |vector: Vec4| vector.to_array().map(f32::to_bits);
    [
        bits(placed.position.extend(light.range.min(1e30))),
        bits((light.color * light.intensity * exposure).extend(scale)),
        bits(placed.direction.extend(offset)),
        [u32::from(light.kind != LightKind::Directional), maps.start, maps.len() as u32, 0],
    ]
}

pub fn slices_per_octave(view: &View) -> f32 {
    CLUSTERS as f32 / (view.far / view.near).log2()
}

/// The clusters that the light's sphere may touch, or `None` for nearly all.
fn clusters_reached(view: &View, light: &PlacedLight) -> Option<Vec<usize>> {
    if light.light.kind == LightKind::Directional || !light.light.range.is_finite() {
        return None;
    }
    let centre = view.view_from_world.transform_point3(light.position);
    let radii =
        Vec3::from([0, 1, 2].map(|row| view.view_from_world.row(row).truncate().length())) * light.light.range * 1.001;
    let slice_start = |slice: usize| view.near * (slice as f32 / slices_per_octave(view)).exp2();
    let mut reached = Vec::new();
    for slice in 0..CLUSTERS {
        // The floor reaches beyond the depth range, and uses the first and last slices there.
        let start = if slice == 0 { 1e-3 * view.near } else { slice_start(slice) };
        let end = if slice + 1 == CLUSTERS { f32::MAX } else { slice_start(slice + 1) };
        let (near, far) = (start.max(-centre.z - radii.z), end.min(-centre.z + radii.z));
        if near > far {
            continue;
        }
        let from_equator = ((-centre.z).clamp(near, far) + centre.z) / radii.z;
        let half = radii.truncate() * (1.0 - from_equator * from_equator).max(0.0).sqrt();
        let (mut least, mut most) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        for (side, depth) in [(-1.0, near), (1.0, near), (-1.0, far), (1.0, far)] {
            let ndc = view.clip_from_view.project_point3((centre.truncate() + side * half).extend(-depth)).truncate();
            let cell = (0.5 + Vec2::new(0.5, -0.5) * ndc) * CLUSTERS as f32;
            (least, most) = (least.min(cell), most.max(cell));
        }
        if most.min_element() >= 0.0 && least.max_element() <= CLUSTERS as f32 {
            let [least, most] =
                [least, most].map(|cell| cell.as_uvec2().min(UVec2::splat(CLUSTERS as u32 - 1)).as_usizevec2());
            reached.extend(
                (least.y..=most.y).flat_map(|y| (least.x..=most.x).map(move |x| (slice * CLUSTERS + y) * CLUSTERS + x)),
            );
        }
    }
    (reached.len() < WIDE_REACH).then_some(reached)
}
