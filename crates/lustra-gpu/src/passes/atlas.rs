//! Depth maps side by side in one texture. The lights have one such atlas, the environment another, and a floor under glass a third.

use std::sync::{Arc, Weak};

use glam::{UVec2, Vec2};
use lustra_material::Shading;
use lustra_render::Frame;
use lustra_render::shadow_view::ShadowView;
use lustra_scene::Stage;

use crate::GpuError;
use crate::context::TextureSpec;
use crate::context::targets::Target;
use crate::fixed_state::Blend;
use crate::pass::{DEPTH_FORMAT, MeshShader, Purpose, declare_pass};
use crate::recorder::{Attachments, DrawItem, Recorder, ViewSlot};
use crate::resources::meshes::{Indices, Meshes};

/// The greatest side of an atlas, if the device allows it.
const MAX_SIDE: u32 = 4096;
/// Smaller draws are not worth simplifying.
const DENSE_TRIANGLES: u64 = 1500;

/// Where the maps lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    columns: u32,
    rows: u32,
    pub map_size: u32,
}

impl Grid {
    /// Room for `count` maps, each `wanted` texels wide if that fits.
    pub fn new(count: usize, wanted: u32, limits: &wgpu::Limits) -> Self {
        let columns = (count.max(1) as f32).sqrt().ceil() as u32;
        // Whole periods of the dither.
        let map_size = wanted.min(MAX_SIDE.min(limits.max_texture_dimension_2d) / columns) / 4 * 4;
        Self { columns, rows: (count.max(1) as u32).div_ceil(columns), map_size }
    }

    pub fn size(self) -> UVec2 {
        UVec2::new(self.columns, self.rows) * self.map_size
    }

    pub fn origin(self, index: usize) -> Vec2 {
        (UVec2::new(index as u32 % self.columns, index as u32 / self.columns) * self.map_size).as_vec2()
    }
}

/// What an atlas holds, so that it is drawn again only when that changes. A camera that circles a model changes none of it.
struct Contents {
    stage: Weak<Stage>,
    shading: Shading,
    views: Vec<ShadowView>,
    target: Weak<Target>,
}

pub struct Atlas {
    name: &'static str,
    is_for_floor: bool,
    contents: Option<Contents>,
}

declare_pass! {
    DepthMap: MeshShader = MeshShader::new(Purpose::DepthMap, Blend::None), ["depth.wgsl"],
    reads {}
    writes {}
}

declare_pass! {
    FloorDepthMap: MeshShader = MeshShader::new(Purpose::DepthMap, Blend::None), ["floor_depth.wgsl"],
    reads {}
    writes {}
}

impl Atlas {
    pub fn new(name: &'static str) -> Self {
        Self { name, is_for_floor: false, contents: None }
    }

    /// One in which glass stops more light.
    pub fn for_floor() -> Self {
        Self { is_for_floor: true, ..Self::new("floor maps") }
    }

    /// Draws the scene from each of `views`. With `coarse`, dense meshes give way to their simplified occluders.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder,
        grid: Grid,
        views: &[ShadowView],
        coarse: Option<&mut Meshes>,
    ) -> Result<Arc<Target>, GpuError> {
        let (target, draws) = (
            recorder.context().target(self.name, TextureSpec::drawn(grid.size().into(), DEPTH_FORMAT)),
            recorder.draws(),
        );
        if !self.renew(recorder.frame(), views, &target) {
            return Ok(target);
        }
        let occluders = coarse.map(|meshes| occluders(recorder, meshes, views)).transpose()?.unwrap_or_default();
        let slots = recorder
            .add_views(&views.iter().map(|view| (view.clip_from_world, Vec2::ZERO)).collect::<Vec<_>>(), false)?;
        let depth_map = if self.is_for_floor { recorder.bind(FloorDepthMap {}) } else { recorder.bind(DepthMap {}) };
        let mut pass =
            recorder.begin(self.name, Attachments { is_depth_map: true, ..Attachments::cleared(&[], Some(&target)) });
        for (index, (view, slot)) in views.iter().zip(&slots).enumerate() {
            let (origin, size) = (grid.origin(index), grid.map_size as f32);
            pass.raw.set_viewport(origin.x, origin.y, size, size, 0.0, 1.0);
            pass.raw.set_scissor_rect(origin.x as u32, origin.y as u32, grid.map_size, grid.map_size);
            let casters =
                draws.iter().enumerate().filter(|(_, draw)| draw.casts_shadow).map(|(index, draw)| DrawItem {
                    draw,
                    indices: occluders.get(index).and_then(Option::as_ref).unwrap_or(&draw.mesh.indices),
                    // Either side of a face stops light, but a glowing bulb lets out the light inside it.
                    cull: (draw.glows && !view.parallel).then_some(wgpu::Face::Back),
                });
            recorder.draw_meshes(&mut pass, slot, &depth_map, casters);
        }
        Ok(target)
    }

    /// The same in compute shaders, for the directions in `batch`. The maps are then plain numbers.
    pub fn compute(
        &mut self,
        recorder: &mut Recorder,
        camera: &ViewSlot,
        grid: Grid,
        views: &[ShadowView],
        batch: &wgpu::Buffer,
        meshes: &mut Meshes,
    ) -> Result<Arc<Target>, GpuError> {
        let context = recorder.context();
        let target = context.target(
            self.name,
            context.computable(TextureSpec::data(grid.size().into(), wgpu::TextureFormat::R32Float)),
        );
        if self.renew(recorder.frame(), views, &target) {
            let occluders = occluders(recorder, meshes, views)?;
            super::visibility::draw_direction_maps(recorder, camera, (batch, views.len()), &occluders, &target);
        }
        Ok(target)
    }

    /// Notes what `target` is to hold, and says whether that is new.
    fn renew(&mut self, frame: &Frame, views: &[ShadowView], target: &Arc<Target>) -> bool {
        let (stage, target) = (Arc::downgrade(&frame.stage), Arc::downgrade(target));
        let is_same = |old: &Contents| {
            old.stage.ptr_eq(&stage) && old.target.ptr_eq(&target) && old.shading == frame.shading && old.views == views
        };
        let is_new = !self.contents.as_ref().is_some_and(is_same);
        self.contents = Some(Contents { stage, shading: frame.shading, views: views.to_vec(), target });
        is_new
    }
}

/// For each draw, the triangles that stand for it to within two texels of `views`.
fn occluders(
    recorder: &mut Recorder,
    meshes: &mut Meshes,
    views: &[ShadowView],
) -> Result<Vec<Option<Indices>>, GpuError> {
    let (draws, cell) = (recorder.draws(), 2.0 * views.iter().map(|view| view.fine_texel).fold(f32::MAX, f32::min));
    let occluder = |draw: &crate::draws::Draw| {
        let (key, geometry) = (&draw.material.key, &recorder.frame().stage.batches[draw.batch].geometry);
        // Merged vertices would scramble a mask's coordinates, and a custom shader's moves.
        let plain = key.program.is_none() && key.alpha_mode == lustra_scene::AlphaMode::Opaque;
        if plain && geometry.triangle_count() as u64 * draw.instance_count() > DENSE_TRIANGLES && draw.scale > 0.0 {
            meshes.occluder(recorder.context(), geometry, cell / draw.scale)
        } else {
            Ok(None)
        }
    };
    draws.iter().map(occluder).collect()
}
