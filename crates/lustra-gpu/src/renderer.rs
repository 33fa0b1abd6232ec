//! What is kept from one frame to the next.

use std::sync::Arc;

use lustra_material::Shading;
use lustra_render::cache::ArcCache;
use lustra_render::trace::Tracing;
use lustra_render::{DrawnTexture, Frame, Pipeline, Radiance, Shortfall, Statistics, lights};
use lustra_scene::Stage;

use crate::context::Context;
use crate::draws::DrawList;
use crate::lights::MAX_LIGHTS;
use crate::passes::Scenery;
use crate::passes::canvas::Picture;
use crate::passes::present::{self, Presentation};
use crate::passes::shadows::ShadowPlan;
use crate::readback::{PendingReadback, Readback, Spares};
use crate::recorder::{Equipment, Recorder, ViewSlot};
use crate::resources::materials::Materials;
use crate::tiles::Tiles;
use crate::trace::{PathTracer, Tracers};
use crate::{Gpu, GpuError};

/// Draws frames on one device.
pub struct Renderer {
    gpu: Gpu,
    /// Dropped after a failure, which may have left invalid objects in it.
    state: Option<State>,
    statistics: Statistics,
    spare_buffers: Spares,
    tracers: Tracers,
}

struct State {
    equipment: Equipment,
    lists: ArcCache<Stage, Shading, Arc<DrawList>>,
    materials: Materials,
    scenery: Scenery,
}

impl Renderer {
    /// A renderer that has made nothing yet.
    pub fn new(gpu: Gpu) -> Self {
        Self {
            gpu,
            state: None,
            statistics: Statistics::default(),
            spare_buffers: Spares::default(),
            tracers: Tracers::default(),
        }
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
    pub async fn render(&mut self, frame: &Frame) -> Result<Radiance, GpuError> {
        let side = self.gpu.device.limits().max_texture_dimension_2d;
        let Some(mut tiles) = Tiles::of(frame, side) else {
            return self.submit(frame)?.finish().await;
        };
        for (corner, part) in tiles.frames(frame) {
            tiles.paste(corner, &self.submit(&part)?.finish().await?);
        }
        self.statistics.shortfalls.extend(Tiles::may_show_seams(frame, side).then_some(Shortfall::Tiles));
        Ok(tiles.picture)
    }

    /// Whether the device takes `frame` in one piece.
    pub fn takes_untiled(&self, frame: &Frame) -> bool {
        Tiles::of(frame, self.gpu.device.limits().max_texture_dimension_2d).is_none()
    }

    /// Has the device draw such a frame and copy it out, and does not wait for that.
    pub fn submit(&mut self, frame: &Frame) -> Result<PendingReadback, GpuError> {
        let (gpu, spares) = (self.gpu.clone(), self.spare_buffers.clone());
        self.guarded(|state, tracers| {
            let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            let readback = state.record(&mut encoder, tracers, frame, None, |recorder, picture| {
                Readback::record(recorder, &picture.color, spares)
            })?;
            Ok(readback.start(gpu.clone(), gpu.queue.submit([encoder.finish()])))
        })
    }

    /// A path-traced picture with no samples yet.
    pub fn path_tracer(&mut self, frame: &Frame, tracing: &Tracing) -> Result<PathTracer, GpuError> {
        self.tracers.start(&self.gpu, frame, tracing)
    }

    /// Records `frame` into the caller's encoder, which must be submitted before any later frame's.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        to: &Presentation,
    ) -> Result<(), GpuError> {
        self.guarded(|state, tracers| {
            state.record(encoder, tracers, frame, Some(to), |recorder, picture| present::draw(recorder, picture, to))
        })
    }

    fn guarded<T>(
        &mut self,
        work: impl FnOnce(&mut State, &mut Tracers) -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        let (kept, mut tracers) = (self.state.take(), std::mem::take(&mut self.tracers));
        let (mut state, result) = self.gpu.guarded(|| {
            let mut state = kept.unwrap_or_else(|| State::new(self.gpu.clone()));
            work(&mut state, &mut tracers).map(|result| (state, result))
        })?;
        self.statistics = std::mem::take(&mut state.equipment.context.statistics);
        (self.state, self.tracers) = (Some(state), tracers);
        Ok(result)
    }
}

impl State {
    fn new(gpu: Gpu) -> Self {
        let (lists, materials) = Default::default();
        Self { equipment: Equipment::new(Context::new(gpu)), lists, materials, scenery: Scenery::new() }
    }

    fn record<T>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        tracers: &mut Tracers,
        frame: &Frame,
        to: Option<&Presentation>,
        deliver: impl FnOnce(&mut Recorder, &Picture) -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        let (side, limit) = (frame.view.size.max_element(), self.equipment.context.limits.max_texture_dimension_2d);
        if side > limit {
            return Err(GpuError::TooLarge {
                what: "the picture's longer side in pixels",
                size: side.into(),
                limit: limit.into(),
            });
        }
        let list = self.draw_list(frame)?;
        let mut recorder = self.equipment.recorder(encoder, to.is_none(), frame, &list);
        let picture = self.scenery.draw(&mut recorder, tracers, to.is_some_and(|to| to.wireframe))?;
        let delivered = deliver(&mut recorder, &picture)?;
        self.equipment.context.finish_staging();
        self.equipment.context.bindings.sweep();
        self.equipment.context.targets.sweep();
        self.count(frame, &list, &picture.camera);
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
            DrawList::new(
                &mut self.equipment.context,
                &mut self.scenery.meshes,
                &mut self.materials,
                &frame.stage,
                frame.shading,
            )
            .map(Arc::new)
        };
        let list = self.lists.get_or_make(&frame.stage, frame.shading, make)?;
        // Only now, so that an edited material finds the textures and pipelines of the one that it replaces.
        self.materials.textures.sweep(true);
        self.equipment.pipelines.sweep(|program| self.materials.has_program(program));
        Ok(list)
    }

    fn count(&mut self, frame: &Frame, list: &DrawList, camera: &ViewSlot) {
        let statistics = &mut self.equipment.context.statistics;
        for draw in &list.draws {
            let drawn: u64 = camera.frustum.visible(draw).iter().map(|run| run.len() as u64).sum();
            statistics.instances_drawn += drawn;
            statistics.instances_culled += draw.instance_count() - drawn;
        }
        statistics.resident_pipelines = self.equipment.pipelines.len() as u64;
        statistics.resident_textures = self.materials.textures.len() as u64;
        statistics.resident_materials = self.materials.len() as u64;
        statistics.resident_meshes = self.scenery.meshes.len() as u64;
        statistics.shortfalls.extend(list.shortfalls.iter().cloned());
        if frame.pipeline == Pipeline::Deferred {
            statistics.forward_materials.clone_from(&list.forward_materials);
        }
    }
}
