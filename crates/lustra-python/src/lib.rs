//! `lustra._lustra`, which the Python package wraps. `_lustra.pyi` has its types.

mod arrays;
mod camera;
mod errors;
mod flags;
mod loading;
mod material;
mod picture;
mod renderer;
mod scene;
mod work;

use std::ffi::OsString;
use std::path::Path;

use pyo3::prelude::*;

/// `command` is what runs this again, for a batch's worker.
#[pyfunction]
fn main(py: Python, words: Vec<OsString>, command: Vec<String>) -> u8 {
    let rest: Vec<&str> = command.iter().skip(1).map(String::as_str).collect();
    py.detach(|| lustra_cli::main(words, command.first().map_or(Path::new(""), Path::new), &rest))
}

#[pymodule]
mod _lustra {
    #[pymodule_export]
    use super::{
        camera::{check_camera, load_cameras, save_colmap},
        flags::{Flags, command_words, render_flags},
        loading::{Loader, find_models, listed_lines, model_extensions},
        main,
        material::{Environment, Material, Texture},
        picture::{Drawn, Image},
        renderer::{Renderer, Submitted, adapters},
        scene::{Mesh, Node, Scene, Shot},
    };

    #[pymodule_export]
    #[allow(non_upper_case_globals, reason = "Python's name")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
