//! The shadow rays of punctual lights.

use glam::{Vec2, Vec3A};
use lustra_material::wide::LANES;

use super::Shader;
use crate::bvh::Traverser;
use crate::frame::fragments::Fragment;
use crate::interaction::ShadingPoint;
use crate::lights::Incoming;

/// What tells how much of a light reaches each of a few fragments.
pub struct Shadows<'a> {
    shader: &'a Shader<'a>,
    fragments: &'a [&'a Fragment],
    /// Each with its terminator offset. There are none where lights cast no shadows.
    points: [Option<(ShadingPoint, Vec3A)>; LANES],
}

impl<'a> Shadows<'a> {
    pub fn new(shader: &'a Shader<'a>, fragments: &'a [&'a Fragment]) -> Self {
        let point = |lane: usize| {
            let fragment = fragments.get(lane).filter(|_| shader.casts_shadows())?;
            let seen = shader.visible.seen(&shader.visible.camera.ray(shader.position(fragment)), &fragment.hit);
            let is_curved = seen.interaction.is_on_triangle();
            Some((seen.point, if is_curved { seen.interaction.terminator_offset(&seen.point) } else { Vec3A::ZERO }))
        };
        Self { shader, fragments, points: std::array::from_fn(point) }
    }

    /// For the lanes that have a bit in `wanted`, and 0 for the others.
    pub fn reaching(&self, traverser: &mut Traverser, incoming: &[Incoming; LANES], wanted: u64) -> [Vec3A; LANES] {
        std::array::from_fn(|lane| match &self.points[lane] {
            _ if wanted >> lane & 1 == 0 => Vec3A::ZERO,
            Some(point) => self.cast(traverser, self.fragments[lane], point, &incoming[lane]),
            None => Vec3A::ONE,
        })
    }

    /// Each sample has a ray of its own, which smooths the shadow's edge.
    fn cast(
        &self,
        traverser: &mut Traverser,
        fragment: &Fragment,
        (point, terminator_offset): &(ShadingPoint, Vec3A),
        incoming: &Incoming,
    ) -> Vec3A {
        let (shader, world) = (self.shader, self.shader.visible.world);
        let layers = world.material(&fragment.hit).layers;
        // A solid that lets light through is lit from behind by way of its own far side.
        if layers.volume && point.face_normal.dot(incoming.toward) <= 0.0 {
            return Vec3A::ONE;
        }
        let mut from = |shift: Vec2| {
            let [across, down] = point.position_derivatives;
            let point = ShadingPoint { position: point.position + across * shift.x + down * shift.y, ..*point };
            let lets_through = layers.transmission || layers.diffuse_transmission;
            world.transmittance(traverser, &incoming.shadow_ray(&point, *terminator_offset, lets_through))
        };
        // At a steep slant the steps are too rough to stay on the triangle.
        if !shader.lights.are_few() || point.face_normal.dot(point.to_eye) < 0.05 {
            return from(Vec2::ZERO);
        }
        let shifts =
            shader.offsets_of(fragment.samples).map(|offset| offset - Vec2::from(*shader.middle(fragment.samples)));
        shifts.map(from).sum::<Vec3A>() / fragment.samples.count_ones() as f32
    }
}
