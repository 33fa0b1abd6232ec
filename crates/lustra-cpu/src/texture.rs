//! Texture filtering, as a GPU does it.

use std::sync::{Arc, OnceLock};

use glam::{UVec2, Vec2, Vec4};
use lustra_scene::{Filter, Image, Sampler, Wrap, srgb_decode};
use lustra_shading::mips::{ANISOTROPY, Level};

/// The levels of an image after its first.
pub type Mips = Arc<[Level<'static>]>;

/// An image with its mips and its sampler.
pub struct Filtered<'a> {
    image: &'a Image,
    mips: Option<Mips>,
    sampler: Sampler,
    /// Decodes sRGB bytes, to the range from 0 to 255.
    decoding: Option<&'static [f32; 256]>,
}

/// The shape of a pixel in a texture.
struct Footprint {
    /// Its longer side, in texture coordinates.
    along: Vec2,
    /// The lengths of its sides, in texels.
    major: f32,
    minor: f32,
}

impl<'a> Filtered<'a> {
    pub fn new(image: &'a Image, mips: Option<Mips>, sampler: Sampler, srgb: bool) -> Self {
        static DECODING: OnceLock<[f32; 256]> = OnceLock::new();
        let table = || std::array::from_fn(|byte| 255.0 * srgb_decode(byte as f32 / 255.0));
        Self { image, mips, sampler, decoding: srgb.then(|| DECODING.get_or_init(table)) }
    }

    /// The full-size image at `uv`.
    #[inline]
    pub fn at(&self, uv: Vec2) -> Vec4 {
        self.in_level(0, self.near_origin(uv), self.sampler.mag)
    }

    /// The mean over a pixel whose sides are `slopes`.
    pub fn over(&self, uv: Vec2, slopes: [Vec2; 2]) -> Vec4 {
        let Footprint { along, major, minor } = self.footprint(slopes);
        if major <= 1.0 {
            return self.at(uv);
        }
        let uv = self.near_origin(uv);
        if !self.sampler.is_smooth() {
            let level = match self.sampler.mip {
                Some(Filter::Nearest) => (log2(major) + 0.5) as u32 as f32,
                Some(_) => log2(major),
                None => 0.0,
            };
            return self.between_levels(level, uv, self.sampler.min);
        }
        let width = minor.max(major / f32::from(ANISOTROPY)).max(1.0);
        let (level, taps) = (log2(width), (major / width + 0.7) as u32);
        if taps <= 1 {
            return self.between_levels(level, uv, Filter::Linear);
        }
        // Each tap is as wide as the shorter side, so the row of them ends that much sooner.
        let span = along * (1.0 - width / major);
        let tap = |index: u32| uv + span * (index as f32 / (taps - 1) as f32 - 0.5);
        (0..taps).map(|index| self.between_levels(level, tap(index), Filter::Linear)).sum::<Vec4>() / taps as f32
    }

    /// The texels across the shorter side of a pixel.
    pub fn minification(&self, slopes: [Vec2; 2]) -> f32 {
        let Footprint { major, minor, .. } = self.footprint(slopes);
        minor.max(major / f32::from(ANISOTROPY))
    }

    /// Takes whole tiles off coordinates that repeat, after which few lookups need to wrap.
    #[inline]
    fn near_origin(&self, uv: Vec2) -> Vec2 {
        let tiles = Vec4::from((uv, Vec2::ZERO)).floor();
        Vec2::select(self.sampler.wrap.map(|wrap| wrap == Wrap::Repeat).into(), uv - Vec2::new(tiles.x, tiles.y), uv)
    }

    #[inline]
    fn footprint(&self, [across, down]: [Vec2; 2]) -> Footprint {
        let size = UVec2::new(self.image.width, self.image.height).as_vec2();
        let [x, y] = [across, down].map(|slope| (slope * size).length().min(1e9));
        if x > y {
            Footprint { along: across, major: x, minor: y }
        } else {
            Footprint { along: down, major: y, minor: x }
        }
    }

