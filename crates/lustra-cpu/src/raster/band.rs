//! The hits at every sample of a few rows.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec4};
use lustra_material::wide::{Bool, Bytes, F32, LANES, Simd, SimdBase, SimdFrom, SimdMask, U32};
use lustra_render::{COPLANAR, MULTISAMPLES, View};

use super::RowBins;
use super::bins::PrimitiveRun;
use crate::bvh::Hit;
use crate::world::{Coverage, Hits, lies_on_top, reach_of};

pub const SAMPLES: usize = MULTISAMPLES as usize;
/// Marks the placement of a hit on a front face.
pub const FRONT: u32 = 1 << 31;
/// The depth of a sample with no solid hit.
pub const EMPTY: f32 = f32::INFINITY;

/// The solid hits at eight samples in two rows: those of one column, or with one sample a pixel those of four.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Block {
    barycentrics: [[f32; LANES]; 2],
    placements: [u32; LANES],
    primitives: [u32; LANES],
}

/// Those of one pixel.
pub struct Solids<'a> {
    pub distances: Vec4,
    pub barycentrics: [Vec4; 2],
    /// With [`FRONT`].
    pub placements: &'a [u32; SAMPLES],
    pub primitives: &'a [u32; SAMPLES],
}

/// One thread's buffers, which it fills with band after band.
#[derive(Default)]
pub struct Band {
    pub rows: Range<u32>,
    columns: u32,
    /// The blocks across, and the logarithm of the columns in one.
    width: usize,
    shift: u32,
    /// For each block, the depths of its solid hits.
    distances: Vec<[f32; LANES]>,
    blocks: Vec<Block>,
    /// One more than the place in `layers` of each sample's latest hit that hides a part, or 0 for none. It is empty
    /// while `layers` is.
    heads: Vec<[u32; LANES]>,
    /// Each with the head before it.
    layers: Vec<(Hit, u32)>,
}

/// Judges a hit at a sample of a pixel.
pub type Judge<'a> = &'a dyn Fn(&Hit, UVec2, usize) -> Coverage;

/// A band while it is drawn into.
pub struct BandTarget<'a> {
    pub band: &'a mut Band,
    pub view: &'a View,
    /// The places of the samples in a pixel.
    pub offsets: &'a [Vec2],
    pub cover: Judge<'a>,
}

impl Band {
    /// The block of `pixel`, and the lane of its first sample.
    #[inline]
    pub(super) fn place(&self, pixel: UVec2) -> (usize, usize) {
        let (row, block) = ((pixel.y - self.rows.start) as usize, pixel.x >> self.shift);
        (row / 2 * self.width + block as usize, row % 2 * SAMPLES + (pixel.x - (block << self.shift)) as usize)
    }

    #[inline(always)]
    pub(super) fn distances<S: Simd>(&self, simd: S, block: usize) -> F32<S> {
        F32::simd_from(simd, self.distances[block])
    }

