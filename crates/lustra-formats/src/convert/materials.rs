//! A material as glTF, by the table that the loader reads it with.

use lustra_scene::{AlphaMode, Code, Material, Property, Slot};
use serde_json::{Map, Value, json};

use super::bake::Area;
use super::glb::{Glb, number, numbers};
use super::ranges;
use super::textures::TextureWriter;
use crate::gltf::material_table::{Field, METALLIC_ROUGHNESS, SECTIONS, SPECULAR_GLOSSINESS, UNLIT};

/// Writes `material`, which is drawn on the texture coordinates in `areas`, one for each set, and gives its JSON.
pub(super) fn write(mut material: Material, areas: &[Area], glb: &mut Glb, textures: &mut TextureWriter) -> Value {
    if material.unlit {
        material.textures.retain(|slot, _| matches!(slot, Slot::BaseColor | Slot::Alpha));
    }
    for property in ranges::fit(&mut material) {
        let what = format!("{} is above glTF's limit of 1, and is scaled down to it", property.name());
        textures.report(Code::ConversionLoss, &material, &what);
    }
    let mode = match material.alpha_mode {
        AlphaMode::Mask => "MASK",
        AlphaMode::Blend => "BLEND",
        _ => "OPAQUE",
    };
    let mut json = json!({"name": material.name, "alphaMode": mode, "doubleSided": material.double_sided});
    let counts = |name: &str| match name {
        SPECULAR_GLOSSINESS => false,
        METALLIC_ROUGHNESS => true,
        // Nothing else shows on an unlit material, and validators say so.
        _ => material.unlit == (name == UNLIT),
    };
    for section in SECTIONS.iter().filter(|section| counts(section.name())) {
        let member =
            |&(key, field): &(&str, Field)| Some((key.to_owned(), value(&material, field, areas, glb, textures)?));
        let members: Map<_, _> = section.fields.iter().filter_map(member).collect();
        if members.is_empty() && section.name() != UNLIT {
            continue;
        }
        if let ["extensions", name] = section.path {
            glb.share("extensionsUsed", (*name).into());
        }
        match section.path.iter().fold(&mut json, |owner, key| &mut owner[key]) {
            Value::Object(root) => root.extend(members),
            absent => *absent = members.into(),
        }
    }
    json
}

/// `None` where glTF's default says the same.
fn value(
    material: &Material,
    field: Field,
    areas: &[Area],
    glb: &mut Glb,
    textures: &mut TextureWriter,
) -> Option<Value> {
    match field {
        Field::Factor(property) => factor(material, property),
        Field::Rgba => Some(numbers(&material.factors.base_color.extend(material.factors.alpha).to_array())),
        Field::Glossiness => None,
        Field::Texture(slots, scale) => {
            let slots = if slots == [Slot::BaseColor] { &[Slot::BaseColor, Slot::Alpha] } else { slots };
            let mut info = textures.write(material, slots, areas, glb)?;
            if let Some((key, scale)) = scale.and_then(|(key, property)| Some((key, factor(material, property)?))) {
                info[key] = scale;
            }
            Some(info)
        }
    }
}

fn factor(material: &Material, property: Property) -> Option<Value> {
    let (value, info) = (material.factors.get(property).to_array(), property.info());
    let default = if property == Property::Metallic { 1.0 } else { info.default };
    // A rotation alone would bring in the extension, which wants tangents.
    let is_idle = property == Property::AnisotropyRotation && material.factors.anisotropy == 0.0;
    let is_idle = is_idle || (property == Property::AlphaCutoff && material.alpha_mode != AlphaMode::Mask);
    (value != [default; 3] && !is_idle).then(|| if info.is_color { numbers(&value) } else { number(value[0]) })
}
