//! A frame of opaque triangles in compute shaders alone. Data-centre cards rasterise and run fragment shaders on a few of
//! their cores, and compute shaders on all.
//!
//! Triangles are culled and rasterised into a buffer of ids, and each draw's material then shades its own pixels: Burns and
//! Hunt 2013, "The Visibility Buffer".

use std::cell::Cell;

use glam::Vec2;
use lustra_material::Quantity;
use lustra_render::Pipeline;
use lustra_scene::{Slot, Topology};

use super::canvas::color_spec;
use super::opaque::GroundShadow;
use crate::context::Context;
use crate::context::targets::Target;
use crate::draws::{Draw, Frustum};
use crate::fixed_state::Blend;
use crate::pass::{
    Atomics, Color, Floats, MeshShader, Packed, Purpose, ScreenShader, Uniform, Vectors, Words, WrittenColor,
    WrittenDepth, WrittenPacked, WrittenQuads, WrittenVectors, WrittenWords, declare_pass,
};
use crate::recorder::{Attachments, Recorder, ViewSlot, covering};
use crate::resources::meshes::Indices;
use crate::uniforms::{DirectionsBlock, DrawBlock};

/// The invocations in a workgroup that takes triangles, and the side of a tile.
const TRIANGLES_A_GROUP: u64 = 64;
const TILE: u32 = 16;
const MAX_GROUPS: u64 = u16::MAX as u64;
const PIXEL_BYTES: u64 = 32;
/// Further large triangles are drawn as small ones are.
const MAX_QUEUED: u64 = 1 << 20;
/// Beyond this the forward pipeline does better, since it culls instances before it looks at their triangles.
const MAX_TRIANGLES: u64 = 1 << 28;
/// Each draw has a pass over the whole picture, so `auto` allows so many draws, and so many times the pixels.
const MAX_DRAWS: u64 = 256;
const MAX_DRAWN_PIXELS: u64 = 1 << 26;
/// A depth map's triangles are sliced until there are about so many invocations.
const MAP_INVOCATIONS: u64 = 1 << 22;

const fn over_ids(purpose: Purpose) -> MeshShader {
    MeshShader { computes: true, ..MeshShader::new(purpose, Blend::None) }
}

declare_pass! {
    SmallDepths<'a>: ScreenShader = ScreenShader::KERNEL, ["triangle.wgsl", "draw_triangles.wgsl", "finds_depths.wgsl", "small.wgsl"],
    reads {
        draw: Uniform<DrawBlock>, indices: Words, positions: Floats, instances: Vectors, samples: Atomics,
        /// The box and the corners of each queued triangle.
        large: WrittenVectors,
        /// How many wanted a place in the queue, and then the id of each.
        large_ids: Atomics,
    }
    writes {}
}

declare_pass! {
    Large<'a>: ScreenShader = ScreenShader::KERNEL, ["triangle.wgsl", "large.wgsl"],
    reads { samples: WrittenQuads, large: Vectors, large_ids: Words }
    writes {}
}

declare_pass! {
    SmallIds<'a>: ScreenShader = ScreenShader::KERNEL, ["triangle.wgsl", "draw_triangles.wgsl", "finds_ids.wgsl", "small.wgsl"],
    reads {
        draw: Uniform<DrawBlock>, indices: Words, positions: Floats, instances: Vectors, samples: Atomics, large: WrittenVectors,
        large_ids: Atomics,
    }
    writes {}
}

declare_pass! {
    GuideOfIds<'a>: MeshShader = over_ids(Purpose::Coverage(&[Slot::Roughness])),
    ["triangle.wgsl", "triangle_point.wgsl", "../guide_texel.wgsl", "guide.wgsl"],
    reads { draw: Uniform<DrawBlock>, indices: Words, instances: Vectors, samples: Words, guide: WrittenPacked }
    writes {}
}

declare_pass! {
    ShadeIds<'a>: MeshShader = over_ids(Purpose::Shading), ["triangle.wgsl", "triangle_point.wgsl", "shade.wgsl"],
    reads {
        draw: Uniform<DrawBlock>, indices: Words, instances: Vectors, samples: Words, sums: WrittenVectors, occlusion_image: Packed,
        backdrop_image: Color,
    }
    writes {}
}

declare_pass! {
    ResolveSums<'a>: ScreenShader = ScreenShader::KERNEL, ["resolve.wgsl"],
    reads { sums: WrittenVectors, floor_shadow: Color, color: WrittenColor }
    writes {}
}

