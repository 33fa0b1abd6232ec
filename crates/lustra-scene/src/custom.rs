//! A caller's own WGSL on a material.

use std::sync::Arc;

use crate::{Image, Sampler};

/// Checked WGSL with the values that it binds.
#[derive(Clone, Debug)]
pub struct CustomShader {
    /// The source, as the caller wrote it.
    pub source: Arc<str>,
    /// Values for members of its uniform block, by name; the rest are zero.
    pub parameters: Vec<(String, Vec<f32>)>,
    /// Images for its textures, by name; the rest are white.
    pub textures: Vec<(String, CustomTexture)>,
    /// How far it may move a vertex, in mesh units; `None` is the mesh's own size. Culling and depth ranges
    /// allow for this much.
    pub reach: Option<f32>,
}

/// An image that a custom shader samples.
#[derive(Clone, Debug)]
pub struct CustomTexture {
    /// The texels.
    pub image: Arc<Image>,
    /// Wrapping and filtering.
    pub sampler: Sampler,
    /// Whether sampling decodes it from sRGB.
    pub srgb: bool,
}
