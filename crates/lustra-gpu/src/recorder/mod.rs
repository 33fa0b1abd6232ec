//! Records one frame: the means that every pass draws with.

mod compute;

use std::sync::Arc;

use bytemuck::Pod;
pub use compute::covering;
use glam::{Mat4, Vec2};
use lustra_render::Frame;

use crate::GpuError;
use crate::context::bindings::{Binding, Group};
use crate::context::targets::Target;
use crate::context::{Context, TextureSpec};
use crate::draws::{Draw, DrawList, Frustum};
use crate::fixed_state::{Blend, DepthTest, Formats};
use crate::pass::{Bound, Declaration, Inputs, MeshShader, ScreenShader};
use crate::pipelines::{PipelineKey, Pipelines};
use crate::probe::Probe;
use crate::resources::meshes::Indices;
use crate::resources::placeholders::Placeholders;
use crate::shader::Lighting;
use crate::shader::screen::ScreenVariant;
use crate::shader::variant::MeshVariant;
use crate::uniforms::ViewBlock;

/// The greatest alignment that a device may ask of a dynamic offset.
const VIEW_STRIDE: usize = 256;
/// Room for the camera's views, the lights' and the environment's, which a floor under glass has again.
const MAX_VIEWS: usize = 768;

/// A view that has been uploaded.
#[derive(Clone, Copy)]
pub struct ViewSlot {
    pub offset: u32,
    pub frustum: Frustum,
    mirrored: bool,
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
pub struct DrawItem<'a> {
    pub draw: &'a Draw,
    pub indices: &'a Indices,
    pub cull: Option<wgpu::Face>,
}

impl<'a> From<&'a Draw> for DrawItem<'a> {
    fn from(draw: &'a Draw) -> Self {
        Self { draw, indices: &draw.mesh.indices, cull: draw.single_sided.then_some(wgpu::Face::Back) }
    }
}

/// What every pass reads, by its names in `frame.wgsl`.
pub struct FrameInputs {
    pub frame: wgpu::Buffer,
    pub shadow_maps: wgpu::Buffer,
    pub environment_atlas: wgpu::TextureView,
    pub albedo_table: wgpu::TextureView,
    pub light_table: wgpu::TextureView,
    pub shadow_atlas: wgpu::TextureView,
    pub film: Option<wgpu::Buffer>,
    pub lighting: Lighting,
}

/// What a renderer keeps for recording.
pub struct Equipment {
    pub context: Context,
    pub pipelines: Pipelines,
    placeholders: Placeholders,
    probe: Option<Probe>,
}

impl Equipment {
    pub fn new(mut context: Context) -> Self {
        let (placeholders, probe) = (Placeholders::new(&mut context), Probe::new(&context));
        Self { context, pipelines: Pipelines::default(), placeholders, probe }
    }

    /// Only an encoder that `is_own` may be submitted early, to learn what a pass drew.
    pub fn recorder<'a>(
        &'a mut self,
        encoder: &'a mut wgpu::CommandEncoder,
        is_own: bool,
        frame: &'a Frame,
        list: &'a DrawList,
    ) -> Recorder<'a> {
        let Self { context, pipelines, placeholders, probe } = self;
        let (probe, lighting) = (probe.as_ref().filter(|_| is_own), Lighting::default());
        Recorder {
            context,
            pipelines,
            encoder,
            placeholders,
            frame,
            list,
            lighting,
            frame_group: None,
            views_used: 0,
            probe,
        }
    }
}

pub struct Recorder<'a> {
    context: &'a mut Context,
    pipelines: &'a mut Pipelines,
    encoder: &'a mut wgpu::CommandEncoder,
    placeholders: &'a Placeholders,
    frame: &'a Frame,
    list: &'a DrawList,
    lighting: Lighting,
    frame_group: Option<Group>,
    views_used: usize,
    probe: Option<&'a Probe>,
}

