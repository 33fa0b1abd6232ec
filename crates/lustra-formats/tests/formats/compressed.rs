//! The `wave` fixtures hold the grid below, as written by the reference encoders of meshoptimizer and Draco.

use glam::{Quat, Vec2, Vec3, Vec4};

use crate::support::*;

const SIDE: u32 = 18;

#[test]
fn compressed_grids_decode_to_their_formula() {
    for name in ["wave-meshopt-v0.glb", "wave-meshopt-v1.glb", "wave-draco.glb"] {
        let loaded = try_load(name, fixture(name), &[]).unwrap();
        assert!(warnings(&loaded).is_empty());
        let wave = geometry(&loaded);
        let cell = |vertex: usize| Vec2::from_slice(&wave.positions[vertex]).round();
        for vertex in 0..wave.positions.len() {
            let Vec2 { x: u, y: v } = cell(vertex) / (SIDE - 1) as f32;
            let normal =
                Vec3::new((6.0 * u).cos() * (3.0 * v).sin(), (6.0 * u).sin() * (3.0 * v).sin(), (3.0 * v).cos());
            assert!(
                cell(vertex).extend((3.0 * u + 5.0 * v).sin()).abs_diff_eq(wave.positions[vertex].into(), 2e-3),
                "{name}"
            );
            // They cover the sphere whatever the surface does, so loading turns some of them round.
            assert!([normal, -normal].iter().any(|it| it.abs_diff_eq(wave.normals[vertex].into(), 0.02)), "{name}");
            assert!(Vec2::new(u, v).abs_diff_eq(wave.uvs[0][vertex].into(), 1e-3), "{name}");
            assert!(Vec4::new(u, v, 1.0 - u, 1.0 - v / 2.0).abs_diff_eq(wave.colors[vertex].into(), 4e-3), "{name}");
        }
        // Encoders may reorder triangles and turn each one, but must keep its winding.
        let number = |&vertex: &u32| cell(vertex as usize).dot(Vec2::new(1.0, SIDE as f32)) as u32;
        let mut triangles: Vec<Vec<u32>> = wave.indices.chunks(3).map(|t| t.iter().map(number).collect()).collect();
        for triangle in &mut triangles {
            let least = (0..3).min_by_key(|&at| triangle[at]).unwrap();
            triangle.rotate_left(least);
        }
        triangles.sort();
        let corners = (0..SIDE - 1).flat_map(|y| (0..SIDE - 1).map(move |x| y * SIDE + x));
        let due: Vec<_> =
            corners.flat_map(|a| [vec![a, a + 1, a + SIDE + 1], vec![a, a + SIDE + 1, a + SIDE]]).collect();
        assert_eq!(triangles, due, "{name}");
    }
}

#[test]
fn the_quaternion_filter_restores_whichever_component_was_left_out() {
    let loaded = try_load("wave.glb", fixture("wave-meshopt-v1.glb"), &[]).unwrap();
    let keys = &loaded.scene.animations[0].tracks[0].values;
    assert_eq!(keys.len(), 8 * 4);
    for (key, xyzw) in keys.chunks(4).enumerate() {
        let axis = Vec3::from([[3.0, 1.0, 2.0], [1.0, 3.0, 2.0], [1.0, 2.0, 3.0]][key % 3]).normalize();
        assert!(Quat::from_axis_angle(axis, 0.8 * key as f32).dot(Quat::from_slice(xyzw)).abs() > 0.9999);
    }
}
