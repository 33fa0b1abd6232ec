//! From radiance to display values.

use std::sync::OnceLock;

use glam::{UVec2, Vec3, Vec4};
use lustra_material::model::{spread_noise, tone_map};
use lustra_material::{Shading, ToneMap};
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
}

/// Under one 8-bit step, so that a colour which 8 bits hold exactly comes out exactly.
const DITHER_STEPS: f32 = 0.8;

impl DisplayTransform {
    /// sRGB bytes with straight alpha, dithered against banding.
    pub fn to_srgb8(&self, radiance: &Radiance) -> Vec<[u8; 4]> {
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
            _ if self.data => straight(pixel).min(Vec3::ONE),
            _ => tone_map(straight(pixel).into(), self.tone_map as u32).map(tabulated_srgb_encode).into(),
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

    fn flat(value: f32) -> Vec<[u8; 4]> {
        let radiance = Radiance { width: 32, height: 32, pixels: vec![[value, value, value, 1.0]; 1024] };
        DisplayTransform { shading: Shading::Physical, tone_map: ToneMap::None, backdrop: None, data: false }
            .to_srgb8(&radiance)
    }

    #[test]
    fn dither_keeps_the_mean_between_steps_and_leaves_exact_values_alone() {
        let mean = flat(srgb_decode(100.4 / 255.0)).iter().map(|pixel| f32::from(pixel[0])).sum::<f32>() / 1024.0;
        assert!((mean - 100.4).abs() < 0.06, "{mean}");
        assert!(flat(srgb_decode(100.0 / 255.0)).iter().all(|&pixel| pixel == [100, 100, 100, 255]));
    }
}
