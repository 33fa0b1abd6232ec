//! Finished pictures.

use std::fmt;
use std::path::Path;

use glam::Vec3;
use lustra_formats::encode::{self, Samples};
use lustra_render::{DisplayTransform, Radiance};

use crate::error::require;
use crate::{Aov, Channels, Diagnostic, Error, ErrorKind, ImageEncoding, Named, outputs};

/// A kind of picture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageFormat {
    /// sRGB with straight alpha.
    Png,
    /// 8-bit sRGB. It has no alpha, so a transparent background becomes white.
    Jpeg,
    /// 8-bit sRGB with straight alpha.
    WebP,
    /// 32-bit linear premultiplied RGBA, exposed but not tone mapped.
    Exr,
    /// sRGB with straight alpha.
    Tiff,
}

impl ImageFormat {
    /// The format that the extension of `path` stands for, in any letter case.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "webp" => Some(Self::WebP),
            "exr" => Some(Self::Exr),
            "tif" | "tiff" => Some(Self::Tiff),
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

    /// The same as [`to_srgb8`](Self::to_srgb8) with 16 bits, and no dither.
    pub fn to_srgb16(&self) -> Vec<[u16; 4]> {
        let levels = |pixel: [f32; 4]| pixel.map(|value| (value * 65535.0 + 0.5) as u16);
        self.display.to_srgb(&self.radiance).into_iter().map(levels).collect()
    }

    /// The bytes of a picture file.
    pub fn encode(&self, format: ImageFormat) -> Result<Vec<u8>, Error> {
        self.encode_with(format, ImageEncoding::new())
    }

    /// The same with another bit depth or quality.
    pub fn encode_with(&self, format: ImageFormat, encoding: ImageEncoding) -> Result<Vec<u8>, Error> {
        encoding.check(Some(format))?;
        let size = [self.width(), self.height()];
        let file = |samples: Samples| encoding.file(format, size, samples, self.display.data);
        let opaque = DisplayTransform { backdrop: self.display.backdrop.or(Some(Vec3::ONE)), ..self.display };
        match format {
            ImageFormat::Exr => {
                encode::exr(size, &self.to_linear()).map_err(|cause| Error::new(ErrorKind::Output, cause))
            }
            ImageFormat::Jpeg => file(Samples::Bytes(&opaque.to_srgb8(&self.radiance))),
            _ if encoding.is_wide() => file(Samples::Words(&self.to_srgb16())),
            _ => file(Samples::Bytes(&self.to_srgb8())),
        }
    }

    /// The bytes of one EXR file that has the picture in R, G, B and A, and each of `aovs` as a layer, such as `normal.X`.
    pub fn encode_layers(&self, channels: &Channels, aovs: &[Aov]) -> Result<Vec<u8>, Error> {
        let (size, pixels) = ([self.width(), self.height()], self.to_linear());
        require(size == channels.size(), "the channels are of a picture of another size")?;
        let color = ["R", "G", "B", "A"].into_iter().enumerate();
        let mut planes: Vec<_> =
            color.map(|(at, name)| (name.to_owned(), pixels.iter().map(|it| it[at]).collect())).collect();
        for &(_, aov) in Aov::NAMES.iter().filter(|(_, aov)| *aov != Aov::Color && aovs.contains(aov)) {
            planes.extend(channels.planes(aov)?);
        }
        encode::layered_exr(size, planes).map_err(|cause| Error::new(ErrorKind::Output, cause))
    }

    /// Writes the picture in the format of the path's extension. The file appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.save_with(path, ImageEncoding::new())
    }

    /// The same with another bit depth or quality.
    pub fn save_with(&self, path: impl AsRef<Path>, encoding: ImageEncoding) -> Result<(), Error> {
        save_picture(path.as_ref(), |format| self.encode_with(format, encoding))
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
        .ok_or_else(|| Error::output(path, "the name must end in .png, .jpg, .webp, .tif or .exr"))?;
    outputs::save(path, &encode(format).map_err(|cause| Error::output(path, cause))?)
}
