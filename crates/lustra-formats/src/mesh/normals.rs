//! Normals for a mesh that came without, with no search for neighbours wherever it is smooth and closed.

use glam::Vec3A;
use lustra_scene::{Polygon, Smoothing, corner_normals, polygon_normal};

use super::{Attribute, Domain, PolygonMesh};

/// Faces within 30° of their mean are within the crease angle of each other.
const SMOOTH_COSINE: f32 = 0.867;

/// With `keeps_creases`, the same as [`Smoothing::ByAngle`] but for the weights of the faces.
pub(super) fn generate(mesh: &PolygonMesh, keeps_creases: bool) -> Attribute<[f32; 3]> {
    let polygons = || mesh.faces().filter(|span| span.len() > 2).map(|span| (span.start, &mesh.corners[span]));
    let point = |position: u32| Vec3A::from(mesh.positions[position as usize]);
    // A fan that closes leaves each neighbour as often as it arrives at it.
    let (mut sums, mut openings) = (vec![Vec3A::ZERO; mesh.positions.len()], vec![0u32; mesh.positions.len()]);
    let mut face_normals = Vec::with_capacity(mesh.face_sizes.len());
    for (_, polygon) in polygons() {
        let normal = Vec3A::from(polygon_normal(polygon.iter().map(|&position| mesh.positions[position as usize])));
        let (mut before, mut own) = (polygon[polygon.len() - 2], polygon[polygon.len() - 1]);
        for &after in polygon {
            // The sine of the corner's angle stands in for the angle.
            let [a, b] = [before, after].map(|other| point(other) - point(own));
            let weight = (a.cross(b).length_squared() / (a.length_squared() * b.length_squared())).sqrt();
            sums[own as usize] += normal * if weight.is_finite() { weight + 1e-6 } else { 1e-6 };
            openings[own as usize] ^= before.wrapping_mul(0x9E37_79B1) ^ after.wrapping_mul(0x9E37_79B1);
            (before, own) = (own, after);
        }
        face_normals.push(normal);
    }
    sums.iter_mut().for_each(|sum| *sum = sum.normalize_or(Vec3A::Y));
    let mut values: Vec<[f32; 3]> = sums.iter().map(Vec3A::to_array).collect();
    if !keeps_creases {
        return Attribute::new(Domain::Position, values);
    }
    let mut is_edge: Vec<bool> = openings.iter().map(|&opening| opening != 0).collect();
    for ((_, polygon), normal) in polygons().zip(face_normals).filter(|(_, normal)| *normal != Vec3A::ZERO) {
        polygon.iter().for_each(|&at| is_edge[at as usize] |= sums[at as usize].dot(normal) < SMOOTH_COSINE);
    }

    let (mut places, mut corners, mut faces) = (Vec::new(), Vec::new(), Vec::new());
    for (start, polygon) in polygons().filter(|(_, polygon)| polygon.iter().any(|&at| is_edge[at as usize])) {
        places.extend(start..start + polygon.len());
        corners.extend(polygon);
        faces.push(Polygon { end: corners.len() as u32, smoothing: Smoothing::ByAngle });
    }
    if faces.is_empty() {
        return Attribute::new(Domain::Position, values);
    }
    // Only the positions in use go along, since all that do are sorted.
    let used = lustra_scene::Split::new(mesh.positions.len(), corners.iter().map(|&position| (position, ())));
    let positions: Vec<_> = used.sources.iter().map(|&source| mesh.positions[source as usize]).collect();
    let mut indices = mesh.corners.clone();
    for (place, normal) in places.into_iter().zip(corner_normals(&positions, &used.indices, &faces)) {
        if is_edge[mesh.corners[place] as usize] {
            indices[place] = values.len() as u32;
            values.push(normal);
        }
    }
    Attribute { domain: Domain::Corner, values, indices: Some(indices) }
}
