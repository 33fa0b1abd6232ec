//! Places in a scene.

use glam::{Affine3A, Mat4, Vec3, Vec4};

use crate::error::{all_amounts, require};
use crate::{Error, Light, Matrix, MeshId, NodeId};

/// A place in a scene that may hold a mesh and a light. Its values are checked when it is added.
#[derive(Clone, Debug)]
#[must_use]
pub struct Node {
    pub(crate) name: String,
    pub(crate) transform: Matrix,
    pub(crate) parent: Option<NodeId>,
    pub(crate) mesh: Option<MeshId>,
    pub(crate) light: Option<Light>,
    pub(crate) instances: Option<Vec<Instance>>,
}

impl Default for Node {
    fn default() -> Self {
        Self {
            name: String::new(),
            transform: Mat4::IDENTITY.to_cols_array_2d(),
            parent: None,
            mesh: None,
            light: None,
            instances: None,
        }
    }
}

impl Node {
    /// An empty node at the origin.
    pub fn new() -> Self {
        Self::default()
    }

    /// Its name, for [`Scene::find_node`](crate::Scene::find_node).
    pub fn name(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// The affine map from its space to its parent's.
    pub fn transform(self, transform: Matrix) -> Self {
        Self { transform, ..self }
    }

    /// Moves it to `position` in its parent's space.
    pub fn at(mut self, [x, y, z]: [f32; 3]) -> Self {
        self.transform[3] = [x, y, z, 1.0];
        self
    }

    /// Turns it so that its −Z, along which a light shines, points along `direction`.
    pub fn facing(mut self, direction: [f32; 3]) -> Self {
        let back = -Vec3::from(direction).normalize();
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        self.transform[..3].copy_from_slice(&[right, back.cross(right), back].map(|axis| axis.extend(0.0).to_array()));
        self
    }

    /// The node that it moves with.
    pub fn parent(self, parent: NodeId) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// What it draws. Nodes that share a mesh are drawn in one call.
    pub fn mesh(self, mesh: MeshId) -> Self {
        Self { mesh: Some(mesh), ..self }
    }

    /// What it shines.
    pub fn light(self, light: Light) -> Self {
        Self { light: Some(light), ..self }
    }

    /// Draws its mesh once for each of `instances`, within its own space.
    pub fn instances(self, instances: Vec<Instance>) -> Self {
        Self { instances: Some(instances), ..self }
    }
}

/// One of many placements of a mesh.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Instance {
    transform: Matrix,
    color: [f32; 4],
    data: [f32; 4],
}

impl Instance {
    /// A placement by an affine map, which may mirror.
    pub fn new(transform: Matrix) -> Self {
        Self { transform, color: [1.0; 4], data: [0.0; 4] }
    }

    /// A placement at `position`.
    pub fn at(position: [f32; 3]) -> Self {
        Self::new(Mat4::from_translation(position.into()).to_cols_array_2d())
    }

    /// A colour and alpha that multiply the material's.
    pub fn color(self, color: [f32; 4]) -> Self {
        Self { color, ..self }
    }

    /// Four numbers for a custom shader. Without one, the first three are added to the emission.
    pub fn data(self, data: [f32; 4]) -> Self {
        Self { data, ..self }
    }

    pub(crate) fn checked(&self) -> Result<lustra_scene::Instance, Error> {
        require(
            all_amounts(&self.color) && Vec4::from(self.data).is_finite(),
            "an instance's colour and data must be finite, and its colour not negative",
        )?;
        Ok(lustra_scene::Instance {
            world_from_mesh: affine(self.transform)?,
            color: self.color.into(),
            data: self.data.into(),
        })
    }
}

pub(crate) fn affine(matrix: Matrix) -> Result<Affine3A, Error> {
    let matrix = Mat4::from_cols_array_2d(&matrix);
    let holds = matrix.is_finite() && matrix.row(3).abs_diff_eq(Vec4::W, 1e-4);
    require(holds, "a transform must be finite and affine, given as columns with the translation in the last")?;
    Ok(Affine3A::from_mat4(matrix))
}
