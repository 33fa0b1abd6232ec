//! Gathers the placements of posed primitives into batches, and finds the box around them.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DMat3, DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::deform::Deformation;
use crate::pose::Pose;
use crate::tangents::{WithTangents, lacks_tangents, with_tangents};
use crate::visit::{Visit, narrowed, pick};
use crate::{
    Batch, BatchSource, Bounds, Geometry, Instance, InstanceSource, Material, MorphTarget, Primitive, Scene, Skin,
    StageError, TangentSpace, Tile, Topology, recentring, udim,
};

/// The corners that one stage may transform to tighten its bounds. Past it, turned instances count with
/// their boxes, which is looser but keeps a frame of a large scene quick.
const TIGHT_BOUNDS_BUDGET: usize = 12_000_000;

/// A node that draws a batch, once or at each of its instances.
#[derive(Clone, Copy)]
struct NodePlacement<'a> {
    node: usize,
    /// That of its first instance.
    id: u32,
    world_from_node: DAffine3,
    instances: &'a [Instance],
    topology: Topology,
}

/// A material of the scene, as one piece of a primitive is drawn with it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct DrawnMaterial {
    material: usize,
    is_backed: bool,
    tile: Option<Tile>,
}

/// All that decides a deformed geometry: the primitive's shape, the bits of the weights, the skin and the tangents.
type PoseKey = (*const Geometry, *const [MorphTarget], Vec<u32>, Option<usize>, Option<TangentSpace>);
/// The part of a geometry on one tile.
type PrimitivePiece = (Tile, Bounds, Arc<Geometry>);

/// A skin's joints, relative to `anchor` so that they keep their precision in f32.
struct Skeleton {
    anchor: DVec3,
    joints: Vec<Affine3A>,
}

pub(crate) struct Batches<'a> {
    scene: &'a Scene,
    pose: &'a Pose<'a>,
    variant: Option<usize>,
    batches: Vec<(Batch, Vec<NodePlacement<'a>>)>,
    by_content: FxHashMap<(*const Geometry, DrawnMaterial), usize>,
    materials: FxHashMap<DrawnMaterial, Arc<Material>>,
    /// Nodes that deform a primitive alike share the result, as instances.
    posed: FxHashMap<PoseKey, (Arc<Geometry>, Bounds)>,
    /// By geometry and material.
    pieces: FxHashMap<(*const Geometry, usize), Vec<PrimitivePiece>>,
    /// Primitives that share a geometry share its tangents too.
    tangents: FxHashMap<(*const Geometry, TangentSpace), Arc<WithTangents>>,
    bounds: FxHashMap<*const Geometry, Bounds>,
    skeletons: FxHashMap<usize, Arc<Skeleton>>,
    /// Filled when the first skin needs them, since a joint need not be in the chosen sub-scene.
    parents: Vec<Option<usize>>,
    world_from_nodes: FxHashMap<usize, DAffine3>,
}

impl<'a> Batches<'a> {
    pub fn new(scene: &'a Scene, pose: &'a Pose<'a>, variant: Option<usize>) -> Self {
        Self {
            scene,
            pose,
            variant,
            batches: Vec::new(),
            by_content: FxHashMap::default(),
            materials: FxHashMap::default(),
            posed: FxHashMap::default(),
            pieces: FxHashMap::default(),
            tangents: FxHashMap::default(),
            bounds: FxHashMap::default(),
            skeletons: FxHashMap::default(),
            parents: Vec::new(),
            world_from_nodes: FxHashMap::default(),
        }
    }

    pub fn add(&mut self, visit: &Visit, id: u32) -> Result<(), StageError> {
        let node = &self.scene.nodes[visit.node];
        let instances = node.drawn_instances();
        let Some(mesh) = node.mesh.filter(|_| !instances.is_empty()) else { return Ok(()) };
        let skeleton = node.skin.map(|skin| self.skeleton(skin)).transpose()?;
        for primitive in &pick(&self.scene.meshes, mesh, "mesh")?.primitives {
            if primitive.geometry.indices.is_empty() {
                continue;
            }
            let material_index = primitive.material_in(self.variant);
            let material = pick(&self.pose.materials, material_index, "material")?;
            let skeleton = skeleton.as_ref().filter(|s| !s.joints.is_empty() && !primitive.influences.is_empty());
            let deformation = Deformation {
                targets: &primitive.targets,
                weights: self.pose.weights(visit.node),
                influences: &primitive.influences,
                joints: skeleton.map_or(&[], |skeleton| &skeleton.joints),
            };
            let world_from_node = skeleton.map_or(visit.world_from_node, |s| DAffine3::from_translation(s.anchor));
            let placement = NodePlacement {
                node: visit.node,
                id,
                world_from_node,
                instances,
                topology: primitive.geometry.topology,
            };
            if placement.each().next().is_none() {
                continue;
            }
            let space = material.tangent_space().filter(|&space| lacks_tangents(&primitive.geometry, space));
            let (geometry, bounds) = self.posed(primitive, &deformation, skeleton.and(node.skin), space);
            let used = DrawnMaterial { material: material_index, is_backed: primitive.is_backed, tile: None };
            let Some(texture) = material.tiled_texture() else {
                self.place(geometry, bounds, used, placement);
                continue;
            };
            let pieces = self.pieces.entry((Arc::as_ptr(&geometry), material_index)).or_insert_with(|| {
                let boxed = |(tile, piece): (Tile, Geometry)| (tile, piece.bounds(), Arc::new(piece));
                udim::pieces(&geometry, texture).into_iter().map(boxed).collect()
            });
            for (tile, bounds, piece) in pieces.clone() {
                self.place(piece, bounds, DrawnMaterial { tile: Some(tile), ..used }, placement);
            }
        }
        Ok(())
    }

