//! Checks on the node graph as a whole, so that staging it later is quick and cannot fail on its shape.

use std::sync::Arc;

use lustra_scene::{Code, Node, Scene};
use rustc_hash::FxHashMap;

use crate::Limit;
use crate::error::{LoadError, Result};
use crate::session::{Place, Session};

/// What drawing a node and all below it takes. Children may be shared, so a small file can describe a lot.
#[derive(Clone, Copy, Default)]
struct Cost {
    depth: u64,
    /// Arrivals at nodes.
    visits: u64,
    placements: u64,
    triangles: u64,
    /// Vertices that are posed, which each node does for itself.
    posed_vertices: u64,
    /// Primitives with something to draw.
    drawn: u64,
}

impl Cost {
    fn beside(self, other: Self) -> Self {
        Self {
            depth: self.depth.max(other.depth),
            visits: self.visits.saturating_add(other.visits),
            placements: self.placements.saturating_add(other.placements),
            triangles: self.triangles.saturating_add(other.triangles),
            posed_vertices: self.posed_vertices.saturating_add(other.posed_vertices),
            drawn: self.drawn.saturating_add(other.drawn),
        }
    }
}

pub(super) fn check(scene: &Scene, session: &Session) -> Result<()> {
    let costs = costs(scene)?;
    for (index, cost) in costs.iter().enumerate() {
        session
            .limits
            .check(Limit::NodeDepth, cost.depth)
            .map_err(|error| error.at_pointer(&format!("/nodes/{index}")))?;
    }
    for (index, sub_scene) in scene.scenes.iter().enumerate() {
        let total = sub_scene.roots.iter().fold(Cost::default(), |total, &root| total.beside(costs[root]));
        let asked = [
            (Limit::ImplicitElements, total.visits.saturating_sub(scene.nodes.len() as u64)),
            (Limit::Instances, total.placements),
            (Limit::Triangles, total.triangles),
            (Limit::Vertices, total.posed_vertices),
        ];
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

fn costs(scene: &Scene) -> Result<Vec<Cost>> {
    let mesh_costs = scene.meshes.iter().map(|mesh| {
        mesh.primitives.iter().fold(Cost::default(), |total, primitive| {
            let is_posed = !primitive.targets.is_empty() || !primitive.influences.is_empty();
            total.beside(Cost {
                depth: 0,
                visits: 0,
                placements: 1,
                triangles: primitive.geometry.triangle_count() as u64,
                posed_vertices: if is_posed { primitive.geometry.positions.len() as u64 } else { 0 },
                drawn: u64::from(!primitive.geometry.indices.is_empty()),
            })
        })
    });
    let mesh_costs: Vec<Cost> = mesh_costs.collect();
    let own_cost = |node: &Node| {
        let once = node.mesh.map_or_else(Cost::default, |mesh| mesh_costs[mesh]);
        let copies = node.instances.as_ref().map_or(1, Vec::len) as u64;
        Cost {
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
                    let below =
                        node.children.iter().filter_map(|&child| costs[child]).fold(own_cost(node), Cost::beside);
                    costs[*index] = Some(Cost { depth: below.depth + 1, ..below });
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
