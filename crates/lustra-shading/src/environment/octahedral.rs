//! The octahedral map of the sphere; the twin of the functions in `common.wgsl`.

use glam::{Vec2, Vec3};

/// The point of [−1, 1]² for a direction, +Y being the middle.
#[inline]
pub fn encode(direction: Vec3) -> Vec2 {
    let p = Vec2::new(direction.x, direction.z) / direction.abs().element_sum();
    if direction.y >= 0.0 { p } else { (1.0 - Vec2::new(p.y, p.x).abs()).copysign(p) }
}

/// The unit direction of a point of [−1, 1]².
pub fn decode(p: Vec2) -> Vec3 {
    let y = 1.0 - p.abs().element_sum();
    let xz = p - Vec2::splat((-y).max(0.0)).copysign(p);
    Vec3::new(xz.x, y, xz.y).normalize()
}

/// The direction at `position`, counted in texels, of a map whose outer texels lie on the square's edge.
pub fn texel_direction(position: Vec2, size: u32) -> Vec3 {
    decode((position * (2.0 / (size - 1) as f32) - 1.0).clamp(Vec2::NEG_ONE, Vec2::ONE))
}
