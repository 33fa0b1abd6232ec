//! The `lustra` binary, as a user runs it.

mod cpu;
mod inspect;
mod render;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod view;
