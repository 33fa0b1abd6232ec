//! Which textures a material binds, and where each slot finds its own.

use std::sync::Arc;

use lustra_scene::{AlphaMode, Channel, Image, Material, Sampler, Slot, SlotKind, Texture};
use lustra_shading::mips::{Cutout, MipStyle};
use lustra_shading::{Layers, Shading};

/// WebGL2 gives a stage 16 textures; the frame and the pass take half.
const UNITS: usize = 8;

/// One bound texture with its sampler.
pub enum Unit<'a> {
    Single {
        image: &'a Arc<Image>,
        style: MipStyle,
        sampler: Sampler,
    },
    /// What does not fit the budget, by colour space.
    Array {
        srgb: bool,
        layers: Vec<(&'a Arc<Image>, Sampler)>,
    },
}

#[derive(Clone, Copy)]
pub struct Place {
    pub unit: u8,
    pub layer: u32,
    /// An earlier slot that reads the very same texel, which then is fetched once.
    pub shared_with: Option<Slot>,
}

pub struct TexturePlan<'a> {
    pub units: Vec<Unit<'a>>,
    pub places: Vec<(Slot, Place)>,
    /// The slot whose mips hold a cut-out's coverage.
    pub mask: Option<(Slot, Cutout)>,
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
        _ => !stylized && !Layers::of(material, shading).lacks(slot),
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

impl<'a> TexturePlan<'a> {
    /// `reserved` units, at most 4, are kept for a custom shader.
    pub fn new(material: &'a Material, shading: Shading, reserved: usize) -> Self {
        let mask = mask_of(material);
        let style_of = |slot: Slot| MipStyle {
            srgb: shading == Shading::Physical && slot.info().kind == SlotKind::Color,
            alpha_weighted: slot == Slot::BaseColor && material.alpha_mode != AlphaMode::Opaque,
            cutout: mask.filter(|(masked, _)| *masked == slot).map(|(_, cutout)| cutout),
        };
        let used: Vec<(Slot, &Texture)> = material
            .textures
            .iter()
            .map(|(slot, texture)| (*slot, texture))
            .filter(|(slot, _)| shows(*slot, material, shading))
            .collect();

        // Each distinct pair of texture and sampler, as the first slot that uses it.
        let alike = |(a, first): (Slot, &Texture), (b, second): (Slot, &Texture)| {
            Arc::ptr_eq(&first.image, &second.image) && first.sampler == second.sampler && style_of(a) == style_of(b)
        };
        let mut distinct: Vec<(Slot, &Texture)> = Vec::new();
        let sources: Vec<usize> = used
            .iter()
            .map(|&entry| {
                distinct.iter().position(|&seen| alike(seen, entry)).unwrap_or_else(|| {
                    distinct.push(entry);
                    distinct.len() - 1
                })
            })
            .collect();

        // Base colour and alpha come first, so masks never go into an array.
        let budget = UNITS - reserved;
        let singles = if distinct.len() <= budget { budget } else { budget - 2 };
        let mut units = Vec::new();
        let addresses: Vec<(u8, u32)> = distinct
            .iter()
            .enumerate()
            .map(|(index, &(slot, texture))| add_unit(&mut units, texture, style_of(slot), index < singles))
            .collect();

        let place = |(index, &(slot, texture)): (usize, &(Slot, &Texture))| {
            let same_texel = |&earlier: &usize| {
                let other = used[earlier].1;
                sources[earlier] == sources[index]
                    && (other.uv_set, other.transform) == (texture.uv_set, texture.transform)
            };
            let (unit, layer) = addresses[sources[index]];
            (slot, Place { unit, layer, shared_with: (0..index).find(same_texel).map(|earlier| used[earlier].0) })
        };
        Self { places: used.iter().enumerate().map(place).collect(), units, mask }
    }
}

/// Returns the unit and layer that `texture` was given.
fn add_unit<'a>(units: &mut Vec<Unit<'a>>, texture: &'a Texture, style: MipStyle, single: bool) -> (u8, u32) {
    let (image, sampler) = (&texture.image, texture.sampler);
    for (index, unit) in units.iter_mut().enumerate() {
        if let Unit::Array { srgb, layers } = unit
            && *srgb == style.srgb
        {
            layers.push((image, sampler));
            return (index as u8, layers.len() as u32 - 1);
        }
    }
    units.push(if single {
        Unit::Single { image, style, sampler }
    } else {
        Unit::Array { srgb: style.srgb, layers: vec![(image, sampler)] }
    });
    (units.len() as u8 - 1, 0)
}
