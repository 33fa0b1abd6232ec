//! Side files that the caller supplies when asked.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lustra_formats::{Found, Limit, Limits, LoadError, Match, NotFound, Resolver};

type Fetch = dyn Fn(&str) -> Option<Vec<u8>> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Fallback(Arc<Fetch>);

impl fmt::Debug for Fallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Fallback")
    }
}

impl Fallback {
    pub fn new(fetch: impl Fn(&str) -> Option<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self(Arc::new(fetch))
    }

    /// A resolver that asks `first`, and then the caller.
    pub fn behind<'a>(&'a self, first: &'a dyn Resolver) -> impl Resolver {
        Chain { first, fetch: &*self.0, answers: Mutex::default() }
    }
}

type Answers = HashMap<String, Option<Vec<u8>>>;

struct Chain<'a> {
    first: &'a dyn Resolver,
    fetch: &'a Fetch,
    /// Each path is asked for once, since an answer may take a download.
    answers: Mutex<Answers>,
}

impl Chain<'_> {
    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn or_fetched(&self, found: Result<Found, NotFound>, reference: &str, folder: &str) -> Result<Found, NotFound> {
        found.or_else(|absence| {
            let path = format!("{folder}{}", reference.replace('\\', "/"));
            let fetched = absence != NotFound::Url
                && self.answers().entry(path.clone()).or_insert_with_key(|path| (self.fetch)(path)).is_some();
            fetched.then_some(Found { path, how: Match::Exact }).ok_or(absence)
        })
    }
}

impl Resolver for Chain<'_> {
    fn find(&self, reference: &str, folder: &str) -> Result<Found, NotFound> {
        self.or_fetched(self.first.find(reference, folder), reference, folder)
    }

    fn find_image(&self, reference: &str, folder: &str) -> Result<Found, NotFound> {
        self.or_fetched(self.first.find_image(reference, folder), reference, folder)
    }

    fn read(&self, path: &str, limits: &Limits) -> Result<Vec<u8>, LoadError> {
        let Some(bytes) = self.answers().get(path).cloned().flatten() else { return self.first.read(path, limits) };
        limits.check(Limit::FileBytes, bytes.len() as u64).map(|()| bytes)
    }

    fn location(&self, path: &str) -> Option<PathBuf> {
        let fetched = self.answers().get(path).is_some_and(Option::is_some);
        if fetched { None } else { self.first.location(path) }
    }
}
