//! The near plane of a camera that stands within a scene, where the scene's box says nothing of what is close.

use std::ops::Range;

use glam::{DMat4, DVec4, Mat4, Vec3};
use lustra_scene::{Batch, Bounds, Stage};

use crate::View;

/// The depths that are tried are the far plane's over powers of this.
const STEP: f32 = 4.0;
/// The last is a billionth of the far plane's, where 32-bit positions have long run out of digits.
const STEPS: i32 = 15;
/// A custom shader may move vertices anywhere, so with one the near plane is no farther than at this step.
const CUSTOM_STEP: i32 = 7;
const PRIMITIVES: usize = 512;
const INSTANCES: usize = 64;

/// Runs of a stage's primitives with their boxes, so that a frame looks only at those near the camera.
#[derive(Clone, Debug)]
pub struct Clusters(Vec<Cluster>);

#[derive(Clone, Debug)]
struct Cluster {
    bounds: Bounds,
    batch: usize,
    instances: Range<usize>,
    indices: Range<usize>,
}

fn runs(count: usize, length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(length).map(move |start| start..count.min(start + length))
}

impl Clusters {
    /// Those of `stage`.
    pub fn new(stage: &Stage) -> Self {
        let mut clusters = Vec::new();
        for (batch, Batch { geometry, instances, .. }) in stage.batches.iter().enumerate() {
            let length = PRIMITIVES * geometry.topology.corners() * instances.len().div_ceil(INSTANCES);
            for indices in runs(geometry.indices.len(), length) {
                let points = geometry.indices[indices.clone()].iter().map(|&at| geometry.positions[at as usize].into());
                let own = Bounds::around(points);
                clusters.extend(runs(instances.len(), INSTANCES).map(|run| {
                    let placed = instances[run.clone()].iter().map(|it| own.transformed(&it.world_from_mesh));
                    let bounds = placed.fold(Bounds::EMPTY, Bounds::union);
                    Cluster { bounds, batch, instances: run, indices: indices.clone() }
                }));
            }
        }
        Self(clusters)
    }

    /// A depth before which `view` sees nothing of `stage`, and not far short of the greatest such depth.
    pub fn clear_depth(&self, stage: &Stage, view: &View) -> f32 {
        let depth_at = |step: i32| view.far / STEP.powi(step);
        let first = if stage.batches.iter().any(|batch| batch.material.custom.is_some()) { CUSTOM_STEP } else { 1 };
        // From the eye outwards, so that only the last step meets many primitives, and it ends at the first.
        let blocked =
            (first..STEPS).rev().find(|&step| self.has_any_before(stage, view, depth_at(step), depth_at(STEPS)));
        depth_at(blocked.map_or(first, |step| step + 1))
    }

    /// What comes nearer than `least` passes through the eye, is seen edge-on, and does not count.
    fn has_any_before(&self, stage: &Stage, view: &View, depth: f32, least: f32) -> bool {
        // Samples lie up to a pixel beyond the picture.
        let reach = 1.0 + 4.0 / view.size.as_vec2();
        let ends = [reach, -reach, reach.with_x(-reach.x), reach.with_y(-reach.y)];
        let tip = Bounds::around(ends.into_iter().flat_map(|ndc| [0.0, depth].map(|at| view.unproject(ndc, at))));
        let [x, y, _, w] = [0, 1, 2, 3].map(|row| view.clip_from_view.as_dmat4().row(row));
        let (across, up) = (w * f64::from(reach.x), w * f64::from(reach.y));
        let planes = [DVec4::new(0.0, 0.0, 1.0, depth.into()), DVec4::NEG_Z, across + x, across - x, up + y, up - y];

        let shows = |cluster: &Cluster| {
            let Batch { geometry, instances, bounds, .. } = &stage.batches[cluster.batch];
            let mut near = instances[cluster.instances.clone()]
                .iter()
                .filter(|it| bounds.transformed(&it.world_from_mesh).touches(tip));
            near.any(|instance| {
                let view_from_mesh: DMat4 =
                    view.view_from_world.as_dmat4() * Mat4::from(instance.world_from_mesh).as_dmat4();
                geometry.indices[cluster.indices.clone()].chunks_exact(geometry.topology.corners()).any(|corners| {
                    let points = || corners.iter().map(|&at| Vec3::from(geometry.positions[at as usize]));
                    Bounds::around(points().map(|point| instance.world_from_mesh.transform_point3(point))).touches(tip)
                        && {
                            let outline = points().map(|point| view_from_mesh * point.extend(1.0).as_dvec4()).collect();
                            let inside = planes.into_iter().fold(outline, clipped);
                            !inside.is_empty() && inside.iter().all(|point| -point.z > least.into())
                        }
                })
            })
        };
        self.0.iter().filter(|cluster| cluster.bounds.touches(tip)).any(shows)
    }
}

/// The part of a convex outline on the positive side of `plane`.
fn clipped(outline: Vec<DVec4>, plane: DVec4) -> Vec<DVec4> {
    let edges = outline.iter().zip(outline.iter().cycle().skip(1));
    let kept = edges.flat_map(|(&from, &to)| {
        let (start, end) = (plane.dot(from), plane.dot(to));
        (start >= 0.0)
            .then_some(from)
            .into_iter()
            .chain((start * end < 0.0).then(|| from.lerp(to, start / (start - end))))
    });
    kept.collect()
}
