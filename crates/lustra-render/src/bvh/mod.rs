//! The triangles of a stage, arranged for casting rays on the CPU or a GPU.
//!
//! obvhs builds binary trees, which are widened to eight children and eight triangles a leaf. A top tree holds the
//! parts: the pieces of one soup in world space, and the instances of meshes that would take too much memory there.

mod build;
mod refit;
mod wide;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3A, Vec3A};
use lustra_scene::{Geometry, Stage};
use obvhs::aabb::Aabb;
pub use refit::BvhCache;
pub use wide::{LANES, LEAF, WideNode, WideTree};

/// One instance of one batch.
#[derive(Clone)]
pub struct Placement {
    /// Its batch's place in the stage.
    pub batch: u32,
    /// Its place in the batch.
    pub instance: u32,
    /// Right but for its scale.
    pub normal_from_mesh: Mat3A,
    /// Whether its winding is reversed.
    pub mirrored: bool,
}

impl Placement {
    /// That of an instance with this transform.
    pub fn new(batch: u32, instance: u32, world_from_mesh: &Affine3A) -> Self {
        // Cofactors are the inverse transpose but for its scale, and exist when an axis is flattened too.
        let size = world_from_mesh.matrix3.abs().mul_vec3a(Vec3A::ONE).max_element().max(1e-30);
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = world_from_mesh.matrix3 / size;
        let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let mirrored = x.dot(cofactors.x_axis) < 0.0;
        Self { batch, instance, normal_from_mesh: if mirrored { -cofactors } else { cofactors }, mirrored }
    }

    fn all_of(stage: &Stage) -> Vec<Self> {
        let of_batch = (0..).zip(&stage.batches).flat_map(|(index, batch)| {
            (0..).zip(&batch.instances).map(move |(at, it)| Self::new(index, at, &it.world_from_mesh))
        });
        of_batch.collect()
    }

    /// Its transform in `stage`.
    #[inline]
    pub fn world_from_mesh<'a>(&self, stage: &'a Stage) -> &'a Affine3A {
        &stage.batches[self.batch as usize].instances[self.instance as usize].world_from_mesh
    }

    /// Those of one of its triangles, in world space.
    #[inline]
    pub fn corners(&self, stage: &Stage, primitive: u32) -> [Vec3A; 3] {
        let in_mesh = corners(&stage.batches[self.batch as usize].geometry, primitive);
        in_mesh.map(|corner| self.world_from_mesh(stage).transform_point3a(corner))
    }
}

/// A bounding volume hierarchy.
#[derive(Clone)]
pub struct Bvh {
    /// In the order of the stage's batches and their instances.
    pub placements: Vec<Placement>,
    /// What the parts refer to.
    pub trees: Vec<WideTree<Triangles>>,
    /// The tree of the parts.
    pub top: WideTree<Subtree>,
    /// For each tree, the batch in whose mesh space it is, or `None` in world space.
    owners: Vec<Option<u32>>,
    /// The triangles that were left out for having two corners in one place: owner, placement and primitive.
    collapsed: Vec<(Option<u32>, u32, u32)>,
}

/// A leaf of the top tree.
#[derive(Clone)]
pub struct Subtree {
    /// Its place among the trees.
    pub tree: usize,
    /// A placement and the map into its mesh; `None` for a piece of the soup.
    pub instance: Option<(u32, Affine3A)>,
}

/// Set in a triangle's placement when a mirror has reversed its winding.
pub const MIRRORED: u32 = 1 << 31;
/// The primitive of an unused lane.
pub const UNUSED: u32 = u32::MAX;

/// A leaf. Unused lanes come last, and have all their corners on the first triangle's first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Triangles {
    /// By corner, axis and lane.
    pub corners: [[[f32; LANES]; 3]; 3],
    /// 0 in a tree of instances.
    pub placements: [u32; LANES],
    /// Their places in their meshes.
    pub primitives: [u32; LANES],
}

impl Triangles {
    /// The leaf of these placements and primitives, and its box. `triangle` gives one's corners, and whether it is mirrored.
    fn of(
        members: impl Iterator<Item = (u32, u32)>,
        triangle: impl Fn(u32, u32) -> ([Vec3A; 3], bool),
    ) -> (Self, Aabb) {
        let (mut leaf, mut bounds) = (Self { primitives: [UNUSED; LANES], ..Self::zeroed() }, Aabb::empty());
        for (lane, (placement, primitive)) in (0..LANES).zip(members) {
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
    }

    fn members(&self) -> impl Iterator<Item = (u32, u32)> + use<> {
        let lanes = self.placements.into_iter().zip(self.primitives).take_while(|(_, primitive)| *primitive != UNUSED);
        lanes.map(|(placement, primitive)| (placement & !MIRRORED, primitive))
    }
}

#[inline]
fn corners(geometry: &Geometry, primitive: u32) -> [Vec3A; 3] {
    geometry.indices.as_chunks::<3>().0[primitive as usize].map(|index| geometry.positions[index as usize].into())
}

fn box_of([a, b, c]: [Vec3A; 3]) -> Aabb {
    Aabb::new(a.min(b).min(c), a.max(b).max(c))
}

fn is_collapsed([a, b, c]: [Vec3A; 3]) -> bool {
    a == b || b == c || c == a
}

/// `None` for an instance that is squashed flat.
fn inverse_of(world_from_mesh: &Affine3A) -> Option<Affine3A> {
    Some(world_from_mesh.as_daffine3().inverse().as_affine3a()).filter(Affine3A::is_finite)
}

impl Subtree {
    fn bounds(&self, trees: &[WideTree<Triangles>], placements: &[Placement], stage: &Stage) -> Aabb {
        let own = trees[self.tree].bounds;
        let Some((id, _)) = self.instance else { return own };
        let in_mesh = lustra_scene::Bounds { min: own.min.into(), max: own.max.into() };
        let in_world = in_mesh.transformed(placements[id as usize].world_from_mesh(stage));
        Aabb::new(in_world.min.into(), in_world.max.into())
    }
}
