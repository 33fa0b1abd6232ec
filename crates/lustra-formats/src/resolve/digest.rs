//! A number that tells whether any file of a model has changed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{Found, NotFound, Resolver};
use crate::{Limits, LoadError};

/// A resolver that hashes what is read through it.
pub(crate) struct Digesting<'a> {
    inner: &'a dyn Resolver,
    hashes: Mutex<BTreeMap<String, u64>>,
}

impl<'a> Digesting<'a> {
    pub fn new(inner: &'a dyn Resolver) -> Self {
        Self { inner, hashes: Mutex::default() }
    }

    /// The hash of the side files so far, and of a model whose own is `model`.
    pub fn digest(&self, model: u64) -> u64 {
        let mut hasher = Xxh3::with_seed(model);
        for (path, hash) in self.hashes.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            hasher.update(path.as_bytes());
            hasher.update(&hash.to_le_bytes());
        }
        hasher.digest()
    }
}

impl Resolver for Digesting<'_> {
    fn find(&self, reference: &str, folder: &str) -> Result<Found, NotFound> {
        self.inner.find(reference, folder)
    }

    fn find_image(&self, reference: &str, folder: &str) -> Result<Found, NotFound> {
        self.inner.find_image(reference, folder)
    }

    fn read(&self, path: &str, limits: &Limits) -> Result<Vec<u8>, LoadError> {
        let bytes = self.inner.read(path, limits)?;
        let hash = xxh3_64(&bytes);
        self.hashes.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned(), hash);
        Ok(bytes)
    }

    fn location(&self, path: &str) -> Option<PathBuf> {
        self.inner.location(path)
    }
}
