//! The table of importers, and telling formats apart by their content.

use lustra_scene::{Code, Scene};

use crate::error::{LoadError, Result, refuse_lfs_pointer};
use crate::session::Session;
use crate::source::{HEAD_BYTES, Head, Likeness, Source};
use crate::{Report, gltf, obj, text};

/// A kind of model file that Lustra reads.
#[derive(Debug)]
pub struct ModelFormat {
    name: &'static str,
    title: &'static str,
    extensions: &'static [&'static str],
    media_type: &'static str,
    sniff: fn(&Head) -> Likeness,
    pub(crate) reader: Reader,
}

pub(crate) type Importer = fn(&mut Source, &Session) -> Result<(Scene, Report)>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Reader {
    Model(Importer),
    /// It holds a model and its side files.
    Zip,
    /// It holds a model.
    Gzip,
    /// This Cargo feature is off.
    #[allow(dead_code, reason = "every feature may be on")]
    LeftOut(&'static str),
}

/// `$reader` if `$feature` is on.
macro_rules! gated {
    ($feature:literal, $reader:expr) => {{
        #[cfg(feature = $feature)]
        let reader = $reader;
        #[cfg(not(feature = $feature))]
        let reader = Reader::LeftOut($feature);
        reader
    }};
}

/// Of several models in an archive, the format that comes first here is drawn: it keeps the most of a material.
#[rustfmt::skip]
const IMPORTERS: &[ModelFormat] = &[
    ModelFormat { name: "glb", title: "GLB", extensions: &["glb"], media_type: "model/gltf-binary", sniff: |it| it.starts_with(&[b"glTF"]), reader: Reader::Model(gltf::load) },
    ModelFormat { name: "gltf", title: "glTF", extensions: &["gltf"], media_type: "model/gltf+json", sniff: |it| it.starts_with(&[b"{"]), reader: Reader::Model(gltf::load) },
    ModelFormat { name: "usdz", title: "USDZ", extensions: &["usdz"], media_type: "model/vnd.usdz+zip", sniff: |_| Likeness::None, reader: gated!("usd", Reader::Zip) },
    ModelFormat { name: "usd", title: "USD", extensions: &["usd", "usda", "usdc"], media_type: "model/vnd.usda", sniff: |it| it.starts_with(&[b"#usda", b"PXR-USDC"]), reader: gated!("usd", Reader::Model(crate::usd::load)) },
    ModelFormat { name: "fbx", title: "FBX", extensions: &["fbx"], media_type: "model/x-fbx", sniff: sniff_fbx, reader: gated!("fbx", Reader::Model(crate::fbx::load)) },
    ModelFormat { name: "obj", title: "OBJ", extensions: &["obj"], media_type: "model/obj", sniff: obj::sniff, reader: Reader::Model(obj::load) },
    ModelFormat { name: "zae", title: "ZAE", extensions: &["zae"], media_type: "model/vnd.collada+xml+zip", sniff: |_| Likeness::None, reader: gated!("collada", Reader::Zip) },
    ModelFormat { name: "collada", title: "COLLADA", extensions: &["dae"], media_type: "model/vnd.collada+xml", sniff: |it| sniff_xml(it, "<COLLADA"), reader: gated!("collada", Reader::Model(crate::collada::load)) },
    ModelFormat { name: "3mf", title: "3MF", extensions: &["3mf"], media_type: "model/3mf", sniff: |it| sniff_xml(it, "/3dmanufacturing/"), reader: gated!("3mf", Reader::Model(crate::threemf::load)) },
    ModelFormat { name: "ply", title: "PLY", extensions: &["ply"], media_type: "model/x-ply", sniff: |it| it.starts_with(&[b"ply\n", b"ply\r", b"ply ", b"PLY\n", b"PLY\r"]), reader: gated!("ply", Reader::Model(crate::ply::load)) },
    ModelFormat { name: "stl", title: "STL", extensions: &["stl"], media_type: "model/stl", sniff: sniff_stl, reader: gated!("stl", Reader::Model(crate::stl::load)) },
    ModelFormat { name: "zip", title: "ZIP", extensions: &["zip"], media_type: "application/zip", sniff: |it| it.starts_with(&[b"PK\x03\x04", b"PK\x05\x06"]), reader: gated!("archives", Reader::Zip) },
    ModelFormat { name: "gzip", title: "gzip", extensions: &["gz"], media_type: "application/gzip", sniff: |it| Likeness::certain_if(it.raw.starts_with(b"\x1f\x8b")), reader: gated!("archives", Reader::Gzip) },
];

fn sniff_fbx(head: &Head) -> Likeness {
    let is_text = head.start.starts_with(b";") && head.holds("FBXHeaderExtension");
    head.starts_with(&[b"Kaydara FBX", b"; FBX", b"FBXHeaderExtension"]).max(Likeness::certain_if(is_text))
}

fn sniff_xml(head: &Head, mark: &str) -> Likeness {
    Likeness::certain_if(head.start.starts_with(b"<") && head.holds(mark))
}

/// The triangles that the header of a binary STL file counts.
pub(crate) fn stl_count(file: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*file.get(80..)?.first_chunk()?).into())
}

