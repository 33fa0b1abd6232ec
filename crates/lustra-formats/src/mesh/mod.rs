//! Polygon meshes as files hold them, and the geometry that is drawn of them.

mod build;
pub(crate) mod deformers;
mod normals;
pub(crate) mod sides;
pub(crate) mod triangulate;
mod vertices;

use glam::{DVec3, Vec3};
use lustra_scene::{recentring, srgb_decode};

pub(crate) use build::{Part, repaired};

/// What an attribute has one element for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    Mesh,
    Face,
    Position,
    Corner,
}

#[derive(Clone)]
pub(crate) struct Attribute<T> {
    pub domain: Domain,
    pub values: Vec<T>,
    /// The value of each element. Without them each has its own.
    pub indices: Option<Vec<u32>>,
}

impl<T: Copy> Attribute<T> {
    pub fn new(domain: Domain, values: Vec<T>) -> Self {
        Self { domain, values, indices: None }
    }

    /// Whether it has a value for every element of its domain in `mesh`.
    pub fn fits(&self, mesh: &PolygonMesh) -> bool {
        let due = [1, mesh.face_sizes.len(), mesh.positions.len(), mesh.corners.len()][self.domain as usize];
        match &self.indices {
            Some(indices) => {
                indices.len() >= due && indices.iter().max().is_none_or(|&most| (most as usize) < self.values.len())
            }
            None => self.values.len() >= due,
        }
    }

    /// `elements` are in the order of [`Domain`].
    #[inline(always)]
    pub fn at(&self, elements: [usize; 4]) -> T {
        let element = elements[self.domain as usize];
        self.values[self.indices.as_ref().map_or(element, |indices| indices[element] as usize)]
    }
}

#[derive(Clone, Default)]
pub(crate) enum Normals {
    Flat,
    /// Smooth where an edge bends by 60° or less.
    #[default]
    ByAngle,
    Smooth,
    Given(Attribute<[f32; 3]>),
}

#[derive(Clone, Default)]
pub(crate) struct PolygonMesh {
    pub positions: Vec<[f32; 3]>,
    /// The position of each corner of each face.
    pub corners: Vec<u32>,
    /// The corners of each face. One of two is a line, and one of one a point.
    pub face_sizes: Vec<u32>,
    /// For each face, a place in the list of materials that the mesh is built with. Empty if all have the first.
    pub face_materials: Vec<u32>,
    pub normals: Normals,
    /// By name, the default first. Their origin is at the top left.
    pub uvs: Vec<(String, Attribute<[f32; 2]>)>,
    /// By name, the default first. Linear.
    pub colors: Vec<(String, Attribute<[f32; 4]>)>,
}

impl PolygonMesh {
    /// Makes each position a face of its own.
    pub fn make_points(&mut self) {
        (self.corners, self.face_sizes) = ((0..self.positions.len() as u32).collect(), vec![1; self.positions.len()]);
    }

    /// How the smooth normal at each position changes from this mesh to `moved`, which has the same faces.
    pub fn normal_offsets(&self, moved: &Self) -> Vec<[f32; 3]> {
        if self.check_faces().is_err() {
            return Vec::new();
        }
        let [before, after] = [self, moved].map(|mesh| normals::generate(mesh, false).values);
        before.into_iter().zip(after).map(|(before, after)| (Vec3::from(after) - Vec3::from(before)).into()).collect()
    }

    /// The places in `corners` of each face's.
    pub fn faces(&self) -> impl Iterator<Item = std::ops::Range<usize>> + Clone {
        self.face_sizes.iter().scan(0, |end, &size| Some(std::mem::replace(end, *end + size as usize)..*end))
    }
}

/// Positions in f32, and what was taken off them first if they lie so far out that they would lose their shape.
pub(crate) fn recentred(positions: impl Iterator<Item = DVec3> + Clone) -> (Vec<[f32; 3]>, DVec3) {
    let widen = |(min, max): (DVec3, DVec3), point| (min.min(point), max.max(point));
    let (min, max) =
        positions.clone().filter(|point| point.is_finite()).fold((DVec3::INFINITY, DVec3::NEG_INFINITY), widen);
    let origin = if min == max { DVec3::ZERO } else { recentring(min, max) };
    (positions.map(|point| (point - origin).as_vec3().into()).collect(), origin)
}

/// Texture coordinates that count from the bottom left, from the top left.
pub(crate) fn flipped([u, v]: [f32; 2]) -> [f32; 2] {
    [u, 1.0 - v]
}

/// A linear colour of one in sRGB.
pub(crate) fn decoded([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    Vec3::new(red, green, blue).saturate().map(srgb_decode).extend(alpha).into()
}
