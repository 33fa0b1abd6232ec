//! The path tracer against scenes whose answer is known.

use std::f32::consts::PI;
use std::sync::Mutex;

use crate::cpu::{mean_difference, still_life};
use crate::support::*;

pub fn traced(scene: &Scene, settings: &Settings, paths: u32) -> Picture {
    Picture::of(&new_renderer(Backend::Cpu).render(scene, &settings.clone().path_trace(paths)).unwrap())
}

/// One pixel that sees only the point on the axis.
pub fn pinpoint(settings: Settings, toward_eye: Vec3) -> Settings {
    settings.size(1, 1).camera(camera_from(toward_eye).fov(0.01))
}

/// The two faces of a plate that fills the view.
fn slab(material: Material, front: f32, back: f32) -> [(Mesh, Material); 2] {
    let face = |z: f32, turn: f32| {
        placed_square(
            Mat4::from_translation(Vec3::Z * z) * Mat4::from_rotation_y(turn) * Mat4::from_scale(Vec3::splat(3.0)),
        )
    };
    [(face(front, 0.0), material.clone()), (face(back, PI), material)]
}

pub fn solid_glass() -> Material {
    plastic(1.0, 0.0).set(Property::Transmission, 1.0).set(Property::Thickness, 7.0)
}

#[test]
fn white_things_vanish_in_a_white_sky_however_often_light_bounces() {
    let scene = scene_of([
        (square(), plastic(1.0, 0.5)),
        (sphere([-0.45, 0.45, 0.4], 0.4), plastic(1.0, 0.7).set(Property::Metallic, 1.0)),
        (sphere([0.45, 0.45, 0.4], 0.4), matte(1.0).set(Property::DiffuseTransmission, 0.5)),
        (sphere([0.0, -0.4, 0.45], 0.4), solid_glass()),
    ]);
    let picture = traced(&scene, &white_sky().size(6, 6), 2048);
    picture.pixels.iter().for_each(|pixel| assert_grey(pixel.truncate(), 1.0, 0.03));
    assert_grey(picture.mean().truncate(), 1.0, 0.005);
}

#[test]
fn so_do_rough_glass_and_brushed_metal() {
    for roughness in [0.05, 0.4, 0.9] {
        let brushed = plastic(1.0, roughness).set(Property::Metallic, 1.0).set(Property::Anisotropy, 0.9);
        for material in [brushed, solid_glass().set(Property::Roughness, roughness)] {
            let picture = traced(&scene_of([(sphere([0.0; 3], 1.5), material)]), &white_sky().size(4, 4), 1024);
            assert_grey(picture.mean().truncate(), 1.0, 0.015);
        }
    }
}

#[test]
fn a_glowing_ball_lights_a_floor_by_its_solid_angle() {
    let (centre, radius) = (Vec3::new(0.6, 0.0, 0.8), 0.2);
    let scene =
        scene_of([(square(), matte(0.5)), (sphere(centre.into(), radius), matte(0.0).set(Property::Emissive, 50.0))]);
    assert_grey(
        traced(&scene, &pinpoint(dark(), Vec3::Z), 4096).rgb(0.0, 0.0),
        0.5 * 50.0 * radius * radius * centre.z,
        0.015,
    );
}

#[test]
fn so_it_does_under_a_sky_so_bright_that_few_paths_look_for_it() {
    let far_off = (square_at([90.0, 0.0, -1.0], 0.01), matte(0.0));
    let ball = |emission: f32| (sphere([0.6, 0.0, 0.8], 0.2), matte(0.0).set(Property::Emissive, emission));
    let [lit, unlit] = [50.0, 0.0].map(|emission| {
        traced(
            &scene_of([(square(), matte(0.5)), ball(emission), far_off.clone()]),
            &pinpoint(white_sky(), Vec3::Z),
            16_384,
        )
        .rgb(0.0, 0.0)
    });
    assert_grey(lit - unlit, 0.5 * 50.0 * 0.2 * 0.2 * 0.8, 0.04);
}

