//! Draws the pictures that the browser's are held to.

mod pictures;

use std::error::Error;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let folders: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [showcase, output] = &folders[..] else { return Err("usage: native-pictures SHOWCASE OUTPUT".into()) };
    std::fs::create_dir_all(output)?;
    let backend = if cfg!(target_os = "linux") { lustra::Backend::Vulkan } else { lustra::Backend::Auto };
    let mut renderer = lustra::Renderer::builder().backend(backend).build()?;
    for (name, scene, settings) in pictures::all(|name| lustra::Scene::load(showcase.join(name)))? {
        renderer.render(&scene, &settings)?.save(output.join(name))?;
    }
    Ok(())
}
