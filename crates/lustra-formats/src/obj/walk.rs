//! Going through parts and their polygons.

use super::assemble::PolygonRun;
use rayon::prelude::*;
use std::ops::Range;

/// On all threads if that pays.
pub(super) fn map_all<A: Sync, B: Send>(items: &[A], map: impl Fn(&A) -> B + Send + Sync) -> Vec<B> {
    if items.len() < 1 << 16 { items.iter().map(map).collect() } else { items.par_iter().map(map).collect() }
}

pub(super) fn polygons(runs: &[PolygonRun]) -> impl Iterator<Item = (Range<usize>, &PolygonRun)> {
    runs.iter().flat_map(|run| std::iter::repeat_n(run, run.polygons as usize)).scan(0, |end, run| {
        let start = std::mem::replace(end, *end + run.corners as usize);
        Some((start..*end, run))
    })
}
