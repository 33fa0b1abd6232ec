//! The rays of a picture. A ray's t is depth along the view axis.

use glam::{DVec2, Vec2, Vec3A};

use crate::View;

/// The points `origin + t·direction` for t between `near` and `far`.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the formula names them")]
pub struct Ray {
    pub origin: Vec3A,
    pub direction: Vec3A,
    pub near: f32,
    pub far: f32,
}

impl Ray {
    /// One with no end.
    #[inline]
    pub fn new(origin: Vec3A, direction: Vec3A) -> Self {
        Self { origin, direction, near: 0.0, far: f32::MAX }
    }
}

/// A value at the middle of the picture, and what a pixel to the right and a pixel down add to it.
#[derive(Clone, Copy)]
struct Ramp {
    middle: Vec3A,
    steps: [Vec3A; 2],
}

/// Gives the ray of each place in a picture.
#[derive(Clone, Copy)]
pub struct RayGenerator {
    /// What it was made of.
    pub view: View,
    origin: Ramp,
    direction: Ramp,
}

impl RayGenerator {
    /// That of `view`.
    pub fn new(view: &View) -> Self {
        let (projection, world_from_view) = (view.clip_from_view.as_dmat4(), view.world_from_view.as_dmat4());
        let scale = DVec2::new(projection.x_axis.x, projection.y_axis.y);
        let per_pixel = DVec2::new(2.0, -2.0) / view.size.as_dvec2() / scale;
        // Clip x and y are ndc·w, and both sides are linear in depth; `column` gives one term of each.
        let ramp = |column: glam::DVec4, z: f64, w: f64| Ramp {
            middle: (world_from_view * (-column.truncate().truncate() / scale).extend(z).extend(w))
                .truncate()
                .as_vec3a(),
            steps: [0, 1].map(|axis| (world_from_view.col(axis) * per_pixel[axis] * column.w).truncate().as_vec3a()),
        };
        Self { view: *view, origin: ramp(projection.w_axis, 0.0, 1.0), direction: ramp(-projection.z_axis, -1.0, 0.0) }
    }

    /// `position` counts pixels from the top left corner.
    #[inline]
    pub fn ray(&self, position: Vec2) -> Ray {
        let offset = position - 0.5 * self.view.size.as_vec2();
        let at = |ramp: &Ramp| ramp.middle + ramp.steps[0] * offset.x + ramp.steps[1] * offset.y;
        Ray { origin: at(&self.origin), direction: at(&self.direction), near: self.view.near, far: self.view.far }
    }

    /// The middle and the two steps of the origin, and then of the direction.
    #[inline]
    pub fn ramps(&self) -> [Vec3A; 6] {
        let Self { origin, direction, .. } = self;
        [origin.middle, origin.steps[0], origin.steps[1], direction.middle, direction.steps[0], direction.steps[1]]
    }

    /// How far apart the rays of neighbouring pixels are at `depth`, across and down.
    #[inline]
    pub fn spacing(&self, depth: f32) -> [Vec3A; 2] {
        [0, 1].map(|axis| self.origin.steps[axis] + self.direction.steps[axis] * depth)
    }

    /// Where `point` shows, in pixels.
    pub fn project(&self, point: Vec3A) -> Vec2 {
        let clip = self.view.clip_from_view * (self.view.view_from_world * point.extend(1.0));
        (0.5 + Vec2::new(0.5 * clip.x, -0.5 * clip.y) / clip.w.max(1e-20)) * self.view.size.as_vec2()
    }
}
