//! Whether the file's version and extensions let us draw it.

use lustra_scene::Code;
use rustc_hash::FxHashSet;

use super::document::Document;
use super::json::{At, Json};
use super::material_table::SECTIONS;
use crate::error::Result;
use crate::text::{quoted, shortened};

/// Besides the material extensions in [`SECTIONS`].
const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "MSFT_texture_dds",
];

/// Metadata and interaction, which no picture shows.
const INVISIBLE: &[&str] = &[
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "FB_ngon_encoding",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

fn is_among(list: &[&str], name: &str) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(name))
}

pub(crate) fn is_supported(name: &str) -> bool {
    let is_section = |path: &[&str]| matches!(path, ["extensions", own] if own.eq_ignore_ascii_case(name));
    is_among(SUPPORTED, name) || SECTIONS.iter().any(|section| is_section(section.path))
}

pub(super) fn check_version(root: &At) -> Result<()> {
    let asset = root
        .get("asset")
        .ok_or_else(|| root.error(Code::UnknownFormat, "this JSON is not glTF: it has no \"asset\""))?;
    let parse = |version: &At| {
        let text = version.json.text().map_or_else(|| version.json.to_string(), str::to_owned);
        let mut parts = text.trim().split('.').map(|part| part.parse::<u32>().ok());
        parts
            .next()
            .flatten()
            .zip(parts.next().unwrap_or(Some(0)))
            .ok_or_else(|| version.unexpected("a version such as \"2.0\""))
    };
    let version = asset.require("version")?;
    if parse(&version)?.0 != 2 {
        return Err(
            version.error(Code::UnsupportedVersion, format!("this is glTF version {}; Lustra reads 2.x", version.json))
        );
    }
    match asset.get("minVersion") {
        Some(least) if parse(&least)? > (2, 0) => {
            Err(least
                .error(Code::UnsupportedVersion, format!("minVersion is {}; Lustra implements glTF 2.0", least.json)))
        }
        _ => Ok(()),
    }
}

pub(super) fn check(document: &Document) -> Result<()> {
    for required in document.root.list("extensionsRequired")? {
        let name = required.text()?;
        if !is_supported(name) && !is_among(INVISIBLE, name) {
            let message = format!("the file requires the extension {}, which Lustra does not support", shortened(name));
            return Err(required.error(Code::UnsupportedExtension, message));
        }
    }
    // Not every writer declares what it uses, nor is every extension an object somewhere.
    let mut seen = FxHashSet::default();
    let mut report = |name: &str, pointer: &dyn Fn() -> String| {
        if !is_supported(name) && seen.insert(name.to_owned()) {
            let (code, why) = match is_among(INVISIBLE, name) {
                true => (Code::UnusedExtension, "has no effect on the picture"),
                false => (Code::UnknownExtension, "is not supported, and is ignored"),
            };
            document.session.report(
                code,
                crate::session::Place::Pointer(&pointer()),
                format!("extension {} {why}", quoted(name)),
            );
        }
    };
    each_extension(document.root.json, &String::new, &mut report);
    for used in document.root.list("extensionsUsed")? {
        report(used.text()?, &|| used.pointer.clone());
    }
    Ok(())
}

/// Builds a pointer only when it is asked for.
type Pointer<'a> = &'a dyn Fn() -> String;

/// The recursion is as deep as the JSON, which its parser bounds.
fn each_extension(json: &Json, pointer: Pointer, visit: &mut dyn FnMut(&str, Pointer)) {
    for (index, item) in json.items().iter().enumerate() {
        each_extension(item, &|| format!("{}/{index}", pointer()), visit);
    }
    for (key, value) in json.members().iter().filter(|member| member.0 != "extras") {
        let pointer = || format!("{}/{}", pointer(), shortened(key));
        for (name, _) in value.members().iter().filter(|_| key == "extensions") {
            visit(name, &pointer);
        }
        each_extension(value, &pointer, visit);
    }
}
