//! The stylized terms of a material.

use glam::Vec3;
use lustra_scene::{Material, srgb_encode, stylized_highlight};

/// What stylized shading draws a material with, in display space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StylizedTerms {
    /// The diffuse colour.
    pub color: Vec3,
    /// The colour of the highlight.
    pub specular: Vec3,
    /// The Blinn-Phong exponent; 0 is matte.
    pub shininess: f32,
    /// Added light.
    pub emissive: Vec3,
}

impl StylizedTerms {
    /// The terms that `material` sets outright, and the rest from its physical factors.
    pub fn of(material: &Material) -> Self {
        let (factors, set) = (&material.factors, &material.stylized);
        // A shininess set by hand needs a colour even where the roughness alone would give no highlight.
        let roughness = if set.shininess.is_some() { 0.5 } else { factors.roughness };
        let (specular, shininess) = stylized_highlight(roughness, factors.metallic, factors.base_color);
        Self {
            color: set.color.unwrap_or(factors.base_color.map(srgb_encode)),
            specular: set.specular.unwrap_or(specular),
            shininess: set.shininess.unwrap_or(shininess),
            emissive: set.emissive.unwrap_or(factors.emissive * factors.emissive_strength),
        }
    }
}
