//! MikkTSpace tangents, which is what bakers of normal maps assume.

use std::sync::Arc;

use glam::{Mat2, Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::normals::{flat_normals, leader};
use crate::{Geometry, Split, Texture, Topology};

/// The coordinates that tangents follow: a map's own, so that its bumps stay bumps when it is mirrored or turned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TangentSpace {
    /// Which of a geometry's sets.
    pub uv_set: usize,
    /// The bits of the linear part of the map's transform, unless that leaves the directions of u and v alone.
    turn: Option<[u32; 4]>,
}

impl TangentSpace {
    pub(crate) fn of(texture: &Texture) -> Self {
        let matrix = texture.transform.matrix2;
        let only_scales = matrix == Mat2::from_diagonal(matrix.diagonal().abs());
        let turns = !only_scales && matrix.determinant().is_normal();
        Self { uv_set: texture.uv_set.into(), turn: turns.then(|| matrix.to_cols_array().map(f32::to_bits)) }
    }

    /// With v upwards: MikkTSpace's bitangent follows rising v, and ours must point to the top of the image.
    fn uv(self, geometry: &Geometry, vertex: usize) -> Vec2 {
        let uv = Vec2::from(geometry.uvs[self.uv_set][vertex]);
        let uv = self.turn.map_or(uv, |bits| Mat2::from_cols_array(&bits.map(f32::from_bits)) * uv);
        Vec2::new(uv.x, 1.0 - uv.y)
    }
}

/// A geometry that was given tangents.
#[derive(Debug)]
pub(crate) struct WithTangents {
    pub geometry: Arc<Geometry>,
    /// The original vertex of each of its vertices.
    pub sources: Vec<u32>,
}

/// Whether tangents in `space` are missing and can be made.
pub(crate) fn lacks_tangents(geometry: &Geometry, space: TangentSpace) -> bool {
    geometry.topology == Topology::Triangles
        && (geometry.tangents.is_empty() || geometry.normals.is_empty())
        && geometry.uvs.get(space.uv_set).is_some_and(|uvs| !uvs.is_empty())
}

/// Triangles without normals get flat ones first, and `sources` then refers to that flat copy.
pub(crate) fn with_tangents(geometry: &Geometry, space: TangentSpace) -> WithTangents {
    if geometry.normals.is_empty() {
        return with_tangents(&flat_normals(geometry), space);
    }
    let (at_hubs, faces) = faces_at_hubs(geometry);
    let generate = |faces: &[usize]| {
        let mut corners = Corners { geometry, space, faces, tangents: vec![[[0.0; 4]; 3]; faces.len()] };
        // A corner that the algorithm gives up on keeps its zero, which is mended below.
        bevy_mikktspace::generate_tangents(&mut corners).ok();
        corners.tangents
    };
    let lots = lots(geometry, space, faces);
    let generated: Vec<_> =
        if let [only] = &lots[..] { vec![generate(only)] } else { lots.par_iter().map(|lot| generate(lot)).collect() };
    let mut tangents = vec![[[0.0; 4]; 3]; geometry.triangle_count()];
    lots.iter().flatten().zip(generated.into_iter().flatten()).for_each(|(&face, made)| tangents[face] = made);
    at_hubs.into_iter().for_each(|face| tangents[face] = face_tangents(geometry, space, face));

    let mended = geometry.indices.iter().zip(tangents.into_flattened()).map(|(&vertex, tangent)| {
        let normal = Vec3::from(geometry.normals[vertex as usize]).normalize_or(Vec3::Y);
        let unit = Vec3::from_slice(&tangent).try_normalize().filter(|unit| unit.dot(normal).abs() < 0.99);
        (vertex, unit.unwrap_or_else(|| normal.any_orthonormal_vector()).extend(1f32.copysign(tangent[3])).to_array())
    });
    let Split { indices, sources, values } = Split::new(geometry.positions.len(), mended);
    WithTangents { geometry: Arc::new(Geometry { tangents: values, ..geometry.gathered(indices, &sources) }), sources }
}

/// Sorts `faces` into lots that can be worked on apart, since MikkTSpace joins only equal vertices.
fn lots(geometry: &Geometry, space: TangentSpace, mut faces: Vec<usize>) -> Vec<Vec<usize>> {
    const LEAST_FACES: usize = 2048;
    let mut firsts = FxHashMap::with_capacity_and_hasher(geometry.positions.len(), Default::default());
    let first_like = |(vertex, &[x, y, z]): (usize, &[f32; 3])| {
        let [u, v] = space.uv(geometry, vertex).into();
        *firsts.entry([x, y, z, u, v].map(|number| (number + 0.0).to_bits())).or_insert(vertex)
    };
    let mut leaders: Vec<usize> = geometry.positions.iter().enumerate().map(first_like).collect();
    let triangles = geometry.indices.as_chunks::<3>().0;
    for &face in &faces {
        let met = triangles[face].map(|vertex| leader(&mut leaders, vertex as usize));
        met.iter().for_each(|&each| leaders[each] = met[0].min(met[1]).min(met[2]));
    }
    let islands: Vec<usize> = triangles.iter().map(|triangle| leader(&mut leaders, triangle[0] as usize)).collect();
    faces.sort_by_key(|&face| islands[face]);
    let mut lots: Vec<Vec<usize>> = Vec::new();
    for island in faces.chunk_by(|&a, &b| islands[a] == islands[b]) {
        match lots.last_mut().filter(|lot| lot.len() < LEAST_FACES) {
            Some(lot) => lot.extend(island),
            None => lots.push(island.to_vec()),
        }
    }
    lots
}

