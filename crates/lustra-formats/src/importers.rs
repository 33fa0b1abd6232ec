//! The table of importers, and telling formats apart by their content.

use lustra_scene::{Code, Scene};

use crate::error::{LoadError, Result, refuse_lfs_pointer};
use crate::session::Session;
use crate::source::{HEAD_BYTES, Likeness, Source};
use crate::{Report, gltf, obj, text};

/// A kind of model file that Lustra reads.
#[derive(Debug)]
pub struct ModelFormat {
    name: &'static str,
    title: &'static str,
    extensions: &'static [&'static str],
    media_type: &'static str,
    /// It gets the start of the file in one-byte characters, from the first that is no blank.
    sniff: fn(&[u8]) -> Likeness,
    pub(crate) load: fn(&mut Source, &Session) -> Result<(Scene, Report)>,
}

#[rustfmt::skip]
const IMPORTERS: &[ModelFormat] = &[
    ModelFormat { name: "obj", title: "OBJ", extensions: &["obj"], media_type: "model/obj", sniff: obj::sniff, load: obj::load },
    ModelFormat { name: "gltf", title: "glTF", extensions: &["gltf"], media_type: "model/gltf+json", sniff: gltf::sniff_text, load: gltf::load },
    ModelFormat { name: "glb", title: "GLB", extensions: &["glb"], media_type: "model/gltf-binary", sniff: gltf::sniff_binary, load: gltf::load },
];

impl ModelFormat {
    /// Every one.
    pub fn all() -> &'static [Self] {
        IMPORTERS
    }

    /// The one whose files end in `extension`, in any letter case. Loading goes by a file's content.
    pub fn of_extension(extension: &str) -> Option<&'static Self> {
        IMPORTERS.iter().find(|format| format.extensions.iter().any(|own| own.eq_ignore_ascii_case(extension)))
    }

    /// All their titles in words, such as `OBJ, glTF or GLB`.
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
}

/// Whether files that end in `extension` are models, whether or not they can be read.
pub fn is_model_extension(extension: &str) -> bool {
    const KNOWN: &[&str] = &[
        "3ds", "3mf", "blend", "dae", "fbx", "ply", "step", "stl", "stp", "usd", "usda", "usdc", "usdz", "vrm", "x3d",
    ];
    ModelFormat::of_extension(extension).is_some() || KNOWN.iter().any(|known| known.eq_ignore_ascii_case(extension))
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

pub(crate) fn recognise(name: &str, head: &[u8]) -> Result<&'static ModelFormat> {
    let narrow = text::narrow(head);
    let start = text::trim_start(&narrow);
    let first_that_is = |likeness| IMPORTERS.iter().find(|format| (format.sniff)(start) == likeness);
    let (certain, unread) = (first_that_is(Likeness::Certain), text::unread_encoding(head));
    // A binary format's magic number holds whatever the bytes after it look like.
    if let Some(format) = certain.filter(|_| unread.is_none() || !start.starts_with(b"{")) {
        return Ok(format);
    }
    if let Some(why) = unread {
        return Err(LoadError::new(Code::UnknownFormat, why));
    }
    refuse_lfs_pointer(start)?;
    if start.is_empty() && head.len() < HEAD_BYTES {
        return Err(LoadError::new(Code::Truncated, "the file is empty"));
    }
    if b"glTF".starts_with(head) {
        return Err(LoadError::new(Code::Truncated, "the file is truncated within its header"));
    }
    let refusal =
        |what: &str| LoadError::new(Code::UnknownFormat, format!("this is {what}, not {}", ModelFormat::titles()));
    if let Some((_, what)) = OTHER_FORMATS.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(refusal(what));
    }
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    match first_that_is(Likeness::Likely) {
        Some(format) => Ok(format),
        None if text::trim_end(start).contains(&0) => Err(refusal("binary data of an unknown kind")),
        None if extension.eq_ignore_ascii_case("mtl") => Err(refusal("a material library")),
        None => ModelFormat::of_extension(extension).ok_or_else(|| refusal("text of an unknown kind")),
    }
}
