//! Mip chains.

use std::borrow::Cow;
use std::sync::OnceLock;

use glam::{Vec3, Vec4};
use lustra_scene::{Channel, Image, LINEAR_OF_LEVEL, srgb_encode};
use rayon::prelude::*;

/// The most that a filter stretches.
pub const ANISOTROPY: u16 = 16;

/// All that decides an image's mips, besides its texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MipStyle {
    /// Whether colours are sRGB, and so are averaged after decoding.
    pub srgb: bool,
    /// Whether colours count by their alpha, so that what is invisible does not bleed into what is not.
    pub alpha_weighted: bool,
    /// The mask that the image holds, if it cuts.
    pub cutout: Option<Cutout>,
}

/// A mask whose mips hold coverage. Averaged alpha would sink under the cutoff and thin leaves would vanish
/// at a distance. So each smaller level holds the share of texels that pass, mapped piecewise linearly to put
/// one half on the threshold; `cutout.wgsl` maps it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cutout {
    /// The channel of the mask.
    pub channel: Channel,
    /// The least value that passes, from 1 to 254.
    pub threshold: u8,
}

/// One level of a chain.
#[derive(Clone, Debug)]
pub struct Level<'a> {
    /// Texels across.
    pub width: u32,
    /// Texels down.
    pub height: u32,
    /// Top row first.
    pub texels: Cow<'a, [[u8; 4]]>,
}

impl<'a> Level<'a> {
    fn of(image: &'a Image) -> Self {
        Self { width: image.width, height: image.height, texels: Cow::Borrowed(&image.texels) }
    }
}

/// Every level of `image`, down to one texel.
pub fn chain(image: &Image, style: MipStyle) -> Vec<Level<'_>> {
    std::iter::once(Level::of(image)).chain(smaller_levels(image, style)).collect()
}

/// The levels of `image` after its first.
pub fn smaller_levels(image: &Image, style: MipStyle) -> Vec<Level<'static>> {
    let (full, mut levels) = (Level::of(image), Vec::<Level>::new());
    loop {
        let (last, texels) = (levels.last().unwrap_or(&full), Texels::new(style, levels.is_empty()));
        let next = match [last.width, last.height] {
            [1, 1] => return levels,
            size if size.iter().all(|side| side % 2 == 0) && style.cutout.is_none() && !style.alpha_weighted => {
                halved(last, style.srgb.then_some(texels.srgb))
            }
            size if size.iter().all(|side| side % 2 == 0) => halved_through(last, &texels),
            size => resample(last, size.map(|side| (side / 2).max(1)), &texels, box_taps),
        };
        levels.push(next);
    }
}

/// The usual case, in integers: each texel is the mean of four.
fn halved(source: &Level, srgb: Option<&SrgbTables>) -> Level<'static> {
    by_halved_rows(source, |out, top, bottom| {
        let blocks = || top.iter().zip(bottom).map(|(&[a, b], &[c, d])| [a, b, c, d]);
        for (texel, block) in out.iter_mut().zip(blocks()) {
            // Two channels at a time, each with room for its sum.
            let words = block.map(u32::from_le_bytes);
            let mean = |shift: u32| {
                ((words.iter().map(|word| word >> shift & 0x00ff_00ff).sum::<u32>() + 0x0002_0002) >> 2 & 0x00ff_00ff)
                    << shift
            };
            *texel = (mean(0) | mean(8)).to_le_bytes();
        }
        // In a loop of its own, since the one above compiles to SIMD.
        let Some(srgb) = srgb else { return };
        for (texel, block) in out.iter_mut().zip(blocks()).filter(|(texel, block)| *block != [**texel; 4]) {
            for (channel, level) in texel[..3].iter_mut().enumerate() {
                let sum: u32 = block.iter().map(|texel| srgb.decode_fixed[usize::from(texel[channel])]).sum();
                *level = srgb.encode[((sum + FIXED_STEP * 2) / (FIXED_STEP * 4)) as usize & ENCODE_STEPS];
            }
        }
    })
}

/// The same for any style. Masks and decals are mostly empty, so a block is often the same as the one before.
fn halved_through(source: &Level, codec: &Texels) -> Level<'static> {
    by_halved_rows(source, |out, top, bottom| {
        let mut last = None;
        for (texel, (&[a, b], &[c, d])) in out.iter_mut().zip(top.iter().zip(bottom)) {
            let block = [a, b, c, d];
            let mean = || codec.encode(0.25 * block.into_iter().map(|texel| codec.decode(texel)).sum::<Vec4>());
            *texel = last.filter(|(known, _)| *known == block).map_or_else(mean, |(_, mean)| mean);
            last = Some((block, *texel));
        }
    })
}

