//! The sums of a picture's samples.

use glam::{UVec2, Vec2, Vec3A, Vec4};
use lustra_material::model::{luminance, shadow_alpha};
use lustra_scene::srgb_encode;
use rayon::prelude::*;

use super::Tracing;
use crate::Frame;

/// Which sums a pixel has after that of its premultiplied colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Planes {
    /// Albedo and normal.
    pub guides: bool,
    /// Last: the light on the floor with the model and without, and the share of the pixel in which its shadow shows.
    pub floor: bool,
}

impl Planes {
    /// Those that `frame` needs.
    pub fn of(frame: &Frame, tracing: &Tracing) -> Self {
        Self { guides: tracing.denoise, floor: frame.ground.is_some() }
    }

    /// The sums of one pixel.
    pub fn count(self) -> usize {
        1 + 2 * usize::from(self.guides) + usize::from(self.floor)
    }
}

/// What a path tracer has gathered so far.
#[derive(Clone)]
pub struct Film {
    /// What each pixel has.
    pub planes: Planes,
    /// Of each pixel.
    pub samples: u32,
    /// Pixel by pixel, top row first.
    pub sums: Vec<Vec4>,
}

impl Film {
    /// One with no samples.
    pub fn new(size: UVec2, planes: Planes) -> Self {
        Self { planes, samples: 0, sums: bytemuck::zeroed_vec(size.as_usizevec2().element_product() * planes.count()) }
    }

    pub(super) fn mean(&self, pixel: usize, plane: usize) -> Vec4 {
        self.sums[pixel * self.planes.count() + plane] / self.samples.max(1) as f32
    }

    pub(super) fn pixels(&self) -> rayon::range::Iter<usize> {
        (0..self.sums.len() / self.planes.count()).into_par_iter()
    }

    /// The share of its light that the floor keeps.
    pub(super) fn floor_light(&self, pixel: usize) -> f32 {
        let floor = self.mean(pixel, self.planes.count() - 1);
        if self.planes.floor && floor.y > 0.0 { floor.x / floor.y } else { 1.0 }
    }

    /// What the floor's shadow adds to alpha.
    pub(super) fn shadow(&self, pixel: usize, floor_light: f32) -> f32 {
        let shown = if self.planes.floor { self.mean(pixel, self.planes.count() - 1).z } else { 0.0 };
        if shown > 0.0 { shown * shadow_alpha(floor_light, 1.0) } else { 0.0 }
    }

    /// Each pixel's brightness on a display and its alpha, in which noise is measured.
    pub fn levels(&self) -> Vec<Vec2> {
        let level = |pixel: usize| {
            let color = self.mean(pixel, 0);
            let brightness = srgb_encode(luminance(Vec3A::from_vec4(color)).min(1.0));
            Vec2::new(brightness, color.w + self.shadow(pixel, self.floor_light(pixel)))
        };
        self.pixels().map(level).collect()
    }
}
