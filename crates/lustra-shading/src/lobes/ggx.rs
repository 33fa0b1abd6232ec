//! The GGX microfacet lobe; the twin of `ggx.wgsl`.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

/// Height-correlated Smith masking over 4·(N·L)(N·V).
pub fn visibility(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    let root = |cosine: f32| (alpha * alpha + (1.0 - alpha * alpha) * cosine * cosine).sqrt();
    0.5 / (n_dot_v * root(n_dot_l) + n_dot_l * root(n_dot_v))
}

/// The share of Schlick's Fresnel term that goes to grazing reflectance.
pub fn schlick_weight(cosine: f32) -> f32 {
    (1.0 - cosine).clamp(0.0, 1.0).powi(5)
}

/// A microfacet normal that `v` can see, about +Z, from a point in the unit square: Dupuy and Benyoub 2023,
/// "Sampling Visible GGX Normals with Spherical Caps".
pub fn sample_visible_normal(v: Vec3, alpha: f32, point: Vec2) -> Vec3 {
    let stretch = Vec3::new(alpha, alpha, 1.0);
    let stretched = (v * stretch).normalize();
    let z = (1.0 - point.y) * (1.0 + stretched.z) - stretched.z;
    let on_cap = (Vec2::from_angle(TAU * point.x) * (1.0 - z * z).max(0.0).sqrt()).extend(z);
    ((on_cap + stretched) * stretch).normalize_or(Vec3::Z)
}

/// The lobe times the light's cosine, over the density of [`sample_visible_normal`]'s reflections.
pub fn visible_sample_weight(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    let masking = n_dot_v + (alpha * alpha + (1.0 - alpha * alpha) * n_dot_v * n_dot_v).sqrt();
    2.0 * n_dot_l * masking * visibility(n_dot_v, n_dot_l, alpha)
}
