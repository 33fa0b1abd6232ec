//! Finished pictures.

use std::fmt;
use std::path::Path;

use glam::Vec3;
use lustra_formats::encode;
use lustra_render::{DisplayTransform, Radiance};

use crate::{Diagnostic, Error, ErrorKind, outputs};

/// A kind of picture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageFormat {
    /// 8-bit sRGB with straight alpha.
    Png,
    /// 8-bit sRGB. It has no alpha, so a transparent background becomes white.
    Jpeg,
    /// Lossless 8-bit sRGB with straight alpha.
    WebP,
    /// 32-bit linear premultiplied RGBA, exposed but not tone mapped.
    Exr,
}

impl ImageFormat {
    /// The format that the extension of `path` stands for, in any letter case.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "webp" => Some(Self::WebP),
            "exr" => Some(Self::Exr),
            _ => None,
        }
    }
}

/// A picture, which keeps its full range of light until it is converted or saved.
#[derive(Clone)]
pub struct Image {
    pub(crate) radiance: Radiance,
    pub(crate) display: DisplayTransform,
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}x{})", self.width(), self.height())
    }
}

impl Image {
    /// Pixels across.
    pub fn width(&self) -> u32 {
        self.radiance.width
    }

    /// Pixels down.
    pub fn height(&self) -> u32 {
        self.radiance.height
    }

    /// Tone-mapped sRGB pixels with straight alpha, top row first.
    pub fn to_srgb8(&self) -> Vec<[u8; 4]> {
        self.display.to_srgb8(&self.radiance)
    }

    /// Linear premultiplied pixels, exposed but not tone mapped, top row first.
    pub fn to_linear(&self) -> Vec<[f32; 4]> {
        self.display.linear(&self.radiance)
    }

    /// The bytes of a picture file.
    pub fn encode(&self, format: ImageFormat) -> Result<Vec<u8>, Error> {
        let size = [self.width(), self.height()];
        let opaque = DisplayTransform { backdrop: self.display.backdrop.or(Some(Vec3::ONE)), ..self.display };
        let bytes = match format {
            ImageFormat::Png => encode::png(size, &self.to_srgb8()),
            ImageFormat::Jpeg => encode::jpeg(size, &opaque.to_srgb8(&self.radiance)),
            ImageFormat::WebP => encode::webp(size, &self.to_srgb8()),
            ImageFormat::Exr => encode::exr(size, &self.to_linear()),
        };
        bytes.map_err(|cause| Error::new(ErrorKind::Output, cause))
    }

    /// Writes the picture in the format of the path's extension. The file appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        save_picture(path.as_ref(), |format| self.encode(format))
    }

    /// A warning if it is blank. [`Renderer::diagnostics`](crate::Renderer::diagnostics) has the rest.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.is_blank().then(crate::renderer::blank).into_iter().collect()
    }

    /// Whether nothing covers any pixel, whatever colour is put behind it.
    pub fn is_blank(&self) -> bool {
        self.radiance.pixels.iter().all(|pixel| pixel[3] <= 0.0)
    }
}

pub(crate) fn save_picture(
    path: &Path,
    encode: impl FnOnce(ImageFormat) -> Result<Vec<u8>, Error>,
) -> Result<(), Error> {
    let format = ImageFormat::from_path(path)
        .ok_or_else(|| Error::output(path, "the name must end in .png, .jpg, .webp or .exr"))?;
    outputs::save(path, &encode(format).map_err(|cause| Error::output(path, cause))?)
}
