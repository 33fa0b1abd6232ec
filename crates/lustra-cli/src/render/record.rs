//! What a worker is told to do, and what it tells of it. Between processes each is a line of JSON.

use std::ffi::OsString;
use std::path::Path;

use lustra::{Diagnostic, Error, ErrorKind, Severity};
use lustra_scene::Code;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::inspect::json::{self, SCHEMA};
use crate::loading::Loading;
use crate::models::Model;
use crate::say::line;

/// Paths are `OsString`s, which JSON can hold even when they are not Unicode.
#[derive(Clone, Serialize, Deserialize)]
pub struct Task {
    /// Its place among all models.
    pub index: usize,
    pub path: OsString,
    /// What `{model}` stands for; `None` if the model is only to be asked for its files.
    pub name: Option<OsString>,
    /// The same before it was told from its namesakes.
    pub stem: OsString,
    /// The models of this run from it on.
    pub left: usize,
}

impl Task {
    pub fn draw(index: usize, model: &Model, left: usize) -> Self {
        Self { name: Some(model.name.clone()), left, ..Self::survey(index, model) }
    }

    pub fn survey(index: usize, model: &Model) -> Self {
        Self { index, path: model.path.clone().into(), name: None, stem: model.stem.clone(), left: 0 }
    }
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    /// Work on the task of this index starts, or stops until its turn comes.
    Clock(usize, bool),
    /// So many of so many shots of a model are drawn.
    Progress(usize, usize),
    /// Lines for stderr.
    Lines(Vec<String>),
    Done(Box<Record>),
    /// No model can be drawn, for this reason.
    Fatal(String),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Drawn,
    Skipped,
    Failed,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Seconds {
    pub load: f64,
    pub draw: f64,
    pub write: f64,
}

/// What became of a task.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub index: usize,
    pub path: OsString,
    pub status: Status,
    pub outputs: Vec<String>,
    pub seconds: Seconds,
    /// The one that drew its last picture.
    pub backend: Option<String>,
    diagnostics: Vec<Value>,
    /// For stderr, and not yet sent there.
    pub lines: Vec<String>,
    /// The answer to a survey.
    pub inputs: Vec<OsString>,
}

/// Why a model failed.
pub struct Fault(Box<Diagnostic>);

impl Fault {
    pub fn new(code: Code, message: impl ToString) -> Self {
        Self(Box::new(Diagnostic::new(code, message.to_string())))
    }

    pub fn output(message: String) -> Self {
        Self::new(Code::OutputFailed, message)
    }

    pub fn code(&self) -> Code {
        self.0.kind()
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let code = match error.kind() {
            ErrorKind::InvalidArgument => Code::InvalidArgument,
            ErrorKind::Output => Code::OutputFailed,
            _ => Code::DeviceFailed,
        };
        error.diagnostic().map_or_else(|| Self::new(code, &error), |diagnostic| Self(Box::new(diagnostic.clone())))
    }
}

impl Record {
    pub fn new(task: &Task) -> Self {
        Self {
            index: task.index,
            path: task.path.clone(),
            status: Status::Drawn,
            outputs: Vec::new(),
            seconds: Seconds::default(),
            backend: None,
            diagnostics: Vec::new(),
            lines: Vec::new(),
            inputs: Vec::new(),
        }
    }

    pub fn model(&self) -> &Path {
        self.path.as_ref()
    }

    /// Keeps those of `diagnostics` that an earlier frame has not given, and fails if `--strict` meets a warning.
    pub fn hear(&mut self, diagnostics: &[Diagnostic], loading: &Loading) -> Result<(), Fault> {
        for diagnostic in diagnostics.iter().filter(|it| !loading.allows(it)) {
            let described = json::diagnostic(diagnostic);
            if !self.diagnostics.contains(&described) {
                self.diagnostics.push(described);
                self.lines.extend(loading.lines(self.path.as_ref(), std::slice::from_ref(diagnostic)));
            }
        }
        loading.objection(diagnostics).map_or(Ok(()), |objection| Err(Fault::new(Code::StrictWarning, objection)))
    }

    pub fn note(&mut self, message: String) {
        self.lines.push(line(Severity::Note, format!("{}: {message}", self.model().display())));
    }

    pub fn fail(&mut self, Fault(cause): Fault) {
        let cause = if cause.file().is_some() { *cause } else { cause.in_file(self.path.to_string_lossy()) };
        self.lines.push(line(Severity::Error, &cause));
        self.diagnostics.push(json::diagnostic(&cause));
        self.status = Status::Failed;
    }

    /// Every field is documented in docs/command-line.md, and stays for good.
    pub fn json(&self) -> String {
        let Seconds { load, draw, write } = self.seconds;
        let [load, draw, write] = [load, draw, write].map(|seconds| (seconds * 1e4).round() / 1e4);
        json::line(&json!({
            "schema": SCHEMA, "file": self.path.to_string_lossy(), "status": self.status, "outputs": self.outputs,
            "seconds": {"load": load, "draw": draw, "write": write}, "diagnostics": self.diagnostics,
            "backend": self.backend,
        }))
    }
}
