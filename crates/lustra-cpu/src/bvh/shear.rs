//! One ray against the triangles of a leaf.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3A};

use super::take_lane;
use super::{Hit, MIRRORED, Subtree, Triangles};

/// A ray as triangles need it: Woop et al. 2013, "Watertight Ray/Triangle Intersection". Space is sheared until
/// the ray is an axis, so two triangles work out the very same number for the edge that they share.
#[derive(Clone, Copy)]
pub struct Shear {
    axes: [usize; 3],
    origin: [f32; 3],
    factors: [f32; 3],
}

/// The triangles of a leaf that a ray's line passes through. Sets of lanes are bits.
pub struct Met {
    lanes: u64,
    on_edge: u64,
    front: u64,
    distances: [f32; 8],
    barycentrics: [[f32; 8]; 2],
}

impl Met {
    /// The next of them that lies beyond `near` and no farther than `far`.
    #[inline(always)]
    pub(super) fn next_hit(
        &mut self,
        shear: &Shear,
        leaf: &Triangles,
        part: &Subtree,
        near: f32,
        far: f32,
    ) -> Option<Hit> {
        loop {
            let lane = take_lane(&mut self.lanes)?;
            let (distance, stored) = (self.distances[lane], leaf.placements[lane]);
            if distance > near && distance <= far && (self.on_edge >> lane & 1 == 0 || shear.owns(leaf, lane)) {
                return Some(Hit {
                    distance,
                    placement: part.instance.map_or(stored & !MIRRORED, |(placement, _)| placement),
                    primitive: leaf.primitives[lane],
                    barycentrics: Vec2::new(self.barycentrics[0][lane], self.barycentrics[1][lane]),
                    front: (self.front >> lane & 1 != 0) != (stored & MIRRORED != 0),
                });
            }
        }
    }
}

impl Shear {
    #[inline(always)]
    pub fn new(origin: [f32; 3], direction: Vec3A) -> Self {
        let (size, direction) = (direction.abs(), direction.to_array());
        // Without branches, which no processor could foresee.
        let z = usize::from((size.x <= size.y) | (size.x <= size.z)) << usize::from(size.z >= size.y);
        let [x, y] = [[[1, 2], [2, 1]], [[2, 0], [0, 2]], [[0, 1], [1, 0]]][z][usize::from(direction[z] < 0.0)];
        let inverse = 1.0 / direction[z];
        Self {
            axes: [x, y, z],
            origin: [origin[x], origin[y], origin[z]],
            factors: [direction[x] * inverse, direction[y] * inverse, inverse],
        }
    }

    #[inline(always)]
    fn corner<S: Simd>(&self, simd: S, corner: &[[f32; 8]; 3]) -> [f32x8<S>; 3] {
        let z = f32x8::load_array(simd, corner[self.axes[2]]) - self.origin[2];
        let x = f32x8::load_array(simd, corner[self.axes[0]]) - self.origin[0] - z * self.factors[0];
        let y = f32x8::load_array(simd, corner[self.axes[1]]) - self.origin[1] - z * self.factors[1];
        [x, y, z]
    }

    #[inline(always)]
    pub(super) fn meet<S: Simd>(&self, simd: S, leaf: &Triangles) -> Option<Met> {
        let [a, b, c] = &leaf.corners;
        let (a, b, c) = (self.corner(simd, a), self.corner(simd, b), self.corner(simd, c));
        let (u, v, w) = (c[0] * b[1] - c[1] * b[0], a[0] * c[1] - a[1] * c[0], b[0] * a[1] - b[1] * a[0]);
        let area = u + v + w;
        let front = (u.simd_ge(0.0) & v.simd_ge(0.0) & w.simd_ge(0.0) & area.simd_gt(0.0)).to_bitmask();
        let back = (u.simd_le(0.0) & v.simd_le(0.0) & w.simd_le(0.0) & area.simd_lt(0.0)).to_bitmask();
        if front | back == 0 {
            return None;
        }
        let on_edge = (u.simd_eq(0.0) | v.simd_eq(0.0) | w.simd_eq(0.0)).to_bitmask();
        let (second, third) = (v / area, w / area);
        // From the first corner's depth, so that a triangle which faces the ray has exactly one.
        let distances = (a[2] + second * (b[2] - a[2]) + third * (c[2] - a[2])) * self.factors[2];
        let barycentrics = [second.to_array(), third.to_array()];
        Some(Met { lanes: front | back, on_edge, front, distances: distances.to_array(), barycentrics })
    }

    #[cold]
    fn owns(&self, leaf: &Triangles, lane: usize) -> bool {
        holds_origin(leaf.corners.each_ref().map(|corner| {
            let z = corner[self.axes[2]][lane] - self.origin[2];
            [0, 1].map(|at| corner[self.axes[at]][lane] - self.origin[at] - z * self.factors[at])
        }))
    }
}

/// Whether a triangle holds the origin, which rounding has put on its edge. Products are exact in f64, and a point
/// exactly on an edge goes to one side by the edge's direction, so a blended mesh is never met twice.
#[cold]
pub fn holds_origin(corners: [[f32; 2]; 3]) -> bool {
    let [a, b, c] = corners.map(|corner| corner.map(f64::from));
    let side = |[px, py]: [f64; 2], [qx, qy]: [f64; 2]| {
        [px * qy - py * qx, py - qy, qx - px].into_iter().find(|value| *value != 0.0).map(|value| value > 0.0)
    };
    side(c, b) == side(a, c) && side(a, c) == side(b, a)
}