impl<'a> Recorder<'a> {
    pub fn frame(&self) -> &'a Frame {
        self.frame
    }

    pub fn draws(&self) -> &'a [Draw] {
        &self.list.draws
    }

    pub fn instances(&self) -> &'a wgpu::Buffer {
        &self.list.instances
    }

    pub fn placeholders(&self) -> &'a Placeholders {
        self.placeholders
    }

    pub fn has_indirect_light(&self) -> bool {
        self.lighting.indirect
    }

    pub fn probe(&self) -> Option<&'a Probe> {
        self.probe
    }

    /// For making resources.
    pub fn context(&mut self) -> &mut Context {
        self.context
    }

    /// For copies.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.encoder
    }

    /// Whether the last pass with the probe may have drawn anything.
    pub fn may_have_drawn(&mut self) -> Result<bool, GpuError> {
        self.probe.map_or(Ok(true), |probe| probe.anything_drawn(self.context, self.encoder))
    }

    /// It must come before any draw.
    pub fn bind_frame(&mut self, inputs: &FrameInputs) {
        let bindings = [
            Binding::Uniform(inputs.frame.clone()),
            Binding::View(self.view_buffer()),
            Binding::Uniform(inputs.shadow_maps.clone()),
            Binding::Sampler(self.placeholders.smooth.clone()),
            Binding::Color(inputs.environment_atlas.clone()),
            Binding::Color(inputs.albedo_table.clone()),
            Binding::Uint(inputs.light_table.clone()),
            Binding::Depth(inputs.shadow_atlas.clone()),
            Binding::Comparison(self.placeholders.comparison.clone()),
            // No shader reads this. Lavapipe 22.3 overruns a table and crashes when a branch depends on a pipeline's
            // fourth uniform buffer, so that place is kept from the material.
            Binding::Uniform(self.context.uniform_buffer("fourth", 16)),
        ];
        let bindings = Vec::from_iter(bindings.into_iter().chain(inputs.film.clone().map(Binding::Lighting)));
        (self.frame_group, self.lighting) = (Some(self.context.shared_group(&bindings)), inputs.lighting);
    }

    /// A pass with what it reads.
    pub fn bind<I: Inputs>(&mut self, inputs: I) -> Bound<I::Shader> {
        Bound { declaration: I::DECLARATION, group: self.context.shared_group(&inputs.bindings(self.placeholders)) }
    }

    /// The targets that `pass` writes. Each `turn` has its own.
    pub fn outputs<S, const COUNT: usize>(
        &mut self,
        pass: &Bound<S>,
        size: [u32; 2],
        turn: usize,
    ) -> [Arc<Target>; COUNT] {
        self.targets(pass.declaration, turn, |_, format| TextureSpec::drawn(size, format))
    }

    fn targets<S, const COUNT: usize>(
        &mut self,
        pass: &Declaration<S>,
        turn: usize,
        spec: impl Fn(&Context, wgpu::TextureFormat) -> TextureSpec,
    ) -> [Arc<Target>; COUNT] {
        std::array::from_fn(|index| {
            let (name, format) = pass.writes[index];
            self.context.nth_target(name, turn, spec(self.context, format))
        })
    }

    /// Its length is a multiple of 16.
    pub fn upload(&mut self, target: &wgpu::Buffer, offset: usize, bytes: &[u8]) -> Result<(), GpuError> {
        let (staging, from) = self.context.stage(bytes)?;
        self.encoder.copy_buffer_to_buffer(&staging, from, target, offset as u64, bytes.len() as u64);
        Ok(())
    }

    pub fn uniform<T: Pod>(&mut self, name: &'static str, block: &T) -> Result<wgpu::Buffer, GpuError> {
        let buffer = self.context.uniform_buffer(name, size_of::<T>());
        self.upload(&buffer, 0, bytemuck::bytes_of(block))?;
        Ok(buffer)
    }

    fn view_buffer(&mut self) -> wgpu::Buffer {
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

    fn frame_group(&self) -> Group {
        self.frame_group.clone().expect("the frame is bound before any draw")
    }

    /// Sets groups 0 and 1, and gives the first.
    fn set_groups<S>(&self, pass: &mut Pass, view: &ViewSlot, bound: &Bound<S>) -> Group {
        let (frame, Declaration { name, writes, .. }) = (self.frame_group(), bound.declaration);
        debug_assert!(writes.iter().zip(&pass.formats.colors).all(|(due, given)| due.1 == *given), "targets of {name}");
        pass.raw.set_bind_group(0, &frame.group, &[view.offset]);
        pass.raw.set_bind_group(1, &bound.group.group, &[]);
        frame
    }

    /// A draw that covers the target.
    pub fn draw_screen(
        &mut self,
        pass: &mut Pass,
        view: &ViewSlot,
        screen: &Bound<ScreenShader>,
        blend: Blend,
        depth: DepthTest,
    ) {
        let frame = self.set_groups(pass, view, screen);
        let variant = ScreenVariant::new(screen.declaration, self.frame.shading, self.lighting);
        let shader = PipelineKey::Screen { variant, blend, depth };
        pass.raw.set_pipeline(self.pipelines.get(self.context, shader, &pass.formats, &[&frame, &screen.group]));
        pass.raw.draw(0..3, 0..1);
    }

    /// A whole pass of one screen draw.
    pub fn screen_pass(
        &mut self,
        attachments: Attachments,
        view: &ViewSlot,
        screen: &Bound<ScreenShader>,
        blend: Blend,
    ) {
        let mut pass = self.begin(screen.declaration.name, attachments);
        self.draw_screen(&mut pass, view, screen, blend, DepthTest::IGNORE);
    }

    /// Draws what `view` sees of `items`, changing state only where it differs from the draw before.
    pub fn draw_meshes<'d>(
        &mut self,
        pass: &mut Pass,
        view: &ViewSlot,
        kind: &Bound<MeshShader>,
        items: impl IntoIterator<Item = impl Into<DrawItem<'d>>>,
    ) {
        let frame = self.set_groups(pass, view, kind);
        pass.raw.set_vertex_buffer(0, self.list.instances.slice(..));
        let (mut state, mut streams, mut with_material, mut bound) = (None, Default::default(), false, None);
        for DrawItem { draw, indices, cull } in items.into_iter().map(Into::into) {
            let runs = view.frustum.visible(draw);
            if runs.is_empty() {
                continue;
            }
            let (material, mirrored) = (&*draw.material, draw.mirrored != view.mirrored);
            if state.replace((draw.shader_id, cull, mirrored)) != Some((draw.shader_id, cull, mirrored)) {
                let variant = MeshVariant::new(
                    kind.declaration,
                    &material.key,
                    draw.mesh.topology,
                    draw.mesh.streams,
                    self.lighting,
                    pass.formats.samples > 1,
                );
                (streams, with_material) = (variant.streams, variant.material.is_some());
                let own = [&material.group].into_iter().chain(&material.custom_group).filter(|_| with_material);
                let groups: Vec<&Group> = [&frame, &kind.group].into_iter().chain(own).collect();
                // With no culling and no material, winding cannot matter.
                let shader =
                    PipelineKey::Mesh { variant, cull, mirrored: mirrored && (cull.is_some() || with_material) };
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
