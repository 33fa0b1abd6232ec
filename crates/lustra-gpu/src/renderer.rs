//! The order of a frame, and what is kept from one to the next.

use std::sync::Arc;

use glam::Vec2;
use lustra_material::{Quantity, Shading};
use lustra_render::cache::ArcCache;
use lustra_render::{DrawnTexture, Frame, Radiance, lights};
use lustra_scene::Stage;

use crate::context::Context;
use crate::draws::DrawList;
use crate::lights::MAX_LIGHTS;
use crate::passes::atlas::Atlas;
use crate::passes::canvas::Canvas;
use crate::passes::present::{self, Presentation};
use crate::passes::shadows::ShadowPlan;
use crate::passes::{accumulate, occlusion, opaque, quantity, see_through, setup, wireframe};
use crate::pipelines::{Blend, Pipelines};
use crate::probe::Probe;
use crate::readback::Readback;
use crate::recorder::{Attachments, Constants, Inputs, Recorder, Screen, ViewSlot};
use crate::resources::environment::{Environments, Part};
use crate::resources::materials::Materials;
use crate::resources::meshes::Meshes;
use crate::resources::targets::Target;
use crate::shader::Lighting;
use crate::shader::screen::ScreenShader;
use crate::tiles::Tiles;
use crate::{Gpu, GpuError, Shortfall, Statistics};

/// A bare floor shows the shadow of each direction on its own, and with fewer they stand out as bands.
const FLOOR_DIRECTIONS: usize = 64;

/// Draws frames on one device.
pub struct Renderer {
    gpu: Gpu,
    /// Dropped after a failure, which may have left invalid objects in it.
    state: Option<State>,
    statistics: Statistics,
    /// The last picture was read back through it.
    spare_buffer: Option<wgpu::Buffer>,
}

struct State {
    context: Context,
    constants: Constants,
    probe: Option<Probe>,
    pipelines: Pipelines,
    lists: ArcCache<Stage, Shading, Arc<DrawList>>,
    materials: Materials,
    scenery: Scenery,
}

/// What the passes keep.
struct Scenery {
    meshes: Meshes,
    environments: Environments,
    light_maps: Atlas,
    environment_maps: Atlas,
}

/// A finished frame, still on the device.
pub(crate) struct Picture {
    pub color: Arc<Target>,
    pub nearest_layer: Option<Arc<Target>>,
    pub camera: ViewSlot,
}

impl Renderer {
    /// A renderer that has made nothing yet.
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, state: None, statistics: Statistics::default(), spare_buffer: None }
    }

    /// Its device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The counts of the last frame.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// Whether [`Self::render`] would draw all of `frame`, with no [`Shortfall`].
    pub fn draws_whole(&self, frame: &Frame) -> bool {
        let (limits, lights) = (self.gpu.device.limits(), lights::ranked(frame));
        let side = limits.max_texture_dimension_2d;
        let mut textures = frame.stage.batches.iter().flat_map(|it| DrawnTexture::all_of(&it.material, frame.shading));
        lights.len() <= MAX_LIGHTS
            && ShadowPlan::new(frame, &lights, &limits).unshadowed(&lights) == 0
            && !Tiles::may_show_seams(frame, side)
            && textures.all(|drawn| drawn.texture.image.width.max(drawn.texture.image.height) <= side)
    }

    /// Draws `frame` and reads it back, in tiles if it is too large for the device.
    pub async fn render(&mut self, frame: &Frame, deferred: bool) -> Result<Radiance, GpuError> {
        let side = self.gpu.device.limits().max_texture_dimension_2d;
        let Some(mut tiles) = Tiles::of(frame, side) else {
            return self.render_whole(frame, deferred).await;
        };
        for (corner, part) in tiles.frames(frame) {
            tiles.paste(corner, &self.render_whole(&part, deferred).await?);
        }
        self.statistics.shortfalls.extend(Tiles::may_show_seams(frame, side).then_some(Shortfall::Tiles));
        Ok(tiles.picture)
    }

    async fn render_whole(&mut self, frame: &Frame, deferred: bool) -> Result<Radiance, GpuError> {
        let gpu = self.gpu.clone();
        let spare = self.spare_buffer.take();
        let readback = self.guarded(|state| {
            let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            let readback = state.record(&mut encoder, frame, deferred, None, |recorder, picture| {
                Readback::record(recorder, &picture.color, spare)
            })?;
            gpu.queue.submit([encoder.finish()]);
            Ok(readback.start())
        })?;
        let radiance;
        (radiance, self.spare_buffer) = readback.finish(&gpu).await?;
        Ok(radiance)
    }

    /// Records `frame` into the caller's encoder, which must be submitted before any later frame's.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        deferred: bool,
        to: &Presentation,
    ) -> Result<(), GpuError> {
        self.guarded(|state| {
            state.record(encoder, frame, deferred, Some(to), |recorder, picture| present::draw(recorder, picture, to))
        })
    }

    fn guarded<T>(&mut self, work: impl FnOnce(&mut State) -> Result<T, GpuError>) -> Result<T, GpuError> {
        let kept = self.state.take();
        let (mut state, result) = self.gpu.guarded(|| {
            let mut state = kept.unwrap_or_else(|| State::new(self.gpu.clone()));
            work(&mut state).map(|result| (state, result))
        })?;
        self.statistics = std::mem::take(&mut state.context.statistics);
        self.state = Some(state);
        Ok(result)
    }
}

