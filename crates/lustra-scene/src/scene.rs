//! The node tree, and the lists that its nodes point into.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};

use crate::{Animation, Axis, Camera, Instance, Light, Material, Mesh};

/// What a file says. Every `usize` in it is a place in one of these lists.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// Every node, of all sub-scenes.
    pub nodes: Vec<Node>,
    /// What nodes draw.
    pub meshes: Vec<Mesh>,
    /// What primitives are drawn with.
    pub materials: Vec<Arc<Material>>,
    /// What nodes shine.
    pub lights: Vec<Light>,
    /// What nodes look through.
    pub cameras: Vec<Camera>,
    /// What nodes bend their meshes with.
    pub skins: Vec<Skin>,
    /// Alternative sets of root nodes. Without any, every node that has no parent is a root.
    pub scenes: Vec<SubScene>,
    /// The sub-scene that is shown unless another is chosen.
    pub default_scene: usize,
    /// The names of the material variants.
    pub variants: Vec<String>,
    /// The animations, of which one plays at a time.
    pub animations: Vec<Animation>,
    /// Where the roots stand in the file's own coordinates; an importer has subtracted it from the positions.
    pub origin: DVec3,
    /// The axis that the file calls up.
    pub up: Axis,
    /// `None` if the file states no unit.
    pub metres_per_unit: Option<f64>,
}

/// One set of root nodes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SubScene {
    /// The name in the file, or empty.
    pub name: String,
    /// The nodes at the top.
    pub roots: Vec<usize>,
}

/// A place in the tree. A node with several parents is drawn once under each.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// The name in the file, or empty.
    pub name: String,
    /// From this node's space to its parent's.
    pub transform: Transform,
    /// The nodes that move with it.
    pub children: Vec<usize>,
    /// What it draws.
    pub mesh: Option<usize>,
    /// What it shines.
    pub light: Option<usize>,
    /// What it looks through.
    pub camera: Option<usize>,
    /// With a skin, the joints place the mesh and the node's own transform does not.
    pub skin: Option<usize>,
    /// Morph weights; when empty, the mesh's own apply.
    pub weights: Vec<f32>,
    /// A hidden node hides the meshes and lights below it as well. Cameras stay.
    pub visible: bool,
    /// Draws the mesh once for each, with `world_from_mesh` leading to this node's space.
    pub instances: Option<Vec<Instance>>,
}

impl Node {
    /// Where within it its mesh is drawn.
    pub fn drawn_instances(&self) -> &[Instance] {
        const ONCE: &[Instance] =
            &[Instance { world_from_mesh: glam::Affine3A::IDENTITY, color: glam::Vec4::ONE, data: glam::Vec4::ZERO }];
        self.instances.as_deref().unwrap_or(ONCE)
    }
}

impl Default for Node {
    fn default() -> Self {
        Self {
            name: String::new(),
            transform: Transform::default(),
            children: Vec::new(),
            mesh: None,
            light: None,
            camera: None,
            skin: None,
            weights: Vec::new(),
            visible: true,
            instances: None,
        }
    }
}

/// A node's place within its parent, in f64 so that far-off placements keep their detail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transform {
    /// Any affine map.
    Matrix(DAffine3),
    /// Scale, then rotation, then translation.
    Trs {
        /// Applied last.
        translation: DVec3,
        /// A unit quaternion.
        rotation: DQuat,
        /// Applied first.
        scale: DVec3,
    },
}

impl Default for Transform {
    fn default() -> Self {
        Self::Trs { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }
}

impl Transform {
    /// The transform as one affine map.
    pub fn matrix(&self) -> DAffine3 {
        match *self {
            Self::Matrix(matrix) => matrix,
            Self::Trs { translation, rotation, scale } => {
                DAffine3::from_scale_rotation_translation(scale, rotation, translation)
            }
        }
    }

    /// Its translation, rotation and scale. A matrix loses its shear, and a collapsed one its rotation.
    pub fn parts(&self) -> (DVec3, DQuat, DVec3) {
        match *self {
            Self::Trs { translation, rotation, scale } => (translation, rotation, scale),
            Self::Matrix(matrix) if matrix.matrix3.determinant().is_normal() => {
                let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
                (translation, rotation.normalize(), scale)
            }
            Self::Matrix(DAffine3 { matrix3: axes, translation }) => {
                let scale = DVec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
                (translation, DQuat::IDENTITY, scale)
            }
        }
    }
}

/// The nodes that bend a mesh.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// The node of each joint.
    pub joints: Vec<usize>,
    /// The inverse bind matrix of each joint; those missing at the end are the identity.
    pub joint_from_mesh: Vec<DAffine3>,
}

impl Scene {
    /// The nodes that are no node's child.
    pub fn parentless_nodes(&self) -> Vec<usize> {
        let parents = self.parents();
        (0..parents.len()).filter(|&node| parents[node].is_none()).collect()
    }

    /// The first parent of each node.
    pub(crate) fn parents(&self) -> Vec<Option<usize>> {
        let mut parents = vec![None; self.nodes.len()];
        for (parent, node) in self.nodes.iter().enumerate() {
            for &child in &node.children {
                if let Some(slot) = parents.get_mut(child) {
                    slot.get_or_insert(parent);
                }
            }
        }
        parents
    }
}

/// The point to subtract from everything in this box before it is rounded to f32: its centre if it lies far
/// out for its size, else zero.
pub fn recentring(min: DVec3, max: DVec3) -> DVec3 {
    // At this many sizes from the origin, a coordinate has spent 6 of its 24 bits on the distance.
    const FAR: f64 = 64.0;
    let center = 0.5 * min + 0.5 * max;
    if center.is_finite() && center.abs().max_element() > FAR * (max - min).max_element() {
        center
    } else {
        DVec3::ZERO
    }
}
