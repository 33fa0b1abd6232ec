//! Draws 3D models with the materials their authors wrote, and says so whenever it cannot.
//!
//! ```no_run
//! use lustra::{Renderer, Scene, Settings};
//!
//! let scene = Scene::load("helmet.glb")?;
//! let image = Renderer::new()?.render(&scene, &Settings::new().size(800, 600))?;
//! image.save("helmet.png")?;
//! # Ok::<(), lustra::Error>(())
//! ```
//!
//! [`Scene::diagnostics`] tells what was ignored or repaired. A scene can also be built and edited in code, a
//! [`Material`] can carry a [`Shader`] of your own, and with the `wgpu31` feature a [`Renderer`] draws into your
//! own device. A [`Series`] has many views of a model, [`Channels`] the depth and ids of one, and a [`batch`] turns
//! folders of models into files. Without the default feature `gpu`, only the CPU draws and wgpu is not built.
//!
//! Colours are linear unless their documentation says otherwise. Space is right-handed, and a [`Matrix`] is a
//! list of columns.

// A browser has no batches, which alone use some of what is here.
#![cfg_attr(target_arch = "wasm32", allow(dead_code))]

mod adapter;
mod aov;
mod assembly;
#[cfg(not(target_arch = "wasm32"))]
pub mod batch;
mod bitmap;
mod camera;
mod camera_fields;
mod cancellation;
mod channels;
mod clay;
mod colmap;
mod conversion;
mod convert_options;
mod coverage;
mod distortion;
mod encoding;
mod environment;
mod error;
mod extraction;
mod fallback;
mod flip;
mod framing;
#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
mod gpu;
mod ground_truth;
mod ids;
mod image;
mod intrinsics;
mod json;
mod labels;
mod lamp;
mod light;
mod lighting;
mod loader;
mod look;
mod material;
mod material_differences;
mod mesh;
mod named;
mod node;
mod normalization;
mod outputs;
mod overrides;
mod parts;
mod path_trace;
#[cfg(not(target_arch = "wasm32"))]
mod pending;
mod picking;
mod plan;
mod policy;
mod provenance;
mod random;
mod renderer;
mod renderer_builder;
mod report;
mod rig;
mod scene;
mod scene_choice;
mod series;
mod settings;
mod settings_file;
#[cfg(feature = "gpu")]
mod shader;
mod shells;
mod statistics;
mod texture;
mod texture_overrides;
mod viewpoint;
mod warp;
#[cfg(feature = "wgpu31")]
pub mod wgpu31;
mod window;
mod workload;

pub use adapter::{Adapter, Backend};
pub use aov::Aov;
pub use bitmap::{Bitmap, Difference};
pub use camera::Camera;
pub use cancellation::Cancellation;
pub use channels::{ChannelFormat, Channels};
pub use colmap::Colmap;
pub use conversion::{Conversion, Savings};
pub use convert_options::ConvertOptions;
pub use distortion::{Coefficients, Distortion};
pub use encoding::ImageEncoding;
pub use environment::Environment;
pub use error::{Error, ErrorKind};
pub use extraction::Extraction;
pub use ground_truth::{SurfacePoints, Triangles};
pub use ids::{MaterialId, MeshId, NodeId};
pub use image::{Image, ImageFormat};
pub use intrinsics::Intrinsics;
pub use labels::{PixelBox, Placement};
pub use lamp::Lamp;
pub use light::Light;
pub use loader::Loader;
pub use look::Look;
pub use lustra_formats::{ModelFormat, MtlDialect, Outcome};
pub use lustra_material::{Quantity, Shading, ToneMap};
pub use lustra_render::{Pipeline, Quality};
pub use lustra_scene::{AlphaMode, Axis, Channel, Diagnostic, Escaped, Filter, Property, Severity, Slot, Wrap};
pub use material::{Material, PropertyValue};
pub use material_differences::MaterialDifference;
pub use mesh::Mesh;
pub use named::Named;
pub use node::{Instance, Node};
pub use normalization::Normalization;
pub use outputs::check_output;
pub use overrides::Override;
pub use parts::Part;
pub use path_trace::PathTrace;
#[cfg(not(target_arch = "wasm32"))]
pub use pending::Pending;
pub use picking::{Hit, Ray};
pub use policy::Policy;
pub use renderer::Renderer;
pub use renderer_builder::RendererBuilder;
pub use report::{AnimationReport, CameraReport, MaterialReport, PropertyReport, Report, TextureReport};
pub use scene::Scene;
pub use scene_choice::SceneChoice;
pub use series::{Series, Shot, Transforms, ViewRanges};
pub use settings::{Background, Settings};
#[cfg(feature = "gpu")]
pub use shader::Shader;
pub use statistics::Statistics;
pub use texture::Texture;
pub use viewpoint::Viewpoint;

/// Four columns of four numbers; the last column holds a translation.
pub type Matrix = [[f32; 4]; 4];
