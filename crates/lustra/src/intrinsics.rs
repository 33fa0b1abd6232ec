//! A lens in pixels.

use glam::{DMat4, DVec2, DVec4, Mat4, UVec2, Vec2};

/// A lens in pixels, from the top left corner of the picture: the centre of its first pixel is (0.5, 0.5), as in COLMAP
/// and `transforms.json`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Intrinsics {
    focal_length: [f32; 2],
    principal_point: [f32; 2],
    is_orthographic: bool,
}

impl Intrinsics {
    /// Takes fx, fy, cx and cy of OpenCV's camera matrix, for which the centre of the first pixel is (0, 0).
    pub fn from_opencv([fx, fy, cx, cy]: [f32; 4]) -> Self {
        Self { focal_length: [fx, fy], principal_point: [cx + 0.5, cy + 0.5], is_orthographic: false }
    }

    /// Gives the same.
    pub fn to_opencv(&self) -> [f32; 4] {
        let ([fx, fy], [cx, cy]) = (self.focal_length, self.principal_point);
        [fx, fy, cx - 0.5, cy - 0.5]
    }

    /// Makes the rays parallel.
    pub fn orthographic(self, is_orthographic: bool) -> Self {
        Self { is_orthographic, ..self }
    }

    /// Across and down. In a parallel view, the pixels to one unit of the model.
    pub fn focal_length(&self) -> [f32; 2] {
        self.focal_length
    }

    /// Where the view axis meets the picture.
    pub fn principal_point(&self) -> [f32; 2] {
        self.principal_point
    }

    /// Whether the rays are parallel.
    pub fn is_orthographic(&self) -> bool {
        self.is_orthographic
    }

    pub(crate) fn of(projection: Mat4, size: [u32; 2]) -> Self {
        let (half, is_orthographic) = (0.5 * UVec2::from(size).as_vec2(), projection.z_axis.w == 0.0);
        let centre = if is_orthographic { projection.w_axis } else { -projection.z_axis };
        Self {
            focal_length: [projection.x_axis.x * half.x, projection.y_axis.y * half.y],
            principal_point: [(1.0 + centre.x) * half.x, (1.0 - centre.y) * half.y],
            is_orthographic,
        }
    }

    pub(crate) fn projection(&self, size: [u32; 2]) -> Mat4 {
        let half = 0.5 * UVec2::from(size).as_dvec2();
        let [focal, centre] = [self.focal_length, self.principal_point].map(|it| Vec2::from(it).as_dvec2() / half);
        projection(focal, (centre - 1.0) * DVec2::new(1.0, -1.0), self.is_orthographic)
    }
}

/// That of a focal length and a principal point in normalised device coordinates. Its depth row says nothing.
pub(crate) fn projection(focal: DVec2, centre: DVec2, is_orthographic: bool) -> Mat4 {
    let centre = centre.extend(0.0).extend(1.0);
    let (z_axis, w_axis) = if is_orthographic { (DVec4::ZERO, centre) } else { (-centre, DVec4::ZERO) };
    DMat4::from_cols(DVec4::X * focal.x, DVec4::Y * focal.y, z_axis, w_axis).as_mat4()
}
