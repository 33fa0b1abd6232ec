//! Texture filtering, as a GPU does it.

use std::sync::OnceLock;

use glam::{UVec2, Vec2, Vec4};
use half::f16;
use lustra_render::half_mips::HalfLevel;
use lustra_render::mips::{ANISOTROPY, Level};
use lustra_scene::{Filter, Image, LINEAR_OF_LEVEL, Sampler, Wrap};

/// What is made of an image before it is drawn.
#[derive(Default)]
pub struct Mips {
    /// The levels after its first.
    pub bytes: Vec<Level<'static>>,
    /// All its levels instead, if it has more than 8 bits.
    pub halves: Vec<HalfLevel>,
}

/// An image with its mips and its sampler.
pub struct Filtered<'a> {
    shape: MipShape,
    pub levels: Vec<&'a [[u8; 4]]>,
    pub halves: &'a [HalfLevel],
    /// Decodes sRGB bytes, to the range from 0 to 255.
    pub decoding: Option<&'static [f32; 256]>,
}

/// All that decides which texels a lookup reads. Images of one shape share that work.
#[derive(Clone, Copy, PartialEq)]
pub struct MipShape {
    pub size: UVec2,
    pub last_level: u32,
    pub sampler: Sampler,
}

/// One bilinear lookup in one level.
pub struct Tap {
    level: usize,
    /// Top left, top right, bottom left and bottom right.
    places: [usize; 4],
    /// The shares of the right and the bottom texels.
    shares: Vec2,
    /// Its share of the whole lookup.
    weight: f32,
}

/// The sum of a lookup's taps.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    value: Vec4,
}

impl Sum {
    #[inline]
    pub fn texel(&self) -> Vec4 {
        self.value / 255.0
    }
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
    pub fn new(image: &'a Image, mips: Option<&'a Mips>, sampler: Sampler, srgb: bool) -> Self {
        let (mips, halves) = mips.map_or((&[][..], &[][..]), |mips| (&mips.bytes, &mips.halves));
        let last_level = mips.len().max(halves.len().saturating_sub(1)) as u32;
        static DECODING: OnceLock<[f32; 256]> = OnceLock::new();
        let table = || LINEAR_OF_LEVEL.map(|linear| 255.0 * linear);
        Self {
            shape: MipShape { size: UVec2::new(image.width, image.height), last_level, sampler },
            halves,
            levels: [&image.texels[..]].into_iter().chain(mips.iter().map(|level| &*level.texels)).collect(),
            decoding: srgb.then(|| DECODING.get_or_init(table)),
        }
    }

    pub fn shape(&self) -> &MipShape {
        &self.shape
    }

    /// The full-size image at `uv`.
    #[inline]
    pub fn at(&self, uv: Vec2) -> Vec4 {
        let mut sum = Sum::default();
        self.add(&self.shape.tap(0, self.shape.near_origin(uv), self.shape.sampler.mag, 1.0), &mut sum);
        sum.texel()
    }

    /// A rough mean over a patch with these `sides`, from one tap.
    #[inline]
    pub fn about(&self, uv: Vec2, sides: [Vec2; 2]) -> Vec4 {
        let (shape, mut sum) = (&self.shape, Sum::default());
        let level = u32::from((log2(shape.footprint(sides).major.max(1.0)) + 0.5) as u8).min(shape.last_level);
        self.add(&shape.tap(level, shape.near_origin(uv), Filter::Linear, 1.0), &mut sum);
        sum.texel()
    }

    /// The mean over a pixel whose sides are `derivatives`.
    pub fn over(&self, uv: Vec2, derivatives: [Vec2; 2]) -> Vec4 {
        let mut sum = Sum::default();
        self.shape.for_each_tap(uv, derivatives, |tap| self.add(tap, &mut sum));
        sum.texel()
    }

    #[inline(always)]
    pub fn add(&self, tap: &Tap, sum: &mut Sum) {
        let bytes = || {
            let (texels, [a, b, c, d]) = (self.levels[tap.level], tap.places);
            [texels[a], texels[b], texels[c], texels[d]]
        };
        let [a, b, c, d] = match self.decoding {
            _ if !self.halves.is_empty() => half_corners(&self.halves[tap.level].texels, tap.places),
            Some(table) => {
                let corners = bytes();
                let decoded = |[red, green, blue, alpha]: [u8; 4]| {
                    Vec4::new(
                        table[usize::from(red)],
                        table[usize::from(green)],
                        table[usize::from(blue)],
                        alpha.into(),
                    )
                };
                [decoded(corners[0]), decoded(corners[1]), decoded(corners[2]), decoded(corners[3])]
            }
            None => widened(bytes()),
        };
        // Written so that equal texels give exactly their value, or an opaque one could fail a cutoff of 1.
        let (top, bottom) = (a + (b - a) * tap.shares.x, c + (d - c) * tap.shares.x);
        sum.value += (top + (bottom - top) * tap.shares.y) * tap.weight;
    }
}

