//! Progress bars, which show on stderr if that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// The length of a bar that shows a share.
pub const STEPS: u64 = 1000;

/// `count` is the template of what stands after the bar.
pub fn bar(length: u64, count: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(&format!("{{wide_bar}} {count}, {{eta}} left{{msg}}")).expect("a valid template");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}
