//! The physical model under a punctual light; the twin of `physical.wgsl`.

use std::f32::consts::PI;

use glam::{Vec2, Vec3A};

use crate::common::{mix, saturate, saturate3, unit_or};
use crate::lobes::ggx::{self, MIN_ALPHA, MIN_COSINE, multiple_scattering_gain, schlick_weight};
use crate::lobes::{anisotropy, iridescence, sheen, volume};
use crate::surface::Surface;

/// Integrals of the lobes over all light directions, for one view.
#[derive(Clone, Copy, Debug, Default)]
pub struct Albedos {
    /// The GGX lobe's albedo is f0·x + y.
    pub specular: Vec2,
    /// The same for the coat.
    pub clearcoat: Vec2,
    /// The albedo of a white sheen.
    pub sheen: f32,
}

/// All that depends on the view but not on the light.
#[derive(Clone, Copy, Debug, Default)]
pub struct Response {
    /// Above 0.
    pub n_dot_v: f32,
    /// What makes up for multiple scattering on the dielectric.
    pub dielectric_gain: Vec3A,
    /// The same on the metal.
    pub metal_gain: Vec3A,
    /// The weight of the thin film.
    pub film: f32,
    /// The film's reflectance over the dielectric.
    pub dielectric_film: Vec3A,
    /// The same over the metal.
    pub metal_film: Vec3A,
    /// What the sheen leaves for the layers under it.
    pub under_sheen: f32,
    /// The coat's Fresnel term times its weight.
    pub coat: f32,
}

/// How `surface` responds when seen from `v`.
#[inline]
pub fn response(surface: &Surface, v: Vec3A, albedos: &Albedos) -> Response {
    let single = albedos.specular.x + albedos.specular.y;
    let mut response = Response {
        n_dot_v: surface.normal.dot(v).clamp(MIN_COSINE, 1.0),
        dielectric_gain: multiple_scattering_gain(surface.f0, single),
        metal_gain: multiple_scattering_gain(saturate3(surface.base_color), single),
        under_sheen: 1.0 - surface.sheen_color.max_element() * albedos.sheen,
        coat: surface.clearcoat * mix(0.04, 1.0, schlick_weight(surface.clearcoat_normal.dot(v).abs())),
        ..Response::default()
    };
    let nm = surface.iridescence_thickness_nm;
    if surface.iridescence > 0.0 && nm > 0.0 {
        let film_over = |f0| iridescence::film_fresnel(f0, surface.iridescence_ior, nm, response.n_dot_v);
        (response.dielectric_film, response.metal_film) =
            (film_over(surface.specular_weight * surface.f0), film_over(surface.base_color));
        response.film = surface.iridescence;
    }
    response
}

/// Radiance towards `v` for unit illuminance from `l`, which may lie behind the surface.
pub fn direct(surface: &Surface, response: &Response, v: Vec3A, l: Vec3A) -> Vec3A {
    let n = surface.normal;
    let n_dot_l = n.dot(l);
    let (front, behind) = (saturate(n_dot_l), saturate(-n_dot_l));
    let facing_l = l + 2.0 * behind * n;
    let h = unit_or(v + facing_l, n);
    let grazing = schlick_weight(v.dot(h).abs());
    let alpha = ggx::alpha(surface.roughness);

    let dielectric_fresnel = surface.specular_weight * surface.f0.lerp(Vec3A::ONE, grazing);
    let dielectric_fresnel = dielectric_fresnel.lerp(response.dielectric_film, response.film);
    let metal_fresnel = surface.base_color.lerp(Vec3A::ONE, grazing).lerp(response.metal_film, response.film);

    let lobe =
        if surface.anisotropy > 0.0 { anisotropy::lobe(surface, v, l, alpha) } else { ggx::lobe(n, v, l, alpha) };

    let mut under = surface.base_color * (front / PI);
    if surface.diffuse_transmission > 0.0 {
        let scattered = surface.diffuse_transmission_color * volume::transmittance(surface) * (behind / PI);
        under = under.lerp(scattered, surface.diffuse_transmission);
    }
    if surface.transmission > 0.0 {
        let blur = (alpha * volume::blur_of_index(surface.ior)).max(MIN_ALPHA);
        let passed = if behind > 0.0 { ggx::lobe(n, v, facing_l, blur) } else { 0.0 };
        under = under.lerp(surface.base_color * volume::transmittance(surface) * passed, surface.transmission);
    }

    let dielectric =
        dielectric_fresnel * response.dielectric_gain * lobe + saturate(1.0 - dielectric_fresnel.max_element()) * under;
    let mut radiance = dielectric.lerp(metal_fresnel * response.metal_gain * lobe, surface.metallic);
    if surface.has_sheen() {
        let sheen = sheen::lobe(response.n_dot_v, front, n.dot(h), sheen::alpha(surface.sheen_roughness));
        radiance = surface.sheen_color * sheen + response.under_sheen * radiance;
    }
    if surface.clearcoat > 0.0 {
        let coat = ggx::lobe(surface.clearcoat_normal, v, l, ggx::alpha(surface.clearcoat_roughness));
        radiance = radiance.lerp(Vec3A::splat(coat), response.coat);
    }
    radiance
}
