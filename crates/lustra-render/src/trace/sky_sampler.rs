//! The running sums by which paths pick directions where the environment is bright.
//!
//! Only what stands out above the mean counts, since materials find the rest well enough by their own sampling:
//! Karlík et al. 2019, "MIS Compensation". A uniform environment so costs no rays at all.

use glam::{UVec2, Vec2, Vec4};
use lustra_material::model::{SKY_SAMPLER_ROW, luminance, on_circle};
use lustra_scene::HdrImage;

const MAX_SIZE: UVec2 = UVec2::new(512, 256);

/// Adds them to a table's `rows`, unless nothing stands out. `mean` is the luminance of `source` over the sphere.
pub fn append_sky_sampler(rows: &mut Vec<Vec4>, source: &HdrImage, mean: f32) {
    let full = UVec2::new(source.width, source.height).as_usizevec2();
    let size = UVec2::new(source.width, source.height).min(MAX_SIZE);
    let [width, height] = size.as_usizevec2().to_array();
    let mut sums = vec![Vec2::ZERO; width * height];
    for (y, row) in source.texels.chunks(full.x).enumerate() {
        for (x, texel) in row.iter().enumerate() {
            sums[y * height / full.y * width + x * width / full.x] += Vec2::new(luminance((*texel).into()), 1.0);
        }
    }
    let excess: Vec<f32> = sums.iter().map(|sum| (sum.x / sum.y / mean - 1.01).max(0.0)).collect();
    let (mut across, mut down) = (Vec::with_capacity(excess.len() + 2 * height + 4), vec![0.0]);
    for y in 0..height {
        let (sine, mut sum) = (on_circle(0.5 * (y as f32 + 0.5) / height as f32).y, 0.0);
        across.push(sum);
        for x in 0..width {
            // Filtering spreads a texel's light into the next cells.
            let columns = [((x + width - 1) % width, 1.0), (x, 4.0), ((x + 1) % width, 1.0)];
            for (row, share) in [(y.saturating_sub(1), 1.0), (y, 4.0), ((y + 1).min(height - 1), 1.0)] {
                sum += sine
                    * share
                    * columns.iter().map(|(column, share)| share * excess[row * width + column]).sum::<f32>();
            }
            across.push(sum);
        }
        down.push(down[y] + sum);
    }
    if down[height] > 0.0 && down[height].is_finite() {
        let first = 4 * rows.len();
        rows[SKY_SAMPLER_ROW as usize] = (size.as_vec2(), first as f32, (first + across.len()) as f32).into();
        across.extend(down.into_iter().chain([0.0; 3]));
        rows.extend(across.as_chunks().0.iter().copied().map(Vec4::from));
    }
}
