//! Writes the showcase (`showcase.obj`) and the gallery of layers (`layers.gltf`) into a folder.

mod layers;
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
    Ok(())
}
