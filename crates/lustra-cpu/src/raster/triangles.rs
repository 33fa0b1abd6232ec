//! Triangles, tested against the four samples of a pixel at once.
//!
//! The test is the watertight one of `bvh`, in the picture's homogeneous coordinates: Olano and Greer 1997, "Triangle
//! Scan Conversion using 2D Homogeneous Coordinates". It needs no clipping, and its weights allow for perspective.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec4};
use lustra_render::View;

use super::band::BandTarget;
use super::{Projector, box_around, outline};
use crate::bvh::{Hit, holds_origin};
use crate::world::Coverage;

/// Covers the rounding of an outline, in pixels.
const SLACK: f32 = 0.02;

/// The samples of a pixel, as every triangle needs them.
pub struct Pattern {
    across: Vec4,
    down: Vec4,
    /// A bit for each lane that has a sample.
    used: u32,
    /// The middle of the picture.
    half: Vec2,
    /// Added to a box about that middle, as least x and y and then greatest, and rounded down, this gives the
    /// first pixel with a sample in the box and the one after the last.
    margins: Vec4,
    limits: Vec4,
}

impl Pattern {
    pub fn new(view: &View, offsets: &[Vec2]) -> Self {
        let lanes = |axis: usize| Vec4::from(std::array::from_fn(|lane| offsets[lane % offsets.len()][axis]));
        let (across, down, size) = (lanes(0), lanes(1), view.size.as_vec2());
        let least = Vec2::new(across.min_element(), down.min_element()) - SLACK;
        let most = Vec2::new(across.max_element(), down.max_element()) + SLACK;
        let margins = Vec4::from((0.5 * size - most, 0.5 * size - least)) + 1.0;
        Self { across, down, used: (1 << offsets.len()) - 1, half: 0.5 * size, margins, limits: (size, size).into() }
    }

    /// The columns and the rows that may have a sample between two corners.
    #[inline]
    fn pixels(&self, low: Vec2, high: Vec2) -> (Range<u32>, Range<u32>) {
        let ends = (Vec4::from((low, high)) + self.margins).max(Vec4::ZERO).min(self.limits).as_ivec4().as_uvec4();
        (ends.x..ends.z, ends.y..ends.w)
    }
}

#[inline]
pub fn draw(
    canvas: &mut BandTarget<impl Fn(&Hit, UVec2, usize) -> Coverage>,
    pattern: &Pattern,
    projector: &Projector,
    corners: [Vec4; 3],
    hit: Hit,
) {
    let (view, &Pattern { across, down, used, half, .. }) = (canvas.view, pattern);
    let Some(outline) = outline(corners, view.near) else { return };
    let [low, high] = box_around(outline);
    let (columns, rows) = pattern.pixels(low, high);

    let [a, b, c] = corners;

    for y in rows.start.max(canvas.band.rows.start)..rows.end.min(canvas.band.rows.end) {
        let sample_y = down + (y as f32 - half.y);
        let [ay, by, cy] = [a.y - sample_y * a.z, b.y - sample_y * b.z, c.y - sample_y * c.z];
        let mut columns = columns.clone();
        if columns.len() > 8 {
            let (left, right) = span(&outline, sample_y.min_element() - SLACK, sample_y.max_element() + SLACK);
            columns = pattern.pixels(Vec2::new(left - 0.5, 0.0), Vec2::new(right + 0.5, 0.0)).0;
        }
        for x in columns {
            let (pixel, sample_x) = (UVec2::new(x, y), across + (x as f32 - half.x));
            let [ax, bx, cx] = [a.x - sample_x * a.z, b.x - sample_x * b.z, c.x - sample_x * c.z];
            let (u, v, w) = (cx * by - cy * bx, ax * cy - ay * cx, bx * ay - by * ax);
            let (least, most) = (u.min(v).min(w), u.max(v).max(w));
            let counter_clockwise = (least.cmpge(Vec4::ZERO) & most.cmpgt(Vec4::ZERO)).bitmask();
            let clockwise = (most.cmple(Vec4::ZERO) & least.cmplt(Vec4::ZERO)).bitmask();
            let front = if projector.reversed { clockwise } else { counter_clockwise };
            let mut inside = used & if projector.double_sided { clockwise | counter_clockwise } else { front };
            if inside == 0 {
                continue;
            }
            let (second, third) = (v / (u + v + w), w / (u + v + w));
            let depth = a.w + second * (b.w - a.w) + third * (c.w - a.w);
            inside &= (depth.cmpgt(Vec4::splat(view.near)) & depth.cmple(canvas.band.reaches(pixel))).bitmask();
            let on_edge = (least.cmpeq(Vec4::ZERO) | most.cmpeq(Vec4::ZERO)).bitmask();
            for lane in (0..4).filter(|lane| inside >> lane & 1 != 0) {
                if on_edge >> lane & 1 == 0
                    || holds_origin([[ax[lane], ay[lane]], [bx[lane], by[lane]], [cx[lane], cy[lane]]])
                {
                    let barycentrics = Vec2::new(second[lane], third[lane]);
                    canvas.add_as(
                        projector.is_opaque,
                        pixel,
                        lane,
                        Hit { distance: depth[lane], barycentrics, front: front >> lane & 1 != 0, ..hit },
                    );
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
