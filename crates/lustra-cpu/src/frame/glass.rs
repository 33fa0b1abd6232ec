//! The picture behind glass, as the material model reads it.

use std::sync::OnceLock;

use glam::{UVec2, Vec2, Vec4};
use lustra_material::lanes;
use lustra_material::wide::{self, F32, Simd, U32, Wide, fill, pack};
use rayon::prelude::*;

use super::shading::Shader;

/// The picture so far, with mips.
pub struct Backdrop {
    full: BackdropLevel,
    /// Made when rough glass first asks.
    smaller: OnceLock<Vec<BackdropLevel>>,
}

struct BackdropLevel {
    size: UVec2,
    pixels: Vec<[f32; 4]>,
}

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
        const TENT: [f32; 4] = [0.125, 0.375, 0.375, 0.125];
        let size = (self.size / 2).max(UVec2::ONE);
        let (from, to) = (self.size.as_usizevec2(), size.as_usizevec2());
        let taps = |at: usize, axis: usize| {
            let second = (2 * at + 1) * from[axis] / (2 * to[axis]);
            [0, 1, 2, 3].map(|tap| (second + tap).saturating_sub(2).min(from[axis] - 1))
        };
        let tent = |values: [Vec4; 4]| (0..4).map(|tap| values[tap] * TENT[tap]).sum::<Vec4>();
        let columns: Vec<_> = (0..to.x).map(|x| taps(x, 0)).collect();
        let (mut pixels, mut blended) = (Vec::with_capacity(to.element_product()), Vec::new());
        for y in 0..to.y {
            let rows = taps(y, 1).map(|y| &self.pixels[y * from.x..][..from.x]);
            blended.clear();
            blended.extend((0..from.x).map(|x| tent(rows.map(|row| row[x].into()))));
            pixels.extend(columns.iter().map(|taps| tent(taps.map(|x| blended[x])).to_array()));
        }
        Self { size, pixels }
    }
}

impl Backdrop {
    pub fn new(size: UVec2) -> Self {
        Self { full: BackdropLevel { size, pixels: Vec::new() }, smaller: OnceLock::new() }
    }

    pub fn take(&mut self, pixels: &[[f32; 4]]) {
        pixels.par_iter().copied().with_min_len(1 << 16).collect_into_vec(&mut self.full.pixels);
        self.smaller.take();
    }

    fn at(&self, uv: Vec2, level: f32) -> Vec4 {
        // The widest blur is about a sixteenth of the picture.
        let count = self.full.size.y.ilog2().saturating_sub(3) as usize;
        // On one thread, since those of the pool must not wait here for each other.
        let make = || std::iter::successors(Some(self.full.halved()), |last| Some(last.halved())).take(count).collect();
        let at = |more: usize| match (level as usize).saturating_add(more).min(count) {
            0 => self.full.at(uv),
            level => self.smaller.get_or_init(make)[level - 1].at(uv),
        };
        let drawn = if level > 0.0 { at(0).lerp(at(1), level - level as u32 as f32) } else { at(0) };
        drawn.with_w(1.0 - drawn.w)
    }
}

/// All that a pane of glass looks at.
pub struct Surroundings<'a> {
    pub shader: &'a Shader<'a>,
    pub backdrop: &'a Backdrop,
}

impl<S: Simd> wide::Backdrop<S> for Surroundings<'_> {
    #[inline(always)]
    fn backdrop_at(&self, simd: S, uv: wide::Vec2<S>, level: F32<S>) -> wide::Vec4<S> {
        wide::within!(simd, pack(simd, lanes!(|lane| self.backdrop.at(uv.lane(lane), level[lane]))))
    }

    #[inline(always)]
    fn backdrop_size(&self, simd: S) -> wide::Vec2<S> {
        fill(simd, self.backdrop.full.size.as_vec2())
    }

    #[inline(always)]
    fn backdrop_place(&self, simd: S, position: wide::Vec3<S>) -> wide::Vec2<S> {
        let camera = &self.shader.visible.camera;
        pack(simd, lanes!(|lane| camera.project(position.lane(lane)))) / self.backdrop_size(simd)
    }

    #[inline(always)]
    fn glass_reveal(&self, simd: S) -> F32<S> {
        fill(simd, self.shader.frame.glass_reveal())
    }

    #[inline(always)]
    fn background_radiance(&self, simd: S) -> wide::Vec4<S> {
        fill(simd, self.shader.frame.background_radiance())
    }
}

impl<S: Simd> wide::Environment<S> for Surroundings<'_> {
    #[inline(always)]
    fn environment_direction(&self, simd: S, direction: wide::Vec3<S>) -> wide::Vec3<S> {
        self.shader.sky.environment_direction(simd, direction)
    }

    #[inline(always)]
    fn environment_map(&self, simd: S, map: U32<S>, place: wide::Vec2<S>) -> wide::Vec3<S> {
        self.shader.sky.environment_map(simd, map, place)
    }

    #[inline(always)]
    fn lobe_samples(&self, simd: S) -> F32<S> {
        self.shader.sky.lobe_samples(simd)
    }

    #[inline(always)]
    fn environment_patches(&self, simd: S) -> U32<S> {
        self.shader.sky.environment_patches(simd)
    }

    #[inline(always)]
    fn patch_direction(&self, simd: S, index: U32<S>) -> wide::Vec3<S> {
        self.shader.sky.patch_direction(simd, index)
    }

    #[inline(always)]
    fn patch_light(&self, simd: S, index: U32<S>) -> wide::Vec4<S> {
        self.shader.sky.patch_light(simd, index)
    }
}
