//! From radiance to display values.

use glam::{Vec3, Vec3A, Vec4};
use lustra_material::wide::{
    self, F32, LANES, Level, Real, Simd, SimdBase, SimdFloat, SimdMask, blend, builtin, fill, pack, vectorized, whole,
};
use lustra_material::{Shading, ToneMap, lanes, model};
use lustra_scene::{srgb_decode, srgb_encode};
use rayon::prelude::*;

use crate::Radiance;

/// How a back end's pixels become a picture.
#[derive(Clone, Copy, Debug)]
pub struct DisplayTransform {
    /// Stylized pixels are in display space already, and take no curve.
    pub shading: Shading,
    /// The curve for physical pixels.
    pub tone_map: ToneMap,
    /// A display-space colour to put behind the picture.
    pub backdrop: Option<Vec3>,
    /// Whether physical pixels are plain numbers, which take no curve and no encoding.
    pub data: bool,
    /// Whether black that is partly covered is the floor's shadow, whose alpha is meant for blending in display space.
    pub has_shadow: bool,
}

/// Under one 8-bit step, so that a colour which 8 bits hold exactly comes out exactly.
const DITHER_STEPS: f32 = 0.8;

/// A thumbnail is one task: waking other threads for it costs more than it saves, and holds up those of a series.
const PIXELS_A_TASK: usize = 1 << 18;

impl DisplayTransform {
    /// sRGB bytes with straight alpha, dithered against banding.
    pub fn to_srgb8(&self, radiance: &Radiance) -> Vec<[u8; 4]> {
        let mut bytes = vec![[0; 4]; radiance.pixels.len()];
        let width = radiance.width as usize;
        let (level, rows) = (Level::new(), bytes.par_chunks_mut(width).zip(radiance.pixels.par_chunks(width)));
        rows.enumerate().with_min_len(PIXELS_A_TASK.div_ceil(width)).for_each(|(y, (out, row))| {
            vectorized!(level, simd => self.encode_row(simd, y as u32, row, out));
        });
        bytes
    }

    /// Linear premultiplied pixels, before any curve.
    pub fn linear(&self, radiance: &Radiance) -> Vec<[f32; 4]> {
        let backdrop = self.backdrop.map_or(Vec4::ZERO, |color| color.map(srgb_decode).extend(1.0));
        let finish = |(at, &pixel): (usize, &[f32; 4])| {
            let mut pixel = Vec4::from(pixel);
            if self.has_shadow && pixel.w > 0.0 && pixel.w < 1.0 {
                let kept = 1.0 - shadow_near(radiance, at);
                pixel.w = 1.0 - (1.0 - pixel.w) * srgb_decode(kept) / kept;
            }
            if self.shading == Shading::Stylized {
                pixel = (straight(pixel).map(srgb_decode) * pixel.w).extend(pixel.w);
            }
            (pixel + backdrop * (1.0 - pixel.w)).to_array()
        };
        radiance.pixels.par_iter().enumerate().map(finish).collect()
    }

    /// Display values from 0 to 1 with straight alpha.
    pub fn to_srgb(&self, radiance: &Radiance) -> Vec<[f32; 4]> {
        let finish = |&pixel: &[f32; 4]| {
            let (mut color, alpha) = (straight(pixel.into()), pixel[3].clamp(0.0, 1.0));
            if self.shading == Shading::Physical && !self.data {
                color = Vec3::from(model::tone_map(color.into(), self.tone_map as u32)).map(srgb_encode);
            }
            let color = color.clamp(Vec3::ZERO, Vec3::ONE);
            self.backdrop.map_or(color.extend(alpha), |behind| behind.lerp(color, alpha).extend(1.0)).to_array()
        };
        radiance.pixels.par_iter().map(finish).collect()
    }

    /// The radiance that the curve takes to the backdrop's colour, or as near as one of about white's comes.
    pub fn backdrop_radiance(&self) -> Option<Vec3> {
        let due = Vec3A::from(self.backdrop?.map(srgb_decode));
        let most = Vec3A::splat(if self.tone_map == ToneMap::None { 1.0 } else { 1.04 });
        let nearer = |guess: Vec3A, _| {
            (guess + 0.5 * (due - model::tone_map(guess, self.tone_map as u32))).clamp(Vec3A::ZERO, most)
        };
        Some((0..64).fold(due, nearer).into())
    }

