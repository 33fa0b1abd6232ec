//! Primitives that lie on the backs of others, as SketchUp writes a face with a material on each side.

use std::hash::BuildHasher;

use lustra_scene::{Primitive, Topology};
use rustc_hash::{FxBuildHasher, FxHashMap};

const SAMPLE: usize = 32;

/// Marks those of `primitives` whose triangles all have one of another primitive on their backs, by a sample.
pub(crate) fn mark_backed(primitives: &mut [Primitive]) {
    if primitives.len() < 2 {
        return;
    }
    // Hashes of a triangle's edges that do not depend on its first corner: as it is, and reversed.
    let outlines = |primitive: &Primitive, most: usize| {
        let geometry = primitive.geometry.clone();
        let count = if geometry.topology == Topology::Triangles { geometry.triangle_count() } else { 0 };
        (0..count).step_by(count / most + 1).map(move |triangle| {
            let corner = |at: usize| {
                geometry.positions[geometry.indices[3 * triangle + at] as usize].map(|it| (it + 0.0).to_bits())
            };
            let [a, b, c] = [0, 1, 2].map(|at| FxBuildHasher.hash_one(corner(at)));
            let around = |[a, b, c]: [u64; 3]| {
                [(a, b), (b, c), (c, a)]
                    .iter()
                    .fold(0u64, |sum, (from, to)| sum.wrapping_add((from | 1).wrapping_mul(to.rotate_left(29))))
            };
            [around([a, b, c]), around([a, c, b])]
        })
    };
    let mut is_found: FxHashMap<u64, bool> =
        primitives.iter().flat_map(|it| outlines(it, SAMPLE)).map(|[_, back]| (back, false)).collect();
    for [front, _] in primitives.iter().flat_map(|it| outlines(it, usize::MAX)) {
        is_found.entry(front).and_modify(|is_found| *is_found = true);
    }
    for primitive in primitives {
        primitive.is_backed =
            outlines(primitive, SAMPLE).all(|[_, back]| is_found[&back]) && primitive.geometry.triangle_count() > 0;
    }
}
