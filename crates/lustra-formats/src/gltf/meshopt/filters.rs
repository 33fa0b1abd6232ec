//! The filters that turn compact encodings back into ordinary attributes, in place.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Result;

pub(super) fn apply(filter: &str, bytes: &mut [u8], size: usize) -> Result<()> {
    match (filter, size) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4 | 8) => each_quadruple(bytes, size, octahedral),
        ("QUATERNION", 8) => each_quadruple(bytes, size, quaternion),
        ("COLOR", 4 | 8) => each_quadruple(bytes, size, color),
        ("EXPONENTIAL", _) => {
            for word in bytes.as_chunks_mut().0 {
                let packed = i32::from_le_bytes(*word);
                *word = ((f64::from(packed << 8 >> 8) * 2f64.powi(packed >> 24)) as f32).to_le_bytes();
            }
        }
        _ => return Err("its filter is unknown, or does not suit its byteStride"),
    }
    Ok(())
}

/// Maps the four signed components of each element; `filter` is also told the greatest that one can hold.
fn each_quadruple(bytes: &mut [u8], size: usize, filter: fn([i32; 4], i32) -> [i32; 4]) {
    for element in bytes.chunks_exact_mut(size) {
        if size == 4 {
            let mapped = filter(std::array::from_fn(|at| (element[at] as i8).into()), i8::MAX.into());
            element.copy_from_slice(&mapped.map(|component| component as u8));
        } else {
            let (pairs, _) = element.as_chunks_mut();
            let mapped = filter(std::array::from_fn(|at| i16::from_le_bytes(pairs[at]).into()), i16::MAX.into());
            pairs.copy_from_slice(&mapped.map(|component| (component as u16).to_le_bytes()));
        }
    }
}

fn octahedral([x, y, one, kept]: [i32; 4], full: i32) -> [i32; 4] {
    let flat = Vec2::new(x as f32, y as f32) / one as f32;
    let z = 1.0 - flat.abs().element_sum();
    // The lower hemisphere is folded out over the corners of the square.
    let unit = (flat + z.min(0.0) * flat.signum()).extend(z).normalize_or_zero();
    (unit * full as f32).round().as_ivec3().extend(kept).into()
}

fn quaternion([x, y, z, tag]: [i32; 4], full: i32) -> [i32; 4] {
    let smaller = Vec3::new(x as f32, y as f32, z as f32) / (tag | 3) as f32 * std::f32::consts::FRAC_1_SQRT_2;
    let largest = (1.0 - smaller.length_squared()).max(0.0).sqrt();
    let mut components = (smaller.xxyz().with_x(largest) * full as f32).round().as_ivec4().to_array();
    components.rotate_right((tag & 3) as usize);
    components
}

/// YCoCg with an alpha whose top set bit gives the precision of all four.
fn color([luma, orange, green, tagged]: [i32; 4], signed_full: i32) -> [i32; 4] {
    let full = 2 * signed_full + 1;
    let (luma, tagged) = (luma & full, tagged & full);
    let scale = (2 << tagged.max(1).ilog2()) - 1;
    let alpha = (tagged << 1 & scale) | (tagged & 1);
    let rgba = [luma + orange - green, luma + green, luma - orange - green, alpha];
    rgba.map(|component| ((component as f32 * full as f32 / scale as f32).round() as i32).clamp(0, full))
}
