//! One path, from its first ray to its end.

use super::direct::{PathVertex, power_heuristic};
use super::{Scratch, Sequence, Tracer};
use crate::bvh::{Hit, Ray, Traverser};
use crate::world::Coverage;
use glam::{Vec3A, Vec4, Vec4Swizzles};
use lustra_material::builtin::saturate;
use lustra_material::model::unit_or;
use lustra_material::model::{self, Surface, dispersed_indices};
use lustra_scene::AlphaMode;

/// Roulette ends nearly all paths long before; this ends those that glass has trapped.
const MAX_BOUNCES: u32 = 64;
/// Bounces before roulette starts.
const SURE_BOUNCES: u32 = 2;
/// The most, in exposed radiance, that one path adds by a further bounce after a matte one. Without it a sun that
/// a mirror throws on a wall leaves white specks that no number of samples removes.
const BRIGHTEST_INDIRECT: f32 = 32.0;
/// The solids within solids that a path keeps count of.
const MAX_NESTING: usize = 4;

pub struct Path<'a> {
    tracer: &'a Tracer<'a>,
    numbers: Sequence,
    throughput: Vec3A,
    radiance: Vec3A,
    bounces: u32,
    /// The bounce at which it was first scattered widely.
    first_matte: u32,
    /// Where it last turned, and the density of the direction that it took, if lights were sampled there too.
    turn: Option<(Vec3A, f32)>,
    /// The absorption and the authored thickness of each solid that it is in, the innermost last.
    solids: [(Vec3A, f32); MAX_NESTING],
    nesting: usize,
    /// The one colour that it carries after dispersion.
    channel: Option<usize>,
}

/// What became of a path at one surface.
enum Step {
    Ended,
    WentOn,
    Turned(Ray),
}

impl Tracer<'_> {
    /// What light may pass straight through hides only a part.
    #[inline]
    pub(super) fn cover(&self, hit: &Hit) -> Coverage {
        let material = self.world.material(hit);
        if !self.world.is_present(hit) {
            Coverage::Nothing
        } else if material.material.alpha_mode == AlphaMode::Blend
            || (material.layers.transmission && !material.layers.volume)
        {
            Coverage::Part
        } else {
            Coverage::All
        }
    }

    /// Only the camera sees through back faces; light does not.
    #[inline]
    pub(super) fn gather(&self, scratch: &mut Scratch, ray: &Ray) {
        self.world.gather(&mut scratch.traverser, ray, &mut scratch.hits, |hit| self.cover(hit));
        scratch.hits.sort();
    }
}

impl<'a> Path<'a> {
    pub fn from_camera(tracer: &'a Tracer<'a>, numbers: Sequence) -> Self {
        Self {
            tracer,
            numbers,
            throughput: Vec3A::ONE,
            radiance: Vec3A::ZERO,
            bounces: 0,
            first_matte: MAX_BOUNCES,
            turn: None,
            solids: Default::default(),
            nesting: 0,
            channel: None,
        }
    }

    pub fn from_surface(tracer: &'a Tracer<'a>, numbers: Sequence) -> Self {
        Self { bounces: 1, first_matte: 0, ..Self::from_camera(tracer, numbers) }
    }

    /// The premultiplied colour that comes back along `ray`, whose hits `scratch` holds.
    pub fn follow(mut self, scratch: &mut Scratch, mut ray: Ray) -> Vec4 {
        loop {
            match self.walk(scratch, &ray) {
                Step::Ended => return self.radiance.extend(1.0),
                Step::WentOn => return self.escape(unit_or(ray.direction, Vec3A::Z)),
                Step::Turned(next) => ray = next,
            }
            self.tracer.gather(scratch, &ray);
        }
    }

    /// Goes through the hits of `ray` until one of them ends or turns the path.
    fn walk(&mut self, Scratch { traverser, hits }: &mut Scratch, ray: &Ray) -> Step {
        let mut reached = 0.0;
        for hit in hits.iter() {
            self.absorb(Some((hit.distance - reached).max(0.0)));
            reached = hit.distance;
            match self.meet(traverser, ray, hit) {
                Step::WentOn => {}
                step => return step,
            }
        }
        Step::WentOn
    }

    /// Adds light that reached the path after so many `bounces`.
    #[inline]
    fn add(&mut self, light: Vec3A, bounces: u32) {
        let light = self.throughput * light;
        let is_indirect = bounces > self.first_matte + 1;
        self.radiance += if is_indirect {
            light * (BRIGHTEST_INDIRECT / light.max_element().max(BRIGHTEST_INDIRECT))
        } else {
            light
        };
    }

    /// Beer's law over `distance`. A solid that has no far side counts with its authored thickness.
    #[inline]
    fn absorb(&mut self, distance: Option<f32>) {
        if let Some(&(absorption, thickness)) = self.solids[..self.nesting].last() {
            self.throughput *= (-absorption * distance.unwrap_or(thickness)).map(libm::expf);
        }
    }

