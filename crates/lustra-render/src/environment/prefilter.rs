//! Convolution by summing over a cut through the quadtree: fine patches near the lobe's peak and coarse ones
//! far from it. Nothing is sampled at random, so a small bright sun leaves no fireflies.

use glam::{UVec2, Vec3, Vec4};
use rayon::prelude::*;

use super::texel_direction;
use super::tree::{PatchNode, Quadtree};

/// The side of a block of texels that share one cut; a row of it is one SIMD vector.
const BLOCK: u32 = 4;

/// A lobe for a view along the normal, as a function of the cosine between the normal and the light.
#[derive(Clone, Copy)]
pub enum Kernel {
    Ggx { alpha: f32 },
    Cosine,
    Sheen,
}

impl Kernel {
    /// The widest patch, in radians, over which the lobe is nearly linear at `angle` from its peak.
    fn widest_patch(self, angle: f32) -> f32 {
        match self {
            Self::Ggx { alpha } => (0.4 * angle.max(1.3 * alpha)).min(if alpha > 0.2 { 0.125 } else { 0.5 }),
            Self::Cosine | Self::Sheen => 0.125,
        }
    }

    /// Unnormalised.
    #[inline]
    fn weight(self, cosine: Vec4) -> Vec4 {
        let front = cosine.max(Vec4::ZERO);
        let sin2_n_h = (0.5 - 0.5 * cosine).max(Vec4::ZERO);
        match self {
            Self::Ggx { alpha } => {
                let spread = 1.0 + sin2_n_h * (1.0 / (alpha * alpha) - 1.0);
                front / (spread * spread)
            }
            Self::Cosine => front,
            // The sheen distribution at roughness 0.5. It is a wide ring at any roughness, so one map serves.
            Self::Sheen => front.min(Vec4::splat(0.2)) * sin2_n_h * sin2_n_h,
        }
    }
}

/// The mean radiance under `kernel` for each texel of an octahedral map.
pub fn convolve(tree: &Quadtree, kernel: Kernel, size: u32) -> Vec<Vec3> {
    let mut map = vec![Vec3::ZERO; (size * size) as usize];
    map.par_chunks_mut((BLOCK * size) as usize).enumerate().for_each_init(Vec::new, |cut, (band, rows)| {
        for left in (0..size).step_by(BLOCK as usize) {
            let corner = UVec2::new(left, band as u32 * BLOCK);
            let directions: [[Vec3; 4]; 4] = std::array::from_fn(|y| {
                std::array::from_fn(|x| texel_direction((corner + UVec2::new(x as u32, y as u32)).as_vec2(), size))
            });
            let middle = directions.as_flattened().iter().sum::<Vec3>().normalize();
            let radius =
                directions.as_flattened().iter().map(|direction| direction.distance(middle)).fold(0.0, f32::max);
            tree.cut(|toward| kernel.widest_patch(toward.distance(middle) - radius), cut);
            cut.retain(|node| node.toward.dot(middle) > -radius);
            for (row, directions) in rows.chunks_mut(size as usize).zip(directions) {
                for (texel, radiance) in row[left as usize..].iter_mut().zip(gather(cut, kernel, directions)) {
                    *texel = radiance;
                }
            }
        }
    });
    map
}

/// Dividing by the summed weight, not the lobe's true integral, returns a uniform environment exactly.
fn gather(cut: &[PatchNode], kernel: Kernel, directions: [Vec3; 4]) -> [Vec3; 4] {
    let [x, y, z] = [0, 1, 2].map(|axis| Vec4::from(directions.map(|direction| direction[axis])));
    let [mut red, mut green, mut blue, mut total] = [Vec4::ZERO; 4];
    for node in cut {
        let weight = kernel.weight(x * node.toward.x + y * node.toward.y + z * node.toward.z);
        red += weight * node.flux.x;
        green += weight * node.flux.y;
        blue += weight * node.flux.z;
        total += weight * node.area;
    }
    std::array::from_fn(|lane| Vec3::new(red[lane], green[lane], blue[lane]) / total[lane])
}
