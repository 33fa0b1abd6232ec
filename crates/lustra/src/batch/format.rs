//! The kinds of file that a batch writes.

use std::ffi::{OsStr, OsString};

use lustra_formats::{animated, encode};
use serde::{Deserialize, Serialize};

use crate::{Aov, ChannelFormat, ImageFormat, Named};

/// The kind of file that holds pictures in colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum OutputFormat {
    /// [`ImageFormat::Png`].
    Png,
    /// [`ImageFormat::Jpeg`].
    Jpeg,
    /// [`ImageFormat::WebP`]; animated, if it takes the frames of a turntable or an animation.
    WebP,
    /// [`ImageFormat::Exr`].
    Exr,
    /// An animated GIF.
    Gif,
    /// An animated PNG.
    Apng,
    /// [`ImageFormat::Tiff`].
    Tiff,
}

impl Named for OutputFormat {
    const NAMES: &[(&str, Self)] = &[
        ("png", Self::Png),
        ("jpg", Self::Jpeg),
        ("webp", Self::WebP),
        ("exr", Self::Exr),
        ("gif", Self::Gif),
        ("apng", Self::Apng),
        ("tif", Self::Tiff),
    ];
}

impl OutputFormat {
    pub(super) fn encoding(self) -> Encoding {
        match self {
            Self::Png => Encoding::PNG,
            Self::Jpeg => Encoding::Still(ImageFormat::Jpeg),
            Self::WebP => Encoding::WEBP,
            Self::Exr => Encoding::EXR,
            Self::Tiff => Encoding::Still(ImageFormat::Tiff),
            Self::Gif => Encoding::Film(animated::FilmFormat::Gif),
            Self::Apng => Encoding::Film(animated::FilmFormat::Apng),
        }
    }
}

/// How any output is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Still(ImageFormat),
    Film(animated::FilmFormat),
    /// A NumPy array, for depth alone.
    Npy,
    /// For boxes alone.
    Json,
}

impl Encoding {
    pub const PNG: Self = Self::Still(ImageFormat::Png);
    pub const EXR: Self = Self::Still(ImageFormat::Exr);
    pub const WEBP: Self = Self::Still(ImageFormat::WebP);
    pub const ANIMATED_WEBP: Self = Self::Film(animated::FilmFormat::WebP);

    pub fn of_extension(extension: &OsStr) -> Option<Self> {
        match extension.to_str()?.to_ascii_lowercase().as_str() {
            "npy" => Some(Self::Npy),
            "json" => Some(Self::Json),
            "tiff" => Some(OutputFormat::Tiff.encoding()),
            "jpeg" => Some(OutputFormat::Jpeg.encoding()),
            name => OutputFormat::from_name(name).ok().map(OutputFormat::encoding),
        }
    }

    pub fn name(self) -> &'static str {
        let plain = if self == Self::ANIMATED_WEBP { Self::WEBP } else { self };
        OutputFormat::NAMES
            .iter()
            .find(|(_, format)| format.encoding() == plain)
            .map_or(if self == Self::Json { "json" } else { "npy" }, |(name, _)| name)
    }

    pub fn ending(self) -> OsString {
        format!(".{}", self.name()).into()
    }

    /// That of `aov`, when the pictures in colour have this one.
    pub fn of_aov(self, aov: Aov, depth: ChannelFormat) -> Self {
        match (aov, depth) {
            (Aov::Color, _) => self,
            (Aov::Depth, ChannelFormat::Exr) => Self::EXR,
            (Aov::Depth, ChannelFormat::Npy) => Self::Npy,
            (Aov::Boxes, _) => Self::Json,
            (Aov::Depth | Aov::ObjectId | Aov::MaterialId | Aov::Mask, _) => Self::PNG,
            _ if self == Self::EXR => self,
            _ => Self::PNG,
        }
    }

    pub fn channel_format(self) -> ChannelFormat {
        ChannelFormat::from_name(self.name()).unwrap_or(ChannelFormat::Png)
    }

    /// What such a file cannot hold of pictures of `size`.
    pub fn check(self, size: [u32; 2], frames_per_second: f32) -> Result<(), String> {
        let (name, most) = match self {
            Self::Film(kind) => return kind.check(size, frames_per_second),
            Self::Still(ImageFormat::Jpeg) => ("JPEG", encode::MAX_JPEG_SIDE),
            Self::Still(ImageFormat::WebP) => ("WebP", encode::MAX_WEBP_SIDE),
            _ => return Ok(()),
        };
        let too_large = || format!("{name} holds {most} pixels a side at most, not {}x{}", size[0], size[1]);
        (size[0].max(size[1]) <= most).then_some(()).ok_or_else(too_large)
    }
}
