//! The picture that a GPU draws, in stages. Each goes over bands of rows, on all threads.
//!
//! 1. `fragments` rasterises a band, and merges the samples that can be shaded as one.
//! 2. `occlusion` casts rays from a few of those, and filters what they find.
//! 3. `indirect` follows paths from a few more, for the light of other surfaces.
//! 4. `shading` sorts fragments into a queue for each material, and takes eight at a time through textures, lobes and
//!    shadow rays.
//! 5. `composite` lays them over one another, with a round for each layer of glass.

mod composite;
mod fragments;
mod glass;
mod indirect;
mod occlusion;
mod shading;

use fragments::{BandFragments, Merger};
use glam::{Vec2, Vec4};
use indirect::IndirectGrids;
use lustra_material::{Quantity, Shading};
use lustra_render::Frame;
use lustra_render::trace::{Table, Tracing, USUAL_CLAMP};
pub use occlusion::Patches;
use occlusion::{Gatherer, OcclusionMap};
use rayon::prelude::*;
use shading::Shader;

use crate::first_surface::draw_quantity;
use crate::lights::Lights;
use crate::sky::Sky;
use crate::trace::Tracer;
use crate::visibility::{BAND, VisibilityBuffer};
use crate::world::World;

const BOUNCES: Tracing =
    Tracing { seed: 0, clamp: Some(USUAL_CLAMP), lens: None, floor_albedo: glam::Vec3::ZERO, denoise: false };
/// A band with more fragments a pixel is rasterised again for shading, so that deep stacks of layers take little memory.
const MOST_KEPT: usize = 4;

/// `table` is for the indirect light, if the frame has that.
pub fn draw(world: &World, frame: &Frame, patches: Option<&Patches>, table: Option<&Table>) -> Vec<[f32; 4]> {
    let for_lobes = patches.filter(|_| frame.indirect && frame.is_occluded()).map_or(&[][..], |it| &it.whole);
    let (sky, lights) = (Sky::new(frame, for_lobes), Lights::new(frame));
    let (mut occlusion, mut indirect) = (None, None);
    let mut one_view = |jitter: &Vec2| {
        let visible = &VisibilityBuffer::new(world, &frame.view, frame.samples > 1, *jitter);
        if frame.quantity != Quantity::Light {
            return draw_quantity(visible, frame.quantity);
        }
        let (mut bands, shader) = (Vec::new(), Shader::new(frame, visible, &sky, &lights));
        if let Some(patches) = patches.filter(|_| occlusion.is_none()) {
            let map;
            (bands, map) = occlude(&shader, patches);
            indirect = table.map(|table| IndirectGrids::new(&Tracer { world, frame, table }, &map));
            occlusion = Some(map);
        }
        composite::draw(&Shader { occlusion: occlusion.as_ref(), indirect: indirect.as_ref(), ..shader }, bands)
    };
    let jitters = frame.jitters();
    let mut pixels = one_view(&jitters[0]);
    for more in jitters[1..].iter().map(one_view) {
        pixels.iter_mut().zip(more).for_each(|(sum, more)| *sum = (Vec4::from(*sum) + Vec4::from(more)).into());
    }
    if jitters.len() == 1 && frame.sky.is_none() {
        return pixels;
    }
    // Last, so that glass can tell the sky from what is near.
    let camera = lustra_render::RayGenerator::new(&frame.view);
    pixels.par_chunks_mut(frame.view.size.x as usize).enumerate().for_each(|(y, row)| {
        for (x, pixel) in row.iter_mut().enumerate() {
            let direction = camera.ray(Vec2::new(x as f32, y as f32) + 0.5).direction;
            *pixel = frame.over_sky(Vec4::from(*pixel) / jitters.len() as f32, direction).into();
        }
    });
    pixels
}

/// Also gives the fragments that it made on the way.
fn occlude(shader: &Shader, patches: &Patches) -> (Vec<Option<BandFragments>>, OcclusionMap) {
    let Shader { frame, visible, sky, .. } = *shader;
    let (world, size) = (visible.world, frame.view.size.as_usizevec2());
    let band = |merger: &mut Merger, index: usize| {
        let fragments = merger.band(shader, index);
        let guides = occlusion::guides(shader, &fragments);
        (Some(fragments).filter(|it| it.layered.len() <= MOST_KEPT * BAND * size.x), guides)
    };
    let (bands, guides) = (0..size.y.div_ceil(BAND)).into_par_iter().map_init(Merger::default, band).unzip();
    let gathers = frame.effort.gathers_bounce && frame.shading == Shading::Physical && !frame.indirect;
    // Its floor only catches a shadow.
    let table = gathers.then(|| Table::new(&Frame { ground: None, ..frame.clone() }, &world.bvh.placements, &BOUNCES));
    let tracer = table.as_ref().map(|table| Tracer { world, frame, table });
    (bands, OcclusionMap::new(&Gatherer { world, frame, sky, tracer: tracer.as_ref() }, patches, guides))
}
