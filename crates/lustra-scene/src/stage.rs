//! A scene posed and flattened: all that a back end sees.

use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3, Vec4};

use crate::{Bounds, Camera, Geometry, Light, Material};

/// What to draw, in world space.
#[derive(Clone, Debug, Default)]
pub struct Stage {
    /// Where world space has its origin, in the file's own coordinates. It is zero unless the model lies so
    /// far out that 32-bit floats would lose its shape.
    pub origin: DVec3,
    /// One for each pair of geometry and material, in the order of first use. None is empty.
    pub batches: Vec<Batch>,
    /// Where in the scene each batch comes from.
    pub sources: Vec<BatchSource>,
    /// The visible lights.
    pub lights: Vec<PlacedLight>,
    /// The cameras, in the order of the file's camera list; one that several nodes use comes once for each.
    pub cameras: Vec<PlacedCamera>,
    /// The box around the vertices of every instance. In a huge scene, turned instances count with their boxes.
    pub bounds: Bounds,
}

/// Every place at which one geometry is drawn with one material.
#[derive(Clone, Debug)]
pub struct Batch {
    /// Skinned and morphed, and with tangents if the material needs them and it has normals and coordinates.
    pub geometry: Arc<Geometry>,
    /// The box around the geometry, in mesh units.
    pub bounds: Bounds,
    /// Animated, and of the chosen variant.
    pub material: Arc<Material>,
    /// Where it is drawn.
    pub instances: Vec<Instance>,
}

/// The places in a scene's lists that a [`Batch`] was made from.
#[derive(Clone, Debug)]
pub struct BatchSource {
    /// Its material.
    pub material: usize,
    /// One for each of its instances.
    pub instances: Vec<InstanceSource>,
}

/// Where in a scene an [`Instance`] comes from.
#[derive(Clone, Copy, Debug)]
pub struct InstanceSource {
    /// The node that draws it.
    pub node: u32,
    /// Its number from 1 among all that the walk through the scene meets, hidden ones too.
    pub id: u32,
}

/// One placement of a geometry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// Finite. A negative determinant reverses the winding.
    pub world_from_mesh: Affine3A,
    /// Linear colour and straight alpha, which multiply the material's.
    pub color: Vec4,
    /// Free for a custom shader; built-in shading adds its RGB to the emission.
    pub data: Vec4,
}

impl Default for Instance {
    fn default() -> Self {
        Self { world_from_mesh: Affine3A::IDENTITY, color: Vec4::ONE, data: Vec4::ZERO }
    }
}

/// A light in world space.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedLight {
    /// The light, animated.
    pub light: Light,
    /// Where it is.
    pub position: Vec3,
    /// The unit direction in which its light travels.
    pub direction: Vec3,
}

/// A camera in world space.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedCamera {
    /// Its place in the file's camera list.
    pub index: usize,
    /// The name of its node, or empty.
    pub node_name: String,
    /// The camera, animated.
    pub camera: Camera,
    /// Rigid: the node's scale is removed.
    pub world_from_view: Affine3A,
}

impl Stage {
    /// The triangles that are drawn, counting every instance.
    pub fn triangle_count(&self) -> u64 {
        self.batches.iter().map(|batch| batch.geometry.triangle_count() as u64 * batch.instances.len() as u64).sum()
    }
}