    #[inline]
    fn between_levels(&self, level: f32, uv: Vec2, filter: Filter) -> Vec4 {
        let last = self.mips.as_ref().map_or(0, |mips| mips.len());
        let (sharper, share) = ((level as usize).min(last), level - level as u32 as f32);
        let sharp = self.in_level(sharper, uv, filter);
        if sharper == last || share == 0.0 { sharp } else { sharp.lerp(self.in_level(sharper + 1, uv, filter), share) }
    }

    #[inline]
    fn in_level(&self, level: usize, uv: Vec2, filter: Filter) -> Vec4 {
        let (width, height, texels) = match &self.mips {
            Some(mips) if level > 0 => (mips[level - 1].width, mips[level - 1].height, &*mips[level - 1].texels),
            _ => (self.image.width, self.image.height, &*self.image.texels),
        };
        let ([left, right], across) = neighbours(uv.x, width, self.sampler.wrap[0]);
        let ([top, bottom], down) = neighbours(uv.y, height, self.sampler.wrap[1]);
        let [top, bottom] = [top, bottom].map(|y| &texels[y * width as usize..]);
        let decoded = |texel: [u8; 4]| match self.decoding {
            Some(table) => {
                let [red, green, blue] = [0, 1, 2].map(|channel| table[usize::from(texel[channel])]);
                Vec4::new(red, green, blue, texel[3].into())
            }
            None => Vec4::from(texel.map(f32::from)),
        };
        if filter == Filter::Nearest {
            return decoded(if down < 0.5 { top } else { bottom }[if across < 0.5 { left } else { right }]) / 255.0;
        }
        // Written so that equal texels give exactly their value, or an opaque one could fail a cutoff of 1.
        let mix = |a: Vec4, b: Vec4, share: f32| a + (b - a) * share;
        let corners = [top[left], top[right], bottom[left], bottom[right]];
        let [a, b, c, d] = if self.decoding.is_some() { corners.map(decoded) } else { widened(corners) };
        mix(mix(a, b, across), mix(c, d, across), down) / 255.0
    }
}

/// All sixteen bytes at once, which compiles to a few SIMD instructions.
#[inline]
fn widened(texels: [[u8; 4]; 4]) -> [Vec4; 4] {
    let bytes: [u8; 16] = bytemuck::cast(texels);
    bytemuck::cast(bytes.map(f32::from))
}

/// The texels on either side of `coordinate`, and the share of the second.
#[inline]
fn neighbours(coordinate: f32, size: u32, wrap: Wrap) -> ([usize; 2], f32) {
    // Adding 1.5·2³⁶ leaves a fixed-point number with 16 bits of fraction in the low bits, with no slow conversion.
    const SHIFT: f64 = 1.5 * (1u64 << 36) as f64;
    let position =
        (f64::from(coordinate) * f64::from(size) + (SHIFT - 0.5)).to_bits().wrapping_sub(SHIFT.to_bits()) as i64;
    let (first, size) = (position >> 16, i64::from(size));
    let wrapped = |at: i64| match wrap {
        Wrap::Clamp => at.clamp(0, size - 1),
        Wrap::Mirror => at.rem_euclid(2 * size).min((-1 - at).rem_euclid(2 * size)),
        _ => at.rem_euclid(size),
    };
    let pair = if (0..size - 1).contains(&first) { [first, first + 1] } else { [wrapped(first), wrapped(first + 1)] };
    (pair.map(|at| at as usize), f32::from(position as u16) * (1.0 / 65536.0))
}

/// Within 0.01, and exact at powers of two; for values from 1.
#[inline]
fn log2(x: f32) -> f32 {
    let rest = f32::from_bits(x.to_bits() & 0x007f_ffff | 0x3f80_0000) - 1.0;
    ((x.to_bits() >> 23) - 127) as f32 + rest * (1.3466 - 0.3466 * rest)
}
