//! Triangles, tested against eight samples at once.
//!
//! The test is the watertight one of `bvh`, in the picture's homogeneous coordinates: Olano and Greer 1997, "Triangle
//! Scan Conversion using 2D Homogeneous Coordinates". It needs no clipping, and its weights allow for perspective.

use std::ops::Range;

use fearless_simd::{f32x4, i32x4};
use glam::{UVec2, Vec2, Vec4};
use lustra_material::lanes;
use lustra_material::wide::*;
use lustra_render::{COPLANAR, View};

use super::band::{BandTarget, FRONT, SAMPLES};
use super::{Projector, box_around, outline};
use crate::bvh::{Hit, holds_origin, take_lane};

/// Covers the rounding of an outline, in pixels.
const SLACK: f32 = 0.02;

/// The samples of a block of the band, as every triangle needs them.
pub struct Pattern<S: Simd> {
    across: F32<S>,
    down: F32<S>,
    /// The logarithm of its columns.
    shift: u32,
    /// The middle of the picture.
    half: Vec2,
    /// Added to a box about that middle, as least x and y and then greatest, and rounded down, this gives the
    /// first pixel with a sample in the box and the one after the last.
    margins: Vec4,
    limits: Vec4,
}

impl<S: Simd> Pattern<S> {
    #[inline(always)]
    pub fn new(simd: S, view: &View, offsets: &[Vec2]) -> Self {
        let lanes = |axis: usize| Vec4::from(std::array::from_fn(|lane| offsets[lane % offsets.len()][axis]));
        let (across, down, size) = (lanes(0), lanes(1), view.size.as_vec2());
        let least = Vec2::new(across.min_element(), down.min_element()) - SLACK;
        let most = Vec2::new(across.max_element(), down.max_element()) + SLACK;
        let margins = Vec4::from((0.5 * size - most, 0.5 * size - least)) + 1.0;
        Self {
            across: pack(simd, lanes!(|lane| across[lane % SAMPLES] + (lane % SAMPLES / offsets.len()) as f32)),
            down: pack(simd, lanes!(|lane| down[lane % SAMPLES])),
            shift: (SAMPLES / offsets.len()).ilog2(),
            half: 0.5 * size,
            margins,
            limits: (size, size).into(),
        }
    }

    /// The columns and the rows that may have a sample between two corners.
    #[inline(always)]
    fn pixels(&self, low: Vec2, high: Vec2) -> (Range<u32>, Range<u32>) {
        let ends = (Vec4::from((low, high)) + self.margins).max(Vec4::ZERO).min(self.limits);
        let [left, top, right, bottom] =
            f32x4::simd_from(self.across.token(), ends.to_array()).to_int::<i32x4<S>>().to_array();
        (left as u32..right as u32, top as u32..bottom as u32)
    }
}

