//! A model's own file, as an importer reads it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Take};

use xxhash_rust::xxh3::Xxh3;

use crate::error::Result;
use crate::resolve::unreadable;

/// Enough of a file to tell its format and to hold an exporter's header.
pub(crate) const HEAD_BYTES: usize = 4096;

/// How much the start of a file looks like a format.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    None,
    Likely,
    Certain,
}

pub(crate) struct Source<'a> {
    /// What has been read and kept: at least the head.
    start: Cow<'a, [u8]>,
    rest: Option<Hashing>,
}

/// Hashes all of a file as it is read.
struct Hashing(Take<File>, Box<Xxh3>);

impl Read for Hashing {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.update(&buffer[..count]))
    }
}

impl<'a> Source<'a> {
    pub fn of_bytes(bytes: &'a [u8]) -> Self {
        Self { start: bytes.into(), rest: None }
    }

    pub fn of_file(file: Take<File>) -> Result<Self> {
        let (mut head, mut rest) = (Vec::new(), Hashing(file, Box::default()));
        rest.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head).map_err(|error| unreadable(&error))?;
        Ok(Self { start: head.into(), rest: Some(rest) })
    }

    pub fn head(&self) -> &[u8] {
        &self.start[..self.start.len().min(HEAD_BYTES)]
    }

    /// All of it at once.
    pub fn bytes(&mut self) -> Result<&[u8]> {
        if let Some(rest) = &mut self.rest {
            let bytes = self.start.to_mut();
            bytes.reserve_exact(rest.0.limit() as usize);
            rest.read_to_end(bytes).map_err(|error| unreadable(&error))?;
        }
        Ok(&self.start)
    }

    /// All of it, without holding it. It can be read only once.
    pub fn stream(&mut self) -> Box<dyn Read + Send + '_> {
        match &mut self.rest {
            Some(rest) => Box::new(self.start.chain(rest)),
            None => Box::new(&*self.start),
        }
    }

    /// Of what has been read.
    pub fn hash(&self) -> u64 {
        self.rest.as_ref().map_or_else(|| xxhash_rust::xxh3::xxh3_64(&self.start), |rest| rest.1.digest())
    }
}
