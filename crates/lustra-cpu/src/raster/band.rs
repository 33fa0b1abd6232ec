//! The hits at every sample of a few rows.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec4};
use lustra_scene::Topology;
use lustra_shading::{MULTISAMPLES, View};

use super::{Bins, Projector, strokes, triangles};
use crate::bvh::Hit;
use crate::world::{Cover, Hits, World, lies_on_top, reach_of};

const SAMPLES: usize = MULTISAMPLES as usize;

/// One thread's buffers, which it fills with band after band.
#[derive(Default)]
pub struct Band {
    pub rows: Range<u32>,
    width: usize,
    /// For each sample of each pixel, the depth beyond which nothing shows; `f32::MAX` if it has no solid hit.
    reaches: Vec<Vec4>,
    solids: Vec<[Hit; SAMPLES]>,
    /// One more than the place in `layers` of each sample's latest hit that hides a part, or 0 for none.
    heads: Vec<[u32; SAMPLES]>,
    /// Each with the head before it.
    layers: Vec<(Hit, u32)>,
}

/// A band while it is drawn into.
pub struct Canvas<'a, C> {
    pub band: &'a mut Band,
    pub view: &'a View,
    /// The places of the samples in a pixel.
    pub offsets: &'a [Vec2],
    /// Judges a hit at a sample of a pixel.
    pub cover: C,
}

impl Band {
    #[inline]
    fn place(&self, pixel: UVec2) -> usize {
        (pixel.y - self.rows.start) as usize * self.width + pixel.x as usize
    }

    #[inline]
    pub(super) fn reaches(&self, pixel: UVec2) -> Vec4 {
        self.reaches[self.place(pixel)]
    }

    /// The hit at each sample of `pixel` and a bit for each that has one, unless something see-through is there.
    #[inline]
    pub fn only_solids(&self, pixel: UVec2) -> Option<(&[Hit; SAMPLES], u8)> {
        let place = self.place(pixel);
        (self.heads[place] == [0; SAMPLES])
            .then(|| (&self.solids[place], self.reaches[place].cmplt(Vec4::MAX).bitmask() as u8))
    }

    /// Adds the hits of one sample to `hits`, and sorts them.
    #[inline]
    pub fn add_hits(&self, pixel: UVec2, sample: usize, hits: &mut Hits) {
        let place = self.place(pixel);
        if self.reaches[place][sample] < f32::MAX {
            hits.add(self.solids[place][sample], Cover::All);
        }
        let mut link = self.heads[place][sample];
        while let Some(&(hit, before)) = link.checked_sub(1).map(|index| &self.layers[index as usize]) {
            hits.add(hit, Cover::Part);
            link = before;
        }
        hits.sort();
    }
}

impl<C: Fn(&Hit, UVec2, usize) -> Cover> Canvas<'_, C> {
    /// Replaces the band with number `index` of `bins`.
    pub fn draw(&mut self, world: &World, bins: &Bins, index: usize) {
        let (band, top) = (&mut *self.band, index as u32 * bins.height);
        (band.rows, band.width) = (top..self.view.size.y.min(top + bins.height), self.view.size.x as usize);
        let pixels = band.width * band.rows.len();
        band.reaches.clear();
        band.reaches.resize(pixels, Vec4::MAX);
        band.heads.clear();
        band.heads.resize(pixels, [0; SAMPLES]);
        band.solids.resize(pixels, Default::default());
        band.layers.clear();
        for run in bins.bands[index].chunk_by(|a, b| a.0 == b.0) {
            let projector = Projector::new(world, self.view, run[0].0);
            for &(placement, primitive) in run {
                let (corners, hit) =
                    (projector.corners(primitive), Hit { placement, primitive, front: true, ..Hit::default() });
                match projector.geometry.topology {
                    Topology::Triangles => triangles::draw(self, &projector, corners, hit),
                    Topology::Lines => strokes::draw_line(self, [corners[0], corners[1]], hit),
                    Topology::Points => strokes::draw_point(self, corners[0], hit),
                }
            }
        }
    }

    /// Returns the depth beyond which nothing shows at that sample any more.
    #[inline]
    pub fn add(&mut self, pixel: UVec2, sample: usize, hit: Hit) -> f32 {
        let (place, band) = (self.band.place(pixel), &mut *self.band);
        let reach = &mut band.reaches[place][sample];
        if hit.distance <= *reach {
            let (solid, head) = (&mut band.solids[place][sample], &mut band.heads[place][sample]);
            match (self.cover)(&hit, pixel, sample) {
                Cover::All if *reach == f32::MAX || lies_on_top(&hit, solid) => {
                    (*solid, *reach) = (hit, reach_of(&hit))
                }
                Cover::Part => {
                    band.layers.push((hit, *head));
                    *head = band.layers.len() as u32;
                }
                _ => {}
            }
        }
        *reach
    }
}