#[inline(always)]
pub fn draw<S: Simd>(
    canvas: &mut BandTarget,
    pattern: &Pattern<S>,
    projector: &Projector,
    corners: [Vec4; 3],
    hit: Hit,
) {
    let (view, &Pattern { across, down, shift, half, .. }, simd) = (canvas.view, pattern, pattern.across.token());
    let Some(outline) = outline(corners, view.near) else { return };
    let [low, high] = box_around(outline);
    let ((columns, rows), band_rows) = (pattern.pixels(low, high), canvas.band.rows.clone());
    let (top, end) = (rows.start.max(band_rows.start), rows.end.min(band_rows.end));
    if top >= end || columns.is_empty() {
        return;
    }
    let [a, b, c] = corners;
    // The turn of a front face is then positive.
    let turn = if projector.reversed { -1.0 } else { 1.0 };
    let (zero, row_of_lane) = (fill(simd, 0.0), pack(simd, lanes!(|lane| (lane / SAMPLES) as f32)));
    let (shows_backs, primitive) = (fill(simd, projector.double_sided), fill(simd, hit.primitive));

    for y in (top - (top - band_rows.start) % 2..end).step_by(2) {
        let sample_y = down + (row_of_lane + (y as f32 - half.y));
        let (ay, by, cy) =
            (fill(simd, a.y) - sample_y * a.z, fill(simd, b.y) - sample_y * b.z, fill(simd, c.y) - sample_y * c.z);
        let mut columns = columns.clone();
        if columns.len() > 24 << shift {
            let (left, right) = span(&outline, y as f32 - half.y - 0.25, y as f32 - half.y + 2.25);
            columns = pattern.pixels(Vec2::new(left - 0.5, 0.0), Vec2::new(right + 0.5, 0.0)).0;
        }
        let first_block = canvas.band.place(UVec2::new(0, y)).0;
        for x in columns.start >> shift..columns.end.div_ceil(1 << shift) {
            let (block, sample_x) = (first_block + x as usize, across + ((x << shift) as f32 - half.x));
            let (ax, bx, cx) =
                (fill(simd, a.x) - sample_x * a.z, fill(simd, b.x) - sample_x * b.z, fill(simd, c.x) - sample_x * c.z);
            let (u, v, w) = ((cx * by - cy * bx) * turn, (ax * cy - ay * cx) * turn, (bx * ay - by * ax) * turn);
            let (least, most) = (u.min(v).min(w), u.max(v).max(w));
            let front = least.simd_ge(zero) & most.simd_gt(zero);
            let inside = front | (shows_backs & most.simd_le(zero) & least.simd_lt(zero));
            let (second, third) = (v / (u + v + w), w / (u + v + w));
            let (depth, before) =
                (second * (b.w - a.w) + a.w + third * (c.w - a.w), canvas.band.distances(simd, block));
            let passes = inside & depth.simd_gt(view.near) & depth.simd_le(before * (1.0 + COPLANAR));
            let on_edge = least.simd_eq(zero) | most.simd_eq(zero);
            let mut doubtful = passes;
            if projector.is_opaque {
                let is_clear = passes & !on_edge & depth.simd_lt(before * (1.0 - 2.0 * COPLANAR));
                let placement = front.select(fill(simd, hit.placement | FRONT), fill(simd, hit.placement));
                canvas.band.store(simd, block, is_clear, [depth, second, third], [placement, primitive]);
                doubtful &= !is_clear;
            }
            let mut left = doubtful.to_bitmask();
            while let Some(lane) = take_lane(&mut left) {
                let samples = SAMPLES >> shift;
                let pixel = UVec2::new((x << shift) + (lane % SAMPLES / samples) as u32, y + (lane / SAMPLES) as u32);
                let is_held = !on_edge.test(lane)
                    || holds_origin([[ax[lane], ay[lane]], [bx[lane], by[lane]], [cx[lane], cy[lane]]]);
                if is_held && pixel.y < band_rows.end && pixel.x < view.size.x {
                    let (distance, barycentrics) = (depth[lane], Vec2::new(second[lane], third[lane]));
                    let hit = Hit { distance, barycentrics, front: front.test(lane), ..hit };
                    canvas.add_as(projector.is_opaque, pixel, lane % samples, hit);
                }
            }
        }
    }
}

/// The least and the greatest x of a convex outline between two heights.
fn span(outline: &[Vec2; 4], top: f32, bottom: f32) -> (f32, f32) {
    let (mut left, mut right) = (f32::MAX, f32::MIN);
    for index in 0..4 {
        // In f64, since an outline that the near plane cuts reaches far beyond the picture.
        let [from, to] = [outline[index], outline[(index + 1) % 4]].map(|point| point.as_dvec2());
        let (top, bottom) = (from.y.min(to.y).max(top.into()), from.y.max(to.y).min(bottom.into()));
        let slack = 1e-6 * from.abs().max(to.abs()).max_element();
        if top <= bottom + slack {
            let x_at = |y: f64| from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y)).clamp(0.0, 1.0);
            let ends = if from.y == to.y { [from.x, to.x] } else { [x_at(top - slack), x_at(bottom + slack)] };
            (left, right) =
                (left.min((ends[0].min(ends[1]) - slack) as f32), right.max((ends[0].max(ends[1]) + slack) as f32));
        }
    }
    (left, right)
}
