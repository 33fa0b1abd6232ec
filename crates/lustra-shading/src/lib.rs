//! The material model, and all that every back end prepares in the same way. This crate is internal to
//! Lustra and has no stable interface: use `lustra`.
//!
//! The shading here is pure: a function sees a `Surface`, directions and light, never a binding.

pub mod environment;
mod frame;
mod layers;
pub mod lobes;
pub mod mips;
pub mod occluder;
pub mod shadow_view;
mod stylized;
pub mod table;
mod tone;
mod view;

pub use frame::{Effort, Frame, Quality, Quantity, Radiance, Shading};
pub use layers::Layers;
pub use stylized::StylizedTerms;
pub use tone::{Finish, ToneMap};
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

/// The small helpers that begin [`MODEL_WGSL`], for shaders that need no more.
pub const COMMON_WGSL: &str = include_str!("common.wgsl");

/// The tone curves in WGSL. They need [`COMMON_WGSL`].
pub const TONE_WGSL: &str = include_str!("tone.wgsl");