declare_pass! {
    DirectionMaps<'a>: ScreenShader = ScreenShader::KERNEL, ["draw_triangles.wgsl", "direction_maps.wgsl"],
    reads {
        draw: Uniform<DrawBlock>, batch: Uniform<DirectionsBlock>, indices: Words, positions: Floats, instances: Vectors, depths: Atomics,
    }
    writes {}
}

declare_pass! {
    StoreMaps<'a>: ScreenShader = ScreenShader::KERNEL, ["store_maps.wgsl"],
    reads { depths: WrittenWords, atlas: WrittenDepth }
    writes {}
}

pub struct VisibilityBuffer {
    samples: wgpu::Buffer,
    /// The view that it holds.
    drawn: Cell<Option<Frustum>>,
}

fn positions(draw: &Draw) -> &wgpu::Buffer {
    draw.mesh.buffers[0].as_ref().expect("every mesh has positions")
}

fn block<'a>(context: &Context, draw: &'a Draw) -> &'a wgpu::Buffer {
    draw.block.get_or_init(|| {
        let block = DrawBlock {
            first_id: draw.triangles_before as u32 + 1,
            first_instance: draw.chunks[0].instances.start,
            instances: draw.instance_count() as u32,
            triangles: draw.triangle_count() as u32,
            single_sided: draw.single_sided.into(),
            mirrored: draw.mirrored.into(),
            unused: Vec2::ZERO,
        };
        let buffer = context.empty_buffer("draw", wgpu::BufferUsages::UNIFORM, size_of_val(&block) as u64);
        context.gpu.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(&block));
        buffer
    })
}

fn in_view<'a>(recorder: &Recorder<'a>, view: &ViewSlot) -> Vec<&'a Draw> {
    recorder.draws().iter().filter(|draw| view.frustum.touches(draw.bounds)).collect()
}

impl VisibilityBuffer {
    /// `None` if the frame is not to be drawn this way, or cannot be.
    pub fn new(recorder: &mut Recorder, has_wireframe: bool) -> Option<Self> {
        let (frame, draws, instances) = (recorder.frame(), recorder.draws(), recorder.instances());
        let (context, pixels) = (recorder.context(), frame.view.size.as_u64vec2().element_product());
        let is_wanted = match frame.pipeline {
            Pipeline::Auto => {
                context.is_for_data_centres && draws.len() as u64 <= MAX_DRAWS.min(MAX_DRAWN_PIXELS / pixels)
            }
            pipeline => pipeline == Pipeline::Visibility,
        };
        let fits =
            |bytes: u64| bytes <= context.limits.max_storage_buffer_binding_size.min(context.limits.max_buffer_size);
        // Mesa 22.3 takes an anisotropic filter's footprint from neighbouring invocations, whatever gradients it is given.
        let is_software = context.gpu.info().device_type == wgpu::DeviceType::Cpu;
        let misreads = |batch: usize| {
            is_software && frame.stage.batches[batch].material.textures.values().any(|it| it.sampler.is_smooth())
        };
        let is_plain = |&Draw { ref mesh, ref material, batch, .. }: &Draw| {
            let mut buffers = mesh.buffers.iter().flatten().chain([&mesh.indices.buffer]);
            material.key.is_solid()
                && !misreads(batch)
                && mesh.topology == Topology::Triangles
                && buffers.all(|buffer| fits(buffer.size()))
        };
        let can = context.computes
            && context.limits.max_storage_buffers_per_shader_stage >= 12
            && frame.quantity == Quantity::Light
            && !has_wireframe
            && fits(instances.size().max(PIXEL_BYTES * pixels))
            && draws.iter().map(Draw::triangle_count).sum::<u64>() <= MAX_TRIANGLES;
        (is_wanted && can && draws.iter().all(is_plain))
            .then(|| Self { samples: context.storage_buffer("samples", PIXEL_BYTES * pixels), drawn: Cell::new(None) })
    }

