//! A scene's nodes as the tree that glTF asks for: one parent each, no shear, no instances and nothing hidden.

use std::collections::BTreeSet;

use glam::{DAffine3, DMat3, DQuat, DVec3, Mat4};
use lustra_scene::{Code, NodePart, Scene, Target, Transform};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::glb::{Glb, numbers};
use crate::session::{Place, Session};

#[derive(Default)]
struct TreeNode {
    /// The scene's node whose name, camera and light it has.
    source: Option<usize>,
    /// The scene's node whose mesh it draws, and that mesh.
    drawn: Option<(usize, usize)>,
    transform: Transform,
    children: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Tree {
    nodes: Vec<TreeNode>,
    roots: Vec<usize>,
    /// The copies of each of the scene's nodes.
    pub copies: FxHashMap<usize, Vec<usize>>,
    /// For a node that comes and goes, the parents of its copies, whose scale does that.
    pub switches: FxHashMap<usize, Vec<usize>>,
}

impl Tree {
    pub fn of(scene: &mut Scene, session: &Session) -> Self {
        // Joints need a common root, and a root that moves cannot hold the origin.
        if scene.scenes.is_empty()
            || !scene.skins.is_empty()
            || (scene.origin != DVec3::ZERO && !scene.animations.is_empty())
        {
            scene.put_under(Transform::default());
        }
        let blinks = scene.animations.iter().flat_map(|it| &it.tracks).filter_map(|track| match track.target {
            Target::Node(node, NodePart::Visible) => Some(node),
            _ => None,
        });
        let (blinks, mut tree) = (blinks.collect::<FxHashSet<usize>>(), Self::default());
        let roots = &scene.scenes[scene.default_scene].roots;
        let mut pending: Vec<_> = roots.iter().rev().map(|&root| (root, None, true)).collect();
        while let Some((index, mut parent, is_shown)) = pending.pop() {
            let node = &scene.nodes[index];
            let is_shown = is_shown && (node.visible || blinks.contains(&index));
            if blinks.contains(&index) {
                let scale = DAffine3::from_scale(DVec3::splat(f64::from(node.visible)));
                let switch = tree.add(parent, Transform::Matrix(scale));
                tree.switches.entry(index).or_default().push(switch);
                parent = Some(switch);
            }
            let own = tree.add(parent, node.transform);
            tree.copies.entry(index).or_default().push(own);
            tree.nodes[own].source = is_shown.then_some(index);
            match (node.mesh.map(|mesh| (index, mesh)), &node.instances) {
                (Some(_), _) if !is_shown => {
                    session.report(Code::Interpreted, Place::Model, "a hidden mesh is left out")
                }
                (drawn, None) => tree.nodes[own].drawn = drawn,
                (drawn, Some(instances)) => {
                    for instance in instances {
                        let copy = tree.add(Some(own), Transform::Matrix(instance.world_from_mesh.as_daffine3()));
                        tree.nodes[copy].drawn = drawn;
                    }
                }
            }
            pending.extend(node.children.iter().rev().map(|&child| (child, Some(own), is_shown)));
        }
        for &root in &tree.roots {
            let (translation, rotation, scale) = tree.nodes[root].transform.parts();
            tree.nodes[root].transform = Transform::Trs { translation: translation + scene.origin, rotation, scale };
        }
        tree
    }

    /// Adds a node, or two if it takes that many, and gives the lower.
    fn add(&mut self, mut parent: Option<usize>, transform: Transform) -> usize {
        let (outer, inner) = match transform {
            Transform::Matrix(matrix) => without_shear(matrix),
            parts => (parts, None),
        };
        for transform in [outer].into_iter().chain(inner) {
            let index = self.nodes.len();
            parent.replace(index).map_or(&mut self.roots, |parent| &mut self.nodes[parent].children).push(index);
            self.nodes.push(TreeNode { transform, ..TreeNode::default() });
        }
        self.nodes.len() - 1
    }

