//! Faces that are written twice, once for each side, as SketchUp and ShapeNet have every wall.

use std::hash::BuildHasher;

use lustra_scene::{Split, Topology};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::assemble::{ElementGroup, PolygonRun};
use super::walk::{map_all, polygons};

/// A larger model is searched in full only if one of so many of its polygons has a back.
const SAMPLE: usize = 1 << 12;

/// Moves the polygons that have another on their back into parts of their own, each after the part that it came from.
pub(super) fn separate(parts: Vec<ElementGroup>, positions: &[[f32; 3]]) -> Vec<ElementGroup> {
    // By value, since the two sides need not share their `v` statements. Adding 0 makes −0 equal to 0 in bits too.
    let hashes = map_all(positions, |position| FxBuildHasher.hash_one(position.map(|it| (it + 0.0).to_bits())));
    let faces =
        || parts.iter().filter(|part| part.topology == Topology::Triangles).map(|part| Faces::of(part, &hashes));
    let faces: Vec<Faces> = faces().collect();
    let step = faces.iter().flat_map(|it| &it.part.runs).map(|run| run.polygons as usize).sum::<usize>() / SAMPLE + 1;
    let backs_of = |step: usize| -> FxHashSet<u64> {
        let sampled =
            faces.iter().flat_map(|it| polygons(&it.part.runs).map(move |(span, _)| (it, span))).step_by(step);
        sampled.map(|(faces, span)| faces.outline(span)).filter(|[front, back]| front != back).map(|it| it[1]).collect()
    };
    let sampled = backs_of(step);
    if !faces.iter().any(|faces| faces.any(|[front, _]| sampled.contains(&front))) {
        return parts;
    }
    let backs = backs_of(1);
    let both_kinds = |part: ElementGroup| {
        if part.topology != Topology::Triangles {
            return vec![part];
        }
        let faces = Faces::of(&part, &hashes);
        let kind = |is_backed| faces.only(is_backed, |[front, _]| backs.contains(&front) == is_backed);
        [false, true].map(kind).into_iter().filter(|part| !part.runs.is_empty()).collect()
    };
    parts.into_iter().flat_map(both_kinds).collect()
}

struct Faces<'a> {
    part: &'a ElementGroup,
    /// Of each vertex's position.
    hashes: Vec<u64>,
}

impl<'a> Faces<'a> {
    fn of(part: &'a ElementGroup, hashes: &[u64]) -> Self {
        Self { part, hashes: map_all(&part.vertices, |vertex| hashes[vertex[0] as usize]) }
    }

    /// A hash of a polygon's edges that does not depend on its first corner, and that of the polygon reversed.
    #[inline]
    fn outline(&self, span: std::ops::Range<usize>) -> [u64; 2] {
        let (corners, mut sums) = (&self.part.corners[span], [0u64; 2]);
        let edge = |from: u64, to: u64| (from | 1).wrapping_mul(to.rotate_left(29) ^ (to >> 7));
        let mut last = self.hashes[corners[corners.len() - 1] as usize];
        for hash in corners.iter().map(|&vertex| self.hashes[vertex as usize]) {
            sums = [sums[0].wrapping_add(edge(last, hash)), sums[1].wrapping_add(edge(hash, last))];
            last = hash;
        }
        sums
    }

    fn any(&self, is_wanted: impl Fn([u64; 2]) -> bool + Sync) -> bool {
        let mut end = 0;
        self.part.runs.iter().any(|run| {
            let (start, corners) = (end, run.corners as usize);
            end += run.polygons as usize * corners;
            let is_at =
                |polygon: usize| is_wanted(self.outline(start + polygon * corners..start + (polygon + 1) * corners));
            let all = 0..run.polygons as usize;
            if all.len() < 16 * SAMPLE {
                all.clone().any(is_at)
            } else {
                all.into_par_iter().with_min_len(SAMPLE).any(is_at)
            }
        })
    }

    /// The part of the polygons whose outlines are wanted.
    fn only(&self, is_backed: bool, is_wanted: impl Fn([u64; 2]) -> bool) -> ElementGroup {
        let (mut corners, mut runs) = (Vec::new(), Vec::<PolygonRun>::new());
        for (span, run) in polygons(&self.part.runs).filter(|(span, _)| is_wanted(self.outline(span.clone()))) {
            let own = &self.part.corners[span];
            // Both sides start at the same corner, so a warped polygon is cut into the same triangles on each.
            let first = (0..own.len()).filter(|_| is_backed).min_by_key(|&at| self.hashes[own[at] as usize]);
            corners.extend(own.iter().cycle().skip(first.unwrap_or(0)).take(own.len()));
            match runs.last_mut().filter(|last| last.line == run.line) {
                Some(last) => last.polygons += 1,
                None => runs.push(PolygonRun { polygons: 1, ..*run }),
            }
        }
        let split = Split::new(self.part.vertices.len(), corners.into_iter().map(|vertex| (vertex, ())));
        let vertices = split.sources.iter().map(|&source| self.part.vertices[source as usize]).collect();
        ElementGroup { is_backed, vertices, corners: split.indices, runs, ..*self.part }
    }
}