impl MipShape {
    /// Visits the taps that make the mean over a pixel whose sides are `derivatives`.
    #[inline(always)]
    pub fn for_each_tap(&self, uv: Vec2, derivatives: [Vec2; 2], mut visit: impl FnMut(&Tap)) {
        let (Footprint { along, major, minor }, sampler) = (self.footprint(derivatives), self.sampler);
        let width = minor.max(major / f32::from(ANISOTROPY)).max(1.0);
        let (level, filter, count) = match sampler.mip {
            _ if major <= 1.0 => (0.0, sampler.mag, 1),
            _ if sampler.is_smooth() => (log2(width), Filter::Linear, ((major / width + 0.7) as u8).max(1)),
            Some(Filter::Nearest) => (f32::from((log2(major) + 0.5) as u8), sampler.min, 1),
            Some(_) => (log2(major), sampler.min, 1),
            None => (0.0, sampler.min, 1),
        };
        // Each tap is as wide as the shorter side, so the row of them ends that much sooner.
        let span = if count > 1 { along * (1.0 - width / major) } else { Vec2::ZERO };
        let (start, step) = (self.near_origin(uv) - 0.5 * span, span / f32::from(count.max(2) - 1));
        let sharper = u32::from(level as u8).min(self.last_level);
        let softer = if sharper == self.last_level { 0.0 } else { level - f32::from(level as u8) };
        for more in 0..1 + u32::from(softer > 0.0) {
            let weight = if more == 0 { 1.0 - softer } else { softer } / f32::from(count);
            for index in 0..count {
                visit(&self.tap(sharper + more, start + step * f32::from(index), filter, weight));
            }
        }
    }

    /// One tap, in the coarsest level whose texels have no more than this `area` in texture coordinates.
    #[inline(always)]
    pub fn tap_within(&self, uv: Vec2, area: f32) -> Tap {
        let texels = (area * self.size.as_vec2().element_product()).max(1.0);
        let level = u32::from((0.5 * log2(texels)) as u8).min(self.last_level);
        self.tap(level, self.near_origin(uv), self.sampler.mag, 1.0)
    }

    /// The texels across the shorter side of a pixel.
    pub fn minification(&self, derivatives: [Vec2; 2]) -> f32 {
        let Footprint { major, minor, .. } = self.footprint(derivatives);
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
        let length = |derivative: Vec2| (derivative * self.size.as_vec2()).length().min(1e9);
        let (x, y) = (length(across), length(down));
        if x > y {
            Footprint { along: across, major: x, minor: y }
        } else {
            Footprint { along: down, major: y, minor: x }
        }
    }

    #[inline(always)]
    fn tap(&self, level: u32, uv: Vec2, filter: Filter, weight: f32) -> Tap {
        let size = (self.size >> level).max(UVec2::ONE);
        let ([mut left, mut right], across) = neighbours(uv.x, size.x, self.sampler.wrap[0]);
        let ([mut top, mut bottom], down) = neighbours(uv.y, size.y, self.sampler.wrap[1]);
        if filter == Filter::Nearest {
            [left, right] = [if across < 0.5 { left } else { right }; 2];
            [top, bottom] = [if down < 0.5 { top } else { bottom }; 2];
        }
        let (top, bottom) = (top * size.x as usize, bottom * size.x as usize);
        let places = [top + left, top + right, bottom + left, bottom + right];
        Tap { level: level as usize, places, shares: Vec2::new(across, down), weight }
    }
}

#[inline(never)]
pub fn half_corners(texels: &[[f16; 4]], places: [usize; 4]) -> [Vec4; 4] {
    places.map(|at| 255.0 * Vec4::from(texels[at].map(f32::from)))
}

/// All sixteen bytes at once, which compiles to a few SIMD instructions.
#[inline]
fn widened(texels: [[u8; 4]; 4]) -> [Vec4; 4] {
    let bytes: [u8; 16] = bytemuck::cast(texels);
    bytemuck::cast(bytes.map(f32::from))
}

/// The texels on either side of `coordinate`, and the share of the second.
#[inline(always)]
fn neighbours(coordinate: f32, size: u32, wrap: Wrap) -> ([usize; 2], f32) {
    // Adding 1.5·2³⁶ leaves a fixed-point number with 16 bits of fraction in the low bits, with no slow conversion.
    const SHIFT: f64 = 1.5 * (1u64 << 36) as f64;
    let position =
        (f64::from(coordinate) * f64::from(size) + (SHIFT - 0.5)).to_bits().wrapping_sub(SHIFT.to_bits()) as i64;
    let (first, size) = (position >> 16, i64::from(size));
    let pair =
        if (0..size - 1).contains(&first) { [first, first + 1] } else { wrapped([first, first + 1], size, wrap) };
    ([pair[0] as usize, pair[1] as usize], f32::from(position as u16) * (1.0 / 65536.0))
}

#[cold]
fn wrapped(places: [i64; 2], size: i64, wrap: Wrap) -> [i64; 2] {
    places.map(|at| match wrap {
        Wrap::Clamp => at.clamp(0, size - 1),
        Wrap::Mirror => at.rem_euclid(2 * size).min((-1 - at).rem_euclid(2 * size)),
        _ => at.rem_euclid(size),
    })
}

/// Within 0.01, and exact at powers of two; for values from 1.
#[inline]
fn log2(x: f32) -> f32 {
    let rest = f32::from_bits(x.to_bits() & 0x007f_ffff | 0x3f80_0000) - 1.0;
    ((x.to_bits() >> 23) - 127) as f32 + rest * (1.3466 - 0.3466 * rest)
}
