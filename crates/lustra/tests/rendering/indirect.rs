//! Real-time light from other surfaces, against scenes whose answer is known.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use crate::paths::solid_glass;
use crate::shadows::blocked_by_ball;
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
    periscope_of(1.0)
}

fn periscope_of(reflectance: f32) -> Scene {
    periscope_with(plastic(reflectance, 0.0).set(Property::Metallic, 1.0))
}

fn periscope_with(mirror: Material) -> Scene {
    scene_of([(slanted(), mirror), (panel(3.0, 1.0), glowing(RED)), (panel(3.0, -1.0), glowing(GREEN))])
}

fn slanted() -> Mesh {
    placed_square(Mat4::from_rotation_y(FRAC_PI_4))
}

fn panel(x: f32, y: f32) -> Mesh {
    placed_square(Mat4::from_translation(Vec3::new(x, y, 0.0)) * Mat4::from_rotation_y(-FRAC_PI_2))
}

fn blended(material: Material, alpha: f32) -> Material {
    material.set(Property::Alpha, alpha).with_alpha_mode(AlphaMode::Blend)
}

#[test]
fn a_window_mirrors_the_scene_in_place_of_the_sky() {
    // It is black, so that nothing comes through.
    let window = || plastic(0.0, 0.0).set(Property::Transmission, 1.0);
    let fresnel = schlick(0.04, FRAC_PI_4.cos());
    let half_hidden = scene_of([(slanted(), window()), (panel(3.0, 1.0), matte(0.0))]);
    on_each_tracer(|rig| {
        let picture = rig.draw(&half_hidden, &bouncing(white_sky()));
        assert!(picture.rgb(0.0, 0.5).max_element() < 0.002, "{}", picture.rgb(0.0, 0.5));
        assert_grey(picture.rgb(0.0, -0.5), fresnel, 0.05);
    });
    on_cpu(|rig| {
        for (pane, share) in [(window(), fresnel), (blended(plastic(0.0, 0.0), 0.5), 0.5 * fresnel)] {
            let picture = rig.draw(&periscope_with(pane), &bouncing(dark()));
            assert_near(picture.rgb(0.0, 0.06) / share, RED, 0.05);
            assert_near(picture.rgb(0.0, -0.06) / share, GREEN, 0.05);
        }
    });
}

#[test]
fn a_sheer_curtain_in_a_closed_room_has_the_rooms_light_and_none_of_the_skys() {
    let walls = || (sphere([0.0; 3], 6.0), glowing(Vec3::splat(0.1)).with_double_sided(true));
    // Under even light, a white dielectric returns all of it.
    on_cpu(|rig| {
        for (cloth, albedo) in [(matte(0.4), 0.4), (plastic(1.0, 0.8), 1.0)] {
            let scene = scene_of([walls(), (square(), blended(cloth, 0.5))]);
            assert_grey(rig.draw(&scene, &bouncing(white_sky())).rgb(0.0, 0.0), 0.1 * (0.5 + 0.5 * albedo), 0.03);
        }
    });
}

