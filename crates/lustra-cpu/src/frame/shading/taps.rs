//! Texture filtering for eight points: the counterpart of `texture`. Images of one shape share their taps.

use lustra_material::lanes;
use lustra_material::wide::builtin::{clamp, fract, length};
use lustra_material::wide::*;
use lustra_render::mips::ANISOTROPY;
use lustra_scene::{Filter, Wrap};

use crate::texture::{Filtered, MipShape, half_corners};

/// One bilinear lookup for each lane.
#[derive(Clone, Copy)]
pub struct Tap<S: Simd> {
    levels: [u32; LANES],
    /// Top left, top right, bottom left and bottom right.
    places: [[u32; LANES]; 4],
    /// Whether each right texel follows its left one, as it does away from the edge.
    is_paired: bool,
    /// The shares of the right and the bottom texels.
    shares: Vec2<S>,
    /// Its share of the whole lookup.
    weight: F32<S>,
    /// That times the texels to a unit of u and of v; 0 where the nearest texel is taken.
    steepness: Vec2<S>,
}

/// The sum of a lookup's taps, from 0 to 255.
#[derive(Clone, Copy)]
pub struct Sum<S: Simd> {
    pub value: [F32<S>; 4],
    /// What a unit of u and a unit of v add, if that was asked for.
    pub gradient: [[F32<S>; 4]; 2],
}

/// Adds to `taps` those that make the mean over a pixel about `uv`, whose sides are `across` and `down`.
#[inline(always)]
pub fn find<S: Simd>(simd: S, shape: &MipShape, [uv, across, down]: [Vec2<S>; 3], taps: &mut Vec<Tap<S>>) {
    let (MipShape { size, last_level, sampler }, zero, one) = (*shape, fill(simd, 0.0), fill(simd, 1.0));
    let (texels, most) = (fill(simd, size.as_vec2()), one.like(1e9));
    let (x, y) = (length(across * texels).least(most), length(down * texels).least(most));
    let (along, major, is_smooth) = (blend(x.simd_gt(y), across, down), x.most(y), sampler.is_smooth());
    let width = if is_smooth { x.least(y).most(major / f32::from(ANISOTROPY)) } else { major }.most(one);
    let level = match sampler.mip {
        None => zero,
        Some(Filter::Nearest) if !is_smooth => (log2(width) + 0.5).floor(),
        // As GPUs do, it reads one level alone where that has nearly all the weight.
        Some(_) => log2(width).floor() + builtin::saturate((fract(log2(width)) - 0.15) * (1.0 / 0.7)),
    };
    let level = level.least(one.like(last_level as f32));
    let takes_nearest = |filter: Filter| filter == Filter::Nearest && !is_smooth;
    let is_nearest =
        blend(major.simd_le(one), fill(simd, takes_nearest(sampler.mag)), fill(simd, takes_nearest(sampler.min)));
    let (sharper, softer) = (level.floor(), fract(level));

    for (level, share) in [(sharper, one - softer), (blend(softer.simd_gt(zero), sharper + one, sharper), softer)] {
        if !share.simd_gt(zero).any_true() {
            continue;
        }
        let (level, least) = (whole(level), fill(simd, 1));
        let size = UVec2::new((fill(simd, size.x) >> level).max(least), (fill(simd, size.y) >> level).max(least));
        let (sides, width) = (Vec2::new(float(size.x), float(size.y)), width.most(float(least << level)));
        let count = blend(share.simd_gt(zero), (major / width + 0.7).floor().most(one), one);
        // Each tap is as wide as the shorter side, so the row of them ends that much sooner.
        let span = blend(count.simd_gt(one), along * (one - width / major), Vec2::splat(zero));
        let (start, step) = (uv - span * 0.5, span * (one / (count - one).most(one)));
        let mut index = zero;
        while index.simd_lt(count).any_true() {
            let (at, weight) =
                (start + step * index.least(count - one), blend(index.simd_lt(count), share / count, zero));
            let ([left, right], across) = neighbours(at.x, sides.x, sampler.wrap[0], is_nearest);
            let ([top, bottom], down) = neighbours(at.y, sides.y, sampler.wrap[1], is_nearest);
            let (top, bottom) = (top * size.x, bottom * size.x);
            taps.push(Tap {
                levels: *level,
                places: [*(top + left), *(top + right), *(bottom + left), *(bottom + right)],
                is_paired: right.simd_eq(left + 1).all_true(),
                shares: Vec2::new(across, down),
                weight,
                steepness: sides * blend(is_nearest, zero, weight),
            });
            index += one;
        }
    }
}

