//! The bar that shows while paths are traced.

use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lustra::{Error, Image, Renderer, Scene, Settings};

use crate::say::printable;

const STEPS: f32 = 1000.0;

/// Draws a picture. With `is_long`, a bar shows on stderr meanwhile, if that is a terminal.
pub fn render(
    renderer: &mut Renderer,
    scene: &Scene,
    settings: &Settings,
    model: &Path,
    is_long: bool,
) -> Result<Image, Error> {
    if !is_long {
        return renderer.render(scene, settings);
    }
    let style =
        ProgressStyle::with_template("{msg:.30} {wide_bar} {percent:>3}%, {eta} left").expect("a valid template");
    let name = printable(model.file_name().unwrap_or_default().display());
    let bar = ProgressBar::new(STEPS as u64).with_style(style).with_message(name).with_finish(ProgressFinish::AndClear);
    renderer.render_with_progress(scene, settings, |share| bar.set_position((share * STEPS) as u64))
}
