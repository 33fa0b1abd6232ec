//! The choices that shading offers, numbered as the model numbers them.

use crate::model;

/// The shading model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shading {
    /// glTF's physical model.
    #[default]
    Physical,
    /// Half-Lambert and Blinn-Phong in display space.
    Stylized,
}

/// What a picture shows of each surface.
///
/// All but `Light` show the physical material of the nearest surface, with its textures and vertex colours
/// applied, and with no light, exposure, tone curve, floor or sky. Glass and blended surfaces count as opaque
/// wherever their alpha is above 0, and masks cut their holes.
///
/// Linear pixels hold the value itself. Eight-bit pixels hold the two colours in sRGB, and the rest as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quantity {
    /// The light that reaches the camera: an ordinary picture.
    #[default]
    Light,
    /// The base colour.
    BaseColor,
    /// ½ + ½·n, where n is the unit normal in the file's coordinates, after any normal map. On a back face it is
    /// reversed.
    Normal = model::SHOWS_NORMAL as isize,
    /// Perceptual roughness as a grey, before it is widened against flicker.
    Roughness = model::SHOWS_ROUGHNESS as isize,
    /// Metalness as a grey.
    Metallic = model::SHOWS_METALLIC as isize,
    /// The colour of head-on specular reflection: min(((ior − 1)/(ior + 1))²·tint, 1)·weight, mixed towards the
    /// base colour by metalness. Layers have no part in it.
    F0 = model::SHOWS_F0 as isize,
    /// Alpha as a grey, which is 1 on an opaque material. Nothing is cut out, so a mask shows whole.
    Alpha = model::SHOWS_ALPHA as isize,
    /// The occlusion map at its strength, as a grey. Computed occlusion has no part in it.
    Occlusion = model::SHOWS_OCCLUSION as isize,
    /// The fractional parts of the first texture coordinates, before any transform: u in red, v in green. They
    /// start at the top left of an image.
    Uv = model::SHOWS_UV as isize,
}

impl Quantity {
    /// Whether it is plain numbers, which no encoding may touch.
    #[doc(hidden)]
    pub fn is_data(self) -> bool {
        !matches!(self, Self::Light | Self::BaseColor | Self::F0)
    }
}

/// The curve that brings radiance into the range of a display.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToneMap {
    /// Khronos PBR Neutral, which keeps base colours as they were authored.
    #[default]
    Neutral = model::NEUTRAL_CURVE as isize,
    /// Stephen Hill's fit to the ACES film curve, brightened by 1/0.6 as in three.js.
    Aces = model::ACES_CURVE as isize,
    /// AgX, which takes bright colours gently to white.
    Agx = model::AGX_CURVE as isize,
    /// No curve: values above 1 clip.
    None,
}