#[test]
fn a_closed_glowing_room_sums_its_geometric_series() {
    let scene = scene_of([(sphere([0.0; 3], 9.0), matte(0.6).set(Property::Emissive, 1.0).with_double_sided(true))]);
    assert_grey(traced(&scene, &dark().size(2, 2), 4096).mean().truncate(), 1.0 / (1.0 - 0.6), 0.015);
}

#[test]
fn a_small_sun_in_the_environment_is_found_with_few_paths() {
    let sunny = sky_of(512, |direction| Vec3::splat(if direction.dot(turned(40.0)) > 0.999 { 500.0 } else { 0.0 }));
    let picture = traced(&scene_of([(square(), matte(1.0))]), &dark().size(8, 8).environment(sunny), 64);
    let due = 500.0 * 2.0 * 0.001 * 40f32.to_radians().cos();
    assert_grey(picture.mean().truncate(), due, 0.05);
    picture.pixels.iter().for_each(|pixel| assert_grey(pixel.truncate(), due, 0.2));
}

#[test]
fn a_punctual_light_gives_what_the_real_time_path_gives() {
    let material = plastic([0.8, 0.3, 0.1], 0.4)
        .set(Property::Metallic, 0.3)
        .set(Property::Clearcoat, 0.5)
        .set(Property::SheenColor, 0.4);
    let (mut scene, settings) = (scene_of([(square(), material)]), pinpoint(sunlit(turned(35.0)), turned(-20.0)));
    for more_lights in [0, 30] {
        (0..more_lights).for_each(|i| {
            _ = scene.add_node(Node::new().at([0.1 * i as f32, 0.3, 1.0]).light(Light::point(0.3))).unwrap()
        });
        once(|rig| {
            assert_near(
                traced(&scene, &settings, 2048).rgb(0.0, 0.0),
                rig.draw(&scene, &settings.clone().size(3, 3)).rgb(0.0, 0.0),
                0.015,
            )
        });
    }
}

#[test]
fn of_hundreds_of_lamps_and_panels_the_near_ones_are_found_with_few_paths() {
    let places = || (0..400).map(|index| Vec3::new((index % 20) as f32 - 9.7, (index / 20) as f32 - 9.7, 0.25));
    // Illuminance over π on a white floor, from unit intensity with so many cosines in it.
    let due =
        |cosines: i32| places().map(|at| (at.z / at.length()).powi(cosines) / at.length_squared() / PI).sum::<f32>();
    let (mut lamps, mut panels) = (scene_of([(square(), matte(1.0))]), scene_of([(square(), matte(1.0))]));
    for at in places() {
        lamps.add_node(Node::new().at(at.into()).light(Light::point(1.0))).unwrap();
        let facing_down = Mat4::from_translation(at) * Mat4::from_rotation_y(PI) * Mat4::from_scale(Vec3::splat(0.01));
        add(&mut panels, placed_square(facing_down), matte(0.0).set(Property::Emissive, 2500.0), Node::new());
    }
    for (scene, due) in [(lamps, due(1)), (panels, due(2))] {
        // Picked by their power alone, most of these pictures would miss the lamp that gives half the light.
        for seed in 0..8 {
            assert_grey(traced(&scene, &pinpoint(dark(), Vec3::Z).seed(seed), 64).rgb(0.0, 0.0), due, 0.12);
        }
        assert_grey(traced(&scene, &pinpoint(dark(), Vec3::Z), 4096).rgb(0.0, 0.0), due, 0.01);
    }
}

