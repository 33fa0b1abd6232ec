//! Points and lines, which are one pixel wide wherever they are.

use glam::{UVec2, Vec2, Vec4};

use super::band::BandTarget;
use super::on_picture;
use crate::bvh::Hit;
use crate::world::Coverage;

/// Adds `hit` to the pixel whose `sample` is nearest to `position`, which counts from the top left corner.
fn mark(canvas: &mut BandTarget<impl Fn(&Hit, UVec2, usize) -> Coverage>, position: Vec2, sample: usize, hit: Hit) {
    let nearest = position - canvas.offsets[sample] + 0.5;
    let pixel = nearest.as_uvec2();
    if nearest.min_element() >= 0.0 && pixel.x < canvas.view.size.x && canvas.band.rows.contains(&pixel.y) {
        canvas.add(pixel, sample, hit);
    }
}

pub fn draw_point(canvas: &mut BandTarget<impl Fn(&Hit, UVec2, usize) -> Coverage>, corner: Vec4, hit: Hit) {
    let position = on_picture(corner) + 0.5 * canvas.view.size.as_vec2();
    (0..canvas.offsets.len()).for_each(|sample| mark(canvas, position, sample, Hit { distance: corner.w, ..hit }));
}

/// At least one end is no nearer than the near plane.
pub fn draw_line(canvas: &mut BandTarget<impl Fn(&Hit, UVec2, usize) -> Coverage>, [from, to]: [Vec4; 2], hit: Hit) {
    let (near, size) = (canvas.view.near, canvas.view.size);
    // The shares of the way at which the visible part starts and ends.
    let shares = [(from, 0.0), (to, 1.0)]
        .map(|(end, share)| if end.w < near { (near - from.w) / (to.w - from.w) } else { share });
    let ends = shares.map(|share| from.lerp(to, share));
    let [start, end] = ends.map(|end| on_picture(end) + 0.5 * size.as_vec2());
    let axis = (end - start).abs().max_position();
    // Only the stretch that passes through the band is walked.
    let heights = [canvas.band.rows.start as f32 - 1.0, canvas.band.rows.end as f32 + 1.0];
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
            mark(
                canvas,
                position,
                sample,
                Hit { distance: from.lerp(to, share).w, barycentrics: Vec2::new(share, 0.0), ..hit },
            );
        }
    }
}
