//! Casting rays through the trees of `lustra_render::bvh`. One ray meets a whole node or leaf in a few instructions of
//! whatever SIMD the processor has.

mod packet;
mod shear;
#[cfg(test)]
mod tests;
mod traverse;

use glam::Vec2;
pub use lustra_render::Ray;
pub use lustra_render::bvh::{Bvh, Placement};
use lustra_render::bvh::{LEAF, MIRRORED, Subtree, Triangles, WideNode};
pub use packet::PACKET;
pub use shear::holds_origin;
pub use traverse::Traverser;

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

#[inline(always)]
pub fn take_lane(lanes: &mut u64) -> Option<usize> {
    let lane = (*lanes != 0).then_some(lanes.trailing_zeros() as usize & 7);
    *lanes &= lanes.wrapping_sub(1);
    lane
}
