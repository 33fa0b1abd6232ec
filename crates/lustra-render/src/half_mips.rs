//! Mip chains of 16-bit floats, for the images whose 8 bits would show.

use glam::Vec4;
use half::f16;
use lustra_scene::{Image, srgb_decode};
use rayon::prelude::*;

use crate::mips::{MipStyle, box_taps};

/// One level, with sRGB already decoded.
#[derive(Clone, Debug)]
pub struct HalfLevel {
    /// Texels across and down.
    pub size: [u32; 2],
    /// Top row first.
    pub texels: Vec<[f16; 4]>,
}

/// Every level of `image`, down to one texel; none unless it has more than 8 bits.
pub fn chain(image: &Image, style: MipStyle) -> Vec<HalfLevel> {
    if !image.is_wide() {
        return Vec::new();
    }
    let decoded = |at: usize| {
        let value = image.value(at);
        halves(if style.srgb { value.truncate().map(srgb_decode).extend(value.w) } else { value })
    };
    let texels = (0..image.texels.len()).into_par_iter().with_min_len(4096).map(decoded).collect();
    std::iter::successors(Some(HalfLevel { size: [image.width, image.height], texels }), halved).collect()
}

fn halves(value: Vec4) -> [f16; 4] {
    value.to_array().map(f16::from_f32)
}

fn halved(source: &HalfLevel) -> Option<HalfLevel> {
    let size = Some(source.size).filter(|size| *size != [1, 1])?.map(|side| (side / 2).max(1));
    let [columns, rows] = [0, 1]
        .map(|axis| (0..size[axis]).map(|at| box_taps(axis, at, source.size[axis], size[axis])).collect::<Vec<_>>());
    let texel = |x: usize, y: usize| Vec4::from(source.texels[y * source.size[0] as usize + x].map(f32::from));
    let mean = |at: usize| {
        let row = |&(y, share): &(usize, f32)| {
            share * columns[at % columns.len()].iter().map(|&(x, share)| share * texel(x, y)).sum::<Vec4>()
        };
        halves(rows[at / columns.len()].iter().map(row).sum())
    };
    let texels = (0..columns.len() * rows.len()).into_par_iter().with_min_len(4096).map(mean).collect();
    Some(HalfLevel { size, texels })
}
