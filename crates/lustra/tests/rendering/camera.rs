use std::f32::consts::{FRAC_PI_2, PI};

use crate::support::*;

/// The least and greatest column and row that something covers, as shares of the picture.
fn extent(picture: &Picture) -> [f32; 4] {
    let height = picture.pixels.len() / picture.width;
    let covered = picture.pixels.iter().enumerate().filter(|(_, pixel)| pixel.w > 0.0);
    covered.fold([1.0, 1.0, 0.0, 0.0], |[left, top, right, bottom], (index, _)| {
        let (x, y) =
            ((index % picture.width) as f32 / picture.width as f32, (index / picture.width) as f32 / height as f32);
        [x.min(left), y.min(top), x.max(right), y.max(bottom)]
    })
}

#[test]
fn the_default_view_fits_a_model_of_any_size_with_a_margin() {
    once(|rig| {
        for (scale, [width, height], orthographic) in
            [(1e-4, [64, 64], false), (1.0, [96, 32], false), (1e5, [32, 96], false), (3.0, [64, 48], true)]
        {
            let scene = scene_of([
                (sphere([9.0 * scale, 0.0, 0.0], scale), unlit(1.0)),
                (sphere([12.0 * scale, scale, 0.0], 0.5 * scale), unlit(1.0)),
            ]);
            let [left, top, right, bottom] =
                extent(&rig.draw(&scene, &dark().size(width, height).camera(Camera::new().orthographic(orthographic))));
            assert!(left.min(top) > 0.02 && right.max(bottom) < 0.97, "cropped at {scale}");
            assert!((right - left).max(bottom - top) > 0.82, "small at {scale}");
        }
    });
}

#[test]
fn a_flat_model_is_never_edge_on_or_facing_away() {
    let edge_on = Mat4::from_rotation_y(125f32.to_radians());
    once(|rig| {
        for turn in
            [Mat4::from_rotation_x(-FRAC_PI_2), Mat4::from_rotation_x(FRAC_PI_2), Mat4::from_rotation_y(PI), edge_on]
        {
            let covered =
                rig.draw(&scene_of([(placed_square(turn), unlit(1.0))]), &dark().camera(Camera::new())).mean().w;
            assert!(covered > 0.25, "{covered} for {turn}");
        }
    });
}

#[test]
fn the_field_of_view_is_vertical() {
    once(|rig| {
        let camera = Camera::new().eye([0.0, 0.0, 2.0]).target([0.0; 3]).fov(90.0);
        let picture = rig.draw(&scene_of([(square(), unlit(1.0))]), &dark().size(80, 40).camera(camera));
        assert_eq!(extent(&picture), [30.0 / 80.0, 10.0 / 40.0, 49.0 / 80.0, 29.0 / 40.0]);
    });
}

#[test]
fn orbit_and_up_turn_the_camera_and_the_sky_together() {
    let scene = scene_of([Vec3::X, Vec3::Y, Vec3::Z].map(|axis| (sphere(axis.into(), 0.3), unlit(axis.to_array()))));
    let overhead = sky_of(64, |direction| Vec3::splat(f32::from(direction.y > 0.0)));
    once(|rig| {
        let mut view = |up, azimuth, elevation| {
            let camera = Camera::new().orbit(azimuth, elevation).target([0.0; 3]);
            rig.draw(
                &scene,
                &dark()
                    .size(64, 64)
                    .up(up)
                    .camera(camera)
                    .environment(overhead.clone())
                    .background(Background::Environment),
            )
        };
        assert_near(view(Axis::Y, 90.0, 0.0).rgb(0.0, 0.0), Vec3::X, 0.001);
        assert_near(view(Axis::Y, 0.0, 90.0).rgb(0.0, 0.0), Vec3::Y, 0.001);
        let z_up = view(Axis::Z, 0.0, 0.0);
        assert_eq!(
            [z_up.rgb(0.0, 0.7), z_up.rgb(0.7, 0.0), z_up.rgb(-0.9, 0.9), z_up.rgb(-0.9, -0.9)].map(Vec3::round),
            [Vec3::Z, Vec3::X, Vec3::ONE, Vec3::ZERO]
        );
    });
}

#[test]
fn the_eye_is_in_the_files_own_coordinates_however_far_out() {
    let obj = b"v 7000000.0 5000000.0 0\nv 7000000.2 5000000.0 0\nv 7000000.2 5000000.2 0\nv 7000000.0 5000000.2 0\nf 1 2 3 4\n";
    let scene = Loader::new().load_bytes("far.obj", obj, &[]).unwrap();
    once(|rig| {
        let camera = Camera::new().eye([7e6, 5e6, 0.4]).target([7e6, 5e6, 0.0]).fov(90.0);
        assert_eq!(
            extent(&rig.draw(&scene, &dark().size(40, 40).camera(camera))),
            [0.5, 0.25, 29.0 / 40.0, 19.0 / 40.0]
        );
    });
}

#[test]
fn impossible_settings_are_errors() {
    let scene = scene_of([(square(), unlit(1.0))]);
    let cameras = [
        Camera::new().fov(180.0),
        Camera::new().eye([0.0; 3]).target([0.0; 3]),
        Camera::new().file_camera("top"),
        Camera::new().view_matrix([[0.0; 4]; 4]),
    ];
    once(|rig| {
        let others = [dark().size(0, 1), dark().samples(0), dark().sun([0.0; 3]), dark().exposure(f32::NAN)];
        for settings in cameras.clone().map(|camera| dark().camera(camera)).iter().chain(&others) {
            assert_eq!(rig.renderer.render(&scene, settings).unwrap_err().kind(), ErrorKind::InvalidArgument);
        }
        assert_eq!(rig.draw(&Scene::new(), &Settings::new().size(2, 1).ground(true)).mean(), Vec4::ZERO);
    });
}
