//! From a fragment to its colour; the counterpart of the GPU's `shade.wgsl`.

use glam::{UVec2, Vec2, Vec3A, Vec4};
use lustra_material::Shading;
use lustra_material::model::{self, Pane, Surface, diffuse_radiance, luminance, shadow_alpha};
use lustra_render::{Frame, MAX_RADIANCE, MULTISAMPLES};

use super::fragment::Fragment;
use super::glass::{Backdrop, Surroundings};
use super::occlusion::{OcclusionMap, SkyVisibility};
use crate::bvh::Traverser;
use crate::ground::Floor;
use crate::interaction::ShadingPoint;
use crate::lights::{Incoming, Lights};
use crate::sky::Sky;
use crate::visibility::{VisibilityBuffer, VisibilitySample};

/// The weight of occlusion that was worked out for other surfaces. An opaque sliver that has none of its own does
/// best with its neighbours'; a see-through surface is in front of them and takes none.
const STRAY: f32 = 1e-3;

pub struct PixelShader<'a> {
    pub frame: &'a Frame,
    pub visible: &'a VisibilityBuffer<'a>,
    pub sky: &'a Sky<'a>,
    pub lights: &'a Lights,
    pub occlusion: Option<&'a OcclusionMap>,
    /// For each set of samples, their middle in the pixel.
    middles: [Vec2; 1 << MULTISAMPLES],
}

/// What tells how much of a light reaches one fragment.
struct Shadows<'a> {
    shader: &'a PixelShader<'a>,
    seen: &'a VisibilitySample<'a>,
    samples: u8,
    /// The middle of those samples in their pixel.
    middle: Vec2,
    terminator_offset: Vec3A,
}

impl Shadows<'_> {
    /// Each sample has a ray of its own, which smooths the shadow's edge.
    fn reaching(&self, traverser: &mut Traverser, incoming: &Incoming) -> Vec3A {
        let (PixelShader { frame, visible, lights, .. }, VisibilitySample { material, point, .. }) =
            (self.shader, self.seen);
        let layers = material.layers;
        // A solid that lets light through is lit from behind by way of its own far side.
        if !frame.shadows || (layers.volume && point.face_normal.dot(incoming.toward) <= 0.0) {
            return Vec3A::ONE;
        }
        let mut from = |shift: Vec2| {
            let point = ShadingPoint {
                position: point.position
                    + point.position_derivatives[0] * shift.x
                    + point.position_derivatives[1] * shift.y,
                ..*point
            };
            let lets_through = layers.transmission || layers.diffuse_transmission;
            visible.world.transmittance(traverser, &incoming.shadow_ray(&point, self.terminator_offset, lets_through))
        };
        // At a steep slant the steps are too rough to stay on the triangle.
        if !lights.are_few() || point.face_normal.dot(point.to_eye) < 0.05 {
            return from(Vec2::ZERO);
        }
        let shifts = self.shader.offsets_of(self.samples).map(|offset| offset - self.middle);
        shifts.map(from).sum::<Vec3A>() / self.samples.count_ones() as f32
    }
}

impl<'a> PixelShader<'a> {
    pub fn new(
        frame: &'a Frame,
        visible: &'a VisibilityBuffer,
        sky: &'a Sky,
        lights: &'a Lights,
        occlusion: Option<&'a OcclusionMap>,
    ) -> Self {
        let shader = Self { frame, visible, sky, lights, occlusion, middles: [Vec2::ZERO; _] };
        let middle =
            |samples: usize| shader.offsets_of(samples as u8).sum::<Vec2>() / samples.count_ones().max(1) as f32;
        Self { middles: std::array::from_fn(middle), ..shader }
    }

    pub fn casts_shadows(&self) -> bool {
        self.frame.shadows && !self.lights.is_empty()
    }

    pub fn all_samples(&self) -> u8 {
        (1 << self.visible.offsets.len()) - 1
    }

    fn offsets_of(&self, samples: u8) -> impl Iterator<Item = Vec2> {
        (0..).zip(&self.visible.offsets).filter(move |(bit, _)| samples >> bit & 1 != 0).map(|(_, offset)| *offset)
    }

    fn visibility(&self, position: Vec2, point: &ShadingPoint, depth: f32, stray: f32) -> SkyVisibility {
        self.occlusion.map_or(SkyVisibility::OPEN, |occlusion| occlusion.at(position, point, depth, stray))
    }

    /// The alpha of the floor's shadow.
    #[inline]
    pub fn floor(&self, traverser: &mut Traverser, pixel: UVec2) -> f32 {
        let position = pixel.as_vec2() + 0.5;
        let Some(floor) = Floor::at(self.frame, &self.visible.camera, position) else { return 0.0 };
        let sky = diffuse_radiance(self.sky, floor.point.face_normal);
        let arriving = sky * self.visibility(position, &floor.point, floor.depth, STRAY).diffuse;
        let lamps = self.visible.offsets.iter().filter(|_| !self.lights.is_empty()).filter_map(|offset| {
            let floor = Floor::at(self.frame, &self.visible.camera, pixel.as_vec2() + *offset)?;
            Some(floor.lamp_light(self.frame, self.visible.world, self.lights, traverser))
        });
        let lamps = lamps.sum::<Vec2>() / self.visible.offsets.len() as f32;
        floor.fade * shadow_alpha(luminance(arriving) + lamps.x, luminance(sky) + lamps.y)
    }

