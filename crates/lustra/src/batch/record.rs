//! What a worker is told to do, and what it tells of it. Between processes each is a line of JSON.

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use lustra_scene::Code;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::models::Model;
use crate::json::{self, SCHEMA};
use crate::{Backend, Diagnostic, Error, ErrorKind, Escaped, Named, Policy, Severity};

/// Paths are `OsString`s, which JSON can hold even when they are not Unicode.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Task {
    /// Its place among all models.
    pub index: usize,
    pub path: OsString,
    /// What `{model}` stands for; `None` if the model is only to be asked for its files and its span.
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
pub(super) enum WorkerEvent {
    /// Work on the task of this index starts, or stops until its turn comes.
    Clock(usize, bool),
    /// So many of so many shots of a model are drawn, and this share of the next.
    Progress(usize, usize, f32),
    Messages(Vec<Message>),
    Done(Box<Record>),
    /// No model can be drawn, for this reason.
    Fatal(String),
}

pub(super) type Tell<'a> = &'a (dyn Fn(WorkerEvent) + Sync);

/// Something to tell the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    /// A place in [`SEVERITIES`].
    severity: usize,
    text: String,
}

const SEVERITIES: [Severity; 3] = [Severity::Note, Severity::Warning, Severity::Error];

impl Message {
    pub(super) fn new(severity: Severity, text: impl ToString) -> Self {
        Self { severity: severity as usize, text: Escaped(&text.to_string()).to_string() }
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        SEVERITIES[self.severity.min(2)]
    }

    /// One line that names its file, and is safe to print on a terminal.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// What became of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// All its files are written.
    Drawn,
    /// All were up to date.
    Skipped,
    /// Its last diagnostic says why.
    Failed,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Seconds {
    pub load: f64,
    pub draw: f64,
    pub write: f64,
}

/// The account of one model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub(super) index: usize,
    path: OsString,
    pub(super) status: Status,
    pub(super) outputs: Vec<OsString>,
    pub(super) seconds: Seconds,
    pub(super) backend: Option<String>,
    #[serde(with = "lustra_formats::serial")]
    diagnostics: Vec<Diagnostic>,
    /// Those that are not yet told.
    pub(super) messages: Vec<Message>,
    /// The answers to a survey.
    pub(super) inputs: Vec<OsString>,
    pub(super) span: f32,
}

/// Why a model failed.
pub(super) struct Fault(Box<Diagnostic>);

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
    /// The model's file.
    pub fn model(&self) -> &Path {
        self.path.as_ref()
    }

    /// What became of it.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Its files, whether they were written or kept.
    pub fn outputs(&self) -> impl Iterator<Item = &Path> {
        self.outputs.iter().map(Path::new)
    }

    /// Those of loading and drawing that the policy does not allow, and last any cause of failure.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The one that drew its last picture.
    pub fn backend(&self) -> Option<Backend> {
        Backend::from_name(self.backend.as_ref()?).ok()
    }

    /// The seconds that it took to load, to draw and to write.
    pub fn seconds(&self) -> [f64; 3] {
        [self.seconds.load, self.seconds.draw, self.seconds.write]
    }

    /// The line that `lustra render --json` prints.
    pub fn to_json(&self) -> String {
        let [load, draw, write] = self.seconds().map(|seconds| (seconds * 1e4).round() / 1e4);
        let outputs: Vec<_> = self.outputs().map(Path::to_string_lossy).collect();
        json::line(&json!({
            "schema": SCHEMA, "file": self.path.to_string_lossy(), "status": self.status, "outputs": outputs,
            "seconds": {"load": load, "draw": draw, "write": write},
            "diagnostics": self.diagnostics.iter().map(json::diagnostic).collect::<Vec<_>>(), "backend": self.backend,
        }))
    }

    pub(super) fn new(task: &Task) -> Self {
        let (outputs, seconds, backend, diagnostics, messages, inputs) = Default::default();
        let (index, path, status) = (task.index, task.path.clone(), Status::Drawn);
        Self { index, path, status, outputs, seconds, backend, diagnostics, messages, inputs, span: 0.0 }
    }

    /// Keeps those of `diagnostics` that an earlier frame has not given, and fails if the policy objects to any.
    pub(super) fn hear(&mut self, diagnostics: &[Diagnostic], policy: &Policy) -> Result<(), Fault> {
        for diagnostic in diagnostics.iter().filter(|it| !policy.allows(it)) {
            if !self.diagnostics.contains(diagnostic) {
                self.diagnostics.push(diagnostic.clone());
                let text = policy.message(self.path.as_ref(), diagnostic);
                self.messages.extend(text.map(|text| Message::new(diagnostic.severity(), text)));
            }
        }
        Ok(policy.judge(diagnostics)?)
    }

    pub(super) fn note(&mut self, text: String) {
        self.messages.push(Message::new(Severity::Note, format!("{}: {text}", self.model().display())));
    }

    pub(super) fn fail(&mut self, Fault(cause): Fault) {
        let cause = if cause.file().is_some() { *cause } else { cause.in_file(self.path.to_string_lossy()) };
        self.messages.push(Message::new(Severity::Error, &cause));
        self.diagnostics.push(cause);
        self.status = Status::Failed;
    }
}

/// Runs `work`, and turns a panic in it into the failure of one model.
pub(super) fn contained<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Fault::new(Code::Crashed, "it met a fault in Lustra")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_the_fault_of_one_model() {
        assert_eq!(contained::<()>(|| panic!("as a bug would")).map_err(|fault| fault.code()), Err(Code::Crashed));
    }
}
