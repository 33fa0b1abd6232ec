//! From radiance to display values. The curves are the twins of `tone.wgsl`.

use std::sync::OnceLock;

use glam::{Mat3, UVec2, Vec3, Vec4};
use lustra_scene::{srgb_decode, srgb_encode};
use rayon::prelude::*;

use crate::common::spread_noise;
use crate::{Radiance, Shading};

/// The curve that brings radiance into the range of a display.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToneMap {
    /// Khronos PBR Neutral, which keeps base colours as they were authored.
    #[default]
    Neutral,
    /// Stephen Hill's fit to the ACES film curve, brightened by 1/0.6 as in three.js.
    Aces,
    /// AgX, which takes bright colours gently to white.
    Agx,
    /// No curve: values above 1 clip.
    None,
}

/// `radiance` through `curve`, from 0 to 1.
pub fn tone_map(radiance: Vec3, curve: ToneMap) -> Vec3 {
    let mapped = match curve {
        ToneMap::Neutral => neutral_curve(radiance),
        ToneMap::Aces => aces_curve(radiance),
        ToneMap::Agx => agx_curve(radiance),
        ToneMap::None => radiance,
    };
    mapped.clamp(Vec3::ZERO, Vec3::ONE)
}

fn by_rows(rows: [f32; 9], v: Vec3) -> Vec3 {
    Mat3::from_cols_array(&rows).transpose() * v
}

fn neutral_curve(radiance: Vec3) -> Vec3 {
    let least = radiance.min_element();
    let color = radiance - if least < 0.08 { least - 6.25 * least * least } else { 0.04 };
    let peak = color.max_element();
    if peak < 0.76 {
        return color;
    }
    let compressed = 1.0 - 0.0576 / (peak - 0.52);
    Vec3::splat(compressed).lerp(color * compressed / peak, 1.0 / (0.15 * (peak - compressed) + 1.0))
}

fn aces_curve(radiance: Vec3) -> Vec3 {
    let v = by_rows([0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777], radiance / 0.6);
    let fitted = (v * (v + 0.024_578_6) - 0.000_090_537) / (v * (0.983_729 * v + 0.432_951) + 0.238_081);
    by_rows([1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602], fitted)
}

/// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial fit to its contrast curve.
fn agx_curve(radiance: Vec3) -> Vec3 {
    let inset =
        by_rows([0.842479, 0.078434, 0.079224, 0.042328, 0.878469, 0.079166, 0.042376, 0.078434, 0.879143], radiance);
    let x = ((inset.max(Vec3::splat(1e-10)).map(libm::log2f) + 12.47393) / 16.5).clamp(Vec3::ZERO, Vec3::ONE);
    let contrast = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    let outset = by_rows(
        [1.196879, -0.098021, -0.099030, -0.052897, 1.151903, -0.098961, -0.052972, -0.098043, 1.151074],
        contrast,
    );
    outset.max(Vec3::splat(1e-10)).map(|value| libm::powf(value, 2.2))
}

/// How a back end's pixels become a picture.
#[derive(Clone, Copy, Debug)]
pub struct Finish {
    /// Stylized pixels are in display space already, and take no curve.
    pub shading: Shading,
    /// The curve for physical pixels.
    pub tone_map: ToneMap,
    /// A display-space colour to put behind the picture.
    pub backdrop: Option<Vec3>,
    /// Whether physical pixels are plain numbers, which take no curve and no encoding.
    pub data: bool,
}

/// Under one 8-bit step, so that a colour which 8 bits hold exactly comes out exactly.
const DITHER_STEPS: f32 = 0.8;

impl Finish {
    /// sRGB bytes with straight alpha, dithered against banding.
    pub fn display(&self, radiance: &Radiance) -> Vec<[u8; 4]> {
        let mut bytes = vec![[0; 4]; radiance.pixels.len()];
        let width = radiance.width as usize;
        bytes.par_chunks_mut(width).zip(radiance.pixels.par_chunks(width)).enumerate().for_each(|(y, (out, row))| {
            for (x, (byte, &pixel)) in out.iter_mut().zip(row).enumerate() {
                if pixel[3] <= 0.0 && self.backdrop.is_none() {
                    continue;
                }
                let color = self.display_color(Vec4::from(pixel));
                let rounding = 0.5 + DITHER_STEPS * (spread_noise(UVec2::new(x as u32, y as u32)) - 0.5);
                *byte = (color * 255.0 + Vec3::splat(rounding).extend(0.5)).to_array().map(|value| value as u8);
            }
        });
        bytes
    }