#[test]
fn blended_layers_in_a_mirror_mix_in_every_pixel_by_their_alpha() {
    let mut scene = periscope();
    for x in [2.0, 2.5] {
        add(&mut scene, panel(x, 1.0), blended(glowing(GREEN), 0.3), Node::default());
    }
    on_cpu(|rig| {
        let picture = rig.draw(&scene, &bouncing(dark()).size(260, 260));
        let block = (60..76).flat_map(|y| &picture.pixels[260 * y + 122..][..16]);
        block.for_each(|pixel| assert_near(pixel.truncate(), GREEN.lerp(RED, 0.7 * 0.7), 0.03));
    });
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
fn a_large_dim_mirror_is_even_between_the_pixels_that_it_traces() {
    on_each_tracer(|rig| {
        let picture = rig.draw(&periscope_of(0.2), &bouncing(dark()).size(260, 260));
        for (top, due) in [(60, RED), (190, GREEN)] {
            let block = (top..top + 8).flat_map(|y| &picture.pixels[260 * y + 126..][..8]);
            block.for_each(|pixel| assert!(pixel.truncate().abs_diff_eq(0.2 * due, 0.01), "{pixel}"));
        }
    });
}

/// A dim sky with one bright patch before a slanted viewer, and a brighter one under the horizon of a square.
fn lopsided(toward: Vec3) -> f32 {
    let patch = |middle: Vec3| (20.0 * (toward.dot(middle) - 1.0)).exp();
    0.1 + 4.0 * patch(turned(-50.0)) + 30.0 * patch(turned(-130.0))
}

#[test]
fn a_rough_reflection_is_the_integral_of_its_lobe_with_nothing_from_under_the_horizon() {
    let (v, roughness) = (turned(60.0), 0.6);
    let integral = |f0: f32, sky: fn(Vec3) -> f32| {
        let each = (0..128 * 128).map(|at| {
            let (height, around) = (((at / 128) as f32 + 0.5) / 128.0, TAU * (at % 128) as f32 / 128.0);
            let l = (glam::Vec2::from_angle(around) * (1.0 - height * height).sqrt()).extend(height);
            sky(l) * ggx(v, l, roughness) * schlick(f0, v.dot((v + l).normalize())) * l.z
        });
        each.sum::<f32>() * TAU / (128.0 * 128.0)
    };
    let settings = bouncing(dark()).environment(sky_of(128, |it| Vec3::splat(lopsided(it)))).camera(camera_from(v));
    let check = |rig: &mut Rig, quality: Quality, tolerance: f32| {
        let settings = settings.clone().quality(quality);
        // A white metal loses no light.
        let metal = rig.radiance(plastic(1.0, roughness).set(Property::Metallic, 1.0), &settings);
        assert_grey(metal, integral(1.0, lopsided) / integral(1.0, |_| 1.0), tolerance);
        // The reflection is a small part of this one's light, and all of its green.
        let red = rig.radiance(plastic([0.9, 0.0, 0.0], roughness), &settings);
        assert_grey(Vec3::splat(red.y), integral(0.04, lopsided), tolerance);
    };
    // The brighter patch takes most of the few directions of the first.
    on_each_tracer(|rig| check(rig, Quality::Standard, 0.12));
    on_cpu(|rig| check(rig, Quality::High, 0.05));
}

#[test]
fn sheen_under_a_lopsided_sky_is_the_path_tracers() {
    let settings = bouncing(dark()).environment(sky_of(128, |it| Vec3::splat(lopsided(it)))).size(9, 9);
    on_cpu(|rig| {
        for (degrees, roughness) in [(60.0, 0.8), (-60.0, 0.8), (20.0, 0.5)] {
            let velvet = || matte(0.0).set(Property::SheenColor, [1.0; 3]).set(Property::SheenRoughness, roughness);
            let settings = settings.clone().camera(camera_from(turned(degrees)));
            let traced = rig.radiance(velvet(), &settings.clone().path_trace(2048));
            assert_near(rig.radiance(velvet(), &settings), traced, 0.15);
        }
    });
}

#[test]
fn hollow_glass_gives_its_shadow_the_colour_of_both_walls() {
    let (centre, tint) = (Vec3::new(0.7, 0.0, 0.6), Vec3::new(1.0, 0.7, 0.2));
    let glass = plastic(tint.to_array(), 0.0).set(Property::Transmission, 1.0).set(Property::SpecularWeight, 0.0);
    let scene = scene_of([(square(), matte(0.1)), (sphere(centre.into(), 0.55), glass)]);
    let due = 0.1 * Vec3::ONE.lerp(tint * tint, blocked_by_ball(centre, 0.55));
    on_each_tracer(|rig| assert_near(rig.draw(&scene, &bouncing(white_sky()).size(99, 99)).rgb(0.0, 0.0), due, 0.05));
}

#[test]
fn an_occlusion_map_adds_only_what_paths_have_not_met() {
    let mapped = |level: u8| matte(0.5).with_texture(Slot::Occlusion, strip(&[[level; 4]]));
    let centre = Vec3::new(0.7, 0.0, 0.6);
    let beside_ball = |wall: Material| scene_of([(square(), wall), (sphere(centre.into(), 0.55), unlit(1.0))]);
    let open = 1.0 - blocked_by_ball(centre, 0.55);
    on_cpu(|rig| {
        let mut middle = |scene: &Scene| rig.draw(scene, &bouncing(white_sky())).rgb(0.0, 0.0);
        assert_grey(middle(&scene_of([(square(), mapped(153))])), 0.5 * 0.6, 0.02);
        // The ball is as bright as the sky that it hides.
        assert_grey(middle(&beside_ball(mapped((255.0 * open) as u8))), 0.5, 0.04);
        assert_grey(middle(&beside_ball(mapped(102))), 0.5 * 0.4 / open, 0.04);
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
fn a_wall_that_only_bounced_light_reaches_has_no_blotches() {
    // The lamp faces away from the wall that shows. In a sphere, all that has bounced once is spread evenly.
    let (albedo, radius) = (0.7, 6.0);
    let room = (sphere([0.0; 3], radius), matte(albedo).with_double_sided(true));
    let scene =
        scene_of([room, (square_at([2.0, 0.0, 3.0], 0.4), glowing(Vec3::ONE).set(Property::EmissiveStrength, 10.0))]);
    let due = 10.0 * 0.8 * 0.8 / (4.0 * PI * radius * radius) * albedo * albedo / (1.0 - albedo);
    on_cpu(|rig| {
        let picture = rig.draw(&scene, &bouncing(dark()).size(64, 64));
        let middle = || (16..48).flat_map(|y| &picture.pixels[64 * y + 16..][..32]).map(|pixel| pixel.x);
        let (least, most) = (middle().fold(f32::MAX, f32::min), middle().fold(0.0, f32::max));
        assert!(most < 1.023 * least, "from {least} to {most}");
        assert_grey(picture.rgb(0.0, 0.0), due, 0.06);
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
fn at_high_quality_the_far_face_of_glass_mirrors_the_scene_too() {
    let behind_camera =
        Mat4::from_translation(Vec3::Z * 5.0) * Mat4::from_rotation_y(PI) * Mat4::from_scale(Vec3::splat(4.0));
    let scene =
        scene_of([(sphere([0.0; 3], 0.8), solid_glass()), (placed_square(behind_camera), unlit(RED.to_array()))]);
    let settings = bouncing(dark()).quality(Quality::High).size(48, 48);
    on_each_tracer(|rig| {
        assert_near(rig.draw(&scene, &settings).rgb(0.0, 0.0), (0.04 + 0.96 * 0.96 * 0.04) * RED, 0.05)
    });
}

#[test]
fn frosted_glass_mixes_evenly_what_is_far_behind_it() {
    let wall = |x: f32, color: Vec3| (square_at([x, 0.0, -5.0], 100.0), unlit(color.to_array()));
    let pane = (square(), plastic(1.0, 0.5).set(Property::Transmission, 1.0));
    let scene = scene_of([pane, wall(-100.0, RED), wall(100.0, GREEN)]);
    // Half of the lobe's light goes more than 2.5 aside, so ten pixels from the seam see nearly as much of each wall.
    on_cpu(|rig| {
        assert_near(rig.draw(&scene, &bouncing(dark()).size(99, 99)).rgb(-0.2, 0.0), 0.48 * (RED + GREEN), 0.15)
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
