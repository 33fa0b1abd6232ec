//! From radiance to the network's range and back. The constants are Open Image Denoise's fit to the perceptually uniform
//! curve of Aydın et al. 2008, "Extending Quality Metrics to Full Luminance Range Images".

use glam::{UVec2, Vec3A};
use rayon::prelude::*;

/// The curve is a line, then a power, then a logarithm.
const SLOPE: f32 = 1_412.837_6;
const POWER: [f32; 3] = [1.645_931_7, 0.431_385, -0.002_941_396];
const LOGARITHM: [f32; 3] = [0.192_653_25, 0.006_260_261, 0.998_620_15];
/// The radiance and the value at which each piece ends.
const ENDS: [(f32, f32); 2] = [(1.579_457_6e-6, 0.002_231_517), (0.032_208_763, 0.370_974_75)];
/// Its value at the largest 16-bit float.
const TOP: f32 = 3.135_119;

pub fn encode(light: f32) -> f32 {
    let value = match light {
        _ if light <= ENDS[0].0 => SLOPE * light,
        _ if light <= ENDS[1].0 => POWER[0] * libm::powf(light, POWER[1]) + POWER[2],
        _ => LOGARITHM[0] * libm::logf(light + LOGARITHM[1]) + LOGARITHM[2],
    };
    value / TOP
}

pub fn decode(encoded: f32) -> f32 {
    match encoded.max(0.0) * TOP {
        value if value <= ENDS[0].1 => value / SLOPE,
        value if value <= ENDS[1].1 => libm::powf((value - POWER[2]) / POWER[0], 1.0 / POWER[1]),
        value => libm::expf((value - LOGARITHM[2]) / LOGARITHM[0]) - LOGARITHM[1],
    }
}

/// What takes the geometric mean of the luminance of blocks of about 16 pixels to middle grey. Black ones do not count.
pub fn auto_exposure(size: UVec2, color: impl Fn(usize) -> Vec3A + Sync) -> f32 {
    let (size, weights) = (size.as_usizevec2(), Vec3A::new(0.212_671, 0.715_16, 0.072_169));
    let blocks = size.map(|side| side.div_ceil(16));
    let span = |block: usize, axis: usize| block * size[axis] / blocks[axis]..(block + 1) * size[axis] / blocks[axis];
    let mean = |block: usize| {
        let (columns, rows) = (span(block % blocks.x, 0), span(block / blocks.x, 1));
        let count = columns.len() * rows.len();
        let pixels = rows.flat_map(|y| columns.clone().map(move |x| y * size.x + x));
        pixels.map(|pixel| color(pixel).dot(weights)).sum::<f32>() / count as f32
    };
    let means: Vec<f32> = (0..blocks.element_product()).into_par_iter().map(mean).filter(|mean| *mean > 1e-8).collect();
    let stops = means.iter().map(|&mean| libm::log2(mean.into())).sum::<f64>() / means.len().max(1) as f64;
    0.18 / libm::exp2(stops) as f32
}
