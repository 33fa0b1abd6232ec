//! From fragments to their colours, eight of one material at a time; the counterpart of the GPU's `shade.wgsl`.

mod floor;
mod lighting;
mod points;
mod shadows;
mod surface;
mod taps;

use glam::{Vec2, Vec4};
use lustra_material::lanes;
use lustra_material::wide::{LANES, Simd, Wide, fill, vectorized, within};
use lustra_render::Frame;
use points::Points;
use surface::{Footprints, Reader};

use super::fragments::Fragment;
use super::glass::Backdrop;
use super::indirect::IndirectGrids;
use super::occlusion::OcclusionMap;
use crate::bvh::Traverser;
use crate::lights::Lights;
use crate::raster::SAMPLES;
use crate::sky::Sky;
use crate::visibility::VisibilityBuffer;

/// All that shading reads.
#[derive(Clone, Copy)]
pub struct Shader<'a> {
    pub frame: &'a Frame,
    pub visible: &'a VisibilityBuffer<'a>,
    pub sky: &'a Sky<'a>,
    pub lights: &'a Lights,
    pub occlusion: Option<&'a OcclusionMap>,
    pub indirect: Option<&'a IndirectGrids>,
    /// For each set of samples, their middle in the pixel.
    pub middles: [[f32; 2]; 1 << SAMPLES],
}

impl<'a> Shader<'a> {
    pub fn new(frame: &'a Frame, visible: &'a VisibilityBuffer, sky: &'a Sky, lights: &'a Lights) -> Self {
        let shader = Self { frame, visible, sky, lights, occlusion: None, indirect: None, middles: [[0.0; 2]; _] };
        let middle =
            |samples: usize| shader.offsets_of(samples as u8).sum::<Vec2>() / samples.count_ones().max(1) as f32;
        Self { middles: std::array::from_fn(|samples| middle(samples).into()), ..shader }
    }

    pub fn casts_shadows(&self) -> bool {
        self.frame.shadows && !self.lights.is_empty()
    }

    pub fn all_samples(&self) -> u8 {
        (1 << self.visible.offsets.len()) - 1
    }

    fn offsets_of(&self, samples: u8) -> impl Iterator<Item = Vec2> {
        (0..).zip(&self.visible.offsets).filter(move |(bit, _)| samples >> bit & 1 != 0).map(|(_, offset)| *offset)
    }

    #[inline]
    fn middle(&self, samples: u8) -> &[f32; 2] {
        &self.middles[usize::from(samples) % (1 << SAMPLES)]
    }

    /// Where the hit of `fragment` shows in the picture.
    #[inline]
    pub fn position(&self, fragment: &Fragment) -> Vec2 {
        fragment.pixel.as_vec2() + Vec2::from(*self.middle(fragment.samples & !fragment.borrowed))
    }
}

/// The fragments that one thread is about to shade.
pub struct Queue<'a> {
    /// Each one's batch, once it is sorted, and its place in the list that it is shaded from.
    waiting: Vec<(u32, u32)>,
    traverser: Traverser<'a>,
}

impl<'a> Queue<'a> {
    pub fn new(shader: &Shader<'a>) -> Self {
        Self { waiting: Vec::new(), traverser: shader.visible.world.traverser() }
    }

    pub fn extend(&mut self, places: impl Iterator<Item = usize>) {
        self.waiting.extend(places.map(|at| (0, at as u32)));
    }

    /// Empties it. `take` gets each place in `fragments` with its premultiplied colour. Glass needs the `backdrop`.
    pub fn shade(
        &mut self,
        shader: &Shader,
        fragments: &[Fragment],
        backdrop: Option<&Backdrop>,
        take: &mut dyn FnMut(usize, Vec4),
    ) {
        let (Self { waiting, traverser }, world) = (self, shader.visible.world);
        if world.materials.len() > 1 {
            for (batch, at) in waiting.iter_mut() {
                *batch = world.bvh.placements[fragments[*at as usize].hit.placement as usize].batch;
            }
            waiting.sort_by_key(|(batch, _)| *batch);
        }
        for alike in waiting.chunk_by(|a, b| a.0 == b.0) {
            let job = Job { shader, fragments, alike, backdrop };
            vectorized!(world.level, simd => job.run(simd, traverser, take));
        }
        waiting.clear();
    }
}

/// The part of a queue that is of one batch.
struct Job<'a> {
    shader: &'a Shader<'a>,
    fragments: &'a [Fragment],
    alike: &'a [(u32, u32)],
    backdrop: Option<&'a Backdrop>,
}

impl Job<'_> {
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, traverser: &mut Traverser, take: &mut dyn FnMut(usize, Vec4)) {
        let (shader, batch) = (self.shader, self.alike[0].0 as usize);
        let material = &shader.visible.world.materials[batch];
        let mut reader = Reader::new(simd, material, fill(simd, material.factors));
        // Texels are on their way for one eight while the eight before are shaded.
        let (mut eights, mut turns) =
            (self.alike.chunks(LANES), [(None, Footprints::new()), (None, Footprints::new())]);
        for turn in 0..=eights.len() {
            let (next, footprints) = &mut turns[turn % 2];
            if let Some(eight) = eights.next() {
                // Spare lanes repeat the last.
                let fragments = lanes!(|lane| &self.fragments[eight[lane.min(eight.len() - 1)].1 as usize]);
                let (_, points) = next.insert((eight, Points::new(simd, shader, batch, fragments, eight.len())));
                within!(simd, footprints.find(material, points));
            }
            let (Some((eight, points)), footprints) = &turns[1 - turn % 2] else { continue };
            let surface = reader.surface(points, footprints);
            let colors = lighting::color(shader, traverser, material, points, &surface, self.backdrop);
            for (lane, &(_, at)) in eight.iter().enumerate() {
                take(at as usize, colors.lane(lane));
            }
        }
    }
}
