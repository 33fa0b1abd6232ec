//! The wgpu back end. This crate is internal to Lustra and has no stable interface: use `lustra`.
//!
//! Every feature but the path tracer and the visibility pipeline runs within WebGL2's limits: no storage buffers, no compute, 16 textures a stage.
//! Colour targets hold transmittance (1 − coverage) in alpha until the picture is read back or presented;
//! that leaves a fragment's own alpha free to drive alpha-to-coverage.

#![cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync, reason = "they are `Send` elsewhere"))]

mod context;
mod device;
mod draws;
mod error;
mod fixed_state;
mod lights;
mod pass;
mod passes;
mod pipelines;
mod probe;
mod readback;
mod recorder;
mod renderer;
mod resources;
mod shader;
mod tiles;
mod trace;
mod uniforms;

pub use device::{Gpu, adapters, may_have_hardware, poll};
pub use error::GpuError;
use lustra_render::{Shortfall, Statistics};
pub use passes::present::{DepthTarget, Presentation};
pub use readback::PendingReadback;
pub use renderer::Renderer;
pub use shader::custom::{Program, ShaderError};
pub use trace::PathTracer;
pub use wgpu;
