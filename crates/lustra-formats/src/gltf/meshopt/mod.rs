//! The bitstreams of EXT_ and KHR_meshopt_compression, after the appendices of the KHR extension. The reference
//! decoder is C++, which the browser build cannot link.

mod attributes;
mod filters;
mod indices;

/// What is wrong with a stream.
type Result<T> = std::result::Result<T, &'static str>;

const SHORT: &str = "it ends too early";

/// `count` elements of `size` bytes. The output grows as the stream backs it, never ahead of it.
pub(super) fn decode(stream: &[u8], count: usize, size: usize, mode: &str, filter: &str) -> Result<Vec<u8>> {
    let indices = match mode {
        "ATTRIBUTES" => {
            let mut bytes = attributes::decode(stream, count, size)?;
            filters::apply(filter, &mut bytes, size)?;
            return Ok(bytes);
        }
        _ if size != 2 && size != 4 => return Err("indices must take 2 or 4 bytes"),
        "TRIANGLES" => indices::triangles(stream, count)?,
        "INDICES" => indices::sequence(stream, count)?,
        _ => return Err("its mode is unknown"),
    };
    Ok(indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(size)).collect())
}

/// The part of a stream that is still to be read.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or(SHORT)
    }

    fn take_last(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(self.0.len().checked_sub(count).ok_or(SHORT)?..).ok_or(SHORT)
    }

    fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    fn finish(self) -> Result<()> {
        if self.0.is_empty() { Ok(()) } else { Err("it is longer than its count") }
    }
}

/// The signed step that a zigzag code stands for, in two's complement.
fn unzigzag(code: u32) -> u32 {
    (code >> 1) ^ (code & 1).wrapping_neg()
}
