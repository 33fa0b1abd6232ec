//! Sorting primitives by the bands that they touch.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec4, Vec4Swizzles};
use lustra_material::builtin::clamp;
use lustra_material::lanes;
use lustra_material::wide::{self, LANES, Real, Simd, SimdBase, SimdMask, fill, vectorized, whole};
use lustra_render::View;
use lustra_scene::{Bounds, Geometry, Topology};
use rayon::prelude::*;

use super::{Projector, box_around, outline};
use crate::bvh::take_lane;
use crate::world::World;

/// The primitives that one task sorts.
const TASK: u32 = 4096;
/// The most primitives in a run.
const RUN: usize = 32;
/// How far outside its pixel a shifted sample may lie.
const MARGIN: f32 = 0.2;

/// A back face is culled only if it is wider than about this, in pixels. Rounding may mistake the side of a sliver.
const SLIVER: f32 = 1e-3;

pub struct RowBins {
    /// The rows in a band; a power of two.
    pub height: u32,
    /// For each band, its runs. Those that face the camera come first, and mostly hide the rest.
    pub(super) bands: Vec<Vec<PrimitiveRun>>,
}

/// Neighbours in the file, which are mostly neighbours in the picture too.
#[derive(Clone)]
pub(super) struct PrimitiveRun {
    pub placement: u32,
    pub primitives: Range<u32>,
    /// The first and the last pixel that they may touch.
    pub pixels: [UVec2; 2],
    /// Their least depth.
    pub nearest: f32,
    is_back: bool,
}

impl RowBins {
    /// Points and lines are always sorted, and triangles if asked.
    pub fn new(world: &World, view: &View, height: u32, with_triangles: bool) -> Self {
        let mut tasks = Vec::new();
        for (placement, place) in (0..).zip(&world.bvh.placements) {
            let geometry = &world.stage.batches[place.batch as usize].geometry;
            if with_triangles || geometry.topology != Topology::Triangles {
                let count = (geometry.indices.len() / geometry.topology.corners()) as u32;
                tasks
                    .extend((0..count).step_by(TASK as usize).map(|first| (placement, first..count.min(first + TASK))));
            }
        }
        let sorted: Vec<_> = tasks
            .into_par_iter()
            .with_min_len(4)
            .map(|(placement, primitives)| runs(world, view, height, placement, primitives))
            .collect();
        let mut bands = vec![Vec::new(); view.size.y.div_ceil(height) as usize];
        for is_back in [false, true] {
            for run in sorted.iter().flatten().filter(|run| run.is_back == is_back) {
                let [first, last] = run.pixels.map(|pixel| (pixel.y / height) as usize);
                bands[first..=last].iter_mut().for_each(|band| band.push(run.clone()));
            }
        }
        Self { height, bands }
    }
}

/// The runs of those `primitives` that may show. All of one run touch the same bands of `height` rows.
fn runs(world: &World, view: &View, height: u32, placement: u32, primitives: Range<u32>) -> Vec<PrimitiveRun> {
    let (projector, half, mut runs) =
        (Projector::new(world, view, placement), 0.5 * view.size.as_vec2(), Vec::<PrimitiveRun>::new());
    let bounds = world.stage.batches[world.bvh.placements[placement as usize].batch as usize].bounds;
    // A slanted line reaches 1/√2 of its width along an axis.
    let margin_at = |depth: f32| match projector.geometry.topology {
        Topology::Triangles => MARGIN,
        _ => MARGIN + 0.71 * projector.stroke_pixels(view, depth.max(view.near)),
    };
    if is_out_of_view(&projector, bounds, half + margin_at(0.0)) {
        return runs;
    }
    let (last_pixel, band_shift) = (Vec4::from((half, half)) * 2.0 - 1.0, height.ilog2());
    let mut add = |primitive: u32, pixels: [UVec2; 2], nearest: f32, is_back: bool| {
        let kind = |pixels: [UVec2; 2], is_back: bool| (pixels[0].y >> band_shift, pixels[1].y >> band_shift, is_back);
        match runs.last_mut().filter(|run| run.primitives.end == primitive && run.primitives.len() < RUN) {
            Some(run) if kind(run.pixels, run.is_back) == kind(pixels, is_back) => {
                (run.primitives.end, run.nearest) = (primitive + 1, run.nearest.min(nearest));
                run.pixels = [run.pixels[0].min(pixels[0]), run.pixels[1].max(pixels[1])];
            }
            _ => runs.push(PrimitiveRun { placement, primitives: primitive..primitive + 1, pixels, nearest, is_back }),
        }
    };
    for first in primitives.clone().step_by(LANES) {
        let eight = first..primitives.end.min(first + LANES as u32);
        let is_whole = eight.len() == LANES && projector.geometry.topology == Topology::Triangles;
        if is_whole && vectorized!(world.level, simd => add_eight(simd, &projector, view, first, &mut add)) {
            continue;
        }
        for primitive in eight {
            let corners = projector.corners(primitive);
            let Some(outline) = outline(corners, view.near) else { continue };
            let ([a, b, c, d], [low, high]) = (outline, box_around(outline));
            let margin = margin_at(corners[0].w.min(corners[1].w));
            let (low, high) = (low + half - margin, high + half + margin);
            let turn = (c - a).perp_dot(d - b) * if projector.reversed { -1.0 } else { 1.0 };
            let is_culled = !projector.double_sided && turn > SLIVER * ((high - low).max_element() + 1.0);
            if high.min_element() >= 0.0 && low.cmplt(2.0 * half).all() && !is_culled {
                let ends = Vec4::from((low, high)).max(Vec4::ZERO).min(last_pixel).as_ivec4().as_uvec4();
                add(primitive, [ends.xy(), ends.zw()], corners[0].min(corners[1]).min(corners[2]).w, turn > 0.0);
            }
        }
    }
    runs
}

