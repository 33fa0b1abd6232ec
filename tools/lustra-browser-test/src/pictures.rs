//! The pictures that are drawn both natively and in the browser.

use lustra::*;

const BANDS: &str = "
    fn vertex(given: Vertex) -> Vertex { var v = given; v.position.y *= v.instance_data.x; return v; }
    fn surface(f: Fragment, given: Surface) -> Surface {
        var s = given;
        s.base_color *= 0.6 + 0.4 * sin(9.0 * f.position.y);
        s.roughness = 0.4;
        return s;
    }";

/// Pyramids of many colours and heights, in one draw call and with a custom shader.
fn pyramids() -> Result<Scene, Error> {
    let corners = vec![[0.0, 1.0, 0.0], [-0.4, 0.0, 0.4], [0.4, 0.0, 0.4], [0.4, 0.0, -0.4], [-0.4, 0.0, -0.4]];
    let place = |index: u8| {
        let (x, z) = (f32::from(index % 6), f32::from(index / 6));
        Instance::at([x, 0.0, z]).color([x / 5.0, 0.5, z / 3.0, 1.0]).data([0.5 + 0.1 * (x + z), 0.0, 0.0, 0.0])
    };
    let mut scene = Scene::new();
    let material = scene.add_material(Material::new("bands").with_shader(Shader::v1(BANDS)?.reach(0.3)?));
    let mesh = scene.add_mesh(Mesh::triangles(corners, vec![0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1])?, material)?;
    scene.add_node(Node::new().mesh(mesh).instances((0..24).map(place).collect()))?;
    Ok(scene)
}

/// A floor that only a glowing wall lights, and a mirror that shows both.
fn periscope() -> Result<Scene, Error> {
    let mut scene = Scene::new();
    let faces = [
        ([[-1.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [-1.0, 0.0, -1.0]], 0.0, Property::Roughness, 1.0),
        ([[-1.0, 0.0, 1.0], [-1.0, 0.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, 1.0, 1.0]], 0.0, Property::Emissive, 1.0),
        ([[-1.0, 0.0, -1.0], [1.0, 0.0, -1.0], [1.0, 1.0, -1.0], [-1.0, 1.0, -1.0]], 1.0, Property::Roughness, 0.0),
    ];
    for (corners, metallic, property, value) in faces {
        let material = scene.add_material(
            Material::new("face")
                .with(Property::BaseColor, 0.6)?
                .with(Property::Metallic, metallic)?
                .with(property, value)?,
        );
        let mesh = scene.add_mesh(Mesh::triangles(corners.to_vec(), vec![0, 1, 2, 0, 2, 3])?, material)?;
        scene.add_node(Node::new().mesh(mesh))?;
    }
    Ok(scene)
}

/// Each with its file's name. `load` reads a model of the showcase.
pub fn all(load: impl Fn(&str) -> Result<Scene, Error>) -> Result<Vec<(String, Scene, Settings)>, Error> {
    let base = Settings::new().size(192, 112).quality(Quality::Interactive).background(Background::Srgb([60; 3]));
    let mut pictures = Vec::new();
    for (name, scene) in
        [("showcase", load("showcase.obj")?), ("layers", load("layers.gltf")?), ("instanced-custom", pyramids()?)]
    {
        for shading in [Shading::Physical, Shading::Stylized] {
            for pipeline in [Pipeline::Forward, Pipeline::Deferred] {
                let name = format!("{name}-{shading:?}-{pipeline:?}.png").to_lowercase();
                pictures.push((name, scene.clone(), base.clone().shading(shading).pipeline(pipeline)));
            }
        }
    }
    let bouncing = base.clone().size(64, 40).quality(Quality::Standard);
    pictures.push(("traced-indirect.png".to_owned(), periscope()?, bouncing.environment(Environment::none())));
    pictures.push(("traced.png".to_owned(), load("showcase.obj")?, base.size(64, 40).path_trace(4).denoise(true)));
    Ok(pictures)
}
