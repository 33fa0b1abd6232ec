//! From a fragment to its colour; the counterpart of the GPU's `shade.wgsl`.

use glam::{UVec2, Vec2, Vec3A, Vec4};
use lustra_shading::common::{luminance, saturate3};
use lustra_shading::image_light::{Lobes, estimated_blocker_radiance, lobe_shares};
use lustra_shading::lobes::anisotropy;
use lustra_shading::surface::Surface;
use lustra_shading::{Frame, MAX_RADIANCE, MULTISAMPLES, Shading, physical, stylized, table};

use super::fragments::Fragment;
use super::glass::{Backdrop, Glass};
use super::occlusion::{Occlusion, Visibility};
use crate::bvh::Caster;
use crate::ground::{Floor, shadow_alpha};
use crate::lights::{Incoming, Lights};
use crate::sight::{Seen, Sight};
use crate::sky::Sky;
use crate::spot::Point;

/// The weight of occlusion that was worked out for other surfaces. An opaque sliver that has none of its own does
/// best with its neighbours'; a see-through surface is in front of them and takes none.
const STRAY: f32 = 1e-3;

pub struct Shader<'a> {
    pub frame: &'a Frame,
    pub sight: &'a Sight<'a>,
    pub sky: &'a Sky<'a>,
    pub lights: &'a Lights,
    pub occlusion: Option<&'a Occlusion>,
    /// For each set of samples, their middle in the pixel.
    middles: [Vec2; 1 << MULTISAMPLES],
}

/// What tells how much of a light reaches one fragment.
struct Shadows<'a> {
    shader: &'a Shader<'a>,
    seen: &'a Seen<'a>,
    samples: u8,
    /// The middle of those samples in their pixel.
    middle: Vec2,
    bulge: Vec3A,
}

impl Shadows<'_> {
    /// Each sample has a ray of its own, which smooths the shadow's edge.
    fn reaching(&self, caster: &mut Caster, incoming: &Incoming) -> Vec3A {
        let (Shader { frame, sight, lights, .. }, Seen { material, point, .. }) = (self.shader, self.seen);
        let layers = material.layers;
        // A solid that lets light through is lit from behind by way of its own far side.
        if !frame.shadows || (layers.volume && point.face_normal.dot(incoming.toward) <= 0.0) {
            return Vec3A::ONE;
        }
        let mut from = |shift: Vec2| {
            let point =
                Point { position: point.position + point.steps[0] * shift.x + point.steps[1] * shift.y, ..*point };
            let lets_through = layers.transmission || layers.diffuse_transmission;
            sight.world.passing(caster, &incoming.shadow_ray(&point, self.bulge, lets_through))
        };
        // At a steep slant the steps are too rough to stay on the triangle.
        if !lights.are_few() || point.face_normal.dot(point.to_eye) < 0.05 {
            return from(Vec2::ZERO);
        }
        let shifts = self.shader.offsets_of(self.samples).map(|offset| offset - self.middle);
        shifts.map(from).sum::<Vec3A>() / self.samples.count_ones() as f32
    }
}

impl<'a> Shader<'a> {
    pub fn new(
        frame: &'a Frame,
        sight: &'a Sight,
        sky: &'a Sky,
        lights: &'a Lights,
        occlusion: Option<&'a Occlusion>,
    ) -> Self {
        let shader = Self { frame, sight, sky, lights, occlusion, middles: [Vec2::ZERO; _] };
        let middle =
            |samples: usize| shader.offsets_of(samples as u8).sum::<Vec2>() / samples.count_ones().max(1) as f32;
        Self { middles: std::array::from_fn(middle), ..shader }
    }

    pub fn casts_shadows(&self) -> bool {
        self.frame.shadows && !self.lights.is_empty()
    }

    pub fn all_samples(&self) -> u8 {
        (1 << self.sight.offsets.len()) - 1
    }

    fn offsets_of(&self, samples: u8) -> impl Iterator<Item = Vec2> {
        (0..).zip(&self.sight.offsets).filter(move |(bit, _)| samples >> bit & 1 != 0).map(|(_, offset)| *offset)
    }

    fn visibility(&self, position: Vec2, point: &Point, depth: f32, stray: f32) -> Visibility {
        self.occlusion.map_or(Visibility::OPEN, |occlusion| occlusion.at(position, point, depth, stray))
    }

    /// The alpha of the floor's shadow.
    #[inline]
    pub fn floor(&self, caster: &mut Caster, pixel: UVec2) -> f32 {
        let position = pixel.as_vec2() + 0.5;
        let Some(floor) = Floor::at(self.frame, &self.sight.camera, position) else { return 0.0 };
        let sky = self.sky.diffuse(floor.point.face_normal);
        let arriving = sky * self.visibility(position, &floor.point, floor.depth, STRAY).diffuse;
        let lamps = self.sight.offsets.iter().filter(|_| !self.lights.is_empty()).filter_map(|offset| {
            let floor = Floor::at(self.frame, &self.sight.camera, pixel.as_vec2() + *offset)?;
            Some(floor.lamp_light(self.frame, self.sight.world, self.lights, caster))
        });
        let lamps = lamps.sum::<Vec2>() / self.sight.offsets.len() as f32;
        floor.fade * shadow_alpha(Vec2::new(luminance(arriving), luminance(sky)) + lamps)
    }

