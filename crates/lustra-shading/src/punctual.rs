//! How point and spot lights fade; the twin of `punctual.wgsl`. `cone` is 0 at the outer angle and 1 at the inner.

use crate::common::{saturate, smoothstep, square};

/// KHR_lights_punctual.
#[inline]
pub fn physical_falloff(distance: f32, range: f32, cone: f32) -> f32 {
    saturate(1.0 - square(square(distance / range))) / (distance * distance) * square(saturate(cone))
}

/// A plain factor that ends at `range`.
#[inline]
pub fn stylized_falloff(distance: f32, range: f32, cone: f32) -> f32 {
    square(saturate(1.0 - distance / range)) * smoothstep(0.0, 1.0, cone)
}
