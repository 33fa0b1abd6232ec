//! Trees with eight children a node.

use glam::{UVec2, Vec3A};
use lustra_material::model::spread_noise;
use obvhs::aabb::Aabb;
use obvhs::bvh2::node::Bvh2Node;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};

pub const LANES: usize = 8;
/// Set in a child that is a leaf.
pub const LEAF: u32 = 1 << 31;

#[derive(Clone)]
#[repr(align(32))]
pub struct WideNode {
    /// The least x, y and z of each child, then the greatest. An unused child's box is inside out.
    pub planes: [[f32; LANES]; 6],
    pub children: [u32; LANES],
}

impl WideNode {
    const EMPTY: Self = {
        let (least, most) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
        Self { planes: [least, least, least, most, most, most], children: [0; LANES] }
    };
}

/// Node 0 is the root.
pub struct WideTree<L> {
    pub nodes: Vec<WideNode>,
    pub leaves: Vec<L>,
    pub bounds: Aabb,
}

impl<L> WideTree<L> {
    /// A tree over leaves that are made already, each in its box.
    pub fn over(leaves: Vec<L>, boxes: Vec<Aabb>) -> Self {
        let WideTree { mut nodes, leaves: places, bounds } = WideTree::new(boxes.into_iter(), 1, |items| items[0]);
        for child in nodes.iter_mut().flat_map(|node| &mut node.children).filter(|child| **child & LEAF != 0) {
            *child = LEAF | places[(*child & !LEAF) as usize];
        }
        Self { nodes, leaves, bounds }
    }

    /// `make_leaf` gets up to `leaf_size` places in `boxes`.
    pub fn new(boxes: impl Iterator<Item = Aabb>, leaf_size: u32, mut make_leaf: impl FnMut(&[u32]) -> L) -> Self {
        let boxes: Vec<Aabb> = (0..).zip(boxes).map(padded).collect();
        let mut tree = Self { nodes: vec![WideNode::EMPTY], leaves: Vec::new(), bounds: Aabb::empty() };
        if boxes.is_empty() {
            return tree;
        }
        let order = (0..boxes.len() as u32).collect();
        let binary = PlocBuilder::with_capacity(boxes.len()).build(
            PlocSearchDistance::Low,
            &boxes,
            order,
            SortPrecision::U64,
            2,
        );
        let nodes = &binary.nodes;
        tree.bounds = *nodes[0].aabb();

        // Children come after their parents.
        let mut counts = vec![1; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev().filter(|(_, node)| !node.is_leaf()) {
            counts[index] = children(node).map(|child| counts[child]).iter().sum();
        }
        let (mut open, mut members, mut items) = (vec![(0, 0)], Vec::new(), Vec::new());
        while let Some((wide, root)) = open.pop() {
            members.clear();
            members.push(root);
            while members.len() < LANES {
                let area = |place: &usize| nodes[members[*place]].aabb().half_area();
                let inner = (0..members.len()).filter(|&place| counts[members[place]] > leaf_size);
                let Some(largest) = inner.max_by(|a, b| area(a).total_cmp(&area(b))) else { break };
                let opened = members.swap_remove(largest);
                members.extend(children(&nodes[opened]));
            }
            for (lane, &member) in members.iter().enumerate() {
                let child = if counts[member] <= leaf_size {
                    items.clear();
                    collect(&binary, member, &mut items);
                    tree.leaves.push(make_leaf(&items));
                    LEAF | (tree.leaves.len() - 1) as u32
                } else {
                    open.push((tree.nodes.len(), member));
                    tree.nodes.push(WideNode::EMPTY);
                    (tree.nodes.len() - 1) as u32
                };
                let (node, bounds) = (&mut tree.nodes[wide], nodes[member].aabb());
                node.children[lane] = child;
                for axis in 0..3 {
                    (node.planes[axis][lane], node.planes[3 + axis][lane]) = (bounds.min[axis], bounds.max[axis]);
                }
            }
        }
        tree.leaves.shrink_to_fit();
        tree.nodes.shrink_to_fit();
        tree
    }
}

/// A margin keeps rounding from losing a ray that grazes the box. It differs from box to box, because the builder
/// merges only one pair a round among equal ones, and so would take quadratic time over a heap of copies.
fn padded((index, bounds): (u32, Aabb)) -> Aabb {
    let noise = spread_noise(UVec2::new(index, index.wrapping_mul(index) >> 3));
    let margin = bounds.diagonal() * (0.002 * noise)
        + 1e-5 * bounds.diagonal().max_element()
        + 4e-7 * bounds.min.abs().max(bounds.max.abs())
        + Vec3A::splat(1e-35);
    Aabb::new(bounds.min - margin, bounds.max + margin)
}

fn children(node: &Bvh2Node) -> [usize; 2] {
    [node.first_index as usize, node.first_index as usize + 1]
}

fn collect(binary: &obvhs::bvh2::Bvh2, index: usize, items: &mut Vec<u32>) {
    let node = &binary.nodes[index];
    if node.is_leaf() {
        items.push(binary.primitive_indices[node.first_index as usize]);
    } else {
        children(node).into_iter().for_each(|child| collect(binary, child, items));
    }
}

#[inline(always)]
pub(super) fn take_lane(lanes: &mut u64) -> Option<usize> {
    let lane = (*lanes != 0).then_some(lanes.trailing_zeros() as usize & 7);
    *lanes &= lanes.wrapping_sub(1);
    lane
}