/// The triangles that touch a position with very many others, and the rest.
fn faces_at_hubs(geometry: &Geometry) -> (Vec<usize>, Vec<usize>) {
    // MikkTSpace compares every pair of triangles around a vertex, which for a huge fan takes minutes.
    const MAX_AROUND: u32 = 600;
    let mut uses = vec![0; geometry.positions.len()];
    geometry.indices.iter().for_each(|&vertex| uses[vertex as usize] += 1);
    // It welds equal vertices first. Adding 0 makes −0 equal to 0 in bits too.
    let place = |vertex: usize| geometry.positions[vertex].map(|number| (number + 0.0).to_bits());
    let mut around = FxHashMap::<_, u32>::default();
    uses.into_iter().enumerate().for_each(|(vertex, uses)| *around.entry(place(vertex)).or_default() += uses);
    around.retain(|_, triangles| *triangles > MAX_AROUND);
    let is_hub = |&vertex: &u32| around.contains_key(&place(vertex as usize));
    (0..geometry.triangle_count()).partition(|face| geometry.indices[3 * face..][..3].iter().any(is_hub))
}

/// The direction of rising u across one triangle, made perpendicular to the normal at each corner.
fn face_tangents(geometry: &Geometry, space: TangentSpace, face: usize) -> [[f32; 4]; 3] {
    let vertices = [0, 1, 2].map(|corner| geometry.indices[3 * face + corner] as usize);
    let [a, b, c] = vertices.map(|vertex| Vec3::from(geometry.positions[vertex]));
    let [at_a, at_b, at_c] = vertices.map(|vertex| space.uv(geometry, vertex));
    let (to_b, to_c) = (at_b - at_a, at_c - at_a);
    let sign = to_b.perp_dot(to_c).signum();
    let along_u = sign * ((b - a) * to_c.y - (c - a) * to_b.y);
    vertices.map(|vertex| along_u.reject_from_normalized(geometry.normals[vertex].into()).extend(sign).into())
}

struct Corners<'a> {
    geometry: &'a Geometry,
    space: TangentSpace,
    /// The triangles that MikkTSpace sees.
    faces: &'a [usize],
    /// For each of those.
    tangents: Vec<[[f32; 4]; 3]>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.geometry.indices[3 * self.faces[face] + corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.geometry.positions[self.vertex(face, corner)]
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.geometry.normals[self.vertex(face, corner)]
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.space.uv(self.geometry, self.vertex(face, corner)).into()
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            self.tangents[face][corner] = space.tangent_encoded();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lots_give_the_tangents_of_one_run_over_the_whole_mesh() {
        // Wavy strips whose triangles share no index, so that only equal values join them.
        let place = |strip: u32, at: u32| Vec2::new((at / 2) as f32 * 0.1, (2 * strip + at % 2) as f32);
        let corners = (0..3000u32).flat_map(|face| {
            [0, 1, 2].map(|at| place(face % 5, face / 5 + [[0, 1, 2], [0, 2, 1]][face as usize / 5 % 2][at]))
        });
        let mut geometry =
            Geometry { indices: (0..9000).collect(), normals: vec![[0.0, 0.0, 1.0]; 9000], ..Geometry::default() };
        (geometry.positions, geometry.uvs[0]) =
            corners.map(|it| ([it.x, it.y + (3.0 * it.x).sin(), 0.0], it.to_array())).unzip();
        let faces: Vec<usize> = (0..3000).collect();
        assert_eq!(
            lots(&geometry, TangentSpace::default(), faces.clone()).iter().map(Vec::len).collect::<Vec<_>>(),
            [2400, 600]
        );

        let mut whole = Corners {
            geometry: &geometry,
            space: TangentSpace::default(),
            faces: &faces,
            tangents: vec![[[0.0; 4]; 3]; 3000],
        };
        bevy_mikktspace::generate_tangents(&mut whole).unwrap();
        let made = with_tangents(&geometry, TangentSpace::default()).geometry;
        for (&vertex, &due) in made.indices.iter().zip(whole.tangents.as_flattened()) {
            assert!(glam::Vec4::from(made.tangents[vertex as usize]).abs_diff_eq(due.into(), 1e-5));
        }
    }
}
