//! Pipelines, made on first use.

use std::sync::Arc;

use lustra_scene::{AlphaMode, Topology};
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::context::bindings::Group;
use crate::draws::InstanceRecord;
use crate::fixed_state::{Blend, DepthTest, Formats};
use crate::pass::Purpose;
use crate::resources::meshes::STREAMS;
use crate::shader::compute::ComputeShader;
use crate::shader::custom::Program;
use crate::shader::screen::ScreenVariant;
use crate::shader::variant::MeshVariant;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PipelineKey {
    Mesh { variant: MeshVariant, cull: Option<wgpu::Face>, mirrored: bool },
    Screen { variant: ScreenVariant, blend: Blend, depth: DepthTest },
}

impl PipelineKey {
    fn program(&self) -> Option<&Arc<Program>> {
        match self {
            Self::Mesh { variant, .. } => variant.material.as_ref()?.program.as_ref(),
            Self::Screen { .. } => None,
        }
    }
}

#[derive(Default)]
pub struct Pipelines {
    made: FxHashMap<(PipelineKey, Formats, wgpu::BindGroupLayout), wgpu::RenderPipeline>,
    computing: FxHashMap<(ComputeShader, wgpu::BindGroupLayout), wgpu::ComputePipeline>,
}

impl Pipelines {
    /// The shader decides the layouts of `groups` but for the frame's, which has one binding more with indirect light.
    pub fn get(
        &mut self,
        context: &mut Context,
        shader: PipelineKey,
        formats: &Formats,
        groups: &[&Group],
    ) -> &wgpu::RenderPipeline {
        self.made.entry((shader, formats.clone(), groups[0].layout.clone())).or_insert_with_key(
            |(shader, formats, _)| {
                context.statistics.pipelines_created += 1;
                create(&context.gpu.device, shader, formats, groups)
            },
        )
    }

    pub fn compute(
        &mut self,
        context: &mut Context,
        shader: ComputeShader,
        groups: &[&Group],
    ) -> &wgpu::ComputePipeline {
        self.computing.entry((shader, groups[0].layout.clone())).or_insert_with_key(|(shader, _)| {
            context.statistics.pipelines_created += 1;
            let (module, layout) = module_and_layout(&context.gpu.device, shader.source(), groups);
            context.gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("lustra"),
                layout: Some(&layout),
                module: &module,
                entry_point: Some("compute_main"),
                compilation_options: Default::default(),
                cache: None,
            })
        })
    }

    /// Drops the pipelines of custom shaders that are not `alive`.
    pub fn sweep(&mut self, alive: impl Fn(&Program) -> bool) {
        self.made.retain(|(shader, ..), _| shader.program().is_none_or(|program| alive(program)));
    }

    pub fn len(&self) -> usize {
        self.made.len() + self.computing.len()
    }
}

/// What [`PipelineKey`] says of a pipeline's fixed state.
struct FixedState {
    source: String,
    fragment_entry: Option<&'static str>,
    /// One for each vertex buffer, the instances' aside.
    attributes: Vec<[wgpu::VertexAttribute; 1]>,
    primitive: wgpu::PrimitiveState,
    blend: Blend,
    depth: DepthTest,
    alpha_to_coverage: bool,
    writes_color: bool,
    /// In pixels of a triangle's slope, towards the camera.
    slope_bias: f32,
}

/// Vertices snap to 1/256 of a pixel, which tilts a triangle. This covers that for all but slivers.
const SLOPE_BIAS: f32 = 1.0 / 64.0;

