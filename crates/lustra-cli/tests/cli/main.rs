//! The `lustra` binary, as a user runs it.

mod batches;
mod channels;
mod compare;
mod convert;
mod cpu;
mod datasets;
mod docs;
mod inspect;
mod lenses;
mod products;
mod provenance;
mod render;
mod series;
mod settings;
mod support;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod view;
