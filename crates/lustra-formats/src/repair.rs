//! Bringing geometry from a file to what [`Geometry`] promises, and checking it against its material.

use glam::Vec3;
use std::borrow::Borrow;

use lustra_scene::{Code, Geometry, Material, Split, Topology, polygon_normal};

use crate::session::{Place, Session};
use crate::text::quoted;

/// A direction of unit length, left as written if it has that length already; `None` if it has no direction.
#[inline]
pub(crate) fn unit(direction: [f32; 3]) -> Option<[f32; 3]> {
    let vector = Vec3::from(direction);
    if (vector.length_squared() - 1.0).abs() < 1e-6 {
        Some(direction)
    } else {
        Some(vector.as_dvec3().try_normalize()?.as_vec3().into())
    }
}

/// Sets what is not finite to 0, and says whether there was any.
pub(crate) fn zero_non_finite(numbers: &mut [f32]) -> bool {
    let any = !numbers.iter().fold(true, |all, number| all & number.is_finite());
    if any {
        numbers.iter_mut().filter(|number| !number.is_finite()).for_each(|number| *number = 0.0);
    }
    any
}

/// Removes whatever uses a position that is not finite, and returns how many triangles, lines or points did.
pub(crate) fn drop_non_finite(geometry: &mut Geometry) -> usize {
    let is_finite = |position: &[f32; 3]| Vec3::from(*position).is_finite();
    if geometry.positions.iter().all(is_finite) {
        return 0;
    }
    let (corners, before) = (geometry.topology.corners(), geometry.indices.len());
    let is_whole = |element: &&[u32]| element.iter().all(|&index| is_finite(&geometry.positions[index as usize]));
    geometry.indices = geometry.indices.chunks_exact(corners).filter(is_whole).flatten().copied().collect();
    zero_non_finite(geometry.positions.as_flattened_mut());
    (before - geometry.indices.len()) / corners
}

/// Scales normals to unit length. One without a direction takes that of a triangle that uses it; the result is
/// how many did, which leaves out those that no visible triangle uses.
pub(crate) fn mend_normals(geometry: &mut Geometry) -> usize {
    const BAD: [f32; 3] = [0.0; 3];
    geometry.normals.iter_mut().for_each(|normal| *normal = unit(*normal).unwrap_or(BAD));
    if !geometry.normals.contains(&BAD) {
        return 0;
    }
    let mut mended = 0;
    for triangle in geometry.indices.chunks_exact(3).filter(|_| geometry.topology == Topology::Triangles) {
        let face = polygon_normal(triangle.iter().map(|&index| geometry.positions[index as usize])).to_array();
        for &index in triangle {
            if geometry.normals[index as usize] == BAD && face != BAD {
                geometry.normals[index as usize] = face;
                mended += 1;
            }
        }
    }
    geometry.normals.iter_mut().filter(|normal| **normal == BAD).for_each(|normal| *normal = Vec3::Y.into());
    mended
}

pub(crate) const TURNED_NORMALS: &str = "normals point against the winding of their faces, and are turned round";

/// Reverses the normals of the triangles that they point into, which would be drawn flat and dark. A vertex that
/// other triangles share is copied. The result has the old vertex of each, and whether it was reversed.
pub(crate) fn turn_inward_normals(geometry: &mut Geometry) -> Option<Split<bool>> {
    /// Foliage has normals that lie almost in their faces on purpose.
    const MOST_COSINE: f32 = -0.25;
    /// Any large mesh has a few slivers that rounding has turned over.
    const LEAST_SHARE: f64 = 1e-3;
    if geometry.topology != Topology::Triangles || geometry.normals.is_empty() {
        return None;
    }
    let triangles = geometry.indices.as_chunks::<3>().0;
    let area_of = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| Vec3::from(geometry.positions[index as usize]).as_dvec3());
        (b - a).cross(c - a)
    };
    let is_inward = |triangle: &[u32; 3]| {
        let area = area_of(triangle);
        let along = |&index: &u32| area.dot(Vec3::from(geometry.normals[index as usize]).as_dvec3());
        triangle.iter().all(|index| along(index) < 0.0 && along(index) < f64::from(MOST_COSINE) * area.length())
    };
    // An even sample tells as much as the whole. The odd step does not fall in with pairs of triangles.
    let sampled = triangles.iter().step_by((triangles.len() >> 16) | 1);
    let (inward, all) = sampled.fold((0.0, 0.0), |(inward, all), triangle| {
        let area = area_of(triangle).length();
        (inward + if is_inward(triangle) { area } else { 0.0 }, all + area)
    });
    if inward <= LEAST_SHARE * all {
        return None;
    }
    let corners = triangles.iter().flat_map(|triangle| triangle.iter().copied().zip([is_inward(triangle); 3]));
    let mut split = Split::new(geometry.positions.len(), corners);
    *geometry = geometry.gathered(std::mem::take(&mut split.indices), &split.sources);
    for (vertex, _) in split.values.iter().enumerate().filter(|(_, is_turned)| **is_turned) {
        geometry.normals[vertex] = geometry.normals[vertex].map(|number| -number);
        // The bitangent stays.
        geometry.tangents.get_mut(vertex).into_iter().for_each(|tangent| tangent[3] = -tangent[3]);
    }
    Some(split)
}

/// Warns when a material has a texture or a direction that the geometry has no coordinates for.
pub(crate) fn check_uvs(
    geometry: &Geometry,
    materials: &[impl Borrow<Material>],
    index: usize,
    session: &Session,
    place: Place,
) {
    let (material, _about) = (materials[index].borrow(), session.about_material(index));
    let lacks_uvs = |texture: &lustra_scene::Texture| {
        geometry.uvs[usize::from(texture.uv_set)].is_empty() && texture.image.texels.len() > 1
    };
    if geometry.topology == Topology::Triangles && material.textures.values().any(lacks_uvs) {
        let name = quoted(&material.name);
        let message =
            format!("material {name} has a texture but its mesh has no coordinates for it, so one texel shows");
        session.report(Code::MissingUvs, place, message);
    } else if geometry.topology == Topology::Triangles
        && material.factors.anisotropy > 0.0
        && geometry.tangents.is_empty()
        && geometry.uvs.iter().all(Vec::is_empty)
    {
        let name = quoted(&material.name);
        session.report(
            Code::MissingUvs,
            place,
            format!("material {name} is anisotropic but its mesh has no coordinates to give that a direction"),
        );
    }
}
