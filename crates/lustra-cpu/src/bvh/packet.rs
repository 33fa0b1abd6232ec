//! Casting many rays from one point, to learn what blocks them. They go down the tree together, so the nodes around
//! that point are fetched and branched on once. Everything under `cast_with` is inlined into it.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use glam::Vec3A;

use super::shear::Shear;
use super::take_lane;
use super::traverse::PacketStack;
use super::traverse::{SLACK, Slabs, Traverser};
use super::{Bvh, Hit, Triangles};
use super::{LEAF, WideNode};

/// The most rays in a fan: one for each bit of a set.
pub const PACKET: usize = u32::BITS as usize;

impl Traverser<'_> {
    /// Shows `visit` the hits of each ray, after its place in `directions` and in no order. It says whether more of
    /// that ray's are wanted. Every ray must rise along `up`.
    pub fn cast_packet(
        &mut self,
        (origin, up): (Vec3A, Vec3A),
        directions: &[Vec3A],
        visit: &mut dyn FnMut(usize, Hit) -> bool,
    ) {
        self.packet_stack.clear();
        let (bvh, stack) = (self.bvh, &mut self.packet_stack);
        dispatch!(self.level, simd => cast_with(simd, bvh, (origin, up), directions, stack, visit));
    }
}

#[inline(always)]
fn take_ray(rays: &mut u32) -> Option<usize> {
    let ray = (*rays != 0).then_some(rays.trailing_zeros() as usize % PACKET);
    *rays &= rays.wrapping_sub(1);
    ray
}

#[inline(always)]
fn cast_with<S: Simd>(
    simd: S,
    bvh: &Bvh,
    (origin, up): (Vec3A, Vec3A),
    directions: &[Vec3A],
    stack: &mut PacketStack,
    visit: &mut dyn FnMut(usize, Hit) -> bool,
) {
    let mut open = ((1u64 << directions.len()) - 1) as u32;
    let mut in_world = RayPacket::new(origin, open, |ray| directions[ray]);
    stack.push((0, open));
    while let Some((part, rays)) = in_world.next_leaf(simd, &bvh.top.nodes, stack, 0, open) {
        let (part, in_mesh) = (&bvh.top.leaves[part], &mut None);
        let packet = match &part.instance {
            Some((_, mesh_from_world)) => {
                let direction = |ray: usize| mesh_from_world.transform_vector3a(directions[ray]);
                in_mesh.insert(RayPacket::new(mesh_from_world.transform_point3a(origin), rays, direction))
            }
            None => &mut in_world,
        };
        let (tree, base) = (&bvh.trees[part.tree], stack.len());
        stack.push((0, rays));
        while let Some((leaf, mut rays)) = packet.next_leaf(simd, &tree.nodes, stack, base, open) {
            let leaf = &tree.leaves[leaf];
            // Around a point on a convex surface, that is every leaf.
            if part.instance.is_none() && lies_under(simd, leaf, origin.into(), up.into()) {
                continue;
            }
            while let Some(ray) = take_ray(&mut rays) {
                let shear = packet.shear(ray);
                let Some(mut met) = shear.meet(simd, leaf) else { continue };
                while let Some(hit) = met.next_hit(shear, leaf, part, 0.0, f32::MAX) {
                    if !visit(ray, hit) {
                        open &= !(1 << ray);
                        break;
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn lies_under<S: Simd>(simd: S, leaf: &Triangles, origin: [f32; 3], up: [f32; 3]) -> bool {
    let mut highest = f32x8::splat(simd, -1.0);
    for corner in &leaf.corners {
        let mut height = f32x8::splat(simd, 0.0);
        for axis in 0..3 {
            height += (f32x8::load_array(simd, corner[axis]) - origin[axis]) * up[axis];
        }
        highest = highest.max(height);
    }
    highest.simd_ge(0.0).to_bitmask() == 0
}

struct RayPacket {
    origin: [f32; 3],
    directions: [Vec3A; PACKET],
    inverses: [[f32; 3]; PACKET],
    shears: [Option<Shear>; PACKET],
}

impl RayPacket {
    #[inline(always)]
    fn new(origin: Vec3A, mut rays: u32, direction: impl Fn(usize) -> Vec3A) -> Self {
        let mut packet =
            Self { origin: origin.into(), directions: [Vec3A::ZERO; _], inverses: [[0.0; 3]; _], shears: [None; _] };
        while let Some(ray) = take_ray(&mut rays) {
            packet.directions[ray] = direction(ray);
            packet.inverses[ray] = Slabs::inverse_of(packet.directions[ray]);
        }
        packet
    }

    #[inline(always)]
    fn shear(&mut self, ray: usize) -> &Shear {
        self.shears[ray].get_or_insert_with(|| Shear::new(self.origin, self.directions[ray]))
    }

    /// Goes on through the children that `stack` holds above `base`, until some of the `open` rays enter a leaf.
    #[inline(always)]
    fn next_leaf<S: Simd>(
        &self,
        simd: S,
        nodes: &[WideNode],
        stack: &mut PacketStack,
        base: usize,
        open: u32,
    ) -> Option<(usize, u32)> {
        while stack.len() > base {
            let (child, mut rays) = stack.pop().map(|(child, rays)| (child, rays & open))?;
            if rays == 0 {
                continue;
            }
            if child & LEAF != 0 {
                return Some(((child & !LEAF) as usize, rays));
            }
            let (node, none) = (&nodes[child as usize], u32x8::splat(simd, 0));
            let (mut planes, mut entering) = ([f32x8::splat(simd, 0.0); 6], none);
            for (index, plane) in planes.iter_mut().enumerate() {
                *plane = f32x8::load_array(simd, node.planes[index]) - self.origin[index % 3];
            }
            while let Some(ray) = take_ray(&mut rays) {
                let (mut entry, mut exit) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, f32::MAX));
                for (axis, inverse) in self.inverses[ray].into_iter().enumerate() {
                    let (low, high) = (planes[axis] * inverse, planes[axis + 3] * inverse);
                    (entry, exit) = (entry.max(low.min(high)), exit.min(low.max(high)));
                }
                entering |= entry.simd_le(exit * SLACK).select(u32x8::splat(simd, 1 << ray), none);
            }
            // The box of an unused child is inside out, which the test above cannot tell.
            let mut lanes = (entering.simd_gt(0) & planes[0].simd_le(planes[3])).to_bitmask();
            let entering = entering.to_array();
            while let Some(lane) = take_lane(&mut lanes) {
                stack.push((node.children[lane], entering[lane]));
            }
        }
        None
    }
}
