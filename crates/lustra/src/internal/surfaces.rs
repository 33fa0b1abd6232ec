//! What lies under each pixel, as numbers. The CPU finds it, so it is the same whatever draws the colours.

use glam::{UVec2, Vec3};
use lustra_cpu::FirstSurface;
use lustra_scene::{Batch, Topology};

use crate::plan::Plan;
use crate::warp::Warp;
use crate::{Error, Scene, Settings};

/// The nearest visible surface under the centre of a pixel.
#[derive(Clone, Copy, Debug)]
pub struct Surface {
    /// Along the view axis, or through a panoramic lens along the ray.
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
        let plan = Plan::new(scene, &plain, settings.size)?;
        let (frame, cpu) = (&plan.frame, self.0.get_or_insert_with(lustra_cpu::Renderer::default));
        let nodes: Vec<usize> = objects(scene).map(|(node, _)| node).collect();
        let describe = |FirstSurface { depth, normal, base_color, roughness, metallic, batch, instance }| {
            let source = &frame.stage.sources[batch as usize];
            let node = source.node_of(instance as usize);
            let (object, material) = (nodes.partition_point(|&other| other < node) as u32, source.material as u32);
            Surface { depth, normal, base_color, roughness, metallic, object, material }
        };
        let found = match &plan.warp {
            Some(warp) => through_lens(cpu, &plan, warp, scene)?,
            None => cpu.first_surfaces(frame).map_err(Error::cpu)?,
        };
        Ok(found.into_iter().map(|surface| surface.map(describe)).collect())
    }
}

fn through_lens(
    cpu: &mut lustra_cpu::Renderer,
    plan: &Plan,
    warp: &Warp,
    scene: &Scene,
) -> Result<Vec<Option<FirstSurface>>, Error> {
    let (batches, width) = (&plan.frame.stage.batches, plan.frame.view.size.x);
    let mut found = cpu.first_surfaces_along(&plan.frame, &|place| warp.direction(place)).map_err(Error::cpu)?;
    // Rays miss points and lines, so those come from the nearest pixel of a pinhole picture.
    let is_stroke = |batch: &Batch| batch.geometry.topology != Topology::Triangles;
    let faces = if batches.iter().any(is_stroke) { warp.faces(1.0) } else { return Ok(found) };
    let pictures = plan.frames_of(&faces, scene)?.into_iter().map(|frame| cpu.first_surfaces(&frame));
    let pictures = pictures.collect::<Result<Vec<_>, _>>().map_err(Error::cpu)?;
    for (index, nearest) in (0..).zip(&mut found) {
        let direction = warp.direction(UVec2::new(index % width, index / width).as_vec2() + 0.5);
        let Some((face, at, depth_in_face)) = direction.and_then(|it| warp.locate(&faces, it)) else { continue };
        let seen = pictures[face][at.y as usize * faces[face].size.x as usize + at.x as usize];
        let stroke = seen.filter(|it| is_stroke(&batches[it.batch as usize]));
        *nearest = stroke.map(|it| FirstSurface { depth: it.depth / depth_in_face, ..it }).or(*nearest);
    }
    Ok(found)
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
