//! Trees with eight children a node.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3A};
use lustra_material::model::spread_noise;
use obvhs::aabb::Aabb;
use obvhs::bvh2::node::Bvh2Node;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};

/// The children of a node, and the triangles of a leaf.
pub const LANES: usize = 8;
/// Set in a child that is a leaf.
pub const LEAF: u32 = 1 << 31;

/// An inner node.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct WideNode {
    /// The least x, y and z of each child, then the greatest. An unused child's box is inside out.
    pub planes: [[f32; LANES]; 6],
    /// Places in the tree's nodes, which are later than its own, or in its leaves; 0 if unused.
    pub children: [u32; LANES],
}

impl WideNode {
    const EMPTY: Self = {
        let (least, most) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
        Self { planes: [least, least, least, most, most, most], children: [0; LANES] }
    };

    fn set_bounds(&mut self, lane: usize, bounds: &Aabb) {
        for axis in 0..3 {
            (self.planes[axis][lane], self.planes[3 + axis][lane]) = (bounds.min[axis], bounds.max[axis]);
        }
    }

    fn used_lanes(&self) -> impl Iterator<Item = (usize, u32)> + use<> {
        self.children.into_iter().enumerate().filter(|(_, child)| *child != 0)
    }
}

/// A tree with leaves of any kind.
#[derive(Clone)]
pub struct WideTree<L> {
    /// The first is the root.
    pub nodes: Vec<WideNode>,
    /// In no order.
    pub leaves: Vec<L>,
    pub(super) bounds: Aabb,
}

impl<L> WideTree<L> {
    /// A tree over leaves that are made already, each in its box.
    pub(super) fn over(leaves: Vec<L>, boxes: Vec<Aabb>) -> Self {
        let WideTree { mut nodes, leaves: places, bounds } = WideTree::new(boxes.into_iter(), 1, |items| items[0]);
        for child in nodes.iter_mut().flat_map(|node| &mut node.children).filter(|child| **child & LEAF != 0) {
            *child = LEAF | places[(*child & !LEAF) as usize];
        }
        Self { nodes, leaves, bounds }
    }

    /// `make_leaf` gets up to `leaf_size` places in `boxes`.
    pub(super) fn new(
        boxes: impl Iterator<Item = Aabb>,
        leaf_size: u32,
        mut make_leaf: impl FnMut(&[u32]) -> L,
    ) -> Self {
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
                node.set_bounds(lane, bounds);
            }
        }
        tree.leaves.shrink_to_fit();
        tree.nodes.shrink_to_fit();
        tree
    }

    /// Keeps its shape, and takes a new box for each leaf.
    pub(super) fn refit(&mut self, boxes: &[Aabb]) {
        let mut of_nodes = vec![Aabb::empty(); self.nodes.len()];
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            for (lane, child) in node.used_lanes() {
                let place = (child & !LEAF) as usize;
                let bounds = if child & LEAF == 0 { of_nodes[place] } else { padded((child, boxes[place])) };
                node.set_bounds(lane, &bounds);
                of_nodes[index] = of_nodes[index].union(&bounds);
            }
        }
        self.bounds = of_nodes[0];
    }

    /// Half the surface of all its boxes, by which the cost of a ray goes.
    pub(super) fn area(&self) -> f64 {
        let of_lane = |node: &WideNode, lane: usize| {
            let [x, y, z] = [0, 1, 2].map(|axis| f64::from(node.planes[3 + axis][lane] - node.planes[axis][lane]));
            x * y + y * z + z * x
        };
        self.nodes.iter().flat_map(|node| node.used_lanes().map(move |(lane, _)| of_lane(node, lane))).sum()
    }

    /// The most children that can wait to be visited at one time.
    pub fn stack_depth(&self) -> usize {
        let mut depths = vec![0; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let below =
                node.used_lanes().filter(|(_, child)| child & LEAF == 0).map(|(_, child)| depths[child as usize]);
            depths[index] = below.max().unwrap_or(0) + node.used_lanes().count().saturating_sub(1);
        }
        depths[0]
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
