use std::f32::consts::PI;

use crate::support::*;

fn mirror_pair(degrees: f32) -> Settings {
    sunlit(turned(-degrees)).camera(camera_from(turned(degrees)))
}

/// The head-on reflectance of a black dielectric, read off the peak of its highlight.
fn f0_of(rig: &mut Rig, material: Material) -> Vec3 {
    rig.radiance(material.set(Property::BaseColor, 0.0).set(Property::Roughness, 0.2), &sunlit(Vec3::Z))
        / ggx(Vec3::Z, Vec3::Z, 0.2)
}

#[test]
fn the_brdf_matches_worked_values() {
    everywhere(|rig| {
        let grey = || plastic(0.5, 0.5);
        assert_grey(rig.radiance(grey(), &sunlit(Vec3::Z)), 0.20372, 0.01);
        assert_grey(rig.radiance(grey(), &mirror_pair(60.0)), 0.47517 * 0.5, 0.012);
        assert_grey(rig.radiance(grey().set(Property::SpecularWeight, 0.5), &mirror_pair(60.0)), 0.31716 * 0.5, 0.012);
        assert_grey(rig.radiance(grey(), &sunlit(turned(60.0))), 0.15711 * 0.5, 0.01);
        // Single scattering gives 0.63662 and an albedo of 0.9158; the rest comes back at the mean Fresnel.
        let gain = 1.0 / (1.0 - (0.5 + 0.5 / 21.0) * (1.0 - 0.9158));
        assert_grey(
            rig.radiance(grey().set(Property::Metallic, 1.0), &sunlit(Vec3::Z)),
            2.0 / std::f32::consts::PI * gain,
            0.01,
        );
    });
}

#[test]
fn ior_drives_f0() {
    everywhere(|rig| {
        for (ior, f0) in [(1.5, 0.04), (1.0, 0.0), (1.33, 0.02006), (2.42, 0.17239), (0.0, 1.0)] {
            assert_grey(f0_of(rig, Material::default().set(Property::Ior, ior)), f0, 0.01);
        }
    });
}

#[test]
fn the_tint_is_linear_and_clamped_before_the_weight() {
    everywhere(|rig| {
        let tinted =
            Material::default().set(Property::SpecularTint, [0.5, 9.0, 100.0]).set(Property::SpecularWeight, 0.5);
        assert_near(f0_of(rig, tinted), Vec3::new(0.01, 0.18, 0.5), 0.01);
    });
}

#[test]
fn the_weight_scales_grazing_light_too_and_leaves_metals_alone() {
    everywhere(|rig| {
        let whole = rig.radiance(plastic(0.0, 0.4), &mirror_pair(80.0));
        assert_near(
            rig.radiance(plastic(0.0, 0.4).set(Property::SpecularWeight, 0.25), &mirror_pair(80.0)),
            whole / 4.0,
            0.01,
        );
        assert_grey(rig.radiance(plastic(0.0, 0.4).set(Property::SpecularWeight, 0.0), &mirror_pair(80.0)), 0.0, 0.0);
        let metal = || plastic([0.9, 0.6, 0.2], 0.4).set(Property::Metallic, 1.0);
        let changed = metal()
            .set(Property::SpecularWeight, 0.0)
            .set(Property::Ior, 2.4)
            .set(Property::SpecularTint, [0.0, 0.0, 5.0]);
        assert_near(rig.radiance(changed, &mirror_pair(30.0)), rig.radiance(metal(), &mirror_pair(30.0)), 1e-3);
    });
}

#[test]
fn the_weight_reads_alpha_and_the_tint_reads_srgb() {
    everywhere(|rig| {
        let material =
            Material::default().set(Property::Ior, 0.0).with_texture(Slot::SpecularWeight, strip(&[[9, 9, 9, 102]]));
        let material = material.with_texture(Slot::SpecularTint, strip(&[[255, 188, 0, 9]]));
        assert_near(f0_of(rig, material), 0.4 * Vec3::new(1.0, 0.5029, 0.0), 0.012);
    });
}

