//! Telling which of the files in a folder or an archive are no models of their own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::{Limits, ModelFormat, read_file};

/// Those of `files` that a search passes over, each with the reason.
pub fn not_models(files: &[PathBuf]) -> BTreeMap<PathBuf, &'static str> {
    let layers: Vec<&PathBuf> = files.iter().filter(|path| is_usd(&path.to_string_lossy())).collect();
    let names: Vec<_> = layers.iter().map(|path| path.to_string_lossy()).collect();
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    let referred = referred_layers(&names, |at| read_file(layers[at], &Limits::default()).ok());
    let referred = referred.into_iter().map(|at| (layers[at].clone(), "another USD file refers to it"));
    referred
        .chain(files.iter().filter(|path| lacks_model(path)).map(|path| (path.clone(), "it holds no model")))
        .collect()
}

/// Whether it is an archive whose names show no model. A damaged one is left for loading to refuse.
fn lacks_model(path: &Path) -> bool {
    match path.extension().and_then(|end| ModelFormat::of_extension(end.to_str()?)).map(ModelFormat::name) {
        #[cfg(feature = "archives")]
        Some("gzip") => !crate::archive::is_model(&path.to_string_lossy()),
        #[cfg(feature = "archives")]
        Some("zip") => {
            let file = crate::resolve::open_file(path, &Limits::default()).ok();
            let archive = file.and_then(|file| zip::ZipArchive::new(file.into_inner()).ok());
            let may_be_model =
                |name: &str| crate::archive::is_model(name) || name.to_ascii_lowercase().ends_with(".zip");
            archive.is_some_and(|archive| !archive.file_names().any(may_be_model))
        }
        name => matches!(name, Some("zip" | "gzip")),
    }
}

pub(crate) fn is_usd(path: &str) -> bool {
    let format = path.rsplit_once('.').and_then(|(_, extension)| ModelFormat::of_extension(extension));
    format.is_some_and(|format| matches!(format.name(), "usd" | "usdz"))
}

/// `path` in lower case, without `.` and `..`.
fn plain(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." { _ = parts.pop() } else { parts.push(part) }
    }
    parts.join("/").to_lowercase()
}

/// The places among `paths` of the layers that another refers to; none if that is all of them, as in a cycle.
pub(crate) fn referred_layers(paths: &[&str], read: impl Fn(usize) -> Option<Vec<u8>>) -> BTreeSet<usize> {
    let places: FxHashMap<String, usize> = paths.iter().map(|path| plain(path)).zip(0..).collect();
    let mut referred = BTreeSet::new();
    // A package refers to nothing outside itself.
    for (at, path) in paths.iter().enumerate().filter(|(_, path)| paths.len() > 1 && !path.ends_with(['z', 'Z'])) {
        let assets = read(at).map_or_else(Vec::new, |bytes| assets_named_in(&bytes));
        let layers = assets.iter().filter_map(|asset| places.get(&plain(&format!("{path}/../{asset}"))));
        referred.extend(layers.filter(|&&layer| layer != at));
    }
    if referred.len() == paths.len() { BTreeSet::new() } else { referred }
}

/// Every text in a USD layer that may be the path of an asset.
pub(crate) fn assets_named_in(layer: &[u8]) -> Vec<String> {
    #[cfg(feature = "usd")]
    if layer.starts_with(b"PXR-USDC") {
        return crate::usd::tokens_of(layer, &Limits::default()).unwrap_or_default();
    }
    let marks: Vec<usize> = memchr::memchr_iter(b'@', layer).collect();
    let between = marks.windows(2).map(|pair| &layer[pair[0] + 1..pair[1]]).filter(|text| text.len() < 4096);
    between.map(|text| String::from_utf8_lossy(text).into_owned()).collect()
}
