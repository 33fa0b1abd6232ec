//! From a stage to its trees.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3A};
use lustra_scene::{Batch, Bounds, Geometry, Stage};
use obvhs::aabb::Aabb;
use obvhs::ploc::morton::morton_encode_u64_unorm;
use rayon::prelude::*;

use super::wide::{LANES, WideTree};
use super::{Bvh, MIRRORED, Placement, Subtree, Triangles};

/// The most triangles in one tree. Pieces of this size are built side by side, each within a core's cache.
const PIECE: usize = 1 << 13;
/// The triangles that further instances may add to the soup, where rays are faster.
const COPIES: usize = 1 << 18;

/// Above so many triangles, building takes longer than casting a picture's rays. Leaves are then cut from the Morton
/// order, which is several times as quick and makes rays a little slower.
const DENSE: usize = 1 << 18;

/// For a triangle with two corners in one place. No ray meets it, and a heap of them takes the builder quadratic time.
const COLLAPSED: u64 = u64::MAX;

/// A triangle that has yet to find its tree.
#[derive(Clone, Copy)]
struct Loose {
    /// The Morton code of its centre.
    code: u64,
    placement: u32,
    primitive: u32,
}

impl Bvh {
    /// Unless it is `for_rays`, it has the placements alone, and no ray meets anything.
    pub fn new(stage: &Stage, for_rays: bool) -> Self {
        let mut placements = Vec::new();
        // Batches that differ only in their materials share a geometry, and so its trees.
        let (mut groups, mut group_of) = (Vec::<(&Batch, Vec<u32>)>::new(), HashMap::new());
        for (index, batch) in (0..).zip(&stage.batches) {
            let first = placements.len() as u32;
            placements
                .extend((0..).zip(&batch.instances).map(|(at, it)| Placement::new(index, at, &it.world_from_mesh)));
            if for_rays {
                let group = *group_of.entry(Arc::as_ptr(&batch.geometry)).or_insert(groups.len());
                groups.extend((group == groups.len()).then_some((batch, Vec::new())));
                groups[group].1.extend(first..placements.len() as u32);
            }
        }
        let world_from = |placement: &Placement| {
            &stage.batches[placement.batch as usize].instances[placement.instance as usize].world_from_mesh
        };
        let (mut flattened, mut instanced, mut budget) = (Vec::new(), Vec::new(), COPIES);
        for (batch, ids) in groups {
            let copies = batch.geometry.triangle_count().saturating_mul(ids.len() - 1);
            let is_shared = copies > budget;
            budget -= if is_shared { 0 } else { copies };
            let mut shared = Vec::new();
            for id in ids {
                // An instance that is squashed flat has no way back to its mesh.
                let inverse =
                    is_shared.then(|| world_from(&placements[id as usize]).as_daffine3().inverse().as_affine3a());
                match inverse.filter(Affine3A::is_finite) {
                    Some(mesh_from_world) => shared.push((id, mesh_from_world)),
                    None => flattened.push((id, batch.geometry.triangle_count() as u32)),
                }
            }
            instanced.extend((!shared.is_empty()).then_some((batch, shared)));
        }

        let mut trees = forest(&flattened, stage.bounds, |id, primitive| {
            let placement = &placements[id as usize];
            let corners = corners(&stage.batches[placement.batch as usize].geometry, primitive);
            (corners.map(|corner| world_from(placement).transform_point3a(corner)), placement.mirrored)
        });
        let mut parts: Vec<_> = (0..trees.len()).map(|tree| (tree, None, trees[tree].bounds)).collect();
        let own_forest = |(batch, _): &(&Batch, _)| {
            let count = batch.geometry.triangle_count() as u32;
            forest(&[(0, count)], batch.bounds, |_, primitive| (corners(&batch.geometry, primitive), false))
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
        let (parts, boxes) =
            parts.into_iter().map(|(tree, instance, bounds)| (Subtree { tree, instance }, bounds)).unzip();
        let top = WideTree::over(parts, boxes);
        Self { placements, trees, top }
    }
}

fn corners(geometry: &Geometry, primitive: u32) -> [Vec3A; 3] {
    geometry.indices.as_chunks::<3>().0[primitive as usize].map(|index| geometry.positions[index as usize].into())
}

/// Trees over the first so many triangles of each placement, which lie within `bounds`. `triangle` gives one's corners,
/// and whether it is mirrored.
fn forest(
    counts: &[(u32, u32)],
    bounds: Bounds,
    triangle: impl Fn(u32, u32) -> ([Vec3A; 3], bool) + Sync,
) -> Vec<WideTree<Triangles>> {
    let (corner, per_unit) = (Vec3A::from(bounds.min), 0.999 / f64::from(bounds.size().max_element()).max(1e-38));
    let loosen = |placement: u32, primitive: u32| {
        let [a, b, c] = triangle(placement, primitive).0;
        let within = ((a + b + c) * (1.0 / 3.0) - corner).as_dvec3() * per_unit;
        let is_collapsed = a == b || b == c || c == a;
        let code = if is_collapsed { COLLAPSED } else { morton_encode_u64_unorm(within.min(DVec3::splat(0.999))) };
        Loose { code, placement, primitive }
    };
    let mut loose = Vec::with_capacity(counts.iter().map(|count| count.1 as usize).sum());
    for &(placement, count) in counts {
        loose.par_extend((0..count).into_par_iter().with_min_len(4096).map(|primitive| loosen(placement, primitive)));
    }
    loose.retain(|it| it.code != COLLAPSED);
    let is_dense = loose.len() > DENSE;
    if loose.is_empty() { Vec::new() } else { pieces(&mut loose, &|piece| tree(piece, is_dense, &triangle)) }
}

/// Halves the space of `loose` until each piece is small enough for a tree.
fn pieces(
    loose: &mut [Loose],
    tree: &(impl Fn(&mut [Loose]) -> WideTree<Triangles> + Sync),
) -> Vec<WideTree<Triangles>> {
    if loose.len() <= PIECE {
        return vec![tree(loose)];
    }
    let mut middle = loose.len() / 2;
    if let Some(bit) = loose.iter().fold(0, |differing, it| differing | (it.code ^ loose[0].code)).checked_ilog2() {
        middle = 0;
        for index in 0..loose.len() {
            loose.swap(middle, index);
            middle += usize::from(loose[middle].code >> bit & 1 == 0);
        }
    }
    let (low, high) = loose.split_at_mut(middle);
    let (mut trees, more) = rayon::join(|| pieces(low, tree), || pieces(high, tree));
    trees.extend(more);
    trees
}

/// Visits runs of `sorted` that are close together and nearly fill a leaf.
fn for_each_run(sorted: &[Loose], visit: &mut impl FnMut(&[Loose])) {
    let differing = sorted[0].code ^ sorted[sorted.len() - 1].code;
    match differing.checked_ilog2().filter(|_| sorted.len() > 3 * LANES) {
        Some(bit) => {
            let (low, high) = sorted.split_at(sorted.partition_point(|it| it.code >> bit & 1 == 0));
            for_each_run(low, visit);
            for_each_run(high, visit);
        }
        None => sorted.chunks(sorted.len().div_ceil(sorted.len().div_ceil(LANES))).for_each(visit),
    }
}

fn tree(
    loose: &mut [Loose],
    is_dense: bool,
    triangle: &impl Fn(u32, u32) -> ([Vec3A; 3], bool),
) -> WideTree<Triangles> {
    let box_of = |[a, b, c]: [Vec3A; 3]| Aabb::new(a.min(b).min(c), a.max(b).max(c));
    let leaf_of = |members: &mut dyn Iterator<Item = &Loose>| {
        let (mut leaf, mut bounds) = (Triangles::default(), Aabb::empty());
        for (lane, &Loose { placement, primitive, .. }) in (0..LANES).zip(members) {
            let (corners, mirrored) = triangle(placement, primitive);
            if lane == 0 {
                leaf.corners = [corners[0].to_array().map(|number| [number; LANES]); 3];
            }
            for (stored, corner) in leaf.corners.iter_mut().zip(corners) {
                (stored[0][lane], stored[1][lane], stored[2][lane]) = corner.into();
            }
            (leaf.placements[lane], leaf.primitives[lane]) =
                (placement | if mirrored { MIRRORED } else { 0 }, primitive);
            bounds = bounds.union(&box_of(corners));
        }
        (leaf, bounds)
    };
    if !is_dense {
        let boxes = loose.iter().map(|it| box_of(triangle(it.placement, it.primitive).0));
        return WideTree::new(boxes, LANES as u32, |items| {
            leaf_of(&mut items.iter().map(|&item| &loose[item as usize])).0
        });
    }
    loose.sort_unstable_by_key(|it| it.code);
    let mut leaves = (Vec::with_capacity(loose.len() / 6), Vec::new());
    for_each_run(loose, &mut |run| leaves.extend([leaf_of(&mut run.iter())]));
    WideTree::over(leaves.0, leaves.1)
}
