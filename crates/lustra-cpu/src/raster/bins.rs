//! Sorting primitives by the bands that they touch.

use glam::{Vec2, Vec4};
use lustra_scene::{Bounds, Topology};
use lustra_shading::View;
use rayon::prelude::*;

use super::{Projector, outline};
use crate::world::World;

/// The primitives that one task sorts.
const RUN: u32 = 4096;
/// How far outside its pixel a stroke or a shifted sample may lie.
const MARGIN: f32 = 0.75;

pub struct Bins {
    /// The rows in a band.
    pub height: u32,
    /// For each band, its placements and primitives in the order of the file.
    pub(super) bands: Vec<Vec<(u32, u32)>>,
}

impl Bins {
    /// Points and lines are always sorted, and triangles if asked.
    pub fn new(world: &World, view: &View, height: u32, with_triangles: bool) -> Self {
        let mut runs = Vec::new();
        for (placement, place) in (0..).zip(&world.bvh.placements) {
            let geometry = &world.stage.batches[place.batch as usize].geometry;
            if with_triangles || geometry.topology != Topology::Triangles {
                let count = (geometry.indices.len() / geometry.topology.corners()) as u32;
                runs.extend((0..count).step_by(RUN as usize).map(|first| (placement, first..count.min(first + RUN))));
            }
        }
        let half = 0.5 * view.size.as_vec2();
        let sort = |(placement, primitives): (u32, std::ops::Range<u32>)| {
            let projector = Projector::new(world, view, placement);
            let bounds = world.stage.batches[world.bvh.placements[placement as usize].batch as usize].bounds;
            let primitives = if is_out_of_view(&projector, bounds, half + MARGIN) { 0..0 } else { primitives };
            primitives.filter_map(move |primitive| {
                let [a, b, c, d] = outline(projector.corners(primitive), view.near)?;
                let (low, high) = (a.min(b).min(c.min(d)) + half - MARGIN, a.max(b).max(c.max(d)) + half + MARGIN);
                // The margin leaves slivers, whose side rounding may mistake, to the exact test.
                let turn = (c - a).perp_dot(d - b) * if projector.reversed { -1.0 } else { 1.0 };
                let is_culled = !projector.double_sided && turn > 1e-3 * (high - low).max_element();
                let is_shown = high.min_element() >= 0.0 && low.cmplt(2.0 * half).all() && !is_culled;
                is_shown
                    .then(|| (placement, primitive, [low.y, high.y].map(|y| (y as u32).min(view.size.y - 1) / height)))
            })
        };
        let sorted: Vec<_> = runs.into_par_iter().flat_map_iter(sort).collect();
        let mut bands = vec![Vec::new(); view.size.y.div_ceil(height) as usize];
        for (placement, primitive, [first, last]) in sorted {
            bands[first as usize..=last as usize].iter_mut().for_each(|band| band.push((placement, primitive)));
        }
        Self { height, bands }
    }
}

/// Whether all of a box lies beyond one side of a picture that reaches `half` from its middle.
fn is_out_of_view(projector: &Projector, bounds: Bounds, half: Vec2) -> bool {
    let beyond = |corner: Vec4| {
        Vec4::new(corner.x, -corner.x, corner.y, -corner.y).cmpgt(Vec4::new(half.x, half.x, half.y, half.y) * corner.z)
    };
    let sides = bounds.corners().map(|corner| beyond(projector.picture_from_mesh * corner.extend(1.0)).bitmask());
    sides.iter().fold(0b1111, |all, sides| all & sides) != 0
}