impl State {
    fn new(gpu: Gpu) -> Self {
        let mut context = Context::new(gpu);
        let scenery = Scenery {
            meshes: Meshes::default(),
            environments: Environments::default(),
            light_maps: Atlas::new("light maps"),
            environment_maps: Atlas::new("environment maps"),
        };
        let constants = Constants::new(&mut context);
        Self {
            probe: Probe::new(&context),
            context,
            constants,
            pipelines: Pipelines::default(),
            lists: ArcCache::default(),
            materials: Materials::default(),
            scenery,
        }
    }

    fn record<T>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        deferred: bool,
        to: Option<&Presentation>,
        deliver: impl FnOnce(&mut Recorder, &Picture) -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        let (side, limit) = (frame.view.size.max_element(), self.context.limits.max_texture_dimension_2d);
        if side > limit {
            return Err(GpuError::TooLarge {
                what: "the picture's longer side in pixels",
                size: side.into(),
                limit: limit.into(),
            });
        }
        let list = self.draw_list(frame)?;
        let mut recorder = Recorder {
            context: &mut self.context,
            pipelines: &mut self.pipelines,
            encoder,
            constants: &self.constants,
            frame,
            list: &list,
            lighting: Lighting::default(),
            shared: Vec::new(),
            occlusion: None,
            views_used: 0,
            probe: self.probe.as_ref().filter(|_| to.is_none()),
            wireframe: to.is_some_and(|to| to.wireframe),
        };
        let picture = self.scenery.draw(&mut recorder, deferred)?;
        let delivered = deliver(&mut recorder, &picture)?;
        self.context.finish_staging();
        self.context.bindings.sweep();
        self.context.targets.sweep();
        self.count(&list, &picture.camera, deferred);
        Ok(delivered)
    }

    /// Releases what dropped scenes held, and uploads what is new.
    fn draw_list(&mut self, frame: &Frame) -> Result<Arc<DrawList>, GpuError> {
        self.lists.sweep(|_| true);
        self.materials.sweep();
        self.materials.textures.sweep(false);
        self.scenery.meshes.sweep();
        self.scenery.environments.sweep();
        let make = || {
            DrawList::new(&mut self.context, &mut self.scenery.meshes, &mut self.materials, &frame.stage, frame.shading)
                .map(Arc::new)
        };
        let list = self.lists.get_or_make(&frame.stage, frame.shading, make)?;
        // Only now, so that an edited material finds the textures and pipelines of the one that it replaces.
        self.materials.textures.sweep(true);
        self.pipelines.sweep(|program| self.materials.has_program(program));
        Ok(list)
    }

    fn count(&mut self, list: &DrawList, camera: &ViewSlot, deferred: bool) {
        let statistics = &mut self.context.statistics;
        for draw in &list.draws {
            let drawn: u64 = camera.frustum.visible(draw).iter().map(|run| run.len() as u64).sum();
            statistics.instances_drawn += drawn;
            statistics.instances_culled += draw.instance_count() - drawn;
        }
        statistics.resident_pipelines = self.pipelines.len() as u64;
        statistics.resident_textures = self.materials.textures.len() as u64;
        statistics.resident_materials = self.materials.len() as u64;
        statistics.resident_meshes = self.scenery.meshes.len() as u64;
        statistics.shortfalls.extend(list.shortfalls.iter().cloned());
        if deferred {
            statistics.forward_materials.clone_from(&list.forward_materials);
        }
    }
}

