//! Coarse stand-ins for dense meshes. Occlusion draws the scene from many directions into small maps, where
//! triangles smaller than a texel cost time and add nothing.

use glam::{IVec3, Vec3};
use lustra_scene::Geometry;
use rustc_hash::{FxHashMap, FxHashSet};

/// The triangles that remain when all vertices in one cell of a grid become the first of them: Rossignac and
/// Borrel 1993, "Multi-resolution 3D approximations for rendering complex scenes".
pub fn clustered_indices(geometry: &Geometry, cell: f32) -> Vec<u32> {
    let mut first_in_cell = FxHashMap::<(IVec3, u32), u32>::default();
    let mut representative = |index: usize| {
        // Vertices that face different ways stay apart, or thin walls and sharp edges would melt.
        let facing = geometry.normals.get(index).map_or(0, |&normal| {
            let axis = Vec3::from(normal).abs().max_position();
            2 * axis as u32 + u32::from(normal[axis] < 0.0)
        });
        let place = (Vec3::from(geometry.positions[index]) / cell).floor().as_ivec3();
        *first_in_cell.entry((place, facing)).or_insert(index as u32)
    };
    let merged: Vec<u32> = (0..geometry.positions.len()).map(&mut representative).collect();
    let mut seen = FxHashSet::default();
    let triangles =
        geometry.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|index| merged[index as usize]));
    triangles.filter(|&[a, b, c]| a != b && b != c && c != a && seen.insert([a, b, c])).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fine_grid_keeps_its_area_with_far_fewer_triangles() {
        let side = 201;
        let positions = (0..side * side).map(|i| [(i % side) as f32 / 200.0, (i / side) as f32 / 200.0, 0.0]).collect();
        let quads = (0..side * (side - 1)).filter(|i| i % side != side - 1);
        let indices = quads.flat_map(|i| [i, i + 1, i + side + 1, i, i + side + 1, i + side]).collect();
        let geometry = Geometry { positions, indices, ..Geometry::default() };
        let coarse = clustered_indices(&geometry, 0.05);
        let corner = |index: u32| Vec3::from(geometry.positions[index as usize]);
        let area: f32 =
            coarse.chunks(3).map(|t| 0.5 * (corner(t[1]) - corner(t[0])).cross(corner(t[2]) - corner(t[0])).z).sum();
        assert!(coarse.len() * 50 < geometry.indices.len());
        assert!((area - 1.0).abs() < 0.01, "{area}");
    }
}
