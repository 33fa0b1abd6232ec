//! A vertex for each distinct corner of a polygon mesh.

use std::ops::Range;

use lustra_scene::Geometry;
use rayon::prelude::*;

use super::{Attribute, Domain, PolygonMesh};

const NONE: u32 = u32::MAX;
/// How many earlier vertices at a position a corner is compared with; see [`lustra_scene::Split`].
const SEARCH_DEPTH: usize = 16;

/// Fewer are done sooner than another thread wakes.
const ITEMS_A_TASK: usize = 1 << 14;

/// The attributes that one part has.
pub(super) struct Streams<'a> {
    pub normals: Option<&'a Attribute<[f32; 3]>>,
    pub uvs: Vec<&'a Attribute<[f32; 2]>>,
    pub colors: Option<&'a Attribute<[f32; 4]>>,
}

impl Streams<'_> {
    fn has(&self, domain: Domain) -> bool {
        let domains = self.normals.map(|it| it.domain).into_iter().chain(self.colors.map(|it| it.domain));
        domains.chain(self.uvs.iter().map(|it| it.domain)).any(|own| own == domain)
    }

    /// Whether `vertex` of `made` has the values of these `elements`, which are in the order of [`Domain`].
    #[inline]
    fn fit(&self, made: &Geometry, vertex: usize, elements: [usize; 4]) -> bool {
        self.normals.is_none_or(|normals| made.normals[vertex] == normals.at(elements))
            && self.colors.is_none_or(|colors| made.colors[vertex] == colors.at(elements))
            && self.uvs.iter().zip(&made.uvs).all(|(set, own)| own[vertex] == set.at(elements))
    }
}

/// The vertices so far.
#[derive(Default)]
struct Vertices {
    made: Geometry,
    /// The position of each.
    sources: Vec<u32>,
    /// For each, the one before it at its position.
    older: Vec<u32>,
}

impl Vertices {
    /// The one with the values of `elements`, which is added if need be. `newest` has the last one at each position.
    #[inline]
    fn find_or_add(&mut self, mesh: &PolygonMesh, streams: &Streams, elements: [usize; 4], newest: &mut [u32]) -> u32 {
        let (Self { made, sources, older }, position) = (self, elements[Domain::Position as usize]);
        let link = |vertex: u32| (vertex != NONE).then_some(vertex);
        let copies = std::iter::successors(link(newest[position]), |&vertex| link(older[vertex as usize]));
        let known = copies.take(SEARCH_DEPTH).find(|&vertex| streams.fit(made, vertex as usize, elements));
        known.unwrap_or_else(|| {
            older.push(std::mem::replace(&mut newest[position], sources.len() as u32));
            sources.push(position as u32);
            made.positions.push(mesh.positions[position]);
            made.normals.extend(streams.normals.map(|it| it.at(elements)));
            made.colors.extend(streams.colors.map(|it| it.at(elements)));
            streams.uvs.iter().zip(&mut made.uvs).for_each(|(set, own)| own.push(set.at(elements)));
            newest[position]
        })
    }
}

impl PolygonMesh {
    /// Of all faces: a vertex for each position, on all cores, and then those that seams need. With them come the position
    /// of each. `None` where most positions would need several.
    pub(super) fn in_order_of_positions(&self, streams: &Streams) -> Option<(Geometry, Vec<u32>)> {
        fn each<T: Copy + Send + Sync>(attribute: Option<&Attribute<T>>, corners: &[u32]) -> Vec<T> {
            let positions = corners.par_iter().enumerate().with_min_len(ITEMS_A_TASK);
            attribute
                .map_or_else(Vec::new, |it| positions.map(|(at, &corner)| it.at([0, 0, at, corner as usize])).collect())
        }
        if streams.has(Domain::Face) {
            return None;
        }
        let (count, by_corner) = (self.positions.len(), streams.has(Domain::Corner));
        let mut a_corner = vec![0; count];
        if by_corner {
            (0..).zip(&self.corners).for_each(|(corner, &position)| a_corner[position as usize] = corner);
        }
        let ((indices, positions), (normals, uvs, colors)) = rayon::join(
            || (self.corners.clone(), self.positions.clone()),
            || {
                let uvs = std::array::from_fn(|set| each(streams.uvs.get(set).copied(), &a_corner));
                (each(streams.normals, &a_corner), uvs, each(streams.colors, &a_corner))
            },
        );
        let (made, sources) =
            (Geometry { indices, positions, normals, uvs, colors, ..Geometry::default() }, (0..count as u32).collect());
        let elements = |corner: usize| [0, 0, self.corners[corner] as usize, corner];
        let corners = (0..if by_corner { self.corners.len() } else { 0 }).into_par_iter().with_min_len(ITEMS_A_TASK);
        let on_seams: Vec<usize> =
            corners.filter(|&at| !streams.fit(&made, self.corners[at] as usize, elements(at))).collect();
        if on_seams.is_empty() || on_seams.len() > self.corners.len() / 2 {
            return on_seams.is_empty().then_some((made, sources));
        }
        let (mut newest, mut vertices) = (Vec::clone(&sources), Vertices { made, sources, older: vec![NONE; count] });
        for corner in on_seams {
            vertices.made.indices[corner] = vertices.find_or_add(self, streams, elements(corner), &mut newest);
        }
        Some((vertices.made, vertices.sources))
    }

    /// The same for the faces of `runs`, in the order of their corners. `newest` is scratch space.
    pub(super) fn split(
        &self,
        runs: &[(Range<usize>, usize)],
        streams: &Streams,
        newest: &mut Vec<u32>,
    ) -> (Geometry, Vec<u32>) {
        let mut vertices = Vertices::default();
        newest.resize(self.positions.len(), NONE);
        for (faces, mut corner) in runs.iter().cloned() {
            vertices.made.indices.reserve(3 * faces.len());
            for face in faces {
                for _ in 0..self.face_sizes[face] {
                    let vertex =
                        vertices.find_or_add(self, streams, [0, face, self.corners[corner] as usize, corner], newest);
                    vertices.made.indices.push(vertex);
                    corner += 1;
                }
            }
        }
        vertices.sources.iter().for_each(|&position| newest[position as usize] = NONE);
        (vertices.made, vertices.sources)
    }
}
