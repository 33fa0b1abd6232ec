//! What a file said and what became of it, beyond what the scene itself shows.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::MtlDialect;

/// The account of one model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// The name of its importer.
    pub format: &'static str,
    /// The program that wrote it, if the file says.
    pub generator: Option<String>,
    /// How its MTL values were read; `None` without any.
    pub mtl_dialect: Option<MtlDialect>,
    /// One for each of the scene's materials, in the same order.
    pub materials: Vec<MaterialReport>,
    /// The images that were decoded.
    pub textures: Vec<TextureReport>,
    /// The names of the variants in each of a USD file's variant sets.
    pub variant_sets: BTreeMap<String, Vec<String>>,
}

/// The account of one material.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MaterialReport {
    /// Its name in the scene.
    pub name: String,
    /// Everything that the file says of it.
    pub properties: Vec<PropertyReport>,
}

/// The account of one property.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PropertyReport {
    /// As the file spells it.
    pub name: String,
    /// As the file spells it, shortened if it is very long.
    pub value: String,
    /// The material property that it set, or why it set none.
    pub became: String,
    /// How faithful that is.
    pub outcome: Outcome,
}

/// How faithfully a property is drawn. The less faithful is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// As its format defines it.
    Honoured,
    /// Through the nearest thing that the material model has.
    Approximated,
    /// With another value, since the written one cannot be meant.
    Repaired,
    /// Not at all.
    Ignored,
}

impl Outcome {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Honoured => "honoured",
            Self::Approximated => "approximated",
            Self::Repaired => "repaired",
            Self::Ignored => "ignored",
        }
    }
}

/// One decoded image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextureReport {
    /// Its path from the model's folder, or its label if it is embedded.
    pub name: String,
    /// Its encoding, as found from its content.
    pub format: Cow<'static, str>,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Of its file.
    pub bytes: u64,
}

/// `name = value`, with as many digits as a reader has use for.
pub(crate) fn assignment(property: lustra_scene::Property, value: glam::Vec3) -> String {
    let info = property.info();
    let rounded = |number: f32| format!("{number:.3e}").parse().unwrap_or(number).to_string();
    let numbers = value.to_array().map(rounded);
    format!("{} = {}", info.name, numbers[..if info.is_color { 3 } else { 1 }].join(", "))
}
