//! Scenes as plain data. This crate is internal to Lustra and has no stable interface: use `lustra`.
//!
//! A [`Scene`] is what a file says. [`Scene::stage`] poses and flattens it into a [`Stage`], which is all
//! that a back end sees. Images, geometry and materials sit behind `Arc`s, and back ends key their caches
//! on those allocations: an edit through `Arc::make_mut` is a new key.

mod animation;
mod batching;
mod bounds;
mod camera;
mod code;
mod custom;
mod deform;
mod diagnostic;
mod geometry;
mod highlight;
mod image;
mod layer;
mod light;
mod material;
mod merging;
mod mesh;
mod normals;
mod pose;
mod property;
mod scene;
mod severity;
mod spacing;
mod split;
mod srgb;
mod stage;
mod staging;
mod tangents;
mod texture;
mod udim;
mod units;
mod visit;

pub use animation::{
    Animation, Interpolation, LightPart, MaterialPart, NodePart, PlacementPart, Target, Track, UvPlacement,
    unit_rotation,
};
pub use bounds::Bounds;
pub use camera::{Camera, Lens};
pub use code::Code;
pub use custom::{CustomShader, CustomTexture};
pub use diagnostic::{Diagnostic, Escaped};
pub use geometry::{Geometry, MAX_UV_SETS, Topology};
pub use highlight::{exponent_of_roughness, roughness_of_exponent, stylized_highlight};
pub use image::{HdrImage, Image, Wide};
pub use layer::Layers;
pub use light::{Light, LightKind};
pub use material::{AlphaMode, Material, StylizedOverrides};
pub use mesh::{Influences, Mesh, MorphTarget, Primitive};
pub use normals::{Polygon, Smoothing, any_perpendicular, corner_normals, polygon_normal, smooth_normals};
pub use property::{Factors, Property, PropertyInfo, Slot, SlotInfo, SlotKind};
pub use scene::{Node, Scene, Skin, SubScene, Transform, recentring};
pub use severity::Severity;
pub use spacing::closing_width;
pub use split::Split;
pub use srgb::{LINEAR_OF_LEVEL, srgb_decode, srgb_encode};
pub use stage::{Batch, BatchSource, Instance, InstanceSource, PlacedCamera, PlacedLight, Stage};
pub use staging::Selection;
pub use tangents::TangentSpace;
pub use texture::{Channel, Filter, Sampler, Texture, Tile, Wrap};
pub use units::Axis;
pub use visit::StageError;
