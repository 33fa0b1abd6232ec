//! The sheen lobe; the twin of `sheen.wgsl`.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

const MIN_ROUGHNESS: f32 = 0.07;

/// The lobe's width for an authored roughness.
pub fn alpha(roughness: f32) -> f32 {
    roughness.max(MIN_ROUGHNESS).powi(2)
}

/// The distribution of fibre normals.
pub fn distribution(n_dot_h: f32, alpha: f32) -> f32 {
    (2.0 + 1.0 / alpha) * libm::powf((1.0 - n_dot_h * n_dot_h).max(1e-8), 0.5 / alpha) / TAU
}

fn fit(x: f32, alpha: f32) -> f32 {
    let t = (1.0 - alpha).powi(2);
    let curve = Vec3::new(21.5473, 3.82987, 0.19823).lerp(Vec3::new(25.3245, 3.32435, 0.16801), t);
    let slope = Vec2::new(-1.97760, -4.32054).lerp(Vec2::new(-1.27393, -4.85967), t);
    curve.x / (1.0 + curve.y * libm::powf(x.max(1e-8), curve.z)) + slope.x * x + slope.y
}

/// The masking term of one direction.
pub fn lambda(cosine: f32, alpha: f32) -> f32 {
    let near = fit(cosine.min(1.0 - cosine), alpha);
    libm::expf(if cosine < 0.5 { near } else { 2.0 * fit(0.5, alpha) - near })
}

/// The visibility term times the light's cosine.
pub fn projected_visibility(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    n_dot_l.min(1.0 / (4.0 * n_dot_v * (1.0 + lambda(n_dot_v, alpha) + lambda(n_dot_l, alpha))))
}

/// The lobe without its colour, times the light's cosine.
pub fn lobe(n_dot_v: f32, n_dot_l: f32, n_dot_h: f32, alpha: f32) -> f32 {
    distribution(n_dot_h, alpha) * projected_visibility(n_dot_v, n_dot_l, alpha)
}
