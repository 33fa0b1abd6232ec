//! The WGSL of a mesh variant.

use lustra_render::MAX_STROKE_PIXELS;
use lustra_scene::{AlphaMode, Slot, SlotKind, Topology};

use super::custom::glue;
use super::variant::{MaterialKey, MeshVariant, SlotKey};
use super::{QUAD, shading_source, switches};
use crate::pass::Purpose;
use crate::resources::material_block::slot_field;
use crate::resources::meshes::{STREAMS, Streams};

impl MeshVariant {
    pub fn source(&self) -> String {
        let plain = MaterialKey::default();
        let material = self.material.as_ref().unwrap_or(&plain);
        // A custom shader goes first, where its directives must be.
        let mut source = glue(material.program.as_deref()) + &self.switches(material);
        source += &shading_source(material.shading, material.layers, self.lighting);
        source += &vertex_reader(self.streams);
        source += &material_bindings(material);
        let computes = self.pass.shader.computes;
        source += &texel_reader(material, computes);
        source += &if computes {
            vertex_fetcher(self.streams) + &vector_reader()
        } else {
            [QUAD, include_str!("cutout.wgsl")].concat()
        };
        source.extend([
            include_str!("mesh.wgsl"),
            include_str!("slots.wgsl"),
            include_str!("material.wgsl"),
            &self.pass.wgsl(),
        ]);
        source
    }

    fn switches(&self, material: &MaterialKey) -> String {
        let (triangles, normals, tangents) = (
            self.topology == Topology::Triangles,
            self.streams.has(Streams::NORMAL),
            self.streams.has(Streams::TANGENT),
        );
        switches(&[
            ("TRIANGLES", triangles),
            ("LINES", self.topology == Topology::Lines),
            ("STROKED", self.streams.has(Streams::STROKE)),
            ("WIREFRAME", self.pass.shader.purpose == Purpose::Wireframe),
            ("LIFTED", self.is_lifted()),
            ("HAS_NORMALS", normals),
            ("HAS_TANGENTS", tangents),
            ("UNLIT", material.unlit || !(triangles || normals)),
            ("MASKED", material.alpha_mode == AlphaMode::Mask),
            ("BLENDED", material.alpha_mode == AlphaMode::Blend),
            ("MULTISAMPLED", self.multisampled),
            ("CUSTOM", material.program.is_some()),
            ("HAS_COVERAGE_MIPS", material.mask.is_some()),
        ])
    }
}

/// Zeros are spelt out, since naga 31 folds `vec4f(vec2f(), vec2f())` into invalid SPIR-V.
fn vertex_reader(streams: Streams) -> String {
    let field =
        |index: usize| format!("    @location({index}) {}: vec{}f,\n", STREAMS[index].0, STREAMS[index].1.size() / 4);
    let fields: String = streams.indices().map(field).collect();
    let or = |name: &str, absent: &str| {
        if streams.indices().any(|index| STREAMS[index].0 == name) { format!("mesh.{name}") } else { absent.to_owned() }
    };
    let (normal, tangent, color) = (or("normal", "vec3f(0.0)"), or("tangent", "vec4f(0.0)"), or("color", "vec4f(1.0)"));
    let (uv0, uv1, uv23) = (or("uv0", "vec2f(0.0)"), or("uv1", "vec2f(0.0)"), or("uv23", "vec4f(0.0)"));
    let stroke = or("stroke", "vec4f(0.0)");
    format!(
        "struct MeshInput {{\n{fields}}}\n\
         const MAX_STROKE_PIXELS = {MAX_STROKE_PIXELS:?};\n\
         fn read_stroke(mesh: MeshInput) -> vec4f {{ return {stroke}; }}\n\
         fn read_vertex(mesh: MeshInput) -> MeshVertex {{\n    \
         return MeshVertex(mesh.position, {normal}, {tangent}, {color}, vec4f({uv0}, {uv1}), {uv23});\n}}\n"
    )
}

/// The streams as storage buffers, and `fetch_vertex`.
fn vertex_fetcher(streams: Streams) -> String {
    let binding = |(number, index): (usize, usize)| {
        format!("@group(3) @binding({number}) var<storage> {}_stream: array<f32>;\n", STREAMS[index].0)
    };
    let value = |index: usize| {
        let (name, width) = (STREAMS[index].0, STREAMS[index].1.size() / 4);
        let numbers: String = (0..width).map(|at| format!("{name}_stream[{width}u * vertex + {at}u], ")).collect();
        format!("vec{width}f({numbers}), ")
    };
    let (bindings, values): (String, String) =
        (streams.indices().enumerate().map(binding).collect(), streams.indices().map(value).collect());
    format!("{bindings}fn fetch_vertex(vertex: u32) -> MeshInput {{ return MeshInput({values}); }}\n")
}

