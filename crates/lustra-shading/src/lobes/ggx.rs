//! The GGX microfacet lobe; the twin of `ggx.wgsl`.

use std::f32::consts::PI;

use glam::{Vec2, Vec3A};

use crate::common::{mix, on_circle, saturate, square, unit_or};

/// The narrowest lobe.
pub const MIN_ALPHA: f32 = 0.002_025;
/// Interpolated and mapped normals can face away from the eye.
pub const MIN_COSINE: f32 = 1e-4;

/// The lobe's width for an authored roughness.
#[inline]
pub fn alpha(roughness: f32) -> f32 {
    (roughness * roughness).max(MIN_ALPHA)
}

/// The distribution of microfacet normals, from the squared sine of their tilt.
#[inline]
pub fn distribution(sin2_n_h: f32, alpha: f32) -> f32 {
    let alpha2 = alpha * alpha;
    alpha2 / (PI * square(mix(alpha2, 1.0, sin2_n_h)))
}

/// Height-correlated Smith masking over 4·(N·L)(N·V).
#[inline]
pub fn visibility(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    let root = |cosine: f32| mix(cosine * cosine, 1.0, alpha * alpha).sqrt();
    0.5 / (n_dot_v * root(n_dot_l) + n_dot_l * root(n_dot_v))
}

/// The lobe without Fresnel, times the light's cosine.
#[inline]
pub fn lobe(n: Vec3A, v: Vec3A, l: Vec3A, alpha: f32) -> f32 {
    let n_dot_l = saturate(n.dot(l));
    let across = n.cross(unit_or(v + l, n));
    distribution(across.length_squared(), alpha) * visibility(n.dot(v).max(MIN_COSINE), n_dot_l, alpha) * n_dot_l
}

/// The share of Schlick's Fresnel term that goes to grazing reflectance.
#[inline]
pub fn schlick_weight(cosine: f32) -> f32 {
    let away = saturate(1.0 - cosine);
    square(away * away) * away
}

/// What makes up for light that single scattering loses between microfacets.
#[inline]
pub fn multiple_scattering_gain(f0: Vec3A, single_albedo: f32) -> Vec3A {
    let mean_fresnel = f0 + (1.0 - f0) / 21.0;
    1.0 / (1.0 - mean_fresnel * (1.0 - single_albedo))
}

/// A microfacet normal that `v` can see, about +Z, from a point in the unit square. The lobe's width may differ
/// along x and y.
#[inline]
pub fn visible_normal(v: Vec3A, alpha: Vec2, point: Vec2) -> Vec3A {
    let stretch = Vec3A::new(alpha.x, alpha.y, 1.0);
    let stretched = (v * stretch).normalize();
    let z = (1.0 - point.y) * (1.0 + stretched.z) - stretched.z;
    let around = on_circle(point.x) * saturate(1.0 - z * z).sqrt();
    unit_or((Vec3A::new(around.x, around.y, z) + stretched) * stretch, Vec3A::Z)
}
