//! Records one frame: the means that every pass draws with.

use bytemuck::Pod;
use glam::{Mat4, Vec2};
use lustra_render::Frame;

use crate::GpuError;
use crate::context::Context;
use crate::draws::{Draw, DrawList, Frustum};
use crate::pipelines::{Blend, DepthTest, Formats, Pipelines, Shader};
use crate::probe::Probe;
use crate::resources::bindings::{Binding, Group};
use crate::resources::meshes::Indices;
use crate::resources::targets::Target;
use crate::shader::Lighting;
use crate::shader::screen::{ScreenShader, ScreenVariant};
use crate::shader::variant::{MeshPass, MeshVariant};
use crate::uniforms::ViewBlock;

/// The greatest alignment that a device may ask of a dynamic offset.
const VIEW_STRIDE: usize = 256;
/// Room for the camera's views, the lights' and the environment's.
const MAX_VIEWS: usize = 512;

/// Textures and samplers that stand where a pass has nothing to bind.
#[derive(Clone)]
pub struct Constants {
    /// A `first_input` with no surface.
    pub nothing: wgpu::TextureView,
    /// A layer that lies before every surface.
    pub before_all: wgpu::TextureView,
    pub no_color: wgpu::TextureView,
    pub no_depth: wgpu::TextureView,
    pub smooth: wgpu::Sampler,
    pub nearest: wgpu::Sampler,
    pub comparison: wgpu::Sampler,
}

impl Constants {
    pub fn new(context: &mut Context) -> Self {
        use crate::context::TextureSpec;
        let mut texel = |format, bytes: &[u8]| {
            let (texture, view) = context.texture("placeholder", TextureSpec::data([1, 1], format));
            context.write_texture(&texture, 0, 0, bytes);
            view
        };
        let [nothing, before_all] =
            [0u32, 1].map(|first| texel(wgpu::TextureFormat::Rgba32Uint, bytemuck::bytes_of(&[first, 0, 0, 0])));
        let no_color = texel(wgpu::TextureFormat::Rgba8Unorm, &[0; 4]);
        let no_depth = context.texture("placeholder", TextureSpec::drawn([1, 1], crate::passes::DEPTH_FORMAT)).1;
        let linear = wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        let device = &context.gpu.device;
        Self {
            nothing,
            before_all,
            no_color,
            no_depth,
            smooth: device.create_sampler(&wgpu::SamplerDescriptor {
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..linear.clone()
            }),
            nearest: device.create_sampler(&wgpu::SamplerDescriptor::default()),
            comparison: device
                .create_sampler(&wgpu::SamplerDescriptor { compare: Some(wgpu::CompareFunction::LessEqual), ..linear }),
        }
    }
}

/// A view that has been uploaded.
#[derive(Clone, Copy)]
pub struct ViewSlot {
    pub offset: u32,
    pub frustum: Frustum,
    mirrored: bool,
}

/// What a pass reads of earlier ones, as `first_input`, `second_input` and `color_input`.
#[derive(Clone, Copy, Default)]
pub struct Inputs<'a> {
    pub first: Option<&'a wgpu::TextureView>,
    pub second: Option<&'a wgpu::TextureView>,
    pub color: Option<&'a wgpu::TextureView>,
}

/// What a pass draws into. `None` for a clear value keeps what is there.
#[derive(Clone, Copy, Default)]
pub struct Attachments<'a> {
    pub colors: &'a [&'a wgpu::TextureView],
    pub clear_color: Option<wgpu::Color>,
    pub resolve: Option<&'a wgpu::TextureView>,
    pub depth: Option<&'a wgpu::TextureView>,
    pub clear_depth: bool,
    /// A light's depth grows from 0 to 1 away from it. The camera's is reversed.
    pub is_depth_map: bool,
    pub probe: Option<&'a Probe>,
}

impl<'a> Attachments<'a> {
    /// `colors` cleared to zero, and `depth` to the far plane.
    pub fn cleared(colors: &'a [&'a wgpu::TextureView], depth: Option<&'a Target>) -> Self {
        Self {
            colors,
            clear_color: Some(wgpu::Color::TRANSPARENT),
            depth: depth.map(|depth| &depth.view),
            clear_depth: true,
            ..Self::default()
        }
    }
}

/// An open render pass; it ends when dropped.
pub struct Pass {
    pub raw: wgpu::RenderPass<'static>,
    pub formats: Formats,
}

/// One draw, as a pass wants it.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub draw: &'a Draw,
    pub indices: &'a Indices,
    pub cull: Option<wgpu::Face>,
}

