//! From a stage to its trees.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec3A};
use lustra_scene::{Batch, Bounds, Stage};
use obvhs::aabb::Aabb;
use obvhs::ploc::morton::morton_encode_u64_unorm;
use rayon::prelude::*;

use super::wide::{LANES, WideTree};
use super::{Bvh, Placement, Subtree, Triangles, box_of, corners, inverse_of, is_collapsed};

/// The most triangles in one tree. Pieces of this size are built side by side, each within a core's cache.
const PIECE: usize = 1 << 13;
/// The triangles that further instances may add to the soup, where rays are faster.
const COPIES: usize = 1 << 18;

/// Above so many triangles, building takes longer than casting a picture's rays. Leaves are then cut from the file's
/// order, or from the Morton order if that is a jumble. It is several times as quick, and makes rays a little slower.
const DENSE: usize = 1 << 18;

/// For a triangle with two corners in one place. No ray meets it, and a heap of them takes the builder quadratic time.
const COLLAPSED: u64 = u64::MAX;

/// The triangles that one task cuts into runs.
const TASK: u32 = 1 << 14;

/// A triangle, or a run of them, that has yet to find its tree.
#[derive(Clone, Copy)]
struct Loose {
    /// The Morton code of its centre, and in the bits of [`MORE`] the triangles that follow the first.
    code: u64,
    placement: u32,
    primitive: u32,
}

const MORE: u64 = LANES as u64 - 1;

impl Loose {
    fn members(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..=(self.code & MORE) as u32).map(|more| (self.placement, self.primitive + more))
    }
}

impl Bvh {
    /// Unless it is `for_rays`, it has the placements alone, and no ray meets anything.
    pub fn new(stage: &Stage, for_rays: bool) -> Self {
        let placements = Placement::all_of(stage);
        // Batches that differ only in their materials share a geometry, and so its trees.
        let (mut groups, mut group_of, mut first) = (Vec::<(u32, Vec<u32>)>::new(), HashMap::new(), 0);
        for (index, batch) in (0..).zip(&stage.batches).filter(|_| for_rays) {
            let group = *group_of.entry(Arc::as_ptr(&batch.geometry)).or_insert(groups.len());
            groups.extend((group == groups.len()).then_some((index, Vec::new())));
            groups[group].1.extend(first..first + batch.instances.len() as u32);
            first += batch.instances.len() as u32;
        }
        let (mut flattened, mut instanced, mut budget) = (Vec::new(), Vec::new(), COPIES);
        for (owner, ids) in groups {
            let count = stage.batches[owner as usize].geometry.triangle_count();
            let copies = count.saturating_mul(ids.len() - 1);
            let is_shared = copies > budget;
            budget -= if is_shared { 0 } else { copies };
            let mut shared = Vec::new();
            for id in ids {
                match is_shared.then(|| inverse_of(placements[id as usize].world_from_mesh(stage))).flatten() {
                    Some(mesh_from_world) => shared.push((id, mesh_from_world)),
                    None => flattened.push((id, count as u32)),
                }
            }
            instanced.extend((!shared.is_empty()).then_some((owner, shared)));
        }

        let soup = forest(&flattened, stage.bounds, triangles_of(stage, &placements, None));
        let own_forest = |&(owner, _): &(u32, _)| {
            let Batch { geometry, bounds, .. } = &stage.batches[owner as usize];
            forest(&[(0, geometry.triangle_count() as u32)], *bounds, triangles_of(stage, &placements, Some(owner)))
        };
        let forests: Vec<_> = instanced.par_iter().map(own_forest).collect();
        let uses = instanced.into_iter().map(|(owner, shared)| (Some(owner), shared.into_iter().map(Some).collect()));
        let (mut trees, mut owners, mut collapsed, mut parts) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for ((own_trees, left_out), (owner, instances)) in
            [(soup, (None, vec![None]))].into_iter().chain(forests.into_iter().zip(uses))
        {
            collapsed.extend(left_out.iter().map(|it| (owner, it.placement, it.primitive)));
            for tree in own_trees {
                parts.extend(instances.iter().map(|&instance| Subtree { tree: trees.len(), instance }));
                trees.push(tree);
                owners.push(owner);
            }
        }
        let boxes = parts.iter().map(|part| part.bounds(&trees, &placements, stage)).collect();
        Self { placements, trees, top: WideTree::over(parts, boxes), owners, collapsed }
    }
}

/// Gives the corners of a placement's primitive and whether it is mirrored, in the mesh of `owner` or in the world.
pub(super) fn triangles_of(
    stage: &Stage,
    placements: &[Placement],
    owner: Option<u32>,
) -> impl Fn(u32, u32) -> ([Vec3A; 3], bool) + Sync {
    move |id, primitive| match owner {
        Some(batch) => (corners(&stage.batches[batch as usize].geometry, primitive), false),
        None => (placements[id as usize].corners(stage, primitive), placements[id as usize].mirrored),
    }
}

