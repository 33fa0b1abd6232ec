//! The channels that are shares of a pixel: an anti-aliased mask, and the floor's shadow.

use glam::{Mat4, Vec2};
use lustra_cpu::Search;
use lustra_render::{Frame, View};

use crate::channels::first_surfaces;
use crate::error::no_such;
use crate::named::matches;
use crate::plan::Plan;
use crate::warp::Warp;
use crate::{Error, Scene, Settings};

/// They lie on a lattice in which each has a row and a column of its own.
const SAMPLES: u32 = 16;

/// Of the parts or materials that `settings` name.
pub(crate) fn coverage(
    cpu: &mut lustra_cpu::Renderer,
    plan: &Plan,
    scene: &Scene,
    settings: &Settings,
) -> Result<Vec<f32>, Error> {
    let pattern = settings.coverage_of.as_deref().unwrap_or("*");
    let (parts, materials) = (scene.part_nodes(pattern).unwrap_or_default(), &scene.inner.materials);
    if pattern != "*" && parts.is_empty() && !materials.iter().any(|it| matches(pattern, &it.name)) {
        let names = scene.mesh_nodes().map(|(node, _)| scene.name_of(node)).chain(materials.iter().map(|it| &*it.name));
        return Err(no_such("part or material", pattern, &names.collect::<Vec<_>>()));
    }
    let counts = |source: &lustra_scene::BatchSource| {
        let is_named = parts.is_empty() && matches(pattern, &materials[source.material].name);
        source.instances.iter().map(|it| is_named || parts.contains(&(it.node as usize))).collect()
    };
    let (counted, view): (Vec<Vec<bool>>, _) = (plan.frame.stage.sources.iter().map(counts).collect(), plan.frame.view);
    let mut sums = vec![0.0; view.size.as_usizevec2().element_product()];
    for index in 0..SAMPLES {
        let offset = (Vec2::new(index as f32, (7 * index % SAMPLES) as f32) + 0.5) / SAMPLES as f32 - 0.5;
        let shift = Mat4::from_translation((2.0 * offset / view.size.as_vec2()).extend(0.0));
        let view = View { clip_from_view: shift * view.clip_from_view, ..view };
        let warp = settings.camera.distortion.map(|distortion| Warp::new(&view, distortion));
        let shifted = Plan { frame: Frame { view, ..plan.frame.clone() }, warp, ..*plan };
        let search = Search { reads_materials: false, passes_glass: settings.see_through_glass };
        let seen = first_surfaces(cpu, shifted, scene, search)?()
            .map(|it| it.is_some_and(|it| counted[it.batch as usize][it.instance as usize]));
        sums.iter_mut().zip(seen).for_each(|(sum, is_seen)| *sum += f32::from(is_seen) / SAMPLES as f32);
    }
    Ok(sums)
}

/// The alpha of the floor's shadow, for blending in display space.
pub(crate) fn shadow(cpu: &mut lustra_cpu::Renderer, scene: &Scene, settings: &Settings) -> Result<Vec<f32>, Error> {
    let (frames, assembly) = Plan::of_shadow(scene, settings)?.frames(scene)?;
    let pictures = frames.iter().map(|frame| cpu.render(frame)).collect::<Result<_, _>>().map_err(Error::cpu)?;
    Ok(assembly.picture(pictures, true).pixels.iter().map(|pixel| pixel[3]).collect())
}
