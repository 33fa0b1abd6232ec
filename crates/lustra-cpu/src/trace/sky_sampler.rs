//! Picking directions where the environment is bright.
//!
//! Only what stands out above the mean counts, since materials find the rest well enough by their own sampling:
//! Karlík et al. 2019, "MIS Compensation". A uniform environment so costs no rays at all.

use std::f32::consts::PI;

use glam::{UVec2, Vec2, Vec3A};
use lustra_material::model::{luminance, on_circle};
use lustra_scene::HdrImage;

const MAX_SIZE: UVec2 = UVec2::new(512, 256);

/// A density over the cells of an equirectangular grid. Directions are in the environment's own frame.
pub struct SkySampler {
    size: UVec2,
    /// The running sum of the weights along each row.
    across: Vec<f32>,
    /// The running sum of the rows' totals.
    down: Vec<f32>,
}

/// The entry of `sums` in which `share` of the total falls, and how far into it.
fn invert(sums: &[f32], share: f32) -> (usize, f32) {
    let target = share * sums[sums.len() - 1];
    let index = sums.partition_point(|sum| *sum <= target).min(sums.len() - 1);
    let before = index.checked_sub(1).map_or(0.0, |before| sums[before]);
    (index, ((target - before) / (sums[index] - before).max(1e-30)).clamp(0.001, 0.999))
}

impl SkySampler {
    /// `None` if nothing stands out. `mean` is the luminance of `source` over the sphere.
    pub fn new(source: &HdrImage, mean: f32) -> Option<Self> {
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
        let (mut across, mut down) = (Vec::with_capacity(excess.len()), Vec::with_capacity(height));
        for y in 0..height {
            let (sine, mut sum) = (on_circle(0.5 * (y as f32 + 0.5) / height as f32).y, 0.0);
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
            down.push(down.last().unwrap_or(&0.0) + sum);
        }
        (down[height - 1] > 0.0 && down[height - 1].is_finite()).then_some(Self { size, across, down })
    }

    fn row(&self, y: usize) -> &[f32] {
        &self.across[y * self.size.x as usize..][..self.size.x as usize]
    }

    /// A direction, and its place in the image.
    pub fn sample(&self, point: Vec2) -> (Vec3A, Vec2) {
        let (y, down) = invert(&self.down, point.y);
        let (x, across) = invert(self.row(y), point.x);
        let place = Vec2::new(x as f32 + across, y as f32 + down) / self.size.as_vec2();
        let (around, tilt) = (on_circle(place.x - 0.5), on_circle(0.5 * place.y));
        (Vec3A::new(around.x * tilt.y, tilt.x, around.y * tilt.y), place)
    }

    /// By solid angle, at a place in the image.
    pub fn pdf(&self, place: Vec2) -> f32 {
        let cell = (place * self.size.as_vec2()).as_uvec2().min(self.size - 1).as_usizevec2();
        let row = self.row(cell.y);
        let weight = row[cell.x] - cell.x.checked_sub(1).map_or(0.0, |before| row[before]);
        if weight <= 0.0 {
            return 0.0;
        }
        let probability = weight / self.down[self.down.len() - 1];
        probability * self.size.element_product() as f32 / (2.0 * PI * PI * on_circle(0.5 * place.y).y.max(1e-6))
    }
}
