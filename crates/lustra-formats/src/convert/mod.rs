//! Models out, as one GLB file.
//!
//! An OBJ model is written from the scene that the renderer would draw, so the two cannot read a statement
//! differently. A glTF model is only packed: its JSON stays as it is, and its side files move in.

mod bake;
pub(crate) mod glb;
mod materials;
mod meshes;
mod ranges;
mod textures;

use std::path::{Path, PathBuf};

use lustra_scene::{Code, Diagnostic, Scene};
use serde_json::json;

use crate::error::{LoadError, Result};
use crate::session::{Place, Session};
use crate::{LoadOptions, Loaded, Resolver, gltf, load, load_path, read_file};
use glb::Glb;
use textures::TextureWriter;

/// A GLB file, and the account of making it.
#[derive(Clone, Debug)]
pub struct Converted {
    /// The file.
    pub bytes: Vec<u8>,
    /// Those of loading and those of writing: warnings, then notes.
    pub diagnostics: Vec<Diagnostic>,
    /// Every file on disk that was read, with its links resolved.
    pub inputs: Vec<PathBuf>,
    /// A hash of the content of every file that loading read.
    pub digest: u64,
}

/// Converts a model in memory. The arguments are those of [`load`].
pub fn convert(name: &str, bytes: &[u8], resolver: &dyn Resolver, options: &LoadOptions) -> Result<Converted> {
    let loaded = load(name, bytes, resolver, &with_objects(options))?;
    write(loaded, || Ok(bytes), Session::new(name, resolver, options))
}

/// Converts a model on disk. The arguments are those of [`load_path`].
pub fn convert_path(path: &Path, root: Option<&Path>, options: &LoadOptions) -> Result<Converted> {
    let (name, loaded) = (path.to_string_lossy(), load_path(path, root, &with_objects(options))?);
    let resolver = options.resolver(path, root)?;
    write(loaded, || read_file(path, &options.limits), Session::new(&name, &resolver, options))
}

fn with_objects(options: &LoadOptions) -> LoadOptions {
    LoadOptions { separate_objects: true, ..options.clone() }
}

fn write<B: AsRef<[u8]>>(loaded: Loaded, source: impl FnOnce() -> Result<B>, session: Session) -> Result<Converted> {
    let glb = match loaded.report.format {
        "gltf" | "glb" => source().and_then(|bytes| gltf::pack(bytes.as_ref(), &session)),
        _ => from_scene(&loaded, &session),
    };
    let bytes = glb.and_then(Glb::finish).map_err(|error| error.in_file(session.name))?;
    let Loaded { mut diagnostics, mut inputs, digest, .. } = loaded;
    let (said, read) = session.finish();
    // Packing looks for the side files again, and finds what loading found.
    let is_known = |new: &Diagnostic| diagnostics.iter().any(|old| old.message() == new.message());
    let news: Vec<_> = said.into_iter().filter(|new| !is_known(new)).collect();
    diagnostics.extend(news);
    diagnostics.sort_by_key(|entry| std::cmp::Reverse(entry.severity()));
    inputs.extend(read);
    Ok(Converted { bytes, diagnostics, inputs, digest })
}

fn from_scene(Loaded { scene, report, .. }: &Loaded, session: &Session) -> Result<Glb> {
    let mut glb = Glb::new(json!({
        "asset": {"version": "2.0", "generator": concat!("Lustra ", env!("CARGO_PKG_VERSION"))},
    }));
    let mut textures = TextureWriter::new(&report.textures, session);
    let nodes = meshes::write(scene, &mut glb, &mut textures)?;
    textures.finish(&mut glb)?;
    glb.json["scene"] = glb.push("scenes", json!({"nodes": nodes})).into();
    if has_own_highlights(scene) {
        let message = "glTF has no Blinn-Phong terms, so stylized shading will take the highlights from the roughness";
        session.report(Code::Interpreted, Place::Model, message);
    }
    Ok(glb)
}

fn has_own_highlights(scene: &Scene) -> bool {
    scene.materials.iter().any(|material| material.stylized.shininess.is_some_and(|exponent| exponent > 0.0))
}

pub(crate) fn unwritable(cause: impl Into<String>) -> LoadError {
    LoadError::new(Code::OutputFailed, cause)
}
