//! Low-discrepancy numbers: Burley 2020, "Practical Hash-based Owen Scrambling".

use glam::{UVec2, Vec4};

/// The numbers of one path of one pixel. Each draw is spread evenly over the pixel's paths.
#[derive(Clone, Copy)]
pub struct Sequence {
    seed: u32,
    path: u32,
    draws: u32,
}

impl Sequence {
    pub fn new(pixel: UVec2) -> Self {
        Self { seed: pixel.x.wrapping_mul(0x9e37_79b1) ^ pixel.y.wrapping_mul(0x85eb_ca77), path: 0, draws: 0 }
    }

    /// The numbers of a path that has not been handed out yet.
    #[inline]
    pub fn next_path(&mut self) -> Self {
        self.path += 1;
        Self { path: self.path - 1, ..*self }
    }

    /// Four numbers in [0, 1). The first two are the best spread as a pair.
    #[inline]
    pub fn draw(&mut self) -> Vec4 {
        self.draws += 1;
        sobol_burley::sample_4d(self.path, 0, self.seed.wrapping_add(self.draws.wrapping_mul(0xc2b2_ae3d))).into()
    }
}
