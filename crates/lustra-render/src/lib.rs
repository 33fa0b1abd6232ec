//! All that every back end prepares in the same way: the frame and its view, mips, the environment, the trees for rays,
//! the denoiser's network, and the display transform. This crate is internal to Lustra and has no stable interface: use `lustra`.

pub mod bvh;
pub mod cache;
pub mod denoise;
mod display;
mod drawn;
pub mod environment;
mod frame;
mod ground;
pub mod half_mips;
pub mod lights;
pub mod mips;
mod near_plane;
pub mod occluder;
mod rays;
pub mod shadow_view;
mod statistics;
mod stylized;
pub mod trace;
mod view;

pub use display::DisplayTransform;
pub use drawn::{DrawnFactors, DrawnTexture, drawn_layers, may_be_bulb, shows_back_faces};
pub use frame::{
    COPLANAR, Effort, Frame, MAX_LIGHT, MAX_RADIANCE, MAX_SAMPLES, MAX_STROKE_PIXELS, MULTISAMPLES, Pipeline, Quality,
    Radiance,
};
pub use ground::Ground;
pub use near_plane::Clusters;
pub use rays::{Ray, RayGenerator};
pub use statistics::{Shortfall, Statistics};
pub use stylized::StylizedTerms;
pub use view::View;

/// Writes a file of ready-made data under `src`. The test that calls this passes once it has been built again.
#[cfg(test)]
fn remake_if_asked(name: &str, bytes: &[u8]) {
    if std::env::var_os("LUSTRA_REMAKE").is_some() {
        std::fs::write(format!("{}/src/{name}", env!("CARGO_MANIFEST_DIR")), bytes).unwrap();
    }
}
