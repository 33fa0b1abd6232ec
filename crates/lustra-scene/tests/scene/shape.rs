use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use lustra_scene::{
    Geometry, Influences, MorphTarget, Node, Selection, Skin, Transform, smooth_normals, stylized_highlight,
};

use crate::{assert_near, scene_of, square};

#[test]
fn a_sphere_is_smooth_across_its_seam_and_at_its_poles() {
    const SIDE: u32 = 24;
    let mut sphere = Geometry::default();
    for (row, column) in (0..=SIDE).flat_map(|row| (0..=SIDE).map(move |column| (row, column))) {
        let (down, around) = (PI * row as f32 / SIDE as f32, TAU * column as f32 / SIDE as f32);
        sphere.positions.push([down.sin() * around.sin(), down.cos(), down.sin() * around.cos()]);
        if row < SIDE && column < SIDE {
            let (above, below) = (row * (SIDE + 1) + column, (row + 1) * (SIDE + 1) + column);
            sphere.indices.extend([above, below, below + 1, above, below + 1, above + 1]);
        }
    }
    let smooth = smooth_normals(&sphere);
    for triangle in smooth.indices.chunks(3) {
        let [a, b, c] = [0, 1, 2].map(|corner| Vec3::from(smooth.positions[triangle[corner] as usize]));
        let normals = triangle.iter().map(|&vertex| Vec3::from(smooth.normals[vertex as usize]));
        let has_area = (b - a).cross(c - a).length() > 1e-5;
        assert!(!has_area || normals.zip([a, b, c]).all(|(normal, radius)| normal.angle_between(radius) < 0.02));
    }
}

#[test]
fn the_bitangent_points_to_the_top_of_the_image_even_when_it_is_mirrored() {
    for (is_mirrored, has_normals) in [(false, true), (true, true), (false, false)] {
        let mut geometry = square();
        geometry.normals.retain(|_| has_normals);
        geometry.uvs[0].iter_mut().filter(|_| is_mirrored).for_each(|uv| uv[0] = 1.0 - uv[0]);
        let mut scene = scene_of(geometry);
        assert!(scene.stage(&Selection::default()).unwrap().batches[0].geometry.tangents.is_empty());
        Arc::make_mut(&mut scene.materials[0]).factors.anisotropy = 1.0;
        let staged = scene.stage(&Selection::default()).unwrap().batches[0].geometry.clone();
        assert_eq!(staged.tangents.len(), 4);
        for (tangent, normal) in staged.tangents.iter().zip(&staged.normals) {
            assert_near(Vec3::from_slice(tangent), if is_mirrored { Vec3::NEG_X } else { Vec3::X });
            assert_near(Vec3::from(*normal).cross(Vec3::from_slice(tangent)) * tangent[3], Vec3::Y);
        }
    }
}

#[test]
fn a_huge_fan_gets_the_tangents_of_a_small_one() {
    for (count, sign) in [(6, 1.0), (50_000, 1.0), (50_000, -1.0)] {
        let rim = (0..=count).map(|at| glam::Vec2::from_angle(TAU * at as f32 / count as f32).extend(0.0).into());
        let positions: Vec<[f32; 3]> = [[0.0; 3]].into_iter().chain(rim).collect();
        let mut fan = Geometry {
            indices: (1..=count).flat_map(|at| [0, at, at + 1]).collect(),
            positions,
            ..Geometry::default()
        };
        fan.uvs[0] = fan.positions.iter().map(|&[x, y, _]| [sign * x, -y]).collect();
        let mut scene = scene_of(fan);
        Arc::make_mut(&mut scene.materials[0]).factors.anisotropy = 1.0;
        let staged = scene.stage(&Selection::default()).unwrap().batches[0].geometry.clone();
        let due = glam::Vec4::new(sign, 0.0, 0.0, sign);
        assert!(
            !staged.tangents.is_empty() && staged.tangents.iter().all(|&tangent| due.abs_diff_eq(tangent.into(), 0.01))
        );
    }
}

#[test]
fn morphs_reach_vertices_that_tangents_have_reordered() {
    let mut scene = scene_of(Geometry { indices: vec![3, 0, 2, 2, 0, 1], ..square() });
    Arc::make_mut(&mut scene.materials[0]).factors.anisotropy = 1.0;
    let lift = MorphTarget { positions: vec![[0.0; 3], [0.0, 0.0, 4.0], [0.0; 3], [0.0; 3]], ..MorphTarget::default() };
    (scene.meshes[0].primitives[0].targets, scene.meshes[0].weights) = ([lift].into(), vec![0.5]);
    let staged = scene.stage(&Selection::default()).unwrap().batches[0].geometry.clone();
    assert_eq!(staged.positions[staged.indices[5] as usize], [1.0, 0.0, 2.0]);
}

#[test]
fn skinned_normals_stay_perpendicular_and_in_front() {
    let tilted = Geometry { positions: square().positions.iter().map(|&[x, y, _]| [x, y, -x]).collect(), ..square() };
    for scale in [DVec3::new(3.0, 1.0, 1.0), DVec3::new(-3.0, 1.0, 1.0)] {
        let mut scene = scene_of(smooth_normals(&tilted));
        scene.meshes[0].primitives[0].influences =
            [Influences { joints: vec![[0; 4]; 4], weights: vec![[0.5, 0.0, 0.0, 0.0]; 4] }].into();
        scene.nodes[0].skin = Some(0);
        scene.nodes.push(Node { transform: Transform::Matrix(DAffine3::from_scale(scale)), ..Node::default() });
        scene.skins.push(Skin { joints: vec![1], ..Skin::default() });
        let posed = scene.stage(&Selection::default()).unwrap().batches[0].geometry.clone();
        let [a, b, c] = [0, 1, 2].map(|corner| Vec3::from(posed.positions[posed.indices[corner] as usize]));
        assert_near(posed.normals[0], (b - a).cross(c - a).normalize());
        assert_near(posed.normals[0], Vec3::new(scale.x.recip() as f32, 0.0, 1.0).normalize());
    }
}

#[test]
fn the_highlight_bridge_has_its_worked_values() {
    let cases = [
        (1.0, 0.0),
        (1.2, 0.0),
        (f32::NAN, 0.0),
        (0.9, 1.0483),
        (0.75, 4.3210),
        (0.5, 30.0),
        (0.4, 76.125),
        (0.29, 256.0),
        (0.0, 256.0),
    ];
    for (roughness, shininess) in cases {
        let (color, seen) = stylized_highlight(roughness, 0.5, Vec3::splat(0.96));
        assert!((seen - shininess).abs() <= 1e-4 * shininess, "{roughness} gives {seen}");
        assert_near(color, Vec3::splat(if shininess > 0.0 { 0.5 } else { 0.0 }));
    }
}
