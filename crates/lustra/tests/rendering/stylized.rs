use glam::camera::rh::view::look_at_mat4;

use crate::support::*;

fn stylized(toward_sun: Vec3) -> Settings {
    sunlit(toward_sun).shading(Shading::Stylized)
}

fn shiny(color: f32, shininess: f32) -> Material {
    Material::new("shiny")
        .with_stylized_color([color; 3])
        .unwrap()
        .with_stylized_specular([0.5; 3])
        .unwrap()
        .with_stylized_shininess(shininess)
        .unwrap()
}

fn from_mtl(statements: &str) -> Material {
    let obj = b"mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    let mtl = format!("newmtl m\n{statements}\n");
    Loader::new().load_bytes("m.obj", obj, &[("m.mtl", mtl.as_bytes())]).unwrap().find_material("m").unwrap().1
}

#[test]
fn half_lambert_and_highlight_match_worked_values() {
    everywhere(|rig| {
        // The first is 1.15 before it clips.
        for (degrees, due) in [(0.0, 1.0), (30.0, 0.73830), (60.0, 0.43459), (90.0, 0.275), (120.0, 0.18125)] {
            assert_grey(encoded(rig.radiance(shiny(0.5, 30.0), &stylized(turned(degrees)))), due, 0.004);
        }
    });
}

#[test]
fn the_exponent_gates_the_highlight_and_so_does_a_missing_colour() {
    everywhere(|rig| {
        for (statements, highlight) in [("Ks 1 1 1\nNs 0", 0.0), ("Ns 50", 0.0), ("Ks 0.25 0.25 0.25\nNs 50", 0.25)] {
            let material = from_mtl(&format!("Kd 0.4 0.4 0.4\n{statements}"));
            assert_grey(encoded(rig.radiance(material, &stylized(Vec3::Z))), 0.4 * 1.3 + highlight, 0.004);
        }
    });
}

#[test]
fn plain_lambert_masks_the_highlight() {
    everywhere(|rig| {
        // With an exponent of 1 the half vector still gives 0.57 at 110°, and half-Lambert would let it through.
        assert_grey(rig.radiance(shiny(0.0, 1.0), &stylized(turned(110.0))), 0.0, 0.0);
        let due = 0.5 * 30f32.to_radians().cos() * 0.5;
        assert_grey(encoded(rig.radiance(shiny(0.0, 1.0), &stylized(turned(60.0)))), due, 0.006);
    });
}

#[test]
fn the_eye_comes_from_a_view_matrix_rigid_or_not() {
    let rigid = look_at_mat4(turned(40.0) * 5.0, Vec3::ZERO, Vec3::Y);
    everywhere(|rig| {
        for view in [rigid, Mat4::from_scale(Vec3::new(2.0, 0.7, 3.0)) * rigid] {
            let settings = stylized(turned(-40.0)).camera(Camera::new().view_matrix(view.to_cols_array_2d()));
            assert_grey(encoded(rig.radiance(shiny(0.0, 200.0), &settings)), 0.5 * turned(40.0).z, 0.01);
        }
    });
}

#[test]
fn an_orthographic_camera_has_one_view_direction() {
    everywhere(|rig| {
        let picture = rig.draw(&scene_of([(square(), shiny(0.0, 200.0))]), &stylized(Vec3::Z));
        assert_grey(encoded(picture.rgb(0.9, -0.9)), 0.5, 0.004);
    });
}

#[test]
fn roughness_and_metalness_take_one_bridge_from_both_formats() {
    for (roughness, exponent) in [(1.0, 0.0), (0.9, 1.0483), (0.75, 4.3210), (0.5, 30.0), (0.3, 244.91), (0.2, 256.0)] {
        for material in [plastic(0.5, roughness), from_mtl(&format!("Pr {roughness}"))] {
            assert!(
                (material.stylized_shininess() - exponent).abs() <= 1e-4 * exponent,
                "{roughness} gives {}",
                material.stylized_shininess()
            );
        }
    }
    assert_eq!(from_mtl("Pr nan\nPm 1").stylized_shininess(), 0.0);
    assert_grey(from_mtl("Kd 0.6 0.6 0.6\nPr 0.5\nPm 0.5").stylized_specular().into(), 0.32, 1e-5);
    assert_grey(plastic(0.6, 0.5).set(Property::Metallic, 0.5).stylized_specular().into(), 0.32, 1e-5);
}

#[test]
fn textures_stay_in_display_space_and_exposure_does_not_apply() {
    everywhere(|rig| {
        let material = matte(1.0).with_texture(Slot::BaseColor, strip(&[[51, 102, 153, 255]]));
        let image = rig.image(&scene_of([(square(), material)]), &stylized(Vec3::Z).ambient(0.0).exposure(2.0));
        assert_eq!(image.to_srgb8()[16 * 33 + 16], [51, 102, 153, 255]);
    });
}

#[test]
fn a_point_light_fades_with_the_square_of_its_remaining_range() {
    let mut scene = scene_of([(square(), matte(1.0))]);
    scene.add_node(Node::new().at([0.0, 0.0, 1.0]).light(Light::point(500.0).range(4.0))).unwrap();
    everywhere(|rig| {
        let seen = rig.draw(&scene, &dark().shading(Shading::Stylized).ambient(0.1)).rgb(0.0, 0.0);
        assert_grey(encoded(seen), 0.1 + 0.75 * 0.75, 0.004);
    });
}

#[test]
fn a_scene_with_no_light_gets_a_sun() {
    once(|rig| assert!(encoded(rig.radiance(matte(1.0), &dark().shading(Shading::Stylized).ambient(0.0))).x > 0.3));
}
