//! Light that passes through a surface; the twin of `volume.wgsl`.

use glam::Vec3A;

use crate::common::saturate;
use crate::surface::Surface;

/// How much of its roughness a surface of this index passes on to the light that goes through.
#[inline]
pub fn blur_of_index(ior: f32) -> f32 {
    if ior == 0.0 { 1.0 } else { saturate(2.0 * ior - 2.0) }
}

/// The index of red, green and blue light.
pub fn dispersed_indices(surface: &Surface) -> Vec3A {
    let half_spread = 0.025 * surface.dispersion * (surface.ior - 1.0);
    (surface.ior + Vec3A::new(-half_spread, 0.0, half_spread)).max(Vec3A::ONE)
}

/// The direction of the view ray inside the material. A thin wall does not bend it.
pub fn refracted_direction(surface: &Surface, v: Vec3A, ior: f32) -> Vec3A {
    if surface.thickness <= 0.0 { -v } else { (-v).refract(surface.normal, 1.0 / ior.max(1.0)) }
}

/// Beer's law across the thickness.
#[inline]
pub fn transmittance(surface: &Surface) -> Vec3A {
    if surface.thickness > 0.0 { (-surface.absorption * surface.thickness).map(libm::expf) } else { Vec3A::ONE }
}
