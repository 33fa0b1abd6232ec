//! Lines as exporters write them: single spaces, short decimals and positive indices. Nearly every line of a large
//! file is one, and reading eight digits at a time is about three times as quick as the general way.
//!
//! Each function takes the text from some place on, and gives what follows the part that it read. `None` leaves the
//! whole line to the general way, which gives the same numbers.

/// The position, texture and normal index of a corner as written; 0 where there is none.
pub(super) type RawCorner = [i32; 3];

const POWERS_OF_TEN: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// The value of the first digits, of eight at most, and how many there are.
#[inline(always)]
fn digits(text: &[u8]) -> Option<(u64, usize)> {
    const EACH_BYTE: u64 = u64::MAX / 255;
    let values = u64::from_le_bytes(*text.first_chunk()?) ^ (EACH_BYTE * u64::from(b'0'));
    // Adding 118 takes all that is above 9 to a byte's top bit.
    let others = (values.wrapping_add(EACH_BYTE * 118) | values) & (EACH_BYTE * 128);
    let count = others.trailing_zeros() / 8;
    // Neighbours are joined into pairs, then fours, then all eight.
    let ones = values.checked_shl(64 - 8 * count)?;
    let pairs = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32, count as usize))
}

/// Up to 15 digits and a power of ten are both exact in an f64, so their quotient is rounded correctly: Clinger 1990,
/// "How to Read Floating Point Numbers Accurately".
#[inline(always)]
fn decimal(text: &[u8]) -> Option<(f64, &[u8])> {
    let is_negative = *text.first()? == b'-';
    let text = &text[usize::from(is_negative)..];
    let (mut whole, before) = digits(text).filter(|(_, count)| *count < 8)?;
    let (mut rest, mut after) = (&text[before..], 0);
    if let [b'.', fraction @ ..] = rest {
        let value;
        (value, after) = digits(fraction)?;
        (whole, rest) = (whole * POWERS_OF_TEN[after] + value, &fraction[after..]);
    }
    let size = whole as i64 as f64 / POWERS_OF_TEN[after] as i64 as f64;
    Some((f64::from_bits(size.to_bits() | u64::from(is_negative) << 63), rest))
}

#[inline(always)]
fn line_end(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | [b' ', b'\n', rest @ ..] | [b' ', b'\r', b'\n', rest @ ..] => {
            Some(rest)
        }
        _ => None,
    }
}

/// `N` numbers, each after a space, and the end of the line.
#[inline(always)]
pub fn numbers<const N: usize>(mut text: &[u8]) -> Option<([f64; N], &[u8])> {
    let mut numbers = [0.0; N];
    for number in &mut numbers {
        (*number, text) = decimal(text.strip_prefix(b" ")?)?;
    }
    Some((numbers, line_end(text)?))
}

#[inline(always)]
fn index(text: &[u8]) -> Option<(i32, &[u8])> {
    digits(text).map(|(value, count)| (value as i32, &text[count..]))
}

/// Corners, each after a space, up to the end of the line. They are added to `corners`, also if the line is not plain.
#[inline(always)]
pub fn corners<'a>(mut text: &'a [u8], corners: &mut Vec<RawCorner>) -> Option<&'a [u8]> {
    loop {
        let mut corner = [0; 3];
        (corner[0], text) = index(text.strip_prefix(b" ")?).filter(|(position, _)| *position > 0)?;
        if let [b'/', rest @ ..] = text {
            (corner[1], text) = index(rest).unwrap_or((0, rest));
            if let [b'/', rest @ ..] = text {
                (corner[2], text) = index(rest)?;
            }
        }
        corners.push(corner);
        if let Some(rest) = line_end(text) {
            return Some(rest);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_numbers_are_those_of_the_standard_library() {
        let mut state = 1u64;
        for _ in 0..20_000 {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let (digits, before, after) =
                (format!("{:020}", state >> 4), 1 + (state >> 20) as usize % 7, (state >> 40) as usize % 9);
            let sign = if state >> 63 == 0 { "" } else { "-" };
            let word = format!(
                "{sign}{}{}{}",
                &digits[3..3 + before],
                if after > 0 { "." } else { "" },
                &digits[11..11 + after]
            );
            let line = format!(" {word}\r\n# the next");
            let ([number], rest) = numbers(line.as_bytes()).unwrap();
            assert_eq!(
                (number.to_bits(), rest),
                (word.parse::<f64>().unwrap().to_bits(), &b"# the next"[..]),
                "{word}"
            );
        }
    }

    #[test]
    fn other_lines_are_left_alone() {
        let padded = |line: &str| format!("{line}\n# the next").into_bytes();
        for line in
            [" 1e3", " 0.123456789", " 12345678", " .5", " 1.", " +1", " -", " 1,5", " 1 \\", " 1 2", " 1\r\r", " ½"]
        {
            assert_eq!(numbers::<1>(&padded(line)), None, "{line}");
        }
        for line in [" -1", " 0", " 123456789", " 1/123456789", " 1/2/", " 1/-2", " 1/2/3/4", " 1 \\", " 1 # a", ""] {
            assert_eq!(corners(&padded(line), &mut Vec::new()), None, "{line}");
        }
        let mut read = Vec::new();
        assert!(corners(&padded(" 12345678 2/3 4//5 6/7/8 "), &mut read).is_some());
        assert_eq!(read, [[12_345_678, 0, 0], [2, 3, 0], [4, 0, 5], [6, 7, 8]]);
    }
}
