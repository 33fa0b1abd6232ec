//! Why a file cannot be loaded.

use std::fmt;

use lustra_scene::{Code, Diagnostic};

pub(crate) type Result<T, E = LoadError> = std::result::Result<T, E>;

/// Displays as one line: the file, the place in it, and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError(Box<Diagnostic>);

impl LoadError {
    /// An error with no place yet.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Diagnostic::new(code, message)))
    }

    /// Names the file, unless one nearer to the cause is named already.
    pub fn in_file(self, file: &str) -> Self {
        if self.0.file().is_some() { self } else { Self(Box::new(self.0.in_file(file))) }
    }

    pub(crate) fn at_line(self, line: u64) -> Self {
        Self(Box::new(self.0.at_line(line)))
    }

    /// Gives the place in a glTF file, unless one nearer to the cause is given already.
    pub(crate) fn at_pointer(self, pointer: &str) -> Self {
        if self.0.pointer().is_some() { self } else { Self(Box::new(self.0.at_pointer(pointer))) }
    }

    /// Its code, message and place.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0
    }

    pub(crate) fn code(&self) -> Code {
        self.0.kind()
    }
}

#[doc(hidden)]
impl From<LoadError> for Diagnostic {
    fn from(error: LoadError) -> Self {
        *error.0
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for LoadError {}

pub(crate) fn malformed(message: impl Into<String>) -> LoadError {
    LoadError::new(Code::Malformed, message)
}

/// `what` is the rest of a sentence that starts "the file is truncated".
pub(crate) fn truncated(what: impl fmt::Display) -> LoadError {
    LoadError::new(Code::Truncated, format!("the file is truncated {what}"))
}

/// Refuses the small text file that Git LFS leaves where the real one has not been fetched.
pub(crate) fn refuse_lfs_pointer(bytes: &[u8]) -> Result<()> {
    if bytes.strip_prefix(crate::text::UTF8_BOM).unwrap_or(bytes).starts_with(b"version https://git-lfs") {
        return Err(LoadError::new(
            Code::LfsPointer,
            "this is a Git LFS pointer, not the file itself; run `git lfs pull`",
        ));
    }
    Ok(())
}

/// Runs a library's decoder on untrusted bytes, turning a panic inside it into its error.
pub(crate) fn contained<T>(code: Code, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(LoadError::new(code, "the data is damaged, and its decoder gave up")))
}
