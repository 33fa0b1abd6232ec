//! A camera as back ends need it.

use glam::{IVec2, Mat4, UVec2, Vec2, Vec3, Vec4};
use lustra_scene::Bounds;

/// A camera is within a scene if the scene's box comes nearer to it than this share of the far plane's depth.
const WITHIN: f32 = 1e-3;

/// A view and a projection whose near and far planes follow the scene. Depth is distance along view −Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Affine, and not always rigid.
    pub view_from_world: Mat4,
    /// Its inverse.
    pub world_from_view: Mat4,
    /// Takes `near` to 1, and `far` or in perspective infinity to 0, where floats are densest.
    pub clip_from_view: Mat4,
    /// The least depth that is drawn; above 0.
    pub near: f32,
    /// The greatest depth that is drawn.
    pub far: f32,
    /// The picture in pixels.
    pub size: UVec2,
    /// Opposite corners of the whole picture in normalised device coordinates. They lie beyond ±1 for a tile of it.
    pub whole: [Vec2; 2],
}

impl View {
    /// Keeps the x, y and w of `projection`, and fits its depth range to `bounds`. Nothing before `least_near` is drawn.
    /// Within the box, `clear_depth` tells how far a view sees nothing.
    pub fn new(
        view_from_world: Mat4,
        projection: Mat4,
        size: UVec2,
        bounds: Bounds,
        least_near: f32,
        clear_depth: impl FnOnce(&Self) -> f32,
    ) -> Self {
        // In f64, since the determinant of a view that rescales kilometres or microns leaves the range of f32.
        let world_from_view = view_from_world.as_dmat4().inverse().as_mat4();
        let whole = [Vec2::NEG_ONE, Vec2::ONE];
        let mut view =
            Self { view_from_world, world_from_view, clip_from_view: projection, near: 1.0, far: 2.0, size, whole };
        let depths = bounds.corners().map(|corner| -view_from_world.transform_point3(corner).z);
        let (least, most) = (depths.into_iter().fold(f32::MAX, f32::min), depths.into_iter().fold(f32::MIN, f32::max));
        if !bounds.is_empty() && most > 0.0 {
            // The margin keeps a flat model that faces the camera off both planes.
            (view.near, view.far) = (least * 0.99, most * 1.01);
            if view.near < WITHIN * view.far {
                view.near = view.near.max(clear_depth(&view));
            }
        }
        view.near = view.near.max(least_near);
        view.far = view.far.max(1.01 * view.near);
        let Self { near, far, .. } = view;
        let z_row = match view.is_orthographic() {
            true => Vec4::new(0.0, 0.0, 1.0, far) / (far - near) * projection.w_axis.w,
            false => Vec4::W * near * -projection.z_axis.w,
        };
        let clip_from_view =
            Mat4::from_cols(projection.row(0), projection.row(1), z_row, projection.row(3)).transpose();
        Self { clip_from_view, ..view }
    }

    /// What to add to clip z to bring a point nearer by `share` of its depth, or in a parallel view of the greatest.
    pub fn lift(&self, share: f32) -> f32 {
        share * self.clip_from_view.w_axis.z
    }

    /// The view of `size` pixels of this one, from the pixel `corner` rightwards and down. It may overhang.
    pub fn tile(&self, corner: IVec2, size: UVec2) -> Self {
        let scale = self.size.as_vec2() / size.as_vec2();
        let offset = (self.size.as_ivec2() - 2 * corner - size.as_ivec2()).as_vec2() / size.as_vec2();
        let shift = Vec2::new(offset.x, -offset.y);
        let tile_from_clip = Mat4::from_translation(shift.extend(0.0)) * Mat4::from_scale(scale.extend(1.0));
        let whole = self.whole.map(|ndc| ndc * scale + shift);
        Self { clip_from_view: tile_from_clip * self.clip_from_view, size, whole, ..*self }
    }

