//! Scenes as plain data. This crate is internal to Lustra and has no stable interface: use `lustra`.
//!
//! A [`Scene`] is what a file says. [`Scene::stage`] poses and flattens it into a [`Stage`], which is all
//! that a back end sees. Images, geometry and materials sit behind `Arc`s, and back ends key their caches
//! on those allocations: an edit through `Arc::make_mut` is a new key.

mod bounds;
mod camera;
mod custom;
mod geometry;
mod light;
mod material;
mod property;
mod srgb;
mod stage;
mod texture;

pub use bounds::Bounds;
pub use camera::{Camera, Lens};
pub use custom::{CustomShader, CustomTexture};
pub use geometry::{Geometry, MAX_UV_SETS, Topology};
pub use light::{Light, LightKind};
pub use material::{AlphaMode, Material, StylizedOverrides};
pub use property::{Factors, Property, PropertyInfo, Slot, SlotInfo, SlotKind};
pub use srgb::{srgb_decode, srgb_encode};
pub use stage::{Batch, Instance, PlacedCamera, PlacedLight, Stage};
pub use texture::{Channel, Filter, HdrImage, Image, Sampler, Texture, Wrap};
