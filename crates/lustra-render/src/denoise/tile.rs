//! The part of each tensor that one part of the picture depends on. A tile computes just what the whole picture would, so
//! tiles have no seams.

use glam::{IVec2, UVec2};

use super::network::{LEVELS, layers};

/// The places from `min` up to, but not at, `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the sentence names them")]
pub struct Rect {
    pub min: IVec2,
    pub max: IVec2,
}

impl Rect {
    pub(crate) fn of_size(size: UVec2) -> Self {
        Self { min: IVec2::ZERO, max: size.as_ivec2() }
    }

    /// Its width and height.
    #[inline]
    pub fn size(self) -> IVec2 {
        self.max - self.min
    }

    /// How many places it has.
    pub fn area(self) -> usize {
        self.size().as_usizevec2().element_product()
    }

    /// The number of `place` along its rows, if that is in it.
    #[inline]
    pub fn index_of(self, place: IVec2) -> Option<usize> {
        let (inside, offset) = (place.cmpge(self.min) & place.cmplt(self.max), place - self.min);
        inside.all().then(|| offset.y as usize * self.size().x as usize + offset.x as usize)
    }

    /// The place that has this number.
    pub(crate) fn place_of(self, index: usize) -> IVec2 {
        let width = self.size().x as usize;
        self.min + IVec2::new((index % width) as i32, (index / width) as i32)
    }

    /// The number of each of its places that is a pixel of a picture of `size`.
    pub(crate) fn pixels_in(self, size: UVec2) -> impl Iterator<Item = usize> {
        let Self { min, max } = self.within(size);
        (min.y..max.y).flat_map(move |y| (min.x..max.x).map(move |x| y as usize * size.x as usize + x as usize))
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(super) fn within(self, size: UVec2) -> Self {
        Self { min: self.min.max(IVec2::ZERO), max: self.max.min(size.as_ivec2()) }
    }

    /// Into equal parts of at most `side` each way.
    pub(super) fn split(self, side: u32) -> Vec<Self> {
        let counts = self.size().as_uvec2().map(|length| length.div_ceil(side)).as_ivec2();
        let edge =
            |part: IVec2| self.min + (part.as_i64vec2() * self.size().as_i64vec2() / counts.as_i64vec2()).as_ivec2();
        let parts = (0..counts.y).flat_map(|y| (0..counts.x).map(move |x| IVec2::new(x, y)));
        parts.map(|part| Self { min: edge(part), max: edge(part + 1) }).collect()
    }
}

/// One run of the network.
#[derive(Clone, Debug)]
pub struct Tile {
    /// Of the input and then of each layer's output, at that tensor's own resolution. What lies outside reads as 0.
    pub rects: Vec<Rect>,
}

impl Tile {
    pub(super) fn new(picture: UVec2, wanted: Rect) -> Self {
        let (padded, layers) = (picture.map(|side| side.next_multiple_of(1 << LEVELS)), layers());
        let mut rects = vec![Rect { min: IVec2::MAX, max: IVec2::MIN }; layers.len()];
        rects.push(wanted);
        for (index, layer) in layers.iter().enumerate().rev() {
            let (Rect { min, max }, scale) = (rects[index + 1], 1 + i32::from(layer.pools));
            let read = Rect { min: scale * min - 1, max: scale * max + 1 }.within(padded >> layer.level);
            for input in &layer.inputs {
                let halved = Rect { min: read.min >> 1, max: (read.max + 1) >> 1 };
                rects[input.tensor] = rects[input.tensor].union(if input.is_upsampled { halved } else { read });
            }
        }
        Self { rects }
    }

    /// The pixels that it gives.
    pub fn wanted(&self) -> Rect {
        self.rects[self.rects.len() - 1]
    }
}
