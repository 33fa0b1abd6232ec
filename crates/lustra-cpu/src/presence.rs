//! Whether a triangle shows at a point, for callers that find their own hits.

use glam::Vec2;
use lustra_material::Shading;
use lustra_scene::{Batch, Instance};

use crate::bvh::{Hit, Placement};
use crate::material::Prepared;
use crate::spot::Spot;

/// Tells how much the triangles of one batch hide.
pub struct Presence<'a> {
    batch: &'a Batch,
    material: Prepared<'a>,
}

impl<'a> Presence<'a> {
    /// For the triangles of `batch`.
    pub fn of(batch: &'a Batch) -> Self {
        Self { batch, material: Prepared::new(&batch.material, Shading::Physical, |_| &[]) }
    }

    /// From 0 to 1, on the front or the back of a triangle. `weights` are the shares of its second and third corner.
    pub fn at(&self, instance: &Instance, triangle: u32, weights: Vec2, front: bool) -> f32 {
        if !front && !self.material.shows_back_faces {
            return 0.0;
        }
        let placement = Placement::new(0, 0, &instance.world_from_mesh);
        let hit = Hit { primitive: triangle, weights, front, ..Hit::default() };
        self.material.presence(&Spot::new(&self.batch.geometry, instance, &placement, &hit))
    }
}
