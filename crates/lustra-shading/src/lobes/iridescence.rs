//! The thin film; the twin of `iridescence.wgsl`.

use std::f32::consts::{PI, TAU};

use glam::{Vec3A, Vec3Swizzles, Vec4};

use super::ggx::schlick_weight;
use crate::common::{mix, square};

fn film_sensitivity(path_nm: f32, shift: Vec3A) -> Vec3A {
    let phase = TAU * path_nm * 1e-3;
    let height = Vec4::new(5.4856, 4.4201, 5.2481, 0.97470) / 1.0685;
    let centre = Vec4::new(1.6810, 1.7953, 2.2084, 2.2399);
    let variance = Vec4::new(4.3278e-3, 9.3046e-3, 6.6121e-3, 4.5282e-3);
    let wave = (centre * phase + shift.xyzx()).map(libm::cosf);
    let bands = height * (TAU * variance).map(f32::sqrt) * wave * (-variance * phase * phase).map(libm::expf);
    let xyz = Vec3A::new(bands.x + bands.w, bands.y, bands.z);
    Vec3A::new(
        xyz.dot(Vec3A::new(3.240_454_2, -1.537_138_5, -0.498_531_4)),
        xyz.dot(Vec3A::new(-0.969_266, 1.876_010_8, 0.041_556)),
        xyz.dot(Vec3A::new(0.055_643_4, -0.204_025_9, 1.057_225_2)),
    )
}

/// Reflectance of a film of index `film_ior` over a base whose head-on reflectance is `f0`.
pub fn film_fresnel(f0: Vec3A, film_ior: f32, thickness_nm: f32, cos_outside: f32) -> Vec3A {
    let cos_inside = (1.0 - (1.0 - cos_outside * cos_outside) / square(film_ior)).max(0.0).sqrt();
    let outer = mix(square((film_ior - 1.0) / (film_ior + 1.0)), 1.0, schlick_weight(cos_outside));
    let through = 1.0 - outer;
    let root = (f0 + 1e-4).map(f32::sqrt).min(Vec3A::splat(0.9999));
    let base_ior = (1.0 + root) / (1.0 - root);
    let contrast = (base_ior - film_ior) / (base_ior + film_ior);
    let inner = (contrast * contrast).lerp(Vec3A::ONE, schlick_weight(cos_inside));
    let shift = base_ior.map(|ior| if ior < film_ior { TAU } else { PI });
    let path_nm = 2.0 * film_ior * thickness_nm * cos_inside;
    let round_trip = (outer * inner).clamp(Vec3A::splat(1e-5), Vec3A::splat(0.9999));
    let bounced = through * through * inner / (1.0 - round_trip);
    let first = round_trip.map(f32::sqrt) * film_sensitivity(path_nm, shift);
    let second = round_trip * film_sensitivity(2.0 * path_nm, 2.0 * shift);
    (outer + bounced + 2.0 * (bounced - through) * (first + second)).max(Vec3A::ZERO)
}
