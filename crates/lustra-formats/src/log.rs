//! Collects diagnostics, folding repeats.

use lustra_scene::{Code, Diagnostic};
use rustc_hash::FxHashMap;

/// Distinct messages kept for one code. A file of noise would otherwise give one for each of its lines.
const MAX_PER_CODE: usize = 100;

#[derive(Default)]
pub(crate) struct Log {
    entries: Vec<Diagnostic>,
    by_code: FxHashMap<Code, Vec<usize>>,
}

impl Log {
    /// A repeat keeps the place of the first.
    pub fn push(&mut self, mut diagnostic: Diagnostic) {
        let known = self.by_code.entry(diagnostic.kind()).or_default();
        let is_repeat =
            |entry: &Diagnostic| entry.message() == diagnostic.message() && entry.file() == diagnostic.file();
        if let Some(&at) = known.iter().find(|&&at| is_repeat(&self.entries[at])).or(known.get(MAX_PER_CODE)) {
            self.entries[at].add_materials(diagnostic.materials());
            return self.entries[at].add_repeats(diagnostic.count());
        }
        if known.len() == MAX_PER_CODE {
            let message = format!("further {} messages are left out", diagnostic.code());
            diagnostic = Diagnostic::new(diagnostic.kind(), message).repeated(diagnostic.count());
        }
        known.push(self.entries.len());
        self.entries.push(diagnostic);
    }

    /// Warnings first, each severity in the order of discovery.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.entries.sort_by_key(|entry| std::cmp::Reverse(entry.severity()));
        self.entries
    }
}