    pub fn meshes(&self) -> BTreeSet<usize> {
        self.nodes.iter().filter_map(|node| Some(node.drawn?.1)).collect()
    }

    /// `meshes` has the place in the file of each of the scene's.
    pub fn write(&self, scene: &Scene, meshes: &[Option<usize>], glb: &mut Glb) {
        let mut skins = FxHashMap::default();
        for node in &self.nodes {
            let mut json = placement(node.transform);
            if !node.children.is_empty() {
                json["children"] = node.children.clone().into();
            }
            if let Some(source) = node.source.map(|source| &scene.nodes[source]) {
                json["name"] = source.name.as_str().into();
                source.camera.into_iter().for_each(|camera| json["camera"] = camera.into());
                source
                    .light
                    .into_iter()
                    .for_each(|light| json["extensions"][super::optics::LIGHTS] = json!({"light": light}));
            }
            if let Some((source, mesh)) =
                node.drawn.and_then(|(source, mesh)| Some((&scene.nodes[source], meshes[mesh]?)))
            {
                json["mesh"] = mesh.into();
                if !source.weights.is_empty() {
                    json["weights"] = numbers(&source.weights);
                }
                if let Some(skin) = source.skin {
                    json["skin"] =
                        (*skins.entry(skin).or_insert_with(|| self.write_skin(&scene.skins[skin], glb))).into();
                }
            }
            glb.push("nodes", json);
        }
        let roots = if self.roots.is_empty() { json!({}) } else { json!({"nodes": self.roots}) };
        glb.json["scene"] = glb.push("scenes", roots).into();
    }

    fn write_skin(&self, skin: &lustra_scene::Skin, glb: &mut Glb) -> usize {
        let matrix = |at: usize| Mat4::from(skin.joint_from_mesh.get(at).unwrap_or(&DAffine3::IDENTITY).as_affine3a());
        let matrices: Vec<f32> = (0..skin.joints.len()).flat_map(|at| matrix(at).to_cols_array()).collect();
        let joints: Vec<usize> =
            skin.joints.iter().map(|joint| self.copies.get(joint).map_or(0, |copies| copies[0])).collect();
        let accessor = glb.floats(&matrices, 16);
        glb.push("skins", json!({"joints": joints, "inverseBindMatrices": accessor}))
    }
}

pub(super) fn placement(transform: Transform) -> Value {
    let ((translation, rotation, scale), mut json) = (transform.parts(), json!({}));
    if translation != DVec3::ZERO {
        json["translation"] = translation.to_array().into();
    }
    if rotation != DQuat::IDENTITY {
        json["rotation"] = rotation.to_array().map(|number| number.clamp(-1.0, 1.0)).into();
    }
    if scale != DVec3::ONE {
        json["scale"] = scale.to_array().into();
    }
    json
}

/// `matrix` as a translation, rotation and scale, and if it shears a rotation that comes before those: its singular
/// value decomposition, by Hestenes's one-sided Jacobi method.
fn without_shear(matrix: DAffine3) -> (Transform, Option<Transform>) {
    let (mut square, mut turn) = (matrix.matrix3, DMat3::IDENTITY);
    for (a, b) in [(0, 1), (1, 2), (2, 0)].into_iter().cycle().take(30) {
        let (first, second) = (square.col(a), square.col(b));
        if first.dot(second).abs() > 1e-6 * first.length() * second.length() {
            let angle = 0.5 * (2.0 * first.dot(second)).atan2(first.length_squared() - second.length_squared());
            let step = DMat3::from_axis_angle(DVec3::AXES[a].cross(DVec3::AXES[b]), angle);
            (square, turn) = (square * step, turn * step);
        }
    }
    let (translation, rotation, scale) = Transform::Matrix(DAffine3 { matrix3: square, ..matrix }).parts();
    let inner =
        Transform::Trs { translation: DVec3::ZERO, rotation: DQuat::from_mat3(&turn.transpose()), scale: DVec3::ONE };
    (Transform::Trs { translation, rotation, scale }, (turn != DMat3::IDENTITY).then_some(inner))
}
