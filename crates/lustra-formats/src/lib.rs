//! Model and image files. This crate is internal to Lustra and has no stable interface: use `lustra`.
//!
//! Files are untrusted. A loader takes bytes, a [`Resolver`] for the files that they name, and [`Limits`]. It
//! returns a scene with a diagnostic for whatever it ignored or repaired, or one [`LoadError`].

// Each importer uses another part of what they share.
#![cfg_attr(
    not(all(
        feature = "fbx",
        feature = "usd",
        feature = "3mf",
        feature = "collada",
        feature = "ply",
        feature = "stl"
    )),
    allow(dead_code, unused_imports)
)]

pub mod animated;
#[cfg(feature = "archives")]
mod archive;
mod assembly;
mod codecs;
#[cfg(feature = "collada")]
mod collada;
mod convert;
mod derived;
pub mod encode;
mod error;
#[cfg(feature = "fbx")]
mod fbx;
mod gltf;
mod hierarchy;
mod images;
mod importers;
mod limits;
mod load;
mod log;
pub mod mark;
mod mesh;
mod mtl;
mod network;
mod obj;
mod options;
#[cfg(feature = "ply")]
mod ply;
mod repair;
mod report;
mod resolve;
pub mod serial;
mod session;
mod source;
#[cfg(feature = "stl")]
mod stl;
mod survey;
mod text;
#[cfg(feature = "3mf")]
mod threemf;
mod transcode;
mod udim;
#[cfg(feature = "usd")]
mod usd;
mod write;
#[cfg(any(feature = "usd", feature = "3mf", feature = "collada"))]
mod xml;

pub use codecs::{decode_environment, decode_image, picture_size};
#[cfg(all(feature = "optimize", not(target_arch = "wasm32")))]
pub use convert::optimize::{TextureBudget, optimize};
pub use convert::{Converted, Edit, Reframing, convert, convert_path};
pub use error::LoadError;
pub use importers::{ModelFormat, is_model_extension};
pub use limits::{Limit, Limits};
pub use load::{Loaded, load, load_path};
pub use mtl::MtlDialect;
pub use options::LoadOptions;
pub use report::{MaterialReport, Outcome, PropertyReport, Report, TextureReport};
pub use resolve::{
    FolderResolver, Found, Listings, Match, MemoryResolver, NotFound, Resolver, is_texture_folder, read_file,
};
pub use survey::not_models;
pub use text::decode_text;
pub use transcode::{load_transcoded, transcode};
pub use write::{folder_of, write_whole};
