//! The sRGB transfer function (IEC 61966-2-1).

use std::sync::LazyLock;

/// [`srgb_decode`] of each 8-bit level.
pub static LINEAR_OF_LEVEL: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| srgb_decode(level as f32 / 255.0)));

/// Linear light from a display-encoded value.
pub fn srgb_decode(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// The display-encoded value of linear light.
pub fn srgb_encode(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
