//! glTF 2.0, as JSON or GLB.
//!
//! A fault in the structure (an index, an offset, a type) is an error. A fault in a value that has a default
//! is a warning.

mod accessor;
mod animations;
mod container;
mod document;
mod draco;
mod extensions;
mod geometry;
mod json;
pub(crate) mod material_table;
mod materials;
mod meshes;
mod meshopt;
mod nodes;
mod optics;
mod pack;
#[cfg(all(feature = "optimize", not(target_arch = "wasm32")))]
mod stored;
mod textures;

use std::sync::Arc;

use lustra_scene::Scene;

use crate::error::Result;
use crate::session::Session;
use crate::source::Source;
use crate::{MaterialReport, Report};
use document::Document;
pub(crate) use extensions::is_supported;
pub(crate) use pack::pack;
#[cfg(all(feature = "optimize", not(target_arch = "wasm32")))]
pub(crate) use stored::{Elements, Stored};
use textures::Textures;

pub(crate) fn load(source: &mut Source, session: &Session) -> Result<(Scene, Report)> {
    let bytes = source.bytes()?;
    let (text, binary_chunk) = if bytes.starts_with(b"glTF") { container::split_glb(bytes)? } else { (bytes, None) };
    let (text, mended) = (container::utf8(text, session), std::cell::OnceCell::new());
    let json = container::parse(&text).or_else(|error| {
        let text = container::mended(&text).ok_or(error)?;
        container::parse(mended.get_or_init(|| text))
    })?;
    let document = Document::new(&json, binary_chunk, session);
    let root = &document.root;
    extensions::check_version(root)?;
    extensions::check(&document)?;

    let generator = json.get("asset").and_then(|asset| asset.get("generator")?.text()).map(str::to_owned);
    let (mut scene, mut report) = (Scene::default(), Report { generator, ..Report::default() });
    let textures = Textures::load(&document, &mut report.textures)?;
    let mut placements = Vec::new();
    for at in root.list("materials")? {
        let (material, placed, account) = materials::read(&document, &textures, &at)?;
        scene.materials.push(Arc::new(material));
        placements.push(placed);
        report.materials.push(account);
    }
    meshes::read(&document, textures.uv_sets, &mut scene)?;
    if let Some(default) = scene.materials.get(report.materials.len()) {
        report.materials.push(MaterialReport { name: default.name.clone(), properties: Vec::new() });
    }
    scene.cameras = root.list("cameras")?.map(|at| optics::camera(&document, &at)).collect::<Result<_>>()?;
    if let Some(extension) = root.extension("KHR_lights_punctual") {
        scene.lights = extension.list("lights")?.map(|at| optics::light(&document, &at)).collect::<Result<_>>()?;
    }
    nodes::read(&document, &mut scene)?;
    scene.animations = animations::read(&document, &scene, &placements)?;
    scene.metres_per_unit = Some(1.0);
    crate::hierarchy::check_gltf(&scene, session)?;
    Ok((scene, report))
}
