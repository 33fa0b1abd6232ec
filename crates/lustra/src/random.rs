//! Numbers that look random, and depend on nothing but a seed and their place.

use std::ops::RangeInclusive;

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The numbers of one view or one point.
#[derive(Clone, Copy)]
pub(crate) struct Draws(u64);

impl Draws {
    pub fn new(seed: u64, index: usize) -> Self {
        Self(xxh3_64_with_seed(&(index as u64).to_le_bytes(), seed))
    }

    pub fn bits(self, name: &str) -> u64 {
        xxh3_64_with_seed(name.as_bytes(), self.0)
    }

    /// From 0 to just below 1.
    pub fn share(self, name: &str) -> f64 {
        (self.bits(name) >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn within(self, name: &str, range: RangeInclusive<f32>) -> f32 {
        range.start() + (range.end() - range.start()) * self.share(name) as f32
    }

    /// An elevation in degrees, such that every part of that belt of the sphere is as likely.
    pub fn elevation(self, name: &str, [low, high]: [f32; 2]) -> f32 {
        let height = |degrees: f32| libm::sinf(degrees.to_radians());
        libm::asinf(self.within(name, height(low)..=height(high)).clamp(-1.0, 1.0)).to_degrees().clamp(low, high)
    }
}
