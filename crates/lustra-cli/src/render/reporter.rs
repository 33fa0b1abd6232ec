//! What the user sees of a run: messages, a progress bar, JSON and the summary.

use std::path::Path;

use indicatif::ProgressBar;
use lustra::batch::{Event, Record, Status};

use crate::progress::{STEPS, bar};
use crate::say::{Failure, failed, note, print, say};

/// The failed models that the summary names. Each has had its own error, and has its line of JSON.
const MAX_NAMED: usize = 100;

pub struct Reporter {
    models: usize,
    json: bool,
    traces_paths: bool,
    /// Counts the models, or the pictures of a single one. It shows only on a terminal.
    bar: Option<ProgressBar>,
    failed: usize,
    outcome: Result<(), Failure>,
}

impl Reporter {
    pub fn new(json: bool, traces_paths: bool) -> Self {
        Self { models: 0, json, traces_paths, bar: None, failed: 0, outcome: Ok(()) }
    }

    pub fn hear(&mut self, event: Event) {
        match event {
            Event::Started(models) => {
                self.models = models;
                self.bar = (models > 1).then(|| bar(models as u64, "{pos}/{len} models")).inspect(ProgressBar::tick);
            }
            Event::Progress(done, all) if self.models == 1 && all > 1 => {
                self.bar.get_or_insert_with(|| bar(all as u64, "{pos}/{len} pictures")).set_position(done as u64);
            }
            Event::Progress(share, _) if self.models == 1 && self.traces_paths => {
                self.bar.get_or_insert_with(|| bar(STEPS, "{percent:>3}%")).set_position((share * STEPS as f64) as u64);
            }
            Event::Message(message) => self.above_bar(|| say(message.severity(), message.text())),
            Event::Finished(record) => {
                if self.json && self.outcome.is_ok() {
                    self.outcome = self.above_bar(|| print(&record.to_json()));
                }
                if record.status() == Status::Failed {
                    self.failed += 1;
                    self.bar.iter().for_each(|bar| bar.set_message(format!(", {} failed", self.failed)));
                }
                self.bar.iter().filter(|_| self.models > 1).for_each(|bar| bar.inc(1));
            }
            _ => {}
        }
    }

    fn above_bar<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    pub fn clear(&self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }

    /// `base` is the `--base` that gives a retry the same names, if it needs one.
    pub fn finish(self, failures: &[Record], base: Option<&Path>) -> Result<(), Failure> {
        match failures.len() {
            0 => self.outcome,
            _ if self.models == 1 => Err(Failure::Input),
            count => {
                if let Some(base) = base {
                    note(format!("--base {} puts a retry of some of these models in the same places", base.display()));
                }
                let named: Vec<_> =
                    failures.iter().take(MAX_NAMED).map(|record| record.model().to_string_lossy()).collect();
                let rest = if count > MAX_NAMED { format!(" and {} more", count - MAX_NAMED) } else { String::new() };
                Err(failed(format!("{count} of {} models failed: {}{rest}", self.models, named.join(", "))))
            }
        }
    }
}
