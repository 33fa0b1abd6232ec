//! Model and image files. This crate is internal to Lustra and has no stable interface: use `lustra`.
//!
//! Files are untrusted. A loader takes bytes, a [`Resolver`] for the files that they name, and [`Limits`]. It
//! returns a scene with a diagnostic for whatever it ignored or repaired, or one [`LoadError`].

mod admission;
pub mod animated;
mod convert;
mod decode;
pub mod encode;
mod error;
mod gltf;
mod images;
mod importers;
mod ktx2;
mod limits;
mod load;
mod log;
pub mod mark;
mod mtl;
mod obj;
mod options;
mod rare_exr;
mod rare_tiff;
mod repair;
mod report;
mod resolve;
mod session;
mod source;
mod text;
mod udim;
mod write;

pub use convert::{Converted, convert, convert_path};
pub use decode::{decode_environment, decode_image, picture_size};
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
pub use text::decode_text;
pub use write::{folder_of, write_whole};
