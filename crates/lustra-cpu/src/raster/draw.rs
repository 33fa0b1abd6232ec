//! Draws the primitives of one band.

use lustra_material::wide::{Simd, vectorized};
use lustra_scene::Topology;

use super::band::BandTarget;
use super::bins::PrimitiveRun;
use super::{Projector, RowBins, strokes, triangles};
use crate::bvh::Hit;
use crate::world::World;

impl BandTarget<'_> {
    /// Replaces the band with number `index` of `bins`.
    pub fn draw(&mut self, world: &World, bins: &RowBins, index: usize) {
        self.clear(bins, index);
        vectorized!(world.level, simd => self.draw_runs(simd, world, &bins.bands[index]));
    }

    #[inline(always)]
    fn draw_runs<S: Simd>(&mut self, simd: S, world: &World, runs: &[PrimitiveRun]) {
        let pattern = triangles::Pattern::new(simd, self.view, self.offsets);
        for runs in runs.chunk_by(|a, b| a.placement == b.placement) {
            let projector = Projector::new(world, self.view, runs[0].placement);
            for run in runs {
                let primitives = if self.band.hides(run) { 0..0 } else { run.primitives.clone() };
                for primitive in primitives {
                    let hit = Hit { placement: run.placement, primitive, front: true, ..Hit::default() };
                    let corners = projector.corners(primitive);
                    match projector.geometry.topology {
                        Topology::Triangles => triangles::draw(self, &pattern, &projector, corners, hit),
                        Topology::Lines => strokes::draw_line(self, &projector, [corners[0], corners[1]], hit),
                        Topology::Points => strokes::draw_point(self, &projector, corners[0], hit),
                    }
                }
            }
        }
    }
}
