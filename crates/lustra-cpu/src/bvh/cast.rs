//! Casting one ray. Everything under `cast_with` is inlined into it, which compiles it once for each SIMD level.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use glam::{Vec2, Vec3A};

use super::wide::{LEAF, Node};
use super::{Bvh, Hit, MIRRORED, Ray, Triangles};

/// Covers the rounding of the distances to a box's planes.
const SLACK: f32 = 1.000_001;

/// Children that are still to be visited, each with the distance at which the ray enters it.
type Stack = Vec<(u32, f32)>;

/// One thread's means of casting rays.
pub struct Caster<'a> {
    bvh: &'a Bvh,
    level: Level,
    stack: Stack,
}

impl<'a> Caster<'a> {
    pub fn new(bvh: &'a Bvh, level: Level) -> Self {
        Self { bvh, level, stack: Vec::with_capacity(64) }
    }

    /// Shows `visit` the hits of `ray`, roughly the nearest first. It returns the distance beyond which no more are
    /// wanted, which is negative to stop at once.
    pub fn cast(&mut self, ray: &Ray, visit: &mut dyn FnMut(Hit) -> f32) {
        self.stack.clear();
        let (bvh, stack) = (self.bvh, &mut self.stack);
        dispatch!(self.level, simd => cast_with(simd, bvh, ray, stack, visit));
    }
}

#[inline(always)]
fn cast_with<S: Simd>(simd: S, bvh: &Bvh, ray: &Ray, stack: &mut Stack, visit: &mut dyn FnMut(Hit) -> f32) {
    let (in_world, mut far) = (Slabs::new(ray.origin, ray.direction, ray.near), ray.far);
    stack.push((0, 0.0));
    while let Some(part) = in_world.next_leaf(simd, &bvh.top.nodes, stack, 0, far) {
        let part = &bvh.top.leaves[part];
        let (mut slabs, mut direction) = (in_world, ray.direction);
        if let Some((_, mesh_from_world)) = &part.instance {
            direction = mesh_from_world.transform_vector3a(direction);
            slabs = Slabs::new(mesh_from_world.transform_point3a(ray.origin), direction, ray.near);
        }
        let (tree, shear, base) = (&bvh.trees[part.tree], Shear::new(slabs.origin, direction), stack.len());
        stack.push((0, 0.0));
        while let Some(leaf) = slabs.next_leaf(simd, &tree.nodes, stack, base, far) {
            let leaf = &tree.leaves[leaf];
            let Some(mut met) = shear.meet(simd, leaf) else { continue };
            while let Some(lane) = take_lane(&mut met.lanes) {
                let distance = met.distances[lane];
                if !(distance > ray.near && distance <= far)
                    || (met.on_edge >> lane & 1 != 0 && !shear.owns(leaf, lane))
                {
                    continue;
                }
                let stored = leaf.placements[lane];
                far = far.min(visit(Hit {
                    distance,
                    placement: part.instance.map_or(stored & !MIRRORED, |(placement, _)| placement),
                    primitive: leaf.primitives[lane],
                    weights: Vec2::new(met.weights[0][lane], met.weights[1][lane]),
                    front: (met.front >> lane & 1 != 0) != (stored & MIRRORED != 0),
                }));
                if far < 0.0 {
                    return;
                }
            }
        }
    }
}

#[inline(always)]
fn take_lane(lanes: &mut u64) -> Option<usize> {
    let lane = (*lanes != 0).then_some(lanes.trailing_zeros() as usize & 7);
    *lanes &= lanes.wrapping_sub(1);
    lane
}

/// A ray as boxes need it.
#[derive(Clone, Copy)]
struct Slabs {
    origin: [f32; 3],
    /// Finite, so that no product with it is NaN, on which SIMD levels would disagree.
    inverse: [f32; 3],
    /// For each axis, the plane through which the ray enters.
    entry: [usize; 3],
    near: f32,
}