/// A binary file has no magic number, and its header may be any text.
fn sniff_stl(head: &Head) -> Likeness {
    match head.start.get(..5) {
        _ if stl_count(head.raw).is_some_and(|count| 84 + 50 * count == head.length) => Likeness::Certain,
        Some(word) if word.eq_ignore_ascii_case(b"solid") => Likeness::Likely,
        _ => Likeness::None,
    }
}

impl ModelFormat {
    /// Every one, with those that this build leaves out.
    pub fn all() -> &'static [Self] {
        IMPORTERS
    }

    /// The one whose files end in `extension`, in any letter case. Loading goes by a file's content.
    pub fn of_extension(extension: &str) -> Option<&'static Self> {
        IMPORTERS.iter().find(|format| format.extensions.iter().any(|own| own.eq_ignore_ascii_case(extension)))
    }

    /// All their titles in words, such as `GLB, glTF or OBJ`.
    pub fn titles() -> String {
        let titles: Vec<_> = IMPORTERS.iter().map(|format| format.title).collect();
        format!("{} or {}", titles[..titles.len() - 1].join(", "), titles[titles.len() - 1])
    }

    /// Its name in reports, such as `gltf`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its name for people, such as `glTF`.
    pub fn title(&self) -> &'static str {
        self.title
    }

    /// The extensions by which it is found in a folder, without their dots.
    pub fn extensions(&self) -> &'static [&'static str] {
        self.extensions
    }

    /// Such as `model/obj`.
    pub fn media_type(&self) -> &'static str {
        self.media_type
    }

    /// Whether this build reads it. Each format but OBJ and glTF is a Cargo feature.
    pub fn is_built(&self) -> bool {
        !matches!(self.reader, Reader::LeftOut(_))
    }

    /// Whether its files may hold anything.
    pub(crate) fn is_plain_archive(&self) -> bool {
        matches!(self.name, "zip" | "gzip")
    }
}

/// Whether files that end in `extension` are models, whether or not they can be read.
pub fn is_model_extension(extension: &str) -> bool {
    const KNOWN: &[&str] = &["3ds", "abc", "blend", "c4d", "max", "mb", "skp", "step", "stp", "vrm", "x3d"];
    ModelFormat::of_extension(extension).is_some_and(|format| !format.is_plain_archive())
        || KNOWN.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// What people pass by mistake, by how it starts.
const OTHER_FORMATS: &[(&[u8], &str)] = &[
    (b"7z\xbc\xaf", "a 7-Zip archive"),
    (b"Rar!", "a RAR archive"),
    (b"BLENDER", "a Blender project"),
    (b"ISO-10303", "a STEP file"),
    (b"Ogawa", "an Alembic file"),
    (b"<", "an HTML or XML page"),
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
];

pub(crate) fn recognise(name: &str, source: &Source) -> Result<&'static ModelFormat> {
    let (raw, narrow) = (source.head(), text::narrow(source.head()));
    let start = text::trim_start(&narrow);
    let head = Head { raw, start, length: source.length() };
    // From the last, since the header of an STL file may look like the start of any other.
    let one_that_is = |likeness| IMPORTERS.iter().rev().find(|format| (format.sniff)(&head) == likeness);
    let (certain, unread) = (one_that_is(Likeness::Certain), text::unread_encoding(raw));
    // A binary format's magic number holds whatever the bytes after it look like.
    if let Some(format) = certain.filter(|format| unread.is_none() || format.name != "gltf") {
        return Ok(format);
    }
    if let Some(why) = unread {
        return Err(LoadError::new(Code::UnknownFormat, why));
    }
    refuse_lfs_pointer(start)?;
    if start.is_empty() && raw.len() < HEAD_BYTES {
        return Err(LoadError::new(Code::Truncated, "the file is empty"));
    }
    if [&b"glTF"[..], b"Kaydara FBX", b"PXR-USDC", b"PK\x03\x04"].iter().any(|magic| magic.starts_with(raw)) {
        return Err(LoadError::new(Code::Truncated, "the file is truncated within its header"));
    }
    let refusal =
        |what: &str| LoadError::new(Code::UnknownFormat, format!("this is {what}, not {}", ModelFormat::titles()));
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let named = ModelFormat::of_extension(extension);
    // Comments may put the first element beyond the head.
    if let Some(format) = named.filter(|format| format.name == "collada" && start.starts_with(b"<?xml")) {
        return Ok(format);
    }
    if let Some((_, what)) = OTHER_FORMATS.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(refusal(what));
    }
    if raw.get(257..262) == Some(b"ustar") {
        return Err(refusal("a tar archive"));
    }
    match one_that_is(Likeness::Likely).or(named.filter(|format| format.name == "stl")) {
        Some(format) => Ok(format),
        None if text::trim_end(start).contains(&0) => Err(refusal("binary data of an unknown kind")),
        None if extension.eq_ignore_ascii_case("mtl") => Err(refusal("a material library")),
        None => named.ok_or_else(|| refusal("text of an unknown kind")),
    }
}