/// `vector_in` gives the texel of a slot of vectors by its number, and in w whether the slot is filled.
fn vector_reader() -> String {
    let vectors = Slot::ALL.iter().filter(|slot| slot.info().kind == SlotKind::Vector);
    let case = |slot: &Slot| {
        format!(
            "    if slot == {}u {{ return vec4f(texels.{name}, f32(texels.has_{name})); }}\n",
            *slot as u32,
            name = slot.info().name
        )
    };
    format!(
        "fn vector_in(texels: Texels, slot: u32) -> vec4f {{\n{}    return vec4f(0.0);\n}}\n",
        vectors.map(case).collect::<String>()
    )
}

fn material_bindings(material: &MaterialKey) -> String {
    let unit = |(unit, &array): (usize, &bool)| {
        let (kind, texture, sampler) =
            (if array { "texture_2d_array" } else { "texture_2d" }, 2 * unit + 1, 2 * unit + 2);
        format!(
            "@group(2) @binding({texture}) var unit_{unit}: {kind}<f32>;\n@group(2) @binding({sampler}) var unit_sampler_{unit}: sampler;\n"
        )
    };
    let units: String = material.units.iter().enumerate().map(unit).collect();
    format!("@group(2) @binding(0) var<uniform> material: MaterialBlock;\n{units}")
}

fn texel_reader(material: &MaterialKey, computes: bool) -> String {
    let mut body = String::new();
    for &slot in Slot::ALL {
        let (name, block) = (slot.info().name, format!("material.{}", slot_field(slot)));
        let read = format!("{name}_read, {block}.gain, {block}.bias");
        let (kind, value) = match slot.info().kind {
            SlotKind::Color => ("vec4f", format!("color_texel({read})")),
            SlotKind::Vector => ("vec3f", format!("vector_texel({read});\n    texels.has_{name} = true")),
            SlotKind::Scalar(_) => ("f32", format!("scalar_texel({read}, {block}.channel, {block}.is_exponent != 0u)")),
        };
        body += &match material.slots.iter().find(|key| key.slot == slot) {
            Some(key) => format!("{}    texels.{name} = {value};\n", fetch(material, key, &block, computes)),
            None => format!("    texels.{name} = {kind}(1.0);\n"),
        };
    }
    let mask = material.slots.iter().find(|key| Some(key.slot) == material.mask).map_or("0.0, 0.0".to_owned(), |key| {
        let (name, unit, part) = (key.slot.info().name, key.unit, if key.slot == Slot::BaseColor { ".a" } else { "" });
        format!("texels.{name}{part}, minification({name}_uv, textureDimensions(unit_{unit}))")
    });
    format!(
        "fn read_textures(in: Varyings) -> Sampled {{\n    var texels: Texels;\n{body}    return Sampled(texels, {mask});\n}}\n"
    )
}

fn fetch(material: &MaterialKey, key: &SlotKey, block: &str, computes: bool) -> String {
    let (name, unit) = (key.slot.info().name, key.unit);
    let set = ["uv01.xy", "uv01.zw", "uv23.xy", "uv23.zw"][usize::from(key.uv_set)];
    let steps = match computes {
        true => [0, 1].map(|axis| format!("slot_step({block}, corners.steps[{axis}].{set})")),
        false => ["dpdx", "dpdy"].map(|change| format!("{change}({name}_uv)")),
    };
    let steps = steps.map(|step| step + " * frame.texture_footprint").join(", ");
    let read = match key.shared_with {
        Some(earlier) => format!("{}_read", earlier.info().name),
        None if material.units[usize::from(unit)] => {
            format!("sample_layer(unit_{unit}, unit_sampler_{unit}, {block}, {name}_uv, {steps})")
        }
        None if computes => format!("textureSampleGrad(unit_{unit}, unit_sampler_{unit}, {name}_uv, {steps})"),
        None => {
            format!("textureSampleBias(unit_{unit}, unit_sampler_{unit}, {name}_uv, log2(frame.texture_footprint))")
        }
    };
    format!("    let {name}_uv = slot_uv({block}, in.{set});\n    let {name}_read = {read};\n")
}
