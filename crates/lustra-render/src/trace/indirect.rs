//! What a back end needs to trace the indirect light of a real-time frame. `lustra-material`'s `wgsl/indirect.wgsl` has the formulas.

use std::sync::{Arc, Weak};

use glam::{UVec2, Vec3, Vec4};
use lustra_material::model::{BODIES, MAX_SURE_LAMPS, ROWS_A_TEXEL, VEILS, is_sparing};
use lustra_scene::{AlphaMode, Material, PlacedLight, Stage};

use super::{Table, Tracing, sky_sampler};
use crate::bvh::Placement;
use crate::environment::Environment;
use crate::{Frame, drawn_layers, lights};

/// The fine grid has a texel for each pixel up to 1920 × 1080, and then needs 400 MB if all of it is a mirror.
/// Veils may need as much again.
const MAX_FINE_TEXELS: usize = 1 << 21;
const STEPS: [f32; 4] = [1.0, 2.0, 4.0, 8.0];

/// One level of texels over the picture.
#[derive(Clone, Copy)]
pub struct IndirectGrid {
    /// In texels.
    pub size: UVec2,
    /// The pixels along the side of a texel.
    pub stride: u32,
    /// The most rounds of paths from one texel.
    pub rounds: u32,
    /// Whether the fine grid may be sparse, and gives more than one round only to a texel on an edge.
    pub is_sparing: bool,
    /// Of each pass of the filter. Together they span at least two blocks of interleaved paths.
    pub steps: &'static [f32],
}

impl IndirectGrid {
    /// The coarse and the fine one of `frame`, for a back end that can hold so many `rows` of each.
    pub fn of(frame: &Frame, rows: usize) -> [Self; 2] {
        let (size, [coarse_rounds, fine_rounds]) = (frame.view.size, frame.effort.indirect_rounds);
        let stride = (size.as_vec2().element_product().sqrt() / frame.effort.indirect_texels as f32).max(1.0) as u32;
        let most = rows.min(MAX_FINE_TEXELS * ROWS_A_TEXEL as usize);
        let whole = Self { size, stride: 1, rounds: coarse_rounds, is_sparing: false, steps: &STEPS };
        let grid = |stride: u32| whole.with_stride(frame, stride);
        let fitting =
            |least: u32| (least..=size.max_element()).map(grid).find(|it| it.rows() <= most).unwrap_or(grid(stride));
        let fine = fitting(1);
        let is_sparing = is_sparing(fine.shape(), fine_rounds);
        let steps = if is_sparing { &STEPS[..] } else { &STEPS[..3] };
        [Self { is_sparing, ..fitting(stride) }, Self { rounds: fine_rounds, is_sparing, steps, ..fine }]
    }

    /// The same with another `stride`.
    pub fn with_stride(self, frame: &Frame, stride: u32) -> Self {
        Self { size: frame.view.size.map(|side| side.div_ceil(stride)), stride, ..self }
    }

    /// The rows of four numbers that hold it.
    pub fn rows(&self) -> usize {
        self.size.as_usizevec2().element_product() * ROWS_A_TEXEL as usize
    }

    /// As `indirect_grid` gives it.
    pub fn shape(&self) -> Vec4 {
        (self.size.as_vec2(), self.stride as f32, 0.0).into()
    }
}

/// Those of the model's layers of grids that `frame` may have anything in.
pub fn indirect_layers(frame: &Frame) -> &'static [u32] {
    let may_be_veil = |material: &Material| {
        let layers = drawn_layers(material, frame.shading);
        !material.unlit && (material.alpha_mode == AlphaMode::Blend || (layers.transmission && !layers.volume))
    };
    if frame.stage.batches.iter().any(|batch| may_be_veil(&batch.material)) { &[BODIES, VEILS] } else { &[BODIES] }
}

/// A table that serves from frame to frame, while only the camera, the environment's turn and a few lamps change.
pub struct IndirectTable {
    /// Aimed at the last frame.
    pub table: Table,
    stage: Weak<Stage>,
    environment: Weak<Environment>,
    lighting: Lighting,
}

/// The rest of what the lasting part of a table depends on.
#[derive(PartialEq)]
struct Lighting {
    scales: [f32; 4],
    lamps: usize,
    /// Those that may be in the light tree.
    many_lamps: Vec<PlacedLight>,
}

impl IndirectTable {
    /// Gives that of `frame`, and whether more than its [head](Table::head) has changed.
    pub fn update<'a>(kept: &'a mut Option<Self>, frame: &Frame, placements: &[Placement]) -> (&'a Table, bool) {
        let (frame, lamps) = (&Frame { ground: None, ..frame.clone() }, lights::ranked(frame));
        // The floor only catches a shadow.
        let clamp = frame.effort.indirect_clamp;
        let tracing = &Tracing { seed: 0, clamp: Some(clamp), lens: None, floor_albedo: Vec3::ZERO, denoise: false };
        let lighting = Lighting {
            scales: [frame.exposure, frame.environment_intensity, frame.glass_reveal(), clamp],
            lamps: lamps.len(),
            many_lamps: if lamps.len() > MAX_SURE_LAMPS as usize { lamps.clone() } else { Vec::new() },
        };
        kept.take_if(|old| {
            old.stage.as_ptr() != Arc::as_ptr(&frame.stage)
                || old.environment.as_ptr() != Arc::as_ptr(&frame.environment)
                || old.lighting != lighting
        });
        let is_new = kept.is_none();
        let Self { table, .. } = kept.get_or_insert_with(|| Self {
            table: Table::with_sky_cells(frame, placements, tracing, sky_sampler::cells_for(&frame.environment)),
            stage: Arc::downgrade(&frame.stage),
            environment: Arc::downgrade(&frame.environment),
            lighting,
        });
        if !is_new {
            table.aim(frame, &lamps, tracing);
        }
        (table, is_new)
    }
}
