//! From MTL statements to a material: its colours and layers, and the order of the other steps.

use std::f32::consts::TAU;

use glam::Vec3;
use lustra_scene::{Code, Material, Property, Slot, StylizedOverrides, srgb_decode};

use super::keyword::Keyword;
use super::mapped::Beside;
use super::mapped::{beside_map, mapped_factor};
use super::parse::Definition;
use super::sheet::{POSITIVE, Sheet, UNIT};
use super::textures::MapTextures;
use super::{Library, opacity, reflection, relief};
use crate::Outcome::{Approximated, Honoured, Ignored, Repaired};
use crate::PropertyReport;
use crate::error::Result;
use crate::session::Session;

/// What a `newmtl` with no statements gives: matte white.
pub(super) fn default_material(name: &str) -> Material {
    let stylized = StylizedOverrides {
        color: Some(Vec3::ONE),
        specular: Some(Vec3::ZERO),
        shininess: Some(0.0),
        emissive: Some(Vec3::ZERO),
    };
    let mut material = Material { name: name.to_owned(), double_sided: true, stylized, ..Material::default() };
    material.factors.specular_weight = 0.0;
    material
}

pub(super) fn material<'a>(
    definition: &'a Definition,
    library: &'a Library,
    textures: &'a mut MapTextures,
    session: &'a Session<'a>,
) -> Result<(Material, Vec<PropertyReport>)> {
    let mut sheet = Sheet::new(default_material(definition.display_name()), definition, library, textures, session);
    let illum = illumination_model(&mut sheet);
    diffuse(&mut sheet)?;
    emission(&mut sheet)?;
    let filter = sheet.color(Keyword::Tf, UNIT);
    transmission(&mut sheet, illum, filter);
    reflection::convert(&mut sheet, illum)?;
    opacity::convert(&mut sheet, filter.filter(|_| illum == Some(4) && !library.conventions.is_principled))?;
    relief::convert(&mut sheet)?;
    layers(&mut sheet)?;
    Ok(sheet.finish())
}

fn illumination_model(sheet: &mut Sheet) -> Option<u8> {
    let written = sheet.number(Keyword::Illum, f32::MIN..=f32::MAX)?;
    let illum = Some(written as u8).filter(|&illum| f32::from(illum) == written && illum <= 10);
    match (illum, sheet.conventions.is_principled) {
        (None, _) => sheet.say(Keyword::Illum, Code::BadValue, Ignored, "is not a whole number from 0 to 10"),
        (Some(10), _) => {
            sheet.say(Keyword::Illum, Code::UnsupportedProperty, Ignored, "10 is drawn as an ordinary surface")
        }
        (Some(0), false) => {
            sheet.material.unlit = true;
            sheet.account(Keyword::Illum, Honoured, "unlit");
        }
        (Some(1), false) => sheet.account(Keyword::Illum, Honoured, "lit, without a highlight"),
        _ => sheet.account(Keyword::Illum, Honoured, "lit"),
    }
    illum
}

/// Colours above 1 keep their hue: they are decoded at a peak of 1 and scaled back.
fn linear(sheet: &Sheet, written: Vec3) -> Vec3 {
    let peak = written.max_element().max(1.0);
    if sheet.conventions.is_linear { written } else { (written / peak).map(srgb_decode) * peak }
}

impl Beside {
    /// The constant under physical shading, and under stylized.
    pub fn apply(&self, constant: Option<Vec3>) -> (Option<Vec3>, Option<Vec3>) {
        match self {
            Self::Counts => (constant, constant),
            Self::Placeholder => (Some(Vec3::ONE), Some(Vec3::ONE)),
            Self::Replaced => (Some(Vec3::ONE), constant),
        }
    }
}

