//! Side files that are already in memory, as after a drop on a web page.

use std::collections::BTreeMap;

use lustra_scene::Code;

use super::matching::{Components, Matcher, Tree, components};
use super::{Found, NotFound, Resolver};
use crate::{Limit, Limits, LoadError};

/// Files by name, matched as on disk. The names are paths from the root.
#[derive(Debug, Default)]
pub struct MemoryResolver {
    files: BTreeMap<Components, Vec<u8>>,
    matcher: Matcher,
}

impl MemoryResolver {
    /// No files, with the model at the root.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces a file.
    pub fn insert(&mut self, name: &str, bytes: impl Into<Vec<u8>>) {
        self.files.insert(components(name).map(str::to_owned).collect(), bytes.into());
        self.matcher = Matcher::default();
    }
}

impl<N: AsRef<str>, B: Into<Vec<u8>>> FromIterator<(N, B)> for MemoryResolver {
    fn from_iter<I: IntoIterator<Item = (N, B)>>(files: I) -> Self {
        let mut resolver = Self::new();
        files.into_iter().for_each(|(name, bytes)| resolver.insert(name.as_ref(), bytes));
        resolver
    }
}

impl Tree for MemoryResolver {
    fn has_file(&self, path: &[String]) -> bool {
        self.files.contains_key(path)
    }

    fn list(&self, folder: &[String]) -> Vec<(String, bool)> {
        let below = self.files.range(folder.to_vec()..).map_while(|(path, _)| path.strip_prefix(folder));
        let mut entries: Vec<_> = below.filter_map(|rest| Some((rest.first()?.clone(), rest.len() > 1))).collect();
        entries.dedup();
        entries
    }
}

impl Resolver for MemoryResolver {
    fn find(&self, reference: &str, folder: &str) -> Result<Found, NotFound> {
        self.matcher.find(self, reference, folder)
    }

    fn read(&self, path: &str, limits: &Limits) -> Result<Vec<u8>, LoadError> {
        let bytes = self.matcher.rooted(path).and_then(|path| self.files.get(&path));
        let bytes = bytes.ok_or_else(|| LoadError::new(Code::UnreadableFile, "there is no such file"))?;
        limits.check(Limit::FileBytes, bytes.len() as u64)?;
        Ok(bytes.clone())
    }
}
