//! A material as every back end reads it under one shading model: its factors, and the textures that show.

use glam::Vec3;
use lustra_material::Shading;
use lustra_scene::{AlphaMode, Channel, Factors, Layers, Material, Property, Slot, SlotKind, Texture};

use crate::StylizedTerms;
use crate::mips::{Cutout, MipStyle};

/// Shading squares some factors, and none may become infinite there.
const MAX_FACTOR: Vec3 = Vec3::splat(1e18);

/// The numbers that shading starts from.
#[derive(Clone, Debug)]
pub struct DrawnFactors {
    /// Under stylized shading the colours are the stylized terms, with the highlight's in `specular_tint`.
    pub factors: Factors,
    /// The share of light absorbed in one world unit, as an exponent.
    pub absorption: Vec3,
    /// The Blinn-Phong exponent.
    pub shininess: f32,
}

impl DrawnFactors {
    /// Those of `material` under `shading`.
    pub fn of(material: &Material, shading: Shading) -> Self {
        let mut factors = material.factors.clone();
        let terms = StylizedTerms::of(material);
        if shading == Shading::Stylized {
            (factors.base_color, factors.specular_tint) = (terms.color, terms.specular);
            (factors.emissive, factors.emissive_strength) = (terms.emissive, 1.0);
        } else if material.unlit {
            // glTF's default metalness is 1, which an unlit material has no reason to change.
            (factors.emissive, factors.metallic) = (Vec3::ZERO, 0.0);
        }
        let absorption =
            -factors.attenuation_color.max(Vec3::splat(1e-30)).map(libm::logf) / factors.attenuation_distance;
        for &property in Property::ALL {
            factors.set(property, factors.get(property).clamp(-MAX_FACTOR, MAX_FACTOR));
        }
        Self { factors, absorption: absorption.min(MAX_FACTOR), shininess: terms.shininess }
    }
}

/// A texture that can change the picture.
#[derive(Clone, Copy, Debug)]
pub struct DrawnTexture<'a> {
    /// Where the material has it.
    pub slot: Slot,
    /// The texture itself.
    pub texture: &'a Texture,
    /// How its mips are made.
    pub style: MipStyle,
}

impl<'a> DrawnTexture<'a> {
    /// Those of `material` under `shading`, in the order of their slots.
    pub fn all_of(material: &'a Material, shading: Shading) -> Vec<Self> {
        let mask = mask_of(material);
        let style_of = |slot: Slot| MipStyle {
            srgb: shading == Shading::Physical && slot.info().kind == SlotKind::Color,
            alpha_weighted: slot == Slot::BaseColor && material.alpha_mode != AlphaMode::Opaque,
            cutout: mask.filter(|(masked, _)| *masked == slot).map(|(_, cutout)| cutout),
        };
        let shown = material.textures.iter().filter(|(slot, _)| shows(**slot, material, shading));
        shown.map(|(&slot, texture)| Self { slot, texture, style: style_of(slot) }).collect()
    }

    /// Those that a path tracer reads, which finds its own occlusion.
    pub fn traced(material: &'a Material) -> Vec<Self> {
        Self::all_of(material, Shading::Physical).into_iter().filter(|it| it.slot != Slot::Occlusion).collect()
    }

    /// Whether both filter the same mips in the same way.
    pub fn has_source_of(&self, other: &Self) -> bool {
        std::sync::Arc::ptr_eq(&self.texture.image, &other.texture.image)
            && (self.texture.sampler, self.style) == (other.texture.sampler, other.style)
    }

    /// Whether both read the very same texel at every point, which then is fetched once.
    pub fn has_texel_of(&self, other: &Self) -> bool {
        let place = |texture: &Texture| (texture.uv_set, texture.transform);
        self.has_source_of(other) && place(self.texture) == place(other.texture)
    }
}

/// The layers of `material` that show under `shading`.
pub fn drawn_layers(material: &Material, shading: Shading) -> Layers {
    if material.unlit || shading == Shading::Stylized { Layers::default() } else { Layers::of(&material.factors) }
}

/// Whether the camera sees the back faces of `material`. Solid glass is drawn from outside alone, whatever it says.
pub fn shows_back_faces(material: &Material, layers: Layers) -> bool {
    material.double_sided && !(layers.volume && layers.transmission)
}

/// Whether `material` glows, and so may be the bulb around a light, which must let that light out.
pub fn may_be_bulb(material: &Material) -> bool {
    material.unlit || material.factors.emissive != Vec3::ZERO
}

/// Whether `slot` can change the picture.
fn shows(slot: Slot, material: &Material, shading: Shading) -> bool {
    let stylized = shading == Shading::Stylized;
    match slot {
        Slot::BaseColor => true,
        Slot::Alpha => material.alpha_mode != AlphaMode::Opaque,
        Slot::Emissive => stylized || !material.unlit,
        _ if material.unlit => false,
        Slot::Normal | Slot::Occlusion => true,
        Slot::SpecularTint if stylized => material.stylized.specular.is_some(),
        _ => !stylized && !drawn_layers(material, shading).lacks(slot),
    }
}

fn mask_of(material: &Material) -> Option<(Slot, Cutout)> {
    let (slot, texture) =
        [Slot::Alpha, Slot::BaseColor].into_iter().find_map(|slot| Some((slot, material.textures.get(&slot)?)))?;
    let channel = if slot == Slot::BaseColor { Channel::A } else { texture.channel.unwrap_or(Channel::R) };
    let threshold = (255.0 * material.factors.alpha_cutoff / material.factors.alpha).ceil();
    let as_stored = slot == Slot::BaseColor || (texture.gain, texture.bias) == (1.0, 0.0);
    let cuts =
        material.alpha_mode == AlphaMode::Mask && material.custom.is_none() && (1.0..=254.0).contains(&threshold);
    (cuts && as_stored && texture.sampler.mip.is_some())
        .then_some((slot, Cutout { channel, threshold: threshold as u8 }))
}
