//! The physical model under light from all around; the twin of `image_light.wgsl`.

use glam::Vec3A;

use crate::common::{saturate, saturate3, unit_or};
use crate::lobes::ggx::multiple_scattering_gain;
use crate::lobes::volume;
use crate::physical::{Albedos, Response};
use crate::surface::Surface;

/// The share of uniform light that each lobe returns. Those of a white material sum to 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lobes {
    /// Diffuse reflection, with what bounced between microfacets.
    pub diffuse: Vec3A,
    /// Single scattering off microfacets.
    pub specular: Vec3A,
    /// Diffuse transmission.
    pub diffuse_behind: Vec3A,
    /// Specular transmission.
    pub transmitted: Vec3A,
    /// The sheen.
    pub sheen: Vec3A,
    /// The coat.
    pub clearcoat: Vec3A,
}

/// How `surface` shares out the light.
#[inline]
pub fn lobe_shares(surface: &Surface, response: &Response, albedos: &Albedos) -> Lobes {
    let split = albedos.specular;
    let mut dielectric_single = surface.specular_weight * (surface.f0 * split.x + split.y);
    let mut metal_single = surface.base_color * split.x + split.y;
    let mut dielectric = dielectric_single * response.dielectric_gain;
    let mut metal = metal_single * response.metal_gain;
    if response.film > 0.0 {
        let single = split.x + split.y;
        let (dielectric_film, metal_film) = (saturate3(response.dielectric_film), saturate3(response.metal_film));
        let whole = |film: Vec3A| film * single * multiple_scattering_gain(film, single);
        dielectric_single = dielectric_single.lerp(dielectric_film * single, response.film);
        metal_single = metal_single.lerp(metal_film * single, response.film);
        dielectric = dielectric.lerp(whole(dielectric_film), response.film);
        metal = metal.lerp(whole(metal_film), response.film);
    }

    let coat = surface.clearcoat * (0.04 * albedos.clearcoat.x + albedos.clearcoat.y);
    let body = (1.0 - coat) * response.under_sheen;
    let mut under = body * (1.0 - surface.metallic) * saturate(1.0 - dielectric.max_element());

    let mut shares = Lobes {
        clearcoat: Vec3A::splat(coat),
        sheen: (1.0 - coat) * albedos.sheen * surface.sheen_color,
        ..Lobes::default()
    };
    if surface.transmission > 0.0 {
        shares.transmitted = under * surface.transmission * surface.base_color * volume::transmittance(surface);
        under *= 1.0 - surface.transmission;
    }
    if surface.diffuse_transmission > 0.0 {
        let color = surface.diffuse_transmission_color * volume::transmittance(surface);
        shares.diffuse_behind = under * surface.diffuse_transmission * color;
        under *= 1.0 - surface.diffuse_transmission;
    }
    shares.specular = body * dielectric_single.lerp(metal_single, surface.metallic);
    shares.diffuse = under * surface.base_color + body * dielectric.lerp(metal, surface.metallic) - shares.specular;
    shares
}

/// Where a rough lobe peaks.
#[inline]
pub fn dominant_reflection(n: Vec3A, v: Vec3A, roughness: f32) -> Vec3A {
    let alpha = roughness * roughness;
    unit_or(n.lerp((-v).reflect(n), (1.0 - alpha) * ((1.0 - alpha).sqrt() + alpha)), n)
}

/// A guess at the radiance of what blocks the environment.
#[inline]
pub fn estimated_blocker_radiance(albedo: Vec3A, open: f32, unblocked: Vec3A, mean: Vec3A) -> Vec3A {
    let their_albedo = albedo.lerp(Vec3A::splat(albedo.max_element()), 0.3);
    let their_sky = 0.6 * open;
    let light = (unblocked * mean).map(f32::sqrt);
    light * their_albedo * their_sky / (1.0 - their_albedo * (1.0 - their_sky)).max(Vec3A::splat(1e-3))
}
