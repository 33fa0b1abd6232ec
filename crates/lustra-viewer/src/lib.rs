//! Lustra's viewer. This crate is internal to Lustra and has no stable interface: use the `lustra` command.
//!
//! `app` holds what is shown and does no I/O, `ui` edits it, and `screen` draws it. A host (`desktop` or
//! `browser`) feeds in input and runs the errands that the application asks for.

mod app;
#[cfg(target_arch = "wasm32")]
mod browser;
mod camera;
mod command;
#[cfg(not(target_arch = "wasm32"))]
mod desktop;
mod errors;
mod files;
mod keys;
mod look;
mod model;
mod opening;
mod panels;
mod screen;
#[cfg(test)]
mod tests;
mod ui;

#[cfg(not(target_arch = "wasm32"))]
pub use desktop::{Options, run};
