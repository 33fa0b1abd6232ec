//! The triangles of a stage, arranged for casting rays.
//!
//! obvhs builds binary trees. They are widened to eight children and eight triangles a leaf, so that one ray meets
//! a whole node in a few instructions of whatever SIMD the processor has. A top tree holds the parts: the pieces of
//! one soup in world space, and the instances of meshes that would take too much memory there.

mod build;
mod packet;
mod shear;
#[cfg(test)]
mod tests;
mod traverse;
mod wide;

use glam::{Affine3A, Mat3A, Vec2, Vec3A};
pub use packet::PACKET;
pub use shear::holds_origin;
pub use traverse::Traverser;
use wide::{LANES, WideTree};

/// The points `origin + t·direction` for t between `near` and `far`.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vec3A,
    pub direction: Vec3A,
    pub near: f32,
    pub far: f32,
}

impl Ray {
    pub fn new(origin: Vec3A, direction: Vec3A) -> Self {
        Self { origin, direction, near: 0.0, far: f32::MAX }
    }
}

/// Where a ray meets a triangle, or a pixel shows a point or a line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hit {
    /// The ray's t.
    pub distance: f32,
    pub placement: u32,
    pub primitive: u32,
    /// The shares of the second and third corner.
    pub barycentrics: Vec2,
    pub front: bool,
}

/// One instance of one batch.
pub struct Placement {
    pub batch: u32,
    pub instance: u32,
    /// Right but for its scale.
    pub normal_from_mesh: Mat3A,
    pub mirrored: bool,
}

impl Placement {
    pub fn new(batch: u32, instance: u32, world_from_mesh: &Affine3A) -> Self {
        // Cofactors are the inverse transpose but for its scale, and exist when an axis is flattened too.
        let size = world_from_mesh.matrix3.abs().mul_vec3a(Vec3A::ONE).max_element().max(1e-30);
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = world_from_mesh.matrix3 / size;
        let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let mirrored = x.dot(cofactors.x_axis) < 0.0;
        Self { batch, instance, normal_from_mesh: if mirrored { -cofactors } else { cofactors }, mirrored }
    }
}

pub struct Bvh {
    pub placements: Vec<Placement>,
    trees: Vec<WideTree<Triangles>>,
    top: WideTree<Subtree>,
}

struct Subtree {
    tree: usize,
    /// `None` for a piece of the soup.
    instance: Option<(u32, Affine3A)>,
}

/// Set in a triangle's placement when a mirror has reversed its winding.
const MIRRORED: u32 = 1 << 31;

/// Unused lanes have all their corners on the first triangle's first.
#[derive(Default)]
#[repr(align(32))]
struct Triangles {
    /// By corner, axis and lane.
    corners: [[[f32; LANES]; 3]; 3],
    placements: [u32; LANES],
    primitives: [u32; LANES],
}
