//! Real-time light from other surfaces, against scenes whose answer is known.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use crate::paths::solid_glass;
use crate::support::*;

const RED: Vec3 = Vec3::new(0.8, 0.1, 0.1);
const GREEN: Vec3 = Vec3::new(0.1, 0.8, 0.1);

fn bouncing(settings: Settings) -> Settings {
    settings.shadows(true).indirect(true)
}

fn glowing(color: Vec3) -> Material {
    matte(0.0).set(Property::Emissive, color.to_array())
}

/// A mirror that turns the view towards +X, where a red panel stands above a green one, outside the picture.
fn periscope() -> Scene {
    let panel =
        |y: f32| placed_square(Mat4::from_translation(Vec3::new(3.0, y, 0.0)) * Mat4::from_rotation_y(-FRAC_PI_2));
    let mirror = (placed_square(Mat4::from_rotation_y(FRAC_PI_4)), plastic(1.0, 0.0).set(Property::Metallic, 1.0));
    scene_of([mirror, (panel(1.0), glowing(RED)), (panel(-1.0), glowing(GREEN))])
}

#[test]
fn a_mirror_shows_sharply_what_lies_outside_the_picture() {
    on_each_tracer(|rig| {
        let picture = rig.draw(&periscope(), &bouncing(dark()));
        // One pixel from the seam.
        assert_near(picture.rgb(0.0, 0.06), RED, 0.03);
        assert_near(picture.rgb(0.0, -0.06), GREEN, 0.03);
        assert_grey(rig.draw(&periscope(), &bouncing(dark()).indirect(false)).rgb(0.0, 0.5), 0.0, 0.0);
    });
}

#[test]
fn an_edge_in_a_large_mirror_is_smooth() {
    // So many pixels get one path each, unless they lie on an edge.
    let settings = bouncing(dark()).size(260, 260).camera(camera_from(Vec3::Z).roll(3.0));
    on_each_tracer(|rig| {
        let picture = rig.draw(&periscope(), &settings);
        // The height of the red in each column must follow the slanted seam, in steps of less than a pixel.
        let height =
            |x: usize| (110..150).map(|y| (picture.pixels[260 * y + x].x - GREEN.x) / (RED.x - GREEN.x)).sum::<f32>();
        let steps = (80..180).map(|x| (height(x + 1) - height(x)).abs());
        let (sum, greatest) = steps.fold((0.0, 0.0), |(sum, most): (f32, f32), step| (sum + step, most.max(step)));
        assert!((sum - 100.0 * 3f32.to_radians().tan()).abs() < 1.5 && greatest < 0.65, "{sum}, {greatest}");
    });
}

#[test]
fn an_emissive_square_lights_a_floor_by_its_form_factor() {
    let lamp = Mat4::from_translation(Vec3::Z * 2.0) * Mat4::from_rotation_y(PI) * Mat4::from_scale(Vec3::splat(0.5));
    let scene = scene_of([(square(), matte(0.5)), (placed_square(lamp), glowing(GREEN))]);
    // From a point under the middle of a square whose half side is a quarter of its height.
    let slant = 0.25 / 1.0625f32.sqrt();
    let due = 0.5 * GREEN * 4.0 / PI * slant * slant.atan();
    on_each_tracer(|rig| assert_near(rig.draw(&scene, &bouncing(dark())).rgb(0.0, 0.0), due, 0.06));
}

#[test]
fn light_bounces_in_a_closed_room_with_its_colour() {
    let albedo = Vec3::new(0.7, 0.4, 0.1);
    let walls = matte(albedo.to_array()).set(Property::Emissive, 0.2).with_double_sided(true);
    let scene = scene_of([(sphere([0.0; 3], 6.0), walls)]);
    on_each_tracer(|rig| {
        let picture = rig.draw(&scene, &bouncing(dark()));
        assert_near(picture.mean().truncate(), 0.2 / (1.0 - albedo), 0.05);
        let (least, most) = (picture.pixels.iter()).fold((f32::MAX, 0.0), |(a, b), it| (it.x.min(a), it.x.max(b)));
        assert!(most < 1.2 * least, "from {least} to {most}");
    });
}

#[test]
fn a_glass_ball_turns_round_what_is_far_behind_it() {
    let wall = |x: f32, color: Vec3| (square_at([x, 0.0, -4.0], 3.0), unlit(color.to_array()));
    let scene = scene_of([(sphere([0.0; 3], 0.8), solid_glass()), wall(-3.0, RED), wall(3.0, GREEN)]);
    on_each_tracer(|rig| {
        let picture = rig.draw(&scene, &bouncing(dark()));
        // Each of two faces reflects 4%.
        assert_near(picture.rgb(0.25, 0.0), 0.96 * 0.96 * RED, 0.03);
        assert_near(picture.rgb(-0.25, 0.0), 0.96 * 0.96 * GREEN, 0.03);
    });
}

#[test]
fn no_picture_depends_on_the_one_before() {
    let sky = sky_of(32, |toward| Vec3::splat(1.0 + toward.x));
    let (scene, first) = (periscope(), bouncing(dark()).environment(sky).sun([-1.0, 1.0, 0.0]));
    let second = first.clone().camera(camera_from(turned(10.0))).environment_rotation(90.0).sun([-1.0, 0.0, 1.0]);
    on_each_tracer(|rig| {
        let (fresh, before) = (rig.draw(&periscope(), &second), rig.draw(&scene, &first));
        assert!(fresh.distance(&before) > 0.1);
        assert_eq!(rig.draw(&scene, &second).pixels, fresh.pixels);
    });
}

#[test]
fn a_device_that_cannot_trace_says_so() {
    on_each_backend(|rig| {
        rig.draw(&periscope(), &bouncing(dark()));
        let traces = matches!(rig.renderer.adapter().backend(), Backend::Cpu | Backend::Vulkan);
        let is_told = rig.renderer.diagnostics().iter().any(|it| it.code() == "no-indirect-light");
        assert_eq!(is_told, !traces);
    });
}
