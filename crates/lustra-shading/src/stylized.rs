//! Stylized shading; the twin of `stylized.wgsl`.

use glam::Vec3A;

use crate::common::{mix, saturate, square, unit_or};
use crate::surface::Surface;

/// What a light of unit colour adds. `lit` is 0 in a cast shadow.
#[inline]
pub fn direct(surface: &Surface, v: Vec3A, l: Vec3A, lit: f32) -> Vec3A {
    let n_dot_l = surface.normal.dot(l);
    let wrapped = square(0.5 * n_dot_l + 0.5);
    let diffuse = mix(wrapped.min(0.25), wrapped, lit);
    let mut highlight = 0.0;
    if surface.shininess > 0.0 {
        let n_dot_h = surface.normal.dot(unit_or(v + l, Vec3A::ZERO));
        highlight = libm::powf(n_dot_h.clamp(1e-8, 1.0), surface.shininess) * saturate(n_dot_l) * lit;
    }
    surface.base_color * diffuse + surface.f0 * highlight
}
