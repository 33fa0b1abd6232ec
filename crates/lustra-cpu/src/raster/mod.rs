//! Finding what the camera sees by drawing primitives into bands of rows, which is about ten times as fast as
//! casting a ray for each sample. It gives the same hits.

mod band;
mod bins;
mod draw;
mod strokes;
mod triangles;

pub use band::{Band, BandTarget, EMPTY, FRONT, Judge, SAMPLES, Solids};
pub use bins::RowBins;
use glam::{DMat4, DVec4, Mat4, Vec2, Vec4};
use lustra_render::{MAX_STROKE_PIXELS, View};
use lustra_scene::{AlphaMode, Geometry};

use crate::world::World;

/// Takes the vertices of one placement to the picture. There x/z and y/z count pixels right and down from the
/// middle, and w is depth.
struct Projector<'a> {
    geometry: &'a Geometry,
    picture_from_mesh: Mat4,
    /// Whether front faces turn clockwise in the picture.
    reversed: bool,
    double_sided: bool,
    is_opaque: bool,
    /// Of a point or a line, in world units.
    stroke_width: f32,
    point_size: Option<f32>,
}

impl<'a> Projector<'a> {
    fn new(world: &World<'a>, view: &View, placement: u32) -> Self {
        let place = &world.bvh.placements[placement as usize];
        let (batch, material) = (&world.stage.batches[place.batch as usize], &world.materials[place.batch as usize]);
        let (clip, half) = (view.clip_from_view.as_dmat4(), 0.5 * view.size.as_dvec2());
        let picture_from_view =
            DMat4::from_cols(clip.row(0) * half.x, clip.row(1) * -half.y, clip.row(3), DVec4::NEG_Z).transpose();
        let world_from_mesh = Mat4::from(batch.instances[place.instance as usize].world_from_mesh).as_dmat4();
        Self {
            geometry: &batch.geometry,
            picture_from_mesh: (picture_from_view * view.view_from_world.as_dmat4() * world_from_mesh).as_mat4(),
            reversed: place.mirrored != view.is_mirrored(),
            double_sided: material.shows_back_faces,
            is_opaque: batch.material.alpha_mode == AlphaMode::Opaque && !material.is_see_through(),
            stroke_width: batch.geometry.stroke_width * world_from_mesh.x_axis.truncate().length() as f32,
            point_size: world.point_size,
        }
    }

    /// The pixels across a point or a line at `depth`.
    #[inline]
    fn stroke_pixels(&self, view: &View, depth: f32) -> f32 {
        self.point_size.unwrap_or_else(|| (self.stroke_width / view.footprint(depth)).clamp(1.0, MAX_STROKE_PIXELS))
    }

    /// A line or a point repeats its last.
    #[inline(always)]
    fn corners(&self, primitive: u32) -> [Vec4; 3] {
        let count = self.geometry.topology.corners();
        let indices = &self.geometry.indices[count * primitive as usize..][..count];
        let corner = |at: usize| {
            let [x, y, z] = self.geometry.positions[indices[at.min(count - 1)] as usize];
            self.picture_from_mesh * Vec4::new(x, y, z, 1.0)
        };
        [corner(0), corner(1), corner(2)]
    }
}

#[inline]
fn on_picture(corner: Vec4) -> Vec2 {
    Vec2::new(corner.x, corner.y) / corner.z
}

/// The outline in the picture of the part of a primitive that is no nearer than `near`. A corner may come twice.
#[inline(always)]
fn outline(corners: [Vec4; 3], near: f32) -> Option<[Vec2; 4]> {
    let [a, b, c] = corners;
    if a.w >= near && b.w >= near && c.w >= near {
        let first = on_picture(a);
        return Some([first, on_picture(b), on_picture(c), first]);
    }
    cut_outline(corners, near)
}

#[cold]
fn cut_outline([a, b, c]: [Vec4; 3], near: f32) -> Option<[Vec2; 4]> {
    let mut points = Vec::with_capacity(4);
    for (from, to) in [(a, b), (b, c), (c, a)] {
        points.extend((from.w >= near).then(|| on_picture(from)));
        if (from.w >= near) != (to.w >= near) {
            // In f64, since a long edge may end far beyond the depth that it is cut at.
            let (from, to) = (from.as_dvec4(), to.as_dvec4());
            points.push(on_picture(from.lerp(to, (f64::from(near) - from.w) / (to.w - from.w)).as_vec4()));
        }
    }
    let first = *points.first()?;
    Some(std::array::from_fn(|index| points.get(index).copied().unwrap_or(first)))
}

#[inline(always)]
fn box_around([a, b, c, d]: [Vec2; 4]) -> [Vec2; 2] {
    [a.min(b).min(c.min(d)), a.max(b).max(c.max(d))]
}
