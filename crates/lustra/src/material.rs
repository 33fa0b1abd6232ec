//! Materials.

use std::sync::Arc;

use glam::Vec3;
use lustra_render::StylizedTerms;
use lustra_scene::{AlphaMode, Property, Slot};

use crate::error::{all_amounts, require};
use crate::{Error, Texture};

/// The value of a [`Property`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PropertyValue {
    /// One number. Given for a colour, it is a grey.
    Number(f32),
    /// Linear red, green and blue.
    Color([f32; 3]),
}

impl From<f32> for PropertyValue {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl From<[f32; 3]> for PropertyValue {
    fn from(color: [f32; 3]) -> Self {
        Self::Color(color)
    }
}

/// glTF's material with all its layers, an alpha map, and terms for stylized shading. Clones are cheap.
///
/// A new one is a white, rough, opaque, single-sided dielectric with an index of refraction of 1.5.
///
/// ```
/// use lustra::{Material, Property};
///
/// let water = Material::new("water")
///     .with(Property::Roughness, 0.05)?
///     .with(Property::Transmission, 1.0)?
///     .with(Property::Ior, 1.33)?;
/// # Ok::<(), lustra::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Material(pub(crate) Arc<lustra_scene::Material>);

impl Material {
    /// The default material, with a name.
    pub fn new(name: &str) -> Self {
        Self::default().edited(|material| material.name = name.to_owned())
    }

    fn edited(mut self, edit: impl FnOnce(&mut lustra_scene::Material)) -> Self {
        edit(Arc::make_mut(&mut self.0));
        self
    }

    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The value of `property`.
    pub fn get(&self, property: Property) -> PropertyValue {
        let value = self.0.factors.get(property);
        if property.info().is_color { PropertyValue::Color(value.into()) } else { PropertyValue::Number(value.x) }
    }

    /// Sets `property`, or says what its range is. A new base colour or emission shows under stylized shading
    /// too, replacing one that was set for it.
    pub fn with(self, property: Property, value: impl Into<PropertyValue>) -> Result<Self, Error> {
        let info = property.info();
        let value = match value.into() {
            PropertyValue::Number(number) => Vec3::splat(number),
            PropertyValue::Color(color) if info.is_color => color.into(),
            PropertyValue::Color(_) => {
                return Err(Error::invalid(format!("{} takes one number, not a colour", info.name)));
            }
        };
        if let Some(wrong) = value.to_array().into_iter().find(|&number| !property.allows(number)) {
            return Err(Error::invalid(format!("{} must be {}, not {wrong}", info.name, range_in_words(property))));
        }
        Ok(self.edited(|material| {
            material.factors.set(property, value);
            match property {
                Property::BaseColor => material.stylized.color = None,
                Property::Emissive | Property::EmissiveStrength => material.stylized.emissive = None,
                _ => {}
            }
        }))
    }

    /// Sets the index of refraction and the specular weight from the `reflectance` ρ of Filament or Bevy, which
    /// lies from 0 to 1 and means F0 = 0.16ρ². The index is (1 + 0.4ρ)/(1 − 0.4ρ), so 0.5 gives 1.5. At 0 those
    /// engines reflect nothing even at grazing angles, so the weight is 0 there and 1 elsewhere.
    pub fn with_ior_from_reflectance(self, reflectance: f32) -> Result<Self, Error> {
        require((0.0..=1.0).contains(&reflectance), format!("a reflectance must be from 0 to 1, not {reflectance}"))?;
        self.with(Property::Ior, (1.0 + 0.4 * reflectance) / (1.0 - 0.4 * reflectance))?
            .with(Property::SpecularWeight, f32::from(reflectance > 0.0))
    }

    /// The texture in `slot`.
    pub fn texture(&self, slot: Slot) -> Option<Texture> {
        self.0.textures.get(&slot).cloned().map(Texture)
    }

    /// Fills or, with `None`, empties `slot`.
    pub fn with_texture(self, slot: Slot, texture: impl Into<Option<Texture>>) -> Self {
        self.edited(|material| {
            material.textures.remove(&slot);
            material
                .textures
                .extend(texture.into().map(|texture| (slot, texture.0.fitted(slot, lustra_scene::Image::fitted))));
        })
    }

    /// What it does with its alpha.
    pub fn alpha_mode(&self) -> AlphaMode {
        self.0.alpha_mode
    }

    /// Sets what it does with its alpha.
    pub fn with_alpha_mode(self, mode: AlphaMode) -> Self {
        self.edited(|material| material.alpha_mode = mode)
    }

    /// Whether back faces are drawn.
    pub fn is_double_sided(&self) -> bool {
        self.0.double_sided
    }

    /// Sets whether back faces are drawn.
    pub fn with_double_sided(self, double_sided: bool) -> Self {
        self.edited(|material| material.double_sided = double_sided)
    }

    /// Whether it shows its base colour, with no light.
    pub fn is_unlit(&self) -> bool {
        self.0.unlit
    }

    /// Sets whether it shows its base colour, with no light.
    pub fn with_unlit(self, unlit: bool) -> Self {
        self.edited(|material| material.unlit = unlit)
    }

    /// The diffuse colour under stylized shading, in display space. Unless set, it is the base colour.
    pub fn stylized_color(&self) -> [f32; 3] {
        StylizedTerms::of(&self.0).color.into()
    }

    /// Sets the diffuse colour under stylized shading, in display space.
    pub fn with_stylized_color(self, color: [f32; 3]) -> Result<Self, Error> {
        require(all_amounts(&color), "color must be finite and not negative")?;
        Ok(self.edited(|material| material.stylized.color = Some(color.into())))
    }

    /// The colour of the stylized highlight. Unless set, it goes from 0.04 to the base colour with metalness.
    pub fn stylized_specular(&self) -> [f32; 3] {
        StylizedTerms::of(&self.0).specular.into()
    }

    /// Sets the colour of the stylized highlight.
    pub fn with_stylized_specular(self, color: [f32; 3]) -> Result<Self, Error> {
        require(all_amounts(&color), "specular must be finite and not negative")?;
        Ok(self.edited(|material| material.stylized.specular = Some(color.into())))
    }

    /// The exponent of the stylized highlight; 0 is matte. Unless set, it is 2/roughness⁴ − 2, and 256 at most.
    pub fn stylized_shininess(&self) -> f32 {
        StylizedTerms::of(&self.0).shininess
    }

    /// Sets the exponent of the stylized highlight.
    pub fn with_stylized_shininess(self, shininess: f32) -> Result<Self, Error> {
        require(all_amounts(&[shininess]), "shininess must be finite and not negative")?;
        Ok(self.edited(|material| material.stylized.shininess = Some(shininess)))
    }

    /// Adds or, with `None`, removes WGSL of your own.
    #[cfg(feature = "gpu")]
    pub fn with_shader(self, shader: impl Into<Option<crate::Shader>>) -> Self {
        self.edited(|material| material.custom = shader.into().map(|shader| shader.custom))
    }
}

fn range_in_words(property: Property) -> String {
    let info = property.info();
    match property {
        Property::Ior => "at least 1, or 0 for an infinite index".to_owned(),
        Property::AttenuationDistance => "above 0".to_owned(),
        _ if info.min == f32::MIN => "finite".to_owned(),
        _ if info.max == f32::MAX => format!("finite and at least {}", info.min),
        _ => format!("from {} to {}", info.min, info.max),
    }
}
