//! The entry points of the passes that run either as compute shaders or as fragment shaders.
//!
//! Such a pass defines `texel_at(pixel)`, which gives a vector for one output and a matrix of columns for several.

use crate::pass::{Declaration, PACKED_FORMAT, ScreenShader};

struct Output {
    number: usize,
    storage_format: &'static str,
    vector: &'static str,
    /// Its part of what `texel_at` gives.
    value: String,
}

/// A line of WGSL for each output.
fn each(pass: &Declaration<ScreenShader>, line: impl Fn(Output) -> String) -> String {
    let output = |(number, (_, format)): (usize, &(&str, wgpu::TextureFormat))| {
        let (storage_format, vector) =
            if *format == PACKED_FORMAT { ("rgba32uint", "vec4u") } else { ("rgba16float", "vec4f") };
        let value = if pass.writes.len() == 1 { "texel".to_owned() } else { format!("texel[{number}]") };
        line(Output { number, storage_format, vector, value })
    };
    pass.writes.iter().enumerate().map(output).collect()
}

pub fn fragment_entry(pass: &Declaration<ScreenShader>) -> String {
    let surfaces = pass.reads[0].0;
    let fields =
        each(pass, |Output { number, vector, .. }| format!("@location({number}) output_{number}: {vector},\n"));
    let values = each(pass, |output| output.value + ",");
    format!(
        "struct Outputs {{ {fields} }}
        @fragment
        fn fragment_main(@builtin(position) pixel: vec4f) -> Outputs {{
            if textureLoad({surfaces}, vec2u(pixel.xy), 0).w == 0u {{ discard; }}
            let texel = texel_at(pixel.xy);
            return Outputs({values});
        }}"
    )
}

pub fn compute_entry(pass: &Declaration<ScreenShader>) -> String {
    let surfaces = pass.reads[0].0;
    let bindings = each(pass, |Output { number, storage_format, .. }| {
        format!("@group(2) @binding({number}) var output_{number}: texture_storage_2d<{storage_format}, write>;\n")
    });
    let zeros =
        each(pass, |Output { number, vector, .. }| format!("textureStore(output_{number}, id.xy, {vector}(0));\n"));
    let values = each(pass, |Output { number, value, .. }| format!("textureStore(output_{number}, id.xy, {value});\n"));
    format!(
        "{bindings}
        @compute @workgroup_size(WORKGROUP_SIDE, WORKGROUP_SIDE)
        fn compute_main(@builtin(global_invocation_id) id: vec3u) {{
            if any(id.xy >= textureDimensions({surfaces})) {{ return; }}
            if textureLoad({surfaces}, id.xy, 0).w == 0u {{ {zeros} return; }}
            let texel = texel_at(vec2f(id.xy) + 0.5);
            {values}
        }}"
    )
}
