//! What a back end needs to trace the indirect light of a real-time frame. `lustra-material`'s `wgsl/indirect.wgsl` has the formulas.

use std::sync::{Arc, Weak};

use glam::{UVec2, Vec3, Vec4};
use lustra_material::model::{MAX_SURE_LAMPS, ROWS_A_TEXEL, favours_edges};
use lustra_scene::{PlacedLight, Stage};

use super::{Table, Tracing, sky_sampler};
use crate::bvh::Placement;
use crate::environment::Environment;
use crate::{Frame, lights};

/// Each path stands for many pixels, so a speck would become a blotch. The floor only catches a shadow.
const TRACING: Tracing = Tracing { seed: 0, clamp: Some(9.0), lens: None, floor_albedo: Vec3::ZERO, denoise: false };
/// The fine grid has a texel for each pixel up to 1920 × 1080, and then needs 400 MB if all of it is a mirror.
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
    /// Those that every texel gets, from which it tells whether it wants more.
    pub first_rounds: u32,
    /// Whether only a texel on an edge gets more.
    pub favours_edges: bool,
    /// Of each pass of the filter. Together they span at least two blocks of interleaved paths.
    pub steps: &'static [f32],
}

impl IndirectGrid {
    /// The coarse and the fine one of `frame`, for a back end that can hold so many `rows` of the latter.
    pub fn of(frame: &Frame, rows: usize) -> [Self; 2] {
        let (size, [coarse_rounds, fine_rounds]) = (frame.view.size, frame.effort.indirect_rounds);
        let texels = |stride: u32| size.map(|side| side.div_ceil(stride));
        let stride = (size.as_vec2().element_product().sqrt() / frame.effort.indirect_texels as f32).max(1.0) as u32;
        let coarse = Self {
            size: texels(stride),
            stride,
            rounds: coarse_rounds,
            first_rounds: 2,
            favours_edges: false,
            steps: &STEPS[..3],
        };
        let fine = |stride: u32| {
            let favours_edges = favours_edges((texels(stride).as_vec2(), 0.0, 0.0).into(), fine_rounds);
            let steps = &STEPS[..if favours_edges { 4 } else { 3 }];
            Self { size: texels(stride), stride, rounds: fine_rounds, first_rounds: 1, favours_edges, steps }
        };
        let most = rows.min(MAX_FINE_TEXELS * ROWS_A_TEXEL as usize);
        [coarse, (1..=size.max_element()).map(fine).find(|it| it.rows() <= most).unwrap_or(coarse)]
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
    scales: [f32; 3],
    lamps: usize,
    /// Those that may be in the light tree.
    many_lamps: Vec<PlacedLight>,
}

impl IndirectTable {
    /// Gives that of `frame`, and whether more than its [head](Table::head) has changed.
    pub fn update<'a>(kept: &'a mut Option<Self>, frame: &Frame, placements: &[Placement]) -> (&'a Table, bool) {
        let (frame, lamps) = (&Frame { ground: None, ..frame.clone() }, lights::ranked(frame));
        let lighting = Lighting {
            scales: [frame.exposure, frame.environment_intensity, frame.glass_reveal()],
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
            table: Table::with_sky_cells(frame, placements, &TRACING, sky_sampler::cells_for(&frame.environment)),
            stage: Arc::downgrade(&frame.stage),
            environment: Arc::downgrade(&frame.environment),
            lighting,
        });
        if !is_new {
            table.aim(frame, &lamps, &TRACING);
        }
        (table, is_new)
    }
}
