//! Writes the showcase (`showcase.obj`), the gallery of layers (`layers.gltf`) and three products (`products.gltf`) into a folder.

mod gltf;
mod layers;
mod products;
mod shapes;
mod still_life;
mod textures;

use std::error::Error;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: lustra-showcase FOLDER")?);
    std::fs::create_dir_all(&folder)?;
    textures::write(&folder)?;
    still_life::write(&folder)?;
    layers::write(&folder)?;
    products::write(&folder)?;
    Ok(())
}
