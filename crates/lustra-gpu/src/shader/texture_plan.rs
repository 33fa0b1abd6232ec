//! Which textures a material binds, and where each slot finds its own.

use std::sync::Arc;

use lustra_material::Shading;
use lustra_render::DrawnTexture;
use lustra_render::mips::{Cutout, MipStyle};
use lustra_scene::{Image, Material, Sampler, Slot, Texture};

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
pub struct SlotAddress {
    pub unit: u8,
    pub layer: u32,
    /// An earlier slot that reads the very same texel, which then is fetched once.
    pub shared_with: Option<Slot>,
}

pub struct TexturePlan<'a> {
    pub units: Vec<Unit<'a>>,
    pub places: Vec<(Slot, SlotAddress)>,
    /// The slot whose mips hold a cut-out's coverage.
    pub mask: Option<(Slot, Cutout)>,
}

impl<'a> TexturePlan<'a> {
    /// `reserved` units, at most 4, are kept for a custom shader.
    pub fn new(material: &'a Material, shading: Shading, reserved: usize) -> Self {
        let used = DrawnTexture::all_of(material, shading);
        let mask = used.iter().find_map(|drawn| Some((drawn.slot, drawn.style.cutout?)));

        // Each distinct pair of texture and sampler, as the first slot that uses it.
        let mut distinct: Vec<DrawnTexture> = Vec::new();
        let sources: Vec<usize> = used
            .iter()
            .map(|&entry| {
                distinct.iter().position(|seen| seen.has_source_of(&entry)).unwrap_or_else(|| {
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
            .map(|(index, drawn)| add_unit(&mut units, drawn.texture, drawn.style, index < singles))
            .collect();

        let place = |(index, drawn): (usize, &DrawnTexture)| {
            let shared_with =
                used[..index].iter().find(|earlier| earlier.has_texel_of(drawn)).map(|earlier| earlier.slot);
            let (unit, layer) = addresses[sources[index]];
            (drawn.slot, SlotAddress { unit, layer, shared_with })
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
