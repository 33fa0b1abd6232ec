//! Decoded images.

use std::fmt;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use half::f16;
use rayon::prelude::*;

use crate::{Slot, SlotKind, srgb_encode};

/// Decoded texels, top row first, with straight alpha. The slot that reads them decides their colour space.
#[derive(Clone, PartialEq)]
pub struct Image {
    /// The file name or label, for reports.
    pub name: String,
    /// At least 1.
    pub width: u32,
    /// At least 1.
    pub height: u32,
    /// `width` × `height` RGBA texels.
    pub texels: Vec<[u8; 4]>,
    /// The same with more than 8 bits.
    pub wide: Wide,
    /// Whether its file says that it is sRGB or, saying nothing, holds 8-bit colour.
    pub looks_srgb: bool,
    /// The file itself, if it was loaded to be converted.
    pub file: Option<Arc<[u8]>>,
}

/// The texels of an [`Image`] with more than 8 bits.
#[derive(Clone, Default, PartialEq)]
pub enum Wide {
    /// It has no more.
    #[default]
    None,
    /// From 0 to 65,535, encoded as the bytes are.
    Levels(Vec<[u16; 4]>),
    /// Linear and finite. [`Image::fitted`] leaves none of these, so a back end sees none.
    Linear(Vec<[f16; 4]>),
}

impl Image {
    /// One of 8 bits a channel.
    pub fn new(name: String, width: u32, height: u32, texels: Vec<[u8; 4]>) -> Self {
        Self { name, width, height, texels, wide: Wide::None, looks_srgb: true, file: None }
    }

    /// One whose texel at each place is `value_at` it, clamped to 0 to 1. It has 16 bits too if it `is_wide`.
    pub fn from_fn(
        name: String,
        [width, height]: [u32; 2],
        is_wide: bool,
        value_at: impl Fn(usize) -> Vec4 + Sync,
    ) -> Self {
        let places = (0..width as usize * height as usize).into_par_iter().with_min_len(4096);
        if !is_wide {
            let bytes = |at: usize| (value_at(at) * 255.0 + 0.5).to_array().map(|level| level as u8);
            return Self::new(name, width, height, places.map(bytes).collect());
        }
        let levels: Vec<_> =
            places.map(|at| (value_at(at) * 65_535.0 + 0.5).to_array().map(|level| level as u16)).collect();
        let texels = levels.iter().map(|texel| texel.map(|level| ((u32::from(level) + 128) / 257) as u8)).collect();
        Self { wide: Wide::Levels(levels), ..Self::new(name, width, height, texels) }
    }

    /// One of finite linear values, which may pass 1.
    pub fn of_linear(size: [u32; 2], values: &[[f32; 4]]) -> Self {
        let halves = values.iter().map(|texel| texel.map(|value| f16::from_f32(value.clamp(-65_504.0, 65_504.0))));
        let bytes = Self::from_fn(String::new(), size, false, |at| values[at].into());
        Self { wide: Wide::Linear(halves.collect()), looks_srgb: false, ..bytes }
    }

    /// Whether it has more than 8 bits a channel.
    pub fn is_wide(&self) -> bool {
        !matches!(self.wide, Wide::None)
    }

    /// The texel at place `at` as it is stored, with 1 for white.
    #[inline]
    pub fn value(&self, at: usize) -> Vec4 {
        match &self.wide {
            Wide::None => Vec4::from(self.texels[at].map(f32::from)) / 255.0,
            Wide::Levels(levels) => Vec4::from(levels[at].map(f32::from)) / 65_535.0,
            Wide::Linear(values) => values[at].map(f32::from).into(),
        }
    }

    /// The greatest value of a colour channel, or 1 if that is more.
    pub fn peak(&self) -> f32 {
        let Wide::Linear(values) = &self.wide else { return 1.0 };
        values.iter().map(|&[r, g, b, _]| Vec3::from([r, g, b].map(f32::from)).max_element()).fold(1.0, f32::max)
    }

    /// The image as `slot` reads it: 16 bits only where they show, and floats divided by `peak` and encoded.
    pub fn fitted(self: &Arc<Self>, slot: Slot, peak: f32) -> Arc<Self> {
        let (size, is_wide) = ([self.width, self.height], slot.keeps_wide_texels());
        Arc::new(match self.wide {
            Wide::None => return self.clone(),
            Wide::Levels(_) if is_wide => return self.clone(),
            Wide::Linear(_) if slot.info().kind == SlotKind::Color => {
                Self::from_fn(self.name.clone(), size, is_wide, |at| {
                    let value = self.value(at);
                    (value.truncate() / peak).max(Vec3::ZERO).map(srgb_encode).extend(value.w)
                })
            }
            Wide::Linear(_) if is_wide => Self::from_fn(self.name.clone(), size, true, |at| self.value(at)),
            _ => Self {
                file: self.file.clone(),
                ..Self::new(self.name.clone(), self.width, self.height, self.texels.clone())
            },
        })
    }
}

impl Slot {
    /// Whether the steps of 8 bits would show in it.
    #[doc(hidden)]
    pub fn keeps_wide_texels(self) -> bool {
        matches!(self, Self::Normal | Self::ClearcoatNormal | Self::Emissive)
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({:?}, {}x{})", self.name, self.width, self.height)
    }
}

/// Linear radiance, top row first; finite and not negative.
#[derive(Clone, PartialEq)]
pub struct HdrImage {
    /// At least 1.
    pub width: u32,
    /// At least 1.
    pub height: u32,
    /// `width` × `height` RGB texels.
    pub texels: Vec<[f32; 3]>,
}

impl fmt::Debug for HdrImage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HdrImage({}x{})", self.width, self.height)
    }
}
