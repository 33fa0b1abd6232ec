//! Whose a file is that stands where an output is to go.

use std::fs::File;
use std::path::{Component, Path, PathBuf};

use lustra_formats::mark::Mark;
use lustra_formats::{Listings, folder_of};
use xxhash_rust::xxh3::xxh3_64;

/// What stands at a path.
#[derive(Clone, Copy, PartialEq)]
pub enum Occupant {
    Nothing,
    Unmarked,
    Marked(Mark),
}

impl Occupant {
    pub fn at(path: &Path) -> Self {
        match path.symlink_metadata() {
            Err(_) => Self::Nothing,
            // Opening a pipe would wait for its writer.
            Ok(_) if !path.is_file() => Self::Unmarked,
            Ok(_) => File::open(path)
                .and_then(|mut file| Mark::read(&mut file))
                .ok()
                .flatten()
                .map_or(Self::Unmarked, Self::Marked),
        }
    }
}

/// Whether a file with the mark `old` was made of the model that `new` is of, or at a name of the user's. A model is
/// known by the way to it, which outlasts an edit, or by its content, which outlasts a move.
pub fn is_of_same_model(old: Mark, new: Mark) -> bool {
    old.source == 0 || old.source == new.source || old.content == new.content
}

/// `folder` with the links resolved of as much of it as exists.
fn real(folder: &Path) -> PathBuf {
    let existing = folder.ancestors().find_map(|start| {
        let real = Path::new(".").join(start).canonicalize().ok()?;
        Some(real.join(folder.strip_prefix(start).ok()?))
    });
    existing.unwrap_or_else(|| folder.to_owned()).components().collect()
}

pub fn common_start(a: &Path, b: &Path) -> PathBuf {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).map(|(part, _)| part).collect()
}

/// The way from `folder` to `file`, with `/` in it. Both start from one place.
pub fn relative(file: &Path, folder: &Path) -> String {
    let shared = common_start(file, folder).components().count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(file.components().skip(shared)).collect();
    way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The way from `folder` to `file`, which need not start from one place.
pub fn way(file: &Path, folder: &Path) -> String {
    relative(&real(folder_of(file)).join(file.file_name().unwrap_or_default()), &real(folder))
}

/// The [`Mark::source`] of an output of `model` in `folder`.
pub fn source(model: &Path, folder: &Path) -> u64 {
    xxh3_64(way(model, folder).as_bytes()).max(1)
}

/// Whether `file` lies where people keep files of their own: here or among models, or in a folder that Lustra named
/// in such a place. `named` is the folder that the user named for it.
pub fn is_guarded(file: &Path, named: &Path, listings: &Listings) -> bool {
    let (here, named, folder) = (real(Path::new(".")), real(named), real(folder_of(file)));
    let mut folders = folder.ancestors().enumerate().take_while(|(up, folder)| *up == 0 || folder.starts_with(&named));
    folders.any(|(_, folder)| folder == here || listings.is_among_models(folder))
}

const WAYS_ON: &str = "choose another place with -o, or replace it with --overwrite";

pub fn not_ours(path: &Path) -> String {
    format!("{}: this file has no mark of Lustra's, so it is not replaced; {WAYS_ON}", path.display())
}

pub fn of_another_model(path: &Path) -> String {
    format!("{}: this file was made of another model, so it is not replaced; {WAYS_ON}", path.display())
}
