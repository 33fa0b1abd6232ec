//! From the events as they came to those of one frame.

use egui::{RawInput, Rect};

use super::backlog::Backlog;
use super::swipe::Swipe;

#[derive(Default)]
pub struct Input {
    swipe: Swipe,
    backlog: Backlog,
    time: Option<f64>,
}

impl Input {
    pub fn for_frame(&mut self, mut input: RawInput, picture: Rect, is_held: bool) -> RawInput {
        // What came at once stays close in time, or a slow frame would part the clicks of a double click.
        self.time = self.time.filter(|_| self.is_behind()).map(|time| time + 1e-4).or(input.time);
        input.events = self.backlog.take(self.swipe.filter(input.events, picture), is_held);
        RawInput { time: self.time, ..input }
    }

    pub fn is_behind(&self) -> bool {
        !self.backlog.is_empty()
    }
}
