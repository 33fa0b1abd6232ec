//! Loads a model, says what could not be drawn as authored, and saves its picture.
//!
//!     cargo run --release --example thumbnail -- MODEL PICTURE.png

use lustra::{Renderer, Scene, Settings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, model, picture] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: thumbnail MODEL PICTURE.png".into());
    };
    let scene = Scene::load(model)?;
    for diagnostic in scene.diagnostics() {
        eprintln!("{}: {diagnostic}", diagnostic.severity());
    }
    Renderer::new()?.render(&scene, &Settings::new().size(256, 256))?.save(picture)?;
    Ok(())
}
