//! Side files that are already in memory, as after a drop on a web page.

use std::collections::BTreeMap;
use std::sync::Arc;

use lustra_scene::Code;

use super::listings::{Components, FileTree, Listing, Listings};
use super::matching::{Matcher, components};
use super::{Found, NotFound, Resolver};
use crate::{Limit, Limits, LoadError};

/// Things by their paths from a root, matched as files on disk are.
#[derive(Debug)]
pub(crate) struct NamedFiles<T> {
    files: BTreeMap<Components, T>,
    listings: Listings,
    matcher: Matcher,
}

impl<T> NamedFiles<T> {
    /// `model` is the path from the root of the model that names them.
    pub fn new(files: impl IntoIterator<Item = (impl AsRef<str>, T)>, model: &str) -> Self {
        let split = |path: &str| components(path).map(str::to_owned).collect::<Components>();
        let mut folder = split(model);
        let name = folder.pop().unwrap_or_default();
        Self {
            files: files.into_iter().map(|(path, file)| (split(path.as_ref()), file)).collect(),
            listings: Listings::default(),
            matcher: Matcher::new(folder, &name, vec![Vec::new()]),
        }
    }

    pub fn find(&self, reference: &str, folder: &str) -> Result<Found, NotFound> {
        self.matcher.find(self, reference, folder)
    }

    /// The file at `path` from the model's folder.
    pub fn get(&self, path: &str) -> Result<&T, LoadError> {
        let file = self.matcher.rooted(path).and_then(|path| self.files.get(&path));
        file.ok_or_else(|| LoadError::new(Code::UnreadableFile, "there is no such file"))
    }
}

impl<T> FileTree for NamedFiles<T> {
    fn has_file(&self, path: &[String]) -> bool {
        self.files.contains_key(path)
    }

    fn listing(&self, folder: &[String]) -> Arc<Listing> {
        self.listings.get(folder.join("/").into(), || {
            let below = self.files.range(folder.to_vec()..).map_while(|(path, _)| path.strip_prefix(folder));
            let mut entries: Vec<_> = below.filter_map(|rest| Some((rest.first()?.clone(), rest.len() > 1))).collect();
            entries.dedup();
            entries
        })
    }
}

/// Files by name. The names are paths from the root, where the model is.
#[derive(Debug)]
pub struct MemoryResolver(NamedFiles<Vec<u8>>);

impl<N: AsRef<str>, B: Into<Vec<u8>>> FromIterator<(N, B)> for MemoryResolver {
    fn from_iter<I: IntoIterator<Item = (N, B)>>(files: I) -> Self {
        Self(NamedFiles::new(files.into_iter().map(|(name, bytes)| (name, bytes.into())), ""))
    }
}

impl Resolver for MemoryResolver {
    fn find(&self, reference: &str, folder: &str) -> Result<Found, NotFound> {
        self.0.find(reference, folder)
    }

    fn read(&self, path: &str, limits: &Limits) -> Result<Vec<u8>, LoadError> {
        let bytes = self.0.get(path)?;
        limits.check(Limit::FileBytes, bytes.len() as u64)?;
        Ok(bytes.clone())
    }
}
