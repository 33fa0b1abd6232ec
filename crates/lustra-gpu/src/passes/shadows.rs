//! Shadow maps of punctual lights.

use std::ops::Range;

use bytemuck::Zeroable;
use lustra_render::Frame;
use lustra_render::shadow_view::{ShadowView, cascades, light_views};
use lustra_scene::PlacedLight;

use super::atlas::{Atlas, Grid};
use crate::GpuError;
use crate::recorder::Recorder;
use crate::uniforms::{MAPS_IN_ATLAS, ShadowBlock, ShadowMapBlock};

pub struct ShadowPlan {
    grid: Grid,
    views: Vec<ShadowView>,
    /// The maps of the first lights; the rest found no room.
    pub maps_of_light: Vec<Range<u32>>,
}

impl ShadowPlan {
    /// Gives maps to `lights` in their order, for as long as the atlas has room.
    pub fn new(frame: &Frame, lights: &[PlacedLight], limits: &wgpu::Limits) -> Self {
        let (scene, wanted) = (frame.stage.bounds, frame.effort.shadow_map_size);
        let casting = if frame.shadows && !scene.is_empty() { lights } else { &[] };
        let boxes = if casting.is_empty() { Vec::new() } else { cascades(&frame.view, scene) };
        let mut maps_of_light: Vec<Range<u32>> = Vec::new();
        let mut count = 0;
        for light in casting {
            let end = count + light_views(light, &boxes, scene, wanted).len();
            if end > MAPS_IN_ATLAS {
                break;
            }
            maps_of_light.push(count as u32..end as u32);
            count = end;
        }
        let grid = Grid::new(count, wanted, limits);
        let views = casting[..maps_of_light.len()]
            .iter()
            .flat_map(|light| light_views(light, &boxes, scene, grid.map_size))
            .collect();
        Self { grid, views, maps_of_light }
    }

    /// How many of `lights` found no room.
    pub fn unshadowed(&self, lights: &[PlacedLight]) -> usize {
        if self.maps_of_light.is_empty() { 0 } else { lights.len() - self.maps_of_light.len() }
    }

    pub fn block(&self) -> ShadowBlock {
        let mut block = ShadowBlock {
            atlas_size: self.grid.size().as_vec2(),
            map_size: self.grid.map_size as f32,
            ..ShadowBlock::zeroed()
        };
        for (index, (map, view)) in block.maps.iter_mut().zip(&self.views).enumerate() {
            *map = ShadowMapBlock {
                clip_from_world: view.clip_from_world,
                origin: self.grid.origin(index),
                texel: view.texel,
                unused: 0.0,
            };
        }
        block
    }

    /// Draws the maps, if there are any, and gives their atlas.
    pub fn draw(&self, recorder: &mut Recorder, atlas: &mut Atlas) -> Result<Option<wgpu::TextureView>, GpuError> {
        if self.views.is_empty() {
            return Ok(None);
        }
        Ok(Some(atlas.draw(recorder, self.grid, &self.views, None)?.view.clone()))
    }
}
