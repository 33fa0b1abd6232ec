//! The one error type.

use std::fmt;
use std::path::Path;

use lustra_cpu::CpuError;
use lustra_formats::LoadError;
use lustra_scene::{Code, Diagnostic, Escaped, StageError};

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file cannot be read or is damaged.
    Input,
    /// A picture cannot be encoded or written.
    Output,
    /// A value is out of range, or names something that the scene does not have.
    InvalidArgument,
    /// A custom shader is broken.
    Shader,
    /// No adapter fits, or none gives a device.
    NoAdapter,
    /// The device is gone. A new [`Renderer`](crate::Renderer) may work.
    DeviceLost,
    /// The device refused the work, or it is beyond the device's limits.
    Device,
    /// A [`Cancellation`](crate::Cancellation) stopped the work.
    Cancelled,
}

/// Why something could not be done. It displays as one line that is safe to print on a terminal.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    diagnostic: Option<Box<Diagnostic>>,
    line: Option<u64>,
}

impl Error {
    /// What it is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The code, file and place of a fault in a file.
    pub fn diagnostic(&self) -> Option<&Diagnostic> {
        self.diagnostic.as_deref()
    }

    /// The line of the fault in a text file or a custom shader, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: Escaped(&message.to_string()).to_string(), diagnostic: None, line: None }
    }

    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    pub(crate) fn output(path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Output, format!("{}: {cause}", path.display()))
    }

    pub(crate) fn input(error: LoadError) -> Self {
        let (plain, diagnostic) = (Self::new(ErrorKind::Input, &error), Diagnostic::from(error));
        Self { line: diagnostic.line(), diagnostic: Some(Box::new(diagnostic)), ..plain }
    }

    /// The file was read, but its nodes cannot be placed.
    pub(crate) fn stage_of_file(error: StageError) -> Self {
        let code = if matches!(error, StageError::Cycle(_)) { Code::NodeCycle } else { Code::Malformed };
        Self::input(LoadError::new(code, error.to_string()))
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn cpu(error: CpuError) -> Self {
        Self::new(if matches!(error, CpuError::Stopped) { ErrorKind::Cancelled } else { ErrorKind::Device }, error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// One line too, since this is what a `main` that returns the error prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({:?})", self.message, self.kind)
    }
}

impl std::error::Error for Error {}

/// An [`ErrorKind::InvalidArgument`] unless `holds`.
pub(crate) fn require(holds: bool, message: impl fmt::Display) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::invalid(message)) }
}

pub(crate) fn all_finite(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| number.is_finite())
}

pub(crate) fn all_amounts(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| (0.0..=f32::MAX).contains(number))
}

/// The place of the entry called `wanted`, or else with that number.
pub(crate) fn find_named<'a>(what: &str, wanted: &str, names: impl Iterator<Item = &'a str>) -> Result<usize, Error> {
    let names: Vec<&str> = names.collect();
    let found =
        names.iter().position(|name| *name == wanted).or(wanted.parse().ok().filter(|index| *index < names.len()));
    found.ok_or_else(|| no_such(what, wanted, &names))
}

/// Says that nothing is called `wanted`, and what there is instead.
pub(crate) fn no_such(what: &str, wanted: &str, names: &[&str]) -> Error {
    Error::invalid(format!("there is no {what} \"{wanted}\"; the model has {}", listing(names)))
}

/// The first few `names`, where one that is empty goes by its number.
pub(crate) fn listing(names: &[&str]) -> String {
    const SHOWN: usize = 12;
    let label = |(index, name): (usize, &&str)| if name.is_empty() { index.to_string() } else { format!("\"{name}\"") };
    let mut listed: Vec<String> = names.iter().enumerate().take(SHOWN).map(label).collect();
    listed.extend((names.len() > SHOWN).then(|| format!("and {} more", names.len() - SHOWN)));
    if names.is_empty() { "none".to_owned() } else { listed.join(", ") }
}
