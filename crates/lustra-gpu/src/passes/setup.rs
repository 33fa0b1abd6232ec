//! Fills the bindings that every pass shares.

use glam::{Mat4, UVec2, Vec2};
use lustra_material::Shading;
use lustra_render::{COPLANAR, Frame, MULTISAMPLES, Shortfall, lights};

use super::atlas::Atlas;
use super::shadows::ShadowPlan;
use crate::GpuError;
use crate::context::{PACKED_FORMAT, TextureSpec};
use crate::lights::{LightTable, MAX_LIGHTS, TABLE_WIDTH, slices_per_octave};
use crate::recorder::{FrameInputs, Recorder};
use crate::resources::environment::{EnvironmentImage, Environments};
use crate::shader::Lighting;
use crate::uniforms::FrameBlock;

/// Binds the frame with its lights and the `film` of its indirect light, and draws the lights' shadows.
pub fn light(
    recorder: &mut Recorder,
    environments: &mut Environments,
    maps: &mut Atlas,
    film: Option<wgpu::Buffer>,
) -> Result<(), GpuError> {
    let mut lights = lights::ranked(recorder.frame());
    let left_out = lights.len().saturating_sub(MAX_LIGHTS);
    lights.truncate(MAX_LIGHTS);
    let shadows = ShadowPlan::new(recorder.frame(), &lights, &recorder.context().limits);
    let unshadowed = shadows.unshadowed(&lights);
    let shortfalls = [
        (left_out > 0).then_some(Shortfall::Lights { left_out, most: MAX_LIGHTS }),
        (unshadowed > 0).then_some(Shortfall::Shadows(unshadowed)),
    ];
    recorder.context().statistics.shortfalls.extend(shortfalls.into_iter().flatten());
    let inputs = frame_inputs(recorder, environments, &lights, &shadows, film)?;
    recorder.bind_frame(&inputs);
    if let Some(shadow_atlas) = shadows.draw(recorder, maps)? {
        recorder.bind_frame(&FrameInputs { shadow_atlas, ..inputs });
    }
    Ok(())
}

fn frame_inputs(
    recorder: &mut Recorder,
    environments: &mut Environments,
    lights: &[lustra_scene::PlacedLight],
    shadows: &ShadowPlan,
    film: Option<wgpu::Buffer>,
) -> Result<FrameInputs, GpuError> {
    let frame = recorder.frame();
    let table = LightTable::new(frame, lights, &shadows.maps_of_light);
    let atlas = environments.texture(recorder.context(), &frame.environment, EnvironmentImage::Atlas);
    let mut block = frame_block(frame, &table);
    block.environment_scale *= atlas.scale;
    if recorder.context().gpu.info().backend == wgpu::Backend::Gl {
        // GL takes depth through a range of −1 to 1, which leaves it even steps of this size.
        block.lift.y = f32::EPSILON;
    }
    if let Some((sky, intensity)) = &frame.sky {
        block.sky_scale =
            intensity * frame.exposure * environments.texture(recorder.context(), sky, EnvironmentImage::Source).scale;
    }
    let placeholders = recorder.placeholders();
    let samples_lobes = frame.effort.lobe_samples > 1 && frame.shading == Shading::Physical;
    Ok(FrameInputs {
        frame: recorder.uniform("frame", &block)?,
        shadow_maps: recorder.uniform("shadow maps", &shadows.block())?,
        environment_atlas: atlas.view,
        albedo_table: environments.albedo_table(recorder.context()),
        light_table: if lights.is_empty() { placeholders.nothing.clone() } else { upload_table(recorder, &table)? },
        shadow_atlas: placeholders.no_depth.clone(),
        lighting: Lighting { lights: !lights.is_empty(), samples_lobes, indirect: film.is_some() },
        film,
    })
}

fn upload_table(recorder: &mut Recorder, table: &LightTable) -> Result<wgpu::TextureView, GpuError> {
    let size = [TABLE_WIDTH as u32, (table.texels.len() / TABLE_WIDTH) as u32];
    let target = recorder.context().target("lights", TextureSpec::data(size, PACKED_FORMAT));
    let (buffer, offset) = recorder.context().stage(bytemuck::cast_slice(&table.texels))?;
    let layout = wgpu::TexelCopyBufferLayout { offset, bytes_per_row: Some(16 * size[0]), rows_per_image: None };
    recorder.encoder().copy_buffer_to_texture(
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        target.texture.as_image_copy(),
        target.texture.size(),
    );
    Ok(target.view.clone())
}

fn frame_block(frame: &Frame, table: &LightTable) -> FrameBlock {
    let (view, environment) = (&frame.view, &frame.environment);
    let atlas_size = UVec2::new(environment.filtered().atlas.width, environment.filtered().atlas.height).as_vec2();
    let brightness = frame.environment_intensity * frame.exposure;
    let ground = frame.ground.unwrap_or_default();
    // Rays of a parallel view run along the line on which view x and y are zero.
    let backward = view.world_from_view.z_axis.truncate().as_dvec3().normalize().as_vec3();
    FrameBlock {
        view_from_world: view.view_from_world,
        world_from_view: view.world_from_view,
        clip_from_view: view.clip_from_view,
        environment_from_world: Mat4::from_mat3(frame.environment_from_world),
        environment_maps: environment.filtered().maps.map(|map| {
            let (first, span) = ((map.origin.as_vec2() + 0.5) / atlas_size, (map.size - 1) as f32 / atlas_size);
            first.extend(span.x).extend(span.y)
        }),
        whole: (view.whole[0], view.whole[1]).into(),
        lift: Vec2::new(view.lift(COPLANAR), 0.0),
        samples: if frame.samples > 1 { MULTISAMPLES } else { 1 },
        mirrored: view.is_mirrored().into(),
        eye: view.eye(),
        orthographic: view.is_orthographic().into(),
        backward,
        exposure: frame.exposure,
        environment_mean: environment.mean * brightness,
        environment_scale: brightness,
        ground_centre: ground.centre,
        ground_radius: ground.radius,
        ground_half_size: ground.half_size,
        ground_up: ground.up,
        ground_strength: ground.strength,
        ground_softness: ground.softness,
        highlight_widening: frame.effort.highlight_widening,
        texture_footprint: frame.effort.texture_footprint,
        background: frame.background_radiance(),
        glass_reveal: frame.glass_reveal(),
        size: view.size.as_vec2(),
        footprint: Vec2::new(view.footprint(0.0), if view.is_orthographic() { 0.0 } else { view.footprint(1.0) }),
        near: view.near,
        slices_per_octave: slices_per_octave(view),
        global_lights: table.global_lights,
        cluster_texel: table.cluster_texel,
        occlusion_stride: if frame.is_occluded() { frame.effort.occlusion_stride as f32 } else { 0.0 },
        sky_scale: 0.0,
        lobe_samples: frame.effort.lobe_samples,
        quantity: frame.quantity as u32,
        point_size: frame.point_size.unwrap_or(0.0),
    }
}
