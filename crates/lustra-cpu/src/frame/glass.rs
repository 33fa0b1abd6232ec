//! The picture behind glass, as the material model reads it.

use glam::{UVec2, Vec2, Vec3A, Vec4};
use lustra_material::model;
use rayon::prelude::*;

use crate::sky::Sky;
use lustra_render::RayGenerator;

/// The picture so far, with mips.
pub struct Backdrop {
    levels: Vec<BackdropLevel>,
}

struct BackdropLevel {
    size: UVec2,
    pixels: Vec<[f32; 4]>,
}

const CORNERS: [Vec2; 4] = [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0), Vec2::ONE];

impl BackdropLevel {
    #[inline]
    fn at(&self, uv: Vec2) -> Vec4 {
        let last = self.size - 1;
        let position = (uv * self.size.as_vec2() - 0.5).max(Vec2::ZERO).min(last.as_vec2());
        let (first, width) = (position.as_uvec2(), self.size.x as usize);
        let (share, [first, second]) =
            (position - first.as_vec2(), [first, (first + 1).min(last)].map(|it| it.as_usizevec2()));
        let row = |y: usize| {
            Vec4::from(self.pixels[y * width + first.x]).lerp(self.pixels[y * width + second.x].into(), share.x)
        };
        row(first.y).lerp(row(second.y), share.y)
    }

    /// By a tent four texels wide.
    fn halved(&self) -> Self {
        let size = (self.size / 2).max(UVec2::ONE);
        let pixel = |index: usize| {
            let at = Vec2::new((index % size.x as usize) as f32, (index / size.x as usize) as f32);
            let uv = (at + 0.5) / size.as_vec2();
            (0.25 * CORNERS.iter().map(|side| self.at(uv + 0.75 * *side / self.size.as_vec2())).sum::<Vec4>()).into()
        };
        Self { size, pixels: (0..size.as_usizevec2().element_product()).into_par_iter().map(pixel).collect() }
    }
}

impl Backdrop {
    pub fn new(pixels: &[[f32; 4]], size: UVec2) -> Self {
        let mut levels = vec![BackdropLevel { size, pixels: pixels.to_vec() }];
        // The widest blur is about a sixteenth of the picture.
        for _ in 1..size.y.ilog2().saturating_sub(2) {
            levels.push(levels[levels.len() - 1].halved());
        }
        Self { levels }
    }
}

/// All that a pane of glass looks at.
pub struct Surroundings<'a> {
    pub frame: &'a lustra_render::Frame,
    pub camera: &'a RayGenerator,
    pub sky: &'a Sky<'a>,
    pub backdrop: &'a Backdrop,
}

impl model::Backdrop for Surroundings<'_> {
    #[inline]
    fn backdrop_at(&self, uv: Vec2, level: f32) -> Vec4 {
        let levels = &self.backdrop.levels;
        let at = |more: usize| levels[(level as usize + more).min(levels.len() - 1)].at(uv);
        let drawn = if level == 0.0 { at(0) } else { at(0).lerp(at(1), level - level as u32 as f32) };
        drawn.with_w(1.0 - drawn.w)
    }

    fn backdrop_size(&self) -> Vec2 {
        self.backdrop.levels[0].size.as_vec2()
    }

    fn backdrop_place(&self, position: Vec3A) -> Vec2 {
        self.camera.project(position) / self.backdrop_size()
    }

    fn glass_reveal(&self) -> f32 {
        self.frame.glass_reveal()
    }
}

impl model::Environment for Surroundings<'_> {
    fn environment_direction(&self, direction: Vec3A) -> Vec3A {
        self.sky.environment_direction(direction)
    }

    fn environment_map(&self, map: u32, place: Vec2) -> Vec3A {
        self.sky.environment_map(map, place)
    }

    fn lobe_samples(&self) -> f32 {
        self.sky.lobe_samples()
    }
}
