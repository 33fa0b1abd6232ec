//! WGSL of your own on a material.

use std::sync::Arc;

use lustra_gpu::Program;
use lustra_scene::{CustomShader, CustomTexture};

use crate::error::{all_amounts, all_finite, require};
use crate::{Error, Texture};

/// A custom shader with the values of its parameters and textures. Clones share their compiled pipelines.
///
/// Version 1 of the contract: the source defines any of these, and binds what it likes in `@group(0)`.
///
/// ```wgsl
/// fn vertex(v: Vertex) -> Vertex                   // moves vertices
/// fn surface(f: Fragment, s: Surface) -> Surface   // changes the surface, which Lustra then lights
/// fn color(f: Fragment, s: Surface) -> vec4f       // gives the final colour
/// ```
///
/// `docs/custom-shaders.md` lists the fields of those structs.
///
/// ```
/// let stripes = lustra::Shader::v1(
///     "struct Stripes { count: f32 }
///      @group(0) @binding(0) var<uniform> stripes: Stripes;
///      fn surface(f: Fragment, given: Surface) -> Surface {
///          var s = given;
///          s.base_color *= step(0.5, fract(f.uv.x * stripes.count));
///          return s;
///      }",
/// )?;
/// let material = lustra::Material::new("striped").with_shader(stripes.parameter("count", &[8.0])?);
/// # Ok::<(), lustra::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Shader {
    pub(crate) custom: CustomShader,
    program: Arc<Program>,
}

impl Shader {
    /// Checks `wgsl` against version 1 of the contract. An error has the line in `wgsl`.
    pub fn v1(wgsl: &str) -> Result<Self, Error> {
        let program = Arc::new(Program::new(wgsl).map_err(Error::shader)?);
        let reach = if program.moves_vertices() { None } else { Some(0.0) };
        Ok(Self {
            custom: CustomShader { source: wgsl.into(), parameters: Vec::new(), textures: Vec::new(), reach },
            program,
        })
    }

    /// Sets a member of a uniform struct. Until then it is zero.
    pub fn parameter(mut self, name: &str, numbers: &[f32]) -> Result<Self, Error> {
        let declared = self.program.parameters().find(|(declared, _)| *declared == name);
        let (_, count) =
            declared.ok_or_else(|| undeclared("parameter", name, self.program.parameters().map(|(name, _)| name)))?;
        require(
            numbers.len() == count && all_finite(numbers),
            format!("the parameter \"{name}\" takes {count} finite numbers"),
        )?;
        self.custom.parameters.retain(|(given, _)| given != name);
        self.custom.parameters.push((name.to_owned(), numbers.to_vec()));
        Ok(self)
    }

    /// Binds an image that sampling decodes from sRGB. Until then the texture is white. The sampler that the
    /// shader uses it with gets its wrapping and filter.
    pub fn color_texture(self, name: &str, texture: &Texture) -> Result<Self, Error> {
        self.bind(name, texture, true)
    }

    /// Binds an image that is sampled as stored.
    pub fn data_texture(self, name: &str, texture: &Texture) -> Result<Self, Error> {
        self.bind(name, texture, false)
    }

    /// How far `vertex` may move a vertex, in mesh units; what goes farther may be clipped. The default is the
    /// size of the mesh. A true figure gives sharper shadows.
    pub fn reach(mut self, distance: f32) -> Result<Self, Error> {
        require(all_amounts(&[distance]), "a shader's reach must be finite and not negative")?;
        self.custom.reach = Some(distance);
        Ok(self)
    }

    fn bind(mut self, name: &str, texture: &Texture, srgb: bool) -> Result<Self, Error> {
        if !self.program.textures().any(|declared| declared == name) {
            return Err(undeclared("texture", name, self.program.textures()));
        }
        self.custom.textures.retain(|(given, _)| given != name);
        self.custom.textures.push((
            name.to_owned(),
            CustomTexture { image: texture.0.image.clone(), sampler: texture.0.sampler, srgb },
        ));
        Ok(self)
    }
}

fn undeclared<'a>(what: &str, name: &str, declared: impl Iterator<Item = &'a str>) -> Error {
    let declared = declared.collect::<Vec<_>>().join(", ");
    Error::invalid(format!(
        "the shader has no {what} \"{name}\"; it has {}",
        if declared.is_empty() { "none" } else { &declared }
    ))
}
