//! Shader sources: WGSL files joined with the constants, bindings and glue that a variant needs.

pub mod compute;
pub mod custom;
mod mesh;
pub mod screen;
mod surface_pass;
#[cfg(test)]
mod sweep;
#[cfg(test)]
mod tests;
pub mod texture_plan;
#[cfg(test)]
mod translation;
pub mod variant;

use lustra_material::{Shading, table};
use lustra_scene::{Layers, Wrap};

use crate::lights::{CLUSTERS, LIGHT_TEXELS, TABLE_WIDTH};
use crate::resources::material_block;
use crate::uniforms;

/// The costly parts of shading that a frame's settings call for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lighting {
    pub lights: bool,
    pub samples_lobes: bool,
    pub indirect: bool,
}

const QUAD: &str = include_str!("quad.wgsl");
pub const INDIRECT_GRIDS: &str = include_str!("indirect_grids.wgsl");

/// WGSL constants.
fn switches(switches: &[(&str, bool)]) -> String {
    switches.iter().map(|(name, on)| format!("const {name} = {on};\n")).collect()
}

/// All that mesh and screen shaders share, up to `shade`. It needs a `material`, the constants BLENDED and TRIANGLES,
/// and [`QUAD`] or its like.
fn shading_source(shading: Shading, layers: Layers, lighting: Lighting) -> String {
    let numbers = [
        ("CLUSTERS", CLUSTERS),
        ("LIGHT_TEXELS", LIGHT_TEXELS),
        ("LIGHT_TABLE_WIDTH", TABLE_WIDTH),
        ("WRAP_REPEAT", Wrap::Repeat as usize),
        ("WRAP_MIRROR", Wrap::Mirror as usize),
    ];
    let mut source = switches(&[
        ("STYLIZED", shading == Shading::Stylized),
        ("HAS_LIGHTS", lighting.lights),
        ("SAMPLES_LOBES", lighting.samples_lobes),
        ("HAS_INDIRECT", lighting.indirect),
    ]);
    source.extend(layers.each().map(|(name, on)| format!("const HAS_{} = {on};\n", name.to_uppercase())));
    source.extend(numbers.map(|(name, value)| format!("const {name} = {value}u;\n")));
    source += &format!("const TABLE_SIZE = {}.0;\n", table::SIZE);
    source.extend(uniforms::layouts().iter().chain([material_block::layout()]).map(uniforms::Layout::wgsl));
    source += match lighting.indirect {
        true => "@group(0) @binding(10) var<storage> film: array<vec4f>;\n",
        false => "var<private> film: array<vec4f, 9>;\n",
    };
    source.extend([
        lustra_material::WGSL,
        INDIRECT_GRIDS,
        include_str!("frame.wgsl"),
        include_str!("lights.wgsl"),
        include_str!("interface.wgsl"),
        include_str!("visibility.wgsl"),
        include_str!("traced_visibility.wgsl"),
        include_str!("shade.wgsl"),
        include_str!("gbuffer.wgsl"),
    ]);
    source
}
