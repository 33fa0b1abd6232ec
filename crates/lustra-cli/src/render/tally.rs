//! What the user sees of a run: messages, a progress bar, JSON and the summary.

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};

use super::record::{Event, Status};
use crate::Failure;
use crate::say::{failed, note, print, say_line};

/// The failed models that the summary names. Each has had its own error, and has its line of JSON.
const MAX_NAMED: usize = 100;

pub struct Tally {
    models: usize,
    json: bool,
    /// Counts the models, or the shots of a single one. It shows only on a terminal.
    bar: Option<ProgressBar>,
    failed: Vec<String>,
    /// The `--base` that gives a retry the same names, if it needs one.
    base: Option<PathBuf>,
    outcome: Result<(), Failure>,
}

fn bar(length: usize, unit: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {{pos}}/{{len}} {unit}, {{eta}} left{{msg}}"));
    ProgressBar::new(length as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

impl Tally {
    pub fn new(models: usize, json: bool, base: Option<PathBuf>) -> Self {
        let bar = (models > 1).then(|| bar(models, "models")).inspect(ProgressBar::tick);
        Self { models, json, bar, failed: Vec::new(), base, outcome: Ok(()) }
    }

    pub fn hear(&mut self, event: Event) {
        match event {
            Event::Progress(done, all) if self.models == 1 && all > 1 => {
                self.bar.get_or_insert_with(|| bar(all, "pictures")).set_position(done as u64);
            }
            Event::Clock(..) | Event::Progress(..) => {}
            Event::Lines(lines) => self.say(&lines),
            Event::Fatal(message) => self.outcome = Err(self.above_bar(|| failed(message))),
            Event::Done(record) => {
                self.say(&record.lines);
                if self.json && self.outcome.is_ok() {
                    self.outcome = self.above_bar(|| print(&record.json()));
                }
                if record.status == Status::Failed {
                    self.failed.push(record.model().display().to_string());
                    self.bar.iter().for_each(|bar| bar.set_message(format!(", {} failed", self.failed.len())));
                }
                self.bar.iter().filter(|_| self.models > 1).for_each(|bar| bar.inc(1));
            }
        }
    }

    fn say(&self, lines: &[String]) {
        lines.iter().for_each(|line| self.above_bar(|| say_line(line)));
    }

    fn above_bar<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    pub fn finish(self) -> Result<(), Failure> {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
        match self.failed.len() {
            0 => self.outcome,
            _ if self.models == 1 => Err(Failure::Input),
            count => {
                if let Some(base) = &self.base {
                    note(format!("--base {} puts a retry of some of these models in the same places", base.display()));
                }
                let named = self.failed[..count.min(MAX_NAMED)].join(", ");
                let rest = if count > MAX_NAMED { format!(" and {} more", count - MAX_NAMED) } else { String::new() };
                Err(failed(format!("{count} of {} models failed: {named}{rest}", self.models)))
            }
        }
    }
}
