//! What the ids of a picture stand for: objects, and instances.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat4};
use serde_json::{Value, json};

use crate::json::{SCHEMA, line};
use crate::{Channels, Error, NodeId, Scene};

/// One instance: a node's mesh, or one of the [`Instance`](crate::Instance)s of that.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    id: u32,
    object_id: u32,
    node: usize,
    file_from_mesh: DAffine3,
}

impl Placement {
    /// Its number in [`Channels::instance_id`], which is the same at every moment and in every variant.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// The number in [`Channels::object_id`] of what it is a part of.
    pub fn object_id(&self) -> u32 {
        self.object_id
    }

    /// The node that holds its mesh.
    pub fn node(&self) -> NodeId {
        NodeId(self.node)
    }

    /// The map from its mesh to the file's own coordinates, as columns. A skinned mesh follows its joints instead.
    pub fn transform(&self) -> [[f64; 4]; 4] {
        DMat4::from(self.file_from_mesh).to_cols_array_2d()
    }
}

/// Where in a picture an object or an instance shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelBox {
    id: u32,
    edges: [u32; 4],
    pixels: u64,
}

impl PixelBox {
    /// That of the object or the instance.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Its first column and row, and one past its last of each.
    pub fn edges(&self) -> [u32; 4] {
        self.edges
    }

    /// How many pixels show it.
    pub fn pixels(&self) -> u64 {
        self.pixels
    }
}

/// The nodes that have a mesh, but for a model that was added whole, which is one object.
pub(crate) struct Objects {
    /// The node of each.
    nodes: Vec<usize>,
    /// For each node its object's id, or 0.
    pub ids: Vec<u32>,
}

pub(crate) fn rows(transform: DAffine3) -> Value {
    json!(DMat4::from(transform).transpose().to_cols_array_2d())
}

impl Scene {
    pub(crate) fn objects(&self) -> Objects {
        let (mut nodes, mut ids, mut added) = (Vec::new(), Vec::new(), self.added.iter().peekable());
        while let Some(node) = self.inner.nodes.get(ids.len()) {
            let whole = added.next_if(|range| range.start == ids.len()).map(|range| range.end);
            let end = whole.or(node.mesh.map(|_| ids.len() + 1));
            nodes.extend(end.map(|end| end - 1));
            ids.resize(end.unwrap_or(ids.len() + 1), if end.is_some() { nodes.len() as u32 } else { 0 });
        }
        Objects { nodes, ids }
    }

    pub(crate) fn name_of(&self, node: usize) -> &str {
        let node = &self.inner.nodes[node];
        node.mesh.filter(|_| node.name.is_empty()).map_or(&node.name, |mesh| &self.inner.meshes[mesh].name)
    }

    /// The name of each object: a model that was [added](Self::add_scene), or any other node that has a mesh. One without a
    /// name has its mesh's.
    pub fn object_names(&self) -> Vec<String> {
        self.objects().nodes.into_iter().map(|node| self.name_of(node).to_owned()).collect()
    }

    /// The number in [`Channels::object_id`] of the object that `node` is, or is a part of.
    pub fn object_id(&self, node: NodeId) -> Option<u32> {
        self.objects().ids.get(node.0).copied().filter(|&id| id > 0)
    }

    /// Every instance in its present pose, hidden ones too, in the order of their ids.
    pub fn placements(&self) -> Result<Vec<Placement>, Error> {
        let (ids, mut all) = (self.objects().ids, Vec::new());
        for (node, file_from_node) in self.node_poses(|node| self.inner.nodes[node].mesh.is_some())? {
            for instance in self.inner.nodes[node].drawn_instances() {
                let file_from_mesh = file_from_node * instance.world_from_mesh.as_daffine3();
                all.push(Placement { id: all.len() as u32 + 1, object_id: ids[node], node, file_from_mesh });
            }
        }
        Ok(all)
    }

    fn node_poses(&self, is_wanted: impl Fn(usize) -> bool) -> Result<Vec<(usize, DAffine3)>, Error> {
        self.inner.node_poses(&self.selection, is_wanted).map_err(Error::invalid)
    }

    /// The [`placements`](Self::placements) as JSON, as `transforms.json` has them.
    pub fn placements_to_json(&self) -> Result<String, Error> {
        Ok(line(&self.placements()?.iter().map(|it| self.describe(it)).collect()))
    }

    pub(crate) fn describe(&self, Placement { id, object_id, node, file_from_mesh }: &Placement) -> Value {
        json!({"id": id, "object_id": object_id, "node": self.name_of(*node), "transform_matrix": rows(*file_from_mesh)})
    }
}

impl Channels {
    /// Around what shows of each object, in the order of their ids.
    pub fn object_boxes(&self) -> Vec<PixelBox> {
        boxes(&self.object_id(), self.size()[0])
    }

    /// The same of each instance.
    pub fn instance_boxes(&self) -> Vec<PixelBox> {
        boxes(&self.instance_id(), self.size()[0])
    }

    /// Both as JSON, with the names and matrices that they have in `scene`, which these channels must be of. It is the file
    /// of `lustra render --channel boxes`.
    pub fn boxes_to_json(&self, scene: &Scene) -> Result<String, Error> {
        let (objects, placements) = (scene.objects(), scene.placements()?);
        let is_object = |node: usize| objects.nodes.binary_search(&node).is_ok();
        let poses: BTreeMap<_, _> = scene.node_poses(is_object)?.into_iter().rev().collect();
        let with_box = |mut label: Value, own: &PixelBox| {
            (label["box"], label["pixels"]) = (json!(own.edges), own.pixels.into());
            label
        };
        let object = |own: &PixelBox| {
            let node = *objects.nodes.get(own.id as usize - 1)?;
            let label =
                json!({"id": own.id, "name": scene.name_of(node), "transform_matrix": rows(*poses.get(&node)?)});
            Some(with_box(label, own))
        };
        let instance = |own: &PixelBox| Some(with_box(scene.describe(placements.get(own.id as usize - 1)?), own));
        let objects: Option<Value> = self.object_boxes().iter().map(object).collect();
        let instances: Option<Value> = self.instance_boxes().iter().map(instance).collect();
        let (objects, instances) =
            objects.zip(instances).ok_or_else(|| Error::invalid("the channels are of another scene"))?;
        Ok(line(&json!({"schema": SCHEMA, "objects": objects, "instances": instances})))
    }
}

fn boxes(ids: &[u32], width: u32) -> Vec<PixelBox> {
    let mut boxes = BTreeMap::new();
    for (y, row) in (0..).zip(ids.chunks(width as usize)) {
        let mut end = 0;
        for run in row.chunk_by(|a, b| a == b) {
            let (id, start) = (run[0], end);
            end += run.len() as u32;
            let own = boxes.entry(id).or_insert(PixelBox { id, edges: [start, y, end, y], pixels: 0 });
            own.edges = [own.edges[0].min(start), own.edges[1], own.edges[2].max(end), y + 1];
            own.pixels += run.len() as u64;
        }
    }
    boxes.into_values().filter(|own| own.id > 0).collect()
}