fn mesh_state(variant: &MeshVariant, cull: Option<wgpu::Face>, mirrored: bool) -> FixedState {
    use wgpu::CompareFunction::{GreaterEqual, LessEqual};
    let is_prepass = variant.pass.shader.purpose == Purpose::Prepass;
    let blend = variant.pass.shader.blend;
    let masked = variant.material.as_ref().is_some_and(|material| material.alpha_mode == AlphaMode::Mask);
    let attribute =
        |index: usize| [wgpu::VertexAttribute { format: STREAMS[index].1, offset: 0, shader_location: index as u32 }];
    let alpha_to_coverage = masked && variant.multisampled && (blend == Blend::Opaque || is_prepass);
    FixedState {
        source: variant.source(),
        fragment_entry: match (is_prepass, &variant.material) {
            (true, None) => Some("fragment_solid"),
            (true, Some(_)) if alpha_to_coverage => Some("fragment_covering"),
            (_, material) => material.as_ref().map(|_| "fragment_main"),
        },
        attributes: variant.streams.indices().map(attribute).collect(),
        primitive: wgpu::PrimitiveState {
            topology: match variant.pass.shader.purpose {
                Purpose::Wireframe => wgpu::PrimitiveTopology::LineList,
                _ => wgpu::PrimitiveTopology::TriangleList,
            },
            front_face: if mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
            cull_mode: cull.filter(|_| variant.topology == Topology::Triangles),
            ..Default::default()
        },
        blend,
        depth: DepthTest {
            compare: if variant.pass.shader.purpose == Purpose::DepthMap { LessEqual } else { GreaterEqual },
            write: blend != Blend::Over && !variant.is_lifted(),
        },
        alpha_to_coverage,
        writes_color: !is_prepass,
        slope_bias: if variant.is_lifted() { SLOPE_BIAS } else { 0.0 },
    }
}

fn module_and_layout(
    device: &wgpu::Device,
    source: String,
    groups: &[&Group],
) -> (wgpu::ShaderModule, wgpu::PipelineLayout) {
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some("lustra"),
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let layouts: Vec<_> = groups.iter().map(|group| Some(&group.layout)).collect();
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &layouts,
        immediate_size: 0,
    });
    (module, layout)
}

fn create(device: &wgpu::Device, shader: &PipelineKey, formats: &Formats, groups: &[&Group]) -> wgpu::RenderPipeline {
    let state = match *shader {
        PipelineKey::Mesh { ref variant, cull, mirrored } => mesh_state(variant, cull, mirrored),
        PipelineKey::Screen { variant, blend, depth } => FixedState {
            source: variant.source(),
            fragment_entry: Some(variant.pass.shader.entry),
            attributes: Vec::new(),
            primitive: wgpu::PrimitiveState::default(),
            blend,
            depth,
            alpha_to_coverage: false,
            writes_color: true,
            slope_bias: 0.0,
        },
    };
    let (module, layout) = module_and_layout(device, state.source, groups);
    let streams = state.attributes.iter().map(|attributes| wgpu::VertexBufferLayout {
        array_stride: attributes[0].format.size(),
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes,
    });
    let instances = matches!(shader, PipelineKey::Mesh { .. }).then_some(InstanceRecord::LAYOUT);
    let buffers: Vec<_> = instances.into_iter().chain(streams).map(Some).collect();
    let write_mask = if state.writes_color { wgpu::ColorWrites::ALL } else { wgpu::ColorWrites::empty() };
    let target = |&format| Some(wgpu::ColorTargetState { format, blend: state.blend.state(), write_mask });
    let targets: Vec<_> = formats.colors.iter().map(target).collect();
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("lustra"),
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: Some("vertex_main"),
            compilation_options: Default::default(),
            buffers: &buffers,
        },
        primitive: state.primitive,
        depth_stencil: formats.depth.map(|format| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(state.depth.write),
            depth_compare: Some(state.depth.compare),
            stencil: wgpu::StencilState::default(),
            bias: wgpu::DepthBiasState { slope_scale: state.slope_bias, ..Default::default() },
        }),
        multisample: wgpu::MultisampleState {
            count: formats.samples,
            mask: !0,
            alpha_to_coverage_enabled: state.alpha_to_coverage,
        },
        fragment: state.fragment_entry.map(|entry| wgpu::FragmentState {
            module: &module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            targets: &targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}
