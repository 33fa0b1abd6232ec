//! KTX 2.0 textures: Basis Universal, and plain 8-bit channels. Only the full-size level is read, since
//! every back end makes its own mips.

use std::io::Read;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use lustra_scene::Code;

use super::admission::{Rgba, admit, undecodable};
use crate::Limit;
use crate::error::{LoadError, Result};
use crate::limits::Budget;

pub(crate) const MAGIC: &[u8] = b"\xABKTX 20\xBB\r\n\x1A\n";
const ZSTANDARD: u64 = 2;

pub(crate) fn decode(bytes: &[u8], budget: &Budget) -> Result<Rgba> {
    let truncated = || LoadError::new(Code::Truncated, "the KTX2 image is truncated");
    let field = |at: usize, size: usize| {
        let bytes = bytes.get(at..at + size).ok_or_else(truncated)?;
        Ok::<_, LoadError>(bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
    };
    let (vk_format, supercompression) = (field(12, 4)?, field(44, 4)?);
    let (width, height) = (field(20, 4)? as u32, field(24, 4)?.max(1) as u32);
    admit(width, height, bytes, budget)?;
    let (start, length, unpacked_length) = (field(80, 8)?, field(88, 8)?, field(96, 8)?);
    budget.limits.check(Limit::DecodedBytes, unpacked_length)?;
    let end = start.checked_add(length).filter(|&end| end <= bytes.len() as u64).ok_or_else(truncated)?;
    let pixels = width as usize * height as usize;

    // VkFormat numbers of the UNORM and SRGB forms, with the place of red, green, blue and alpha in a texel.
    let layout: &[usize] = match vk_format {
        9 | 15 => &[0],
        16 | 22 => &[0, 1],
        23 | 29 => &[0, 1, 2],
        37 | 43 => &[0, 1, 2, 3],
        44 | 50 => &[2, 1, 0, 3],
        _ => {
            let explain =
                |error| undecodable(format!("the KTX2 image is not Basis Universal, or is damaged ({error:?})"));
            let rgba = Transcoder::new(bytes).and_then(|t| t.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE));
            return Some(((width, height), rgba.map_err(explain)?))
                .filter(|(_, rgba)| rgba.len() == 4 * pixels)
                .ok_or_else(truncated);
        }
    };
    let (level, mut stored) = (&bytes[start as usize..end as usize], Vec::new());
    let needed = pixels * layout.len();
    let stored = match supercompression {
        0 => level,
        ZSTANDARD => {
            let decoder = ruzstd::StreamingDecoder::new(level).ok();
            let read = decoder.and_then(|decoder| decoder.take(needed as u64).read_to_end(&mut stored).ok());
            read.ok_or_else(|| undecodable("the KTX2 image's Zstandard data is damaged"))?;
            &stored
        }
        other => return Err(undecodable(format!("KTX2 supercompression scheme {other} is not supported"))),
    };
    let widen = |texel: &[u8]| match texel {
        &[grey] => [grey, grey, grey, 255],
        _ => std::array::from_fn(|c| layout.get(c).map_or(if c == 3 { 255 } else { 0 }, |&at| texel[at])),
    };
    Ok(((width, height), stored.get(..needed).ok_or_else(truncated)?.chunks(layout.len()).flat_map(widen).collect()))
}
