//! What every part of one load shares.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;

use encoding_rs::{Encoding, UTF_8};
use lustra_scene::{Code, Diagnostic};

use crate::error::{LoadError, Result, refuse_lfs_pointer};
use crate::limits::Budget;
use crate::log::Log;
use crate::text::quoted;
use crate::{Found, Limits, LoadOptions, Match, NotFound, Resolver};

/// What a side file is wanted as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Image,
    /// A material library or a buffer.
    Data,
}

/// A place in a file.
#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    /// The model as a whole.
    Model,
    /// A line of the model or of a material library.
    Line(&'a str, u64),
    /// A JSON pointer into the model, or the path of a prim.
    Pointer(&'a str),
}

pub(crate) struct Session<'a> {
    /// The model's name in messages.
    pub name: &'a str,
    pub resolver: &'a dyn Resolver,
    pub options: &'a LoadOptions,
    pub limits: &'a Limits,
    pub budget: Budget<'a>,
    log: RefCell<Log>,
    /// The one that is being read.
    material: Cell<Option<usize>>,
    inputs: RefCell<Vec<PathBuf>>,
    /// The image files within the model that its materials name.
    pub embedded: RefCell<Vec<Vec<u8>>>,
}

/// Until it is dropped, what is reported is about one material.
pub(crate) struct About<'a>(&'a Cell<Option<usize>>);

impl Drop for About<'_> {
    fn drop(&mut self) {
        self.0.set(None);
    }
}

impl Place<'_> {
    /// The glTF material that it lies in.
    fn material(self) -> Option<usize> {
        let Self::Pointer(pointer) = self else { return None };
        pointer.strip_prefix("/materials/")?.split('/').next()?.parse().ok()
    }
}

impl<'a> Session<'a> {
    pub fn new(name: &'a str, resolver: &'a dyn Resolver, options: &'a LoadOptions) -> Self {
        let limits = &options.limits;
        Self {
            name,
            resolver,
            options,
            limits,
            budget: Budget::new(limits),
            log: RefCell::default(),
            material: Cell::default(),
            inputs: RefCell::default(),
            embedded: RefCell::default(),
        }
    }

    pub fn about_material(&self, index: usize) -> About<'_> {
        self.material.set(Some(index));
        About(&self.material)
    }

    pub fn report(&self, code: Code, place: Place, message: impl Into<String>) {
        self.report_times(code, place, message, 1);
    }

    pub fn report_times(&self, code: Code, place: Place, message: impl Into<String>, count: u64) {
        let mut diagnostic = Diagnostic::new(code, message).repeated(count);
        diagnostic.add_materials(self.material.get().or(place.material()).as_slice());
        self.log.borrow_mut().push(match place {
            Place::Model => diagnostic.in_file(self.name),
            Place::Line(file, line) => diagnostic.in_file(file).at_line(line),
            Place::Pointer(pointer) => diagnostic.in_file(self.name).at_pointer(pointer),
        });
    }

    /// Keeps an image file until the materials are made, and gives its place in `embedded`.
    pub fn embed(&self, bytes: Vec<u8>) -> usize {
        let mut embedded = self.embedded.borrow_mut();
        embedded.push(bytes);
        embedded.len() - 1
    }

    /// A side file's name in messages: its path from where the model's name starts.
    pub fn display_name(&self, path: &str) -> String {
        let folder_end = self.name.rfind(std::path::is_separator).map_or(0, |at| at + 1);
        format!("{}{path}", &self.name[..folder_end])
    }

    /// Says so if a text was in a code page, which could only be guessed.
    pub fn report_encoding(&self, encoding: &'static Encoding, place: Place) {
        if encoding.output_encoding() != UTF_8 {
            self.report(Code::LegacyEncoding, place, format!("text that is not UTF-8 is read as {}", encoding.name()));
        }
    }

    /// Finds a side file by the first of its `spellings` that leads to one, and says so if it is not where that points.
    pub fn find(
        &self,
        wanted: Wanted,
        spellings: &[impl AsRef<str>],
        folder: &str,
        place: Place,
    ) -> Result<String, NotFound> {
        let (mut first_failure, mut tried) = (None, Vec::new());
        for reference in spellings.iter().map(AsRef::as_ref) {
            if tried.contains(&reference) {
                continue;
            }
            tried.push(reference);
            let found = match wanted {
                Wanted::Image => self.resolver.find_image(reference, folder),
                Wanted::Data => self.resolver.find(reference, folder),
            };
            match found {
                Ok(found) => return Ok(self.accept(reference, found, place)),
                Err(why) => first_failure = first_failure.or(Some(why)),
            }
        }
        Err(first_failure.unwrap_or(NotFound::Missing))
    }

    fn accept(&self, reference: &str, found: Found, place: Place) -> String {
        let (written, path) = (quoted(reference), quoted(&found.path));
        match found.how {
            Match::Exact => {}
            Match::Loose => self.report(Code::PathMatched, place, format!("{written} is read from {path}")),
            Match::Ambiguous => {
                self.report(Code::AmbiguousPath, place, format!("several files could be {written}; {path} is read"));
            }
        }
        self.inputs.borrow_mut().extend(self.resolver.location(&found.path));
        found.path
    }

    pub fn finish(self) -> (Vec<Diagnostic>, Vec<PathBuf>) {
        let mut inputs = self.inputs.into_inner();
        inputs.sort();
        inputs.dedup();
        (self.log.into_inner().finish(), inputs)
    }
}

/// Reads a side file that was found.
pub(crate) fn read_side_file(resolver: &dyn Resolver, path: &str, limits: &Limits) -> Result<Vec<u8>, LoadError> {
    let bytes = resolver.read(path, limits)?;
    refuse_lfs_pointer(&bytes)?;
    Ok(bytes)
}
