//! What `--channel` writes: the surface under the centre of each pixel, as numbers.

use glam::{Vec3, Vec4};
use lustra::Scene;
use lustra::internal::{self, Surface};
use lustra_formats::encode;
use lustra_scene::srgb_encode;

use super::naming::{EXR, Format, PNG};

#[derive(Clone, Copy, PartialEq)]
pub enum Layer {
    Color,
    Depth,
    Normal,
    BaseColor,
    Roughness,
    Metallic,
    ObjectId,
    MaterialId,
}

pub const LAYERS: &[(&str, Layer)] = &[
    ("color", Layer::Color),
    ("depth", Layer::Depth),
    ("normal", Layer::Normal),
    ("base-color", Layer::BaseColor),
    ("roughness", Layer::Roughness),
    ("metallic", Layer::Metallic),
    ("object-id", Layer::ObjectId),
    ("material-id", Layer::MaterialId),
];

impl Layer {
    pub fn name(self) -> &'static str {
        LAYERS.iter().find(|entry| entry.1 == self).map_or("", |entry| entry.0)
    }

    /// Its format when the pictures in colour have the format `asked`, and depth has `depth`.
    pub fn format(self, asked: Format, depth: Format) -> Format {
        match self {
            Self::Color => asked,
            Self::Depth => depth,
            Self::ObjectId | Self::MaterialId => PNG,
            _ if asked == EXR => EXR,
            _ => PNG,
        }
    }

    /// For ids, what they number and the name of each, from id 1.
    pub fn names(self, scene: &Scene) -> Option<(&'static str, Vec<String>)> {
        match self {
            Self::ObjectId => Some(("objects", internal::object_names(scene))),
            Self::MaterialId => Some(("materials", scene.materials().map(|(_, it)| it.name().to_owned()).collect())),
            _ => None,
        }
    }

    fn value(self, surface: &Surface) -> Vec3 {
        match self {
            Self::Color | Self::BaseColor => surface.base_color,
            Self::Depth => Vec3::splat(surface.depth),
            Self::Normal => surface.normal,
            Self::Roughness => Vec3::splat(surface.roughness),
            Self::Metallic => Vec3::splat(surface.metallic),
            Self::ObjectId => Vec3::splat((surface.object + 1) as f32),
            Self::MaterialId => Vec3::splat((surface.material + 1) as f32),
        }
    }

    /// The file of any layer but the colour. Where there is no surface, every number in it is 0.
    pub fn encode(self, format: Format, size: [u32; 2], surfaces: &[Option<Surface>]) -> Result<Vec<u8>, String> {
        let pixels = |stored: fn(Vec3) -> Vec3| {
            surfaces.iter().map(move |surface| surface.map_or(Vec4::ZERO, |it| stored(self.value(&it)).extend(1.0)))
        };
        let bytes = |pixel: Vec4| (pixel * 255.0).round().to_array().map(|level| level as u8);
        let words = |pixel: Vec4| (pixel * 65535.0).round().to_array().map(|level| level as u16);
        let depths = || surfaces.iter().map(|surface| surface.map_or(0.0, |it| it.depth));
        match self {
            Self::Depth if format == EXR => encode::grey_exr(size, &depths().collect::<Vec<_>>()),
            Self::Depth if format == PNG => {
                encode::png16(size, &depths().map(thousandths).collect::<Result<Vec<_>, _>>()?)
            }
            Self::Depth => Ok(encode::npy(size, &depths().collect::<Vec<_>>())),
            _ if format == EXR => encode::exr(size, &pixels(|it| it).map(Vec4::into).collect::<Vec<_>>()),
            Self::ObjectId | Self::MaterialId => {
                encode::png16(size, &pixels(|it| it).map(|id| id.x as u16).collect::<Vec<_>>())
            }
            Self::Normal => encode::png16(size, &pixels(|it| 0.5 * it + 0.5).flat_map(words).collect::<Vec<_>>()),
            Self::BaseColor => encode::png(size, &pixels(|it| it.map(srgb_encode)).map(bytes).collect::<Vec<_>>()),
            _ => encode::png(size, &pixels(|it| it).map(bytes).collect::<Vec<_>>()),
        }
    }
}

/// Millimetres, if the model is in metres. Only where there is no surface is it 0.
fn thousandths(depth: f32) -> Result<u16, String> {
    let level = if depth > 0.0 { (1e3 * f64::from(depth)).round().max(1.0) } else { 0.0 };
    let too_deep =
        || format!("a depth of {depth} does not fit a 16-bit PNG, which ends at 65.535; use --depth-format exr or npy");
    (level <= u16::MAX.into()).then_some(level as u16).ok_or_else(too_deep)
}