#[test]
fn diffuse_gives_up_what_specular_reflects() {
    everywhere(|rig| {
        // F0 is 0.36 in blue, and the largest channel decides for all three.
        let material = || plastic(1.0, 0.1).set(Property::SpecularTint, [0.0, 0.0, 9.0]);
        let lit = rig.radiance(material(), &sunlit(turned(50.0)));
        assert!((lit.x - 0.64 / PI * turned(50.0).z).abs() < 0.002, "{lit}");
        assert_near(rig.radiance(material(), &white_sky()), Vec3::new(0.64, 0.64, 1.0), 0.01);
    });
}

#[test]
fn white_materials_vanish_in_a_white_furnace() {
    everywhere(|rig| {
        for roughness in [0.1, 0.5, 1.0] {
            let white = || plastic(1.0, roughness);
            let coated =
                white().set(Property::Clearcoat, 1.0).set(Property::SheenColor, 1.0).set(Property::SheenRoughness, 0.5);
            for material in [white(), white().set(Property::Metallic, 1.0), white().set(Property::Ior, 2.42), coated] {
                let picture = rig.draw(&scene_of([(sphere([0.0; 3], 1.0), material)]), &white_sky());
                [0.0, 0.5, 0.9].into_iter().for_each(|x| assert_grey(picture.rgb(x, 0.0), 1.0, 0.01));
            }
        }
    });
}

#[test]
fn image_light_follows_the_split_sum() {
    everywhere(|rig| {
        assert_grey(rig.radiance(plastic(0.0, 0.5), &white_sky().camera(camera_from(turned(60.0)))), 0.0564, 0.02)
    });
}

#[test]
fn irradiance_is_accurate_and_turns_with_the_environment() {
    // A sky that is lit on its +X half gives a tilted surface (1 + cos)/2.
    let half = sky_of(128, |direction| Vec3::splat(f32::from(direction.x > 0.0)));
    everywhere(|rig| {
        for (rotation, toward_light) in [(0.0, Vec3::X), (90.0, Vec3::NEG_Z), (-30.0, turned(60.0))] {
            let facing = scene_of([(placed_square(Mat4::from_rotation_y(0.6)), matte(1.0))]);
            let settings = dark().environment(half.clone()).environment_rotation(rotation).environment_intensity(2.0);
            assert_grey(
                rig.draw(&facing, &settings).rgb(0.0, 0.0),
                1.0 + turned(0.6f32.to_degrees()).dot(toward_light),
                0.012,
            );
        }
    });
}

#[test]
fn a_mirror_and_the_background_show_the_environment_the_right_way_round() {
    let by_direction = sky_of(256, |direction| 0.5 + 0.5 * direction);
    everywhere(|rig| {
        let eye = Vec3::new(0.5, 0.4, 0.77).normalize();
        let settings =
            dark().environment(by_direction.clone()).camera(camera_from(eye)).background(Background::Environment);
        let picture = rig
            .draw(&scene_of([(square_at([0.0; 3], 0.3), plastic(1.0, 0.0).set(Property::Metallic, 1.0))]), &settings);
        assert_near(picture.rgb(0.0, 0.0), 0.5 + 0.5 * (-eye).reflect(Vec3::Z), 0.01);
        assert_near(picture.rgb(0.9, 0.9), 0.5 - 0.5 * eye, 0.01);
    });
}

#[test]
fn emission_exposure_and_unlit() {
    everywhere(|rig| {
        let glowing = || matte(0.5).set(Property::Emissive, [0.1, 0.2, 0.4]).set(Property::EmissiveStrength, 10.0);
        assert_near(rig.radiance(glowing(), &dark().exposure(-1.0)), Vec3::new(0.5, 1.0, 2.0), 0.005);
        assert_grey(rig.radiance(glowing().with_unlit(true), &sunlit(Vec3::Z)), 0.5, 0.005);
    });
}

#[test]
fn back_faces_are_hidden_or_lit_from_their_own_side() {
    everywhere(|rig| {
        let away = || placed_square(Mat4::from_rotation_y(PI));
        assert_eq!(rig.draw(&scene_of([(away(), matte(1.0))]), &sunlit(Vec3::Z)).middle().w, 0.0);
        assert_grey(
            rig.draw(&scene_of([(away(), matte(1.0).with_double_sided(true))]), &sunlit(Vec3::Z)).rgb(0.0, 0.0),
            1.0 / PI,
            0.005,
        );
    });
}

