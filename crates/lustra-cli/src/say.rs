//! Messages on stderr, one line each, and results on stdout.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use lustra::Severity;
use lustra_scene::Escaped;

use crate::Failure;

/// `text` with every character that could steer a terminal or break the line written as an escape.
pub fn printable(text: impl Display) -> String {
    Escaped(&text.to_string()).to_string()
}

pub fn line(severity: Severity, message: impl Display) -> String {
    format!("{severity}: {}", printable(message))
}

pub fn say_line(line: &str) {
    // With stderr closed there is nowhere left to complain.
    let _ = writeln!(std::io::stderr(), "{line}");
}

pub fn say(severity: Severity, message: impl Display) {
    say_line(&line(severity, message));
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
