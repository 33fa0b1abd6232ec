//! Checks on the node graph as a whole, so that staging it later is quick and cannot fail on its shape.

use std::sync::Arc;

use lustra_scene::{Code, Geometry, Node, NodePart, Scene, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Limit;
use crate::error::{LoadError, Result};
use crate::session::{Place, Session};

/// What a placement and a deformed triangle take in a stage and in the CPU's tree, rounded up from measurements.
pub(crate) const PLACEMENT_BYTES: u64 = 700;
const TRIANGLE_BYTES: u64 = 100;

/// What drawing a node and all below it takes. Children may be shared, so a small file can describe a lot.
#[derive(Clone, Copy, Default)]
struct SubtreeCost {
    depth: u64,
    /// Arrivals at nodes.
    visits: u64,
    placements: u64,
    triangles: u64,
    /// Primitives with something to draw.
    drawn: u64,
}

impl SubtreeCost {
    fn demands(self, deformed_bytes: u64) -> [(Limit, u64); 3] {
        let bytes = self.placements.saturating_mul(PLACEMENT_BYTES).saturating_add(deformed_bytes);
        [(Limit::Instances, self.placements), (Limit::Triangles, self.triangles), (Limit::PosedBytes, bytes)]
    }

    fn beside(self, other: Self) -> Self {
        Self {
            depth: self.depth.max(other.depth),
            visits: self.visits.saturating_add(other.visits),
            placements: self.placements.saturating_add(other.placements),
            triangles: self.triangles.saturating_add(other.triangles),
            drawn: self.drawn.saturating_add(other.drawn),
        }
    }
}

/// For a format whose nodes may share children at will.
pub(crate) fn check(scene: &Scene, session: &Session) -> Result<()> {
    let costs = costs(scene)?;
    let roots = scene.scenes.iter().flat_map(|sub_scene| &sub_scene.roots);
    let total = roots.fold(SubtreeCost::default(), |total, &root| total.beside(costs[root]));
    if total.drawn == 0 {
        session.report(Code::NothingToDraw, Place::Model, "the scene has no mesh to draw");
    }
    session.limits.check(Limit::NodeDepth, total.depth)?;
    total.demands(deformed_bytes(scene)).into_iter().try_for_each(|(limit, asked)| session.limits.check(limit, asked))
}

/// glTF forbids a node several parents, so few are tolerated.
pub(crate) fn check_gltf(scene: &Scene, session: &Session) -> Result<()> {
    let (costs, deformed) = (costs(scene)?, deformed_bytes(scene));
    for (index, cost) in costs.iter().enumerate() {
        session
            .limits
            .check(Limit::NodeDepth, cost.depth)
            .map_err(|error| error.at_pointer(&format!("/nodes/{index}")))?;
    }
    for (index, sub_scene) in scene.scenes.iter().enumerate() {
        let total = sub_scene.roots.iter().fold(SubtreeCost::default(), |total, &root| total.beside(costs[root]));
        let [instances, triangles, bytes] = total.demands(deformed);
        let implicit = (Limit::ImplicitElements, total.visits.saturating_sub(scene.nodes.len() as u64));
        let repeats = (Limit::NodeRepeats, total.visits / scene.nodes.len().max(1) as u64);
        let asked = [implicit, instances, triangles, repeats, bytes];
        for (limit, asked) in asked {
            session.limits.check(limit, asked).map_err(|error| error.at_pointer(&format!("/scenes/{index}")))?;
        }
        if index == scene.default_scene && total.drawn == 0 {
            session.report(Code::NothingToDraw, Place::Model, "the scene has no mesh to draw");
        }
    }
    check_skins(scene, session);
    Ok(())
}

/// The memory of the deformed copies of meshes, beyond one of each. Nodes share a copy while they deform it alike.
fn deformed_bytes(scene: &Scene) -> u64 {
    let tracks = scene.animations.iter().flat_map(|animation| &animation.tracks);
    let morphing = tracks.filter_map(|track| match track.target {
        Target::Node(node, NodePart::Weights | NodePart::Weight(_)) => Some(node),
        _ => None,
    });
    let (morphing, mut poses) =
        (morphing.collect::<FxHashSet<usize>>(), vec![FxHashSet::default(); scene.meshes.len()]);
    for (index, node) in scene.nodes.iter().enumerate() {
        let weights: Vec<u32> = node.weights.iter().map(|weight| weight.to_bits()).collect();
        node.mesh.map(|mesh| poses[mesh].insert((weights, node.skin, morphing.get(&index))));
    }
    let (mut counted, mut bytes) = (FxHashSet::default(), 0u64);
    for (mesh, poses) in scene.meshes.iter().zip(poses) {
        for primitive in mesh.primitives.iter().filter(|it| !it.targets.is_empty() || !it.influences.is_empty()) {
            let Geometry { indices, positions, normals, tangents, uvs, colors, .. } = &*primitive.geometry;
            let numbers = indices.len() + 3 * (positions.len() + normals.len()) + 4 * (tangents.len() + colors.len());
            let numbers = numbers + uvs.iter().map(|set| 2 * set.len()).sum::<usize>();
            let one = 4 * numbers as u64 + TRIANGLE_BYTES * primitive.geometry.triangle_count() as u64;
            let copies = poses.len().saturating_sub(counted.insert(Arc::as_ptr(&primitive.geometry)).into());
            bytes = bytes.saturating_add(one.saturating_mul(copies as u64));
        }
    }
    bytes
}

fn costs(scene: &Scene) -> Result<Vec<SubtreeCost>> {
    let mesh_costs = scene.meshes.iter().map(|mesh| {
        mesh.primitives.iter().fold(SubtreeCost::default(), |total, primitive| {
            total.beside(SubtreeCost {
                depth: 0,
                visits: 0,
                placements: 1,
                triangles: primitive.geometry.triangle_count() as u64,
                drawn: u64::from(!primitive.geometry.indices.is_empty()),
            })
        })
    });
    let mesh_costs: Vec<SubtreeCost> = mesh_costs.collect();
    let own_cost = |node: &Node| {
        let once = node.mesh.map_or_else(SubtreeCost::default, |mesh| mesh_costs[mesh]);
        let copies = node.instances.as_ref().map_or(1, Vec::len) as u64;
        SubtreeCost {
            visits: 1,
            placements: once.placements.saturating_mul(copies).max(1),
            triangles: once.triangles.saturating_mul(copies),
            ..once
        }
    };

    // Depth first with a stack of its own; a node is on the path from its first arrival until it has its cost.
    let (mut costs, mut arrived) = (vec![None; scene.nodes.len()], vec![false; scene.nodes.len()]);
    for start in 0..scene.nodes.len() {
        if std::mem::replace(&mut arrived[start], true) {
            continue;
        }
        let mut path = vec![(start, scene.nodes[start].children.iter())];
        while let Some((index, children)) = path.last_mut() {
            match children.next() {
                Some(&child) if costs[child].is_some() => {}
                Some(&child) if arrived[child] => {
                    let error = LoadError::new(
                        Code::NodeCycle,
                        format!("the nodes form a cycle: node {child} is its own ancestor"),
                    );
                    return Err(error.at_pointer(&format!("/nodes/{index}/children")));
                }
                Some(&child) => {
                    arrived[child] = true;
                    path.push((child, scene.nodes[child].children.iter()));
                }
                None => {
                    let node = &scene.nodes[*index];
                    let below = node
                        .children
                        .iter()
                        .filter_map(|&child| costs[child])
                        .fold(own_cost(node), SubtreeCost::beside);
                    costs[*index] = Some(SubtreeCost { depth: below.depth + 1, ..below });
                    path.pop();
                }
            }
        }
    }
    Ok(costs.into_iter().flatten().collect())
}

fn check_skins(scene: &Scene, session: &Session) {
    let (mut by_influences, mut by_mesh) = (FxHashMap::default(), FxHashMap::default());
    for (index, node) in scene.nodes.iter().enumerate() {
        let (Some(mesh), Some(skin)) = (node.mesh, node.skin) else { continue };
        let greatest = *by_mesh.entry(mesh).or_insert_with(|| {
            let greatest = scene.meshes[mesh].primitives.iter().filter_map(|primitive| {
                *by_influences.entry(Arc::as_ptr(&primitive.influences)).or_insert_with(|| {
                    let pairs = primitive
                        .influences
                        .iter()
                        .flat_map(|set| set.joints.iter().flatten().zip(set.weights.iter().flatten()));
                    pairs.filter(|(_, weight)| **weight > 0.0).map(|(joint, _)| usize::from(*joint)).max()
                })
            });
            greatest.max()
        });
        let joints = scene.skins[skin].joints.len();
        if let Some(joint) = greatest.filter(|&joint| joint >= joints) {
            let message = format!("a vertex follows joint {joint}, but the skin has {joints}; that weight is ignored");
            session.report(Code::BadSkin, Place::Pointer(&format!("/nodes/{index}/skin")), message);
        }
    }
}