/// The texels on either side of `coordinate`, and the share of the second.
#[inline(always)]
fn neighbours<S: Simd>(coordinate: F32<S>, size: F32<S>, wrap: Wrap, is_nearest: Bool<S>) -> ([U32<S>; 2], F32<S>) {
    let (zero, one, last) = (size.like(0.0), size.like(1.0), size - 1.0);
    let within = match wrap {
        Wrap::Clamp => coordinate,
        Wrap::Mirror => one - (fract(coordinate * 0.5) * 2.0 - one).abs(),
        _ => fract(coordinate),
    };
    let position = clamp(within, zero, one) * size - 0.5;
    let (first, second, share) = (position.floor(), position.floor() + one, fract(position));
    let (before, after) = if matches!(wrap, Wrap::Clamp | Wrap::Mirror) { (zero, last) } else { (last, zero) };
    let pair = [whole(blend(first.simd_lt(zero), before, first)), whole(blend(second.simd_gt(last), after, second))];
    (pair, blend(is_nearest, (share + 0.5).floor(), share))
}

/// Within 0.01, and exact at powers of two; for values from 1.
#[inline(always)]
fn log2<S: Simd>(x: F32<S>) -> F32<S> {
    let bits: U32<S> = x.bitcast();
    let rest = (bits & 0x007f_ffff | 0x3f80_0000).bitcast::<F32<S>>() - 1.0;
    float((bits >> 23) - 127) + rest * (x.like(1.3466) - rest * 0.3466)
}

