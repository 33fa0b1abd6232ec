//! What lives on the device between frames.

pub mod environment;
pub mod material_block;
pub mod materials;
pub mod meshes;
pub mod placeholders;
pub mod textures;
