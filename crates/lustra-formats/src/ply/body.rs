//! The rows of a PLY file's elements, as columns.

use super::header::{Element, Encoding, Scalar};
use crate::error::{Result, malformed, truncated};
use crate::text::{self, quoted};

/// The values of one property.
pub(super) struct Column {
    pub scalar: Scalar,
    values: Values,
    /// For a list, its length in each row.
    pub lengths: Vec<u32>,
}

/// Each type in no more room than holds it exactly.
enum Values {
    Whole(Vec<u32>),
    Single(Vec<f32>),
    Double(Vec<f64>),
    /// Nothing reads them.
    Dropped,
}

impl Column {
    pub fn len(&self) -> usize {
        match &self.values {
            Values::Whole(values) => values.len(),
            Values::Single(values) => values.len(),
            Values::Double(values) => values.len(),
            Values::Dropped => 0,
        }
    }

    #[inline]
    pub fn get(&self, at: usize) -> f64 {
        match &self.values {
            Values::Whole(values) if self.scalar == Scalar::U32 => values[at].into(),
            Values::Whole(values) => (values[at] as i32).into(),
            Values::Single(values) => values[at].into(),
            Values::Double(values) => values[at],
            Values::Dropped => 0.0,
        }
    }

    /// A negative index lies beyond any list.
    pub fn into_indices(self) -> Vec<u32> {
        match self.values {
            Values::Whole(values) => values,
            _ => (0..self.len()).map(|at| self.get(at) as i64 as u32).collect(),
        }
    }

    #[inline(always)]
    fn push(&mut self, value: f64) {
        match &mut self.values {
            Values::Whole(values) => values.push(value as i64 as u32),
            Values::Single(values) => values.push(value as f32),
            Values::Double(values) => values.push(value),
            Values::Dropped => {}
        }
    }
}

/// A column for each property of `element`, which are taken off `body`. Only those that `is_read` get their values.
pub(super) fn read(
    element: &Element,
    encoding: Encoding,
    body: &mut &[u8],
    is_read: impl Fn(&str) -> bool,
) -> Result<Vec<Column>> {
    let ended = || truncated(format_args!("within its {} {} elements", element.count, quoted(&element.name)));
    let least_bytes = |scalar: Scalar| if encoding == Encoding::Text { 2 } else { scalar.bytes() };
    let row_bytes: usize = element.properties.iter().map(|it| least_bytes(it.length.unwrap_or(it.scalar))).sum();
    if element.count.saturating_mul(row_bytes) > body.len() + 1 {
        return Err(ended());
    }
    let column = |property: &super::header::Property| {
        let room = element.count * if property.length.is_some() { 3 } else { 1 };
        let values = match property.scalar {
            _ if !is_read(&property.name) => Values::Dropped,
            // Text has all the digits of a survey's coordinates, whatever type it claims.
            Scalar::F32 if encoding != Encoding::Text => Values::Single(Vec::with_capacity(room)),
            Scalar::F32 | Scalar::F64 => Values::Double(Vec::with_capacity(room)),
            _ => Values::Whole(Vec::with_capacity(room)),
        };
        Column { scalar: property.scalar, values, lengths: Vec::new() }
    };
    let mut columns: Vec<Column> = element.properties.iter().map(column).collect();
    let filled = match encoding {
        Encoding::Text => fill(element, &mut columns, |_| word(body)),
        Encoding::Binary { is_big_endian: false } => {
            fill(element, &mut columns, |scalar| number::<false>(body, scalar))
        }
        Encoding::Binary { is_big_endian: true } => fill(element, &mut columns, |scalar| number::<true>(body, scalar)),
    };
    match filled {
        Some(true) => Ok(columns),
        Some(false) => Err(malformed(format!("a list of the {} elements has no valid length", quoted(&element.name)))),
        None => Err(ended()),
    }
}

/// `None` if `next` runs out, and false at a list whose length is none.
#[inline(always)]
fn fill(element: &Element, columns: &mut [Column], mut next: impl FnMut(Scalar) -> Option<f64>) -> Option<bool> {
    for _ in 0..if columns.is_empty() { 0 } else { element.count } {
        for (property, column) in element.properties.iter().zip(&mut *columns) {
            let Some(scalar) = property.length else {
                column.push(next(property.scalar)?);
                continue;
            };
            let length = next(scalar)?;
            if f64::from(length as u32) != length {
                return Some(false);
            }
            column.lengths.push(length as u32);
            for _ in 0..length as u32 {
                column.push(next(property.scalar)?);
            }
        }
    }
    Some(true)
}

fn word(body: &mut &[u8]) -> Option<f64> {
    let word;
    (word, *body) = text::split_word(text::trim_start(body));
    (!word.is_empty()).then(|| text::number(word).map_or(f64::NAN, |number| number.value))
}

#[inline(always)]
fn number<const IS_BIG_ENDIAN: bool>(body: &mut &[u8], scalar: Scalar) -> Option<f64> {
    macro_rules! take {
        ($type:ty) => {{
            let bytes;
            (bytes, *body) = body.split_first_chunk()?;
            f64::from(if IS_BIG_ENDIAN { <$type>::from_be_bytes(*bytes) } else { <$type>::from_le_bytes(*bytes) })
        }};
    }
    Some(match scalar {
        Scalar::I8 => take!(i8),
        Scalar::U8 => take!(u8),
        Scalar::I16 => take!(i16),
        Scalar::U16 => take!(u16),
        Scalar::I32 => take!(i32),
        Scalar::U32 => take!(u32),
        Scalar::F32 => take!(f32),
        Scalar::F64 => take!(f64),
    })
}
