//! Closed meshes that are inside out: an exporter's slip, the hull that outlines a cartoon figure, or a room seen from outside.
//!
//! A camera outside one sees through its near side. If that side stopped light, all that the camera sees would be black.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use glam::{DMat3, DVec3, Vec3};
use lustra_render::View;
use lustra_scene::{AlphaMode, Batch, Bounds, Material, Stage, Topology};

/// How far a mesh may be from closed, as a share of its area and of its volume.
const GAPS: f64 = 0.02;

/// Those of one stage.
#[derive(Debug, Default)]
pub(crate) struct Shells {
    /// The places of their batches.
    batches: OnceLock<Vec<usize>>,
    /// The last stage that was made, so that renderers know it again by its address.
    last: Mutex<Option<Opened>>,
}

#[derive(Debug)]
struct Opened {
    source: Weak<Stage>,
    batches: Vec<usize>,
    stage: Arc<Stage>,
}

impl Shells {
    /// `stage`, which has the batches of `authored`, with those that `view` sees from outside shadowless.
    pub fn opened(&self, authored: &Stage, stage: &Arc<Stage>, view: &View) -> Arc<Stage> {
        let find = || (0..authored.batches.len()).filter(|&at| is_shell(&authored.batches[at])).collect();
        let from_outside = |&at: &usize| !holds(&stage.batches[at], view.eye());
        let batches: Vec<usize> = self.batches.get_or_init(find).iter().copied().filter(from_outside).collect();
        if batches.is_empty() {
            return stage.clone();
        }
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|old| old.source.as_ptr() != Arc::as_ptr(stage) || old.batches != batches);
        let open = || {
            let mut opened = Stage::clone(stage);
            for &at in &batches {
                let material = &mut opened.batches[at].material;
                *material = Arc::new(Material { shadowless: true, ..Material::clone(material) });
            }
            Opened { source: Arc::downgrade(stage), batches, stage: Arc::new(opened) }
        };
        last.get_or_insert_with(open).stage.clone()
    }
}

/// Whether `point` is in the box of one of its instances.
fn holds(Batch { bounds, instances, .. }: &Batch, point: Vec3) -> bool {
    instances.iter().any(|it| bounds.touches(Bounds::around([it.world_from_mesh.inverse().transform_point3(point)])))
}

/// One that glows is no longer black, and lights what it holds.
fn is_shell(batch @ Batch { geometry, material, .. }: &Batch) -> bool {
    let is_plain = !material.double_sided
        && material.alpha_mode == AlphaMode::Opaque
        && material.factors.transmission == 0.0
        && (material.unlit || material.factors.emissive == Vec3::ZERO);
    // An even sample spares most meshes the whole sum. The odd step does not fall in with pairs of triangles.
    if !is_plain
        || geometry.topology != Topology::Triangles
        || Sums::of(batch, (geometry.triangle_count() >> 12) | 1).volume() >= 0.0
    {
        return false;
    }
    // By the divergence theorem, which needs no welded vertices.
    let sums = Sums::of(batch, 1);
    let closed = DMat3::from_diagonal(DVec3::splat(sums.volume()));
    sums.facing.length() <= GAPS * sums.area && sums.moments.abs_diff_eq(closed, -GAPS * sums.volume())
}

/// Integrals over a mesh, about the middle of its box.
struct Sums {
    area: f64,
    /// Of its normal, which is zero if it is closed.
    facing: DVec3,
    /// Of its normal times each coordinate, which is then its volume times the identity.
    moments: DMat3,
}

impl Sums {
    /// Of each triangle that is a `step` from the last.
    fn of(Batch { geometry, bounds, .. }: &Batch, step: usize) -> Self {
        let (mut sums, middle) = (Self { area: 0.0, facing: DVec3::ZERO, moments: DMat3::ZERO }, bounds.center());
        for triangle in geometry.indices.as_chunks::<3>().0.iter().step_by(step) {
            let [a, b, c] = triangle.map(|index| (Vec3::from(geometry.positions[index as usize]) - middle).as_dvec3());
            let (facing, centre) = (0.5 * (b - a).cross(c - a), (a + b + c) / 3.0);
            sums.area += facing.length();
            sums.facing += facing;
            sums.moments += DMat3::from_cols(facing * centre.x, facing * centre.y, facing * centre.z);
        }
        sums
    }

    /// Negative if it is inside out.
    fn volume(&self) -> f64 {
        (self.moments.x_axis.x + self.moments.y_axis.y + self.moments.z_axis.z) / 3.0
    }
}

#[cfg(test)]
mod tests {
    use lustra_scene::Geometry;

    use super::*;

    /// So many faces of a cube, those across X first, which face outwards or inwards.
    fn cube(faces: usize, inwards: bool) -> Batch {
        let corner = |at: u32| [1, 2, 4].map(|bit| 5.0 + f32::from(at & bit != 0));
        let quads = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let triangles = |&[a, b, c, d]: &[u32; 4]| if inwards { [a, c, b, a, d, c] } else { [a, b, c, a, c, d] };
        let indices = quads[..faces].iter().flat_map(triangles).collect();
        let geometry = Arc::new(Geometry { positions: (0..8).map(corner).collect(), indices, ..Geometry::default() });
        let bounds = Bounds::around([Vec3::splat(5.0), Vec3::splat(6.0)]);
        Batch { geometry, bounds, material: Arc::default(), instances: Vec::new() }
    }

    #[test]
    fn only_what_is_closed_and_shows_no_outside_is_a_shell() {
        assert!(is_shell(&cube(6, true)));
        // A solid, an open box and a tube.
        assert!(!is_shell(&cube(6, false)) && !is_shell(&cube(5, true)) && !is_shell(&cube(4, true)));
        let material = Arc::new(Material { double_sided: true, ..Material::default() });
        assert!(!is_shell(&Batch { material, ..cube(6, true) }));
    }
}
