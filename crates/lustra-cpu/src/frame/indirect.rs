//! Light from other surfaces, traced into the grids of `lustra-material`'s `wgsl/indirect.wgsl`.

use std::ops::Range;

use glam::{UVec2, Vec4};
use lustra_material::lanes;
use lustra_material::model::{self, COARSE, CameraRay, FINE, IndirectTexel, PathVertex, ROWS_A_TEXEL, Rays, Round};
use lustra_material::wide::{self, Simd, SimdBase, U32, fill};
use lustra_render::trace::{IndirectGrid, indirect_layers};
use rayon::prelude::*;

use super::occlusion::OcclusionMap;
use crate::trace::{Host, Tracer};

const ROWS: usize = ROWS_A_TEXEL as usize;

pub struct IndirectGrids {
    layers: Vec<Layer>,
}

/// A coarse and a fine grid.
struct Layer {
    number: u32,
    grids: [IndirectGrid; 2],
    /// Texels with nothing in them are never written, and so take no memory.
    rows: [Vec<[f32; 4]>; 2],
}

/// In each row, the columns that are traced, with their spacing.
type Wanted = Vec<Vec<(u32, f32)>>;

impl IndirectGrids {
    pub fn new(tracer: &Tracer, occlusion: &OcclusionMap) -> Self {
        let traced = |&number: &u32| {
            let mut layer =
                Layer { number, grids: IndirectGrid::of(tracer.frame, usize::MAX), rows: Default::default() };
            layer.trace_coarse(tracer, occlusion);
            layer.trace_fine(tracer);
            layer
        };
        Self { layers: indirect_layers(tracer.frame).iter().map(traced).collect() }
    }
}

impl Layer {
    fn trace_coarse(&mut self, tracer: &Tracer, occlusion: &OcclusionMap) {
        let (grid, mut spare) = (self.grids[COARSE as usize], Vec::new());
        let wanted = vec![(0..grid.size.x).map(|x| (x, 1.0)).collect(); grid.size.y as usize];
        self.pass(
            COARSE,
            &wanted,
            &mut spare,
            || tracer.world.traverser(),
            |_, traverser, round| {
                let (host, nothing) = (&tracer.host(traverser), IndirectTexel::default());
                let camera = model::round_ray(host, &round);
                let blocked = occlusion.blocked(camera.position);
                if model::most_rounds(host, &round, blocked) == 0 {
                    return nothing;
                }
                let surface = host.first_surface(round.layer, &camera, round.grid.z);
                let rounds = model::rounds_for(host, &round, blocked, &camera, &surface);
                with_rounds(host, round, 0..rounds, nothing, Some((camera, surface)))
            },
        );
        let usual = model::refinements(&tracer.host(&mut tracer.world.traverser()), grid.is_sparing);
        for &step in grid.steps {
            self.pass(
                COARSE,
                &wanted,
                &mut spare,
                || (),
                |this, (), it| model::smoothed_coarse(this, it.texel, step, it.turns, usual),
            );
        }
    }

    fn trace_fine(&mut self, tracer: &Tracer) {
        let (grid, mut spare) = (self.grids[FINE as usize], Vec::new());
        let wanted = self.refined();
        if wanted.iter().all(Vec::is_empty) {
            // A lane that is masked out still reads a row.
            return self.rows[FINE as usize].push([0.0; 4]);
        }
        let (start, at_once) = (|| tracer.world.traverser(), if grid.is_sparing { 1 } else { grid.rounds });
        self.pass(FINE, &wanted, &mut spare, start, |_, traverser, round| {
            with_rounds(&tracer.host(traverser), round, 0..at_once, IndirectTexel::default(), None)
        });
        if grid.is_sparing {
            self.pass(FINE, &wanted, &mut spare, start, |this, traverser, round @ Round { texel, spacing, .. }| {
                let own = model::indirect_texel(this, FINE, (texel.y * grid.size.x + texel.x) * ROWS_A_TEXEL);
                let end =
                    if own.place.w > 0.0 && model::is_on_edge(this, texel, &own, spacing) { grid.rounds } else { 0 };
                with_rounds(&tracer.host(traverser), round, at_once..end, own, None)
            });
        }
        for &step in grid.steps {
            self.pass(
                FINE,
                &wanted,
                &mut spare,
                || (),
                |this, (), it| model::smoothed_fine(this, it.texel, step, it.spacing),
            );
        }
    }

