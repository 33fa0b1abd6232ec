//! Putting one scene into another.

use glam::DAffine3;

use crate::visit::pick;
use crate::{Animation, Node, Scene, Selection, StageError, SubScene, Target, Transform};

impl Scene {
    /// Only what `selection` shows: one sub-scene, one variant and, if it is posed, that pose with no animation.
    fn narrowed(&self, selection: &Selection) -> Result<Self, StageError> {
        let (pose, mut own) = (self.pose(selection)?, self.clone());
        own.scenes = vec![SubScene { name: String::new(), roots: self.roots(selection)? }];
        for primitive in own.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
            (primitive.material, primitive.variants) = (primitive.material_in(selection.variant), Vec::new());
        }
        if selection.time.is_some() || selection.animation.is_some() {
            for (index, node) in own.nodes.iter_mut().enumerate() {
                node.transform = Transform::Matrix(pose.parent_from_node(index));
                (node.visible, node.weights) = (pose.is_visible(index), pose.weights(index).to_vec());
            }
            (own.materials, own.lights, own.cameras) = (pose.materials, pose.lights, pose.cameras);
            own.animations.clear();
        }
        Ok(own)
    }

    /// Adds what `selection` shows of `other`, in metres with +Y up, and gives the node above it all, which is the last
    /// and has no parent. The first animations of the two become one.
    pub fn append(&mut self, other: &Self, selection: &Selection) -> Result<usize, StageError> {
        let mut other = other.narrowed(selection)?;
        other.make_upright(other.up, other.metres_per_unit.unwrap_or(1.0));
        other.put_under(Transform::Matrix(DAffine3::from_translation(other.origin)));
        let root = pick(&other.scenes, 0, "scene")?.roots[0];
        let (nodes, meshes, materials) = (self.nodes.len(), self.meshes.len(), self.materials.len());
        let (lights, cameras, skins) = (self.lights.len(), self.cameras.len(), self.skins.len());
        for node in &mut other.nodes {
            node.children.iter_mut().for_each(|child| *child += nodes);
            let held = [
                (&mut node.mesh, meshes),
                (&mut node.light, lights),
                (&mut node.camera, cameras),
                (&mut node.skin, skins),
            ];
            held.into_iter().for_each(|(index, offset)| *index = index.map(|index| index + offset));
        }
        other.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives).for_each(|it| it.material += materials);
        other.skins.iter_mut().flat_map(|skin| &mut skin.joints).for_each(|joint| *joint += nodes);
        for track in other.animations.iter_mut().flat_map(|animation| &mut animation.tracks) {
            match &mut track.target {
                Target::Node(index, _) => *index += nodes,
                Target::MeshWeights(index) => *index += meshes,
                Target::Material(index, _) => *index += materials,
                Target::Light(index, _) => *index += lights,
                Target::Camera(index) => *index += cameras,
            }
        }
        // Otherwise every node without a parent would show, those of its other sub-scenes too.
        if self.scenes.is_empty() {
            self.scenes.push(SubScene { name: String::new(), roots: self.parentless_nodes() });
        }
        let mut animations = other.animations.into_iter();
        if let Some(Animation { tracks, .. }) = self.animations.first_mut() {
            tracks.extend(animations.next().into_iter().flat_map(|first| first.tracks));
        }
        self.animations.extend(animations);
        self.nodes.extend(other.nodes);
        self.meshes.extend(other.meshes);
        self.materials.extend(other.materials);
        self.lights.extend(other.lights);
        self.cameras.extend(other.cameras);
        self.skins.extend(other.skins);
        self.nodes.push(Node { children: vec![nodes + root], ..Node::default() });
        Ok(self.nodes.len() - 1)
    }
}
