//! The stretched GGX lobe; the twin of `anisotropy.wgsl`.

use std::f32::consts::PI;

use glam::{Mat3A, Vec3A};

use super::ggx::MIN_COSINE;
use crate::common::{mix, saturate, square, unit_or};
use crate::surface::Surface;

/// The lobe without Fresnel, times the light's cosine.
pub fn lobe(surface: &Surface, v: Vec3A, l: Vec3A, alpha: f32) -> f32 {
    let to_local =
        Mat3A::from_cols(surface.anisotropy_tangent, surface.anisotropy_bitangent, surface.normal).transpose();
    let stretch = Vec3A::new(mix(alpha, 1.0, square(surface.anisotropy)), alpha, 1.0);
    let (local_v, local_l) = (to_local * v, to_local * l);
    let slope = to_local * unit_or(v + l, surface.normal) / stretch;
    let distribution = 1.0 / (PI * stretch.x * stretch.y * square(slope.length_squared()));
    let n_dot_l = saturate(local_l.z);
    let masking = n_dot_l * (stretch * local_v).length() + local_v.z.max(MIN_COSINE) * (stretch * local_l).length();
    distribution * saturate(0.5 / masking) * n_dot_l
}

/// The normal about which image light reflects, bent so that an isotropic lookup streaks the right way.
pub fn normal(surface: &Surface, v: Vec3A) -> Vec3A {
    let across = surface.anisotropy_bitangent;
    let bent = unit_or(across.cross(v).cross(across), surface.normal);
    let straight = square(square(1.0 - surface.anisotropy * (1.0 - surface.roughness)));
    unit_or(bent.lerp(surface.normal, straight), surface.normal)
}
