//! Files on disk, and the rule that nothing outside the root is read.

use std::fs::{self, File};
use std::io::{self, Read, Take};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use lustra_scene::Code;

use super::listings::{Components, FileTree, Listing, Listings};
use super::matching::{Matcher, components};
use super::{Found, Match, NotFound, Resolver};
use crate::{Limit, Limits, LoadError, folder_of, text};

/// Reads regular files under one root folder, and nothing else: not through `..`, an absolute path or a link.
///
/// Unless a root is named it is the model's folder, and then images may also come from a texture folder beside that.
#[derive(Debug)]
pub struct FolderResolver {
    /// Where components start, with its links resolved: a root that was named, or the folder above the model's.
    top: PathBuf,
    listings: Listings,
    matcher: Matcher,
    /// With the texture folders too, once they have been looked for.
    image_matcher: OnceLock<Matcher>,
}

impl FolderResolver {
    /// For the model at `model`. `root` is a folder around it.
    pub fn new(model: &Path, root: Option<&Path>, listings: Listings) -> Result<Self, LoadError> {
        let real = |folder: &Path| {
            let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
            folder.canonicalize().map_err(|error| unreadable(&error).in_file(&folder.to_string_lossy()))
        };
        let model_folder = real(folder_of(model))?;
        let top = root.map_or_else(|| Ok(model_folder.parent().unwrap_or(&model_folder).to_owned()), real)?;
        let below = names_below(&top, &model_folder).ok_or_else(|| {
            LoadError::new(Code::UnreadableFile, format!("the model is not inside --root {}", top.display()))
        })?;
        let scope = vec![if root.is_some() { Vec::new() } else { below.clone() }];
        let matcher = Matcher::new(below, &decoded(model.file_name().unwrap_or_default()), scope);
        Ok(Self { top, listings, matcher, image_matcher: OnceLock::new() })
    }

    fn image_matcher(&self) -> &Matcher {
        self.image_matcher.get_or_init(|| {
            let beside = if self.matcher.reaches(&[]) { Vec::new() } else { self.listing(&[]).texture_folders.clone() };
            self.matcher.widened(beside.into_iter().map(|name| vec![name]))
        })
    }

    fn find_with(&self, matcher: &Matcher, reference: &str, folder: &str) -> Result<Found, NotFound> {
        let absolute = names_below(&self.top, Path::new(reference));
        let inside = absolute.filter(|path| matcher.reaches(path) && !path.iter().any(|name| name == ".."));
        let found = match inside.filter(|path| self.has_file(path)) {
            Some(path) => matcher.found(&path, Match::Exact),
            None => matcher.find(self, reference, folder)?,
        };
        self.real_from_model(&found.path)?;
        Ok(found)
    }

    /// The way to `path`, with links still in it. A name that is not UTF-8 on disk is known by its decoding.
    fn spelled(&self, path: &[String]) -> Option<PathBuf> {
        path.iter().try_fold(self.top.clone(), |folder, name| {
            let direct = folder.join(name);
            if direct.symlink_metadata().is_ok() {
                return Some(direct);
            }
            let mut entries = (!name.is_ascii()).then(|| fs::read_dir(folder).ok()).flatten()?.flatten();
            entries.find(|entry| decoded(&entry.file_name()) == *name).map(|entry| entry.path())
        })
    }

    fn real(&self, matcher: &Matcher, path: &[String]) -> Result<PathBuf, NotFound> {
        let real = self.spelled(path).and_then(|path| path.canonicalize().ok()).ok_or(NotFound::Missing)?;
        let is_inside = matcher.scope.iter().filter_map(|folder| self.spelled(folder)).any(|it| real.starts_with(it));
        if is_inside { Ok(real) } else { Err(NotFound::Outside) }
    }

    /// The same for what may be an image.
    fn real_of_found(&self, path: &[String]) -> Result<PathBuf, NotFound> {
        self.real(if self.matcher.reaches(path) { &self.matcher } else { self.image_matcher() }, path)
    }

    fn real_from_model(&self, path: &str) -> Result<PathBuf, NotFound> {
        self.real_of_found(&self.matcher.rooted(path).ok_or(NotFound::Outside)?)
    }
}

fn decoded(name: &std::ffi::OsStr) -> String {
    text::file_name(name.as_encoded_bytes()).into_owned()
}

fn names_below(root: &Path, path: &Path) -> Option<Components> {
    Some(path.strip_prefix(root).ok()?.iter().map(decoded).collect())
}

impl FileTree for FolderResolver {
    fn has_file(&self, path: &[String]) -> bool {
        self.spelled(path).and_then(|path| path.metadata().ok()).is_some_and(|metadata| !metadata.is_dir())
    }

    fn listing(&self, folder: &[String]) -> Arc<Listing> {
        // The top is listed for the names of texture folders.
        let real = if folder.is_empty() { Ok(self.top.clone()) } else { self.real_of_found(folder) };
        real.map(|real| self.listings.on_disk(&real)).unwrap_or_default()
    }
}

impl Resolver for FolderResolver {
    fn find(&self, reference: &str, folder: &str) -> Result<Found, NotFound> {
        self.find_with(&self.matcher, reference, folder)
    }

    fn find_image(&self, reference: &str, folder: &str) -> Result<Found, NotFound> {
        let may_lead_out = Path::new(reference).is_absolute() || components(reference).any(|part| part == "..");
        match self.find(reference, folder) {
            Ok(found) if found.how == Match::Exact || !may_lead_out => Ok(found),
            inside => match self.find_with(self.image_matcher(), reference, folder) {
                Err(why) => inside.or(Err(why)),
                found => found,
            },
        }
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
