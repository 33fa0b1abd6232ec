//! The shaders that cover the whole target.

use lustra_material::Shading;
use lustra_scene::Layers;

use super::surface_pass::fragment_entry;
use super::{Lighting, QUAD, shading_source, switches};
use crate::pass::{Declaration, ScreenShader};

/// The material model names it, in functions that no screen shader calls.
pub const NO_MATERIAL: &str = "var<private> material: MaterialBlock;\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScreenVariant {
    pub pass: &'static Declaration<ScreenShader>,
    shading: Shading,
    lighting: Lighting,
}

impl ScreenVariant {
    pub fn new(pass: &'static Declaration<ScreenShader>, shading: Shading, lighting: Lighting) -> Self {
        Self {
            pass,
            shading: if pass.shader.is_colored { shading } else { Shading::Physical },
            lighting: if pass.shader.is_lit { lighting } else { Lighting::default() },
        }
    }

    pub fn source(self) -> String {
        let entry = if self.pass.shader.per_surface { fragment_entry(self.pass) } else { String::new() };
        self.body() + include_str!("screen.wgsl") + &entry
    }

    /// All but the vertex stage, and any entry point that is generated.
    pub fn body(self) -> String {
        let own = switches(&[("BLENDED", false), ("TRIANGLES", true)]);
        own + NO_MATERIAL + &shading_source(self.shading, Layers::default(), self.lighting) + QUAD + &self.pass.wgsl()
    }
}
