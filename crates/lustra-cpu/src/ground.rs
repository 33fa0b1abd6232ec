//! The shadow on the invisible floor.

use std::f32::consts::PI;

use glam::{Vec2, Vec3A};
use lustra_material::Shading;
use lustra_material::model::{ground_fade, luminance, unit_or};
use lustra_render::Frame;
use lustra_render::RayGenerator;

use crate::bvh::Traverser;
use crate::interaction::ShadingPoint;
use crate::lights::Lights;
use crate::world::World;

/// The floor at one place in the picture.
pub struct Floor {
    pub point: ShadingPoint,
    pub depth: f32,
    /// How much of its shadow shows; above 0.
    pub fade: f32,
}

impl Floor {
    /// `position` is in pixels.
    #[inline]
    pub fn at(frame: &Frame, camera: &RayGenerator, position: Vec2) -> Option<Self> {
        let ground = frame.ground?;
        let (ray, up, centre) = (camera.ray(position), Vec3A::from(ground.up), Vec3A::from(ground.centre));
        let descent = ray.direction.dot(up);
        let depth = (centre - ray.origin).dot(up) / descent;
        if descent >= 0.0 || depth <= 0.0 {
            return None;
        }
        let mut from_centre = ray.origin - centre + ray.direction * depth;
        from_centre -= up * up.dot(from_centre);
        let ([low, high], uv) = (camera.view.whole, position / camera.view.size.as_vec2());
        let uv = ((2.0 * uv - 1.0) * Vec2::new(1.0, -1.0) - low) / (high - low);
        let fade = ground.strength * ground_fade(from_centre, ground.half_size.into(), ground.radius, uv);
        let point = ShadingPoint {
            position: centre + from_centre - up * ground.sinking(),
            to_eye: unit_or(-ray.direction, up),
            face_normal: up,
            ..ShadingPoint::default()
        };
        (fade > 0.0).then_some(Self { point, depth, fade })
    }

    /// The luminance of a white floor from punctual lights: as it is, and as it would be without the model.
    pub fn lamp_light(&self, frame: &Frame, world: &World, lights: &Lights, traverser: &mut Traverser) -> Vec2 {
        let scale = if frame.shading == Shading::Stylized { 1.0 } else { 1.0 / PI };
        let lit = lights.at(self.point.position).filter(|incoming| incoming.toward.dot(self.point.face_normal) > 0.0);
        lit.fold(Vec2::ZERO, |sum, incoming| {
            let light = incoming.color * incoming.toward.dot(self.point.face_normal) * scale;
            let transmittance = world.transmittance(traverser, &incoming.shadow_ray(&self.point, Vec3A::ZERO, false));
            sum + Vec2::new(luminance(light * transmittance), luminance(light))
        })
    }
}
