//! Bringing geometry from a file to what [`Geometry`] promises, and checking it against its material.

use glam::Vec3;
use lustra_scene::{Code, Geometry, Material, Topology, polygon_normal};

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

/// Warns when a material has a texture or a direction that the geometry has no coordinates for.
pub(crate) fn check_uvs(geometry: &Geometry, material: &Material, session: &Session, place: Place) {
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
