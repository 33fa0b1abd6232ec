//! What shows through glass; the counterpart of the GPU's `refraction.wgsl` and `backdrop.wgsl`.

use glam::{UVec2, Vec2, Vec3A, Vec4};
use lustra_shading::common::saturate;
use lustra_shading::lobes::volume::{blur_of_index, dispersed_indices, refracted_direction};
use lustra_shading::surface::Surface;
use rayon::prelude::*;

use super::shade::Shader;
use crate::spot::Point;

/// The picture so far, with mips.
pub struct Backdrop {
    levels: Vec<Level>,
}

struct Level {
    size: UVec2,
    pixels: Vec<[f32; 4]>,
}

const CORNERS: [Vec2; 4] = [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0), Vec2::ONE];

impl Level {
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
        let mut levels = vec![Level { size, pixels: pixels.to_vec() }];
        // The widest blur is about a sixteenth of the picture.
        for _ in 1..size.y.ilog2().saturating_sub(2) {
            levels.push(levels[levels.len() - 1].halved());
        }
        Self { levels }
    }

    /// The mean over a square that is `width` pixels wide.
    fn blurred(&self, uv: Vec2, width: f32) -> Vec4 {
        if width < 1.01 {
            return self.levels[0].at(uv);
        }
        let (level, last) = (libm::log2f(width), self.levels.len() - 1);
        let [sharp, soft] = [0, 1].map(|more| &self.levels[(level as usize + more).min(last)]);
        // Four taps half a texel apart hide the blocks of a coarse mip.
        let reach = 0.5 * (width - 1.0) / self.levels[0].size.as_vec2();
        let tap =
            |side: Vec2| sharp.at(uv + side * reach).lerp(soft.at(uv + side * reach), level - level as u32 as f32);
        0.25 * CORNERS.into_iter().map(tap).sum::<Vec4>()
    }
}

struct Behind {
    radiance: Vec3A,
    /// The share of the view in which nothing was drawn, and the environment stands in.
    open: f32,
    sky: Vec3A,
}

/// One fragment of glass.
pub struct Glass<'a> {
    pub shader: &'a Shader<'a>,
    pub backdrop: &'a Backdrop,
    pub pixel: UVec2,
    pub point: &'a Point,
    pub surface: &'a Surface,
}

impl Glass<'_> {
    fn behind_at_index(&self, ior: f32, blur: f32) -> Behind {
        let Self { point, surface, .. } = self;
        let (camera, direction) = (&self.shader.sight.camera, refracted_direction(surface, point.to_eye, ior));
        let (size, mut position) = (camera.view.size.as_vec2(), self.pixel.as_vec2() + 0.5);
        if surface.thickness > 0.0 {
            position += camera.project(point.position + direction * surface.thickness) - camera.project(point.position);
        }
        let drawn = self.backdrop.blurred(position / size, 1.0 + size.y * 0.06 * blur * blur);
        Behind {
            radiance: Vec3A::from_vec4(drawn),
            open: 1.0 - drawn.w,
            sky: self.shader.sky.glossy(direction, 0.75 * blur),
        }
    }

    fn behind(&self) -> Behind {
        let blur = self.surface.roughness * blur_of_index(self.surface.ior).sqrt();
        let green = self.behind_at_index(self.surface.ior, blur);
        if self.surface.dispersion <= 0.0 {
            return green;
        }
        // Each colour sees the sky through an opening of its own.
        let indices = dispersed_indices(self.surface);
        let all = [self.behind_at_index(indices.x, blur), green, self.behind_at_index(indices.z, blur)];
        let by_colour = |value: fn(&Behind) -> Vec3A| Vec3A::new(value(&all[0]).x, value(&all[1]).y, value(&all[2]).z);
        let (open, sky) = (by_colour(|it| Vec3A::splat(it.open)).min_element(), by_colour(|it| it.sky));
        Behind { radiance: by_colour(|it| it.radiance + it.open * it.sky) - open * sky, open, sky }
    }

    /// `front`, the light that the surface sends by other ways, with the `share` of what is behind that comes
    /// through. Light that goes on about straight and sharp is left to blending, so that a background shows.
    pub fn with_light_through(&self, share: Vec3A, front: Vec3A) -> Vec4 {
        let (Self { point, surface, .. }, behind) = (self, self.behind());
        let bend = 1.0 + refracted_direction(surface, point.to_eye, surface.ior).dot(point.to_eye);
        let strictness = if self.shader.frame.sky.is_some() { 50.0 } else { 1.0 };
        let blur = surface.roughness * blur_of_index(surface.ior);
        let straight = saturate(1.0 - 4.0 * strictness * bend) * saturate(1.0 - 2.5 * strictness * blur);
        let here =
            1.0 - self.backdrop.blurred((self.pixel.as_vec2() + 0.5) / self.backdrop.levels[0].size.as_vec2(), 1.0).w;
        let allowed = saturate(4.0 * behind.open.min(here)).min(self.shader.frame.glass_reveal() / here.max(1e-6));
        let left = allowed * straight * saturate(share.min_element()) * saturate(1.0 - front.max_element());
        (front + (share - left) * (behind.radiance + behind.open * behind.sky)).extend(1.0 - left)
    }
}
