//! How the model occludes the environment.
//!
//! The environment is cut into patches, each of which casts a shadow as a directional light does. Unlike
//! screen-space occlusion this sees blockers that the camera does not, knows where the light is, honours masks,
//! and gives a sun in the environment its shadow.

use std::f32::consts::PI;
use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{UVec2, Vec3};
use lustra_material::Shading;
use lustra_render::Frame;
use lustra_render::environment::Direction;
use lustra_render::shadow_view::{ShadowView, focus};

use super::atlas::{Atlas, Grid};
use super::canvas::Canvas;
use super::opaque;
use crate::GpuError;
use crate::context::TextureSpec;
use crate::context::targets::Target;
use crate::fixed_state::{Blend, DepthTest};
use crate::pass::{
    COLOR_FORMAT, Color, DEPTH_FORMAT, MeshShader, Nearest, PACKED_FORMAT, Packed, Purpose, RawDepth, ScreenShader,
    Uniform, declare_pass,
};
use crate::recorder::{Attachments, Recorder, ViewSlot};
use crate::resources::meshes::Meshes;
use crate::uniforms::{DirectionBlock, DirectionsBlock, MAPS_IN_ATLAS};

/// What the directions' light sums to, which puts the sums in the middle of a 16-bit float's range.
const TOTAL_FLUX: f32 = 1000.0;

declare_pass! {
    Guide: MeshShader = MeshShader::new(Purpose::Coverage(&[lustra_scene::Slot::Roughness]), Blend::None), ["guide_texel.wgsl", "guide.wgsl"],
    reads {}
    writes { guide: PACKED_FORMAT }
}

declare_pass! {
    GroundGuide: ScreenShader = ScreenShader::PLAIN, ["ground.wgsl", "ground_guide.wgsl"],
    reads {}
    writes { guide: PACKED_FORMAT }
}

declare_pass! {
    Gather<'a>: ScreenShader = ScreenShader::PER_SURFACE, ["occlusion_gather.wgsl"],
    reads {
        guide_image: Packed,
        batch: Uniform<DirectionsBlock>,
        direction_maps: RawDepth,
        nearest_sampler: Nearest,
        /// Of the batches before: the light that arrives, in RGB over the cosine lobe and in alpha over the specular one.
        arriving_sums: Color,
        /// The same with nothing in the way.
        possible_sums: Color,
        /// The open part of the cosine lobe, and the whole of it.
        open_sums: Color,
    }
    writes { arriving_sums: COLOR_FORMAT, possible_sums: COLOR_FORMAT, open_sums: COLOR_FORMAT }
}

declare_pass! {
    Divide<'a>: ScreenShader = ScreenShader::PER_SURFACE, ["occlusion_divide.wgsl"],
    reads { guide_image: Packed, arriving_sums: Color, possible_sums: Color, open_sums: Color, bounced_light: Color }
    writes { raw_occlusion: PACKED_FORMAT }
}

declare_pass! {
    Blur<'a>: ScreenShader = ScreenShader::PER_SURFACE, ["occlusion_blur.wgsl"],
    reads { raw_occlusion: Packed }
    writes { occlusion_image: PACKED_FORMAT }
}

declare_pass! {
    Bounce<'a>: ScreenShader = ScreenShader::PER_SURFACE, ["bounce.wgsl"],
    reads { guide_image: Packed, picture: Color }
    writes { bounced_light: COLOR_FORMAT }
}

