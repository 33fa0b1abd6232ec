//! The light that eight surfaces send to the camera.

use glam::Vec3A;
use lustra_material::wide::builtin::{dot, max, min};
use lustra_material::wide::*;
use lustra_material::{Shading, lanes};
use lustra_render::MAX_RADIANCE;

use super::Shader;
use super::points::Points;
use super::shadows::Shadows;
use crate::bvh::Traverser;
use crate::frame::glass::{Backdrop, Surroundings};
use crate::frame::occlusion::{STRAY, SkyVisibility};
use crate::lights::Incoming;
use crate::material::Prepared;

/// Premultiplied.
#[inline(always)]
pub fn color<S: Simd>(
    shader: &Shader,
    traverser: &mut Traverser,
    material: &Prepared,
    points: &Points<S>,
    surface: &Surface<S>,
    backdrop: Option<&Backdrop>,
) -> Vec4<S> {
    let (simd, frame, one) = (points.simd, shader.frame, fill(points.simd, 1.0));
    let is_stylized = frame.shading == Shading::Stylized;
    let color = if material.is_unlit(points.geometry) {
        ((surface.base_color + surface.emissive) * frame.exposure).extend(one)
    } else {
        let stray = if material.is_see_through() || !points.are_on_triangles() { 0.0 } else { STRAY };
        let seen =
            SkyVisibility::at(shader.occlusion, points.place, points.position, points.face_normal, points.depth, stray);
        let lit = Lit { shader, material, points, surface, seen: &seen };
        if is_stylized {
            within!(simd, lit.stylized(traverser)).extend(one)
        } else {
            within!(simd, lit.physical(traverser, backdrop))
        }
    };
    // Each stylized sample clips as the display would, before edges and layers are mixed. NaN becomes 0.
    min(max(color, color.like(0.0)), color.like(if is_stylized { 1.0 } else { MAX_RADIANCE })) * surface.alpha
}

struct Lit<'a, S: Simd> {
    shader: &'a Shader<'a>,
    material: &'a Prepared<'a>,
    points: &'a Points<'a, S>,
    surface: &'a Surface<S>,
    seen: &'a SkyVisibility<S>,
}

/// Runs `$each` with the direction and the colour of each lane's first light, then with those of its second, and so on.
macro_rules! for_each_light {
    ($lit:expr, |$shadows:ident, $incoming:ident, $toward:ident, $color:ident| $each:block) => {
        let Lit { shader, points, .. } = *$lit;
        if !shader.lights.is_empty() {
            let $shadows = Shadows::new(shader, &points.fragments[..points.count]);
            let mut lists = lanes!(|lane| shader.lights.at(points.position.lane(lane)));
            loop {
                let $incoming = lists.each_mut().map(Iterator::next);
                if $incoming.iter().all(Option::is_none) {
                    break;
                }
                let $incoming =
                    $incoming.map(|it| it.unwrap_or(Incoming { toward: Vec3A::Z, distance: 0.0, color: Vec3A::ZERO }));
                let $toward = pack(points.simd, lanes!(|lane| $incoming[lane].toward));
                let $color = pack(points.simd, lanes!(|lane| $incoming[lane].color));
                $each
            }
        }
    };
}

impl<S: Simd> Lit<'_, S> {
    #[inline(always)]
    fn stylized(&self, traverser: &mut Traverser) -> Vec3<S> {
        let (&Self { shader, points, surface, seen, .. }, simd) = (self, self.points.simd);
        let mut sum = stylized_ambient(simd, surface, fill(simd, shader.sky.mean), seen.open);
        for_each_light!(self, |shadows, incoming, toward, color| {
            let faces = dot(surface.normal, toward).simd_gt(0.0) & max3(simd, color).simd_gt(0.0);
            let lit = pack(simd, shadows.reaching(traverser, &incoming, faces.to_bitmask())).x;
            sum += color * stylized_direct(simd, surface, points.to_eye, toward, lit);
        });
        sum
    }

    #[inline(always)]
    fn physical(&self, traverser: &mut Traverser, backdrop: Option<&Backdrop>) -> Vec4<S> {
        let (&Self { shader, points, surface, .. }, layers) = (self, self.material.layers);
        let (&Points { simd, to_eye, position, .. }, one) = (points, fill(points.simd, 1.0));
        let response = physical_response(simd, layers, surface, to_eye);
        let shares = image_shares(simd, layers, surface, &response);
        let unblocked = diffuse_radiance(simd, shader.sky, surface.normal);
        let (albedo, mean) = (reflected_share(simd, &response, &shares), fill(simd, shader.sky.mean));
        let estimate = estimated_blocker_radiance(simd, albedo, self.seen.open, unblocked, mean);
        let (mut occlusion, mut refracted, mut revealed) =
            (self.occlusion(estimate), fill(simd, glam::Vec4::ZERO), one.like(0.0));
        if let Some(grids) = shader.indirect {
            let is_see_through = fill(simd, self.material.is_see_through());
            let light = indirect_light(
                simd,
                layers,
                grids,
                points.place,
                position,
                points.face_normal,
                surface,
                is_see_through,
            );
            occlusion.rough_light = self.seen.rough_light * shader.sky.mean.max_element();
            occlusion = traced_occlusion(simd, &occlusion, self.seen.specular_open, &light, surface, estimate);
            (refracted, revealed) = (light.refracted, light.revealed);
        }
        let mut front =
            image_light(simd, layers, shader.sky, surface, &response, &shares, to_eye, unblocked, &occlusion)
                + surface.emissive * shader.frame.exposure * response.cover.under_emission;
        for_each_light!(self, |shadows, incoming, toward, color| {
            let unshadowed = color * physical_direct(simd, layers, surface, &response, to_eye, toward);
            let counts = max3(simd, unshadowed).simd_gt(0.0);
            let reaching = pack(simd, shadows.reaching(traverser, &incoming, counts.to_bitmask()));
            front = blend(counts, front + unshadowed * reaching, front);
        });
        let Some(backdrop) = backdrop.filter(|_| layers.transmission) else { return front.extend(one) };
        let uv = pack(simd, lanes!(|lane| points.fragments[lane].pixel.as_vec2() + 0.5))
            / fill(simd, shader.frame.view.size.as_vec2());
        let (around, pane) = (Surroundings { shader, backdrop }, Pane { position, to_eye, uv, refracted, revealed });
        let through = through_glass(simd, layers, &around, &pane, surface, shares.transmitted, front);
        (front + through.truncate()).extend(one - through.w)
    }

    /// With the light that the blockers send, which is `blockers` unless it was gathered.
    #[inline(always)]
    fn occlusion(&self, blockers: Vec3<S>) -> Occlusion<S> {
        let SkyVisibility { diffuse, specular, open, bounced, mirrored, has_bounce, .. } = *self.seen;
        let one = open.like(1.0);
        Occlusion {
            diffuse,
            specular,
            open,
            bounced: blend(has_bounce, bounced, blockers * (one - open)),
            mirrored: blend(has_bounce, mirrored, blockers * (one - specular)),
            is_traced: fill(open.token(), false),
            rough_light: one.like(0.0),
        }
    }
}
