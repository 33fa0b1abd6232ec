//! The shaders that cover the whole target.

use lustra_material::Shading;
use lustra_scene::Layers;

use super::compute::fragment_entry;
use super::{Lighting, shading_source, switches};
use crate::passes::{COLOR_FORMAT, PACKED_FORMAT};

/// The material model names it, in functions that no screen shader calls.
pub const NO_MATERIAL: &str = "var<private> material: MaterialBlock;\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScreenShader {
    DeferredLighting,
    Backdrop,
    Accumulate,
    Sky,
    GroundGuide,
    GroundShadow,
    OcclusionGather,
    OcclusionDivide,
    OcclusionBlur,
    Bounce,
    /// The whole picture, with no regard to depth.
    Present,
    /// The pixels that have an opaque surface, with its depth.
    PresentSolid,
    /// The other pixels.
    PresentRest,
}

impl ScreenShader {
    /// What it gives for each surface in `first_input`; empty for a shader that has an entry point of its own.
    pub fn outputs(self) -> &'static [wgpu::TextureFormat] {
        match self {
            Self::OcclusionGather => &[COLOR_FORMAT; 3],
            Self::OcclusionDivide | Self::OcclusionBlur => &[PACKED_FORMAT],
            Self::DeferredLighting | Self::Bounce => &[COLOR_FORMAT],
            _ => &[],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScreenVariant {
    pub shader: ScreenShader,
    shading: Shading,
    lighting: Lighting,
}

impl ScreenVariant {
    pub fn new(shader: ScreenShader, shading: Shading, lighting: Lighting) -> Self {
        use ScreenShader::*;
        let lit = matches!(shader, DeferredLighting | GroundShadow);
        let colored = lit || matches!(shader, Sky | Present | PresentSolid | PresentRest);
        Self {
            shader,
            shading: if colored { shading } else { Shading::Physical },
            lighting: if lit { lighting } else { Lighting::default() },
        }
    }

    pub fn fragment_entry(self) -> &'static str {
        let with_depth = matches!(self.shader, ScreenShader::PresentSolid | ScreenShader::PresentRest);
        if with_depth { "fragment_with_depth" } else { "fragment_main" }
    }

    pub fn source(self) -> String {
        let outputs = self.shader.outputs();
        let entry = if outputs.is_empty() { String::new() } else { fragment_entry(outputs) };
        self.body() + include_str!("screen.wgsl") + &entry
    }

    /// All but the vertex stage, and any entry point that is generated.
    pub fn body(self) -> String {
        use ScreenShader::*;
        const GROUND: &str = include_str!("../passes/ground.wgsl");
        let parts: &[&str] = match self.shader {
            DeferredLighting => &[include_str!("../passes/deferred_lighting.wgsl")],
            Backdrop => &[include_str!("../passes/backdrop.wgsl")],
            Accumulate => &[include_str!("../passes/accumulate.wgsl")],
            Sky => &[include_str!("../passes/sky.wgsl")],
            GroundGuide => &[GROUND, include_str!("../passes/ground_guide.wgsl")],
            GroundShadow => &[GROUND, include_str!("../passes/ground_shadow.wgsl")],
            OcclusionGather => &[include_str!("../passes/occlusion_gather.wgsl")],
            OcclusionDivide => &[include_str!("../passes/occlusion_divide.wgsl")],
            Bounce => &[include_str!("../passes/bounce.wgsl")],
            OcclusionBlur => &[include_str!("../passes/occlusion_blur.wgsl")],
            Present | PresentSolid | PresentRest => &[include_str!("../passes/present.wgsl")],
        };
        let own = switches(&[("BLENDED", false), ("TRIANGLES", true), ("SOLID_PIXELS", self.shader == PresentSolid)]);
        own + NO_MATERIAL + &shading_source(self.shading, Layers::default(), self.lighting) + &parts.concat()
    }
}
