//! The sums of a picture's samples, and their way to radiance.

use glam::{UVec2, Vec2, Vec3A, Vec4};
use lustra_material::model::{luminance, on_circle, shadow_alpha};
use lustra_scene::{AlphaMode, srgb_encode};
use rayon::prelude::*;

use super::Tracing;
use crate::denoise::{Denoising, Features, Tile};
use crate::{Frame, MAX_RADIANCE, Radiance, RayGenerator, drawn_layers};

/// The points of a lens through which the sky is blurred.
const SKY_SAMPLES: u32 = 32;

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

    fn mean(&self, pixel: usize, plane: usize) -> Vec4 {
        self.sums[pixel * self.planes.count() + plane] / self.samples.max(1) as f32
    }

    fn pixels(&self) -> rayon::range::Iter<usize> {
        (0..self.sums.len() / self.planes.count()).into_par_iter()
    }

    /// The share of its light that the floor keeps.
    fn floor_light(&self, pixel: usize) -> f32 {
        let floor = self.mean(pixel, self.planes.count() - 1);
        if self.planes.floor && floor.y > 0.0 { floor.x / floor.y } else { 1.0 }
    }

    /// What the floor's shadow adds to alpha.
    fn shadow(&self, pixel: usize, floor_light: f32) -> f32 {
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

/// What of a picture the network can be given.
#[derive(Clone, Copy, PartialEq)]
enum Signal {
    Color,
    /// One minus coverage.
    Transparency,
    FloorLight,
}

/// A film on its way to a picture. A back end runs the denoiser's network on each [`next_input`](Self::next_input).
pub struct Development<'a> {
    film: &'a Film,
    frame: &'a Frame,
    tracing: &'a Tracing,
    color: Vec<Vec4>,
    /// Empty without a floor.
    floor_light: Vec<f32>,
    /// The last comes next.
    tiles: Vec<(Signal, Denoising, Tile)>,
}

impl<'a> Development<'a> {
    /// That of the `film` of `frame`.
    pub fn new(film: &'a Film, frame: &'a Frame, tracing: &'a Tracing) -> Self {
        let color = film.pixels().map(|pixel| film.mean(pixel, 0).min(Vec4::splat(MAX_RADIANCE))).collect();
        let floor_light =
            if film.planes.floor { film.pixels().map(|it| film.floor_light(it)).collect() } else { Vec::new() };
        let mut development = Self { film, frame, tracing, color, floor_light, tiles: Vec::new() };
        // The coverage of sharp and solid outlines has next to no noise, and would only be blurred.
        let is_see_through = |batch: &lustra_scene::Batch| {
            let layers = drawn_layers(&batch.material, frame.shading);
            batch.material.alpha_mode == AlphaMode::Blend || (layers.transmission && !layers.volume)
        };
        let is_soft = tracing.lens.is_some() || frame.stage.batches.iter().any(is_see_through);
        let signals = [(Signal::Color, true), (Signal::Transparency, is_soft), (Signal::FloorLight, film.planes.floor)];
        for (signal, _) in signals.into_iter().filter(|(_, is_noisy)| *is_noisy && tracing.denoise) {
            let denoising = Denoising::new(frame.view.size, |pixel| development.noisy(signal, pixel));
            let tiles = denoising.tiles(|pixel| development.is_wanted(signal, pixel));
            development.tiles.extend(tiles.into_iter().map(|tile| (signal, denoising, tile)));
        }
        development
    }

    fn noisy(&self, signal: Signal, pixel: usize) -> Vec3A {
        match signal {
            Signal::Color => Vec3A::from_vec4(self.film.mean(pixel, 0)),
            Signal::Transparency => Vec3A::splat(1.0 - self.film.mean(pixel, 0).w),
            Signal::FloorLight => Vec3A::splat(self.film.floor_light(pixel)),
        }
    }

    fn is_wanted(&self, signal: Signal, pixel: usize) -> bool {
        let coverage = self.film.mean(pixel, 0).w;
        match signal {
            Signal::Color => coverage > 0.0,
            Signal::Transparency => coverage > 0.0 && coverage < 1.0,
            Signal::FloorLight => self.film.floor_light(pixel) < 1.0,
        }
    }

    /// A tile and its input, until there is none left.
    pub fn next_input(&self) -> Option<(&Tile, Vec<f32>)> {
        let (signal, denoising, tile) = self.tiles.last()?;
        let features = |pixel: usize| {
            let (color, guide) = (self.noisy(*signal, pixel), |plane| Vec3A::from_vec4(self.film.mean(pixel, plane)));
            match signal {
                Signal::Color => Features { color, albedo: guide(1), normal: guide(2) },
                Signal::Transparency => Features { color, albedo: Vec3A::ONE, normal: guide(2) },
                Signal::FloorLight => Features { color, albedo: Vec3A::ONE, normal: Vec3A::Y },
            }
        };
        Some((tile, denoising.input(tile, features)))
    }

    /// Takes the network's output for that tile.
    pub fn accept(&mut self, output: &[f32]) {
        let Some((signal, denoising, tile)) = self.tiles.pop() else { return };
        // A share stays between its neighbours', so what is wholly clear or wholly covered stays so.
        let bounded = |pixel: usize, color: Vec3A| {
            let near = denoising.neighbourhood(pixel).map(|other| self.noisy(signal, other).x);
            let (least, most) = near.fold((1.0, 0.0), |(least, most): (f32, f32), it| (least.min(it), most.max(it)));
            Vec3A::splat((color.element_sum() / 3.0).min(most).max(least))
        };
        let finish = |pixel: usize, color: Vec3A| if signal == Signal::Color { color } else { bounded(pixel, color) };
        for (pixel, value) in denoising.results(&tile, output, finish) {
            match signal {
                Signal::Color => self.color[pixel] = value.min(Vec3A::splat(MAX_RADIANCE)).extend(self.color[pixel].w),
                Signal::Transparency => self.color[pixel].w = 1.0 - value.x,
                Signal::FloorLight => self.floor_light[pixel] = value.x,
            }
        }
    }

    /// The picture, over the floor's shadow and the sky.
    pub fn finish(self) -> Radiance {
        let Self { film, frame, tracing, mut color, floor_light, .. } = self;
        let (camera, UVec2 { x: width, y: height }) = (RayGenerator::new(&frame.view), frame.view.size);
        let on_disc =
            |index: u32| on_circle(0.618_034 * index as f32) * ((index as f32 + 0.5) / SKY_SAMPLES as f32).sqrt();
        let turns: Vec<Vec3A> = tracing.lens.map_or(vec![Vec3A::ZERO], |lens| {
            (0..SKY_SAMPLES).map(|index| lens.shift(&frame.view, on_disc(index)) / lens.focus).collect()
        });
        color.par_iter_mut().enumerate().with_min_len(4096).for_each(|(pixel, color)| {
            if color.w <= 0.0 {
                *color = Vec4::ZERO;
            }
            color.w = (color.w + floor_light.get(pixel).map_or(0.0, |&light| film.shadow(pixel, light))).min(1.0);
            if frame.sky.is_some() && color.w < 1.0 {
                let position = Vec2::new((pixel % width as usize) as f32, (pixel / width as usize) as f32) + 0.5;
                let direction = camera.ray(position).direction;
                let sum: Vec4 = turns.iter().map(|turn| frame.over_sky(*color, direction - turn)).sum();
                *color = sum / turns.len() as f32;
            }
        });
        Radiance { width, height, pixels: color.into_iter().map(Vec4::into).collect() }
    }
}