    fn place(&mut self, geometry: Arc<Geometry>, bounds: Bounds, used: DrawnMaterial, placement: NodePlacement<'a>) {
        let batch = *self.by_content.entry((Arc::as_ptr(&geometry), used)).or_insert_with(|| {
            let material = self.materials.entry(used).or_insert_with(|| {
                let mut material = self.pose.materials[used.material].clone();
                if used.is_backed {
                    Arc::make_mut(&mut material).double_sided = false;
                }
                used.tile.into_iter().for_each(|tile| Arc::make_mut(&mut material).keep_tile(tile));
                material
            });
            self.batches.push((Batch { geometry, bounds, material: material.clone(), instances: vec![] }, vec![]));
            self.batches.len() - 1
        });
        self.batches[batch].1.push(placement);
    }

    fn posed(
        &mut self,
        primitive: &Primitive,
        deformation: &Deformation,
        skin: Option<usize>,
        space: Option<TangentSpace>,
    ) -> (Arc<Geometry>, Bounds) {
        let rest = &primitive.geometry;
        if deformation.is_rest() {
            let shared = || *self.bounds.entry(Arc::as_ptr(rest)).or_insert_with(|| rest.bounds());
            let bounds = *primitive.derived().bounds.get_or_insert_with(shared);
            return (space.map_or_else(|| rest.clone(), |it| self.tangents(primitive, it).geometry.clone()), bounds);
        }
        let weights = deformation.weights.iter().take(primitive.targets.len()).map(|weight| weight.to_bits()).collect();
        let key = (Arc::as_ptr(rest), Arc::as_ptr(&primitive.targets), weights, skin, space);
        if let Some(known) = self.posed.get(&key) {
            return known.clone();
        }
        let posed = match space {
            None => Arc::new(deformation.apply(rest, None)),
            // Flat normals belong to the posed faces, so they cannot be carried over from the rest pose.
            Some(space) if rest.normals.is_empty() => with_tangents(&deformation.apply(rest, None), space).geometry,
            Some(space) => {
                let prepared = self.tangents(primitive, space);
                Arc::new(deformation.apply(&prepared.geometry, Some(&prepared.sources)))
            }
        };
        let bounds = posed.bounds();
        self.posed.entry(key).or_insert((posed, bounds)).clone()
    }

    fn tangents(&mut self, primitive: &Primitive, space: TangentSpace) -> Arc<WithTangents> {
        let mut derived = primitive.derived();
        let own = &mut derived.tangents[space.uv_set];
        let known = own.take().filter(|(known, _)| *known == space).map(|(_, tangents)| tangents);
        let shared = self.tangents.entry((Arc::as_ptr(&primitive.geometry), space));
        let shared =
            shared.or_insert_with(|| known.clone().unwrap_or_else(|| with_tangents(&primitive.geometry, space).into()));
        own.insert((space, known.unwrap_or_else(|| shared.clone()))).1.clone()
    }

    fn skeleton(&mut self, index: usize) -> Result<Arc<Skeleton>, StageError> {
        if let Some(known) = self.skeletons.get(&index) {
            return Ok(known.clone());
        }
        let Skin { joints, joint_from_mesh } = pick(&self.scene.skins, index, "skin")?;
        let mut posed = Vec::with_capacity(joints.len());
        for (at, &node) in joints.iter().enumerate() {
            posed.push(self.world_from_node(node)? * joint_from_mesh.get(at).copied().unwrap_or(DAffine3::IDENTITY));
        }
        let anchor = posed.first().map_or(DVec3::ZERO, |joint| joint.translation);
        let joints = posed.into_iter().map(|joint| narrowed(joint, anchor)).collect();
        Ok(self.skeletons.entry(index).or_insert(Arc::new(Skeleton { anchor, joints })).clone())
    }

