//! The triangles that give light, and how much. Those that are left out are found only by the paths that happen to meet
//! them, which is noisier but no less right.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{UVec2, Vec2, Vec3A};
use lustra_material::model::{luminance, unit_or};
use lustra_scene::{Batch, Slot, Stage, Texture, Wrap};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::light_tree::{Cone, Source};
use crate::bvh::Placement;
use crate::cache::address;

/// Of the meshes that glow anywhere.
const MAX_TRIANGLES: usize = 1 << 21;
/// The brightest of them that are sampled.
const MAX_SOURCES: usize = 1 << 18;
/// The most cells along each side of an image's [`Glow`].
const CELLS: u32 = 128;
/// A lower mean in a [`Glow`] is only the noise of a texture's compression.
const DARK: f32 = 7e-4;

pub struct Emitters {
    pub sources: Vec<Source>,
    /// For each placement, where its triangles start among those of the meshes that glow, from 1, or 0.
    pub first_triangles: Vec<f32>,
    /// How many those are.
    pub triangles: usize,
}

/// A coarse summed-area table of an image's brightest channel, whose square is near enough to its light.
struct Glow {
    cells: UVec2,
    /// With a first row and column of zeros.
    sums: Vec<f64>,
}

impl Glow {
    fn of(Texture { image, .. }: &Texture) -> Self {
        let (cells, width) = (UVec2::new(image.width, image.height).min(UVec2::splat(CELLS)), image.width as usize);
        let span = |cell: u32, cells: u32, side: u32| {
            let [start, end] = [cell, cell + 1].map(|edge| edge as usize * side as usize / cells as usize);
            start..end
        };
        let mean = |cell: u32| {
            let (columns, rows) =
                (span(cell % cells.x, cells.x, image.width), span(cell / cells.x, cells.y, image.height));
            let count = columns.len() * rows.len();
            let light = |&[r, g, b, _]: &[u8; 4]| u64::from(r.max(g).max(b)).pow(2);
            let line = |y: usize| image.texels[y * width..][columns.clone()].iter().map(light).sum::<u64>();
            rows.map(line).sum::<u64>() as f32 / (count * 255 * 255) as f32
        };
        let means: Vec<f32> = (0..cells.element_product()).into_par_iter().map(mean).collect();
        let stride = cells.x as usize + 1;
        let mut sums = vec![0.0; stride];
        for row in means.chunks(cells.x as usize) {
            let mut along = 0.0;
            for mean in [0.0].iter().chain(row) {
                along += f64::from(*mean);
                sums.push(sums[sums.len() - stride] + along);
            }
        }
        Self { cells, sums }
    }

    /// The mean over the box around `uvs`.
    fn under(&self, [a, b, c]: [Vec2; 3], wrap: [Wrap; 2]) -> f32 {
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let [(left, right), (top, bottom)] = [0, 1].map(|axis| {
            let (tile, cells) = (if wrap[axis] == Wrap::Repeat { low[axis].floor() } else { 0.0 }, self.cells[axis]);
            let [first, last] = [low, high].map(|uv| (((uv[axis] - tile) * cells as f32) as u32).min(cells - 1));
            let is_in_one_tile = wrap[axis] == Wrap::Clamp || (low[axis] >= tile && high[axis] <= tile + 1.0);
            if is_in_one_tile { (first, last + 1) } else { (0, cells) }
        });
        let sum = |x: u32, y: u32| self.sums[(y * (self.cells.x + 1) + x) as usize];
        let total = sum(right, bottom) - sum(left, bottom) - sum(right, top) + sum(left, top);
        total as f32 / ((right - left) * (bottom - top)) as f32
    }
}

pub fn find(stage: &Stage, placements: &[Placement]) -> Emitters {
    let mut found = Emitters { sources: Vec::new(), first_triangles: vec![0.0; placements.len()], triangles: 0 };
    let mut glows = FxHashMap::default();
    for (id, placement) in (0..).zip(placements) {
        let Batch { geometry, material, instances, .. } = &stage.batches[placement.batch as usize];
        let added = f64::from(luminance(Vec3A::from_vec4(instances[placement.instance as usize].data)).max(0.0));
        let own =
            f64::from(luminance(material.factors.emissive.into())) * f64::from(material.factors.emissive_strength);
        let count = geometry.triangle_count();
        if material.unlit || own + added <= 0.0 || found.triangles + count > MAX_TRIANGLES {
            continue;
        }
        found.first_triangles[id as usize] = (found.triangles + 1) as f32;
        found.triangles += count;
        let texture = material.textures.get(&Slot::Emissive);
        let map = texture.map(|it| (it, &*glows.entry(address(&it.image)).or_insert_with(|| Glow::of(it))));
        for (primitive, vertices) in (0..count as u32).zip(geometry.indices.as_chunks::<3>().0) {
            let texel = map.map_or(1.0, |(texture, glow)| {
                let uvs = &geometry.uvs[usize::from(texture.uv_set)];
                let uv = |vertex: u32| uvs.get(vertex as usize).map_or(Vec2::ZERO, |&uv| uv.into());
                let mean =
                    glow.under(vertices.map(|it| texture.transform.transform_point2(uv(it))), texture.sampler.wrap);
                (texture.bias + texture.gain * if mean < DARK { 0.0 } else { mean }).max(0.0)
            });
            let [a, b, c] = placement.corners(stage, primitive);
            let doubled_area = (b - a).as_dvec3().cross((c - a).as_dvec3());
            let power = 0.5 * doubled_area.length() * (own * f64::from(texel) + added);
            let normal = unit_or((b - a).cross(c - a), Vec3A::Z) * if placement.mirrored { -1.0 } else { 1.0 };
            found.sources.extend((power > 0.0 && power.is_finite()).then(|| Source {
                corners: [a.min(b).min(c), a.max(b).max(c)],
                normals: Cone { axis: normal, spread: if material.double_sided { PI } else { 0.0 } },
                emission: FRAC_PI_2,
                power,
                reach: f32::MAX,
                placement: Some(id),
                index: primitive,
            }));
        }
    }
    if found.sources.len() > MAX_SOURCES {
        found.sources.select_nth_unstable_by(MAX_SOURCES, |a, b| b.power.total_cmp(&a.power));
        found.sources.truncate(MAX_SOURCES);
    }
    found
}