    /// The texels of the fine grid that the coarse one asks for.
    fn refined(&self) -> Wanted {
        let [coarse, fine] = self.grids;
        let under = |texel: u32| (2 * texel + 1) * fine.stride / (2 * coarse.stride);
        let columns: Vec<u32> = (0..fine.size.x).map(|x| under(x).min(coarse.size.x - 1)).collect();
        let line = |y: u32| {
            let start = under(y).min(coarse.size.y - 1) * coarse.size.x;
            let refinement = |column: u32| {
                self.rows[COARSE as usize][((start + column) * ROWS_A_TEXEL + model::GLOW_ROW) as usize][3]
            };
            let spacings =
                (0..).zip(&columns).map(|(x, &column)| (x, model::fine_spacing(UVec2::new(x, y), refinement(column))));
            spacings.filter(|(_, spacing)| *spacing > 0.0).collect()
        };
        (0..fine.size.y).into_par_iter().with_min_len(32).map(line).collect()
    }

    /// Replaces the `wanted` texels of a level, by way of its `spare` grid. `texel_of` gets the first round of each.
    fn pass<T>(
        &mut self,
        level: u32,
        wanted: &Wanted,
        spare: &mut Vec<[f32; 4]>,
        start: impl Fn() -> T + Sync + Send,
        texel_of: impl Fn(&Self, &mut T, Round) -> IndirectTexel + Sync + Send,
    ) {
        let grid = self.grids[level as usize];
        if spare.is_empty() {
            *spare = vec![[0.0; 4]; grid.rows()];
        }
        let lines = spare.par_chunks_mut(grid.size.x as usize * ROWS).zip(wanted).enumerate().with_max_len(2);
        lines.for_each_init(start, |own, (y, (line, columns))| {
            for &(x, spacing) in columns {
                let round = model::first_round(self, self.number, level, UVec2::new(x, y as u32), spacing, grid.rounds);
                let texel = texel_of(self, own, round);
                if texel.place.w > 0.0 || (level == COARSE && texel.glow.w > 0.0) {
                    let stored = (0..).zip(&mut line[x as usize * ROWS..][..ROWS]);
                    stored.for_each(|(row, numbers)| *numbers = model::stored_row(level, &texel, row).into());
                }
            }
        });
        std::mem::swap(&mut self.rows[level as usize], spare);
    }
}

/// `mean` with those `turns` of a texel's `round`. What was `seen` last serves each that starts at the same place.
fn with_rounds(
    host: &Host,
    round: Round,
    turns: Range<u32>,
    mut mean: IndirectTexel,
    mut seen: Option<(CameraRay, PathVertex)>,
) -> IndirectTexel {
    for turn in turns {
        let round = Round { turn, ..round };
        let camera = model::round_ray(host, &round);
        seen.take_if(|(last, _)| last.position != camera.position);
        let (_, surface) = seen
            .get_or_insert_with(|| (camera, host.first_surface(round.layer, &camera, round.grid.z * round.spacing)));
        let next = model::traced_round(host, &round, &camera, surface, &mean);
        mean = model::with_round(round.level, &mean, &next, turn);
        if mean.place.w == 0.0 {
            break;
        }
    }
    mean
}

impl model::Indirect for Layer {
    #[inline]
    fn indirect_grid(&self, level: u32) -> Vec4 {
        self.grids[level as usize].shape()
    }

    #[inline]
    fn indirect_row(&self, level: u32, row: u32) -> Vec4 {
        self.rows[level as usize][row as usize].into()
    }
}

impl<S: Simd> wide::Indirect<S> for IndirectGrids {
    #[inline(always)]
    fn indirect_grid(&self, simd: S, level: U32<S>) -> wide::Vec4<S> {
        let (layer, level) = (self.layers.get(level[0] as usize / 2), level[0] as usize % 2);
        fill(simd, layer.map_or(Vec4::ZERO, |layer| layer.grids[level].shape()))
    }

    #[inline(always)]
    fn indirect_row(&self, simd: S, level: U32<S>, row: U32<S>) -> wide::Vec4<S> {
        let rows = &self.layers[level[0] as usize / 2].rows[level[0] as usize % 2];
        // A lane that is masked out may ask for any.
        let row = wide::blend(row.simd_lt(rows.len() as u32), row, fill(simd, 0)).to_array();
        wide::Vec4::transposed(simd, lanes!(|lane| &rows[row[lane] as usize]))
    }
}