    fn world_from_node(&mut self, node: usize) -> Result<DAffine3, StageError> {
        pick(&self.scene.nodes, node, "node")?;
        if self.parents.is_empty() {
            self.parents = self.scene.parents();
        }
        let (mut unknown, mut next) = (Vec::new(), Some(node));
        while let Some(ancestor) = next.filter(|ancestor| !self.world_from_nodes.contains_key(ancestor)) {
            if unknown.len() == self.parents.len() {
                return Err(StageError::Cycle(ancestor));
            }
            unknown.push(ancestor);
            next = self.parents[ancestor];
        }
        let mut world = next.map_or(DAffine3::IDENTITY, |known| self.world_from_nodes[&known]);
        for ancestor in unknown.into_iter().rev() {
            world *= self.pose.parent_from_node(ancestor);
            self.world_from_nodes.insert(ancestor, world);
        }
        Ok(world)
    }

    pub fn sources(&self) -> Vec<BatchSource> {
        let source = |(_, placements): &(Batch, Vec<NodePlacement>)| BatchSource {
            material: 0,
            instances: placements.iter().flat_map(NodePlacement::each).map(|it| it.0).collect(),
        };
        let mut sources: Vec<_> = self.batches.iter().map(source).collect();
        self.by_content.iter().for_each(|(&(_, used), &batch)| sources[batch].material = used.material);
        sources
    }

    /// The batches, what was subtracted from their positions, and the box around them.
    pub fn finish(self) -> Result<(Vec<Batch>, DVec3, Bounds), StageError> {
        let (mut min, mut max) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        for (batch, placements) in &self.batches {
            for (_, _, transform) in placements.iter().flat_map(NodePlacement::each) {
                let center = transform.transform_point3(batch.bounds.center().as_dvec3());
                let half =
                    transform.matrix3.abs() * (0.5 * (batch.bounds.max.as_dvec3() - batch.bounds.min.as_dvec3()));
                (min, max) = (min.min(center - half), max.max(center + half));
            }
        }
        let shift = recentring(min, max);
        let (mut batches, mut bounds, mut budget) = (Vec::new(), Bounds::EMPTY, TIGHT_BOUNDS_BUDGET);
        for (mut batch, placements) in self.batches {
            batch.instances.reserve_exact(placements.iter().map(|placement| placement.instances.len()).sum());
            for (source, instance, transform) in placements.iter().flat_map(NodePlacement::each) {
                let world_from_mesh = narrowed(transform, shift);
                let loose = batch.bounds.transformed(&world_from_mesh);
                if !world_from_mesh.is_finite() || !loose.size().is_finite() {
                    return Err(StageError::NotFinite(source.node as usize));
                }
                let Geometry { indices, positions, .. } = &*batch.geometry;
                if is_turned(&world_from_mesh) && bounds.union(loose) != bounds && indices.len() <= budget {
                    budget -= indices.len();
                    let points = indices.iter().map(|&index| Vec3::from(positions[index as usize]));
                    bounds = bounds.union(Bounds::around(points.map(|point| world_from_mesh.transform_point3(point))));
                } else {
                    bounds = bounds.union(loose);
                }
                batch.instances.push(Instance { world_from_mesh, ..*instance });
            }
            batches.push(batch);
        }
        Ok((batches, shift, bounds))
    }
}

impl NodePlacement<'_> {
    /// Without those that are hidden by a scale of 0.
    fn each(&self) -> impl Iterator<Item = (InstanceSource, &Instance, DAffine3)> {
        let world_from_mesh = |instance: &Instance| self.world_from_node * instance.world_from_mesh.as_daffine3();
        let source = |at: usize| InstanceSource { node: self.node as u32, id: self.id.saturating_add(at as u32) };
        let placed = self.instances.iter().enumerate().map(move |(at, it)| (source(at), it, world_from_mesh(it)));
        placed.filter(|(.., transform)| !collapses(transform, self.topology))
    }
}

/// Whether `transform` leaves a triangle no area, or puts all lines and points in one place.
fn collapses(transform: &DAffine3, topology: Topology) -> bool {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
    [DVec3::ZERO; 3] == if topology == Topology::Triangles { [x.cross(y), y.cross(z), z.cross(x)] } else { [x, y, z] }
}

/// Whether some axis lands between the world's, so that a transformed box is no longer tight.
fn is_turned(transform: &Affine3A) -> bool {
    let rows = transform.matrix3.transpose().abs();
    [rows.x_axis, rows.y_axis, rows.z_axis].iter().any(|row| row.element_sum() > 1.000_01 * row.max_element())
}
