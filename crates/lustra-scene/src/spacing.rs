//! How wide the points of a scan must be to close its surface.

use glam::Vec3;

use crate::Bounds;

/// Fewer points are markers, not a surface.
const LEAST_POINTS: usize = 256;
/// Of a larger cloud, a random part of this size is searched.
const SEARCHED: usize = 50_000;
const PROBES: usize = 63;
const NEIGHBOURS: usize = 32;

/// The side of the squares that cover the surface which `positions` lie on; 0 if they fill a volume, or are few.
pub fn closing_width(positions: &[[f32; 3]]) -> f32 {
    if positions.len() < LEAST_POINTS {
        return 0.0;
    }
    // By a hash, since a stride would fall in with a scanner's rows.
    let is_taken = |at: usize| {
        let mixed = (at as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32) * positions.len() as u64) >> 32
            < SEARCHED as u64
    };
    let taken: Vec<Vec3> = (0..positions.len()).filter(|&at| is_taken(at)).map(|at| positions[at].into()).collect();
    let nearest: Vec<_> = (0..PROBES).map(|probe| nearest_to(taken[probe * taken.len() / PROBES], &taken)).collect();
    let [eighth, last] = [8, NEIGHBOURS].map(|rank| {
        let mut distances: Vec<f32> = nearest.iter().map(|squares| squares[rank - 1].sqrt()).collect();
        *distances.select_nth_unstable_by(PROBES / 2, f32::total_cmp).1
    });
    // Four times the neighbours lie twice as far on a surface, and 4^⅓ = 1.59 times as far in a volume.
    if !last.is_finite() || last < 1.75 * eighth {
        return 0.0;
    }
    // A disc of radius r holds 8 points, so squares of side 1.4·r cover a random scatter five times and leave e⁻⁵ open.
    let width = 1.4 * eighth * (taken.len() as f32 / positions.len() as f32).sqrt();
    width.min(0.08 * Bounds::around(taken).size().length())
}

/// The least squared distances from `point` to those that lie elsewhere, in rising order.
fn nearest_to(point: Vec3, all: &[Vec3]) -> [f32; NEIGHBOURS] {
    let mut nearest = [f32::INFINITY; NEIGHBOURS];
    for square in all.iter().map(|other| other.distance_squared(point)) {
        if square > 0.0 && square < nearest[NEIGHBOURS - 1] {
            let at = nearest.partition_point(|&known| known < square);
            nearest[at..].rotate_right(1);
            nearest[at] = square;
        }
    }
    nearest
}
