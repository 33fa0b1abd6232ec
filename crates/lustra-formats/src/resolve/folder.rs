//! Files on disk, and the rule that nothing outside the root is read.

use std::fs::{self, File};
use std::io::{self, Read, Take};
use std::path::{Path, PathBuf};

use lustra_scene::Code;

use super::matching::{Components, Matcher, Tree};
use super::{Found, Match, NotFound, Resolver};
use crate::{Limit, Limits, LoadError, text};

/// Reads regular files under one root folder, and nothing else: not through `..`, an absolute path or a link.
#[derive(Debug)]
pub struct FolderResolver {
    /// With its links resolved.
    root: PathBuf,
    matcher: Matcher,
}

impl FolderResolver {
    /// For a model in `model_folder`, which is also the root unless `root` names a folder around it.
    pub fn new(model_folder: &Path, root: Option<&Path>) -> Result<Self, LoadError> {
        let real = |folder: &Path| {
            let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
            folder.canonicalize().map_err(|error| unreadable(&error).in_file(&folder.to_string_lossy()))
        };
        let (model_folder, real_root) = (real(model_folder)?, real(root.unwrap_or(model_folder))?);
        let below = names_below(&real_root, &model_folder).ok_or_else(|| {
            let message = format!("the model is not inside --root {}", real_root.display());
            LoadError::new(Code::UnreadableFile, message)
        })?;
        Ok(Self { root: real_root, matcher: Matcher::new(below) })
    }

    /// The way to `path`, with links still in it. A name that is not UTF-8 on disk is known by its decoding.
    fn spelled(&self, path: &[String]) -> Option<PathBuf> {
        path.iter().try_fold(self.root.clone(), |folder, name| {
            let direct = folder.join(name);
            if direct.symlink_metadata().is_ok() {
                return Some(direct);
            }
            let mut entries = (!name.is_ascii()).then(|| fs::read_dir(folder).ok()).flatten()?.flatten();
            entries.find(|entry| decoded(&entry.file_name()) == *name).map(|entry| entry.path())
        })
    }

    fn real(&self, path: &[String]) -> Result<PathBuf, NotFound> {
        let real = self.spelled(path).and_then(|path| path.canonicalize().ok()).ok_or(NotFound::Missing)?;
        if real.starts_with(&self.root) { Ok(real) } else { Err(NotFound::Outside) }
    }

    fn real_from_model(&self, path: &str) -> Result<PathBuf, NotFound> {
        self.real(&self.matcher.rooted(path).ok_or(NotFound::Outside)?)
    }
}

fn decoded(name: &std::ffi::OsStr) -> String {
    text::decode(name.as_encoded_bytes()).into_owned()
}

fn names_below(root: &Path, path: &Path) -> Option<Components> {
    Some(path.strip_prefix(root).ok()?.iter().map(decoded).collect())
}

impl Tree for FolderResolver {
    fn has_file(&self, path: &[String]) -> bool {
        self.spelled(path).and_then(|path| path.metadata().ok()).is_some_and(|metadata| !metadata.is_dir())
    }

    fn list(&self, folder: &[String]) -> Vec<(String, bool)> {
        let entries = self.real(folder).ok().and_then(|folder| fs::read_dir(folder).ok());
        let is_folder = |entry: &fs::DirEntry| {
            entry.file_type().is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()))
        };
        entries.into_iter().flatten().flatten().map(|entry| (decoded(&entry.file_name()), is_folder(&entry))).collect()
    }
}

impl Resolver for FolderResolver {
    fn find(&self, reference: &str, folder: &str) -> Result<Found, NotFound> {
        let inside = names_below(&self.root, Path::new(reference)).filter(|path| !path.iter().any(|name| name == ".."));
        let found = match inside.filter(|path| self.has_file(path)) {
            Some(path) => self.matcher.found(&path, Match::Exact),
            None => self.matcher.find(self, reference, folder)?,
        };
        self.real_from_model(&found.path)?;
        Ok(found)
    }

    fn read(&self, path: &str, limits: &Limits) -> Result<Vec<u8>, LoadError> {
        let real =
            self.real_from_model(path).map_err(|why| LoadError::new(Code::UnreadableFile, format!("it {why}")))?;
        read_whole(&real, limits)
    }

    fn location(&self, path: &str) -> Option<PathBuf> {
        self.real_from_model(path).ok()
    }
}

/// The content of a regular file within the size limit. Pipes and devices are refused without being opened.
pub fn read_file(path: &Path, limits: &Limits) -> Result<Vec<u8>, LoadError> {
    read_whole(path, limits).map_err(|error| error.in_file(&path.to_string_lossy()))
}

fn read_whole(path: &Path, limits: &Limits) -> Result<Vec<u8>, LoadError> {
    let mut file = open_file(path, limits)?;
    let mut bytes = Vec::with_capacity(file.limit() as usize);
    file.read_to_end(&mut bytes).map_err(|error| unreadable(&error))?;
    Ok(bytes)
}

/// Opens a regular file, to be read no further than the size that was checked.
pub(crate) fn open_file(path: &Path, limits: &Limits) -> Result<Take<File>, LoadError> {
    let metadata = fs::metadata(path).map_err(|error| unreadable(&error))?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "a folder" } else { "a pipe or a device" };
        return Err(LoadError::new(Code::UnreadableFile, format!("it is {kind}, not a regular file")));
    }
    limits.check(Limit::FileBytes, metadata.len())?;
    Ok(File::open(path).map_err(|error| unreadable(&error))?.take(metadata.len()))
}

pub(crate) fn unreadable(error: &io::Error) -> LoadError {
    let message = match error.kind() {
        io::ErrorKind::NotFound => "no such file or folder".to_owned(),
        _ => format!("it cannot be read: {error}"),
    };
    LoadError::new(Code::UnreadableFile, message)
}
