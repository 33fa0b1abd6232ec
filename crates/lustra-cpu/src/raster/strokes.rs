//! Points as squares, and lines as strips, that face the camera.

use glam::{UVec2, Vec2, Vec4};

use super::band::BandTarget;
use super::{Projector, on_picture};
use crate::bvh::Hit;

/// Adds `hit` to each pixel whose `sample` lies in the box of `size` around `centre`, which counts from the top left corner.
fn fill(canvas: &mut BandTarget, centre: Vec2, size: Vec2, sample: usize, hit: Hit) {
    let [first, end] = [-0.5, 0.5].map(|side| (centre + side * size - canvas.offsets[sample] + 1.0).as_uvec2());
    for y in first.y.max(canvas.band.rows.start)..end.y.min(canvas.band.rows.end) {
        for x in first.x..end.x.min(canvas.view.size.x) {
            canvas.add(UVec2::new(x, y), sample, hit);
        }
    }
}

pub fn draw_point(canvas: &mut BandTarget, projector: &Projector, corner: Vec4, hit: Hit) {
    let centre = on_picture(corner) + 0.5 * canvas.view.size.as_vec2();
    let (size, hit) = (Vec2::splat(projector.stroke_pixels(canvas.view, corner.w)), Hit { distance: corner.w, ..hit });
    (0..canvas.offsets.len()).for_each(|sample| fill(canvas, centre, size, sample, hit));
}

/// At least one end is no nearer than the near plane.
pub fn draw_line(canvas: &mut BandTarget, projector: &Projector, [from, to]: [Vec4; 2], hit: Hit) {
    let (near, size) = (canvas.view.near, canvas.view.size);
    // The shares of the way at which the visible part starts and ends.
    let shares = [(from, 0.0), (to, 1.0)]
        .map(|(end, share)| if end.w < near { (near - from.w) / (to.w - from.w) } else { share });
    let ends = shares.map(|share| from.lerp(to, share));
    let [start, end] = ends.map(|end| on_picture(end) + 0.5 * size.as_vec2());
    let axis = (end - start).abs().max_position();
    // Across the other axis, a slanted strip is wider than it is.
    let slant = (end - start).length() / (end - start)[axis].abs();
    // Only the stretch that passes through the band is walked.
    let reach = 1.0 + projector.stroke_pixels(canvas.view, ends[0].w.min(ends[1].w));
    let heights = [canvas.band.rows.start as f32 - reach, canvas.band.rows.end as f32 + reach];
    let within = if start.y == end.y {
        [0.0, 1.0]
    } else {
        heights.map(|y| ((y - start.y) / (end.y - start.y)).clamp(0.0, 1.0))
    };
    let [first, last] = within.map(|share| start.lerp(end, share)[axis]);
    for (sample, offset) in canvas.offsets.iter().enumerate() {
        let [low, high] = [first.min(last), first.max(last)].map(|at| (at - offset[axis]).ceil() as u32);
        for step in low..high.min(size[axis]) {
            let on_screen = (step as f32 + offset[axis] - start[axis]) / (end[axis] - start[axis]);
            let in_space = on_screen * ends[0].z / (on_screen * ends[0].z + (1.0 - on_screen) * ends[1].z);
            let share = shares[0] + (shares[1] - shares[0]) * in_space;
            let mut position = start.lerp(end, on_screen);
            position[axis] = step as f32 + offset[axis];
            let distance = from.lerp(to, share).w;
            let mut extent = Vec2::splat(slant * projector.stroke_pixels(canvas.view, distance));
            extent[axis] = 1.0;
            fill(canvas, position, extent, sample, Hit { distance, barycentrics: Vec2::new(share, 0.0), ..hit });
        }
    }
}
