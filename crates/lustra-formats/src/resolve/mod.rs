//! Finding and reading the files that a model names.

mod digest;
mod folder;
mod listings;
mod matching;
mod memory;

use std::fmt;
use std::path::PathBuf;

use lustra_scene::Code;

pub(crate) use digest::Digesting;
pub use folder::{FolderResolver, read_file};
pub(crate) use folder::{open_file, unreadable};
pub use listings::{Listings, is_texture_folder};
pub use memory::MemoryResolver;
pub(crate) use memory::NamedFiles;

use crate::{Limits, LoadError};

/// The loaders' only way to other files. Paths use `/` and start at the model's folder.
pub trait Resolver: Sync {
    /// The file that `reference` means, as written in a file in `folder`: empty, or a path that ends in `/`.
    fn find(&self, reference: &str, folder: &str) -> Result<Found, NotFound>;

    /// The same for an image, which may lie in more places.
    fn find_image(&self, reference: &str, folder: &str) -> Result<Found, NotFound> {
        self.find(reference, folder)
    }

    /// The content of a file that was found.
    fn read(&self, path: &str, limits: &Limits) -> Result<Vec<u8>, LoadError>;

    /// Where a file that was found lies on disk, if it does.
    fn location(&self, _path: &str) -> Option<PathBuf> {
        None
    }
}

/// The file that a reference means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    /// The same for every reference to this file.
    pub path: String,
    /// How near the reference came.
    pub how: Match,
}

/// How near a reference came to its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    /// It leads there, with either kind of slash.
    Exact,
    /// Its letter case or its leading folders are wrong.
    Loose,
    /// Other files match it as well.
    Ambiguous,
}

/// Why a reference has no file. It displays as the rest of a sentence that starts with the reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotFound {
    /// Nothing matches it.
    Missing,
    /// Only a guess would match it, with a file in another model's folder.
    Foreign,
    /// It leads out of the root.
    Outside,
    /// It is a URL.
    Url,
}

impl NotFound {
    pub(crate) fn code_or(self, missing: Code) -> Code {
        if self == Self::Outside { Code::OutsideRoot } else { missing }
    }
}

impl fmt::Display for NotFound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "is not found",
            Self::Foreign => "is not found, and the file of that name in another model's folder is not taken for it",
            Self::Outside => "lies outside the folder that may be read (--root widens it)",
            Self::Url => "is a URL, and none is fetched",
        })
    }
}

/// The folder of a file that was found, as [`Resolver::find`] takes it.
pub(crate) fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |at| at + 1)]
}
