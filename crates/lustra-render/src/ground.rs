//! The invisible floor.

use glam::{Mat4, Vec2, Vec3};
use lustra_material::model::on_circle;
use lustra_scene::Bounds;

use crate::View;

/// How far the floor's shadow may reach, in heights of the model.
const REACH: f32 = 1.6;
/// The least share of that to which the picture's edge draws it in.
const LEAST_REACH: f32 = 0.3;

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
    /// Multiplies the shadow's alpha.
    pub strength: f32,
    /// How far the shadow is that of a uniform sky, from 0 to 1.
    pub softness: f32,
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
            strength: 1.0,
            softness: 0.0,
        }
    }

    /// The same with a shadow that has all but faded at the edge of `view`. It is alike from every side of a turntable.
    pub fn within(self, view: &View) -> Self {
        let (clip_from_world, (across, along)) = (view.clip_from_world(), self.up.any_orthonormal_pair());
        let footprint = (self.half_size - self.up * self.up.dot(self.half_size)).length();
        let shows = |reach: f32| {
            (0..64).map(|step| on_circle(step as f32 / 64.0) * (0.7 * footprint + 0.6 * reach)).all(|offset| {
                let clip = clip_from_world * (self.centre + across * offset.x + along * offset.y).extend(1.0);
                let ndc = Vec2::new(clip.x, clip.y) / clip.w;
                clip.w > 0.0 && ndc.cmpge(view.whole[0]).all() && ndc.cmple(view.whole[1]).all()
            })
        };
        let (mut low, mut high) = (LEAST_REACH * self.radius, self.radius);
        for _ in 0..12 {
            let middle = low.midpoint(high);
            *(if shows(middle) { &mut low } else { &mut high }) = middle;
        }
        Self { radius: high, ..self }
    }

    /// The map that mirrors the world in it.
    pub fn mirror(&self) -> Mat4 {
        let [x, y, z] = Vec3::AXES.map(|axis| axis.reflect(self.up).extend(0.0));
        Mat4::from_cols(x, y, z, (2.0 * self.up.dot(self.centre) * self.up).extend(1.0))
    }

    /// How far under the model rays meet it, so that a flat underside covers it.
    pub fn sinking(&self) -> f32 {
        1e-5 * (self.half_size.max_element() + self.centre.abs().dot(self.up.abs()))
    }
}
