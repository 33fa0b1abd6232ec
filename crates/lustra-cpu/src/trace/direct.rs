//! The light that reaches a path's vertex straight from a source: Veach and Guibas 1995, "Optimally Combining
//! Sampling Techniques for Monte Carlo Rendering".

use std::f32::consts::FRAC_1_PI;

use super::{Sequence, Tracer};
use crate::bvh::{Ray, Traverser};
use crate::ground::Floor;
use crate::interaction::{ShadingPoint, SurfaceInteraction};
use crate::lights::Incoming;
use glam::{Vec2, Vec3A, Vec4, Vec4Swizzles};
use lustra_material::model::{self, Bsdf, BsdfValue, Surface, cosine_direction};
use lustra_material::model::{luminance, unit_or};
use lustra_scene::Layers;

pub struct PathVertex<'a> {
    pub interaction: &'a SurfaceInteraction<'a>,
    pub point: &'a ShadingPoint,
    pub surface: &'a Surface,
    pub layers: Layers,
    pub bsdf: &'a Bsdf,
    /// Whether a solid lies behind it.
    pub is_entry: bool,
}

/// The weight of a sample that was taken with one density, and could have been with the `other`.
#[inline]
pub fn power_heuristic(own: f32, other: f32) -> f32 {
    let ratio = other / own;
    1.0 / (1.0 + ratio * ratio)
}