#[test]
fn a_lamp_in_a_mirror_is_clamped_only_when_that_is_asked_for() {
    // A chip lies on a glowing panel, and sees that only in a mirror above them.
    let mirror = Mat4::from_translation(Vec3::Z) * Mat4::from_rotation_y(PI) * Mat4::from_scale(Vec3::splat(0.4));
    let scene = scene_of([
        (square_at([0.0; 3], 0.01), matte(1.0)),
        (placed_square(mirror), plastic(1.0, 0.0).set(Property::Metallic, 1.0)),
        (square_at([0.0, 0.0, -0.01], 0.3), matte(0.0).set(Property::Emissive, 1000.0)),
    ]);
    let seen = |settings: Settings| traced(&scene, &pinpoint(settings, turned(60.0)), 16_384).rgb(0.0, 0.0);
    // The form factor of a square of half side 0.3 at a distance of 2.01.
    let slope = 0.3 / 2.01f32.hypot(0.3);
    let share = 4.0 / PI * slope * slope.atan();
    assert_grey(seen(dark()), 1000.0 * share, 0.03);
    // A path adds the panel's light twice, by sampling it and by meeting it, and each is clamped.
    assert!((0.95..2.0).contains(&(seen(dark().clamp(10.0)).x / (10.0 * share))));
}

#[test]
fn the_floor_bounces_light_of_the_colour_of_the_background() {
    // A small plate faces down, a little above the floor that a far thread stands on.
    let plate = Mat4::from_translation(Vec3::Y) * Mat4::from_rotation_x(PI / 2.0) * Mat4::from_scale(Vec3::splat(0.01));
    let thread = Mat4::from_translation(Vec3::new(0.0, 20.0, -3.0)) * Mat4::from_scale(Vec3::new(0.001, 20.0, 1.0));
    let scene = scene_of([(placed_square(plate), matte(1.0)), (placed_square(thread), matte(0.0))]);
    let camera = Camera::new().eye([0.0, 0.5, 1.0]).target([0.0, 1.0, 0.0]).fov(0.01);
    let settings = sunlit(Vec3::Y).size(1, 1).camera(camera).shadows(true);
    let seen = |settings: Settings| traced(&scene, &settings, 1024).rgb(0.0, 0.0);
    assert_grey(seen(settings.clone()), 0.0, 0.0);
    assert_grey(seen(settings.clone().ground(true)), 0.5 / PI, 0.01);
    assert_near(seen(settings.ground(true).background(Background::Srgb([255, 0, 0]))), Vec3::X * 0.8 / PI, 0.01);
}

#[test]
fn a_lens_blurs_an_edge_by_its_circle_of_confusion() {
    // The edge lies on the axis at a depth of 4, where a pixel is 1/32 wide.
    let scene = scene_of([(square_at([-2.0, 0.0, 0.0], 2.0), unlit(1.0))]);
    let camera = Camera::new().eye([0.0, 0.0, 4.0]).target([0.0; 3]).fov(2.0 * (0.25f32 / 64.0).atan().to_degrees());
    let settings = dark().size(64, 1).camera(camera).aperture(0.5);
    assert_eq!(traced(&scene, &settings, 256).soft_pixels(), 0);
    // Focused half way, the circle there is as wide as the lens.
    for (x, pixel) in traced(&scene, &settings.focus_distance(2.0), 4096).pixels.iter().enumerate() {
        let offset = ((x as f32 - 31.5) / 8.0).clamp(-1.0, 1.0);
        let segment = (offset.acos() - offset * (1.0 - offset * offset).sqrt()) / PI;
        assert!((pixel.w - segment).abs() < 0.01, "{pixel} at {x}, not {segment}");
    }
}

#[test]
fn a_plate_absorbs_over_its_real_depth_and_not_its_stated_thickness() {
    let tinted =
        solid_glass().set(Property::AttenuationColor, [0.25, 0.5, 1.0]).set(Property::AttenuationDistance, 1.0);
    let scene = scene_of(slab(tinted, 0.25, -0.25).into_iter().chain([(square_at([0.0, 0.0, -1.0], 1.0), unlit(1.0))]));
    // Each face passes 96%, and the light that both reflect tries again.
    let due = Vec3::new(0.25, 0.5, 1.0).powf(0.5).map(|kept| 0.96 * 0.96 * kept / (1.0 - (0.04 * kept).powi(2)));
    assert_near(traced(&scene, &pinpoint(dark(), Vec3::Z), 4096).rgb(0.0, 0.0), due, 0.005);
}