impl<'a> From<&'a Draw> for Item<'a> {
    fn from(draw: &'a Draw) -> Self {
        Self { draw, indices: &draw.mesh.indices, cull: draw.single_sided.then_some(wgpu::Face::Back) }
    }
}

/// A draw that covers the target.
#[derive(Clone, Copy)]
pub struct Screen<'a> {
    pub shader: ScreenShader,
    pub blend: Blend,
    pub depth: DepthTest,
    pub inputs: Inputs<'a>,
    /// Group 2, if the shader has one.
    pub own: &'a [Binding],
}

impl<'a> Screen<'a> {
    pub fn new(shader: ScreenShader, blend: Blend, inputs: Inputs<'a>) -> Self {
        Self { shader, blend, depth: DepthTest::IGNORE, inputs, own: &[] }
    }
}

pub struct Recorder<'a> {
    pub context: &'a mut Context,
    pub pipelines: &'a mut Pipelines,
    pub encoder: &'a mut wgpu::CommandEncoder,
    pub constants: &'a Constants,
    pub frame: &'a Frame,
    pub list: &'a DrawList,
    pub lighting: Lighting,
    /// Group 0, as `frame.wgsl` numbers it.
    pub shared: Vec<Binding>,
    /// Set once it has been worked out.
    pub occlusion: Option<wgpu::TextureView>,
    pub views_used: usize,
    pub wireframe: bool,
    /// Present only when the encoder is our own, and so may be submitted early.
    pub probe: Option<&'a Probe>,
}