    fn rasterize(&self, recorder: &mut Recorder, view: &ViewSlot) {
        if self.drawn.replace(Some(view.frustum)) == Some(view.frustum) {
            return;
        }
        let (draws, instances, samples) = (in_view(recorder, view), recorder.instances(), &self.samples);
        let room = recorder.draws().iter().map(Draw::triangle_count).sum::<u64>().clamp(1, MAX_QUEUED);
        let large = &recorder.context().storage_buffer("large triangles", 64 * room);
        let large_ids = &recorder.context().storage_buffer("their ids", 4 + 4 * room);
        recorder.encoder().clear_buffer(samples, 0, None);
        recorder.encoder().clear_buffer(large_ids, 0, Some(4));
        for finds_ids in [false, true] {
            for &own in &draws {
                let (draw, indices, positions) =
                    (block(recorder.context(), own), &own.mesh.indices.buffer, positions(own));
                let groups = own.triangle_count().div_ceil(TRIANGLES_A_GROUP);
                let groups = [groups.min(MAX_GROUPS) as u32, groups.div_ceil(MAX_GROUPS) as u32, 1];
                match finds_ids {
                    false => recorder.kernel(
                        view,
                        SmallDepths { draw, indices, positions, instances, samples, large, large_ids },
                        groups,
                    ),
                    true => recorder.kernel(
                        view,
                        SmallIds { draw, indices, positions, instances, samples, large, large_ids },
                        groups,
                    ),
                }
            }
            if !finds_ids {
                let [across, down] = recorder.size().map(|side| side.div_ceil(TILE));
                recorder.kernel(view, Large { samples, large, large_ids }, [across, down, 1]);
            }
        }
    }

    /// Puts its surfaces over those of the `guide` of occlusion.
    pub fn add_guides(&self, recorder: &mut Recorder, view: &ViewSlot, guide: &Target) {
        self.rasterize(recorder, view);
        let (instances, samples) = (recorder.instances(), &self.samples);
        for own in in_view(recorder, view) {
            let (draw, indices) = (block(recorder.context(), own), &own.mesh.indices.buffer);
            recorder.material_kernel(
                view,
                GuideOfIds { draw, indices, instances, samples, guide: &guide.view },
                own,
                guide.spec.size,
            );
        }
    }

    /// Replaces `color` with the picture, over the floor's shadow.
    pub fn shade(
        &self,
        recorder: &mut Recorder,
        view: &ViewSlot,
        occlusion_image: Option<&wgpu::TextureView>,
        color: &Target,
    ) {
        self.rasterize(recorder, view);
        let (instances, samples, size) = (recorder.instances(), &self.samples, recorder.size());
        let floor = recorder.frame().ground.map(|_| {
            let (floor, shadow) =
                (recorder.context().target("floor", color_spec(size)), recorder.bind(GroundShadow { occlusion_image }));
            recorder.screen_pass(Attachments::cleared(&[&floor.view], None), view, &shadow, Blend::None);
            floor
        });
        let sums = &recorder.context().storage_buffer("sums", samples.size() / 2);
        for own in in_view(recorder, view) {
            let (draw, indices) = (block(recorder.context(), own), &own.mesh.indices.buffer);
            let inputs = ShadeIds { draw, indices, instances, samples, sums, occlusion_image, backdrop_image: None };
            recorder.material_kernel(view, inputs, own, size);
        }
        let floor_shadow = floor.as_ref().map(|floor| &floor.view);
        recorder.kernel(view, ResolveSums { sums, floor_shadow, color: &color.view }, covering(size));
    }
}

/// Fills `atlas` with a depth map for each of so many directions of `batch`. A draw with one of `occluders` casts with that.
pub fn draw_direction_maps(
    recorder: &mut Recorder,
    view: &ViewSlot,
    (batch, directions): (&wgpu::Buffer, usize),
    occluders: &[Option<Indices>],
    atlas: &Target,
) {
    let (instances, [width, height]) = (recorder.instances(), atlas.spec.size.map(u64::from));
    let depths = &recorder.context().storage_buffer("map depths", 4 * width * height);
    for (own, occluder) in recorder.draws().iter().zip(occluders).filter(|(own, _)| own.casts_shadow) {
        let (draw, Indices { buffer: indices, count }) =
            (block(recorder.context(), own), occluder.as_ref().unwrap_or(&own.mesh.indices));
        let groups = (own.instance_count() * u64::from(count / 3)).div_ceil(TRIANGLES_A_GROUP).clamp(1, MAX_GROUPS);
        let slices = (MAP_INVOCATIONS / (groups * TRIANGLES_A_GROUP * directions as u64)).clamp(1, 64);
        let inputs = DirectionMaps { draw, batch, indices, positions: positions(own), instances, depths };
        recorder.kernel(view, inputs, [groups as u32, directions as u32, slices as u32]);
    }
    recorder.kernel(view, StoreMaps { depths, atlas: &atlas.view }, covering(atlas.spec.size));
}
