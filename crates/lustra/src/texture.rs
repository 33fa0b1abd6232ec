//! Images on materials.

use std::sync::Arc;

use glam::{Affine2, Vec2};
use lustra_scene::{Channel, Filter, MAX_UV_SETS, Wrap};

use crate::Error;
use crate::error::{all_finite, require};

/// An image, and the way in which a material reads it. Clones share the image, which is uploaded once.
///
/// Coordinates start at the top left. The [`Slot`](crate::Slot) decides whether the values are sRGB.
#[derive(Clone, Debug)]
#[must_use]
pub struct Texture(pub(crate) lustra_scene::Texture);

impl Texture {
    /// A texture of RGBA texels with straight alpha, top row first. It tiles, and is filtered with mipmaps.
    pub fn new(width: u32, height: u32, texels: Vec<[u8; 4]>) -> Result<Self, Error> {
        check_count(width, height, texels.len())?;
        Ok(Self::of(lustra_scene::Image::new(String::new(), width, height, texels)))
    }

    /// The same of linear floats, which a colour's slot does not take for sRGB. Emission keeps those above 1.
    pub fn from_linear(width: u32, height: u32, texels: &[[f32; 4]]) -> Result<Self, Error> {
        check_count(width, height, texels.len())?;
        require(all_finite(texels.as_flattened()), "a texture's values must be finite")?;
        Ok(Self::of(lustra_scene::Image::of_linear([width, height], texels)))
    }

    pub(crate) fn of(image: lustra_scene::Image) -> Self {
        Self(lustra_scene::Texture::new(Arc::new(image)))
    }

    /// The image's file name or label, which may be empty.
    pub fn name(&self) -> &str {
        &self.0.image.name
    }

    /// Texels across.
    pub fn width(&self) -> u32 {
        self.0.image.width
    }

    /// Texels down.
    pub fn height(&self) -> u32 {
        self.0.image.height
    }

    /// The image, as [`Self::new`] takes it.
    pub fn texels(&self) -> &[[u8; 4]] {
        &self.0.image.texels
    }

    /// What it shows outside 0 to 1, along u and along v.
    pub fn wrap(mut self, u: Wrap, v: Wrap) -> Self {
        self.0.sampler.wrap = [u, v];
        self
    }

    /// How it is magnified.
    pub fn filter(mut self, filter: Filter) -> Self {
        self.0.sampler.mag = filter;
        self
    }

    /// The channel that a one-number slot reads, in place of its own.
    pub fn channel(mut self, channel: Channel) -> Self {
        self.0.channel = Some(channel);
        self
    }

    /// Which of the mesh's sets of coordinates it takes, from 0 to 3.
    pub fn uv_set(mut self, set: usize) -> Result<Self, Error> {
        check_uv_set(set)?;
        self.0.uv_set = set as u8;
        Ok(self)
    }

    /// Scales, turns (in radians) and then shifts its coordinates, as KHR_texture_transform does.
    pub fn transform(mut self, offset: [f32; 2], rotation: f32, scale: [f32; 2]) -> Result<Self, Error> {
        require(
            all_finite(&offset) && all_finite(&scale) && rotation.is_finite(),
            "a texture's transform must be finite",
        )?;
        self.0.transform = Affine2::from_scale_angle_translation(Vec2::from(scale), -rotation, offset.into());
        Ok(self)
    }
}

pub(crate) fn check_uv_set(set: usize) -> Result<(), Error> {
    require(set < MAX_UV_SETS, format!("there is no set {set} of texture coordinates; there are {MAX_UV_SETS}"))
}

pub(crate) fn check_count(width: u32, height: u32, texels: usize) -> Result<(), Error> {
    let fits = texels > 0 && u64::from(width) * u64::from(height) == texels as u64;
    require(fits, format!("an image of {width} x {height} cannot have {texels} texels"))
}
