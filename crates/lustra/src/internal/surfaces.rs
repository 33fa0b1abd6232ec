//! What lies under each pixel, as numbers. The CPU finds it, so it is the same whatever draws the colours.

use glam::Vec3;
use lustra_cpu::FirstSurface;

use crate::plan::Plan;
use crate::{Error, Scene, Settings};

/// The nearest visible surface under the centre of a pixel.
#[derive(Clone, Copy, Debug)]
pub struct Surface {
    /// Along the view axis.
    pub depth: f32,
    /// In the file's own coordinates.
    pub normal: Vec3,
    /// Linear.
    pub base_color: Vec3,
    pub roughness: f32,
    pub metallic: f32,
    /// A place in [`object_names`].
    pub object: u32,
    /// A place in [`Scene::materials`].
    pub material: u32,
}

/// Finds surfaces, and keeps what it has prepared of a scene for the next view of it.
#[derive(Default)]
pub struct Surveyor(Option<lustra_cpu::Renderer>);

impl Surveyor {
    /// Top row first.
    pub fn surfaces(&mut self, scene: &Scene, settings: &Settings) -> Result<Vec<Option<Surface>>, Error> {
        let plain = settings.clone().shading(crate::Shading::Physical).environment(crate::Environment::none());
        let frame = Plan::new(scene, &plain, settings.size)?.frame;
        let nodes: Vec<usize> = objects(scene).map(|(node, _)| node).collect();
        let describe = |FirstSurface { depth, normal, base_color, roughness, metallic, batch, instance }| {
            let source = &frame.stage.sources[batch as usize];
            let node = source.node_of(instance as usize);
            let (object, material) = (nodes.partition_point(|&other| other < node) as u32, source.material as u32);
            Surface { depth, normal, base_color, roughness, metallic, object, material }
        };
        let found =
            self.0.get_or_insert_with(lustra_cpu::Renderer::default).first_surfaces(&frame).map_err(Error::cpu)?;
        Ok(found.into_iter().map(|surface| surface.map(describe)).collect())
    }
}

/// The name of each node that has a mesh, or else that of its mesh.
pub fn object_names(scene: &Scene) -> Vec<String> {
    objects(scene).map(|(_, name)| name.to_owned()).collect()
}

fn objects(scene: &Scene) -> impl Iterator<Item = (usize, &str)> {
    scene.inner.nodes.iter().enumerate().filter_map(|(index, node)| {
        let mesh = scene.inner.meshes.get(node.mesh?)?;
        Some((index, if node.name.is_empty() { &mesh.name } else { &node.name }.as_str()))
    })
}