/// Has the processor fetch what `taps` read of `image`. Waiting for that would take longer than all the filtering.
#[inline(always)]
pub fn prefetch<S: Simd>(simd: S, image: &Filtered, taps: &[Tap<S>]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2().filter(|_| image.halves.is_empty()) {
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(_sse2: Sse2, address: *const [u8; 4]) {
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
            }
        );
        for tap in taps {
            for lane in 0..LANES {
                let first = image.levels[tap.levels[lane] as usize].as_ptr();
                fetch(sse2, first.wrapping_add(tap.places[0][lane] as usize));
                fetch(sse2, first.wrapping_add(tap.places[3][lane] as usize));
            }
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (simd, image, taps);
}

/// The sum of `taps` in the `channels` of `image` that are read.
#[inline(always)]
pub fn sum<S: Simd>(simd: S, image: &Filtered, taps: &[Tap<S>], channels: [bool; 4], with_gradient: bool) -> Sum<S> {
    let zeros = [fill(simd, 0.0); 4];
    let mut sum = Sum { value: zeros, gradient: [zeros; 2] };
    for tap in taps {
        if !image.halves.is_empty() {
            let places = |lane: usize| tap.places.map(|places| places[lane] as usize);
            let corners: [_; LANES] =
                std::array::from_fn(|lane| half_corners(&image.halves[tap.levels[lane] as usize].texels, places(lane)));
            for channel in (0..4).filter(|&channel| channels[channel]) {
                macro_rules! corner {
                    ($at:literal) => {
                        pack(simd, lanes!(|lane| corners[lane][$at][channel]))
                    };
                }
                sum.add(tap, channel, [corner!(0), corner!(1), corner!(2), corner!(3)], with_gradient);
            }
            continue;
        }
        let [a, b, c, d] = corners(simd, image, tap);
        // Masks, glows and palettes are mostly flat.
        let is_flat = ((a ^ b) | (a ^ c) | (a ^ d)).simd_eq(0).all_true();
        macro_rules! add {
            ($($channel:literal)+) => {$(
                let is_srgb = image.decoding.is_some() && $channel < 3;
                if channels[$channel] && is_flat {
                    sum.value[$channel] += decoded(a, $channel, is_srgb) * tap.weight;
                } else if channels[$channel] {
                    let top = [decoded(a, $channel, is_srgb), decoded(b, $channel, is_srgb)];
                    let all = [top[0], top[1], decoded(c, $channel, is_srgb), decoded(d, $channel, is_srgb)];
                    sum.add(tap, $channel, all, with_gradient);
                }
            )+};
        }
        add!(0 1 2 3);
    }
    sum
}

/// The bytes of the four texels of `tap`.
#[inline(always)]
fn corners<S: Simd>(simd: S, image: &Filtered, tap: &Tap<S>) -> [U32<S>; 4] {
    let levels = lanes!(|lane| image.levels[tap.levels[lane] as usize]);
    if !tap.is_paired {
        let corner = |at: usize| lanes!(|lane| u32::from_le_bytes(levels[lane][tap.places[at][lane] as usize]));
        return [pack(simd, corner(0)), pack(simd, corner(1)), pack(simd, corner(2)), pack(simd, corner(3))];
    }
    macro_rules! row {
        ($at:literal) => {{
            let pairs = lanes!(|lane| {
                let first = tap.places[$at][lane] as usize;
                bytemuck::pod_read_unaligned::<u64>(levels[lane][first..first + 2].as_flattened())
            });
            let [low, high]: [[u32; LANES]; 2] = bytemuck::cast(pairs);
            pack(simd, low).deinterleave(pack(simd, high))
        }};
    }
    let ((a, b), (c, d)) = (row!(0), row!(2));
    [a, b, c, d]
}

/// From 0 to 255. A polynomial decodes sRGB to within 0.05 of an 8-bit step, several times as fast as a table can.
#[inline(always)]
fn decoded<S: Simd>(texels: U32<S>, channel: u32, is_srgb: bool) -> F32<S> {
    const FIT: [f32; 6] = [1.925_427_4e-11, -1.779_576_1e-8, 1.012_324e-5, 2.047_222_3e-3, 3.24327e-2, 2.366_963_5e-1];
    let levels = float(texels >> (8 * channel) & 0xff);
    if !is_srgb {
        return levels;
    }
    let mut curve = levels.like(FIT[0]);
    for coefficient in &FIT[1..] {
        curve = curve * levels + *coefficient;
    }
    blend(levels.simd_le(10.0), levels * (1.0 / 12.92), curve)
}

impl<S: Simd> Sum<S> {
    #[inline(always)]
    fn add(&mut self, tap: &Tap<S>, channel: usize, [a, b, c, d]: [F32<S>; 4], with_gradient: bool) {
        let (top, bottom) = (a + (b - a) * tap.shares.x, c + (d - c) * tap.shares.x);
        self.value[channel] += (top + (bottom - top) * tap.shares.y) * tap.weight;
        if with_gradient {
            self.gradient[0][channel] += builtin::mix(b - a, d - c, tap.shares.y) * tap.steepness.x;
            self.gradient[1][channel] += (bottom - top) * tap.steepness.y;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::{Vec2 as One, Vec4};
    use lustra_render::mips::{self, MipStyle};
    use lustra_scene::{Image, Sampler, srgb_encode};

    use super::*;
    use crate::texture::Mips;

    #[test]
    fn the_fitted_curve_gives_each_level_back() {
        for level in 0..=255 {
            let light = vectorized!(Level::new(), simd => decoded(fill(simd, level), 0, true)[0]);
            assert!((255.0 * srgb_encode(light / 255.0) - level as f32).abs() < 0.05, "{level} gives {light}");
        }
    }

    #[test]
    fn eight_lanes_read_what_one_does_with_every_wrap_and_filter() {
        let noise = |at: u32| lustra_material::model::spread_noise(glam::UVec2::new(at * at, at));
        let texels = (0..35).map(|at| [0, 1, 2, 3].map(|channel| (256.0 * noise(4 * at + channel)) as u8)).collect();
        let image = Arc::new(Image::new(String::new(), 7, 5, texels));
        let mips = Mips { bytes: mips::smaller_levels(&image, MipStyle::default()), ..Mips::default() };
        for (wrap, mag) in [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror]
            .into_iter()
            .flat_map(|it| [(it, Filter::Linear), (it, Filter::Nearest)])
        {
            let filtered =
                Filtered::new(&image, Some(&mips), Sampler { wrap: [wrap; 2], mag, ..Sampler::default() }, true);
            // Magnified, at the second level, and three times as long as wide.
            for [across, down] in [[0.3, 0.3], [2.0, 2.0], [if mag == Filter::Linear { 3.0 } else { 1.0 }, 1.0]] {
                let sides = [One::new(across / 7.0, 0.0), One::new(0.0, down / 5.0)];
                for round in 0..20 {
                    let uvs =
                        lanes!(|lane| One::new(noise(round * 16 + lane as u32), noise(round * 16 + lane as u32 + 8))
                            * 5.0
                            - 2.1);
                    let seen = vectorized!(Level::new(), simd => {
                        let mut taps = Vec::new();
                        find(simd, filtered.shape(), [pack(simd, uvs), fill(simd, sides[0]), fill(simd, sides[1])], &mut taps);
                        sum(simd, &filtered, &taps, [true; 4], false).value.map(|channel| *channel)
                    });
                    for (lane, uv) in uvs.into_iter().enumerate() {
                        let (seen, due) =
                            (Vec4::from(seen.map(|channel| channel[lane])) / 255.0, filtered.over(uv, sides));
                        assert!(seen.abs_diff_eq(due, 1e-3), "{wrap:?} {mag:?} {sides:?} at {uv}: {seen}, not {due}");
                    }
                }
            }
        }
    }
}