    /// Premultiplied. Glass needs the `backdrop`.
    pub fn shade(&self, caster: &mut Caster, pixel: UVec2, fragment: &Fragment, backdrop: Option<&Backdrop>) -> Vec4 {
        let Fragment { hit, samples, borrowed, .. } = *fragment;
        let (middle, own) = (self.middles[usize::from(samples)], self.middles[usize::from(samples & !borrowed)]);
        let position = pixel.as_vec2() + middle;
        let mut seen = self.sight.seen(&self.sight.camera.ray(position), &hit);
        if borrowed != 0 {
            let (shift, Seen { spot, point, .. }) = (middle - own, &mut seen);
            spot.weights += point.slopes[0] * shift.x + point.slopes[1] * shift.y;
            point.position += point.steps[0] * shift.x + point.steps[1] * shift.y;
        }
        let Seen { material, spot, point } = &seen;
        let surface = material.surface(spot, point);
        if surface.alpha <= 0.0 {
            return Vec4::ZERO;
        }
        let is_stylized = self.frame.shading == Shading::Stylized;
        let color = if material.is_unlit(spot) {
            ((surface.base_color + surface.emissive) * self.frame.exposure).extend(1.0)
        } else {
            let stray = if material.is_see_through() || !spot.is_on_triangle() { 0.0 } else { STRAY };
            let visibility = self.visibility(position, point, hit.distance, stray);
            let casts = self.casts_shadows() && spot.is_on_triangle();
            let bulge = if casts { spot.bulge(point) } else { Vec3A::ZERO };
            let shadows = Shadows { shader: self, seen: &seen, samples, middle, bulge };
            if is_stylized {
                self.stylized(caster, &surface, &visibility, &shadows).extend(1.0)
            } else {
                let (front, transmitted) = self.physical(caster, &surface, &visibility, &shadows);
                match backdrop.filter(|_| material.layers.transmission) {
                    Some(backdrop) => Glass { shader: self, backdrop, pixel, point, surface: &surface }
                        .with_light_through(transmitted, front),
                    None => front.extend(1.0),
                }
            }
        };
        // Each stylized sample clips as the display would, before edges and layers are mixed. NaN becomes 0.
        let brightest = Vec4::splat(if is_stylized { 1.0 } else { MAX_RADIANCE });
        Vec4::select(color.cmpgt(Vec4::ZERO), color.min(brightest), Vec4::ZERO) * surface.alpha
    }

    fn stylized(&self, caster: &mut Caster, surface: &Surface, seen: &Visibility, shadows: &Shadows) -> Vec3A {
        let point = &shadows.seen.point;
        let ambient = surface.base_color * self.sky.mean * surface.occlusion.min(seen.open);
        self.lights.at(point.position).fold(ambient + surface.emissive, |color, incoming| {
            let faces = surface.normal.dot(incoming.toward) > 0.0;
            let lit = if faces { shadows.reaching(caster, &incoming).x } else { 0.0 };
            color + incoming.color * stylized::direct(surface, point.to_eye, incoming.toward, lit)
        })
    }

    /// The light that the surface sends, and the share of what is behind it that passes.
    fn physical(&self, caster: &mut Caster, surface: &Surface, seen: &Visibility, shadows: &Shadows) -> (Vec3A, Vec3A) {
        let Point { position, to_eye, .. } = shadows.seen.point;
        let albedos = table::albedos_of(surface, to_eye);
        let response = physical::response(surface, to_eye, &albedos);
        let shares = lobe_shares(surface, &response, &albedos);
        let emitted = self.frame.exposure * surface.emissive * (1.0 - response.coat);
        let mut radiance = self.image_light(to_eye, surface, &shares, seen) + emitted;
        for incoming in self.lights.at(position) {
            let unshadowed = incoming.color * physical::direct(surface, &response, to_eye, incoming.toward);
            if unshadowed.max_element() > 0.0 {
                radiance += unshadowed * shadows.reaching(caster, &incoming);
            }
        }
        (radiance, shares.transmitted)
    }

    fn image_light(&self, v: Vec3A, surface: &Surface, shares: &Lobes, seen: &Visibility) -> Vec3A {
        let unblocked = self.sky.diffuse(surface.normal);
        let (bounce, mirrored) = if self.occlusion.is_some_and(Occlusion::has_bounce) && seen.is_known {
            (seen.bounced, seen.mirrored)
        } else {
            let albedo = saturate3(shares.diffuse + shares.specular + shares.sheen + shares.clearcoat);
            let blockers = estimated_blocker_radiance(albedo, seen.open, unblocked, self.sky.mean);
            (blockers * (1.0 - seen.open), blockers * (1.0 - seen.specular))
        };
        // An occlusion map and the computed occlusion describe the same blockers, so the darker one stands.
        let computed = unblocked * seen.diffuse + bounce;
        let diffuse = computed.min(computed.max(unblocked) * surface.occlusion);
        let (glossy, mirrored) = (seen.specular.min(surface.occlusion), mirrored * surface.occlusion);

        let normal = if surface.anisotropy > 0.0 { anisotropy::normal(surface, v) } else { surface.normal };
        let f0 = surface.f0.lerp(surface.base_color, surface.metallic).max_element();
        let reflected = self.sky.lobe(normal, v, surface.roughness, f0);
        let mut radiance = shares.diffuse * diffuse + shares.specular * (reflected * glossy + mirrored);
        if surface.diffuse_transmission > 0.0 {
            radiance += shares.diffuse_behind * self.sky.diffuse(-surface.normal) * surface.occlusion;
        }
        if surface.has_sheen() {
            let open = seen.diffuse.min(Vec3A::splat(seen.open.min(surface.occlusion)));
            radiance += shares.sheen * (self.sky.sheen(surface.normal) * open + bounce * surface.occlusion);
        }
        if surface.clearcoat > 0.0 {
            let reflected = self.sky.lobe(surface.clearcoat_normal, v, surface.clearcoat_roughness, 0.04);
            radiance += shares.clearcoat * (reflected * glossy + mirrored);
        }
        radiance
    }
}
