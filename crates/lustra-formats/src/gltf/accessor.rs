//! Typed numbers from buffer views: strided, quantized or sparse.

use std::rc::Rc;

use lustra_scene::Code;

use super::document::Document;
use super::json::At;
use crate::Limit;
use crate::error::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
}

impl Component {
    fn of(code: &At) -> Result<Self> {
        Ok(match code.whole()? {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5124 => Self::I32,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(code.unexpected("a component type from 5120 to 5126")),
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
        }
    }

    /// The greatest value, which stands for 1 when normalized.
    pub fn full(self) -> f64 {
        match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::I32 => i32::MAX.into(),
            Self::U32 => u32::MAX.into(),
            Self::F32 => 1.0,
        }
    }

    /// The first `width` components of each element. An f64 holds every one of them exactly.
    pub fn read<'a, T>(
        self,
        elements: impl Iterator<Item = &'a [u8]>,
        width: usize,
        convert: impl Fn(f64) -> T,
    ) -> Vec<T> {
        let mut values = Vec::with_capacity(elements.size_hint().0 * width);
        macro_rules! each {
            ($type:ty) => {
                for element in elements {
                    let components = element.as_chunks().0.iter().take(width);
                    values.extend(components.map(|bytes| convert(<$type>::from_le_bytes(*bytes).into())));
                }
            };
        }
        match self {
            Self::I8 => each!(i8),
            Self::U8 => each!(u8),
            Self::I16 => each!(i16),
            Self::U16 => each!(u16),
            Self::I32 => each!(i32),
            Self::U32 => each!(u32),
            Self::F32 => each!(f32),
        }
        values
    }
}

pub(super) struct Accessor<'a> {
    pub at: At<'a>,
    pub index: usize,
    pub count: usize,
    /// Components in one element.
    pub width: usize,
    pub component: Component,
    pub is_normalized: bool,
}

impl<'a> Accessor<'a> {
    /// The accessor that `reference` points to, whose elements must have one of `widths`.
    pub fn open(document: &Document<'a>, reference: &At, widths: &[usize]) -> Result<Self> {
        const TYPES: [(&str, usize); 5] = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let (index, at) = document.follow(reference, "accessors")?;
        let (kind, fitting) = (at.require("type")?, || TYPES.iter().filter(|kind| widths.contains(&kind.1)));
        let name = kind.text()?;
        let Some(&(_, width)) = fitting().find(|kind| kind.0.eq_ignore_ascii_case(name)) else {
            let names: Vec<_> = fitting().map(|kind| kind.0).collect();
            return Err(kind.unexpected(&format!("{} for {}", names.join(" or "), reference.key())));
        };
        let (count, component) = (at.require("count")?.whole()?, Component::of(&at.require("componentType")?)?);
        let is_normalized = document.flag(&at, "normalized").unwrap_or(false) && component != Component::F32;
        Ok(Self { at, index, count, width, component, is_normalized })
    }

    pub fn has_data(&self) -> bool {
        self.at.get("bufferView").is_some() || self.at.get("sparse").is_some()
    }

    /// From a stored number to the one that it stands for.
    pub fn to_float(&self) -> impl Fn(f64) -> f32 + use<> {
        let (scale, least) =
            if self.is_normalized { (self.component.full().recip(), -1.0) } else { (1.0, f64::NEG_INFINITY) };
        move |stored| if stored * scale < least { least as f32 } else { (stored * scale) as f32 }
    }

    /// `backed` is how many elements other data of the file vouches for, should this accessor have none.
    pub fn floats(&self, document: &Document, backed: usize) -> Result<Vec<f32>> {
        self.values(document, backed, self.to_float())
    }

    /// The same, read only once however many primitives ask.
    pub fn shared_floats(&self, document: &Document, backed: usize) -> Result<Rc<Vec<f32>>> {
        let known = &document.shared_accessors[self.index];
        match known.get() {
            Some(numbers) => Ok(numbers.clone()),
            None => self.floats(document, backed).map(|numbers| known.get_or_init(|| Rc::new(numbers)).clone()),
        }
    }

    pub fn indices(&self, document: &Document) -> Result<Vec<u32>> {
        if self.component == Component::F32 {
            return Err(self.at.error(Code::Malformed, "indices must be whole numbers, not floats"));
        }
        self.values(document, 0, |stored| stored as i64 as u32)
    }

    fn values<T: Copy + Default>(
        &self,
        document: &Document,
        backed: usize,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<T>> {
        let size = self.width * self.component.size();
        let stored = self.at.get("bufferView").map(|_| elements(document, &self.at, self.count, size)).transpose()?;
        if stored.is_none() && self.count > backed {
            document.spend(&self.at, Limit::ImplicitElements, self.count)?;
        }
        document.spend(&self.at, Limit::DecodedBytes, self.count.saturating_mul(self.width * size_of::<T>()))?;
        let mut values = match stored {
            Some(stored) => self.component.read(stored, self.width, &convert),
            None => vec![T::default(); self.count * self.width],
        };
        if let Some(sparse) = self.at.get("sparse") {
            let (count, indices) = (sparse.require("count")?.whole()?, sparse.require("indices")?);
            let index_type = Component::of(&indices.require("componentType")?)?;
            if count > self.count {
                return Err(
                    sparse.error(Code::IndexOutOfRange, format!("it replaces {count} of only {} elements", self.count))
                );
            }
            let places =
                index_type.read(elements(document, &indices, count, index_type.size())?, 1, |place| place as usize);
            let replacements =
                self.component.read(elements(document, &sparse.require("values")?, count, size)?, self.width, &convert);
            for (place, replacement) in places.into_iter().zip(replacements.chunks_exact(self.width)) {
                if place >= self.count {
                    let message = format!("index {place} is out of range: the accessor has {} elements", self.count);
                    return Err(indices.error(Code::IndexOutOfRange, message));
                }
                values[place * self.width..][..self.width].copy_from_slice(replacement);
            }
        }
        Ok(values)
    }
}

/// The bytes of each element that `owner` has in its buffer view.
fn elements<'d>(
    document: &'d Document,
    owner: &At,
    count: usize,
    size: usize,
) -> Result<impl Iterator<Item = &'d [u8]> + use<'d>> {
    let (view, stride) = document.view(&owner.require("bufferView")?)?;
    let (offset, stride) = (owner.whole_or("byteOffset", 0)?, if stride == 0 { size } else { stride });
    if stride < size {
        return Err(
            owner.error(Code::Malformed, format!("elements of {size} bytes do not fit a byteStride of {stride}"))
        );
    }
    let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
    let bytes = view.get(offset..offset.saturating_add(length)).ok_or_else(|| {
        let message =
            format!("{count} elements from byte {offset} are out of range: the buffer view has {} bytes", view.len());
        owner.error(Code::IndexOutOfRange, message)
    })?;
    Ok(bytes.chunks(stride))
}
