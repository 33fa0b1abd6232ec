//! Paints egui's meshes. egui-wgpu would do this, but it is built on wgpu 30.

use std::collections::HashMap;

use egui::epaint::{ClippedPrimitive, ImageData, Primitive, Vertex};
use egui::{Pos2, TextureId, TexturesDelta, Vec2};
use lustra::wgpu31::wgpu;

use crate::ui::PICTURE;

pub struct Painter {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    textures: HashMap<TextureId, wgpu::TextureView>,
}

/// Eight bits a channel in display space, which the painter can sample.
pub fn texture(device: &wgpu::Device, [width, height]: [u32; 2], usage: wgpu::TextureUsages) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("viewer"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
        dimension: wgpu::TextureDimension::D2,
        texture_binding_view_dimension: Some(wgpu::TextureViewDimension::D2),
        mip_level_count: 1,
        sample_count: 1,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

impl Painter {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        let module = device.create_shader_module(wgpu::include_wgsl!("painter.wgsl"));
        let corners = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
        };
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("interface"),
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                buffers: &[Some(corners)],
                compilation_options: Default::default(),
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: Some(if format.has_srgb_suffix() { "into_srgb" } else { "into_plain" }),
                targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
                compilation_options: Default::default(),
            }),
            primitive: Default::default(),
            multisample: Default::default(),
            depth_stencil: None,
            multiview_mask: None,
            cache: None,
        });
        let smooth = wgpu::FilterMode::Linear;
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: smooth,
            min_filter: smooth,
            ..Default::default()
        });
        Self { device: device.clone(), queue: queue.clone(), pipeline, sampler, textures: HashMap::new() }
    }

    pub fn set_textures(&mut self, changes: &mut TexturesDelta) {
        for (id, change) in changes.set.drain().flat_map(|(id, changes)| changes.into_iter().map(move |it| (id, it))) {
            let ImageData::Color(image) = &change.image;
            let [width, height] = image.resolution().map(|side| side as u32);
            if change.is_whole() {
                self.textures.insert(id, texture(&self.device, [width, height], wgpu::TextureUsages::COPY_DST));
            }
            let Some(view) = self.textures.get(&id) else { continue };
            self.write(view, change.pos.unwrap_or_default(), image);
        }
    }

    pub fn write(&self, view: &wgpu::TextureView, corner: [usize; 2], image: &egui::ColorImage) {
        let [[x, y], [width, height]] = [corner, image.resolution()].map(|pair| pair.map(|it| it as u32));
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..view.texture().as_image_copy() },
            image.as_raw(),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    }

    pub fn free_textures(&mut self, changes: &mut TexturesDelta) {
        changes.free.drain().for_each(|id| drop(self.textures.remove(&id)));
    }

    /// Fills `target`, which is `points` in size.
    pub fn paint(
        &self,
        target: &wgpu::Texture,
        points: Vec2,
        primitives: &[ClippedPrimitive],
        picture: Option<&wgpu::TextureView>,
    ) {
        let pixels = Vec2::new(target.width() as f32, target.height() as f32);
        let on_target = |place: Pos2| (place.to_vec2() / points * pixels).round().clamp(Vec2::ZERO, pixels);
        let (mut corners, mut indices, mut draws) = (Vec::new(), Vec::new(), Vec::new());
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let image = if mesh.texture_id == PICTURE { picture } else { self.textures.get(&mesh.texture_id) };
            let first = indices.len() as u32;
            // WebGL2 has no base vertex.
            indices.extend(mesh.indices.iter().map(|index| index + corners.len() as u32));
            corners.extend(mesh.vertices.iter().map(|it| Vertex { pos: (it.pos.to_vec2() / points).to_pos2(), ..*it }));
            let (low, high) = (on_target(clip_rect.min), on_target(clip_rect.max));
            if let Some(image) = image.filter(|_| (high - low).min_elem() > 0.0) {
                draws.push((self.group(image), low, high - low, first..indices.len() as u32));
            }
        }

        let view = target.create_view(&Default::default());
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
        let colors =
            [Some(wgpu::RenderPassColorAttachment { view: &view, ops, depth_slice: None, resolve_target: None })];
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass =
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &colors, ..Default::default() });
        if !indices.is_empty() {
            pass.set_pipeline(&self.pipeline);
            pass.set_vertex_buffer(0, self.buffer(wgpu::BufferUsages::VERTEX, &corners).slice(..));
            pass.set_index_buffer(
                self.buffer(wgpu::BufferUsages::INDEX, &indices).slice(..),
                wgpu::IndexFormat::Uint32,
            );
            for (group, corner, size, range) in draws {
                pass.set_scissor_rect(corner.x as u32, corner.y as u32, size.x as u32, size.y as u32);
                pass.set_bind_group(0, &group, &[]);
                pass.draw_indexed(range, 0, 0..1);
            }
            // On WebGL2, wgpu copies the frame to the canvas through whatever scissor was set last.
            pass.set_scissor_rect(0, 0, target.width(), target.height());
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }

    fn group(&self, image: &wgpu::TextureView) -> wgpu::BindGroup {
        let entries = [
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(image) },
            wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&self.sampler) },
        ];
        let layout = &self.pipeline.get_bind_group_layout(0);
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    fn buffer<T: bytemuck::Pod>(&self, usage: wgpu::BufferUsages, items: &[T]) -> wgpu::Buffer {
        let (size, usage) = (size_of_val(items) as u64, usage | wgpu::BufferUsages::COPY_DST);
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        buffer
    }
}