/// The same for the eight triangles from `first` on. It declines if the near plane cuts one.
#[inline(always)]
fn add_eight<S: Simd>(
    simd: S,
    projector: &Projector,
    view: &View,
    first: u32,
    add: &mut impl FnMut(u32, [UVec2; 2], f32, bool),
) -> bool {
    let (Geometry { indices, positions, .. }, matrix) = (projector.geometry, projector.picture_from_mesh);
    let (indices, half) = (&indices[3 * first as usize..][..3 * LANES], fill(simd, 0.5 * view.size.as_vec2()));
    let (mut places, mut nearest) = ([half; 3], fill(simd, f32::MAX));
    for (corner, place) in places.iter_mut().enumerate() {
        let at = wide::Vec3::gather(simd, lanes!(|lane| &positions[indices[3 * lane + corner] as usize]));
        let shown = fill(simd, matrix.x_axis) * at.x
            + fill(simd, matrix.y_axis) * at.y
            + fill(simd, matrix.z_axis) * at.z
            + fill(simd, matrix.w_axis);
        (*place, nearest) = (wide::Vec2::new(shown.x / shown.z, shown.y / shown.z), nearest.least(shown.w));
    }
    if !nearest.simd_ge(view.near).all_true() {
        return false;
    }
    let ([a, b, c], margin) = (places, half.like(MARGIN));
    let (low, high) = (a.least(b).least(c) + half - margin, a.most(b).most(c) + half + margin);
    let turn = ((c.x - a.x) * (a.y - b.y) - (c.y - a.y) * (a.x - b.x)) * if projector.reversed { -1.0 } else { 1.0 };
    let is_culled =
        fill(simd, !projector.double_sided) & turn.simd_gt(((high.x - low.x).most(high.y - low.y) + 1.0) * SLIVER);
    let shows =
        high.x.least(high.y).simd_ge(0.0) & low.x.simd_lt(half.x * 2.0) & low.y.simd_lt(half.y * 2.0) & !is_culled;
    let (origin, last) = (half.like(0.0), half * 2.0 - half.like(1.0));
    let (low, high) = (clamp(low, origin, last), clamp(high, origin, last));
    let ([left, top, right, bottom], mut lanes) =
        ([whole(low.x), whole(low.y), whole(high.x), whole(high.y)], shows.to_bitmask());
    while let Some(lane) = take_lane(&mut lanes) {
        let pixels = [UVec2::new(left[lane], top[lane]), UVec2::new(right[lane], bottom[lane])];
        add(first + lane as u32, pixels, nearest[lane], turn[lane] > 0.0);
    }
    true
}

/// Whether all of a box lies beyond one side of a picture that reaches `half` from its middle.
fn is_out_of_view(projector: &Projector, bounds: Bounds, half: Vec2) -> bool {
    let beyond = |corner: Vec4| {
        Vec4::new(corner.x, -corner.x, corner.y, -corner.y).cmpgt(Vec4::new(half.x, half.x, half.y, half.y) * corner.z)
    };
    let sides = bounds.corners().map(|corner| beyond(projector.picture_from_mesh * corner.extend(1.0)).bitmask());
    sides.iter().fold(0b1111, |all, sides| all & sides) != 0
}