/// Trees over the first so many triangles of each placement, which lie within `bounds`, and the collapsed triangles.
fn forest(
    counts: &[(u32, u32)],
    bounds: Bounds,
    triangle: impl Fn(u32, u32) -> ([Vec3A; 3], bool) + Sync,
) -> (Vec<WideTree<Triangles>>, Vec<Loose>) {
    let (corner, per_unit) = (Vec3A::from(bounds.min), 0.999 / f64::from(bounds.size().max_element()).max(1e-38));
    let code_of = |centre: Vec3A| {
        morton_encode_u64_unorm(((centre - corner).as_dvec3() * per_unit).min(DVec3::splat(0.999))) & !MORE
    };
    let count: usize = counts.iter().map(|count| count.1 as usize).sum();
    let tasks: Vec<_> = counts
        .iter()
        .flat_map(|&(id, count)| {
            (0..count).step_by(TASK as usize).map(move |first| (id, first..count.min(first + TASK)))
        })
        .collect();
    let cut = || -> Vec<Loose> {
        tasks
            .par_iter()
            .flat_map_iter(|(placement, primitives)| runs(*placement, primitives.clone(), &triangle, code_of))
            .collect()
    };
    let in_runs = (count > DENSE).then(cut).filter(|runs| 5 * runs.len() < count);
    let (leaves, piece) = match &in_runs {
        Some(_) => (Leaves::Runs, PIECE / 4),
        None => (if count > DENSE { Leaves::Morton } else { Leaves::Clustered }, PIECE),
    };
    let mut loose = in_runs.unwrap_or_else(|| {
        let mut loose = Vec::with_capacity(count);
        for &(placement, count) in counts {
            let alone = |primitive: u32| {
                let [a, b, c] = triangle(placement, primitive).0;
                let code = if is_collapsed([a, b, c]) { COLLAPSED } else { code_of((a + b + c) * (1.0 / 3.0)) };
                Loose { code, placement, primitive }
            };
            loose.par_extend((0..count).into_par_iter().with_min_len(4096).map(alone));
        }
        loose
    });
    let collapsed = loose.extract_if(.., |it| it.code == COLLAPSED).collect();
    let trees =
        if loose.is_empty() { Vec::new() } else { pieces(&mut loose, piece, &|piece| tree(piece, leaves, &triangle)) };
    (trees, collapsed)
}

/// What the leaves of a tree are made of.
#[derive(Clone, Copy, PartialEq)]
enum Leaves {
    Clustered,
    Morton,
    Runs,
}

/// Cuts `primitives` wherever a leaf is full, or the next triangle does not touch the box of those before.
fn runs(
    placement: u32,
    primitives: Range<u32>,
    triangle: &impl Fn(u32, u32) -> ([Vec3A; 3], bool),
    code_of: impl Fn(Vec3A) -> u64,
) -> Vec<Loose> {
    let (mut runs, mut around) = (Vec::<Loose>::new(), Aabb::empty());
    for primitive in primitives {
        let corners = triangle(placement, primitive).0;
        let (own, is_left_out) = (box_of(corners), is_collapsed(corners));
        match runs.last_mut().filter(|run| run.code & MORE < MORE && !is_left_out && around.intersect_aabb(&own)) {
            Some(run) => (run.code, around) = (run.code + 1, around.union(&own)),
            None => {
                runs.push(Loose {
                    code: if is_left_out { COLLAPSED } else { code_of(own.center()) },
                    placement,
                    primitive,
                });
                around = own;
            }
        }
    }
    runs
}

/// Halves the space of `loose` until each piece is small enough for a tree.
fn pieces(
    loose: &mut [Loose],
    most: usize,
    tree: &(impl Fn(&mut [Loose]) -> WideTree<Triangles> + Sync),
) -> Vec<WideTree<Triangles>> {
    if loose.len() <= most {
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
    let (mut trees, more) = rayon::join(|| pieces(low, most, tree), || pieces(high, most, tree));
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
    leaves: Leaves,
    triangle: &impl Fn(u32, u32) -> ([Vec3A; 3], bool),
) -> WideTree<Triangles> {
    let leaf_of = |members: &mut dyn Iterator<Item = &Loose>| Triangles::of(members.flat_map(Loose::members), triangle);
    if leaves == Leaves::Clustered {
        let boxes = loose.iter().map(|it| box_of(triangle(it.placement, it.primitive).0));
        return WideTree::new(boxes, LANES as u32, |items| {
            leaf_of(&mut items.iter().map(|&item| &loose[item as usize])).0
        });
    }
    if leaves == Leaves::Runs {
        let (leaves, boxes) = loose.iter().map(|run| Triangles::of(run.members(), triangle)).unzip();
        return WideTree::over(leaves, boxes);
    }
    loose.sort_unstable_by_key(|it| it.code);
    let mut leaves = (Vec::with_capacity(loose.len() / 6), Vec::new());
    for_each_run(loose, &mut |run| leaves.extend([leaf_of(&mut run.iter())]));
    WideTree::over(leaves.0, leaves.1)
}
