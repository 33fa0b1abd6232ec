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

/// What a format is told by.
pub(crate) struct Head<'a> {
    /// The start of the file as it is stored.
    pub raw: &'a [u8],
    /// The same in one-byte characters, from the first that is no blank.
    pub start: &'a [u8],
    /// Of the whole file.
    pub length: u64,
}

impl Head<'_> {
    /// Certain if it starts with one of `magic`.
    pub fn starts_with(&self, magic: &[&[u8]]) -> Likeness {
        Likeness::certain_if(magic.iter().any(|magic| self.start.starts_with(magic)))
    }

    pub fn holds(&self, text: &str) -> bool {
        memchr::memmem::find(self.start, text.as_bytes()).is_some()
    }
}

impl Likeness {
    pub fn certain_if(holds: bool) -> Self {
        if holds { Self::Certain } else { Self::None }
    }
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

    pub fn length(&self) -> u64 {
        self.start.len() as u64 + self.rest.as_ref().map_or(0, |rest| rest.0.limit())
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

    /// The same, for good. Only a file that was not in memory is spared a copy.
    pub fn take_bytes(&mut self) -> Result<Vec<u8>> {
        self.bytes()?;
        Ok(if self.rest.is_some() { std::mem::take(&mut self.start).into_owned() } else { self.start.to_vec() })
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
