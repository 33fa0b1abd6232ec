//! Models out, as one GLB file.
//!
//! A model is written from the scene that the renderer would draw, so the two cannot read a property differently.
//! A glTF model is only packed: its JSON stays as it is but for the caller's edits, and its side files move in.

mod accessors;
mod animations;
mod bake;
pub(crate) mod glb;
mod materials;
mod meshes;
mod nodes;
mod optics;
#[cfg(all(feature = "optimize", not(target_arch = "wasm32")))]
pub(crate) mod optimize;
mod patch;
mod prune;
mod ranges;
mod reframe;
mod textures;

use std::path::{Path, PathBuf};

use lustra_scene::{Axis, Code, Diagnostic, Scene};
use serde_json::json;

use crate::error::{LoadError, Result};
use crate::load::{Sequel, load_path_then, load_then};
use crate::session::{Place, Session};
use crate::{LoadOptions, Loaded, Resolver, gltf};
use glb::Glb;
use textures::TextureWriter;

/// What a caller says of a model's coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Reframing {
    /// The axis that becomes +Y, in place of the file's.
    pub up: Option<Axis>,
    /// Multiplies its size in metres.
    pub scale: f64,
}

impl Default for Reframing {
    fn default() -> Self {
        Self { up: None, scale: 1.0 }
    }
}

/// Changes a scene before it is written. It may edit and add materials and meshes, and hide nodes by leaving them no instances.
pub type Edit<'a> = Option<&'a dyn Fn(&mut Scene) -> Result<()>>;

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

/// Converts a model in memory. The first arguments are those of [`load`](crate::load).
pub fn convert(
    name: &str,
    bytes: &[u8],
    resolver: &dyn Resolver,
    options: &LoadOptions,
    reframing: Reframing,
    edit: Edit,
) -> Result<Converted> {
    converted(options, reframing, edit, |options, then| load_then(name, bytes, resolver, options, then))
}

/// Converts a model on disk. The first arguments are those of [`load_path`](crate::load_path).
pub fn convert_path(
    path: &Path,
    root: Option<&Path>,
    options: &LoadOptions,
    reframing: Reframing,
    edit: Edit,
) -> Result<Converted> {
    converted(options, reframing, edit, |options, then| load_path_then(path, root, options, then))
}

fn converted(
    options: &LoadOptions,
    reframing: Reframing,
    edit: Edit,
    load: impl FnOnce(&LoadOptions, Sequel) -> Result<Loaded>,
) -> Result<Converted> {
    let (options, mut bytes) =
        (LoadOptions { separate_objects: true, keeps_image_files: true, ..options.clone() }, Vec::new());
    let Loaded { diagnostics, inputs, digest, .. } = load(&options, &mut |loaded, source, session| {
        let mut scene = std::mem::take(&mut loaded.scene);
        let (up, scale) = (reframing.up.unwrap_or(scene.up), reframing.scale * scene.metres_per_unit.unwrap_or(1.0));
        let unedited = edit.map(|_| scene.clone());
        edit.map_or(Ok(()), |edit| edit(&mut scene))?;
        let glb = if is_gltf(loaded) {
            let mut glb = gltf::pack(source.bytes()?, &session)?;
            unedited.map_or(Ok(()), |unedited| patch::apply(&mut glb, &unedited, &scene, &session))?;
            reframe::upright(glb, &scene, up, scale)
        } else {
            scene.make_upright(up, scale);
            write_scene(scene, &session)?.0
        };
        bytes = glb.finish()?;
        let (mut said, read) = session.finish();
        // Packing looks for the side files again, and finds what loading found.
        said.retain(|new| loaded.diagnostics.iter().all(|old| old.message() != new.message()));
        loaded.diagnostics.extend(said);
        loaded.inputs.extend(read);
        Ok(())
    })?;
    Ok(Converted { bytes, diagnostics, inputs, digest })
}

pub(crate) fn is_gltf(loaded: &Loaded) -> bool {
    matches!(loaded.report.format, "gltf" | "glb")
}

/// With the file comes the scene's material that each of its own was made of.
pub(crate) fn write_scene(mut scene: Scene, session: &Session) -> Result<(Glb, Vec<usize>)> {
    let mut glb = Glb::new(json!({
        "asset": {"version": "2.0", "generator": concat!("Lustra ", env!("CARGO_PKG_VERSION"))},
    }));
    let tree = nodes::Tree::of(&mut scene, session);
    let mut textures = TextureWriter::new(session);
    let (meshes, sources) = meshes::write(&scene, &tree.meshes(), &mut glb, &mut textures)?;
    textures.finish(&mut glb)?;
    tree.write(&scene, &meshes, &mut glb);
    optics::write(&scene, &mut glb);
    animations::write(&scene, &tree, &mut glb);
    if has_own_highlights(&scene) {
        let message = "glTF has no Blinn-Phong terms, so stylized shading will take the highlights from the roughness";
        session.report(Code::Interpreted, Place::Model, message);
    }
    Ok((glb, sources))
}

fn has_own_highlights(scene: &Scene) -> bool {
    scene.materials.iter().any(|material| material.stylized.shininess.is_some_and(|exponent| exponent > 0.0))
}

pub(crate) fn unwritable(cause: impl Into<String>) -> LoadError {
    LoadError::new(Code::OutputFailed, cause)
}
