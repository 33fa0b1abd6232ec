//! How the model occludes the environment.
//!
//! The environment is cut into patches, each of which casts a shadow as a directional light does. Unlike
//! screen-space occlusion this sees blockers that the camera does not, knows where the light is, honours masks,
//! and gives a sun in the environment its shadow.

use std::f32::consts::PI;
use std::sync::Arc;

use bytemuck::Zeroable;
use glam::Vec3;
use lustra_material::Shading;
use lustra_render::Frame;
use lustra_render::environment::Direction;
use lustra_render::shadow_view::{ShadowView, focus};

use super::atlas::{Atlas, Grid};
use super::canvas::Canvas;
use super::{DEPTH_FORMAT, PACKED_FORMAT, opaque};
use crate::GpuError;
use crate::context::TextureSpec;
use crate::pipelines::Blend;
use crate::recorder::{Attachments, Inputs, Recorder, Screen, ViewSlot};
use crate::resources::bindings::Binding;
use crate::resources::meshes::Meshes;
use crate::resources::targets::Target;
use crate::shader::screen::ScreenShader;
use crate::shader::variant::MeshPass;
use crate::uniforms::{DirectionBlock, DirectionsBlock, MAPS_IN_ATLAS};

/// What the directions' light sums to, which puts the sums in the middle of a 16-bit float's range.
const TOTAL_FLUX: f32 = 1000.0;

/// Works out the occlusion, and binds it for the passes after.
pub fn draw(
    recorder: &mut Recorder,
    canvas: &Canvas,
    camera: &ViewSlot,
    directions: &[Direction],
    atlas: &mut Atlas,
    meshes: &mut Meshes,
) -> Result<(), GpuError> {
    let frame = recorder.frame;
    let size = recorder.size().map(|side| side.div_ceil(frame.effort.occlusion_stride));
    let guide = draw_guide(recorder, camera, size);
    let from_guide = Inputs { first: Some(&guide.view), ..Inputs::default() };

    let mut sums = [(); 3].map(|()| Binding::Color(recorder.constants.no_color.clone()));
    let grid =
        Grid::new(directions.len().min(MAPS_IN_ATLAS), frame.effort.occlusion_map_size, &recorder.context.limits);
    for (index, batch) in directions.chunks(MAPS_IN_ATLAS).enumerate() {
        let (views, block) = plan_batch(frame, grid, batch, directions.len());
        let maps = atlas.draw(recorder, grid, &views, Some(meshes))?;
        let own = [
            recorder.uniform("directions", &block)?,
            Binding::RawDepth(maps.view.clone()),
            Binding::Nearest(recorder.constants.nearest.clone()),
        ];
        // Each batch adds to the sums of the one before, so two sets of targets take turns.
        let (name, own) = (("occlusion sums", index % 2 * sums.len()), [&own[..], &sums].concat());
        let added = recorder.surface_pass(name, camera, ScreenShader::OcclusionGather, from_guide, &own);
        sums = added.map(|sum| Binding::Color(sum.view.clone()));
    }

    smooth(recorder, camera, from_guide, &sums);
    if frame.effort.gathers_bounce && frame.shading == Shading::Physical {
        // A first picture, in which the blockers' light is only estimated, tells what they really send.
        opaque::draw(recorder, canvas, camera, false);
        let inputs = Inputs { color: Some(&canvas.color(recorder).view), ..from_guide };
        let [bounced] = recorder.surface_pass(("bounce", 0), camera, ScreenShader::Bounce, inputs, &[]);
        smooth(recorder, camera, Inputs { color: Some(&bounced.view), ..from_guide }, &sums);
    }
    Ok(())
}

/// Divides the sums, and blurs the result into the image that shading reads.
fn smooth(recorder: &mut Recorder, camera: &ViewSlot, inputs: Inputs, sums: &[Binding]) {
    recorder.occlusion = None;
    let [raw] = recorder.surface_pass(("occlusion", 0), camera, ScreenShader::OcclusionDivide, inputs, sums);
    let inputs = Inputs { first: Some(&raw.view), ..Inputs::default() };
    let [smooth] = recorder.surface_pass(("occlusion", 1), camera, ScreenShader::OcclusionBlur, inputs, &[]);
    recorder.occlusion = Some(smooth.view.clone());
}

fn draw_guide(recorder: &mut Recorder, camera: &ViewSlot, size: [u32; 2]) -> Arc<Target> {
    let guide = recorder.context.target("guide", TextureSpec::drawn(size, PACKED_FORMAT));
    let depth = recorder.context.target("guide depth", TextureSpec::attachment(size, DEPTH_FORMAT, 1));
    let mut pass = recorder.begin("guide", Attachments::cleared(&[&guide.view], Some(&depth)));
    if recorder.frame.ground.is_some() {
        recorder.draw_screen(&mut pass, camera, Screen::new(ScreenShader::GroundGuide, Blend::None, Inputs::default()));
    }
    let surfaces = recorder.list.draws.iter().filter(|draw| draw.casts_shadow());
    recorder.draw_meshes(&mut pass, camera, MeshPass::Guide, Inputs::default(), surfaces);
    guide
}

fn plan_batch(frame: &Frame, grid: Grid, batch: &[Direction], all: usize) -> (Vec<ShadowView>, DirectionsBlock) {
    let (scene, atlas_size) = (frame.stage.bounds, grid.size().as_vec2());
    let focus = focus(&frame.view, scene);
    let mean = frame.environment.mean.max_element();
    let mut block = DirectionsBlock {
        map_share: grid.map_size as f32 / atlas_size,
        count: batch.len() as u32,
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
