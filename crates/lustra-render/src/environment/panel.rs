//! Soft boxes and cards, as they show in an environment.

use glam::{Vec2, Vec3};
use lustra_material::builtin::smoothstep;

/// A rectangle or a disc that faces the model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Panel {
    toward: Vec3,
    right: Vec3,
    up: Vec3,
    /// As tangents.
    half_size: Vec2,
    /// The radius of its corners, and half the width over which its edge fades.
    corner: f32,
    blur: f32,
}

impl Panel {
    /// A rectangle at an azimuth from +Z towards +X and an elevation, in degrees, with half its sides as tangents.
    pub fn new([azimuth, elevation]: [f32; 2], half_size: Vec2) -> Self {
        let (around, lift) = (Vec2::from_angle(azimuth.to_radians()), Vec2::from_angle(elevation.to_radians()));
        let (toward, right) =
            (Vec3::new(around.y * lift.x, lift.y, around.x * lift.x), Vec3::new(around.x, 0.0, -around.y));
        let corner = half_size.min_element().min(0.05);
        Self { toward, right, up: toward.cross(right), half_size, corner, blur: (0.4 * corner).max(0.006) }
    }

    /// The disc that fits into it.
    pub fn round(self) -> Self {
        Self { corner: self.half_size.min_element(), ..self }
    }

    /// The same with an edge that fades over twice this tangent.
    pub(super) fn blurred(self, blur: f32) -> Self {
        Self { blur, ..self }
    }

    pub(super) fn toward(&self) -> Vec3 {
        self.toward
    }

    /// How much of `direction` it covers, and where that meets it, from −1 to 1.
    #[inline]
    pub(super) fn cover(&self, direction: Vec3) -> (f32, Vec2) {
        let depth = direction.dot(self.toward);
        if depth * depth.abs() * (1.0 + (self.half_size + self.blur).length_squared()) < 1.0 {
            return (0.0, Vec2::ZERO);
        }
        let on_plane = Vec2::new(direction.dot(self.right), direction.dot(self.up)) / depth;
        let beyond = on_plane.abs() - self.half_size + self.corner;
        let outside = beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0) - self.corner;
        (1.0 - smoothstep(-self.blur, self.blur, outside), on_plane / self.half_size)
    }

    /// Its light as a soft box of radiance 1, which is brightest in the middle.
    #[inline]
    pub(super) fn glow(&self, direction: Vec3) -> f32 {
        let (cover, place) = self.cover(direction);
        cover * (1.15 - 0.25 * place.length_squared().min(2.0))
    }
}
