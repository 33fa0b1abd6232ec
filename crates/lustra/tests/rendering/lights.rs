use std::f32::consts::PI;

use crate::support::*;

fn lit_by(lights: impl IntoIterator<Item = Node>) -> Scene {
    let mut scene = scene_of([(square(), matte(1.0))]);
    lights.into_iter().for_each(|light| _ = scene.add_node(light).unwrap());
    scene
}

/// KHR_lights_punctual on a white matte surface that faces +Z.
fn point_light(offset: Vec3, range: f32) -> f32 {
    (1.0 - (offset.length() / range).powi(4)).max(0.0) / offset.length_squared() * offset.normalize().z / PI
}

#[test]
fn a_point_light_has_inverse_square_falloff_within_its_range() {
    everywhere(|rig| {
        for range in [f32::INFINITY, 2.0, 1.0] {
            let light = Node::new().at([0.9, 0.0, 1.2]).light(Light::point(5.0).color([1.0, 0.5, 0.25]).range(range));
            assert_near(
                rig.draw(&lit_by([light]), &dark()).rgb(0.0, 0.0),
                Vec3::new(5.0, 2.5, 1.25) * point_light(Vec3::new(0.9, 0.0, 1.2), range),
                0.005,
            );
        }
    });
}

#[test]
fn a_spot_light_fades_between_its_cones() {
    everywhere(|rig| {
        for off_axis in [10.0f32, 30.0, 45.0] {
            let (inner, outer) = (20f32.to_radians(), 40f32.to_radians());
            let light = Node::new()
                .facing((-turned(off_axis)).into())
                .at([0.0, 0.0, 1.0])
                .light(Light::spot(1.0, inner, outer));
            let cone = ((off_axis.to_radians().cos() - outer.cos()) / (inner.cos() - outer.cos())).clamp(0.0, 1.0);
            assert_grey(rig.draw(&lit_by([light]), &dark()).rgb(0.0, 0.0), cone * cone / PI, 0.005);
        }
    });
}

#[test]
fn hundreds_of_culled_lights_sum_as_if_none_were_culled() {
    let places: Vec<Vec3> = (0..600)
        .map(|i| {
            Vec3::new(
                (i as f32 * 0.7549).fract() * 2.4 - 1.2,
                (i as f32 * 0.5698).fract() * 2.4 - 1.2,
                0.08 + 0.02 * (i % 5) as f32,
            )
        })
        .collect();
    let scene =
        lit_by(places.iter().map(|place| Node::new().at(place.to_array()).light(Light::point(0.01).range(0.25))));
    let eye = Vec3::new(1.2, -0.8, 1.5);
    let (view, tangent) = (glam::camera::rh::view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y), 0.5);
    everywhere(|rig| {
        let camera = Camera::new().view_matrix(view.to_cols_array_2d()).fov(2.0 * f32::atan(tangent).to_degrees());
        let picture = rig.draw(&scene, &dark().size(48, 48).camera(camera));
        let covered: Vec<_> = picture.pixels.iter().enumerate().filter(|(_, pixel)| pixel.w > 0.0).collect();
        assert!(covered.len() > 1000);
        for (index, pixel) in covered {
            let across = Vec3::new((index % 48) as f32 - 23.5, 23.5 - (index / 48) as f32, 0.0) / 24.0 * tangent;
            let ray = view.inverse().transform_vector3(across - Vec3::Z);
            let point = eye - ray * eye.z / ray.z;
            assert_grey(
                pixel.truncate(),
                places.iter().map(|&place| 0.01 * point_light(place - point, 0.25)).sum(),
                0.015,
            );
        }
    });
}

#[test]
fn past_the_light_limit_the_dimmest_are_left_out_with_a_warning() {
    once(|rig| {
        let light = |i: usize| {
            Node::new().at([0.0, 0.0, 1.0]).light(if i < 10 {
                Light::point(0.0005).color([1.0, 0.0, 0.0])
            } else {
                Light::point(0.001).color([0.0, 1.0, 0.0])
            })
        };
        assert_near(
            rig.draw(&lit_by((0..2058).map(light)), &dark().size(3, 3)).rgb(0.0, 0.0),
            Vec3::Y * 2.048 / PI,
            0.005,
        );
        let diagnostics = rig.renderer.diagnostics();
        assert_eq!((diagnostics[0].code(), diagnostics[0].severity()), ("too-many-lights", Severity::Warning));
    });
}