impl Slabs {
    #[inline(always)]
    fn new(origin: Vec3A, direction: Vec3A, near: f32) -> Self {
        let inverse = (1.0 / direction.abs().max(Vec3A::splat(1e-30))).copysign(direction);
        let signs = direction.is_negative_bitmask() as usize;
        let entry = [3 * (signs & 1), 1 + 3 * (signs >> 1 & 1), 2 + 3 * (signs >> 2 & 1)];
        Self { origin: origin.into(), inverse: inverse.into(), entry, near }
    }

    #[inline(always)]
    fn distances<S: Simd>(&self, simd: S, node: &Node, axis: usize) -> (f32x8<S>, f32x8<S>) {
        let (entry, exit) = (self.entry[axis], 2 * axis + 3 - self.entry[axis]);
        let (origin, inverse) = (self.origin[axis], self.inverse[axis]);
        (
            (f32x8::load_array(simd, node.planes[entry]) - origin) * inverse,
            (f32x8::load_array(simd, node.planes[exit]) - origin) * inverse,
        )
    }

    /// Goes on through the children that `stack` holds above `base`, until the ray enters a leaf.
    #[inline(always)]
    fn next_leaf<S: Simd>(&self, simd: S, nodes: &[Node], stack: &mut Stack, base: usize, far: f32) -> Option<usize> {
        while stack.len() > base {
            let (mut child, distance) = stack.pop()?;
            if distance > far * SLACK {
                continue;
            }
            loop {
                if child & LEAF != 0 {
                    return Some((child & !LEAF) as usize);
                }
                let node = &nodes[child as usize];
                let (x, y, z) =
                    (self.distances(simd, node, 0), self.distances(simd, node, 1), self.distances(simd, node, 2));
                let entry = x.0.max(y.0).max(z.0.max(self.near));
                let mut lanes = entry.simd_le(x.1.min(y.1).min(z.1.min(far)) * SLACK).to_bitmask();
                let Some(first) = take_lane(&mut lanes) else { break };
                child = node.children[first];
                if lanes == 0 {
                    continue;
                }
                // The nearest is visited now, and the others wait with the farthest at the bottom.
                let (entry, start) = (entry.to_array(), stack.len());
                let mut nearest = (child, entry[first]);
                while let Some(lane) = take_lane(&mut lanes) {
                    let mut other = (node.children[lane], entry[lane]);
                    if other.1 < nearest.1 {
                        std::mem::swap(&mut other, &mut nearest);
                    }
                    let mut place = stack.len();
                    stack.push(other);
                    while place > start && stack[place - 1].1 < other.1 {
                        stack.swap(place - 1, place);
                        place -= 1;
                    }
                }
                child = nearest.0;
            }
        }
        None
    }
}

/// A ray as triangles need it: Woop et al. 2013, "Watertight Ray/Triangle Intersection". Space is sheared until
/// the ray is an axis, so two triangles work out the very same number for the edge that they share.
struct Shear {
    axes: [usize; 3],
    origin: [f32; 3],
    factors: [f32; 3],
}

/// The triangles of a leaf that a ray's line passes through. Sets of lanes are bits.
struct Met {
    lanes: u64,
    on_edge: u64,
    front: u64,
    distances: [f32; 8],
    weights: [[f32; 8]; 2],
}

impl Shear {
    #[inline(always)]
    fn new(origin: [f32; 3], direction: Vec3A) -> Self {
        let (size, direction) = (direction.abs(), direction.to_array());
        let z = if size.x > size.y && size.x > size.z { 0 } else { 1 + usize::from(size.z >= size.y) };
        let (x, y) = if direction[z] < 0.0 { ((z + 2) % 3, (z + 1) % 3) } else { ((z + 1) % 3, (z + 2) % 3) };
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
    fn meet<S: Simd>(&self, simd: S, leaf: &Triangles) -> Option<Met> {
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
        let weights = [second.to_array(), third.to_array()];
        Some(Met { lanes: front | back, on_edge, front, distances: distances.to_array(), weights })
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
