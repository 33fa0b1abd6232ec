//! The hits at every sample of a few rows.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec4};
use lustra_render::{MULTISAMPLES, View};

use super::RowBins;
use super::bins::PrimitiveRun;
use crate::bvh::Hit;
use crate::world::{Coverage, Hits, lies_on_top, reach_of};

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
pub struct BandTarget<'a, C> {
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

    /// Whether nothing was drawn at `pixel`.
    #[inline]
    pub fn is_empty(&self, pixel: UVec2) -> bool {
        self.only_solids(pixel).is_some_and(|(_, covered)| covered == 0)
    }

    /// Whether all of `run` lies behind what is drawn.
    pub(super) fn hides(&self, run: &PrimitiveRun) -> bool {
        let ([first, last], nearest) = (run.pixels, Vec4::splat(0.9999 * run.nearest));
        (first.y.max(self.rows.start)..self.rows.end.min(last.y + 1)).all(|y| {
            let row = &self.reaches[self.place(first.with_y(y))..=self.place(last.with_y(y))];
            row.iter().all(|reaches| reaches.cmplt(nearest).all())
        })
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
            hits.add(self.solids[place][sample], Coverage::All);
        }
        let mut link = self.heads[place][sample];
        while let Some(&(hit, before)) = link.checked_sub(1).map(|index| &self.layers[index as usize]) {
            hits.add(hit, Coverage::Part);
            link = before;
        }
        hits.sort();
    }
}

impl<C: Fn(&Hit, UVec2, usize) -> Coverage> BandTarget<'_, C> {
    /// Empties the band, and makes it number `index` of `bins`.
    pub(super) fn clear(&mut self, bins: &RowBins, index: usize) {
        let (band, top) = (&mut *self.band, index as u32 * bins.height);
        (band.rows, band.width) = (top..self.view.size.y.min(top + bins.height), self.view.size.x as usize);
        let pixels = band.width * band.rows.len();
        band.reaches.clear();
        band.reaches.resize(pixels, Vec4::MAX);
        band.heads.clear();
        band.heads.resize(pixels, [0; SAMPLES]);
        band.solids.resize(pixels, Default::default());
        band.layers.clear();
    }

    /// Returns the depth beyond which nothing shows at that sample any more.
    #[inline]
    pub fn add(&mut self, pixel: UVec2, sample: usize, hit: Hit) -> f32 {
        self.add_as(false, pixel, sample, hit)
    }

    /// The same. A hit that `is_opaque` needs no judging.
    #[inline(always)]
    pub(super) fn add_as(&mut self, is_opaque: bool, pixel: UVec2, sample: usize, hit: Hit) -> f32 {
        let (place, band) = (self.band.place(pixel), &mut *self.band);
        let reach = &mut band.reaches[place][sample];
        if hit.distance <= *reach {
            let (solid, head) = (&mut band.solids[place][sample], &mut band.heads[place][sample]);
            match if is_opaque { Coverage::All } else { (self.cover)(&hit, pixel, sample) } {
                Coverage::All if *reach == f32::MAX || lies_on_top(&hit, solid) => {
                    (*solid, *reach) = (hit, reach_of(&hit))
                }
                Coverage::Part => {
                    band.layers.push((hit, *head));
                    *head = band.layers.len() as u32;
                }
                _ => {}
            }
        }
        *reach
    }
}
