//! Messages on stderr, one line each, and results on stdout.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use lustra::{Escaped, Severity};

/// Why a command did not finish its work. What there is to say has been said.
pub enum Failure {
    Input,
    Usage,
    Difference,
}

/// Why flags cannot be followed, before that is said.
pub enum Refusal {
    /// One is not known.
    Unknown(String),
    /// A value is wrong, or two do not go together.
    Usage(String),
    /// A file that one names cannot be read.
    Input(lustra::Error),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Unknown(message) | Refusal::Usage(message) => misused(message),
            Refusal::Input(error) => failed(error),
        }
    }
}

impl Refusal {
    pub(crate) fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }
}

/// `text` with every character that could steer a terminal or break the line written as an escape.
pub fn printable(text: impl Display) -> String {
    Escaped(&text.to_string()).to_string()
}

pub fn say(severity: Severity, message: impl Display) {
    // With stderr closed there is nowhere left to complain.
    let _ = writeln!(std::io::stderr(), "{severity}: {}", printable(message));
}

pub fn print(text: &str) -> Result<(), Failure> {
    match std::io::stdout().write_all(text.as_bytes()) {
        // A reader that has seen enough closes the pipe. The exit status should still judge every model.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(failed(format!("cannot write the report: {error}"))),
        _ => Ok(()),
    }
}

pub fn note(message: impl Display) {
    say(Severity::Note, message);
}

pub fn failed(message: impl Display) -> Failure {
    say(Severity::Error, message);
    Failure::Input
}

pub fn misused(message: impl Display) -> Failure {
    say(Severity::Error, message);
    Failure::Usage
}