/// What a ray at 50° shows of a narrow stripe at `x` on the far side of a plate one unit deep.
fn stripe_through(glass: Material, x: f32) -> Vec3 {
    let stripe =
        placed_square(Mat4::from_translation(Vec3::new(x, 0.0, -1.001)) * Mat4::from_scale(Vec3::new(0.012, 1.0, 1.0)));
    let scene = scene_of(slab(glass, 0.0, -1.0).into_iter().chain([(stripe, unlit(1.0))]));
    traced(&scene, &pinpoint(dark(), turned(50.0)), 256).rgb(0.0, 0.0)
}

#[test]
fn glass_bends_light_by_snells_law_and_disperses_it() {
    let reach = |ior: f32| -(50f32.to_radians().sin() / ior).asin().tan();
    assert!(stripe_through(solid_glass(), reach(1.5)).min_element() > 0.85);
    assert!(stripe_through(solid_glass(), reach(1.4)).max_element() < 0.01);
    // A dispersion of 8 gives red an index of 1.4, and blue 1.6.
    let [red, blue] = [1.4, 1.6].map(|ior| stripe_through(solid_glass().set(Property::Dispersion, 8.0), reach(ior)));
    assert!(red.x > 0.8 && red.y + red.z < 0.02 && blue.z > 0.8 && blue.x + blue.y < 0.02, "{red} {blue}");
}

#[test]
fn masks_blends_and_lines_cover_their_share() {
    let masked = unlit(1.0).with_alpha_mode(AlphaMode::Mask).with_texture(Slot::Alpha, left_half());
    let blended = unlit(1.0).with_alpha_mode(AlphaMode::Blend).set(Property::Alpha, 0.25);
    let line = Mesh::lines(vec![[-1.0, 0.1, 0.0], [1.0, 0.1, 0.0]], vec![0, 1]).unwrap();
    for (part, due) in [((square(), masked), 0.5), ((square(), blended), 0.25), ((line, unlit(1.0)), 0.125)] {
        let mean = traced(&scene_of([part]), &dark().size(8, 8), 64).mean();
        assert!(mean.abs_diff_eq(Vec4::splat(due), 0.005), "{mean}, not {due}");
    }
}

#[test]
fn the_real_time_picture_is_near_the_traced_one() {
    let ((scene, settings), mut renderer) = (still_life(), new_renderer(Backend::Cpu));
    let settings = settings.size(64, 48);
    let truth = renderer.render(&scene, &settings.clone().path_trace(128)).unwrap();
    let [flat, standard, high] = [settings.clone().shadows(false), settings.clone(), settings.quality(Quality::High)]
        .map(|settings| mean_difference(&truth, &renderer.render(&scene, &settings).unwrap()));
    assert!(standard < 0.8 * flat && high < standard && high < 2.5, "{flat} {standard} {high}");
}

#[test]
fn progress_is_told_and_stylized_shading_is_refused() {
    let (scene, heard) = (scene_of([(square(), matte(1.0))]), Mutex::new(Vec::new()));
    let mut renderer = new_renderer(Backend::Cpu);
    renderer
        .render_with_progress(&scene, &dark().size(4, 4).path_trace(1), |share| heard.lock().unwrap().push(share))
        .unwrap();
    let heard = heard.into_inner().unwrap();
    assert!(heard.contains(&0.5) && heard.last() == Some(&1.0), "{heard:?}");
    let refusal = renderer.render(&scene, &dark().path_trace(1).shading(Shading::Stylized)).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::InvalidArgument);
}
