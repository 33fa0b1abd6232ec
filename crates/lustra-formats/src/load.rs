//! The way in: telling formats apart by their content.

use std::io::Read;
use std::path::{Path, PathBuf};

use lustra_scene::{Code, Diagnostic, Filter, Scene};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::error::{LoadError, Result, refuse_lfs_pointer};
use crate::resolve::{Digesting, Hashing, open_file, unreadable};
use crate::session::Session;
use crate::{FolderResolver, Limit, Limits, Listings, MtlDialect, Report, Resolver, gltf, obj, text};

/// The extensions by which models are found in a folder.
pub const MODEL_EXTENSIONS: &[&str] = &["obj", "gltf", "glb"];
/// Those of models that cannot be read.
pub const OTHER_MODEL_EXTENSIONS: &[&str] =
    &["3ds", "3mf", "blend", "dae", "fbx", "ply", "step", "stl", "stp", "usd", "usda", "usdc", "usdz", "vrm", "x3d"];
/// Enough of a file to tell its format and to hold an exporter's header.
const HEAD_BYTES: usize = 4096;

/// How to load a model.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// What a file may ask for.
    pub limits: Limits,
    /// How to read MTL values, in place of what the files' headers suggest.
    pub mtl_dialect: Option<MtlDialect>,
    /// Whether each `o` and `g` of an OBJ file gets a node. Otherwise all share one, which draws faster.
    pub separate_objects: bool,
    /// How every texture is magnified, in place of what the file says or suggests.
    pub texture_filter: Option<Filter>,
    /// Whether images are read and not decoded, which is enough to learn a model's files, digest and shape.
    pub skips_images: bool,
    /// The folders that earlier loads have listed. Without them each load sees the disk as it is.
    pub listings: Option<Listings>,
}

impl LoadOptions {
    /// The resolver for the model at `path`.
    pub fn resolver(&self, path: &Path, root: Option<&Path>) -> Result<FolderResolver> {
        FolderResolver::new(path, root, self.listings.clone().unwrap_or_default())
    }
}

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

/// Loads an OBJ, glTF or GLB file from memory. `name` is for messages; the content decides the format.
pub fn load(name: &str, bytes: &[u8], resolver: &dyn Resolver, options: &LoadOptions) -> Result<Loaded> {
    let run = || {
        options.limits.check(Limit::FileBytes, bytes.len() as u64)?;
        let head = &bytes[..bytes.len().min(HEAD_BYTES)];
        let resolver = Digesting::new(resolver);
        let session = Session::new(name, &resolver, options);
        let (scene, report) = match recognise(name, head)? {
            Kind::Gltf => gltf::load(bytes, &session)?,
            Kind::Obj => obj::load(head, &mut &*text::narrow(bytes), &session)?,
        };
        Ok(finish(scene, report, session, resolver.digest(xxh3_64(bytes))))
    };
    run().map_err(|error: LoadError| error.in_file(name))
}

/// Loads a model from disk. Its side files must lie under `root`, or without one under its own folder.
pub fn load_path(path: &Path, root: Option<&Path>, options: &LoadOptions) -> Result<Loaded> {
    let name = path.to_string_lossy();
    let run = || {
        let mut file = open_file(path, &options.limits)?;
        let resolver = options.resolver(path, root)?;
        let mut bytes = Vec::new();
        file.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut bytes).map_err(|error| unreadable(&error))?;
        // OBJ text is several times the size of its mesh, so it is never held whole.
        let mut loaded = if recognise(&name, &bytes)? == Kind::Obj && !text::is_utf16(&bytes) {
            let (resolver, mut text) = (Digesting::new(&resolver), Hashing(bytes.as_slice().chain(file), Xxh3::new()));
            let session = Session::new(&name, &resolver, options);
            let (scene, report) = obj::load(&bytes, &mut text, &session)?;
            finish(scene, report, session, resolver.digest(text.1.digest()))
        } else {
            bytes.reserve_exact(file.limit() as usize);
            file.read_to_end(&mut bytes).map_err(|error| unreadable(&error))?;
            load(&name, &bytes, &resolver, options)?
        };
        loaded.inputs.insert(0, path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        Ok(loaded)
    };
    run().map_err(|error: LoadError| error.in_file(&name))
}

fn finish(mut scene: Scene, report: Report, session: Session, digest: u64) -> Loaded {
    if let Some(filter) = session.options.texture_filter {
        let materials = scene.materials.iter_mut().map(std::sync::Arc::make_mut);
        materials.flat_map(|material| material.textures.values_mut()).for_each(|texture| texture.sampler.mag = filter);
    }
    let (diagnostics, inputs) = session.finish();
    Loaded { scene, diagnostics, report, inputs, digest }
}

#[derive(PartialEq)]
enum Kind {
    Gltf,
    Obj,
}

/// What people pass by mistake, by how it starts.
const OTHER_FORMATS: &[(&[u8], &str)] = &[
    (b"PK\x03\x04", "a ZIP archive"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"Kaydara FBX", "an FBX file"),
    (b"; FBX", "an FBX file"),
    (b"BLENDER", "a Blender project"),
    (b"ply\n", "a PLY file"),
    (b"ply\r", "a PLY file"),
    (b"solid ", "an STL file"),
    (b"#usda", "a USD file"),
    (b"PXR-USDC", "a USD file"),
    (b"<", "an HTML or XML page"),
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
];

fn recognise(name: &str, head: &[u8]) -> Result<Kind> {
    if head.starts_with(b"glTF") {
        return Ok(Kind::Gltf);
    }
    if let Some(why) = text::unread_encoding(head) {
        return Err(LoadError::new(Code::UnknownFormat, why));
    }
    let narrow = text::narrow(head);
    let start = text::trim_start(&narrow);
    refuse_lfs_pointer(start)?;
    if start.is_empty() && head.len() < HEAD_BYTES {
        return Err(LoadError::new(Code::Truncated, "the file is empty"));
    }
    let refuse = |what: &str| Err(LoadError::new(Code::UnknownFormat, format!("this is {what}, not OBJ, glTF or GLB")));
    if let Some((_, what)) = OTHER_FORMATS.iter().find(|(magic, _)| start.starts_with(magic)) {
        return refuse(what);
    }
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    match extension.as_deref() {
        _ if start.starts_with(b"{") => Ok(Kind::Gltf),
        _ if b"glTF".starts_with(head) => {
            Err(LoadError::new(Code::Truncated, "the file is truncated within its header"))
        }
        _ if obj::starts_like_obj(start) => Ok(Kind::Obj),
        _ if text::trim_end(start).contains(&0) => refuse("binary data of an unknown kind"),
        Some("gltf" | "glb") => Ok(Kind::Gltf),
        Some("mtl") => refuse("a material library"),
        Some("obj") => Ok(Kind::Obj),
        _ => refuse("text of an unknown kind"),
    }
}