fn diffuse(sheet: &mut Sheet) -> Result<()> {
    let written = sheet.color(Keyword::Kd, POSITIVE);
    let is_mapped = sheet.attach_map(Keyword::MapKd, Honoured, Slot::BaseColor)?;
    // Where the image is missing the constant stays, unless it is the black that only held the image's place.
    let has_map = is_mapped || (sheet.has(Keyword::MapKd) && written == Some(Vec3::ZERO));
    if let (Some(physical), stylized) = beside_map(sheet, Keyword::Kd, written, has_map).apply(written) {
        sheet.set(Keyword::Kd, Honoured, Property::BaseColor, linear(sheet, physical));
        sheet.material.stylized.color = stylized;
    }
    Ok(())
}

fn emission(sheet: &mut Sheet) -> Result<()> {
    let written = sheet.color(Keyword::Ke, POSITIVE);
    let has_map = sheet.attach_map(Keyword::MapKe, Honoured, Slot::Emissive)?;
    if let (Some(physical), stylized) = beside_map(sheet, Keyword::Ke, written, has_map).apply(written) {
        sheet.set(Keyword::Ke, Honoured, Property::Emissive, linear(sheet, physical));
        sheet.material.stylized.emissive = stylized;
    }
    Ok(())
}

fn transmission(sheet: &mut Sheet, illum: Option<u8>, filter: Option<Vec3>) {
    if sheet.conventions.is_principled {
        if let Some(filter) = filter {
            sheet.set_number(Keyword::Tf, Honoured, Property::Transmission, filter.element_sum() / 3.0);
        }
    } else if matches!(illum, Some(6 | 7)) {
        sheet.set_number(Keyword::Illum, Honoured, Property::Transmission, 1.0);
        sheet.set(Keyword::Tf, Honoured, Property::BaseColor, filter.unwrap_or(Vec3::ONE));
        sheet.say(Keyword::Kd, Code::Interpreted, Approximated, "gives way to Tf in glass, except in stylized shading");
    }
    match sheet.number(Keyword::Ni, POSITIVE) {
        Some(ior) if ior > 1.0 || (ior == 1.0 && sheet.material.factors.transmission > 0.0) => {
            sheet.set_number(Keyword::Ni, Honoured, Property::Ior, ior);
        }
        Some(_) => sheet.say(Keyword::Ni, Code::Placeholder, Repaired, "of 1 or less is a placeholder; ior = 1.5"),
        None => {}
    }
}

fn layers(sheet: &mut Sheet) -> Result<()> {
    // Blender writes four times the coat's weight.
    let full_coat = if sheet.conventions.is_principled { 4.0 } else { 1.0 };
    let coat = sheet.color(Keyword::Pc, 0.0..=full_coat).map(|coat| coat / full_coat);
    mapped_factor(sheet, (Keyword::Pc, Keyword::MapPc), (Property::Clearcoat, Slot::Clearcoat), coat)?;
    let roughness = sheet.color(Keyword::Pcr, UNIT);
    mapped_factor(
        sheet,
        (Keyword::Pcr, Keyword::MapPcr),
        (Property::ClearcoatRoughness, Slot::ClearcoatRoughness),
        roughness,
    )?;

    let sheen = sheet.color(Keyword::Ps, UNIT);
    if mapped_factor(sheet, (Keyword::Ps, Keyword::MapPs), (Property::SheenColor, Slot::SheenColor), sheen)? {
        // MTL has no word for it; this is Blender's default.
        sheet.material.factors.sheen_roughness = 0.5;
    }
    if let Some(strength) = sheet.number(Keyword::Aniso, UNIT) {
        sheet.set_number(Keyword::Aniso, Honoured, Property::Anisotropy, strength);
    }
    if let Some(turns) = sheet.number(Keyword::Anisor, -1e6..=1e6) {
        sheet.set_number(Keyword::Anisor, Honoured, Property::AnisotropyRotation, TAU * turns);
    }
    sheet.attach_map(Keyword::MapAo, Honoured, Slot::Occlusion)?;
    Ok(())
}
