//! Staging, through the crate's public interface.

mod animation;
mod shape;
mod staging;

use std::sync::Arc;

use glam::Vec3;
use lustra_scene::{Geometry, Material, Mesh, Node, Primitive, Scene};

/// A unit square in the XY plane that shows an image upright from +Z.
fn square() -> Geometry {
    let mut square = Geometry {
        indices: vec![0, 1, 2, 0, 2, 3],
        positions: vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]],
        normals: vec![[0.0, 0.0, 1.0]; 4],
        ..Geometry::default()
    };
    square.uvs[0] = vec![[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
    square
}

/// One node that draws `geometry`.
fn scene_of(geometry: Geometry) -> Scene {
    Scene {
        nodes: vec![Node { mesh: Some(0), ..Node::default() }],
        meshes: vec![Mesh { primitives: vec![Primitive::new(Arc::new(geometry), 0)], ..Mesh::default() }],
        materials: vec![Arc::new(Material::default())],
        ..Scene::default()
    }
}

#[track_caller]
fn assert_near(seen: impl Into<Vec3>, due: impl Into<Vec3>) {
    let (seen, due) = (seen.into(), due.into());
    assert!(seen.abs_diff_eq(due, 1e-5), "{seen} is not {due}");
}
