//! Builds a field of instanced pyramids with a light, draws it deferred from a view matrix, then edits its material.
//!
//!     cargo run --release --example build_scene

use lustra::{Camera, Instance, Light, Material, Mesh, Node, Pipeline, Property, Renderer, Scene, Settings};

fn main() -> Result<(), lustra::Error> {
    let corners = vec![[-0.4, 0.0, 0.4], [0.4, 0.0, 0.4], [0.4, 0.0, -0.4], [-0.4, 0.0, -0.4], [0.0, 0.8, 0.0]];
    let pyramid = Mesh::triangles(corners, vec![0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4])?;
    let instance = |i: u8| {
        let (x, z) = (f32::from(i % 7), f32::from(i / 7));
        Instance::at([x - 3.0, 0.0, z - 3.0]).color([x / 6.0, 0.3, z / 6.0, 1.0])
    };

    let mut scene = Scene::new();
    let paint = Material::new("paint").with(Property::Roughness, 0.4)?;
    let paint_id = scene.add_material(paint.clone());
    let mesh = scene.add_mesh(pyramid, paint_id)?;
    scene.add_node(Node::new().mesh(mesh).instances((0..49).map(instance).collect()))?;
    scene.add_node(Node::new().at([0.5, 1.5, 0.5]).light(Light::point(8.0).range(6.0)))?;

    // Tipped 37° downwards, 17 units from the origin.
    let view = [[1.0, 0.0, 0.0, 0.0], [0.0, 0.8, 0.6, 0.0], [0.0, -0.6, 0.8, 0.0], [0.0, 0.0, -17.0, 1.0]];
    let settings = Settings::new().size(480, 360).camera(Camera::new().view_matrix(view)).pipeline(Pipeline::Deferred);
    let mut renderer = Renderer::new()?;
    renderer.render(&scene, &settings)?.save("pyramids.png")?;

    scene.set_material(paint_id, paint.with(Property::Metallic, 1.0)?)?;
    renderer.render(&scene, &settings)?.save("pyramids-metal.png")?;
    Ok(())
}
