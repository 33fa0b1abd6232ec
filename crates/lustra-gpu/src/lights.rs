//! The light table: one Rgba32Uint texture, since WebGL2 has no storage buffers.
//!
//! It holds three texels for each light, those that reach everywhere first; then a texel for each cluster of the
//! view, with the start and length of its list; then the lists, four light numbers to a texel.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec3, Vec4};
use lustra_render::{Frame, View, lights};
use lustra_scene::{LightKind, PlacedLight};

/// The most lights in one frame. Past this the dimmest are left out, with a warning.
pub const MAX_LIGHTS: usize = 2048;
/// Clusters along each axis of the view.
pub const CLUSTERS: usize = 16;
/// Its position and range; its colour, shadow maps and whether it is a spot; and its cone.
pub const LIGHT_TEXELS: usize = 3;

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
        let (view, per_octave) = (&frame.view, slices_per_octave(&frame.view));
        // The floor reaches beyond the depth range, and uses the first and last slices there.
        let depths = std::array::from_fn(|slice| match slice {
            0 => 1e-3 * view.near,
            CLUSTERS => f32::MAX,
            _ => view.near * (slice as f32 / per_octave).exp2(),
        });
        let reaches: Vec<_> = lights.iter().map(|light| clusters_reached(view, &depths, light)).collect();
        let (global, local): (Vec<usize>, Vec<usize>) = (0..lights.len()).partition(|&index| reaches[index].is_none());
        let record =
            |&index: &usize| record(&lights[index], frame.exposure, maps.get(index).cloned().unwrap_or_default());
        let mut texels: Vec<[u32; 4]> = global.iter().chain(&local).flat_map(record).collect();
        let cluster_texel = if local.is_empty() { 0 } else { texels.len() as u32 };
        if !local.is_empty() {
            // A counting sort, which leaves each cluster's texel with the start and the length of its list.
            let mut clusters = vec![[0; 4]; CLUSTERS.pow(3)];
            reaches.iter().flatten().flatten().for_each(|&cluster| clusters[cluster][1] += 1);
            let mut end = 4 * (texels.len() + clusters.len()) as u32;
            for [start, length, ..] in &mut clusters {
                (*start, end) = (end, end + std::mem::take(length));
            }
            texels.resize(end.div_ceil(4) as usize, [0; 4]);
            for (number, reach) in (global.len() as u32..).zip(reaches.iter().flatten()) {
                for &cluster in reach {
                    let [start, length, ..] = &mut clusters[cluster];
                    texels.as_flattened_mut()[(*start + *length) as usize] = number;
                    *length += 1;
                }
            }
            texels[cluster_texel as usize..][..clusters.len()].copy_from_slice(&clusters);
        }
        // Few distinct heights keep the texture from being made anew as the camera moves.
        texels.resize(texels.len().div_ceil(TABLE_WIDTH).next_power_of_two() * TABLE_WIDTH, [0; 4]);
        Self { texels, global_lights: global.len() as u32, cluster_texel }
    }
}

fn record(placed: &PlacedLight, exposure: f32, maps: Range<u32>) -> [[u32; 4]; LIGHT_TEXELS] {
    let light = &placed.light;
    let (scale, offset) = lights::cone(light.kind);
    let bits = |vector: Vec4| vector.to_array().map(f32::to_bits);
    let place = match light.kind {
        LightKind::Directional => (-placed.direction).extend(-1.0),
        // The square of the range must be finite.
        _ => placed.position.extend(light.range.min(1e19)),
    };
    let [red, green, blue] = (light.color * light.intensity * exposure).to_array().map(f32::to_bits);
    let flags = maps.start | (maps.len() as u32) << 8 | u32::from(scale != 0.0) << 16;
    [bits(place), [red, green, blue, flags], bits((placed.direction * scale).extend(offset))]
}

pub fn slices_per_octave(view: &View) -> f32 {
    CLUSTERS as f32 / (view.far / view.near).log2()
}

/// The clusters that the light's sphere may touch, or `None` for nearly all. `depths` bound the slices.
fn clusters_reached(view: &View, depths: &[f32; CLUSTERS + 1], light: &PlacedLight) -> Option<Vec<usize>> {
    if light.light.kind == LightKind::Directional || !light.light.range.is_finite() {
        return None;
    }
    let centre = view.view_from_world.transform_point3(light.position);
    let radii =
        Vec3::from([0, 1, 2].map(|row| view.view_from_world.row(row).truncate().length())) * light.light.range * 1.001;
    let mut reached = Vec::new();
    for (slice, &[start, end]) in depths.array_windows().enumerate() {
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
