//! The compute shaders, and the entry points of the passes that run either as those or as fragment shaders.
//!
//! Such a pass defines `texel_at(pixel)`, which gives a vector for one output and a matrix of columns for several.

use lustra_render::MULTISAMPLES;

use super::screen::ScreenVariant;
use crate::passes::PACKED_FORMAT;

/// The pixels along each side of a workgroup.
pub const WORKGROUP_SIDE: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ComputeShader {
    Resolve { by_depth: bool },
    Surfaces(ScreenVariant),
}

impl ComputeShader {
    pub fn source(self) -> String {
        let rest = match self {
            Self::Resolve { by_depth } => {
                format!("const SAMPLES = {MULTISAMPLES};\nconst BY_DEPTH = {by_depth};\n")
                    + include_str!("../passes/resolve.wgsl")
            }
            Self::Surfaces(variant) => variant.body() + &compute_entry(variant.shader.outputs()),
        };
        format!("const WORKGROUP_SIDE = {WORKGROUP_SIDE};\n{rest}")
    }
}

struct Output {
    number: usize,
    storage_format: &'static str,
    vector: &'static str,
    /// Its part of what `texel_at` gives.
    value: String,
}

/// A line of WGSL for each output.
fn each(formats: &[wgpu::TextureFormat], line: impl Fn(Output) -> String) -> String {
    let output = |(number, format): (usize, &wgpu::TextureFormat)| {
        let (storage_format, vector) =
            if *format == PACKED_FORMAT { ("rgba32uint", "vec4u") } else { ("rgba16float", "vec4f") };
        let value = if formats.len() == 1 { "texel".to_owned() } else { format!("texel[{number}]") };
        line(Output { number, storage_format, vector, value })
    };
    formats.iter().enumerate().map(output).collect()
}

pub fn fragment_entry(formats: &[wgpu::TextureFormat]) -> String {
    let fields =
        each(formats, |Output { number, vector, .. }| format!("@location({number}) output_{number}: {vector},\n"));
    let values = each(formats, |output| output.value + ",");
    format!(
        "struct Outputs {{ {fields} }}
        @fragment
        fn fragment_main(@builtin(position) pixel: vec4f) -> Outputs {{
            if textureLoad(first_input, vec2u(pixel.xy), 0).w == 0u {{ discard; }}
            let texel = texel_at(pixel.xy);
            return Outputs({values});
        }}"
    )
}

fn compute_entry(formats: &[wgpu::TextureFormat]) -> String {
    let bindings = each(formats, |Output { number, storage_format, .. }| {
        format!("@group(3) @binding({number}) var output_{number}: texture_storage_2d<{storage_format}, write>;\n")
    });
    let zeros =
        each(formats, |Output { number, vector, .. }| format!("textureStore(output_{number}, id.xy, {vector}(0));\n"));
    let values =
        each(formats, |Output { number, value, .. }| format!("textureStore(output_{number}, id.xy, {value});\n"));
    format!(
        "{bindings}
        @compute @workgroup_size(WORKGROUP_SIDE, WORKGROUP_SIDE)
        fn compute_main(@builtin(global_invocation_id) id: vec3u) {{
            if any(id.xy >= textureDimensions(first_input)) {{ return; }}
            if textureLoad(first_input, id.xy, 0).w == 0u {{ {zeros} return; }}
            let texel = texel_at(vec2f(id.xy) + 0.5);
            {values}
        }}"
    )
}
