//! The material model. This crate is internal to Lustra and has no stable interface: use `lustra`.
//!
//! Every formula is written once, in the files under `wgsl/`, which also document it. A GPU runs [`WGSL`]. The build
//! script translates the same source into [`model`], which shades one point, and [`wide`], which shades eight with
//! the same bits. What a back end must supply is in `wgsl/interface`. The path tracer's formulas, in `wgsl/transport`,
//! go the same way into [`TRANSPORT_WGSL`] and [`model`].

mod choices;
mod lanes;
pub mod table;
#[cfg(test)]
mod tests;

pub use choices::{Quantity, Shading, ToneMap};
pub use lanes::builtin;

/// The model for one point.
#[allow(missing_docs, unused, unreachable_code, clippy::all, reason = "generated")]
pub mod model {
    use crate::lanes::one::*;
    include!(concat!(env!("OUT_DIR"), "/one.rs"));
}

/// The model for eight points that have the same layers.
#[allow(missing_docs, unused, clippy::all, reason = "generated")]
pub mod wide {
    use crate::lanes::eight::fields;
    pub use crate::lanes::eight::*;
    pub use crate::{vectorized, within};
    include!(concat!(env!("OUT_DIR"), "/eight.rs"));
}

/// The model for a GPU. It needs the functions of `wgsl/interface`, a `material` with every property, and a `HAS_`
/// constant for each layer.
pub const WGSL: &str = include_str!(concat!(env!("OUT_DIR"), "/model.wgsl"));

/// What a path tracer adds to [`WGSL`], with `material` and the functions of `wgsl/interface` but for `table_entry` and
/// `indirect.wgsl`. It needs those of `wgsl/transport/interface`.
pub const TRANSPORT_WGSL: &str = include_str!(concat!(env!("OUT_DIR"), "/transport.wgsl"));