    fn escape(mut self, direction: Vec3A) -> Vec4 {
        let Tracer { sky, sky_sampler, frame, .. } = self.tracer;
        self.absorb(None);
        // A path that never turned leaves the pixel to the background, as far as the glass on its way allows.
        let revealed = match self.bounces {
            0 if self.throughput == Vec3A::ONE => 1.0,
            0 => frame.glass_reveal() * self.throughput.min_element(),
            _ => 0.0,
        };
        self.throughput -= revealed;
        let place = sky.source_place(direction);
        let weight = self
            .turn
            .zip(sky_sampler.as_ref())
            .map_or(1.0, |((_, own), sampler)| power_heuristic(own, sampler.pdf(place)));
        self.add(sky.source(place) * weight, self.bounces);
        self.radiance.extend(1.0 - revealed)
    }

    fn meet(&mut self, traverser: &mut Traverser, ray: &Ray, hit: &Hit) -> Step {
        let Tracer { world, frame, emitters, .. } = self.tracer;
        let (material, interaction) = (world.material(hit), world.interaction(hit));
        let point = interaction.point(ray.direction, Default::default());
        let (surface, numbers) = (material.surface(&interaction, &point), self.numbers.draw());
        if numbers.w >= surface.alpha {
            return Step::WentOn;
        }
        if material.is_unlit(&interaction) {
            self.add((surface.base_color + surface.emissive) * frame.exposure, self.bounces);
            return Step::Ended;
        }
        let (inside, is_solid) = ((surface.absorption, surface.thickness), material.layers.volume);
        let index = is_solid.then(|| self.index_of(&surface, numbers.w / surface.alpha));
        let (layers, surface) = (material.layers, model::traced_surface(material.layers, &surface, point.to_eye));
        let eta = index.map_or(0.0, |ior| if hit.front { ior } else { 1.0 / ior });
        let bsdf = model::bsdf_of(layers, &surface, point.to_eye, eta);

        if surface.emissive != Vec3A::ZERO && (hit.front || material.material.double_sided) {
            let other = |from: Vec3A| emitters.pdf(hit.placement, point.position - from, point.face_normal);
            let weight = self.turn.map_or(1.0, |(from, own)| power_heuristic(own, other(from)));
            self.add(surface.emissive * (frame.exposure * bsdf.response.cover.under_emission * weight), self.bounces);
        }
        let vertex = PathVertex {
            interaction: &interaction,
            point: &point,
            surface: &surface,
            layers,
            bsdf: &bsdf,
            is_entry: is_solid && hit.front,
        };
        let for_lights = self.numbers.draw();
        let direct = self.tracer.direct_light(traverser, &vertex, for_lights, &mut self.numbers);
        self.add(direct, self.bounces + 1);

        let scatter = model::bsdf_sample(layers, &surface, &bsdf, numbers.xy(), numbers.z);
        if scatter.weight == Vec3A::ZERO {
            return Step::Ended;
        }
        self.throughput *= scatter.weight;
        if scatter.pdf == 0.0 && !is_solid {
            return Step::WentOn;
        }
        let (mut direction, crosses) = (scatter.direction, surface.normal.dot(scatter.direction) < 0.0);
        self.turn = (scatter.pdf > 0.0).then_some((point.position, scatter.pdf));
        // A bent normal can send a path to the wrong side of the triangle. It is folded back, so that no light is
        // lost; no light sample stands for it.
        if crosses != (point.face_normal.dot(direction) < 0.0) {
            (direction, self.turn) = (direction.reflect(point.face_normal), None);
        }
        if crosses && is_solid {
            self.cross(hit.front, inside);
        }
        if model::is_matte(&surface, &bsdf) {
            self.first_matte = self.first_matte.min(self.bounces);
        }
        self.bounces += 1;
        let survival = if self.bounces > SURE_BOUNCES { saturate(self.throughput.max_element()) } else { 1.0 };
        if for_lights.z >= survival || self.bounces == MAX_BOUNCES || self.throughput == Vec3A::ZERO {
            return Step::Ended;
        }
        self.throughput /= survival;
        Step::Turned(Ray::new(point.start(direction), direction))
    }

    /// The index of a solid for this path. Dispersion leaves the path one colour, which `choice` picks.
    fn index_of(&mut self, surface: &Surface, choice: f32) -> f32 {
        // After a matte bounce it would only add coloured noise.
        if surface.dispersion <= 0.0 || (self.channel.is_none() && self.first_matte < self.bounces) {
            return surface.ior.max(1.0);
        }
        let channel = *self.channel.get_or_insert_with(|| {
            let channel = ((3.0 * choice) as usize).min(2);
            self.throughput *= 3.0 * Vec3A::AXES[channel];
            channel
        });
        dispersed_indices(surface)[channel]
    }

    fn cross(&mut self, enters: bool, inside: (Vec3A, f32)) {
        if enters {
            self.nesting = (self.nesting + 1).min(MAX_NESTING);
            self.solids[self.nesting - 1] = inside;
        } else {
            self.nesting = self.nesting.saturating_sub(1);
        }
    }
}
