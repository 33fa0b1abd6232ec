//! Draws OBJ/MTL and glTF models with the materials their authors wrote, and says so whenever it cannot.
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
//! own device.
//!
//! Colours are linear unless their documentation says otherwise. Space is right-handed, and a [`Matrix`] is a
//! list of columns.

mod adapter;
mod camera;
mod conversion;
mod distortion;
mod environment;
mod error;
mod fallback;
mod framing;
mod image;
#[doc(hidden)]
pub mod internal;
mod light;
mod loader;
mod material;
mod mesh;
mod node;
mod overrides;
mod picking;
mod plan;
mod renderer;
mod report;
mod scene;
mod settings;
mod shader;
mod statistics;
mod texture;
mod warp;
#[cfg(feature = "wgpu31")]
pub mod wgpu31;

pub use adapter::{Adapter, Backend};
pub use camera::{Axis, Camera};
pub use conversion::Conversion;
pub use environment::Environment;
pub use error::{Error, ErrorKind};
pub use image::{Image, ImageFormat};
pub use light::Light;
pub use loader::Loader;
pub use lustra_formats::{MtlDialect, Outcome};
pub use lustra_material::{Quantity, Shading, ToneMap};
pub use lustra_render::Quality;
pub use lustra_scene::{AlphaMode, Channel, Diagnostic, Filter, Property, Severity, Slot, Wrap};
pub use material::{Material, PropertyValue};
pub use mesh::Mesh;
pub use node::{Instance, Node};
pub use overrides::Override;
pub use picking::{Hit, Ray};
pub use renderer::{Renderer, RendererBuilder};
pub use report::{AnimationReport, CameraReport, MaterialReport, PropertyReport, Report, TextureReport};
pub use scene::{MaterialId, MeshId, NodeId, Scene};
pub use settings::{Background, Pipeline, Settings};
pub use shader::Shader;
pub use statistics::Statistics;
pub use texture::Texture;

/// Four columns of four numbers; the last column holds a translation.
pub type Matrix = [[f32; 4]; 4];