    /// Whether all rays are parallel.
    pub fn is_orthographic(&self) -> bool {
        self.clip_from_view.z_axis.w == 0.0
    }

    /// The camera's position. For a rigid view [R|t] this is −Rᵀ·t.
    pub fn eye(&self) -> Vec3 {
        self.world_from_view.w_axis.truncate()
    }

    /// From world space to clip space.
    pub fn clip_from_world(&self) -> Mat4 {
        self.clip_from_view * self.view_from_world
    }

    /// Whether the view shows the world in a mirror, which reverses winding.
    pub fn is_mirrored(&self) -> bool {
        let flipped = self.clip_from_view.x_axis.x * self.clip_from_view.y_axis.y < 0.0;
        (self.view_from_world.as_dmat4().determinant() < 0.0) != flipped
    }

    /// The world point that shows at `ndc` (−1 to 1, y up) and lies at `depth`.
    pub fn unproject(&self, ndc: Vec2, depth: f32) -> Vec3 {
        let on_axis = self.clip_from_view * Vec4::new(0.0, 0.0, -depth, 1.0);
        let scale = Vec2::new(self.clip_from_view.x_axis.x, self.clip_from_view.y_axis.y);
        let across = (ndc * on_axis.w - Vec2::new(on_axis.x, on_axis.y)) / scale;
        self.world_from_view.transform_point3(across.extend(-depth))
    }

    /// The height of a pixel at `depth`, in world units.
    #[inline]
    pub fn footprint(&self, depth: f32) -> f32 {
        let projection = self.clip_from_view;
        let w = projection.w_axis.w - projection.z_axis.w * depth;
        (2.0 * w / (projection.y_axis.y * self.size.y as f32)).abs() * self.world_from_view.y_axis.length()
    }

    /// A box around the part of `bounds` that is in view and no deeper than `depth`.
    pub fn visible_part(&self, bounds: Bounds, depth: f32) -> Bounds {
        // Of the whole picture, so that all its tiles get the same shadow maps.
        let [low, high] = self.whole;
        let square = [low, Vec2::new(high.x, low.y), Vec2::new(low.x, high.y), high];
        let frustum =
            Bounds::around(square.into_iter().flat_map(|ndc| [self.near, depth].map(|d| self.unproject(ndc, d))));
        Bounds { min: frustum.min.max(bounds.min), max: frustum.max.min(bounds.max) }
    }
}

#[cfg(test)]
mod tests {
    use glam::camera::rh::view::look_at_mat4;

    use super::*;

    fn view_of(view_from_world: Mat4) -> View {
        let projection = Mat4::from_cols(Vec4::X * 2.0, Vec4::Y * 3.0, Vec4::NEG_W, Vec4::ZERO);
        View::new(view_from_world, projection, UVec2::ONE, Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE }, 0.0, |_| 0.1)
    }

    #[test]
    fn the_eye_comes_from_the_view_matrix_whether_or_not_it_is_rigid() {
        let eye = Vec3::new(3.0, 4.0, 5.0);
        let rigid = look_at_mat4(eye, Vec3::ZERO, Vec3::Y);
        assert!(view_of(rigid).eye().abs_diff_eq(eye, 1e-5));
        assert!(view_of(Mat4::from_scale(Vec3::new(2.0, 0.5, 3.0)) * rigid).eye().abs_diff_eq(eye, 1e-5));
    }

    #[test]
    fn unprojecting_undoes_projecting() {
        let view = view_of(look_at_mat4(Vec3::new(3.0, 4.0, 5.0), Vec3::ZERO, Vec3::Y));
        let point = Vec3::new(0.3, -0.7, 0.9);
        let ndc = view.clip_from_world().project_point3(point);
        assert!((0.0..1.0).contains(&ndc.z));
        assert!(
            view.unproject(ndc.truncate(), -view.view_from_world.transform_point3(point).z).abs_diff_eq(point, 1e-4)
        );
    }
}
