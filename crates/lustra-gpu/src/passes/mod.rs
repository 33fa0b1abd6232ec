//! The passes of a frame, each beside its WGSL.

pub mod accumulate;
pub mod atlas;
pub mod canvas;
mod nearest;
pub mod occlusion;
pub mod opaque;
pub mod present;
pub mod quantity;
pub mod see_through;
pub mod setup;
pub mod shadows;
pub mod wireframe;

pub const COLOR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub const PACKED_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
