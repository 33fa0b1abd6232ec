//! The picture that a GPU draws.

mod fragment;
mod fragments;
mod gather;
mod glass;
mod occlusion;
mod patches;
mod shade;
mod sparse;

use fragment::Fragment;
use fragments::{Merger, OPEN_ROUND};
use glam::{UVec2, Vec2, Vec4};
use glass::Backdrop;
use lustra_material::{Quantity, Shading};
use lustra_render::Frame;
use lustra_render::trace::{Table, Tracing, USUAL_CLAMP};
use occlusion::OcclusionMap;
pub use patches::Patches;
use rayon::prelude::*;
use shade::PixelShader;

use crate::bvh::Traverser;
use crate::first_surface::draw_quantity;
use crate::lights::Lights;
use crate::raster::Band;
use crate::sky::Sky;
use crate::trace::Tracer;
use crate::visibility::{BAND, VisibilityBuffer};
use crate::world::World;

const BOUNCES: Tracing =
    Tracing { seed: 0, clamp: Some(USUAL_CLAMP), lens: None, floor_albedo: glam::Vec3::ZERO, denoise: false };

pub fn draw(world: &World, frame: &Frame, patches: Option<&Patches>) -> Vec<[f32; 4]> {
    let (sky, lights) = (Sky::new(frame), Lights::new(frame));
    let occlusion = patches.map(|patches| {
        let gathers = frame.effort.gathers_bounce && frame.shading == Shading::Physical;
        // Its floor only catches a shadow.
        let table =
            gathers.then(|| Table::new(&Frame { ground: None, ..frame.clone() }, &world.bvh.placements, &BOUNCES));
        let tracer = table.as_ref().map(|table| Tracer { world, frame, table });
        OcclusionMap::new(world, frame, &sky, patches, tracer.as_ref())
    });
    let one_view = |jitter: &Vec2| {
        let visible = VisibilityBuffer::new(world, &frame.view, frame.samples > 1, *jitter);
        match frame.quantity {
            Quantity::Light => draw_light(&PixelShader::new(frame, &visible, &sky, &lights, occlusion.as_ref())),
            quantity => draw_quantity(&visible, quantity),
        }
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

/// The pixels of one band that wait for the picture behind their glass.
#[derive(Default)]
struct Waiting {
    /// Each with the floor's shadow there, and its number of fragments.
    pixels: Vec<(UVec2, f32, usize)>,
    fragments: Vec<Fragment>,
}

/// All that has no glass behind it is drawn first. Then each round draws one layer of glass, the farthest first,
/// which looks into the picture so far.
fn draw_light(shader: &PixelShader) -> Vec<[f32; 4]> {
    let size = shader.frame.view.size;
    let (width, world) = (size.x as usize, shader.visible.world);
    let mut pixels = vec![[0.0; 4]; width * size.y as usize];
    let place = |pixel: UVec2| pixel.y as usize % BAND * width + pixel.x as usize;

    let first_round = |band: &mut Band, (index, rows): (usize, &mut [[f32; 4]])| {
        let (mut traverser, mut merger, mut waiting) = (world.traverser(), Merger::default(), Waiting::default());
        shader.visible.fill(band, index, shader.visible.cover());
        for pixel in (0..size.x).flat_map(|x| band.rows.clone().map(move |y| UVec2::new(x, y))) {
            if shader.frame.ground.is_none() && band.is_empty(pixel) {
                continue;
            }
            let (fragments, is_covered) = merger.fragments(shader, band, pixel);
            let floor = if is_covered { 0.0 } else { shader.floor(&mut traverser, pixel) };
            if fragments.is_empty() {
                rows[place(pixel)][3] = floor;
                continue;
            }
            rows[place(pixel)] = composite(shader, &mut traverser, pixel, fragments, floor, OPEN_ROUND, None).into();
            if fragments.iter().any(|fragment| fragment.round != OPEN_ROUND) {
                waiting.pixels.push((pixel, floor, fragments.len()));
                waiting.fragments.extend_from_slice(fragments);
            }
        }
        waiting
    };
    let mut waiting: Vec<Waiting> =
        pixels.par_chunks_mut(BAND * width).enumerate().with_max_len(4).map_init(Band::default, first_round).collect();

    let rounds = waiting.iter().flat_map(|band| &band.fragments).map(|fragment| fragment.round);
    let Some(deepest) = rounds.filter(|round| *round != OPEN_ROUND).max() else { return pixels };
    for round in (0..=deepest).rev() {
        let backdrop = Backdrop::new(&pixels, size);
        pixels.par_chunks_mut(BAND * width).zip(&mut waiting).for_each(|(rows, waiting)| {
            let (mut traverser, mut rest) = (world.traverser(), &mut waiting.fragments[..]);
            for &(pixel, floor, count) in &waiting.pixels {
                let fragments = rest.split_off_mut(..count).unwrap_or_default();
                rows[place(pixel)] =
                    composite(shader, &mut traverser, pixel, fragments, floor, round, Some(&backdrop)).into();
            }
        });
    }
    pixels
}

/// Shades the fragments of `round`, and lays them and those of earlier rounds over the floor's shadow.
#[inline]
fn composite(
    shader: &PixelShader,
    traverser: &mut Traverser,
    pixel: UVec2,
    fragments: &mut [Fragment],
    floor: f32,
    round: u8,
    backdrop: Option<&Backdrop>,
) -> Vec4 {
    // The share of each sample that is still open.
    let (mut open, mut color) = (fragments::lanes(shader.all_samples()), Vec4::ZERO);
    let samples = shader.visible.offsets.len() as f32;
    for fragment in fragments.iter_mut().filter(|fragment| fragment.round >= round) {
        let reached = open * fragments::lanes(fragment.samples);
        if reached.max_element() <= 0.0 {
            continue;
        }
        if fragment.round == round {
            fragment.color = shader.shade(traverser, pixel, fragment, backdrop);
        }
        color += fragment.color * reached.element_sum();
        open -= reached * fragment.color.w;
    }
    (color / samples).with_w(1.0 - open.element_sum() / samples * (1.0 - floor))
}
