//! The samples of one pixel that are shaded as one.

use crate::bvh::Hit;
use glam::Vec4;

#[derive(Clone, Copy)]
pub struct Fragment {
    /// At the middle of its own samples.
    pub hit: Hit,
    /// Its place among the surfaces at each of its samples, the nearest first.
    pub order: u32,
    /// A bit for each sample.
    pub samples: u8,
    /// Those of them that are on a neighbouring triangle, and not its own.
    pub borrowed: u8,
    /// For glass and what lies over it, the layers of glass in front.
    pub round: u8,
    /// Premultiplied, once it is shaded.
    pub color: Vec4,
}