impl Tracer<'_> {
    /// `numbers` serve the environment in x and y, and other sources in w.
    pub(super) fn direct_light(
        &self,
        traverser: &mut Traverser,
        vertex: &PathVertex,
        numbers: Vec4,
        more: &mut Sequence,
    ) -> Vec3A {
        let mut light = Vec3A::ZERO;
        if let Some(sampler) = &self.sky_sampler {
            let (direction, place) = sampler.sample(numbers.xy());
            let direction = self.sky.environment_from_world.transpose_mul_vec3a(direction);
            light += self.sky.source(place) * self.sampled(traverser, vertex, direction, f32::MAX, sampler.pdf(place));
        }
        if numbers.w < self.emitters.probability {
            light += self.emitter_light(traverser, vertex, more.draw());
        }
        if !self.lights.is_empty() {
            light += self.lamp_light(traverser, vertex, numbers.w);
        }
        light
    }

    /// What unit radiance from `direction` adds, if it was sampled with `pdf` and lies at `distance`.
    #[inline]
    fn sampled(
        &self,
        traverser: &mut Traverser,
        vertex: &PathVertex,
        direction: Vec3A,
        distance: f32,
        pdf: f32,
    ) -> Vec3A {
        let is_behind = vertex.point.face_normal.dot(direction) < 0.0;
        if is_behind != (vertex.surface.normal.dot(direction) < 0.0) || pdf <= 0.0 {
            return Vec3A::ZERO;
        }
        let BsdfValue { value, pdf: other } = model::bsdf_value(vertex.layers, vertex.surface, vertex.bsdf, direction);
        let weight = value * (power_heuristic(pdf, other) / pdf);
        if weight.max_element() < 1e-12 {
            return Vec3A::ZERO;
        }
        // Only what a path could go straight through lets the ray by; refracted light is left to paths.
        let ray = Ray { far: distance, ..Ray::new(vertex.point.start(direction), direction) };
        let transmittance = self.world.transmittance_by(traverser, &ray, false, |material, interaction| {
            let (layers, surface) =
                (material.layers, material.surface(interaction, &interaction.point(direction, Default::default())));
            let bsdf = || model::bsdf_of(layers, &model::traced_surface(layers, &surface, -direction), -direction, 0.0);
            let clear = if layers.volume || !layers.transmission { Vec3A::ZERO } else { model::clear_share(&bsdf()) };
            Vec3A::ONE.lerp(clear, surface.alpha)
        });
        weight * transmittance
    }

    fn emitter_light(&self, traverser: &mut Traverser, vertex: &PathVertex, numbers: Vec4) -> Vec3A {
        let hit = self.emitters.sample(numbers.xy(), numbers.z);
        let (material, interaction) = (self.world.material(&hit), self.world.interaction(&hit));
        let [a, b, c] = interaction.corners();
        let offset = a + (b - a) * hit.barycentrics.x + (c - a) * hit.barycentrics.y - vertex.point.position;
        let (direction, normal) = (unit_or(offset, Vec3A::Z), unit_or((b - a).cross(c - a), Vec3A::Z));
        let is_front = (normal.dot(direction) < 0.0) != self.world.bvh.placements[hit.placement as usize].mirrored;
        let mut emitted = material.emission(&interaction) * material.opacity(&interaction) * self.frame.exposure;
        if emitted == Vec3A::ZERO || !(is_front || material.material.double_sided) {
            return Vec3A::ZERO;
        }
        let point = interaction.point(direction, Default::default());
        if material.layers != Layers::default() {
            let response =
                model::physical_response(material.layers, &material.surface(&interaction, &point), -direction);
            emitted *= response.cover.under_emission;
        }
        // The ray must end before the emitter's plane, however slanted that is.
        let margin = (point.ray_offset + vertex.point.ray_offset) / normal.dot(direction).abs().max(1e-3);
        let distance = 0.9999 * offset.dot(direction) - 2.0 * margin;
        emitted * self.sampled(traverser, vertex, direction, distance, self.emitters.pdf(hit.placement, offset, normal))
    }

    /// Punctual lights follow the glTF formulas exactly. Of many, `choice` picks one by its brightness.
    fn lamp_light(&self, traverser: &mut Traverser, vertex: &PathVertex, choice: f32) -> Vec3A {
        let PathVertex { interaction, point, surface, layers, bsdf, is_entry } = *vertex;
        let terminator_offset =
            if interaction.is_on_triangle() { interaction.terminator_offset(point) } else { Vec3A::ZERO };
        let mut light = |incoming: Incoming| {
            let unshadowed =
                incoming.color * model::physical_direct(layers, surface, &bsdf.response, point.to_eye, incoming.toward);
            // Light from behind a solid is met where the path leaves it.
            if unshadowed.max_element() <= 0.0 || (is_entry && surface.normal.dot(incoming.toward) < 0.0) {
                return Vec3A::ZERO;
            }
            let lets_through = surface.transmission + surface.diffuse_transmission > 0.0;
            unshadowed
                * self.world.transmittance(traverser, &incoming.shadow_ray(point, terminator_offset, lets_through))
        };
        let all = || self.lights.at(point.position);
        if self.lights.are_few() {
            return all().map(light).sum();
        }
        let total: f32 = all().map(|incoming| incoming.color.element_sum()).sum();
        let mut left = choice * total;
        let picked = all().find(|incoming| {
            left -= incoming.color.element_sum();
            left < 0.0
        });
        picked.map_or(Vec3A::ZERO, |incoming| light(incoming) * (total / incoming.color.element_sum()))
    }

    /// One estimate of the luminance of a white floor: as it is, and as it would be without the model.
    pub(super) fn floor_light(&self, traverser: &mut Traverser, floor: &Floor, numbers: Vec4) -> Vec2 {
        let ShadingPoint { position, face_normal: up, .. } = floor.point;
        let bright = self
            .sky_sampler
            .as_ref()
            .map(|sampler| self.sky.environment_from_world.transpose_mul_vec3a(sampler.sample(numbers.zw()).0));
        let mut light = floor.lamp_light(self.frame, self.world, self.lights, traverser);
        for direction in bright.into_iter().chain([cosine_direction(up, numbers.xy())]).filter(|it| it.dot(up) > 0.0) {
            let (place, lobe) = (self.sky.source_place(direction), direction.dot(up) * FRAC_1_PI);
            let other = self.sky_sampler.as_ref().map_or(0.0, |sampler| sampler.pdf(place));
            let radiance = self.sky.source(place) * (lobe / (lobe + other));
            let transmittance = self.world.transmittance(traverser, &Ray::new(position, direction));
            light += Vec2::new(luminance(radiance * transmittance), luminance(radiance));
        }
        light
    }
}
