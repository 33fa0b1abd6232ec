//! MikkTSpace tangents, which is what bakers of normal maps assume.

use std::sync::Arc;

use bevy_mikktspace::TangentSpace;
use glam::Vec3;

use crate::normals::flat_normals;
use crate::{Geometry, Split, Topology};

/// A geometry that was given tangents.
#[derive(Debug)]
pub(crate) struct WithTangents {
    pub geometry: Arc<Geometry>,
    /// The original vertex of each of its vertices.
    pub sources: Vec<u32>,
}

/// Whether tangents along `uv_set` are missing and can be made.
pub(crate) fn lacks_tangents(geometry: &Geometry, uv_set: usize) -> bool {
    geometry.topology == Topology::Triangles
        && (geometry.tangents.is_empty() || geometry.normals.is_empty())
        && geometry.uvs.get(uv_set).is_some_and(|uvs| !uvs.is_empty())
}

/// Triangles without normals get flat ones first, and `sources` then refers to that flat copy.
pub(crate) fn with_tangents(geometry: &Geometry, uv_set: usize) -> WithTangents {
    if geometry.normals.is_empty() {
        return with_tangents(&flat_normals(geometry), uv_set);
    }
    let mut corners = Corners { geometry, uv_set, tangents: vec![[0.0; 4]; geometry.indices.len()] };
    // A corner that the algorithm gives up on keeps its zero, which is mended below.
    bevy_mikktspace::generate_tangents(&mut corners).ok();
    let mended = geometry.indices.iter().zip(corners.tangents).map(|(&vertex, tangent)| {
        let normal = Vec3::from(geometry.normals[vertex as usize]).normalize_or(Vec3::Y);
        let unit = Vec3::from_slice(&tangent).try_normalize().filter(|unit| unit.dot(normal).abs() < 0.99);
        (vertex, unit.unwrap_or_else(|| normal.any_orthonormal_vector()).extend(1f32.copysign(tangent[3])).to_array())
    });
    let Split { indices, sources, values } = Split::new(geometry.positions.len(), mended);
    WithTangents { geometry: Arc::new(Geometry { tangents: values, ..geometry.gathered(indices, &sources) }), sources }
}

struct Corners<'a> {
    geometry: &'a Geometry,
    uv_set: usize,
    tangents: Vec<[f32; 4]>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.geometry.indices[3 * face + corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.geometry.triangle_count()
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

    // MikkTSpace's bitangent follows rising v, and ours must point to the top of the image.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.geometry.uvs[self.uv_set][self.vertex(face, corner)];
        [u, 1.0 - v]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            self.tangents[3 * face + corner] = space.tangent_encoded();
        }
    }
}
