//! Image files in.

mod admission;
#[cfg(all(feature = "avif", not(target_arch = "wasm32")))]
mod avif;
#[cfg(feature = "dds")]
mod dds;
mod decode;
pub(crate) mod ktx2;
mod rare_exr;
mod rare_tiff;

pub use decode::{decode_environment, decode_image, picture_size};
pub(crate) use decode::{decode_texture, effort};
