//! Pictures as a display shows them, and how much two differ.

use std::fmt;
use std::path::Path;

use glam::{Vec3, Vec4};
use lustra_formats::encode;
use serde_json::json;

use crate::error::require;
use crate::image::save_picture;
use crate::json::{SCHEMA, line, shortest};
use crate::{Error, ErrorKind, Image, ImageEncoding, ImageFormat, MaterialDifference, flip};

/// The display value behind what is transparent. Both dark and light things stand out from it.
const BACKDROP: f32 = 0.5;
/// The heat map's sRGB colours, from no error to the greatest in even steps.
const HEAT: [[f32; 3]; 5] =
    [[0.0, 0.0, 0.0], [70.0, 20.0, 130.0], [200.0, 50.0, 90.0], [255.0, 150.0, 30.0], [255.0, 255.0, 210.0]];

/// 8-bit sRGB pixels with straight alpha, top row first.
#[derive(Clone, PartialEq, Eq)]
pub struct Bitmap {
    size: [u32; 2],
    pixels: Vec<[u8; 4]>,
}

impl fmt::Debug for Bitmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bitmap({}x{})", self.size[0], self.size[1])
    }
}

impl From<&Image> for Bitmap {
    fn from(image: &Image) -> Self {
        Self { size: [image.width(), image.height()], pixels: image.to_srgb8() }
    }
}

impl Bitmap {
    /// There must be `width` times `height` pixels, and at least one.
    pub fn new(width: u32, height: u32, pixels: Vec<[u8; 4]>) -> Result<Self, Error> {
        let fits = !pixels.is_empty() && pixels.len() as u64 == u64::from(width) * u64::from(height);
        require(fits, format!("{} pixels do not make a picture of {width}x{height}", pixels.len()))?;
        Ok(Self { size: [width, height], pixels })
    }

    /// Pixels across and down.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Its pixels.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// Writes it in the format of the path's extension. The file appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.save_with(path, ImageEncoding::new())
    }

    /// The same with another quality.
    pub fn save_with(&self, path: impl AsRef<Path>, encoding: ImageEncoding) -> Result<(), Error> {
        save_picture(path.as_ref(), |format| self.encode_with(format, encoding))
    }

    /// The bytes of a PNG, JPEG, WebP or TIFF file. A JPEG file shows it on white.
    pub fn encode(&self, format: ImageFormat) -> Result<Vec<u8>, Error> {
        self.encode_with(format, ImageEncoding::new())
    }

    /// The same with another quality. It has 8 bits and no more.
    pub fn encode_with(&self, format: ImageFormat, encoding: ImageEncoding) -> Result<Vec<u8>, Error> {
        require(!encoding.is_wide(), "a bitmap has 8 bits a channel")?;
        let on_white = |&[r, g, b, a]: &[u8; 4]| {
            [r, g, b, 255].map(|level| 255 - ((u32::from(255 - level) * u32::from(a) + 127) / 255) as u8)
        };
        let opaque = (format == ImageFormat::Jpeg).then(|| self.pixels.iter().map(on_white).collect::<Vec<_>>());
        encoding.file(format, self.size, encode::Samples::Bytes(opaque.as_ref().unwrap_or(&self.pixels)), false)
    }

    /// How different it looks from `other`, which must be of the same size. Both are laid on mid grey.
    pub fn compare(&self, other: &Self) -> Result<Difference, Error> {
        let ([width, height], [other_width, other_height]) = (self.size, other.size);
        require(
            self.size == other.size,
            format!("one picture is {width}x{height} pixels, and the other {other_width}x{other_height}"),
        )?;
        let opaque = |pixel: Vec4| Vec3::splat(BACKDROP).lerp(pixel.truncate(), pixel.w);
        let on_backdrop =
            |it: &Self| it.pixels.iter().map(|pixel| opaque(Vec4::from(pixel.map(f32::from)) / 255.0)).collect();
        Ok(Difference {
            size: self.size,
            errors: flip::errors(width as usize, [self, other].map(on_backdrop)),
            materials: Vec::new(),
        })
    }
}

/// The FLIP error of each pixel between two pictures (Andersson et al. 2020), from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    size: [u32; 2],
    errors: Vec<f32>,
    materials: Vec<MaterialDifference>,
}

impl Difference {
    /// Top row first.
    pub fn errors(&self) -> &[f32] {
        &self.errors
    }

    /// With how the materials of the two pictures' models differ, for [`to_json`](Self::to_json).
    #[must_use]
    pub fn with_materials(self, materials: Vec<MaterialDifference>) -> Self {
        Self { materials, ..self }
    }

    /// The mean error.
    pub fn mean(&self) -> f32 {
        (self.errors.iter().copied().map(f64::from).sum::<f64>() / self.errors.len() as f64) as f32
    }

    /// The greatest error.
    pub fn max(&self) -> f32 {
        self.errors.iter().copied().fold(0.0, f32::max)
    }

    /// The errors in colours, from black through purple and orange to white.
    pub fn heat_map(&self) -> Bitmap {
        let color = |error: &f32| {
            let place = error.clamp(0.0, 0.9999) * (HEAT.len() - 1) as f32;
            let color = Vec3::from(HEAT[place as usize]).lerp(HEAT[place as usize + 1].into(), place.fract());
            color.round().extend(255.0).to_array().map(|level| level as u8)
        };
        Bitmap { size: self.size, pixels: self.errors.iter().map(color).collect() }
    }

    /// Writes the heat map in the format of the path's extension. An EXR file holds the numbers.
    pub fn save_heat_map(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        save_picture(path.as_ref(), |format| match format {
            ImageFormat::Exr => {
                encode::exr(self.size, &self.errors.iter().map(|&it| [it, it, it, 1.0]).collect::<Vec<_>>())
                    .map_err(|cause| Error::new(ErrorKind::Output, cause))
            }
            _ => self.heat_map().encode(format),
        })
    }

    /// The line that `lustra compare --json` prints of the files `a` and `b`.
    pub fn to_json(&self, a: &Path, b: &Path, threshold: f32) -> String {
        let material = |it: &MaterialDifference| json!({"name": it.name(), "lost": it.lost(), "gained": it.gained(), "changed": it.changed()});
        line(&json!({
            "schema": SCHEMA, "a": a.to_string_lossy(), "b": b.to_string_lossy(), "width": self.size[0], "height": self.size[1],
            "mean": shortest(self.mean()), "max": shortest(self.max()),
            "threshold": shortest(threshold), "differs": self.mean() > threshold,
            "materials": self.materials.iter().map(material).collect::<Vec<_>>(),
        }))
    }
}
