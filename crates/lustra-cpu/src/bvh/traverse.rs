//! Casting one ray. Everything under `cast_with` is inlined into it, which compiles it once for each SIMD level.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use glam::Vec3A;

use super::shear::Shear;
use super::take_lane;
use super::{Bvh, Hit, Ray};
use super::{LEAF, WideNode};

/// Children that are still to be visited, each with the set of rays that enter it.
pub(super) type PacketStack = Vec<(u32, u32)>;

/// Covers the rounding of the distances to a box's planes.
pub(super) const SLACK: f32 = 1.000_001;

/// Children that are still to be visited, each with the distance at which the ray enters it.
type Stack = Vec<(u32, f32)>;

/// One thread's means of casting rays.
pub struct Traverser<'a> {
    pub(super) bvh: &'a Bvh,
    pub(super) level: Level,
    stack: Stack,
    pub(super) packet_stack: PacketStack,
}

impl<'a> Traverser<'a> {
    pub fn new(bvh: &'a Bvh, level: Level) -> Self {
        Self { bvh, level, stack: Vec::with_capacity(64), packet_stack: Vec::new() }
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
            while let Some(hit) = met.next_hit(&shear, leaf, part, ray.near, far) {
                far = far.min(visit(hit));
                if far < 0.0 {
                    return;
                }
            }
        }
    }
}

/// A ray as boxes need it.
#[derive(Clone, Copy)]
pub(super) struct Slabs {
    origin: [f32; 3],
    /// Finite, so that no product with it is NaN, on which SIMD levels would disagree.
    inverse: [f32; 3],
    /// For each axis, the plane through which the ray enters.
    entry: [usize; 3],
    near: f32,
}

impl Slabs {
    #[inline(always)]
    pub fn inverse_of(direction: Vec3A) -> [f32; 3] {
        (1.0 / direction.abs().max(Vec3A::splat(1e-30))).copysign(direction).into()
    }

    #[inline(always)]
    fn new(origin: Vec3A, direction: Vec3A, near: f32) -> Self {
        let signs = direction.is_negative_bitmask() as usize;
        let entry = [3 * (signs & 1), 1 + 3 * (signs >> 1 & 1), 2 + 3 * (signs >> 2 & 1)];
        Self { origin: origin.into(), inverse: Self::inverse_of(direction), entry, near }
    }

    #[inline(always)]
    fn distances<S: Simd>(&self, simd: S, node: &WideNode, axis: usize) -> (f32x8<S>, f32x8<S>) {
        let (entry, exit) = (self.entry[axis], 2 * axis + 3 - self.entry[axis]);
        let (origin, inverse) = (self.origin[axis], self.inverse[axis]);
        (
            (f32x8::load_array(simd, node.planes[entry]) - origin) * inverse,
            (f32x8::load_array(simd, node.planes[exit]) - origin) * inverse,
        )
    }

    /// Goes on through the children that `stack` holds above `base`, until the ray enters a leaf.
    #[inline(always)]
    fn next_leaf<S: Simd>(
        &self,
        simd: S,
        nodes: &[WideNode],
        stack: &mut Stack,
        base: usize,
        far: f32,
    ) -> Option<usize> {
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
