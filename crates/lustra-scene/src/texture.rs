//! How a material reads an image.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine2, Vec4};

use crate::{Image, Slot, roughness_of_exponent};

/// What a texture shows outside 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// It tiles.
    #[default]
    Repeat,
    /// It tiles, with every other tile mirrored.
    Mirror,
    /// Its edge goes on.
    Clamp,
}

/// How neighbouring texels or mip levels combine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// They are interpolated.
    #[default]
    Linear,
    /// The nearest is taken.
    Nearest,
}

/// Wrapping and filtering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// Along u and v.
    pub wrap: [Wrap; 2],
    /// When a texel is larger than a pixel.
    pub mag: Filter,
    /// When a texel is smaller than a pixel.
    pub min: Filter,
    /// Between mip levels; `None` reads the full-size image alone.
    pub mip: Option<Filter>,
}

impl Default for Sampler {
    fn default() -> Self {
        Self { wrap: [Wrap::Repeat; 2], mag: Filter::Linear, min: Filter::Linear, mip: Some(Filter::Linear) }
    }
}

impl Sampler {
    /// Whether it is drawn with trilinear, anisotropic filtering. An author who asks for smooth magnification and
    /// for mips wants no blocks; the cheaper kinds of minification are only exporters' defaults.
    pub fn is_smooth(&self) -> bool {
        self.mag == Filter::Linear && self.mip.is_some()
    }
}

/// The part of a texel that a one-number slot reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Channel {
    /// Red.
    R,
    /// Green.
    G,
    /// Blue.
    B,
    /// Alpha.
    A,
    /// Rec. 709 luminance of the values as stored.
    Luminance,
}

impl Channel {
    /// The vector whose dot product with a texel is this channel.
    #[doc(hidden)]
    pub fn weights(self) -> Vec4 {
        match self {
            Self::R => Vec4::X,
            Self::G => Vec4::Y,
            Self::B => Vec4::Z,
            Self::A => Vec4::W,
            Self::Luminance => Vec4::new(0.2126, 0.7152, 0.0722, 0.0),
        }
    }
}

/// An image as one slot of one material reads it.
#[derive(Clone, Debug)]
pub struct Texture {
    /// Shared by every texture that reads the same file.
    pub image: Arc<Image>,
    /// The images of a UDIM set, of which `image` is the first. Staging resolves them, so a back end sees none.
    pub tiles: Option<Arc<BTreeMap<Tile, Arc<Image>>>>,
    /// Wrapping and filtering.
    pub sampler: Sampler,
    /// Which of the geometry's texture coordinates it takes; below [`crate::MAX_UV_SETS`].
    pub uv_set: u8,
    /// From those coordinates to the image's.
    pub transform: Affine2,
    /// Replaces the slot's own channel. Colour and vector slots ignore it.
    pub channel: Option<Channel>,
    /// The slot reads `bias + gain·texel`, after any sRGB decoding. The base colour's alpha is left alone.
    pub gain: f32,
    /// See `gain`.
    pub bias: f32,
    /// Whether that is a Blinn-Phong exponent, which the roughness slot turns into a roughness.
    pub is_exponent: bool,
}

impl Texture {
    /// The whole image, tiled and filtered, on the first set of coordinates.
    pub fn new(image: Arc<Image>) -> Self {
        Self {
            image,
            tiles: None,
            sampler: Sampler::default(),
            uv_set: 0,
            transform: Affine2::IDENTITY,
            channel: None,
            gain: 1.0,
            bias: 0.0,
            is_exponent: false,
        }
    }

    /// What a one-number slot makes of its channel's `level`, before that is clamped to 0 to 1.
    #[inline]
    pub fn scalar(&self, level: f32) -> f32 {
        let value = self.bias + self.gain * level;
        if self.is_exponent { roughness_of_exponent(value) } else { value }
    }

    /// The same with its images as `slot` reads them. `fit` is [`Image::fitted`], or a cache of it.
    pub fn fitted(&self, slot: Slot, mut fit: impl FnMut(&Arc<Image>, Slot, f32) -> Arc<Image>) -> Self {
        let peak =
            if slot == Slot::Emissive { self.images().map(|image| image.peak()).fold(1.0, f32::max) } else { 1.0 };
        let Ok(texture) = self.map_images(|image| Ok::<_, std::convert::Infallible>(fit(image, slot, peak)));
        Self { gain: self.gain * peak, ..texture }
    }

    /// Its image, or that of each tile.
    pub fn images(&self) -> impl Iterator<Item = &Arc<Image>> {
        self.tiles.iter().flat_map(|tiles| tiles.values()).chain(self.tiles.is_none().then_some(&self.image))
    }

    /// The same with `change` applied to each of its images.
    pub fn map_images<E>(&self, mut change: impl FnMut(&Arc<Image>) -> Result<Arc<Image>, E>) -> Result<Self, E> {
        let Some(tiles) = &self.tiles else { return Ok(Self { image: change(&self.image)?, ..self.clone() }) };
        let tiles: BTreeMap<_, _> =
            tiles.iter().map(|(&tile, image)| Ok((tile, change(image)?))).collect::<Result<_, E>>()?;
        let image = tiles.values().next().unwrap_or(&self.image).clone();
        Ok(Self { image, tiles: Some(Arc::new(tiles)), ..self.clone() })
    }
}

/// One unit square, counted from the bottom left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tile {
    /// From 0 to 99.
    pub row: u8,
    /// From 0 to 9.
    pub column: u8,
}