impl Scenery {
    fn draw(&mut self, recorder: &mut Recorder, deferred: bool) -> Result<Picture, GpuError> {
        let frame = recorder.frame;
        self.light(recorder)?;
        let camera = recorder.add_views(&[(frame.view.clip_from_world(), Vec2::ZERO)], frame.view.is_mirrored())?[0];
        let canvas = Canvas::new(recorder);
        if frame.is_occluded() {
            let count =
                frame.effort.occlusion_directions.max(if frame.ground.is_some() { FLOOR_DIRECTIONS } else { 0 });
            let directions = self.environments.directions(&frame.environment, count);
            occlusion::draw(recorder, &canvas, &camera, &directions, &mut self.environment_maps, &mut self.meshes)?;
        }

        let views = recorder.add_views(&accumulate::jittered_views(frame), frame.view.is_mirrored())?;
        let (mut mean, mut nearest_layer) = (None, None);
        for (index, view) in views.iter().enumerate() {
            if frame.quantity == Quantity::Light {
                opaque::draw(recorder, &canvas, view, deferred);
                nearest_layer = see_through::draw(recorder, &canvas, view)?;
            } else {
                quantity::draw(recorder, &canvas, view);
            }
            if recorder.wireframe {
                wireframe::draw(recorder, &canvas, view, &mut self.meshes)?;
            }
            if views.len() > 1 {
                mean = Some(accumulate::add(recorder, &canvas, view, index == 0));
            }
        }
        let picture = Picture { color: mean.unwrap_or_else(|| canvas.color(recorder).clone()), nearest_layer, camera };

        // Last, so that glass can tell the sky from what is near, and look the sky up by direction.
        if let Some((sky, _)) = &frame.sky {
            let sky = self.environments.texture(recorder.context, sky, Part::Source);
            let screen =
                Screen::new(ScreenShader::Sky, Blend::Under, Inputs { color: Some(&sky.view), ..Inputs::default() });
            recorder.screen_pass(
                Attachments { colors: &[&picture.color.view], ..Attachments::default() },
                &camera,
                screen,
            );
        }
        Ok(picture)
    }

    /// Binds the frame with its lights, and draws their shadows.
    fn light(&mut self, recorder: &mut Recorder) -> Result<(), GpuError> {
        let mut lights = lights::ranked(recorder.frame);
        let left_out = lights.len().saturating_sub(MAX_LIGHTS);
        lights.truncate(MAX_LIGHTS);
        let shadows = ShadowPlan::new(recorder.frame, &lights, &recorder.context.limits);
        let unshadowed = shadows.unshadowed(&lights);
        let shortfalls = [
            (left_out > 0).then_some(Shortfall::Lights(left_out)),
            (unshadowed > 0).then_some(Shortfall::Shadows(unshadowed)),
        ];
        recorder.context.statistics.shortfalls.extend(shortfalls.into_iter().flatten());
        let samples_lobes = recorder.frame.effort.lobe_samples > 1 && recorder.frame.shading == Shading::Physical;
        recorder.lighting = Lighting { lights: !lights.is_empty(), samples_lobes };
        setup::bind_frame(recorder, &mut self.environments, &lights, &shadows)?;
        shadows.draw(recorder, &mut self.light_maps)
    }
}
