//! The kinds of TIFF that paint programs write and the `image` crate declines: indexed colour, grey with
//! alpha, and floating-point grey.

use std::io::Cursor;

use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::admission::{Rgba, admit, undecodable};
use crate::error::Result;
use crate::limits::Budget;

/// `None` if it is none of those kinds.
pub(crate) fn decode(bytes: &[u8], budget: &Budget) -> Result<Option<Rgba>> {
    let damaged = |error| undecodable(format!("the image is damaged: {error}"));
    let relabelled = indices_as_grey(bytes);
    let mut decoder = Decoder::new(Cursor::new(relabelled.as_deref().unwrap_or(bytes))).map_err(damaged)?;
    let (width, height) = decoder.dimensions().map_err(damaged)?;
    admit(width, height, bytes, budget)?;
    let pixels = width as usize * height as usize;
    let palette = relabelled.is_some().then(|| decoder.get_tag_u16_vec(Tag::ColorMap)).transpose().map_err(damaged)?;
    let mut limits = Limits::default();
    limits.decoding_buffer_size = pixels.saturating_mul(4);

    let with_alpha = |grey: u8, alpha: u8| [grey, grey, grey, alpha];
    let high = |number: u16| (number >> 8) as u8;
    let rgba = match (decoder.with_limits(limits).read_image().map_err(damaged)?, palette) {
        // The palette holds all reds, then all greens, then all blues.
        (DecodingResult::U8(indices), Some(palette)) if indices.len() == pixels && palette.len() == 3 * 256 => {
            let color =
                |index: usize| [high(palette[index]), high(palette[256 + index]), high(palette[512 + index]), 255];
            indices.into_iter().flat_map(|index| color(index.into())).collect()
        }
        (DecodingResult::U8(pairs), None) if pairs.len() == 2 * pixels => {
            pairs.chunks(2).flat_map(|pair| with_alpha(pair[0], pair[1])).collect()
        }
        (DecodingResult::U16(pairs), None) if pairs.len() == 2 * pixels => {
            pairs.chunks(2).flat_map(|pair| with_alpha(high(pair[0]), high(pair[1]))).collect()
        }
        (DecodingResult::F32(levels), None) if levels.len() == pixels => {
            levels.into_iter().flat_map(|level| with_alpha((255.0 * level).round() as u8, 255)).collect()
        }
        _ => return Ok(None),
    };
    Ok(Some(((width, height), rgba)))
}

/// A copy of an indexed image that calls itself grey, which makes the decoder hand over the indices.
fn indices_as_grey(bytes: &[u8]) -> Option<Vec<u8>> {
    const PHOTOMETRIC: usize = 262;
    const PALETTE: usize = 3;
    const BLACK_IS_ZERO: u8 = 1;
    let is_big_endian = bytes.starts_with(b"MM");
    let number = |at: usize, size: usize| {
        let (digits, push) =
            (bytes.get(at..)?.get(..size)?.iter(), |number: usize, byte: &u8| number << 8 | usize::from(*byte));
        Some(if is_big_endian { digits.fold(0, push) } else { digits.rfold(0, push) })
    };
    // A directory is a count and then entries of 12 bytes: tag, type, count, value (TIFF 6.0, section 2).
    let directory = number(4, 4)?;
    let mut entries = (0..number(directory, 2)?).map(|entry| directory + 2 + 12 * entry);
    let value = entries.find(|&at| number(at, 2) == Some(PHOTOMETRIC) && number(at + 8, 2) == Some(PALETTE))? + 8;
    let mut copy = bytes.to_vec();
    copy[value + usize::from(is_big_endian)] = BLACK_IS_ZERO;
    Some(copy)
}
