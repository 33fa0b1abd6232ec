//! Small helpers; the twin of `common.wgsl`.
//!
//! The twins take their transcendental functions from `libm`. The system's own pick their instructions by the
//! processor, and so may round differently from one machine to the next.

use std::f32::consts::TAU;

use glam::{Mat3A, UVec2, Vec2, Vec3A};
pub use lustra_scene::any_perpendicular;

/// Clamps to the range from 0 to 1. NaN gives 0.
#[inline]
pub fn saturate(x: f32) -> f32 {
    if x > 0.0 { if x < 1.0 { x } else { 1.0 } } else { 0.0 }
}

/// [`saturate`] for each component.
#[inline]
pub fn saturate3(v: Vec3A) -> Vec3A {
    v.max(Vec3A::ZERO).min(Vec3A::ONE)
}

/// x².
#[inline]
pub fn square(x: f32) -> f32 {
    x * x
}

/// `a` where `share` is 0, and `b` where it is 1.
#[inline]
pub fn mix(a: f32, b: f32, share: f32) -> f32 {
    a * (1.0 - share) + b * share
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
#[inline]
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = saturate((value - from) / (to - from));
    t * t * (3.0 - 2.0 * t)
}

/// Rec. 709.
#[inline]
pub fn luminance(color: Vec3A) -> f32 {
    color.dot(Vec3A::new(0.2126, 0.7152, 0.0722))
}

/// Normalises a vector of any magnitude, and gives `fallback` for one with no direction.
#[inline]
pub fn unit_or(v: Vec3A, fallback: Vec3A) -> Vec3A {
    let length2 = v.length_squared();
    if (1e-30..1e30).contains(&length2) {
        return v / length2.sqrt();
    }
    let largest = v.abs().max_element();
    if largest >= 1e-30 && v.is_finite() { (v / largest).normalize() } else { fallback }
}

/// Any tangent, its bitangent, and the unit vector `n`.
#[inline]
pub fn basis_about(n: Vec3A) -> Mat3A {
    let tangent = any_perpendicular(n);
    Mat3A::from_cols(tangent, n.cross(tangent), n)
}

/// The point of the unit circle after this many whole `turns`.
#[inline]
pub fn on_circle(turns: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(TAU * turns);
    Vec2::new(cos, sin)
}

/// A 4 x 4 ordered dither in (0, 1): every 4 x 4 block of pixels holds each of its 16 levels once.
#[inline]
pub fn ordered_dither(pixel: UVec2) -> f32 {
    let both = pixel.x ^ pixel.y;
    let level = ((both & 1) << 3) | ((pixel.y & 1) << 2) | (both & 2) | ((pixel.y & 2) >> 1);
    (level as f32 + 0.5) / 16.0
}

/// Evenly spread noise in [0, 1) with no short period: the R2 sequence in 32-bit fixed point.
#[inline]
pub fn spread_noise(pixel: UVec2) -> f32 {
    (pixel.x.wrapping_mul(3_242_174_889).wrapping_add(pixel.y.wrapping_mul(2_447_445_414)) >> 8) as f32 / 16_777_216.0
}
