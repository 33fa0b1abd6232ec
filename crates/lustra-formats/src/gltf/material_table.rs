//! Where glTF keeps each material property. Loading, writing, reports and animation pointers all follow this table.

use lustra_scene::Property::{self, *};
use lustra_scene::Slot;

use super::json::At;
use Field::{Factor, Texture};

/// What a member of a section is.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    Factor(Property),
    /// The base colour and the alpha.
    Rgba,
    /// One minus the roughness.
    Glossiness,
    /// The slots that read it, and a factor that the `textureInfo` holds.
    Texture(&'static [Slot], Option<(&'static str, Property)>),
}

/// An object within a material.
pub(crate) struct Section {
    /// Empty for the material itself.
    pub path: &'static [&'static str],
    pub fields: &'static [(&'static str, Field)],
}

pub(crate) const METALLIC_ROUGHNESS: &str = "pbrMetallicRoughness";
pub(crate) const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
pub(crate) const UNLIT: &str = "KHR_materials_unlit";

macro_rules! extension {
    ($name:expr, $($key:literal => $field:expr),* $(,)?) => {
        Section { path: &["extensions", $name], fields: &[$(($key, $field)),*] }
    };
}

pub(crate) const SECTIONS: &[Section] = &[
    Section {
        path: &[METALLIC_ROUGHNESS],
        fields: &[
            ("baseColorFactor", Field::Rgba),
            ("baseColorTexture", Texture(&[Slot::BaseColor], None)),
            ("metallicFactor", Factor(Metallic)),
            ("roughnessFactor", Factor(Roughness)),
            ("metallicRoughnessTexture", Texture(&[Slot::Roughness, Slot::Metallic], None)),
        ],
    },
    Section {
        path: &[],
        fields: &[
            ("normalTexture", Texture(&[Slot::Normal], Some(("scale", NormalScale)))),
            ("occlusionTexture", Texture(&[Slot::Occlusion], Some(("strength", OcclusionStrength)))),
            ("emissiveFactor", Factor(Emissive)),
            ("emissiveTexture", Texture(&[Slot::Emissive], None)),
            ("alphaCutoff", Factor(AlphaCutoff)),
        ],
    },
    extension!(UNLIT,),
    extension!("KHR_materials_emissive_strength", "emissiveStrength" => Factor(EmissiveStrength)),
    extension!("KHR_materials_ior", "ior" => Factor(Ior)),
    extension!("KHR_materials_specular",
        "specularFactor" => Factor(SpecularWeight),
        "specularTexture" => Texture(&[Slot::SpecularWeight], None),
        "specularColorFactor" => Factor(SpecularTint),
        "specularColorTexture" => Texture(&[Slot::SpecularTint], None),
    ),
    extension!("KHR_materials_transmission",
        "transmissionFactor" => Factor(Transmission),
        "transmissionTexture" => Texture(&[Slot::Transmission], None),
    ),
    extension!("KHR_materials_volume",
        "thicknessFactor" => Factor(Thickness),
        "thicknessTexture" => Texture(&[Slot::Thickness], None),
        "attenuationDistance" => Factor(AttenuationDistance),
        "attenuationColor" => Factor(AttenuationColor),
    ),
    extension!("KHR_materials_dispersion", "dispersion" => Factor(Dispersion)),
    extension!("KHR_materials_clearcoat",
        "clearcoatFactor" => Factor(Clearcoat),
        "clearcoatTexture" => Texture(&[Slot::Clearcoat], None),
        "clearcoatRoughnessFactor" => Factor(ClearcoatRoughness),
        "clearcoatRoughnessTexture" => Texture(&[Slot::ClearcoatRoughness], None),
        "clearcoatNormalTexture" => Texture(&[Slot::ClearcoatNormal], Some(("scale", ClearcoatNormalScale))),
    ),
    extension!("KHR_materials_sheen",
        "sheenColorFactor" => Factor(SheenColor),
        "sheenColorTexture" => Texture(&[Slot::SheenColor], None),
        "sheenRoughnessFactor" => Factor(SheenRoughness),
        "sheenRoughnessTexture" => Texture(&[Slot::SheenRoughness], None),
    ),
    extension!("KHR_materials_iridescence",
        "iridescenceFactor" => Factor(Iridescence),
        "iridescenceTexture" => Texture(&[Slot::Iridescence], None),
        "iridescenceIor" => Factor(IridescenceIor),
        "iridescenceThicknessMinimum" => Factor(IridescenceThicknessMin),
        "iridescenceThicknessMaximum" => Factor(IridescenceThicknessMax),
        "iridescenceThicknessTexture" => Texture(&[Slot::IridescenceThickness], None),
    ),
    extension!("KHR_materials_anisotropy",
        "anisotropyStrength" => Factor(Anisotropy),
        "anisotropyRotation" => Factor(AnisotropyRotation),
        "anisotropyTexture" => Texture(&[Slot::Anisotropy], None),
    ),
    extension!("KHR_materials_diffuse_transmission",
        "diffuseTransmissionFactor" => Factor(DiffuseTransmission),
        "diffuseTransmissionTexture" => Texture(&[Slot::DiffuseTransmission], None),
        "diffuseTransmissionColorFactor" => Factor(DiffuseTransmissionColor),
        "diffuseTransmissionColorTexture" => Texture(&[Slot::DiffuseTransmissionColor], None),
    ),
    extension!(SPECULAR_GLOSSINESS,
        "diffuseFactor" => Field::Rgba,
        "diffuseTexture" => Texture(&[Slot::BaseColor], None),
        "specularFactor" => Factor(SpecularTint),
        "glossinessFactor" => Field::Glossiness,
        "specularGlossinessTexture" => Texture(&[Slot::SpecularTint, Slot::Roughness], None),
    ),
];

impl Section {
    pub fn name(&self) -> &'static str {
        self.path.last().copied().unwrap_or_default()
    }

    pub(super) fn find<'a>(&self, material: &At<'a>) -> Option<At<'a>> {
        self.path.iter().try_fold(material.json, |json, key| json.get(key))?;
        self.path.iter().try_fold(material.clone(), |owner, key| owner.get(key))
    }
}

/// The sections of `material` that count. Specular-glossiness takes the place of those that set the same factors.
pub(super) fn sections<'a>(material: &At<'a>) -> impl Iterator<Item = (&'static Section, At<'a>)> {
    let is_glossy = material.extension(SPECULAR_GLOSSINESS).is_some();
    let is_replaced =
        move |name| is_glossy && matches!(name, METALLIC_ROUGHNESS | "KHR_materials_ior" | "KHR_materials_specular");
    SECTIONS
        .iter()
        .filter(move |section| !is_replaced(section.name()))
        .filter_map(|section| Some((section, section.find(material)?)))
}
