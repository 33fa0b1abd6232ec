//! Every kind of shader is valid and translates for every back end. None of this needs a GPU.

use std::sync::Arc;

use lustra_material::Shading;
use lustra_render::trace::Planes;
use lustra_scene::Layers;
use lustra_scene::{AlphaMode, Factors, Image, Material, Property, Slot, Texture, Topology};
use naga::back::{glsl, hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use rayon::prelude::*;

use super::Lighting;
use super::compute::ComputeShader;
use super::custom::Program;
use super::screen::ScreenVariant;
use super::texture_plan::TexturePlan;
use super::variant::{MaterialKey, MeshVariant};
use crate::pass::ScreenShader;
use crate::passes::{MESH_PASSES, SCREEN_PASSES};
use crate::resources::material_block;
use crate::resources::meshes::Streams;
use crate::{trace, uniforms};

/// What naga writes for some builtins, but GLSL ES 3.00 or desktop GLSL 3.30 does not have.
const NOT_IN_GL: [&str; 11] = [
    "2x16(",
    "packUnorm4x8",
    "packSnorm4x8",
    "bitfield",
    "bitCount",
    "findMSB",
    "findLSB",
    "ldexp",
    "frexp",
    "textureQueryLevels",
    "textureGather",
];

const FULL: Lighting = Lighting { lights: true, samples_lobes: true, indirect: false };

fn parse(source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
}

fn translate(source: &str) {
    let module = parse(source);
    let validated = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    let info = validated.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    spv::write_vec(&module, &info, &spv::Options::default(), None).unwrap();
    let metal = msl::Options { lang_version: (2, 1), fake_missing_bindings: true, ..Default::default() };
    let (_, written) = msl::write_string(&module, &info, &metal, &msl::PipelineOptions::default()).unwrap();
    assert!(written.entry_point_names.iter().all(Result::is_ok));
    let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), hlsl::PipelineOptions::default());
    let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
    assert!(written.entry_point_names.iter().all(Result::is_ok));

    let is_for_gl = module.entry_points.iter().all(|entry| entry.stage != naga::ShaderStage::Compute);
    for entry in module.entry_points.iter().filter(|_| is_for_gl) {
        let options =
            glsl::Options { version: glsl::Version::Embedded { version: 300, is_webgl: true }, ..Default::default() };
        let pipeline =
            glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
        let mut text = String::new();
        let written = glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, Default::default())
            .unwrap()
            .write()
            .unwrap();
        assert!(written.texture_mapping.len() <= 16);
        assert_eq!(NOT_IN_GL.iter().find(|name| text.contains(*name)), None);
    }
}

/// A material with every layer, and another image in every slot.
fn everything() -> Material {
    let mut factors = Factors::default();
    Property::ALL.iter().for_each(|&property| factors.set(property, glam::Vec3::splat(0.5)));
    let texture = |slot: Slot| {
        let image = Image::new(String::new(), 1, 1, vec![[0; 4]]);
        (slot, Texture { uv_set: slot as u8 % 4, ..Texture::new(Arc::new(image)) })
    };
    Material { factors, textures: Slot::ALL.iter().copied().map(texture).collect(), ..Material::default() }
}

fn key_of(material: &Material, shading: Shading, program: Option<Arc<Program>>) -> MaterialKey {
    let plan = TexturePlan::new(material, shading, program.as_ref().map_or(0, |program| program.texture_units()));
    MaterialKey::new(material, shading, &plan, program)
}

const CUSTOM: &str = "
    struct Knobs { gain: f32 }
    @group(0) @binding(0) var<uniform> knobs: Knobs;
    @group(0) @binding(1) var picture: texture_2d<f32>;
    @group(0) @binding(2) var picture_sampler: sampler;
    fn vertex(v: Vertex) -> Vertex { return v; }
    fn surface(f: Fragment, s: Surface) -> Surface { return s; }
    fn color(f: Fragment, s: Surface) -> vec4f { return knobs.gain * textureSample(picture, picture_sampler, f.uv); }";

