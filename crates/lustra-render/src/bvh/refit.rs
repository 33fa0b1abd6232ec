//! Keeping trees from one picture to the next, and fitting them to a moved instance or a new pose.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use glam::Affine3A;
use lustra_scene::{Geometry, Stage};
use rayon::prelude::*;

use super::build::triangles_of;
use super::{Bvh, Placement, Triangles, WideTree, inverse_of, is_collapsed};
use crate::cache::ArcCache;

/// Once its boxes have grown to so many times their surface, a new tree soon pays for itself.
const MAX_GROWTH: f64 = 4.0;

/// The trees of the stages that are alive.
#[derive(Default)]
pub struct BvhCache {
    kept: ArcCache<Stage, bool, Arc<Bvh>>,
    last: Option<Fitted>,
    builds: u64,
}

/// A tree for rays, and what it was last fitted to.
struct Fitted {
    bvh: Arc<Bvh>,
    /// Of each batch.
    shapes: Vec<Shape>,
    geometries: Vec<Weak<Geometry>>,
    /// Of each placement.
    transforms: Vec<Affine3A>,
    /// As it was built.
    area: f64,
}

/// What of a batch must stay the same.
#[derive(PartialEq)]
struct Shape {
    triangles: usize,
    instances: usize,
    /// The first batch that has its geometry.
    sharer: usize,
}

fn shapes_of(stage: &Stage) -> Vec<Shape> {
    let mut sharers = HashMap::new();
    let shapes = stage.batches.iter().enumerate().map(|(index, batch)| Shape {
        triangles: batch.geometry.triangle_count(),
        instances: batch.instances.len(),
        sharer: *sharers.entry(Arc::as_ptr(&batch.geometry)).or_insert(index),
    });
    shapes.collect()
}

impl BvhCache {
    /// The tree of `stage`, as [`Bvh::new`] would give it or with rays too. Rays meet the same in a refitted tree as in a new one.
    pub fn get(&mut self, stage: &Arc<Stage>, for_rays: bool) -> Arc<Bvh> {
        self.kept.sweep(|_| true);
        if let Some(bvh) = self.kept.get(stage, true).or(self.kept.get(stage, for_rays)) {
            return bvh.clone();
        }
        self.last.take_if(|last| last.shapes != shapes_of(stage));
        let bvh = if for_rays {
            let fitted = self.last.take().and_then(|last| last.refitted(stage)).unwrap_or_else(|| {
                self.builds += 1;
                let bvh = Bvh::new(stage, true);
                Fitted::new(bvh.area(), bvh, stage)
            });
            self.last.insert(fitted).bvh.clone()
        } else {
            Arc::new(Bvh::new(stage, false))
        };
        self.kept.insert(stage, for_rays, bvh.clone());
        bvh
    }

    /// How many trees for rays it has built from nothing.
    pub fn builds(&self) -> u64 {
        self.builds
    }
}

impl Fitted {
    fn new(area: f64, bvh: Bvh, stage: &Stage) -> Self {
        Self {
            shapes: shapes_of(stage),
            geometries: stage.batches.iter().map(|batch| Arc::downgrade(&batch.geometry)).collect(),
            transforms: bvh.placements.iter().map(|placement| *placement.world_from_mesh(stage)).collect(),
            bvh: Arc::new(bvh),
            area,
        }
    }

    /// `None` if it must be built again, or had better be.
    fn refitted(self, stage: &Stage) -> Option<Self> {
        let mut bvh = Arc::unwrap_or_clone(self.bvh);
        bvh.placements = Placement::all_of(stage);
        let Bvh { placements, trees, top, owners, collapsed } = &mut bvh;
        if !collapsed.iter().all(|&(owner, id, at)| is_collapsed(triangles_of(stage, placements, owner)(id, at).0)) {
            return None;
        }
        let is_posed = |batch: u32| {
            self.geometries[batch as usize].as_ptr() != Arc::as_ptr(&stage.batches[batch as usize].geometry)
        };
        let moved = placements.iter().zip(&self.transforms);
        let moved: Vec<bool> = moved.map(|(it, old)| is_posed(it.batch) || it.world_from_mesh(stage) != old).collect();
        trees.par_iter_mut().zip(&*owners).for_each(|(tree, &owner)| {
            let has_moved = || tree.leaves.iter().flat_map(Triangles::members).any(|(id, _)| moved[id as usize]);
            if owner.map_or_else(has_moved, is_posed) {
                let (triangle, mut boxes) = (triangles_of(stage, placements, owner), Vec::new());
                for leaf in &mut tree.leaves {
                    let (fresh, bounds) = Triangles::of(leaf.members(), &triangle);
                    *leaf = fresh;
                    boxes.push(bounds);
                }
                tree.refit(&boxes);
            }
        });
        for (id, mesh_from_world) in top.leaves.iter_mut().filter_map(|part| part.instance.as_mut()) {
            *mesh_from_world = inverse_of(placements[*id as usize].world_from_mesh(stage))?;
        }
        top.refit(&top.leaves.iter().map(|part| part.bounds(trees, placements, stage)).collect::<Vec<_>>());
        (bvh.area() <= MAX_GROWTH * self.area).then(|| Self::new(self.area, bvh, stage))
    }
}

impl Bvh {
    fn area(&self) -> f64 {
        self.top.area() + self.trees.iter().map(WideTree::area).sum::<f64>()
    }
}
