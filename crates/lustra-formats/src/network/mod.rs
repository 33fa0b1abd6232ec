//! Materials that a file states as a shader whose inputs are constants, images or arithmetic on those.
//!
//! An importer fills a [`Draft`] with the inputs as [`Signal`]s, and a shader's function binds those to the material
//! model. When all drafts are there, [`realise`] decodes their images and makes a texture of each signal: the image
//! itself where a slot can read it so, and else one that is baked.

mod baking;
mod draft;
mod library;
mod realise;
pub(crate) mod shaders;
mod signal;

pub(crate) use draft::{Draft, Feed, Needs, VertexColors};
pub(crate) use realise::realise;
pub(crate) use signal::{ColorSpace, ImageFile, Read, Signal};
