//! Side files that are already in memory, as after a drop on a web page.

use std::collections::BTreeMap;
use std::sync::Arc;

use lustra_scene::Code;

use super::listings::{Components, FileTree, Listing, Listings};
use super::matching::{Matcher, components};
use super::{Found, NotFound, Resolver};
use crate::{Limit, Limits, LoadError};

/// Files by name, matched as on disk. The names are paths from the root, where the model is.
#[derive(Debug)]
pub struct MemoryResolver {
    files: BTreeMap<Components, Vec<u8>>,
    listings: Listings,
    matcher: Matcher,
}

impl<N: AsRef<str>, B: Into<Vec<u8>>> FromIterator<(N, B)> for MemoryResolver {
    fn from_iter<I: IntoIterator<Item = (N, B)>>(files: I) -> Self {
        let entry = |(name, bytes): (N, B)| (components(name.as_ref()).map(str::to_owned).collect(), bytes.into());
        let matcher = Matcher::new(Vec::new(), "", vec![Vec::new()]);
        Self { files: files.into_iter().map(entry).collect(), listings: Listings::default(), matcher }
    }
}

impl FileTree for MemoryResolver {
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
