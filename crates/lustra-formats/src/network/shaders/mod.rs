//! What each shader's inputs are in the material model.

mod gltf_pbr;
mod layered;
mod phong;
mod preview_surface;

pub(crate) use gltf_pbr::gltf_pbr;
pub(crate) use layered::{open_pbr, standard_surface};
pub(crate) use phong::Phong;
pub(crate) use preview_surface::preview_surface;
