//! The way in.

use std::path::{Path, PathBuf};

use lustra_scene::{Diagnostic, Scene};

use crate::LoadOptions;
use crate::error::{LoadError, Result};
use crate::importers::recognise;
use crate::resolve::{Digesting, open_file};
use crate::session::Session;
use crate::source::Source;
use crate::{Limit, Report, Resolver};

/// A model, and the account of loading it.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The model.
    pub scene: Scene,
    /// Warnings, then notes.
    pub diagnostics: Vec<Diagnostic>,
    /// What became of each material property.
    pub report: Report,
    /// Every file on disk that was read, with its links resolved.
    pub inputs: Vec<PathBuf>,
    /// A hash of the content of every file that was read.
    pub digest: u64,
}

/// Loads a model from memory. `name` is for messages; the content decides the format.
pub fn load(name: &str, bytes: &[u8], resolver: &dyn Resolver, options: &LoadOptions) -> Result<Loaded> {
    let checked = options.limits.check(Limit::FileBytes, bytes.len() as u64);
    checked.and_then(|()| import(name, Source::of_bytes(bytes), resolver, options)).map_err(|error| error.in_file(name))
}

/// Loads a model from disk. Its side files must lie under `root`, or without one under its own folder.
pub fn load_path(path: &Path, root: Option<&Path>, options: &LoadOptions) -> Result<Loaded> {
    let name = path.to_string_lossy();
    let run = || {
        let source = Source::of_file(open_file(path, &options.limits)?)?;
        let mut loaded = import(&name, source, &options.resolver(path, root)?, options)?;
        loaded.inputs.insert(0, path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        Ok(loaded)
    };
    run().map_err(|error: LoadError| error.in_file(&name))
}

fn import(name: &str, mut source: Source, resolver: &dyn Resolver, options: &LoadOptions) -> Result<Loaded> {
    let (format, resolver) = (recognise(name, source.head())?, Digesting::new(resolver));
    let session = Session::new(name, &resolver, options);
    let (mut scene, report) = (format.load)(&mut source, &session)?;
    if let Some(filter) = options.texture_filter {
        let materials = scene.materials.iter_mut().map(std::sync::Arc::make_mut);
        materials.flat_map(|material| material.textures.values_mut()).for_each(|texture| texture.sampler.mag = filter);
    }
    let ((diagnostics, inputs), report) = (session.finish(), Report { format: format.name(), ..report });
    Ok(Loaded { scene, diagnostics, report, inputs, digest: resolver.digest(source.hash()) })
}
