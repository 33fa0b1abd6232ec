//! What Lustra has to say about a file.

use std::fmt::{self, Write};

use crate::Code;
use crate::Severity;

/// Something that was ignored, repaired, approximated or refused, with its place.
///
/// It displays as one line, `file:line: message`, that is safe to print on a terminal. The getters return
/// names as the file spells them, control characters included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    code: Code,
    message: String,
    file: Option<String>,
    line: Option<u64>,
    pointer: Option<String>,
    count: u64,
    materials: Vec<usize>,
}

impl Diagnostic {
    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.code.severity()
    }

    /// The name of its kind, such as `missing-texture`, which stays the same in later versions.
    pub fn code(&self) -> &'static str {
        self.code.name()
    }

    /// What happened. The wording may change between versions.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn hint(&self) -> &'static str {
        self.code.hint()
    }

    /// The file that it is about.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The line of its first occurrence in a text file, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The JSON pointer of its first occurrence in a glTF file, or the path of the prim in a USD file.
    pub fn pointer(&self) -> Option<&str> {
        self.pointer.as_deref()
    }

    /// How often it occurred.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The materials that it is about, in rising order, each by its place among the scene's and the report's.
    pub fn materials(&self) -> &[usize] {
        &self.materials
    }

    /// Every value that [`Self::code`] can have.
    pub fn codes() -> impl Iterator<Item = &'static str> {
        Code::ALL.iter().map(|code| code.name())
    }
}

/// For Lustra's own crates.
#[doc(hidden)]
impl Diagnostic {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), file: None, line: None, pointer: None, count: 1, materials: Vec::new() }
    }

    pub fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    pub fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn at_pointer(self, pointer: impl Into<String>) -> Self {
        Self { pointer: Some(pointer.into()), ..self }
    }

    pub fn repeated(self, count: u64) -> Self {
        Self { count, ..self }
    }

    pub fn kind(&self) -> Code {
        self.code
    }

    pub fn add_materials(&mut self, materials: &[usize]) {
        for material in materials {
            if let Err(at) = self.materials.binary_search(material) {
                self.materials.insert(at, *material);
            }
        }
    }

    /// `sources` has the old number of each material.
    pub fn renumber_materials(&mut self, sources: &[usize]) {
        self.materials = (0..sources.len()).filter(|&at| self.materials.binary_search(&sources[at]).is_ok()).collect();
    }

    /// The same where the materials start at the number `first`.
    pub fn with_materials_from(mut self, first: usize) -> Self {
        self.materials.iter_mut().for_each(|material| *material += first);
        self
    }

    pub fn add_repeats(&mut self, count: u64) {
        self.count = self.count.saturating_add(count);
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", Escaped(file))?,
            (Some(file), None) => write!(f, "{}: ", Escaped(file))?,
            (None, _) => {}
        }
        if let Some(pointer) = self.pointer.as_ref().filter(|pointer| !pointer.is_empty()) {
            write!(f, "{}: ", Escaped(pointer))?;
        }
        write!(f, "{}", Escaped(&self.message))?;
        if self.count > 1 { write!(f, " ({} times)", self.count) } else { Ok(()) }
    }
}

/// Displays text from a file so that it cannot steer a terminal, break the line or reorder what follows.
#[derive(Clone, Copy, Debug)]
pub struct Escaped<'a>(pub &'a str);

impl Escaped<'_> {
    /// Whether `character` is shown as an escape: controls, line separators and bidirectional overrides.
    #[doc(hidden)]
    pub fn hides(character: char) -> bool {
        character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    }
}

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .chars()
            .try_for_each(|c| if Self::hides(c) { write!(f, "{}", c.escape_default()) } else { f.write_char(c) })
    }
}