/// Gives the `occlusion_image` that shading reads.
pub fn draw(
    recorder: &mut Recorder,
    canvas: &Canvas,
    camera: &ViewSlot,
    directions: &[Direction],
    atlases: &mut [Atlas; 2],
    meshes: &mut Meshes,
) -> Result<Arc<Target>, GpuError> {
    let frame = recorder.frame();
    let size = recorder.size().map(|side| side.div_ceil(frame.effort.occlusion_stride));
    let guide = draw_guide(recorder, canvas, camera, size);
    let (guide_image, mut sums) = (Some(&guide.view), None);
    let grid =
        Grid::new(directions.len().min(MAPS_IN_ATLAS), frame.effort.occlusion_map_size, &recorder.context().limits);
    // Whether the model and the floor take their shadows from each atlas.
    let (model, floor) = (UVec2::X * u32::from(!recorder.has_indirect_light()), UVec2::Y);
    let receivers = if frame.has_glass_over_floor() { [model, floor] } else { [model + floor, UVec2::ZERO] };
    let kinds = (0..2).filter(|&kind| receivers[kind] != UVec2::ZERO);
    let batches = kinds.flat_map(|kind| directions.chunks(MAPS_IN_ATLAS).map(move |batch| (kind, batch)));
    for (index, (kind, batch)) in batches.enumerate() {
        let (views, block) = plan_batch(frame, grid, batch, directions.len());
        let (atlas, block) = (&mut atlases[kind], DirectionsBlock { receivers: receivers[kind], ..block });
        let (batch, nearest_sampler) = (&recorder.uniform("directions", &block)?, &recorder.placeholders().nearest);
        let maps = match canvas.visibility {
            Some(_) => atlas.compute(recorder, camera, grid, &views, batch, meshes)?,
            None => atlas.draw(recorder, grid, &views, Some(meshes))?,
        };
        let [arriving_sums, possible_sums, open_sums] = views_of(&sums);
        let direction_maps = &maps.view;
        let gather =
            Gather { guide_image, batch, direction_maps, nearest_sampler, arriving_sums, possible_sums, open_sums };
        // Each batch adds to the sums of the one before, so two sets of targets take turns.
        sums = Some(recorder.surface_pass(camera, gather, size, index % 2));
    }

    let [arriving_sums, possible_sums, open_sums] = views_of(&sums);
    let divide = Divide { guide_image, arriving_sums, possible_sums, open_sums, bounced_light: None };
    let occlusion = smooth(recorder, camera, divide, size);
    if !frame.effort.gathers_bounce || frame.shading != Shading::Physical || recorder.has_indirect_light() {
        return Ok(occlusion);
    }
    // A first picture, in which the blockers' light is only estimated, tells what they really send.
    opaque::draw(recorder, canvas, camera, Some(&occlusion.view), false);
    let bounce = Bounce { guide_image, picture: Some(&canvas.color(recorder).view) };
    let [bounced] = recorder.surface_pass(camera, bounce, size, 0);
    Ok(smooth(recorder, camera, Divide { bounced_light: Some(&bounced.view), ..divide }, size))
}

fn views_of(sums: &Option<[Arc<Target>; 3]>) -> [Option<&wgpu::TextureView>; 3] {
    [0, 1, 2].map(|index| sums.as_ref().map(|sums| &sums[index].view))
}

fn smooth(recorder: &mut Recorder, camera: &ViewSlot, divide: Divide, size: [u32; 2]) -> Arc<Target> {
    let [raw] = recorder.surface_pass(camera, divide, size, 0);
    let [smooth] = recorder.surface_pass(camera, Blur { raw_occlusion: Some(&raw.view) }, size, 0);
    smooth
}

fn draw_guide(recorder: &mut Recorder, canvas: &Canvas, camera: &ViewSlot, size: [u32; 2]) -> Arc<Target> {
    let (meshes, ground, context) = (recorder.bind(Guide {}), recorder.bind(GroundGuide {}), recorder.context());
    let guide = context.target("guide", context.computable(TextureSpec::drawn(size, PACKED_FORMAT)));
    let depth = canvas
        .visibility
        .is_none()
        .then(|| context.target("guide depth", TextureSpec::attachment(size, DEPTH_FORMAT, 1)));
    let mut pass = recorder.begin("guide", Attachments::cleared(&[&guide.view], depth.as_deref()));
    if recorder.frame().ground.is_some() {
        recorder.draw_screen(&mut pass, camera, &ground, Blend::None, DepthTest::IGNORE);
    }
    if let Some(visibility) = &canvas.visibility {
        drop(pass);
        visibility.add_guides(recorder, camera, &guide);
    } else {
        let surfaces = recorder.draws().iter().filter(|draw| draw.has_triangles());
        recorder.draw_meshes(&mut pass, camera, &meshes, surfaces);
    }
    guide
}

fn plan_batch(frame: &Frame, grid: Grid, batch: &[Direction], all: usize) -> (Vec<ShadowView>, DirectionsBlock) {
    let (scene, atlas_size) = (frame.stage.bounds, grid.size().as_vec2());
    let focus = focus(&frame.view, scene);
    let mean = frame.environment.mean.max_element();
    let mut block = DirectionsBlock {
        map_share: grid.map_size as f32 / atlas_size,
        count: batch.len() as u32,
        map_size: grid.map_size as f32,
        least_lobe_width: 2.0 / all as f32,
        ..DirectionsBlock::zeroed()
    };
    let mut views = Vec::new();
    for (index, (entry, direction)) in block.directions.iter_mut().zip(batch).enumerate() {
        let toward = frame.environment_from_world.transpose() * direction.toward;
        let view = ShadowView::parallel(-toward, focus, scene, grid.map_size);
        *entry = DirectionBlock {
            clip_from_world: view.clip_from_world,
            toward,
            texel: view.texel,
            // The small term keeps a colour that the environment lacks from dividing 0 by 0.
            flux: (direction.flux / mean + Vec3::splat(1e-4 * direction.area)) * TOTAL_FLUX / (4.0 * PI),
            area: direction.area,
            origin: grid.origin(index) / atlas_size,
            depth_range: 1.0 / view.clip_from_world.row(2).truncate().length(),
            spread: direction.spread,
        };
        views.push(view);
    }
    (views, block)
}
