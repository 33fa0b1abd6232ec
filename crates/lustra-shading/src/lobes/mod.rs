//! The lobes that tables and prefilters integrate, each beside its WGSL.

pub mod ggx;
pub mod sheen;