    #[inline(always)]
    fn encode_row<S: Simd>(&self, simd: S, y: u32, row: &[[f32; 4]], out: &mut [[u8; 4]]) {
        let (zero, one) = (fill(simd, 0.0), fill(simd, 1.0));
        for ((x, pixels), out) in (0..).step_by(LANES).zip(row.chunks(LANES)).zip(out.chunks_mut(LANES)) {
            let pixel = wide::Vec4::gather(simd, lanes!(|lane| &pixels[lane.min(pixels.len() - 1)]));
            let is_covered = pixel.w.simd_gt(zero);
            if self.backdrop.is_none() && !is_covered.any_true() {
                continue;
            }
            let mut color = pixel.truncate() * blend(is_covered, one / pixel.w, zero);
            if self.shading == Shading::Physical && !self.data {
                let light = wide::tone_map(simd, color, fill(simd, self.tone_map as u32));
                color = wide::Vec3::new(srgb_levels(light.x), srgb_levels(light.y), srgb_levels(light.z));
            }
            let (mut color, mut alpha) = (builtin::saturate(color), builtin::saturate(pixel.w));
            if let Some(behind) = self.backdrop {
                (color, alpha) = (builtin::mix(fill(simd, Vec3A::from(behind)), color, wide::Vec3::splat(alpha)), one);
            }
            let place = wide::UVec2::new(pack(simd, lanes!(|lane| lane as u32)) + x, fill(simd, y));
            let rounding = (wide::spread_noise(simd, place) - 0.5) * DITHER_STEPS + 0.5;
            let (color, alpha) = (color * 255.0 + wide::Vec3::splat(rounding), whole(alpha * 255.0 + 0.5));
            let words = whole(color.x) | whole(color.y) << 8 | whole(color.z) << 16 | alpha << 24;
            out.iter_mut().zip(*words).for_each(|(out, word)| *out = word.to_le_bytes());
        }
    }
}

/// The alpha of the floor's shadow at a pixel. Where the model covers a part, it is that of a pixel beside it.
fn shadow_near(Radiance { width, pixels, .. }: &Radiance, at: usize) -> f32 {
    let alone =
        |at: usize| pixels.get(at).filter(|pixel| pixel[..3] == [0.0; 3] && pixel[3] < 1.0).map(|pixel| pixel[3]);
    let beside = [1, -1, *width as isize, -(*width as isize)].map(|step| at.wrapping_add_signed(step));
    alone(at).unwrap_or_else(|| beside.into_iter().filter_map(alone).fold(0.0, f32::max))
}

fn straight(pixel: Vec4) -> Vec3 {
    if pixel.w > 0.0 { pixel.truncate() / pixel.w } else { Vec3::ZERO }
}

/// The sRGB encoding of values from 0 to 1, within 0.005 of an 8-bit step. The power is a fit in their fourth root.
#[inline(always)]
fn srgb_levels<S: Simd>(light: F32<S>) -> F32<S> {
    const FIT: [f32; 6] = [-0.063_957_006, 0.275_271_18, -0.558_950_25, 1.243_988_3, 0.165_335_86, -0.061_699_03];
    let (root, mut curve) = (light.sqrt().sqrt(), light.like(0.0));
    for coefficient in FIT {
        curve = curve * root + coefficient;
    }
    blend(light.simd_le(0.003_130_8), light * 12.92, curve)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flat(value: f32) -> Vec<[u8; 4]> {
        let radiance = Radiance { width: 32, height: 32, pixels: vec![[value, value, value, 1.0]; 1024] };
        DisplayTransform {
            shading: Shading::Physical,
            tone_map: ToneMap::None,
            backdrop: None,
            data: false,
            has_shadow: false,
        }
        .to_srgb8(&radiance)
    }

    #[test]
    fn the_fitted_curve_is_that_of_srgb() {
        for light in (0..=5000).map(|step| (step as f32 / 5000.0).powi(2)) {
            let fitted = vectorized!(Level::new(), simd => srgb_levels(fill(simd, light))[0]);
            assert!((fitted - lustra_scene::srgb_encode(light)).abs() < 0.005 / 255.0, "{light} gives {fitted}");
        }
    }

    #[test]
    fn dither_keeps_the_mean_between_steps_and_leaves_exact_values_alone() {
        let mean = flat(srgb_decode(100.4 / 255.0)).iter().map(|pixel| f32::from(pixel[0])).sum::<f32>() / 1024.0;
        assert!((mean - 100.4).abs() < 0.06, "{mean}");
        assert!(flat(srgb_decode(100.0 / 255.0)).iter().all(|&pixel| pixel == [100, 100, 100, 255]));
    }
}