/// A level of half the size. `fill` gets each of its rows, and the two rows of `source` over it in pairs of texels.
fn by_halved_rows(source: &Level, fill: impl Fn(&mut [[u8; 4]], &[Pair], &[Pair]) + Sync) -> Level<'static> {
    let (width, height) = (source.width / 2, source.height / 2);
    let mut texels = vec![[0; 4]; width as usize * height as usize];
    let rows = texels.par_chunks_mut(width as usize).zip(source.texels.par_chunks(4 * width as usize));
    rows.with_min_len(32).for_each(|(out, rows)| {
        let (top, bottom) = rows.as_chunks().0.split_at(width as usize);
        fill(out, top, bottom);
    });
    Level { width, height, texels: Cow::Owned(texels) }
}

type Pair = [[u8; 4]; 2];

/// `image` stretched to `size`, which is no smaller, so that it can share an array texture with others.
pub fn enlarged(image: &Image, size: [u32; 2], srgb: bool, nearest: bool, tiles: [bool; 2]) -> Image {
    let source = Level::of(image);
    let taps = |axis: usize, index: u32, from: u32, to: u32| {
        let position = (index as f32 + 0.5) * from as f32 / to as f32 - 0.5;
        let (first, share) =
            if nearest { (position.round(), 0.0) } else { (position.floor(), position - position.floor()) };
        let wrap =
            |at: i32| (if tiles[axis] { at.rem_euclid(from as i32) } else { at.clamp(0, from as i32 - 1) }) as usize;
        vec![(wrap(first as i32), 1.0 - share), (wrap(first as i32 + 1), share)]
    };
    let level = resample(&source, size, &Texels::new(MipStyle { srgb, ..MipStyle::default() }, false), taps);
    Image::new(image.name.clone(), size[0], size[1], level.texels.into_owned())
}

/// The texels under one texel of a smaller level, each with its share of the area.
pub(crate) fn box_taps(_axis: usize, index: u32, from: u32, to: u32) -> Vec<(usize, f32)> {
    let span = f64::from(from) / f64::from(to);
    let (start, end) = (f64::from(index) * span, f64::from(index + 1) * span);
    let share = |at: usize| ((end.min(at as f64 + 1.0) - start.max(at as f64)) / span) as f32;
    (start as usize..(end.ceil() as usize).min(from as usize)).map(|at| (at, share(at))).collect()
}

fn resample(
    source: &Level,
    [width, height]: [u32; 2],
    codec: &Texels,
    taps: impl Fn(usize, u32, u32, u32) -> Vec<(usize, f32)> + Sync,
) -> Level<'static> {
    let columns: Vec<_> = (0..width).map(|x| taps(0, x, source.width, width)).collect();
    let mut texels = vec![[0; 4]; width as usize * height as usize];
    let rows = texels.par_chunks_mut(width as usize).enumerate().with_min_len(16);
    rows.for_each_init(Vec::new, |blended: &mut Vec<Vec4>, (y, out)| {
        blended.clear();
        blended.resize(source.width as usize, Vec4::ZERO);
        for (row, share) in taps(1, y as u32, source.height, height) {
            for (sum, &texel) in blended.iter_mut().zip(&source.texels[row * source.width as usize..]) {
                *sum += share * codec.decode(texel);
            }
        }
        for (texel, column) in out.iter_mut().zip(&columns) {
            *texel = codec.encode(column.iter().map(|&(x, share)| share * blended[x]).sum());
        }
    });
    Level { width, height, texels: Cow::Owned(texels) }
}

/// Moves texels to and from values that may be averaged.
struct Texels {
    style: MipStyle,
    /// The full-size level holds the mask itself; the others hold coverage.
    from_full_size: bool,
    srgb: &'static SrgbTables,
}

/// Keeps a colour under alpha 0 everywhere from being lost, since it shows once a neighbour is filtered in.
const LEAST_WEIGHT: f32 = 1.0 / 1024.0;

impl Texels {
    fn new(style: MipStyle, from_full_size: bool) -> Self {
        static TABLES: OnceLock<SrgbTables> = OnceLock::new();
        Self { style, from_full_size, srgb: TABLES.get_or_init(SrgbTables::new) }
    }

