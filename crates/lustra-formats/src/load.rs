//! The way in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lustra_scene::{Code, Diagnostic, Geometry, Scene, Topology, closing_width};

use crate::error::{LoadError, Result};
use crate::importers::{Importer, Reader, recognise};
use crate::resolve::{Digesting, open_file};
use crate::session::Session;
use crate::source::Source;
use crate::{Limit, LoadOptions, ModelFormat, Report, Resolver, images};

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

/// A model's own file, out of any archives around it.
pub(crate) struct Opened<'a, 'b> {
    pub name: &'a str,
    pub source: &'a mut Source<'b>,
    pub resolver: &'a dyn Resolver,
    /// What was said of the archives.
    pub diagnostics: Vec<Diagnostic>,
}

/// Gets a model that has loaded, with its file and a new session on it.
pub(crate) type Sequel<'a> = &'a mut dyn FnMut(&mut Loaded, &mut Source, Session) -> Result<()>;

/// Loads a model from memory. `name` is for messages; the content decides the format.
pub fn load(name: &str, bytes: &[u8], resolver: &dyn Resolver, options: &LoadOptions) -> Result<Loaded> {
    load_then(name, bytes, resolver, options, &mut |_, _, _| Ok(()))
}

/// Loads a model from disk. Its side files must lie under `root`, or without one under its own folder.
pub fn load_path(path: &Path, root: Option<&Path>, options: &LoadOptions) -> Result<Loaded> {
    load_path_then(path, root, options, &mut |_, _, _| Ok(()))
}

pub(crate) fn load_then(
    name: &str,
    bytes: &[u8],
    resolver: &dyn Resolver,
    options: &LoadOptions,
    then: Sequel,
) -> Result<Loaded> {
    let checked = options.limits.check(Limit::FileBytes, bytes.len() as u64);
    checked
        .and_then(|()| digested(name, Source::of_bytes(bytes), resolver, options, then))
        .map_err(|error| error.in_file(name))
}

pub(crate) fn load_path_then(path: &Path, root: Option<&Path>, options: &LoadOptions, then: Sequel) -> Result<Loaded> {
    let name = path.to_string_lossy();
    let mut run = || {
        let source = Source::of_file(open_file(path, &options.limits)?)?;
        let mut loaded = digested(&name, source, &options.resolver(path, root)?, options, then)?;
        loaded.inputs.insert(0, path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        Ok(loaded)
    };
    run().map_err(|error: LoadError| error.in_file(&name))
}

fn digested(
    name: &str,
    mut source: Source,
    resolver: &dyn Resolver,
    options: &LoadOptions,
    then: Sequel,
) -> Result<Loaded> {
    let resolver = Digesting::new(resolver);
    let mut import = |opened: Opened, format: &ModelFormat| match format.reader {
        Reader::Model(importer) => import(opened, format, importer, options, then),
        Reader::LeftOut(feature) => {
            let message =
                format!("this is {}, which this build of Lustra leaves out (the feature {feature})", format.title());
            Err(LoadError::new(Code::FormatLeftOut, message))
        }
        Reader::Zip | Reader::Gzip => {
            Err(LoadError::new(Code::UnknownFormat, "too many archives lie within one another"))
        }
    };
    let format = recognise(name, &source)?;
    let opened = Opened { name, source: &mut source, resolver: &resolver, diagnostics: Vec::new() };
    #[cfg(feature = "archives")]
    let loaded = crate::archive::unpack(opened, format, options, &mut import)?;
    #[cfg(not(feature = "archives"))]
    let loaded = import(opened, format)?;
    Ok(Loaded { digest: resolver.digest(source.hash()), ..loaded })
}

fn import(
    opened: Opened,
    format: &ModelFormat,
    importer: Importer,
    options: &LoadOptions,
    then: Sequel,
) -> Result<Loaded> {
    let Opened { name, source, resolver, diagnostics: of_archives } = opened;
    let session = Session::new(name, resolver, options);
    let (mut scene, report) = importer(source, &session).map_err(|error| error.in_file(name))?;
    if let Some(filter) = options.texture_filter {
        let materials = scene.materials.iter_mut().map(Arc::make_mut);
        materials.flat_map(|material| material.textures.values_mut()).for_each(|texture| texture.sampler.mag = filter);
    }
    images::fit_to_slots(&mut scene);
    widen_point_clouds(&mut scene);
    let ((mut diagnostics, inputs), report) = (session.finish(), Report { format: format.name(), ..report });
    diagnostics.extend(of_archives);
    let mut loaded = Loaded { scene, diagnostics, report, inputs, digest: 0 };
    then(&mut loaded, source, Session::new(name, resolver, options))?;
    loaded.diagnostics.sort_by_key(|entry| std::cmp::Reverse(entry.severity()));
    Ok(loaded)
}

fn widen_point_clouds(scene: &mut Scene) {
    // By the address of a shared geometry. Each entry holds it, so no other can come to lie there.
    let mut widened = rustc_hash::FxHashMap::default();
    let geometries = scene.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives).map(|it| &mut it.geometry);
    for geometry in geometries.filter(|it| it.topology == Topology::Points && it.stroke_width == 0.0) {
        if let Some(own) = Arc::get_mut(geometry) {
            own.stroke_width = closing_width(&own.positions);
            continue;
        }
        let copy = || Geometry { stroke_width: closing_width(&geometry.positions), ..Geometry::clone(geometry) };
        *geometry =
            widened.entry(Arc::as_ptr(geometry)).or_insert_with(|| (geometry.clone(), Arc::new(copy()))).1.clone();
    }
}
