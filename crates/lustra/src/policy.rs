//! Which diagnostics are heard, and whether a warning is a failure.

use std::path::Path;

use lustra_scene::{Code, Escaped};
use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Error, Severity};

/// What becomes of diagnostics. By default warnings are heard, notes are not, and neither is a failure.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Policy {
    strict: bool,
    pub(crate) verbose: bool,
    allowed: Vec<String>,
}

impl Policy {
    /// The default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes any warning a failure.
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Has notes heard too.
    pub fn verbose(self, verbose: bool) -> Self {
        Self { verbose, ..self }
    }

    /// Silences the diagnostics that have this [code](Diagnostic::code).
    pub fn allow(mut self, code: &str) -> Self {
        self.allowed.push(code.to_owned());
        self
    }

    /// Whether `diagnostic` is silenced.
    pub fn allows(&self, diagnostic: &Diagnostic) -> bool {
        self.allowed.iter().any(|code| code == diagnostic.code())
    }

    /// The line that tells of `diagnostic`, if it is to be heard. It names `model` unless it names a file already.
    pub fn message(&self, model: &Path, diagnostic: &Diagnostic) -> Option<String> {
        let is_heard = !self.allows(diagnostic) && (self.verbose || diagnostic.severity() > Severity::Note);
        let place = if diagnostic.file().is_some() { String::new() } else { format!("{}: ", model.display()) };
        is_heard.then(|| format!("{}{diagnostic} [{}]", Escaped(&place), diagnostic.code()))
    }

    /// Fails if it is strict and `diagnostics` hold a warning that it does not allow.
    pub fn judge(&self, diagnostics: &[Diagnostic]) -> Result<(), Error> {
        let warnings = diagnostics.iter().filter(|it| !self.allows(it) && it.severity() > Severity::Note).count();
        let objection = format!("--strict met {warnings} warning{}", if warnings == 1 { "" } else { "s" });
        if self.strict && warnings > 0 {
            Err(Error::input(lustra_formats::LoadError::new(Code::StrictWarning, objection)))
        } else {
            Ok(())
        }
    }
}
