//! Telling what dropped files are for.

use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Model,
    Environment,
    Settings,
    SideFile,
    Unknown,
}

impl FileKind {
    /// That of the element which names such a file.
    pub fn attribute(self) -> &'static str {
        match self {
            Self::Environment => "environment",
            Self::Settings => "settings",
            _ => "src",
        }
    }
}

/// Whether it tells of a file that could be dropped on the window.
pub fn lacks_file(diagnostic: &lustra::Diagnostic) -> bool {
    ["missing-buffer", "missing-library", "missing-texture", "missing-layer", "outside-root"]
        .contains(&diagnostic.code())
}

pub const ENVIRONMENTS: &[&str] = &["hdr", "exr"];
pub const SETTINGS: &[&str] = &["toml", "json"];
pub const SIDE_FILES: &[&str] =
    &["mtl", "bin", "png", "jpg", "jpeg", "webp", "tga", "bmp", "tif", "tiff", "gif", "ktx2", "dds", "avif", "mtlx"];

pub fn model_extensions() -> Vec<&'static str> {
    lustra::ModelFormat::all().iter().flat_map(|format| format.extensions()).copied().collect()
}

pub fn kind_of(path: &Path) -> FileKind {
    let (extension, models) = (path.extension().unwrap_or_default(), model_extensions());
    let kinds = [
        (&models[..], FileKind::Model),
        (ENVIRONMENTS, FileKind::Environment),
        (SETTINGS, FileKind::Settings),
        (SIDE_FILES, FileKind::SideFile),
    ];
    let found = kinds.into_iter().find(|(known, _)| known.iter().any(|known| extension.eq_ignore_ascii_case(known)));
    found.map_or(FileKind::Unknown, |(_, kind)| kind)
}

/// Whether a model may refer to it: a side file, an image that could be an environment too, or a USD layer.
pub fn may_be_named(path: &Path) -> bool {
    let format = path.extension().and_then(|extension| lustra::ModelFormat::of_extension(extension.to_str()?));
    matches!(kind_of(path), FileKind::SideFile | FileKind::Environment)
        || format.is_some_and(|format| format.name().starts_with("usd"))
}

pub fn is_url(path: &Path) -> bool {
    cfg!(target_arch = "wasm32") && path.to_string_lossy().contains("://")
}

/// The last part of a path or a URL.
pub fn name_of(path: &Path) -> String {
    let text = path.to_string_lossy();
    if is_url(path) {
        let last = text.split(['?', '#']).next().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
        return percent_encoding::percent_decode_str(last).decode_utf8_lossy().into_owned();
    }
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// A path that holds in any working folder. The command line fetches nothing, so a URL becomes its file's name.
pub fn place_of(path: &Path) -> PathBuf {
    if is_url(path) { name_of(path).into() } else { std::path::absolute(path).unwrap_or_else(|_| path.to_owned()) }
}

/// The one of `offered` that `model` means by `reference`: the longest trailing match, in any letter case. A file
/// that came in a folder serves only the models above it, unless the reference leads straight to it.
pub fn side_file<'a>(offered: &'a [PathBuf], model: &Path, reference: &str) -> Option<&'a Path> {
    let parts = |path: &Path| {
        let mut parts = Vec::new();
        for part in path.to_string_lossy().to_lowercase().split(['/', '\\']).filter(|part| !["", "."].contains(part)) {
            if part == ".." { drop(parts.pop()) } else { parts.push(part.to_owned()) }
        }
        parts
    };
    let folder = model.parent().unwrap_or(model);
    let wanted = parts(&folder.join(reference));
    let likeness = |path: &'a PathBuf| {
        let own = parts(path);
        let shared = own.iter().rev().zip(wanted.iter().rev()).take_while(|(a, b)| a == b).count();
        let dropped_alone = path.is_absolute() || own.len() == 1;
        (shared > 0 && (own == wanted || dropped_alone || path.starts_with(folder))).then_some((
            own == wanted,
            shared,
            path,
        ))
    };
    // On a tie the last wins, which is the one dropped last.
    offered
        .iter()
        .filter_map(likeness)
        .max_by_key(|&(exact, shared, _)| (exact, shared))
        .map(|(.., path)| path.as_path())
}
