//! How a picture is stored.

use lustra_formats::encode::{self, Samples};
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::{Error, ErrorKind, ImageFormat};

const USUAL_JPEG_QUALITY: u8 = 92;

/// The choices within an [`ImageFormat`]. By default there are 8 bits a channel, JPEG has a quality of 92, and WebP is lossless.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct ImageEncoding {
    bit_depth: Option<u8>,
    quality: Option<u8>,
}

impl ImageEncoding {
    /// The default.
    pub fn new() -> Self {
        Self::default()
    }

    /// 8, or for PNG and TIFF 16.
    pub fn bit_depth(self, bits: u8) -> Self {
        Self { bit_depth: Some(bits).filter(|bits| *bits != 8), ..self }
    }

    /// From 1 to 100, for JPEG and WebP. It makes the latter lossy, which needs the feature `optimize`.
    pub fn quality(self, quality: u8) -> Self {
        Self { quality: Some(quality), ..self }
    }

    pub(crate) fn is_wide(self) -> bool {
        self.bit_depth.is_some()
    }

    /// Fails unless `format` can be written so.
    pub(crate) fn check(self, format: Option<ImageFormat>) -> Result<(), Error> {
        let is_lossless = matches!(format, Some(ImageFormat::Png | ImageFormat::Tiff));
        require(
            self.bit_depth.is_none_or(|bits| bits == 16 && is_lossless),
            "the bit depth is 8, or 16 for a PNG or TIFF picture",
        )?;
        let is_lossy = matches!(format, Some(ImageFormat::Jpeg | ImageFormat::WebP));
        require(
            self.quality.is_none_or(|it| (1..=100).contains(&it) && is_lossy),
            "the image quality is from 1 to 100, for a still JPEG or WebP picture",
        )
    }

    /// Of display values. The file says that they are sRGB, unless they are `data`.
    pub(crate) fn file(
        self,
        format: ImageFormat,
        size: [u32; 2],
        samples: Samples,
        data: bool,
    ) -> Result<Vec<u8>, Error> {
        self.check(Some(format))?;
        let bytes = match (format, samples) {
            (ImageFormat::Png, _) => encode::picture_png(size, samples, !data),
            (ImageFormat::Tiff, _) => encode::picture_tiff(size, samples, !data),
            (ImageFormat::Jpeg, Samples::Bytes(pixels)) => {
                encode::jpeg(size, pixels, self.quality.unwrap_or(USUAL_JPEG_QUALITY), !data)
            }
            (ImageFormat::WebP, Samples::Bytes(pixels)) => encode::picture_webp(size, pixels, self.quality, !data),
            _ => Err("an EXR file holds radiance, which a bitmap has not".to_owned()),
        };
        bytes.map_err(|cause| Error::new(ErrorKind::Output, cause))
    }
}
