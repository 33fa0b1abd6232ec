//! Polygons to triangles.

use earcut::Earcut;
use glam::{DVec2, Vec3};
use lustra_scene::polygon_normal;

use crate::error::Result;
use crate::{Limit, Limits};

/// A larger fan is all slivers as long as the polygon, which are slow to rasterize.
const MAX_FAN: usize = 32;

/// Cuts off every second corner, round after round, so that few triangles are long.
fn halving(count: usize) -> impl Iterator<Item = [usize; 3]> {
    let steps = std::iter::successors(Some(1), |step| Some(2 * step)).take_while(move |step| 2 * step < count);
    steps.flat_map(move |step| {
        (step..count).step_by(2 * step).map(move |tip| [tip - step, tip, (tip + step).min(count) % count])
    })
}

#[derive(PartialEq)]
pub(crate) enum Outline {
    Plain,
    /// It crosses itself so often that it has no inside to speak of.
    Tangled,
}

/// Keeps its scratch space from one polygon to the next.
#[derive(Default)]
pub(crate) struct Triangulator {
    flat: Vec<[f64; 2]>,
    ears: Vec<u32>,
    earcut: Earcut<f64>,
}

impl Triangulator {
    /// Adds n − 2 triangles that cover the polygon and wind as it does. It may be concave, or have holes that
    /// slits join to its outline.
    pub fn add(
        &mut self,
        polygon: &[u32],
        positions: &[[f32; 3]],
        out: &mut Vec<u32>,
        limits: &Limits,
    ) -> Result<Outline> {
        let count = polygon.len();
        let has_area = count > 3 && self.flatten(polygon, positions);
        if has_area && count > MAX_FAN && self.is_convex() {
            out.extend(halving(count).flatten().map(|corner| polygon[corner]));
            return Ok(Outline::Plain);
        }
        if let Some(hub) = (0..2).find(|&hub| !has_area || self.fans_from(hub)) {
            let corner = |step: usize| polygon[(hub + step) % count];
            out.extend((1..count - 1).flat_map(|step| [corner(0), corner(step), corner(step + 1)]));
            return Ok(Outline::Plain);
        }
        limits.check(Limit::ConcaveCorners, count as u64)?;
        let end = out.len() + 3 * (count - 2);
        if count > MAX_FAN && self.is_tangled() {
            self.add_hull(polygon, out);
            out.resize(end, polygon[0]);
            return Ok(Outline::Tangled);
        }
        self.earcut.earcut_slice(&self.flat, &[], &mut self.ears);
        for ear in self.ears.chunks_exact(3) {
            let [a, b, c] = [0, 1, 2].map(|at| ear[at] as usize);
            out.extend(if self.area(a, b, c) < 0.0 { [a, c, b] } else { [a, b, c] }.map(|corner| polygon[corner]));
        }
        // Ear clipping skips repeated and collinear corners. Empty triangles keep the count what the file says.
        out.resize(end, polygon[0]);
        Ok(Outline::Plain)
    }

    /// Whether it has more crossings than corners, by the pairs of edges at a few distances. Ear clipping mends a few
    /// crossings, and takes cubic time over many.
    fn is_tangled(&self) -> bool {
        const DISTANCES: usize = 16;
        let count = self.flat.len();
        let parts = |edge: usize, other: usize| {
            self.area(edge, (edge + 1) % count, other) * self.area(edge, (edge + 1) % count, (other + 1) % count) < 0.0
        };
        let distances = (1..=DISTANCES).map(|step| step * count / (2 * DISTANCES));
        let pairs = distances.flat_map(|distance| (0..count).map(move |edge| (edge, (edge + distance) % count)));
        // There are count / 2 distances, and the few that a real outline may hit by chance must not decide.
        pairs.filter(|&(a, b)| parts(a, b) && parts(b, a)).count() > 2 * DISTANCES
    }

    /// Covers the convex hull (Andrew 1979, "Another Efficient Algorithm for Convex Hulls in Two Dimensions").
    fn add_hull(&self, polygon: &[u32], out: &mut Vec<u32>) {
        let mut order: Vec<usize> = (0..self.flat.len()).collect();
        order.sort_by(|&a, &b| self.flat[a].partial_cmp(&self.flat[b]).unwrap_or(std::cmp::Ordering::Equal));
        let mut hull: Vec<usize> = Vec::new();
        for _half in 0..2 {
            let start = hull.len();
            for &corner in &order {
                while matches!(hull[start..], [.., a, b] if self.area(a, b, corner) <= 0.0) {
                    hull.pop();
                }
                hull.push(corner);
            }
            hull.pop();
            order.reverse();
        }
        out.extend(halving(hull.len()).flatten().map(|corner| polygon[hull[corner]]));
    }

    /// Lays the polygon flat, counter-clockwise, and says whether it has an area to do that with.
    fn flatten(&mut self, polygon: &[u32], positions: &[[f32; 3]]) -> bool {
        let points = || polygon.iter().map(|&vertex| positions[vertex as usize]);
        let normal = polygon_normal(points());
        if normal == Vec3::ZERO {
            return false;
        }
        // Dropping an axis is exact, so the two sides of a slit still coincide.
        let dropped = normal.abs().max_position();
        let (mut x, mut y) = ((dropped + 1) % 3, (dropped + 2) % 3);
        if normal[dropped] < 0.0 {
            (x, y) = (y, x);
        }
        self.flat.clear();
        self.flat.extend(points().map(|point| [f64::from(point[x]), f64::from(point[y])]));
        true
    }

    /// Whether no triangle of [`halving`] is turned over by more than the rounding of written coordinates.
    fn is_convex(&self) -> bool {
        let distance = |a: usize, b: usize| DVec2::from(self.flat[a]).distance(self.flat[b].into());
        let size = (1..self.flat.len()).map(|corner| distance(0, corner)).fold(0.0, f64::max);
        halving(self.flat.len()).all(|[a, b, c]| self.area(a, b, c) >= -1e-5 * size * distance(a, c))
    }

    /// A fan covers the polygon exactly when none of its triangles is turned over, beyond rounding.
    fn fans_from(&self, hub: usize) -> bool {
        let count = self.flat.len();
        let areas = (1..count - 1).map(|step| self.area(hub, (hub + step) % count, (hub + step + 1) % count));
        let (total, turned) = areas.fold((0.0, 0.0), |(total, turned), area| (total + area, turned - area.min(0.0)));
        turned <= 1e-7 * total
    }

    fn area(&self, a: usize, b: usize, c: usize) -> f64 {
        let [a, b, c] = [a, b, c].map(|corner| DVec2::from(self.flat[corner]));
        (b - a).perp_dot(c - a)
    }
}