#[test]
fn normals_take_the_inverse_transpose_and_a_mesh_without_them_is_flat() {
    everywhere(|rig| {
        let slope =
            || Mesh::triangles(vec![[-1.0, -2.0, 1.0], [1.0, -2.0, -1.0], [0.0, 2.0, 0.0]], vec![0, 1, 2]).unwrap();
        for mesh in [slope(), slope().normals(vec![[1.0, 0.0, 1.0]; 3]).unwrap()] {
            let mut scene = Scene::new();
            add(
                &mut scene,
                mesh,
                matte(1.0),
                Node::new().transform(Mat4::from_scale(Vec3::new(3.0, 1.0, 1.0)).to_cols_array_2d()),
            );
            assert_grey(
                rig.draw(&scene, &sunlit(Vec3::Z)).rgb(0.0, 0.0),
                Vec3::new(1.0, 0.0, 3.0).normalize().z / PI,
                0.005,
            );
        }
    });
}

#[test]
fn points_and_lines_without_normals_show_their_colour() {
    everywhere(|rig| {
        let line = Mesh::lines(vec![[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]], vec![0, 1]).unwrap();
        let point = Mesh::points(vec![[0.0, 20.0 / 33.0, 0.0]]).unwrap();
        let picture = rig.draw(&scene_of([(line, matte([0.2, 0.4, 0.6])), (point, matte(0.7))]), &dark());
        assert_near(picture.rgb(0.5, 0.0), Vec3::new(0.2, 0.4, 0.6), 0.005);
        assert_grey(picture.rgb(0.0, 20.0 / 33.0), 0.7, 0.005);
    });
}

#[test]
fn points_and_lines_have_the_size_that_is_asked_for_and_a_cloud_closes() {
    everywhere(|rig| {
        let mut pixels = |mesh: Mesh, settings: &Settings| {
            let image = rig.image(&scene_of([(mesh, matte(0.7))]), settings);
            image.to_linear().iter().map(|pixel| pixel[3]).sum::<f32>()
        };
        let (wide, [side, _]) = (dark().point_size(5.0), dark().get_size());
        let point = pixels(Mesh::points(vec![[0.0; 3]]).unwrap(), &wide);
        assert!((point - 25.0).abs() < 0.5, "{point}");
        let line = pixels(Mesh::lines(vec![[-9.0, 0.0, 0.0], [9.0, 0.0, 0.0]], vec![0, 1]).unwrap(), &wide);
        assert!((line - 5.0 * side as f32).abs() < 1.0, "{line}");
        let grid = (0..900).map(|at| [(at % 30) as f32 / 5.0 - 3.0, (at / 30) as f32 / 5.0 - 3.0, 0.0]);
        assert_eq!(pixels(Mesh::points(grid.collect()).unwrap(), &dark()).round(), (side * side) as f32);
    });
}

#[test]
fn reflectance_converts_to_ior() {
    let converted = |reflectance| Material::default().with_ior_from_reflectance(reflectance).unwrap();
    for (reflectance, ior) in [(0.5, 1.5), (1.0, 2.3333), (0.3541, 1.33)] {
        assert!(
            matches!(converted(reflectance).get(Property::Ior), PropertyValue::Number(seen) if (seen - ior).abs() < 1e-3)
        );
    }
    assert_eq!(converted(0.0).get(Property::SpecularWeight), PropertyValue::Number(0.0));
}

#[test]
fn a_highlight_smaller_than_a_pixel_does_not_flicker() {
    on_each_backend(|rig| {
        let chrome = plastic(1.0, 0.0).set(Property::Metallic, 1.0);
        let total = |step: usize| {
            let ball = scene_of([(sphere([step as f32 * 0.012, 0.0, 0.0], 0.9), chrome.clone())]);
            rig.draw(&ball, &sunlit(Vec3::Z)).mean().x
        };
        let totals: Vec<f32> = (0..6).map(total).collect();
        // A mirror ball of radius r sends back r²/4 for each lux, here over a picture of area 4.
        assert!(totals.iter().all(|total| (0.4..2.5).contains(&(total / (0.81 / 16.0)))), "{totals:?}");
    });
}
