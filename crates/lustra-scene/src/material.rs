//! The one material that every importer fills and every back end draws.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::{CustomShader, Factors, Slot, TangentSpace, Texture};

/// What a material does with its alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Ignores it.
    #[default]
    Opaque,
    /// Keeps what reaches `alpha_cutoff` as opaque, and cuts out the rest.
    Mask,
    /// Lets what is behind show through.
    Blend,
}

/// Stylized terms that a file or a caller set outright, in display space. The rest follow from the
/// physical factors through the bridge in `lustra-render`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StylizedOverrides {
    /// The diffuse colour; otherwise `base_color`, sRGB-encoded.
    pub color: Option<Vec3>,
    /// The colour of the highlight; otherwise from `metallic` and `base_color`.
    pub specular: Option<Vec3>,
    /// The Blinn-Phong exponent, 0 for no highlight; otherwise from `roughness`.
    pub shininess: Option<f32>,
    /// Added light; otherwise `emissive` × `emissive_strength`, unconverted.
    pub emissive: Option<Vec3>,
}

/// A superset of glTF's material.
#[derive(Clone, Debug, Default)]
pub struct Material {
    /// The name in the file, or empty.
    pub name: String,
    /// The numbers, each within its declared range.
    pub factors: Factors,
    /// The textures that it has.
    pub textures: BTreeMap<Slot, Texture>,
    /// What it does with its alpha.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn, with the normal reversed.
    pub double_sided: bool,
    /// Whether it shows its base colour without light or emission.
    pub unlit: bool,
    /// Whether only the camera sees it, so that it casts no shadow. No file says so.
    pub shadowless: bool,
    /// Stylized terms that do not follow from the factors.
    pub stylized: StylizedOverrides,
    /// The caller's own WGSL.
    pub custom: Option<CustomShader>,
}

impl Material {
    /// The texture coordinates that tangents must follow, if this material needs tangents.
    pub fn tangent_space(&self) -> Option<TangentSpace> {
        let mapped = [Slot::Normal, Slot::ClearcoatNormal, Slot::Anisotropy].iter().find_map(|s| self.textures.get(s));
        let directed = self.factors.anisotropy > 0.0 || self.custom.is_some();
        mapped.map(TangentSpace::of).or(directed.then(TangentSpace::default))
    }
}
