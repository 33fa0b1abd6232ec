//! A material at one point; the twin of `surface.wgsl`.

use glam::Vec3A;

use crate::common::square;

/// A material at one point, with its textures applied. Directions are unit vectors in world space. Under stylized
/// shading the colours are in display space. A layer whose weight is 0 is skipped, as a `HAS_` constant would.
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "each field is the property of the same name; surface.wgsl explains the others")]
pub struct Surface {
    pub base_color: Vec3A,
    pub alpha: f32,
    pub normal: Vec3A,
    pub metallic: f32,
    pub roughness: f32,
    pub occlusion: f32,
    pub emissive: Vec3A,
    pub f0: Vec3A,
    pub specular_weight: f32,
    pub shininess: f32,
    pub ior: f32,
    pub transmission: f32,
    pub thickness: f32,
    pub absorption: Vec3A,
    pub dispersion: f32,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub clearcoat_normal: Vec3A,
    pub sheen_color: Vec3A,
    pub sheen_roughness: f32,
    pub iridescence: f32,
    pub iridescence_ior: f32,
    pub iridescence_thickness_nm: f32,
    pub anisotropy: f32,
    pub anisotropy_tangent: Vec3A,
    pub anisotropy_bitangent: Vec3A,
    pub diffuse_transmission: f32,
    pub diffuse_transmission_color: Vec3A,
}

impl Surface {
    /// Whether it has a sheen layer.
    #[inline]
    pub fn has_sheen(&self) -> bool {
        self.sheen_color != Vec3A::ZERO
    }
}

/// Head-on reflectance of a dielectric, before the specular weight.
#[inline]
pub fn dielectric_f0(ior: f32, tint: Vec3A) -> Vec3A {
    (square((ior - 1.0) / (ior + 1.0)) * tint).min(Vec3A::ONE)
}

/// Widens a lobe by the spread of normals within the pixel.
#[inline]
pub fn filtered_roughness(roughness: f32, normal_dx: Vec3A, normal_dy: Vec3A) -> f32 {
    let variance = ((normal_dx.length_squared() + normal_dy.length_squared()) / 12.0).min(0.05);
    (square(roughness * roughness) + variance).min(1.0).sqrt().sqrt()
}
