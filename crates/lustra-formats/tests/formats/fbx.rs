//! FBX.

use glam::Vec2;
use lustra_scene::{AlphaMode, Axis, Lens, Slot};

use crate::support::*;

#[test]
fn pivots_geometry_transforms_shapes_and_curves_place_the_mesh() {
    let loaded = load_fixture("everything.fbx");
    assert_eq!((loaded.scene.up, warnings(&loaded)), (Axis::Z, vec![]));
    assert_close(loaded.scene.metres_per_unit.unwrap() as f32, 0.0254);
    // Twice as wide, a quarter turn about (1, 0, 0), and 10 along x. Half of the shape lifts one corner by 1.
    assert_fills(&loaded, None, [10.0, -1.0, 0.0], [11.0, 3.0, 1.0]);
    assert_fills(&loaded, Some(0.25), [10.0, -1.0, 1.0], [11.0, 3.0, 2.0]);
}

#[test]
fn phong_is_read_as_the_same_material_in_mtl_and_mayas_opaque_material_stays_opaque() {
    let loaded = load_fixture("everything.fbx");
    let library = b"newmtl Gloss\nKd 0.5 0 1\nKs 0.5 0.5 0.5\nNs 30\nd 0.25\n";
    let twin =
        try_load("m.obj", format!("mtllib m.mtl\n{TRIANGLE}usemtl Gloss\nf 1 2 3"), &[("m.mtl", library)]).unwrap();
    let (gloss, twin) = (material(&loaded, "Gloss"), material(&twin, "Gloss"));
    assert_eq!((&gloss.factors, gloss.alpha_mode), (&twin.factors, AlphaMode::Blend));
    let mapped = material(&loaded, "Mapped");
    assert_eq!(mapped.factors.alpha, 1.0);
    // (1, 0.25) from the bottom left, scaled to (2, 0.75).
    let placed = mapped.textures[&Slot::BaseColor].transform.transform_point2(Vec2::new(1.0, 0.75));
    assert_near(placed.extend(0.0), [2.0, 0.25, 0.0]);
}

#[test]
fn a_camera_looks_along_x_and_a_light_down_y() {
    let stage = stage_at(&load_fixture("everything.fbx"), None);
    assert!(
        matches!(stage.cameras[0].camera.lens, Lens::Perspective { fov_y } if (fov_y.to_degrees() - 60.0).abs() < 1e-3)
    );
    assert_near(stage.cameras[0].world_from_view.transform_vector3(glam::Vec3::NEG_Z), [1.0, 0.0, 0.0]);
    assert_near(stage.lights[0].direction, [0.0, -1.0, 0.0]);
}
