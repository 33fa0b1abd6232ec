//! Casting many rays from one point, to learn what blocks them. They go down the tree together, so the nodes around
//! that point are fetched and branched on once. Everything under `cast_with` is inlined into it.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use glam::{Vec2, Vec3A};
use lustra_material::builtin::{cross, dot};
use lustra_material::wide::{Vec3, fill};

use super::take_lane;
use super::traverse::PacketStack;
use super::traverse::{SLACK, Slabs, Traverser};
use super::{Bvh, Hit, Triangles};
use super::{LEAF, MIRRORED, WideNode};

/// The most rays in a packet. A set of them has a bit for each.
pub const PACKET: usize = 16;

impl Traverser<'_> {
    /// Shows `visit` the hits of each ray, after its place in `directions` and in no order. It says whether more of
    /// that ray's are wanted. Every ray must rise along `up`. The distances are rough.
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
            let horizon = part.instance.is_none().then_some(up);
            let Some(cones) = Cones::new(simd, leaf, packet.origin, horizon) else { continue };
            while let Some(ray) = take_ray(&mut rays) {
                let [u, v, w] = cones.weights(packet.directions[ray]);
                let mut lanes = u.min(v).min(w).simd_ge(0.0).to_bitmask() & cones.lanes;
                while let Some(lane) = take_lane(&mut lanes) {
                    let (sum, stored) = (u[lane] + v[lane] + w[lane], leaf.placements[lane]);
                    let hit = Hit {
                        distance: cones.volumes[lane].abs() / sum,
                        placement: part.instance.map_or(stored & !MIRRORED, |(placement, _)| placement),
                        primitive: leaf.primitives[lane],
                        barycentrics: Vec2::new(v[lane], w[lane]) / sum,
                        front: (cones.volumes[lane] < 0.0) != (stored & MIRRORED != 0),
                    };
                    if sum > 0.0 && !visit(ray, hit) {
                        open &= !(1 << ray);
                        break;
                    }
                }
            }
        }
    }
}

/// The triangles of a leaf as they look from the origin: each is the cone within three planes. Two triangles work out the
/// very same plane for the edge that they share.
struct Cones<S: Simd> {
    /// For each corner, the inward normal of the plane through the opposite edge.
    planes: [Vec3<S>; 3],
    /// Six times that between the origin and the triangle; negative before its front.
    volumes: f32x8<S>,
    /// A bit for each that a ray can meet.
    lanes: u64,
}

impl<S: Simd> Cones<S> {
    /// `None` if all lie under the `horizon`, as around a point on a convex surface.
    #[inline(always)]
    fn new(simd: S, leaf: &Triangles, origin: [f32; 3], horizon: Option<Vec3A>) -> Option<Self> {
        macro_rules! corner {
            ($at:literal) => {{
                let [x, y, z] = leaf.corners[$at];
                Vec3::new(x.simd_into(simd), y.simd_into(simd), z.simd_into(simd)) - fill(simd, Vec3A::from(origin))
            }};
        }
        let (a, b, c, mut lanes) = (corner!(0), corner!(1), corner!(2), u64::MAX);
        if let Some(up) = horizon {
            let up = fill(simd, up);
            lanes = dot(a, up).max(dot(b, up)).max(dot(c, up)).simd_ge(0.0).to_bitmask();
            if lanes == 0 {
                return None;
            }
        }
        let volumes = dot(a, cross(b - a, c - a));
        let side = fill(simd, 1.0).copysign(volumes);
        let planes = [cross(b, c) * side, cross(c, a) * side, cross(a, b) * side];
        Some(Self { planes, volumes, lanes: lanes & volumes.abs().simd_gt(0.0).to_bitmask() })
    }

    /// The shares of the corners, but for their sum.
    #[inline(always)]
    fn weights(&self, direction: Vec3A) -> [f32x8<S>; 3] {
        let direction = fill(self.volumes.token(), direction);
        [dot(self.planes[0], direction), dot(self.planes[1], direction), dot(self.planes[2], direction)]
    }
}

struct RayPacket {
    origin: [f32; 3],
    directions: [Vec3A; PACKET],
    inverses: [[f32; 3]; PACKET],
}

impl RayPacket {
    #[inline(always)]
    fn new(origin: Vec3A, mut rays: u32, direction: impl Fn(usize) -> Vec3A) -> Self {
        let mut packet = Self { origin: origin.into(), directions: [Vec3A::ZERO; _], inverses: [[0.0; 3]; _] };
        while let Some(ray) = take_ray(&mut rays) {
            packet.directions[ray] = direction(ray);
            packet.inverses[ray] = Slabs::inverse_of(packet.directions[ray]);
        }
        packet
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