impl Recorder<'_> {
    fn upload(&mut self, target: &wgpu::Buffer, offset: usize, bytes: &[u8]) -> Result<(), GpuError> {
        let (staging, from) = self.context.stage(bytes)?;
        self.encoder.copy_buffer_to_buffer(&staging, from, target, offset as u64, bytes.len() as u64);
        Ok(())
    }

    pub fn uniform<T: Pod>(&mut self, name: &'static str, block: &T) -> Result<Binding, GpuError> {
        let buffer = self.context.uniform_buffer(name, size_of::<T>());
        self.upload(&buffer, 0, bytemuck::bytes_of(block))?;
        Ok(Binding::Uniform(buffer))
    }

    pub fn view_buffer(&mut self) -> wgpu::Buffer {
        self.context.uniform_buffer("views", MAX_VIEWS * VIEW_STRIDE)
    }

    /// Each view is a matrix and the jitter in it. They share the picture equally.
    pub fn add_views(&mut self, views: &[(Mat4, Vec2)], mirrored: bool) -> Result<Vec<ViewSlot>, GpuError> {
        let (first, mut bytes) = (self.views_used * VIEW_STRIDE, Vec::new());
        let mut slots = Vec::new();
        for &(clip_from_world, jitter) in views {
            slots.push(ViewSlot {
                offset: (first + bytes.len()) as u32,
                frustum: Frustum::new(clip_from_world),
                mirrored,
            });
            bytes.extend(bytemuck::bytes_of(&ViewBlock {
                clip_from_world,
                jitter,
                weight: 1.0 / views.len() as f32,
                unused: 0.0,
            }));
            bytes.resize(slots.len() * VIEW_STRIDE, 0);
        }
        self.views_used += views.len();
        let buffer = self.view_buffer();
        self.upload(&buffer, first, &bytes)?;
        Ok(slots)
    }

    pub fn begin(&mut self, label: &str, attachments: Attachments) -> Pass {
        let load = attachments.clear_color.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let colors: Vec<_> = attachments
            .colors
            .iter()
            .map(|view| {
                Some(wgpu::RenderPassColorAttachment {
                    view,
                    depth_slice: None,
                    resolve_target: attachments.resolve,
                    ops,
                })
            })
            .collect();
        let depth = attachments.depth.map(|view| {
            let farthest = f32::from(attachments.is_depth_map);
            let load = if attachments.clear_depth { wgpu::LoadOp::Clear(farthest) } else { wgpu::LoadOp::Load };
            wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }
        });
        let formats = Formats {
            colors: attachments.colors.iter().map(|view| view.texture().format()).collect(),
            depth: attachments.depth.map(|view| view.texture().format()),
            samples: attachments.colors.first().map_or(1, |view| view.texture().sample_count()),
        };
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: &colors,
            depth_stencil_attachment: depth,
            occlusion_query_set: attachments.probe.map(|probe| &probe.queries),
            ..Default::default()
        };
        Pass { raw: self.encoder.begin_render_pass(&descriptor).forget_lifetime(), formats }
    }

    /// Groups 0 and 1.
    pub fn shared_groups(&mut self, inputs: Inputs) -> [Group; 2] {
        let or_nothing =
            |input: Option<&wgpu::TextureView>| Binding::Uint(input.unwrap_or(&self.constants.nothing).clone());
        let color = Binding::Color(inputs.color.unwrap_or(&self.constants.no_color).clone());
        let earlier = [or_nothing(self.occlusion.as_ref()), or_nothing(inputs.first), or_nothing(inputs.second), color];
        [self.context.shared_group(&self.shared), self.context.shared_group(&earlier)]
    }

    fn bind_shared(&mut self, pass: &mut Pass, view: &ViewSlot, inputs: Inputs) -> [Group; 2] {
        let groups = self.shared_groups(inputs);
        pass.raw.set_bind_group(0, &groups[0].group, &[view.offset]);
        pass.raw.set_bind_group(1, &groups[1].group, &[]);
        groups
    }

    pub fn draw_screen(&mut self, pass: &mut Pass, view: &ViewSlot, screen: Screen) {
        let [frame, earlier] = self.bind_shared(pass, view, screen.inputs);
        let own = (!screen.own.is_empty()).then(|| self.context.shared_group(screen.own));
        if let Some(own) = &own {
            pass.raw.set_bind_group(2, &own.group, &[]);
        }
        let variant = ScreenVariant::new(screen.shader, self.frame.shading, self.lighting);
        let groups: Vec<&Group> = [&frame, &earlier].into_iter().chain(&own).collect();
        let shader = Shader::Screen { variant, blend: screen.blend, depth: screen.depth };
        pass.raw.set_pipeline(self.pipelines.get(self.context, shader, &pass.formats, &groups));
        pass.raw.draw(0..3, 0..1);
    }

    /// A whole pass of one screen draw.
    pub fn screen_pass(&mut self, attachments: Attachments, view: &ViewSlot, screen: Screen) {
        let mut pass = self.begin("screen", attachments);
        self.draw_screen(&mut pass, view, screen);
    }

    /// Draws what `view` sees of `items`, changing state only where it differs from the draw before.
    pub fn draw_meshes<'d>(
        &mut self,
        pass: &mut Pass,
        view: &ViewSlot,
        kind: MeshPass,
        inputs: Inputs,
        items: impl IntoIterator<Item = impl Into<Item<'d>>>,
    ) {
        let [frame, earlier] = self.bind_shared(pass, view, inputs);
        pass.raw.set_vertex_buffer(0, self.list.instances.slice(..));
        let (mut state, mut streams, mut with_material, mut bound) = (None, Default::default(), false, None);
        for Item { draw, indices, cull } in items.into_iter().map(Into::into) {
            let runs = view.frustum.visible(draw);
            if runs.is_empty() {
                continue;
            }
            let (material, mirrored) = (&*draw.material, draw.mirrored != view.mirrored);
            if state.replace((draw.shader_id, cull, mirrored)) != Some((draw.shader_id, cull, mirrored)) {
                let variant = MeshVariant::new(
                    kind,
                    &material.key,
                    draw.mesh.topology,
                    draw.mesh.streams,
                    self.lighting,
                    pass.formats.samples > 1,
                );
                (streams, with_material) = (variant.streams, variant.material.is_some());
                let own = [&material.group].into_iter().chain(&material.custom_group).filter(|_| with_material);
                let groups: Vec<&Group> = [&frame, &earlier].into_iter().chain(own).collect();
                // With no culling and no material, winding cannot matter.
                let shader = Shader::Mesh { variant, cull, mirrored: mirrored && (cull.is_some() || with_material) };
                pass.raw.set_pipeline(self.pipelines.get(self.context, shader, &pass.formats, &groups));
            }
            if with_material && bound.replace(&material.group.group) != Some(&material.group.group) {
                for (number, own) in (2..).zip([&material.group].into_iter().chain(&material.custom_group)) {
                    pass.raw.set_bind_group(number, &own.group, &[]);
                }
            }
            for (number, buffer) in (1..).zip(streams.indices().filter_map(|index| draw.mesh.buffers[index].as_ref())) {
                pass.raw.set_vertex_buffer(number, buffer.slice(..));
            }
            pass.raw.set_index_buffer(indices.buffer.slice(..), wgpu::IndexFormat::Uint32);
            self.context.statistics.draw_calls += runs.len() as u64;
            for run in runs {
                pass.raw.draw_indexed(0..indices.count, 0, run);
            }
        }
    }

    /// The picture's size.
    pub fn size(&self) -> [u32; 2] {
        self.frame.view.size.into()
    }
}
