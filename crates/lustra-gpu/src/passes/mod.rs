//! The passes of a frame, each beside its WGSL, and their order.

mod accumulate;
mod atlas;
pub mod canvas;
mod nearest;
mod occlusion;
mod opaque;
pub mod present;
mod quantity;
mod see_through;
mod setup;
pub mod shadows;
mod sky;
mod visibility;
mod wireframe;

use atlas::Atlas;
use canvas::{Canvas, Picture};
use glam::Vec2;
use lustra_material::Quantity;
use lustra_render::{Pipeline, Shortfall};

use crate::GpuError;
use crate::recorder::Recorder;
use crate::resources::environment::Environments;
use crate::resources::meshes::Meshes;
use crate::trace::{Tracers, device_refusal};

/// A bare floor shows the shadow of each direction on its own, and with fewer they stand out as bands.
const FLOOR_DIRECTIONS: usize = 64;

/// What the passes keep from one frame to the next.
pub struct Scenery {
    pub meshes: Meshes,
    pub environments: Environments,
    light_maps: Atlas,
    /// For the model, and for a floor under glass.
    environment_maps: [Atlas; 2],
}

impl Scenery {
    pub fn new() -> Self {
        let (meshes, environments) = Default::default();
        Self {
            meshes,
            environments,
            light_maps: Atlas::new("light maps"),
            environment_maps: [Atlas::new("environment maps"), Atlas::for_floor()],
        }
    }

    pub fn draw(
        &mut self,
        recorder: &mut Recorder,
        tracers: &mut Tracers,
        wireframe: bool,
    ) -> Result<Picture, GpuError> {
        let frame = recorder.frame();
        let film = indirect_light(recorder, tracers)?;
        setup::light(recorder, &mut self.environments, &mut self.light_maps, film)?;
        let camera = recorder.add_views(&[(frame.view.clip_from_world(), Vec2::ZERO)], frame.view.is_mirrored())?[0];
        let (canvas, mut occlusion) = (Canvas::new(recorder, wireframe), None);
        // With indirect light, rays have found it for all but the floor.
        if frame.is_occluded() && (frame.ground.is_some() || !recorder.has_indirect_light()) {
            let count =
                frame.effort.occlusion_directions.max(if frame.ground.is_some() { FLOOR_DIRECTIONS } else { 0 });
            let (directions, maps) =
                (self.environments.directions(&frame.environment, count), &mut self.environment_maps);
            occlusion = Some(occlusion::draw(recorder, &canvas, &camera, &directions, maps, &mut self.meshes)?);
        }
        let occlusion = occlusion.as_ref().map(|occlusion| &occlusion.view);

        let views = recorder.add_views(&accumulate::jittered_views(frame), frame.view.is_mirrored())?;
        let (mut mean, mut nearest_layer) = (None, None);
        for (index, view) in views.iter().enumerate() {
            if frame.quantity == Quantity::Light {
                opaque::draw(recorder, &canvas, view, occlusion, frame.pipeline == Pipeline::Deferred);
                nearest_layer = see_through::draw(recorder, &canvas, view, occlusion)?;
            } else {
                quantity::draw(recorder, &canvas, view);
            }
            if wireframe {
                wireframe::draw(recorder, &canvas, view, &mut self.meshes)?;
            }
            if views.len() > 1 {
                mean = Some(accumulate::add(recorder, &canvas, view, index == 0));
            }
        }
        let picture = Picture { color: mean.unwrap_or_else(|| canvas.color(recorder).clone()), nearest_layer, camera };
        // Last, so that glass can tell the sky from what is near, and look the sky up by direction.
        sky::draw(recorder, &picture, &mut self.environments);
        Ok(picture)
    }
}

/// The film, if the frame wants one and the device can trace it.
fn indirect_light(recorder: &mut Recorder, tracers: &mut Tracers) -> Result<Option<wgpu::Buffer>, GpuError> {
    if !recorder.frame().indirect {
        return Ok(None);
    }
    let has_shader = recorder.frame().stage.batches.iter().any(|batch| batch.material.custom.is_some());
    let cause =
        match device_refusal(&recorder.context().gpu).or(has_shader.then_some("rays cannot run a custom shader")) {
            Some(cause) => cause.to_owned(),
            None => match tracers.indirect_light(recorder) {
                Err(error @ GpuError::TooLarge { .. }) => error.to_string(),
                traced => return traced.map(Some),
            },
        };
    recorder.context().statistics.shortfalls.push(Shortfall::NoIndirectLight(cause));
    Ok(None)
}

/// For the test that translates every shader for every graphics interface.
#[cfg(test)]
macro_rules! listed {
    ($list:ident of $shader:ident: $($pass:ty),+) => {
        pub const $list: &[&crate::pass::Declaration<crate::pass::$shader>] = &[$(<$pass as crate::pass::Inputs>::DECLARATION),+];
    };
}

#[cfg(test)]
listed! {
    MESH_PASSES of MeshShader: atlas::DepthMap, atlas::FloorDepthMap, nearest::Prepass, occlusion::Guide, opaque::Forward, opaque::DeferredGeometry,
    opaque::DeferredEdges, quantity::ShowQuantity, see_through::Peel, see_through::SeeThrough, wireframe::Wireframe,
    visibility::GuideOfIds, visibility::ShadeIds
}

#[cfg(test)]
listed! {
    SCREEN_PASSES of ScreenShader: accumulate::Accumulate, occlusion::GroundGuide, occlusion::Gather, occlusion::Divide,
    occlusion::Blur, occlusion::Bounce, opaque::GroundShadow, opaque::DeferredLighting, present::Present,
    present::PresentSolid, present::PresentRest, see_through::Shrink, sky::Sky, visibility::SmallDepths, visibility::Large,
    visibility::SmallIds, visibility::ResolveSums, visibility::DirectionMaps, visibility::StoreMaps
}
