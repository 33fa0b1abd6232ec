//! From a film to radiance, through the denoiser.

use glam::{UVec2, Vec2, Vec3A, Vec4};
use lustra_material::model::on_circle;
use lustra_scene::AlphaMode;
use rayon::prelude::*;

use super::outline::Straight;
use super::{Film, Tracing};
use crate::denoise::{Denoising, Features, Tile};
use crate::{Frame, MAX_RADIANCE, Radiance, RayGenerator, drawn_layers};

/// The points of a lens through which the sky is blurred.
const SKY_SAMPLES: u32 = 32;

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
    /// `None` unless it is denoised.
    straight: Option<Straight<'a>>,
    /// Premultiplied, unless it is denoised.
    color: Vec<Vec4>,
    /// Empty without a floor.
    floor_light: Vec<f32>,
    /// The last comes next.
    tiles: Vec<(Signal, Denoising, Tile)>,
}

impl<'a> Development<'a> {
    /// That of the `film` of `frame`.
    pub fn new(film: &'a Film, frame: &'a Frame, tracing: &'a Tracing) -> Self {
        let straight = tracing.denoise.then(|| Straight::of(film, frame.view.size));
        let color = |pixel: usize| {
            let mean = film.mean(pixel, 0);
            straight.as_ref().map_or(mean, |straight| straight.features(pixel).color.extend(mean.w))
        };
        let color = film.pixels().map(color).collect();
        let floor_light =
            if film.planes.floor { film.pixels().map(|it| film.floor_light(it)).collect() } else { Vec::new() };
        let mut development = Self { film, frame, tracing, straight, color, floor_light, tiles: Vec::new() };
        // The coverage of sharp and solid outlines has next to no noise, and would only be blurred.
        let is_see_through = |batch: &lustra_scene::Batch| {
            let layers = drawn_layers(&batch.material, frame.shading);
            batch.material.alpha_mode == AlphaMode::Blend
                || (layers.transmission && (!layers.volume || frame.background.is_some()))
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

    /// Of the colour, only until a tile of that has been accepted.
    fn noisy(&self, signal: Signal, pixel: usize) -> Vec3A {
        match signal {
            Signal::Color => Vec3A::from_vec4(self.color[pixel]),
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
        let ((signal, denoising, tile), straight) = self.tiles.last().zip(self.straight.as_ref())?;
        let features = |pixel: usize| {
            let grey = |normal| Features { color: self.noisy(*signal, pixel), albedo: Vec3A::ONE, normal };
            match signal {
                Signal::Color => straight.features(pixel),
                Signal::Transparency => grey(Vec3A::from_vec4(self.film.mean(pixel, 2))),
                Signal::FloorLight => grey(Vec3A::Y),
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
                Signal::Color => self.color[pixel] = value.extend(self.color[pixel].w),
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
            let scale = if tracing.denoise { color.w } else { 1.0 };
            *color = (*color * scale).min(Vec4::splat(MAX_RADIANCE)).with_w(color.w);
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
