//! Mode 0: elements as differences from the one before, one byte position at a time.

use super::{Reader, Result, unzigzag};

const GROUP: usize = 16;
const MAX_BLOCK: usize = 256;

pub(super) fn decode(stream: &[u8], count: usize, size: usize) -> Result<Vec<u8>> {
    if !(4..=256).contains(&size) || !size.is_multiple_of(4) {
        return Err("byteStride must be a multiple of 4, up to 256");
    }
    let mut reader = Reader(stream);
    let (channel_count, least_tail) = match reader.byte()? {
        0xA0 => (0, 32),
        0xA1 => (size / 4, 24),
        _ => return Err("its header is unknown"),
    };
    let channels = reader.take_last(channel_count)?;
    let mut previous: Vec<u32> =
        reader.take_last(size)?.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
    reader.take_last(usize::saturating_sub(least_tail, size + channel_count))?;
    if channels.iter().any(|&channel| channel > 1 && channel & 15 != 2) {
        return Err("a channel mode is unknown");
    }

    let (mut output, mut left) = (Vec::new(), count);
    let mut planes = vec![[0; MAX_BLOCK]; size];
    while left > 0 {
        let elements = left.min((8192 / size / GROUP * GROUP).min(MAX_BLOCK));
        let controls = reader.take(channel_count)?;
        for (position, plane) in planes.iter_mut().enumerate() {
            match (channel_count > 0).then(|| two_bits(controls, position)) {
                None => read_plane(&mut reader, [0, 2, 4, 8], elements, plane)?,
                Some(0) => read_plane(&mut reader, [0, 1, 2, 4], elements, plane)?,
                Some(1) => read_plane(&mut reader, [1, 2, 4, 8], elements, plane)?,
                Some(2) => plane.fill(0),
                Some(_) => plane[..elements].copy_from_slice(reader.take(elements)?),
            }
        }
        for element in 0..elements {
            for (channel, (word, planes)) in previous.iter_mut().zip(planes.chunks_exact(4)).enumerate() {
                let code = u32::from_le_bytes(std::array::from_fn(|byte| planes[byte][element]));
                *word = match channels.get(channel).copied().unwrap_or(0) {
                    0 => step_lanes(*word, code, 8),
                    1 => step_lanes(*word, code, 16),
                    mode => *word ^ code.rotate_right(u32::from(mode >> 4)),
                };
                output.extend(word.to_le_bytes());
            }
        }
        left -= elements;
    }
    reader.finish()?;
    Ok(output)
}

fn two_bits(packed: &[u8], index: usize) -> usize {
    usize::from(packed[index / 4] >> (index % 4 * 2) & 3)
}

/// One byte of each element of a block. Each group of 16 picks one of `bit_counts` for its codes.
fn read_plane(reader: &mut Reader, bit_counts: [usize; 4], elements: usize, plane: &mut [u8; MAX_BLOCK]) -> Result<()> {
    let groups = elements.div_ceil(GROUP);
    let header = reader.take(groups.div_ceil(4))?;
    for (group, codes) in plane.chunks_exact_mut(GROUP).take(groups).enumerate() {
        let bits = bit_counts[two_bits(header, group)];
        let packed = reader.take(GROUP * bits / 8)?;
        match bits {
            0 => codes.fill(0),
            8 => codes.copy_from_slice(packed),
            _ => {
                let escape = (1 << bits) - 1;
                for (at, code) in codes.iter_mut().enumerate() {
                    // Single bits fill a byte from its low end, and wider codes from its high end.
                    let shift = if bits == 1 { at % 8 } else { 8 - bits - at * bits % 8 };
                    let short = packed[at * bits / 8] >> shift & escape;
                    *code = if short == escape { reader.byte()? } else { short };
                }
            }
        }
    }
    Ok(())
}

/// Adds a zigzag step to each lane of `bits` bits, without carrying between them.
fn step_lanes(word: u32, code: u32, bits: usize) -> u32 {
    let mask = (1 << bits) - 1;
    (0..32)
        .step_by(bits)
        .map(|shift| ((word >> shift).wrapping_add(unzigzag(code >> shift & mask)) & mask) << shift)
        .sum()
}
