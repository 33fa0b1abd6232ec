//! The part of a camera's view that a picture shows.

use glam::{Mat4, Vec2};

use crate::Error;
use crate::error::require;

/// The fields are those of the [`Camera`](crate::Camera) methods of their names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Window {
    pub zoom: f32,
    pub shift: [f32; 2],
    pub crop: [f32; 4],
}

impl Window {
    pub const WHOLE: Self = Self { zoom: 1.0, shift: [0.0; 2], crop: [0.0, 0.0, 1.0, 1.0] };

    pub fn check(self) -> Result<(), Error> {
        require((1e-3..=1e4).contains(&self.zoom), "the zoom must be from 0.001 to 10000")?;
        require(self.shift.iter().all(|it| it.abs() <= 100.0), "the lens shift must be within 100 pictures of 0")?;
        let is_inside = self.crop.iter().all(|edge| (0.0..=1.0).contains(edge)) && self.cropped().min_element() > 1e-6;
        require(is_inside, "the crop must lie within the picture, and must not be empty")
    }

    /// The shares of the width and the height that are left.
    fn cropped(self) -> Vec2 {
        Vec2::new(self.crop[2] - self.crop[0], self.crop[3] - self.crop[1])
    }

    /// That of the whole picture, if the cropped one has this `aspect`.
    pub fn whole_aspect(self, aspect: f32) -> f32 {
        aspect * self.cropped().y / self.cropped().x
    }

    /// The whole picture's opposite corners, in the cropped one's normalised device coordinates.
    pub fn whole(self) -> [Vec2; 2] {
        let middle = Vec2::new(self.crop[0] + self.crop[2] - 1.0, 1.0 - self.crop[1] - self.crop[3]);
        [Vec2::NEG_ONE, Vec2::ONE].map(|corner| (corner - middle) / self.cropped())
    }

    pub fn apply(self, projection: Mat4) -> Mat4 {
        if self == Self::WHOLE {
            return projection;
        }
        let [low, high] = self.whole();
        let shift = low.midpoint(high) - 2.0 * Vec2::from(self.shift) / self.cropped();
        Mat4::from_translation(shift.extend(0.0))
            * Mat4::from_scale((self.zoom / self.cropped()).extend(1.0))
            * projection
    }
}