    #[inline]
    fn decode(&self, texel: [u8; 4]) -> Vec4 {
        let mut value = Vec4::from(texel.map(f32::from)) * (1.0 / 255.0);
        if let Some(cutout) = self.style.cutout {
            let (mask, threshold) = (value.dot(cutout.channel.weights()) * 255.0, f32::from(cutout.threshold));
            let coverage = match mask < threshold - 0.01 {
                below if self.from_full_size => f32::from(!below),
                true => 0.5 * mask / threshold,
                false => 0.5 + 0.5 * (mask - threshold) / (255.0 - threshold),
            };
            value = if cutout.channel == Channel::A { value.with_w(coverage) } else { Vec4::splat(coverage) };
        }
        if self.style.srgb {
            value = Vec3::from([0, 1, 2].map(|channel| self.srgb.decode[usize::from(texel[channel])])).extend(value.w);
        }
        if self.style.alpha_weighted { (value * (value.w + LEAST_WEIGHT)).with_w(value.w) } else { value }
    }

    #[inline]
    fn encode(&self, mut value: Vec4) -> [u8; 4] {
        if self.style.alpha_weighted {
            value = (value / (value.w + LEAST_WEIGHT)).with_w(value.w);
        }
        if let Some(cutout) = self.style.cutout {
            let (coverage, threshold) = (2.0 * value.w, f32::from(cutout.threshold) / 255.0);
            let mask = coverage.min(1.0) * threshold + (coverage - 1.0).max(0.0) * (1.0 - threshold);
            value = if cutout.channel == Channel::A { value.with_w(mask) } else { Vec4::splat(mask) };
        }
        let mut texel = (value * 255.0 + 0.5).to_array().map(|channel| channel as u8);
        if self.style.srgb {
            for channel in 0..3 {
                texel[channel] =
                    self.srgb.encode[((value[channel] * ENCODE_STEPS as f32 + 0.5) as usize).min(ENCODE_STEPS)];
            }
        }
        texel
    }
}

const ENCODE_STEPS: usize = 8191;
/// One of those steps in `decode_fixed`.
const FIXED_STEP: u32 = 256;

struct SrgbTables {
    decode: [f32; 256],
    decode_fixed: [u32; 256],
    encode: [u8; ENCODE_STEPS + 1],
}

impl SrgbTables {
    fn new() -> Self {
        let decode = *LINEAR_OF_LEVEL;
        Self {
            decode,
            decode_fixed: decode.map(|linear| (linear * ENCODE_STEPS as f32 * FIXED_STEP as f32 + 0.5) as u32),
            encode: std::array::from_fn(|step| (srgb_encode(step as f32 / ENCODE_STEPS as f32) * 255.0 + 0.5) as u8),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_texel(texels: &[[u8; 4]], style: MipStyle) -> [u8; 4] {
        let image = Image::new(String::new(), texels.len() as u32, 1, texels.to_vec());
        chain(&image, style).last().unwrap().texels[0]
    }

    #[test]
    fn colours_are_averaged_as_light_and_data_as_stored() {
        let texels = [[0, 0, 0, 255], [255; 4]];
        assert_eq!(last_texel(&texels, MipStyle { srgb: true, ..MipStyle::default() }), [188, 188, 188, 255]);
        assert_eq!(last_texel(&texels, MipStyle::default()), [128, 128, 128, 255]);
    }

    #[test]
    fn every_texel_of_an_odd_size_counts() {
        assert_eq!(last_texel(&[[0; 4], [0; 4], [0; 4], [0; 4], [250; 4]], MipStyle::default()), [50; 4]);
    }

    #[test]
    fn invisible_colour_does_not_bleed() {
        let style = MipStyle { alpha_weighted: true, ..MipStyle::default() };
        assert_eq!(last_texel(&[[255, 0, 0, 255], [0, 255, 0, 0]], style), [255, 0, 0, 128]);
    }

    #[test]
    fn a_mask_keeps_the_share_of_texels_that_pass() {
        let style = MipStyle { cutout: Some(Cutout { channel: Channel::A, threshold: 200 }), ..MipStyle::default() };
        // A quarter pass, which is half way from 0 to the threshold.
        assert_eq!(last_texel(&[210, 190, 190, 190].map(|alpha| [9, 9, 9, alpha]), style), [9, 9, 9, 100]);
    }
}
