//! The back end that needs no driver, with its path tracer and denoiser. This crate is internal to Lustra and has no
//! stable interface: use `lustra`.
//!
//! Both find hits by drawing in `raster` or by casting rays through `bvh`, turn a hit into a `Surface` in
//! `material`, and shade it with `lustra-material`. `frame` draws the picture that a GPU draws; `trace`
//! follows light to the end.
//!
//! A pixel depends on nothing but the frame: no sum runs across threads, no operation is fused, and nothing is
//! random. So the bytes are the same whatever the threads and the SIMD level.

mod bvh;
mod denoise;
mod first_surface;
mod frame;
mod ground;
mod interaction;
mod lights;
mod material;
mod nearest;
mod raster;
mod renderer;
mod sky;
mod texture;
mod trace;
mod visibility;
mod world;

pub use first_surface::{FirstSurface, FirstSurfaces, Search, SurfacePlace, surfaces_at};
pub use nearest::Picker;
pub use renderer::{CpuError, Renderer};
pub use trace::{PathTracer, Progress};
