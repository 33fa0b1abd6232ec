//! The one bridge from roughness and metalness to a Blinn-Phong highlight.

use glam::Vec3;

const MAX_SHININESS: f32 = 256.0;
const DIELECTRIC_REFLECTANCE: f32 = 0.04;

/// The Blinn-Phong exponent whose lobe is as wide as the microfacet one: 2/α² − 2, with α = roughness² (Walter et
/// al. 2007, section 5.2).
pub fn exponent_of_roughness(roughness: f32) -> f32 {
    2.0 / roughness.powi(4) - 2.0
}

/// The inverse of [`exponent_of_roughness`].
pub fn roughness_of_exponent(exponent: f32) -> f32 {
    (2.0 / (exponent.max(0.0) + 2.0)).sqrt().sqrt()
}

/// The colour and exponent of the stylized highlight; black and 0 when there is none, as at roughness 1.
/// A factor that is not finite counts as 1, so it cannot turn a surface to chrome.
pub fn stylized_highlight(roughness: f32, metallic: f32, color: Vec3) -> (Vec3, f32) {
    let [roughness, metallic] = [roughness, metallic].map(|factor| if factor.is_finite() { factor } else { 1.0 });
    let shininess = exponent_of_roughness(roughness).min(MAX_SHININESS);
    if shininess > 0.0 {
        (Vec3::splat(DIELECTRIC_REFLECTANCE).lerp(color, metallic), shininess)
    } else {
        (Vec3::ZERO, 0.0)
    }
}
