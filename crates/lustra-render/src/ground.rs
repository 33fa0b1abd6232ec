//! The invisible floor.

use glam::Vec3;
use lustra_scene::Bounds;

/// How far the floor's shadow may reach, in heights of the model.
const REACH: f32 = 1.6;

/// Where the floor lies, and how its shadow fades.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ground {
    /// Its normal.
    pub up: Vec3,
    /// Its point under the middle of the model.
    pub centre: Vec3,
    /// Half the box about `centre` in which the shadow is whole.
    pub half_size: Vec3,
    /// The distance from that box at which the shadow ends.
    pub radius: f32,
}

impl Ground {
    /// The floor on which `bounds` stands.
    pub fn under(bounds: Bounds, up: Vec3) -> Self {
        let height = up.abs().dot(bounds.size());
        Self {
            up,
            centre: bounds.center() - up * 0.5 * height,
            half_size: 0.35 * bounds.size(),
            radius: REACH * height.max(0.1 * bounds.size().max_element()),
        }
    }

    /// How far under the model rays meet it, so that a flat underside covers it.
    pub fn sinking(&self) -> f32 {
        1e-5 * (self.half_size.max_element() + self.centre.abs().dot(self.up.abs()))
    }
}