#[test]
fn mesh_variants_translate() {
    let (program, all_streams) = (Arc::new(Program::new(CUSTOM).unwrap()), Streams(0x7f));
    assert_eq!(key_of(&everything(), Shading::Physical, None).layers, Layers::ALL);
    let mut variants = Vec::new();
    let (computed, drawn): (Vec<_>, Vec<_>) = MESH_PASSES.iter().copied().partition(|pass| pass.shader.computes);
    for pass in computed {
        let key = key_of(&everything(), Shading::Physical, None);
        translate(
            &ComputeShader::Mesh(MeshVariant::new(pass, &key, Topology::Triangles, all_streams, FULL, false)).source(),
        );
    }
    for pass in drawn {
        for (shading, alpha_mode, topology) in [
            (Shading::Physical, AlphaMode::Opaque, Topology::Triangles),
            (Shading::Physical, AlphaMode::Mask, Topology::Lines),
            (Shading::Stylized, AlphaMode::Mask, Topology::Triangles),
            (Shading::Stylized, AlphaMode::Blend, Topology::Points),
        ] {
            let (plain, full) =
                (Material { alpha_mode, ..Material::default() }, Material { alpha_mode, ..everything() });
            variants.push(MeshVariant::new(
                pass,
                &key_of(&plain, shading, None),
                topology,
                if topology == Topology::Triangles {
                    Streams::POSITION
                } else {
                    Streams::POSITION.with(Streams::STROKE)
                },
                Lighting::default(),
                false,
            ));
            for program in [None, Some(program.clone())] {
                variants.push(MeshVariant::new(
                    pass,
                    &key_of(&full, shading, program),
                    Topology::Triangles,
                    all_streams,
                    FULL,
                    true,
                ));
            }
        }
    }
    variants.par_iter().for_each(|variant| translate(&variant.source()));
}

#[test]
fn screen_variants_translate() {
    SCREEN_PASSES.par_iter().for_each(|&shader| {
        if shader.shader.entry == ScreenShader::KERNEL.entry {
            return translate(&ComputeShader::Kernel(ScreenVariant::new(shader, Shading::Physical, FULL)).source());
        }
        translate(&ScreenVariant::new(shader, Shading::Physical, FULL).source());
        translate(&ScreenVariant::new(shader, Shading::Stylized, Lighting::default()).source());
        if shader.shader.per_surface {
            translate(&ComputeShader::Surfaces(ScreenVariant::new(shader, Shading::Physical, FULL)).source());
        }
    });
    translate(&ComputeShader::Resolve { by_depth: true }.source());
}

#[test]
fn the_path_tracer_and_the_denoiser_translate() {
    use trace::shader::Job;
    let rest = ["maps", "see_through", "bulbs", "lamps", "emitters", "several_solids", "instances"];
    let picture = |on| (on, Job::Picture(Planes { guides: on, floor: on }));
    [picture(true), picture(false), (true, Job::Occlusion), (true, Job::IndirectLight)].par_iter().for_each(
        |&(on, job)| {
            let switches = Layers::NAMES.iter().chain(&rest).map(|&name| (name, on)).collect();
            translate(&trace::shader::Variant { switches, job, stack_depth: 64 }.source());
        },
    );
    translate(&trace::shader::denoiser_source());
}

#[test]
fn uniform_offsets_and_sizes_are_those_of_naga() {
    let fixed: Vec<_> = uniforms::layouts().into_iter().chain(trace::records::layouts()).collect();
    let layouts: Vec<_> = fixed.iter().chain([material_block::layout()]).collect();
    let module = parse(&layouts.iter().map(|layout| layout.wgsl()).collect::<String>());
    for layout in layouts {
        let (_, declared) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(layout.name)).unwrap();
        let naga::TypeInner::Struct { members, span } = &declared.inner else { panic!("{} is no struct", layout.name) };
        let offsets: Vec<_> =
            members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize)).collect();
        assert_eq!(offsets, layout.fields.iter().map(|(name, _, offset)| (name.clone(), *offset)).collect::<Vec<_>>());
        assert_eq!(*span as usize, layout.size, "{}", layout.name);
        assert!(layout.size.is_multiple_of(16) && layout.size <= 16 * 1024, "{} does not suit WebGL2", layout.name);
    }
}

#[test]
fn a_material_binds_only_the_textures_that_it_uses() {
    let units = |material: &Material, shading| key_of(material, shading, None).units;
    assert_eq!(units(&everything(), Shading::Physical), [false, false, false, false, false, false, true, true]);
    assert_eq!(units(&everything(), Shading::Stylized).len(), 4);
    assert_eq!(units(&Material { unlit: true, ..everything() }, Shading::Physical).len(), 1);
    let shared = everything().textures[&Slot::Roughness].clone();
    let packed = Material {
        textures: [Slot::Roughness, Slot::Metallic, Slot::Occlusion].map(|slot| (slot, shared.clone())).into(),
        ..Material::default()
    };
    assert_eq!(units(&packed, Shading::Physical).len(), 1);
}
