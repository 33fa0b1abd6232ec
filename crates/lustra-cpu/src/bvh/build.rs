//! From a stage to its trees.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use lustra_scene::{Batch, Bounds, Geometry, Stage};
use obvhs::aabb::Aabb;
use rayon::prelude::*;

use super::wide::{LANES, Tree};
use super::{Bvh, MIRRORED, Part, Placement, Triangles};

/// The most triangles in one tree. Pieces of this size are built side by side, each within a core's cache.
const PIECE: usize = 1 << 15;
/// The triangles that further instances may add to the soup, where rays are faster.
const COPIES: usize = 1 << 18;

/// A triangle that has yet to find its tree.
#[derive(Clone, Copy)]
struct Loose {
    centre: Vec3,
    placement: u32,
    primitive: u32,
}

impl Bvh {
    /// Unless it is `for_rays`, it has the placements alone, and no ray meets anything.
    pub fn new(stage: &Stage, for_rays: bool) -> Self {
        let mut placements = Vec::new();
        let (mut flattened, mut instanced, mut budget) = (Vec::new(), Vec::new(), COPIES);
        for (index, batch) in (0..).zip(&stage.batches) {
            let first = placements.len() as u32;
            placements.extend((0..).zip(&batch.instances).map(|(at, it)| placement(index, at, &it.world_from_mesh)));
            if !for_rays {
                continue;
            }
            let copies = batch.geometry.triangle_count().saturating_mul(batch.instances.len() - 1);
            let is_shared = copies > budget;
            budget -= if is_shared { 0 } else { copies };
            let mut shared = Vec::new();
            for (id, instance) in (first..).zip(&batch.instances) {
                // An instance that is squashed flat has no way back to its mesh.
                let inverse = is_shared.then(|| instance.world_from_mesh.as_daffine3().inverse().as_affine3a());
                match inverse.filter(Affine3A::is_finite) {
                    Some(mesh_from_world) => shared.push((id, mesh_from_world)),
                    None => flattened.push((id, batch.geometry.triangle_count() as u32)),
                }
            }
            instanced.extend((!shared.is_empty()).then_some((batch, shared)));
        }

        let world_from = |placement: &Placement| {
            &stage.batches[placement.batch as usize].instances[placement.instance as usize].world_from_mesh
        };
        let mut trees = forest(&flattened, |id, primitive| {
            let placement = &placements[id as usize];
            let corners = corners(&stage.batches[placement.batch as usize].geometry, primitive);
            (corners.map(|corner| world_from(placement).transform_point3a(corner)), placement.mirrored)
        });
        let mut parts: Vec<_> = (0..trees.len()).map(|tree| (tree, None, trees[tree].bounds)).collect();
        let own_forest = |(batch, _): &(&Batch, _)| {
            let count = batch.geometry.triangle_count() as u32;
            forest(&[(0, count)], |_, primitive| (corners(&batch.geometry, primitive), false))
        };
        let forests: Vec<_> = instanced.par_iter().map(own_forest).collect();
        for (tree, (_, shared)) in
            forests.into_iter().zip(&instanced).flat_map(|(f, it)| f.into_iter().map(move |t| (t, it)))
        {
            let bounds = Bounds { min: tree.bounds.min.into(), max: tree.bounds.max.into() };
            for &(id, mesh_from_world) in shared {
                let Bounds { min, max } = bounds.transformed(world_from(&placements[id as usize]));
                parts.push((trees.len(), Some((id, mesh_from_world)), Aabb::new(min.into(), max.into())));
            }
            trees.push(tree);
        }
        let top = Tree::new(parts.iter().map(|part| part.2), 1, |items| {
            let (tree, instance, _) = parts[items[0] as usize];
            Part { tree, instance }
        });
        Self { placements, trees, top }
    }
}

fn placement(batch: u32, instance: u32, world_from_mesh: &Affine3A) -> Placement {
    // Cofactors are the inverse transpose but for its scale, and exist when an axis is flattened too.
    let size = world_from_mesh.matrix3.abs().mul_vec3a(Vec3A::ONE).max_element().max(1e-30);
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = world_from_mesh.matrix3 / size;
    let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let mirrored = x.dot(cofactors.x_axis) < 0.0;
    Placement { batch, instance, normal_from_mesh: if mirrored { -cofactors } else { cofactors }, mirrored }
}

fn corners(geometry: &Geometry, primitive: u32) -> [Vec3A; 3] {
    geometry.indices.as_chunks::<3>().0[primitive as usize].map(|index| geometry.positions[index as usize].into())
}

/// Trees over the first so many triangles of each placement. `triangle` gives one's corners, and whether it is mirrored.
fn forest(counts: &[(u32, u32)], triangle: impl Fn(u32, u32) -> ([Vec3A; 3], bool) + Sync) -> Vec<Tree<Triangles>> {
    let mut loose = Vec::with_capacity(counts.iter().map(|count| count.1 as usize).sum());
    for &(placement, count) in counts {
        loose.extend((0..count).map(|primitive| Loose { centre: Vec3::ZERO, placement, primitive }));
    }
    loose.par_iter_mut().with_min_len(4096).for_each(|it| {
        it.centre = (triangle(it.placement, it.primitive).0.iter().sum::<Vec3A>() / 3.0).into();
    });
    if loose.is_empty() { Vec::new() } else { pieces(&mut loose, &triangle) }
}

/// Halves `loose` along its longest side until each piece is small enough for a tree.
fn pieces(loose: &mut [Loose], triangle: &(impl Fn(u32, u32) -> ([Vec3A; 3], bool) + Sync)) -> Vec<Tree<Triangles>> {
    if loose.len() <= PIECE {
        return vec![tree(loose, triangle)];
    }
    let axis = Bounds::around(loose.iter().step_by(17).map(|it| it.centre)).size().max_position();
    let middle = loose.len() / 2;
    loose.select_nth_unstable_by(middle, |a, b| a.centre[axis].total_cmp(&b.centre[axis]));
    let (low, high) = loose.split_at_mut(middle);
    let (mut trees, more) = rayon::join(|| pieces(low, triangle), || pieces(high, triangle));
    trees.extend(more);
    trees
}

fn tree(loose: &[Loose], triangle: &impl Fn(u32, u32) -> ([Vec3A; 3], bool)) -> Tree<Triangles> {
    let triangles: Vec<_> = loose.iter().map(|it| triangle(it.placement, it.primitive)).collect();
    let boxes = triangles.iter().map(|&([a, b, c], _)| Aabb::new(a.min(b).min(c), a.max(b).max(c)));
    Tree::new(boxes, LANES as u32, |items| {
        let mut leaf = Triangles::default();
        for (lane, &item) in items.iter().enumerate() {
            let (Loose { placement, primitive, .. }, (corners, mirrored)) =
                (loose[item as usize], triangles[item as usize]);
            for (stored, corner) in leaf.corners.iter_mut().zip(corners) {
                (0..3).for_each(|axis| stored[axis][lane] = corner[axis]);
            }
            (leaf.placements[lane], leaf.primitives[lane]) =
                (placement | if mirrored { MIRRORED } else { 0 }, primitive);
        }
        leaf
    })
}
