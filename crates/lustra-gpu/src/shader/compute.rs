//! The compute shaders.

use lustra_render::MULTISAMPLES;

use super::screen::ScreenVariant;
use super::surface_pass::compute_entry;
use super::variant::MeshVariant;

/// The pixels along each side of a workgroup.
pub const WORKGROUP_SIDE: u32 = 8;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ComputeShader {
    Resolve {
        by_depth: bool,
    },
    Surfaces(ScreenVariant),
    /// A pass with its own entry point.
    Kernel(ScreenVariant),
    /// One material over the visibility buffer.
    Mesh(MeshVariant),
}

impl ComputeShader {
    pub fn source(&self) -> String {
        let rest = match self {
            Self::Resolve { by_depth } => {
                format!("const SAMPLES = {MULTISAMPLES};\nconst BY_DEPTH = {by_depth};\n")
                    + include_str!("../passes/resolve.wgsl")
            }
            Self::Surfaces(variant) => variant.body() + &compute_entry(variant.pass),
            Self::Kernel(variant) => variant.body(),
            Self::Mesh(variant) => variant.source(),
        };
        format!("const WORKGROUP_SIDE = {WORKGROUP_SIDE};\n{rest}")
    }
}