    /// Linear premultiplied pixels, before any curve.
    pub fn linear(&self, radiance: &Radiance) -> Vec<[f32; 4]> {
        let backdrop = self.backdrop.map_or(Vec4::ZERO, |color| color.map(srgb_decode).extend(1.0));
        let finish = |&pixel: &[f32; 4]| {
            let mut pixel = Vec4::from(pixel);
            if self.shading == Shading::Stylized {
                pixel = (straight(pixel).map(srgb_decode) * pixel.w).extend(pixel.w);
            }
            (pixel + backdrop * (1.0 - pixel.w)).to_array()
        };
        radiance.pixels.par_iter().map(finish).collect()
    }

    fn display_color(&self, pixel: Vec4) -> Vec4 {
        let color = match self.shading {
            _ if pixel.w <= 0.0 => Vec3::ZERO,
            Shading::Stylized => straight(pixel).min(Vec3::ONE),
            Shading::Physical if self.data => straight(pixel).min(Vec3::ONE),
            Shading::Physical => tone_map(straight(pixel), self.tone_map).map(tabulated_srgb_encode),
        };
        self.backdrop.map_or(color.extend(pixel.w), |behind| behind.lerp(color, pixel.w).extend(1.0))
    }
}

fn straight(pixel: Vec4) -> Vec3 {
    if pixel.w > 0.0 { pixel.truncate() / pixel.w } else { Vec3::ZERO }
}

/// [`srgb_encode`] of a value from 0 to 1, without a power for each channel of each pixel.
fn tabulated_srgb_encode(linear: f32) -> f32 {
    const STEPS: usize = 4096;
    static TABLE: OnceLock<Vec<f32>> = OnceLock::new();
    let table = TABLE.get_or_init(|| (0..STEPS + 2).map(|step| srgb_encode(step as f32 / STEPS as f32)).collect());
    let position = linear * STEPS as f32;
    let step = position as usize;
    table[step] + (table[step + 1] - table[step]) * (position - step as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curves_match_worked_values() {
        let bright = Vec3::new(4.0, 1.0, 0.25);
        let worked = [
            (ToneMap::Neutral, [0.01, 0.14, 0.46, 0.8691], Vec3::new(0.9833, 0.4683, 0.3396)),
            (ToneMap::Aces, [0.0221, 0.2131, 0.5576, 0.7634], Vec3::new(1.0, 0.7961, 0.5041)),
        ];
        for (curve, greys, color) in worked {
            for (input, due) in [0.04, 0.18, 0.5, 1.0].into_iter().zip(greys) {
                assert!(
                    tone_map(Vec3::splat(input), curve).abs_diff_eq(Vec3::splat(due), 2e-4),
                    "{curve:?} of {input}"
                );
            }
            assert!(tone_map(bright, curve).abs_diff_eq(color, 2e-4), "{curve:?}");
        }
    }

    #[test]
    fn agx_puts_middle_grey_at_half_display_and_rises_steadily() {
        let grey = |value: f32| tone_map(Vec3::splat(value), ToneMap::Agx).y;
        assert!((grey(0.18).powf(1.0 / 2.2) - 0.5).abs() < 0.01);
        assert!((-30..15).all(|step| grey(1.2f32.powi(step)) < grey(1.2f32.powi(step + 1))));
    }

    fn flat(value: f32) -> Vec<[u8; 4]> {
        let radiance = Radiance { width: 32, height: 32, pixels: vec![[value, value, value, 1.0]; 1024] };
        Finish { shading: Shading::Physical, tone_map: ToneMap::None, backdrop: None, data: false }.display(&radiance)
    }

    #[test]
    fn dither_keeps_the_mean_between_steps_and_leaves_exact_values_alone() {
        let mean = flat(srgb_decode(100.4 / 255.0)).iter().map(|pixel| f32::from(pixel[0])).sum::<f32>() / 1024.0;
        assert!((mean - 100.4).abs() < 0.06, "{mean}");
        assert!(flat(srgb_decode(100.0 / 255.0)).iter().all(|&pixel| pixel == [100, 100, 100, 255]));
    }
}
