//! The material model, and all that every back end prepares in the same way. This crate is internal to
//! Lustra and has no stable interface: use `lustra`.
//!
//! The shading here is pure: a function sees a `Surface`, directions and light, never a binding.

mod bridge;
pub mod cache;
pub mod common;
mod drawn;
pub mod environment;
mod frame;
mod ground;
pub mod image_light;
mod layers;
pub mod lights;
pub mod lobes;
pub mod mips;
mod near_plane;
pub mod occluder;
pub mod physical;
pub mod punctual;
pub mod shadow_view;
pub mod stylized;
pub mod surface;
pub mod table;
mod tone;
mod view;

pub use bridge::StylizedTerms;
pub use drawn::{DrawnFactors, DrawnTexture, may_be_bulb, shows_back_faces};
pub use frame::{
    COPLANAR, Effort, Frame, MAX_LIGHT, MAX_RADIANCE, MAX_SAMPLES, MULTISAMPLES, Quality, Quantity, Radiance, Shading,
};
pub use ground::Ground;
pub use layers::Layers;
pub use near_plane::Clusters;
pub use tone::{Finish, ToneMap, tone_map};
pub use view::View;

/// The material model in WGSL. It needs the constants of [`Layers::wgsl`] beside it.
pub const MODEL_WGSL: &str = concat!(
    include_str!("common.wgsl"),
    include_str!("surface.wgsl"),
    include_str!("lobes/ggx.wgsl"),
    include_str!("lobes/anisotropy.wgsl"),
    include_str!("lobes/iridescence.wgsl"),
    include_str!("lobes/sheen.wgsl"),
    include_str!("lobes/volume.wgsl"),
    include_str!("physical.wgsl"),
    include_str!("image_light.wgsl"),
    include_str!("stylized.wgsl"),
    include_str!("punctual.wgsl"),
);

/// The tone curves in WGSL. They need [`MODEL_WGSL`].
pub const TONE_WGSL: &str = include_str!("tone.wgsl");

/// Writes a file of ready-made data under `src`. The test that calls this passes once it has been built again.
#[cfg(test)]
fn remake_if_asked(name: &str, bytes: &[u8]) {
    if std::env::var_os("LUSTRA_REMAKE").is_some() {
        std::fs::write(format!("{}/src/{name}", env!("CARGO_MANIFEST_DIR")), bytes).unwrap();
    }
}