    /// Puts the hits of an opaque triangle into the lanes of `mask`.
    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, simd: S, at: usize, mask: Bool<S>, numbers: [F32<S>; 3], ids: [U32<S>; 2]) {
        let (block, [distances, second, third], [placements, primitives]) = (&mut self.blocks[at], numbers, ids);
        // Or the compiler makes masked stores of this, which take AMD's processors longer than all the rest.
        let mask = std::hint::black_box(mask.to_vector().bitcast::<U32<S>>());
        macro_rules! store {
            ($($new:ident: $type:ident => $place:expr),+) => {
                $(let old: U32<S> = $type::simd_from(simd, $place).bitcast();
                $place = (old ^ ((old ^ $new.bitcast::<U32<S>>()) & mask)).bitcast::<$type<S>>().to_array();)+
            };
        }
        store!(
            distances: F32 => self.distances[at], second: F32 => block.barycentrics[0], third: F32 => block.barycentrics[1],
            placements: U32 => block.placements, primitives: U32 => block.primitives
        );
    }

    /// Whether all of `run` lies behind what is drawn.
    #[inline]
    pub(super) fn hides(&self, run: &PrimitiveRun) -> bool {
        let ([first, last], nearest) = (run.pixels, Vec4::splat(0.9999 * run.nearest / (1.0 + COPLANAR)));
        (first.y.max(self.rows.start)..self.rows.end.min(last.y + 1)).all(|y| {
            let ((start, lane), (end, _)) = (self.place(first.with_y(y)), self.place(last.with_y(y)));
            let (row, half) = (&self.distances[start..=end], lane / SAMPLES);
            row.iter().all(|block| Vec4::from(block.as_chunks().0[half]).cmplt(nearest).all())
        })
    }

    /// Whether something see-through is at `pixel`.
    #[inline]
    pub fn has_layers(&self, pixel: UVec2) -> bool {
        let (block, first) = self.place(pixel);
        self.heads.get(block).is_some_and(|heads| heads[first..][..SAMPLES >> self.shift].iter().any(|head| *head != 0))
    }

    /// The columns in which anything may have been drawn.
    #[inline]
    pub fn columns(&self) -> impl Iterator<Item = u32> {
        let is_drawn = |block: usize| {
            let [upper, lower] = bytemuck::cast::<_, [[f32; SAMPLES]; 2]>(self.distances[block]).map(Vec4::from);
            upper.min(lower).cmplt(Vec4::splat(EMPTY)).any()
                || self.heads.get(block).is_some_and(|it| *it != [0; LANES])
        };
        let blocks = move |x: usize| (0..self.rows.len().div_ceil(2)).map(move |pair| pair * self.width + x);
        (0..self.width)
            .filter(move |&x| blocks(x).any(is_drawn))
            .flat_map(|x| (x as u32) << self.shift..self.columns.min((x as u32 + 1) << self.shift))
    }

    /// Of a pixel with several samples.
    #[inline]
    pub fn solids(&self, pixel: UVec2) -> Solids<'_> {
        let (at, first) = self.place(pixel);
        let half = first / SAMPLES;
        let (block, own) = (&self.blocks[at], |numbers: &[f32; LANES]| Vec4::from(numbers.as_chunks().0[half]));
        Solids {
            distances: own(&self.distances[at]),
            barycentrics: [own(&block.barycentrics[0]), own(&block.barycentrics[1])],
            placements: &block.placements.as_chunks().0[half],
            primitives: &block.primitives.as_chunks().0[half],
        }
    }

    #[inline]
    fn solid(&self, at: usize, lane: usize) -> Option<Hit> {
        let (distance, block) = (self.distances[at][lane], &self.blocks[at]);
        (distance < EMPTY).then(|| Hit {
            distance,
            placement: block.placements[lane] & !FRONT,
            primitive: block.primitives[lane],
            barycentrics: Vec2::new(block.barycentrics[0][lane], block.barycentrics[1][lane]),
            front: block.placements[lane] & FRONT != 0,
        })
    }

    /// The nearest solid hit of one sample.
    #[inline]
    pub fn solid_at(&self, pixel: UVec2, sample: usize) -> Option<Hit> {
        let (at, first) = self.place(pixel);
        self.solid(at, first + sample)
    }

    /// Adds the hits of one sample to `hits`, and sorts them.
    #[inline]
    pub fn add_hits(&self, pixel: UVec2, sample: usize, hits: &mut Hits) {
        let (at, first) = self.place(pixel);
        if let Some(hit) = self.solid_at(pixel, sample) {
            hits.add(hit, Coverage::All);
        }
        let mut link = self.heads.get(at).map_or(0, |heads| heads[first + sample]);
        while let Some(&(hit, before)) = link.checked_sub(1).map(|index| &self.layers[index as usize]) {
            hits.add(hit, Coverage::Part);
            link = before;
        }
        hits.sort();
    }
}

impl BandTarget<'_> {
    /// Empties the band, and makes it number `index` of `bins`.
    pub(super) fn clear(&mut self, bins: &RowBins, index: usize) {
        let (band, top) = (&mut *self.band, index as u32 * bins.height);
        (band.rows, band.columns) = (top..self.view.size.y.min(top + bins.height), self.view.size.x);
        band.shift = (SAMPLES / self.offsets.len()).ilog2();
        band.width = band.columns.div_ceil(1 << band.shift) as usize;
        let blocks = band.width * band.rows.len().div_ceil(2);
        band.distances.clear();
        band.distances.resize(blocks, [EMPTY; LANES]);
        band.blocks.resize(blocks, Block::default());
        band.heads.clear();
        band.layers.clear();
    }

    /// Returns the depth beyond which nothing shows at that sample any more.
    #[inline]
    pub fn add(&mut self, pixel: UVec2, sample: usize, hit: Hit) -> f32 {
        self.add_as(false, pixel, sample, hit)
    }

    /// The same. A hit that `is_opaque` needs no judging.
    pub(super) fn add_as(&mut self, is_opaque: bool, pixel: UVec2, sample: usize, hit: Hit) -> f32 {
        let ((at, first), band) = (self.band.place(pixel), &mut *self.band);
        let lane = first + sample;
        let solid = band.solid(at, lane);
        let reach = solid.as_ref().map_or(f32::MAX, reach_of);
        if hit.distance > reach {
            return reach;
        }
        match if is_opaque { Coverage::All } else { (self.cover)(&hit, pixel, sample) } {
            Coverage::All if solid.is_none_or(|solid| lies_on_top(&hit, &solid)) => {
                let block = &mut band.blocks[at];
                band.distances[at][lane] = hit.distance;
                [block.barycentrics[0][lane], block.barycentrics[1][lane]] = hit.barycentrics.into();
                block.placements[lane] = hit.placement | if hit.front { FRONT } else { 0 };
                block.primitives[lane] = hit.primitive;
                return reach_of(&hit);
            }
            Coverage::Part => {
                band.heads.resize(band.blocks.len(), [0; LANES]);
                band.layers.push((hit, band.heads[at][lane]));
                band.heads[at][lane] = band.layers.len() as u32;
            }
            _ => {}
        }
        reach
    }
}