    /// Premultiplied. Glass needs the `backdrop`.
    pub fn shade(
        &self,
        traverser: &mut Traverser,
        pixel: UVec2,
        fragment: &Fragment,
        backdrop: Option<&Backdrop>,
    ) -> Vec4 {
        let Fragment { hit, samples, borrowed, .. } = *fragment;
        let (middle, own) = (self.middles[usize::from(samples)], self.middles[usize::from(samples & !borrowed)]);
        let position = pixel.as_vec2() + middle;
        let mut seen = self.visible.seen(&self.visible.camera.ray(position), &hit);
        if borrowed != 0 {
            let (shift, VisibilitySample { interaction, point, .. }) = (middle - own, &mut seen);
            interaction.barycentrics += point.derivatives[0] * shift.x + point.derivatives[1] * shift.y;
            point.position += point.position_derivatives[0] * shift.x + point.position_derivatives[1] * shift.y;
        }
        let VisibilitySample { material, interaction, point } = &seen;
        let surface = material.surface(interaction, point);
        if surface.alpha <= 0.0 {
            return Vec4::ZERO;
        }
        let is_stylized = self.frame.shading == Shading::Stylized;
        let color = if material.is_unlit(interaction) {
            ((surface.base_color + surface.emissive) * self.frame.exposure).extend(1.0)
        } else {
            let stray = if material.is_see_through() || !interaction.is_on_triangle() { 0.0 } else { STRAY };
            let visibility = self.visibility(position, point, hit.distance, stray);
            let casts = self.casts_shadows() && interaction.is_on_triangle();
            let terminator_offset = if casts { interaction.terminator_offset(point) } else { Vec3A::ZERO };
            let shadows = Shadows { shader: self, seen: &seen, samples, middle, terminator_offset };
            if is_stylized {
                self.stylized(traverser, &surface, &visibility, &shadows).extend(1.0)
            } else {
                let (front, transmitted) = self.physical(traverser, &surface, &visibility, &shadows);
                match backdrop.filter(|_| material.layers.transmission) {
                    Some(backdrop) => {
                        let uv = (pixel.as_vec2() + 0.5) / self.visible.camera.view.size.as_vec2();
                        let pane = Pane { position: point.position, to_eye: point.to_eye, uv };
                        let around =
                            Surroundings { frame: self.frame, camera: &self.visible.camera, sky: self.sky, backdrop };
                        let through =
                            model::through_glass(material.layers, &around, &pane, &surface, transmitted, front);
                        (front + Vec3A::from_vec4(through)).extend(1.0 - through.w)
                    }
                    None => front.extend(1.0),
                }
            }
        };
        // Each stylized sample clips as the display would, before edges and layers are mixed. NaN becomes 0.
        let brightest = Vec4::splat(if is_stylized { 1.0 } else { MAX_RADIANCE });
        Vec4::select(color.cmpgt(Vec4::ZERO), color.min(brightest), Vec4::ZERO) * surface.alpha
    }

    fn stylized(&self, traverser: &mut Traverser, surface: &Surface, seen: &SkyVisibility, shadows: &Shadows) -> Vec3A {
        let point = &shadows.seen.point;
        self.lights.at(point.position).fold(
            model::stylized_ambient(surface, self.sky.mean, seen.open),
            |color, incoming| {
                let faces = surface.normal.dot(incoming.toward) > 0.0;
                let lit = if faces { shadows.reaching(traverser, &incoming).x } else { 0.0 };
                color + incoming.color * model::stylized_direct(surface, point.to_eye, incoming.toward, lit)
            },
        )
    }

    /// The light that the surface sends, and the share of what is behind it that passes.
    fn physical(
        &self,
        traverser: &mut Traverser,
        surface: &Surface,
        seen: &SkyVisibility,
        shadows: &Shadows,
    ) -> (Vec3A, Vec3A) {
        let (ShadingPoint { position, to_eye, .. }, layers) = (shadows.seen.point, shadows.seen.material.layers);
        let response = model::physical_response(layers, surface, to_eye);
        let shares = model::image_shares(layers, surface, &response);
        let unblocked = diffuse_radiance(self.sky, surface.normal);
        let occlusion = self.occlusion_of(seen, model::reflected_share(&response, &shares), unblocked);
        let mut radiance =
            model::image_light(layers, self.sky, surface, &response, &shares, to_eye, unblocked, &occlusion)
                + self.frame.exposure * surface.emissive * response.cover.under_emission;
        for incoming in self.lights.at(position) {
            let unshadowed =
                incoming.color * model::physical_direct(layers, surface, &response, to_eye, incoming.toward);
            if unshadowed.max_element() > 0.0 {
                radiance += unshadowed * shadows.reaching(traverser, &incoming);
            }
        }
        (radiance, shares.transmitted)
    }

    /// With the light that the blockers send, which is estimated from `albedo` unless it was gathered.
    #[inline]
    fn occlusion_of(&self, seen: &SkyVisibility, albedo: Vec3A, unblocked: Vec3A) -> model::Occlusion {
        let SkyVisibility { diffuse, specular, open, bounced, mirrored, is_known } = *seen;
        if is_known && self.occlusion.is_some_and(OcclusionMap::has_bounce) {
            return model::Occlusion { diffuse, specular, open, bounced, mirrored };
        }
        let blockers = model::estimated_blocker_radiance(albedo, open, unblocked, self.sky.mean);
        model::Occlusion {
            diffuse,
            specular,
            open,
            bounced: blockers * (1.0 - open),
            mirrored: blockers * (1.0 - specular),
        }
    }
}
