//! The errors that are shown. Each stays until what it is about has succeeded, or it is closed.

use std::collections::BTreeMap;
use std::fmt::Display;

use crate::app::{App, Task};

/// By what each is about: `src`, `environment`, `settings` or another attribute's name, or one of the constants here.
pub type Errors = BTreeMap<String, String>;

pub const DRAWING: &str = "drawing";
/// An edit, or a choice of what to show.
pub const CHANGE: &str = "change";
/// Saving, copying or opening.
pub const ERRAND: &str = "errand";

impl App {
    pub fn fail(&mut self, about: &str, message: impl Display) {
        self.errors.insert(about.to_owned(), message.to_string());
        self.tasks.push(Task::Failed { about: about.to_owned(), message: message.to_string() });
    }

    pub fn mend(&mut self, about: &str) {
        self.tasks.extend(self.errors.remove_entry(about).map(|(about, _)| Task::Mended(about)));
    }

    /// Does the one or the other.
    pub fn judge(&mut self, about: &str, outcome: Result<(), impl Display>) {
        match outcome {
            Ok(()) => self.mend(about),
            Err(error) => self.fail(about, error),
        }
    }

    pub fn close_errors(&mut self) {
        self.tasks.extend(std::mem::take(&mut self.errors).into_keys().map(Task::Mended));
    }
}
