//! The lobes, each beside its WGSL.

pub mod anisotropy;
pub mod ggx;
pub mod iridescence;
pub mod sheen;
pub mod volume;
