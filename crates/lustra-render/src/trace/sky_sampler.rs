//! The running sums by which paths pick directions where the environment is bright.
//!
//! Only what stands out above the mean counts, since materials find the rest well enough by their own sampling:
//! Karlík et al. 2019, "MIS Compensation". A uniform environment so costs no rays at all.

use glam::{UVec2, Vec2, Vec3, Vec4};
use lustra_material::model::{SKY_SAMPLER_ROW, luminance, on_circle};
use lustra_scene::HdrImage;
use rayon::prelude::*;

use crate::environment::Environment;

/// The most cells of a grid.
pub const SKY_CELLS: UVec2 = UVec2::new(512, 256);

/// Fewer, which are quicker to make, if `environment` has no sun for them to miss.
pub fn cells_for(environment: &Environment) -> UVec2 {
    let sun = 100.0 * environment.mean.element_sum();
    let has_sun = environment.source.texels.iter().any(|texel| texel.iter().sum::<f32>() > sun);
    if has_sun { SKY_CELLS } else { SKY_CELLS / 4 }
}

/// Adds them to a table's `rows`, unless nothing stands out. `mean` is the luminance of `source` over the sphere.
pub fn append_sky_sampler(rows: &mut Vec<Vec4>, source: &HdrImage, mean: f32, most_cells: UVec2) {
    let full = UVec2::new(source.width, source.height).as_usizevec2();
    let size = UVec2::new(source.width, source.height).min(most_cells);
    let [width, height] = size.as_usizevec2().to_array();
    let span =
        |cell: usize, cells: usize, side: usize| (cell * side).div_ceil(cells)..((cell + 1) * side).div_ceil(cells);
    let excess = |cell: usize| {
        let (columns, rows) = (span(cell % width, width, full.x), span(cell / width, height, full.y));
        let count = columns.len() * rows.len();
        let sum: Vec3 = rows.flat_map(|y| &source.texels[y * full.x..][columns.clone()]).copied().map(Vec3::from).sum();
        (luminance(sum.into()) / count as f32 / mean - 1.01).max(0.0)
    };
    let excess: Vec<f32> = (0..width * height).into_par_iter().map(excess).collect();
    // Filtering spreads a texel's light into the next cells.
    let spread = |cell: usize| {
        let (x, y) = (cell % width, cell / width);
        let along = |row: &[f32]| row[(x + width - 1) % width] + 4.0 * row[x] + row[(x + 1) % width];
        let [above, own, below] =
            [y.saturating_sub(1), y, (y + 1).min(height - 1)].map(|y| along(&excess[y * width..]));
        above + 4.0 * own + below
    };
    let weights: Vec<f32> = (0..excess.len()).into_par_iter().map(spread).collect();
    if !weights.iter().sum::<f32>().is_normal() {
        return;
    }
    let axes = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z, Vec3::ZERO];
    let grids: Vec<Vec<f32>> = axes.par_iter().map(|&axis| running_sums(&weights, width, axis)).collect();
    rows[SKY_SAMPLER_ROW as usize] = (size.as_vec2(), 4.0 * rows.len() as f32, grids[0].len() as f32).into();
    rows.extend(grids.iter().flat_map(|sums| sums.as_chunks().0).copied().map(Vec4::from));
}

/// One grid, in whole rows of the table, for the surfaces whose normal is nearest to `axis`.
fn running_sums(weights: &[f32], width: usize, axis: Vec3) -> Vec<f32> {
    let height = weights.len() / width;
    let arounds: Vec<Vec2> = (0..width).map(|x| on_circle((x as f32 + 0.5) / width as f32 - 0.5)).collect();
    let mut sums = vec![0.0; height + 1];
    for (y, row) in weights.chunks(width).enumerate() {
        let (tilt, mut sum) = (on_circle(0.5 * (y as f32 + 0.5) / height as f32), 0.0);
        sums.push(sum);
        sums.extend(row.iter().zip(&arounds).map(|(weight, around)| {
            let cosine = axis.dot(Vec3::new(around.x * tilt.y, tilt.x, around.y * tilt.y));
            // About the mean cosine of those surfaces, and a little for glossy ones.
            sum += weight * tilt.y * ((0.6 * cosine + 0.4).max(0.0).powi(2) + 0.01);
            sum
        }));
        sums[y + 1] = sums[y] + sum;
    }
    sums.resize(sums.len().next_multiple_of(4), 0.0);
    sums
}
