//! Light from other surfaces, traced into the grids of `lustra-material`'s `wgsl/indirect.wgsl`.

use std::ops::Range;

use glam::{UVec2, Vec4};
use lustra_material::lanes;
use lustra_material::model::{self, COARSE, FINE, IndirectTexel, ROWS_A_TEXEL, Rays};
use lustra_material::wide::{self, Simd, U32, fill};
use lustra_render::trace::IndirectGrid;
use rayon::prelude::*;

use crate::trace::{Host, Tracer};

const ROWS: usize = ROWS_A_TEXEL as usize;

pub struct IndirectGrids {
    grids: [IndirectGrid; 2],
    /// Texels with nothing in them are never written, and so take no memory.
    rows: [Vec<[f32; 4]>; 2],
}

impl IndirectGrids {
    pub fn new(tracer: &Tracer) -> Self {
        let mut this = Self { grids: IndirectGrid::of(tracer.frame, usize::MAX), rows: Default::default() };
        for (level, grid) in [COARSE, FINE].into_iter().zip(this.grids) {
            // The columns that count, in each row.
            let columns = |y: u32| {
                let middle = |x: u32| (UVec2::new(x, y).as_vec2() + 0.5) * grid.stride as f32;
                (0..grid.size.x).filter(|&x| level == COARSE || model::is_refined(&this, middle(x))).collect()
            };
            let wanted: Vec<Vec<u32>> = (0..grid.size.y).into_par_iter().map(columns).collect();
            let (mut next, start) = (vec![[0.0; 4]; grid.rows()], || tracer.world.traverser());
            let at_once = if grid.favours_edges { grid.first_rounds } else { grid.rounds };
            fill_texels(&mut next, level, &wanted, start, |traverser, texel| {
                traced(&tracer.host(traverser), level, &grid, texel, 0..at_once, IndirectTexel::default())
            });
            this.rows[level as usize] = std::mem::replace(&mut next, vec![[0.0; 4]; grid.rows()]);
            if grid.favours_edges {
                fill_texels(&mut next, level, &wanted, start, |traverser, texel| {
                    let own = model::indirect_texel(&this, level, (texel.y * grid.size.x + texel.x) * ROWS_A_TEXEL);
                    let end = if own.place.w > 0.0 && model::is_on_edge(&this, texel, &own) { grid.rounds } else { 0 };
                    traced(&tracer.host(traverser), level, &grid, texel, at_once..end, own)
                });
                std::mem::swap(&mut this.rows[level as usize], &mut next);
            }
            for &step in grid.steps {
                let smoothed = if level == COARSE { model::smoothed_coarse } else { model::smoothed_fine };
                fill_texels(&mut next, level, &wanted, || (), |(), texel| smoothed(&this, texel, step));
                std::mem::swap(&mut this.rows[level as usize], &mut next);
            }
        }
        this
    }
}

/// `mean` with those of the `rounds` that it wants.
fn traced(
    host: &Host,
    level: u32,
    grid: &IndirectGrid,
    texel: UVec2,
    rounds: Range<u32>,
    mut mean: IndirectTexel,
) -> IndirectTexel {
    let (shape, mut seen) = (grid.shape(), None);
    for round in rounds {
        if round >= grid.first_rounds && !model::wants_round(host, level, &mean, round, grid.rounds) {
            break;
        }
        // All rounds of a coarse texel start at one place.
        seen.take_if(|_| level == FINE);
        let (camera, surface) = seen.get_or_insert_with(|| {
            let camera = model::texel_ray(host, level, shape, texel, round, grid.rounds);
            (camera, host.first_surface(&camera))
        });
        let next = model::traced_round(host, level, shape, texel, round, grid.rounds, camera, surface, &mean);
        mean = model::with_round(level, &mean, &next, round);
    }
    mean
}

fn fill_texels<T>(
    rows: &mut [[f32; 4]],
    level: u32,
    wanted: &[Vec<u32>],
    start: impl Fn() -> T + Sync + Send,
    texel_at: impl Fn(&mut T, UVec2) -> IndirectTexel + Sync + Send,
) {
    let lines = rows.par_chunks_mut(rows.len() / wanted.len()).zip(wanted).enumerate().with_max_len(2);
    lines.for_each_init(start, |own, (y, (line, columns))| {
        for &x in columns {
            let texel = texel_at(own, UVec2::new(x, y as u32));
            if level == COARSE || texel.place.w > 0.0 {
                let stored = (0..).zip(&mut line[x as usize * ROWS..][..ROWS]);
                stored.for_each(|(row, numbers)| *numbers = model::stored_row(level, &texel, row).into());
            }
        }
    });
}

impl model::Indirect for IndirectGrids {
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
        fill(simd, self.grids[level[0] as usize].shape())
    }

    #[inline(always)]
    fn indirect_row(&self, simd: S, level: U32<S>, row: U32<S>) -> wide::Vec4<S> {
        let rows = &self.rows[level[0] as usize];
        // A lane that is masked out may ask for any.
        wide::Vec4::gather(simd, lanes!(|lane| &rows[(row[lane] as usize).min(rows.len() - 1)]))
    }
}
