//! Which surface is seen: among those in one plane, and close to the camera in a vast scene.

use crate::support::*;

const COLORS: [Vec3; 3] = [Vec3::X, Vec3::Y, Vec3::Z];

/// Squares of these half sizes in one tilted plane, each turned within it so that no two share a triangle.
fn in_one_plane(parts: [(f32, Material); 3]) -> Scene {
    let plane = Mat4::from_rotation_y(0.9) * Mat4::from_rotation_x(-0.4);
    let placed = |at: f32, half: f32| {
        plane * Mat4::from_rotation_z(at) * Mat4::from_scale(Vec3::new(half.abs(), half, half.signum()))
    };
    scene_of(
        [0.0, 0.5, 1.3]
            .into_iter()
            .zip(parts)
            .map(|(at, (half, material))| (placed_square(placed(at, half)), material)),
    )
}

fn close_up() -> Settings {
    dark().size(48, 48).camera(Camera::new().eye([0.2, 0.1, 4.0]).target([0.0; 3]).fov(3.0))
}

#[track_caller]
fn assert_all(rig: &mut Rig, scene: &Scene, due: Vec3) {
    for samples in [1, 4] {
        rig.draw(scene, &close_up().samples(samples))
            .pixels
            .iter()
            .for_each(|pixel| assert_near(pixel.truncate(), due, 0.01));
    }
}

#[test]
fn of_surfaces_in_one_plane_the_later_is_on_top_and_a_front_before_a_back() {
    let [red, green, blue] = COLORS.map(|color| unlit(color.to_array()).with_double_sided(true));
    let veil = |material: &Material| material.clone().set(Property::Alpha, 0.5).with_alpha_mode(AlphaMode::Blend);
    // A layer sends it forward in a deferred frame, and its shader is sorted apart from the others.
    let coated = matte(0.0).set(Property::Emissive, [0.0, 1.0, 0.0]).set(Property::SheenColor, 0.5);
    everywhere(|rig| {
        assert_all(rig, &in_one_plane([(3.0, red.clone()), (0.5, green.clone()), (1.0, blue.clone())]), Vec3::Z);
        assert_all(rig, &in_one_plane([(3.0, red.clone()), (0.5, green.clone()), (-1.0, blue.clone())]), Vec3::Y);
        assert_all(rig, &in_one_plane([(3.0, blue.clone()), (0.5, coated.clone()), (1.0, red.clone())]), Vec3::X);
        let masked = green.clone().with_alpha_mode(AlphaMode::Mask);
        assert_all(rig, &in_one_plane([(3.0, red.clone()), (0.5, blue.clone()), (1.0, masked)]), Vec3::Y);
        assert_all(
            rig,
            &in_one_plane([(3.0, red.clone()), (0.5, veil(&green)), (1.0, veil(&blue))]),
            Vec3::new(0.25, 0.25, 0.5),
        );
    });
}

#[test]
fn a_surface_a_ten_thousandth_nearer_is_on_top_though_it_comes_first() {
    let scene =
        scene_of([(square_at([0.0, 0.0, 4e-4], 1.0), unlit([1.0, 0.0, 0.0])), (square(), unlit([0.0, 1.0, 0.0]))]);
    everywhere(|rig| assert_all(rig, &scene, Vec3::X));
}

#[test]
fn a_small_thing_near_the_camera_shows_in_a_vast_scene() {
    let floor = Mat4::from_rotation_x(-std::f32::consts::FRAC_PI_2) * Mat4::from_scale(Vec3::splat(1e4));
    let scene = scene_of([
        (placed_square(floor), unlit([0.0, 1.0, 0.0])),
        (square_at([0.0, 0.1, 0.0], 0.05), unlit([1.0, 0.0, 0.0])),
    ]);
    let settings = dark().camera(Camera::new().eye([0.0, 0.1, 0.4]).target([0.0, 0.1, 0.0]).fov(60.0));
    everywhere(|rig| {
        let picture = rig.draw(&scene, &settings);
        assert_eq!(
            [picture.rgb(0.0, 0.0), picture.rgb(0.0, -0.97), picture.rgb(0.8, -0.06)],
            [Vec3::X, Vec3::Y, Vec3::Y]
        );
    });
}

#[test]
fn a_camera_of_the_file_sees_nothing_before_its_near_plane() {
    let positions = [-9f32, -9.0, 0.0, 9.0, -9.0, 0.0, 0.0, 9.0, 0.0].map(f32::to_le_bytes);
    let model = r#"{"asset": {"version": "2.0"}, "buffers": [{"uri": "b", "byteLength": 36}], "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": NEAR}}],
        "nodes": [{"mesh": 0}, {"camera": 0, "translation": [0, 0, 2]}]}"#;
    on_each_backend(|rig| {
        for (near, alpha) in [("1.9", 1.0), ("2.1", 0.0)] {
            let scene = Loader::new().load_bytes(
                "m.gltf",
                model.replace("NEAR", near).as_bytes(),
                &[("b", positions.as_flattened())],
            );
            assert_eq!(rig.draw(&scene.unwrap(), &dark().camera(Camera::new().file_camera("0"))).middle().w, alpha);
        }
    });
}
