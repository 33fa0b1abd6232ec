use std::f32::consts::{FRAC_PI_2, PI};

use crate::support::*;

/// A wall at z = 0 and a card over x from −0.9 to −0.3 at z = 0.6, lit at 45° from the left and all scaled.
fn carded_wall(card: Material, light: Light, scale: f32) -> (Scene, Settings) {
    let mut scene = scene_of([
        (square_at([0.0; 3], scale), matte(1.0)),
        (square_at([-0.6 * scale, 0.0, 0.6 * scale], 0.3 * scale), card),
    ]);
    scene.add_node(Node::new().facing([1.0, 0.0, -1.0]).at([-6.0 * scale, 0.0, 6.0 * scale]).light(light)).unwrap();
    (scene, dark().shadows(true).camera(camera_from(Vec3::Z * scale)))
}

/// The share of light that each pixel keeps when shadows are turned on.
fn kept(rig: &mut Rig, scene: &Scene, settings: &Settings) -> Picture {
    let (with, without) =
        (rig.draw(scene, &settings.clone().shadows(true)), rig.draw(scene, &settings.clone().shadows(false)));
    Picture {
        width: with.width,
        pixels: with.pixels.iter().zip(&without.pixels).map(|(a, b)| (*a + 1e-6) / (*b + 1e-6)).collect(),
    }
}

#[test]
fn every_kind_of_light_casts_a_shadow_without_acne_at_any_scale() {
    everywhere(|rig| {
        for scale in [1e-3, 1.0, 1e4] {
            let candela = 72.0 * scale * scale;
            for light in [Light::directional(1.0), Light::point(candela), Light::spot(candela, 0.3, 0.4)] {
                let (scene, settings) = carded_wall(matte(1.0), light, scale);
                let kept = kept(rig, &scene, &settings.quality(Quality::Interactive));
                assert_grey(kept.rgb(0.0, 0.0), 0.0, 0.0);
                (0..20).for_each(|step| assert_grey(kept.rgb(step as f32 / 10.5 - 0.95, 0.7), 1.0, 0.002));
                assert_grey(kept.rgb(-0.6, 0.0), 1.0, 0.002);
            }
        }
    });
}

#[test]
fn a_point_light_inside_the_scene_casts_in_every_direction() {
    let around = [[0.5, 0.0], [-0.5, 0.0], [0.0, 0.5], [0.0, -0.5]];
    let mut scene = scene_of(
        around.map(|[x, y]| (sphere([x, y, 0.15], 0.05), matte(1.0))).into_iter().chain([(square(), matte(1.0))]),
    );
    scene.add_node(Node::new().at([0.0, 0.0, 0.4]).light(Light::point(1.0))).unwrap();
    on_each_backend(|rig| {
        let kept = kept(rig, &scene, &dark().size(65, 65).quality(Quality::Interactive));
        around.into_iter().for_each(|[x, y]| assert_grey(kept.rgb(1.6 * x, 1.6 * y), 0.0, 0.0));
        (0..16).for_each(|step| assert_grey(kept.rgb(step as f32 / 8.5 - 0.9, step as f32 / 8.5 - 0.9), 1.0, 0.002));
    });
}

#[test]
fn a_glowing_bulb_lets_out_the_light_inside_it_and_a_dark_one_does_not() {
    on_each_backend(|rig| {
        for (emission, due) in [(1.0, 1.0), (0.0, 0.0)] {
            let bulb = matte(1.0).set(Property::Emissive, emission);
            let mut scene = scene_of([(square(), matte(1.0)), (sphere([-0.6, 0.0, 0.5], 0.1), bulb)]);
            scene.add_node(Node::new().at([-0.6, 0.0, 0.5]).light(Light::point(1.0))).unwrap();
            assert_grey(kept(rig, &scene, &dark().quality(Quality::Interactive)).rgb(0.0, 0.0), due, 0.002);
        }
    });
}

#[test]
fn a_shadow_starts_at_the_foot_of_what_casts_it() {
    let fin = placed_square(
        Mat4::from_translation(Vec3::Z * 0.5) * Mat4::from_rotation_y(FRAC_PI_2) * Mat4::from_scale(Vec3::splat(0.5)),
    );
    let scene = scene_of([(square(), matte(1.0)), (fin, matte(1.0))]);
    on_each_backend(|rig| {
        let kept = kept(rig, &scene, &sunlit(turned(-45.0)).size(200, 200));
        assert!(
            kept.rgb(0.006, 0.0).x < 0.15 && kept.rgb(-0.006, 0.0).x > 0.85,
            "{} {}",
            kept.rgb(0.006, 0.0),
            kept.rgb(-0.006, 0.0)
        );
    });
}

#[test]
fn a_small_thing_on_a_vast_floor_keeps_its_shadow() {
    let scene = scene_of([(square_at([0.0; 3], 2000.0), matte(1.0)), (square_at([-0.6, 0.0, 0.6], 0.3), matte(1.0))]);
    on_each_backend(|rig| {
        let camera = Camera::new().eye([0.0, -3.0, 0.7]).target([0.0; 3]).fov(40.0);
        assert!(kept(rig, &scene, &sunlit(turned(-45.0)).up(Axis::Z).camera(camera)).middle().x < 0.05);
    });
}

#[test]
fn shadows_honour_alpha() {
    on_each_backend(|rig| {
        let (scene, settings) = carded_wall(
            matte(1.0).with_alpha_mode(AlphaMode::Mask).with_texture(Slot::Alpha, left_half()),
            Light::directional(1.0),
            1.0,
        );
        let masked = kept(rig, &scene, &settings);
        assert_grey(masked.rgb(-0.15, 0.0), 0.0, 0.0);
        assert_grey(masked.rgb(0.15, 0.0), 1.0, 0.002);
        let (scene, settings) = carded_wall(
            matte(1.0).with_alpha_mode(AlphaMode::Blend).set(Property::Alpha, 0.25),
            Light::directional(1.0),
            1.0,
        );
        assert_grey(kept(rig, &scene, &settings).rgb(0.0, 0.0), 0.75, 0.02);
    });
}

/// The share of a point's cosine lobe that a ball blocks, where all of it is above the horizon.
pub fn blocked_by_ball(offset: Vec3, radius: f32) -> f32 {
    offset.normalize().z * radius * radius / offset.length_squared()
}

#[test]
fn the_model_occludes_the_environment_as_the_integral_says() {
    // A dark floor and a black ball leave no light to bounce.
    let scene = scene_of([(square(), matte(0.02)), (sphere([-0.3, 0.0, 0.45], 0.4), matte(0.0))]);
    everywhere(|rig| {
        for (quality, tolerance) in [(Quality::Interactive, 0.12), (Quality::Standard, 0.05), (Quality::High, 0.03)] {
            let kept = kept(rig, &scene, &white_sky().size(96, 96).quality(quality));
            for x in [0.2, 0.45, 0.8] {
                let (seen, due) = (kept.rgb(x, 0.0).x, 1.0 - blocked_by_ball(Vec3::new(x + 0.3, 0.0, 0.45), 0.4));
                assert!((seen - due).abs() < tolerance, "{quality:?} keeps {seen}, not {due}, at {x}");
            }
        }
    });
}

#[test]
fn a_closed_mesh_that_is_inside_out_lets_in_the_light_if_the_camera_looks_in() {
    // A negative radius keeps the normals, and turns the faces inwards.
    let hull = |radius: f32| (sphere([0.0; 3], -radius), unlit(0.0));
    let [outlined, indoors] = [2.0, 6.0].map(|radius| scene_of([(square(), matte(0.5)), hull(radius)]));
    let settings = white_sky().sun([0.0, 0.0, 1.0]).sun_intensity(1.0).shadows(true);
    let check = |rig: &mut Rig, settings: &Settings| {
        assert_grey(rig.draw(&outlined, settings).rgb(0.0, 0.0), 0.5 + 0.5 / PI, 0.03);
        assert!(rig.draw(&indoors, settings).middle().x < 0.01);
    };
    everywhere(|rig| check(rig, &settings));
    on_each_tracer(|rig| check(rig, &settings.clone().path_trace(64)));
    on_cpu(|rig| check(rig, &settings.clone().indirect(true)));
}

#[test]
fn a_convex_model_does_not_occlude_itself_and_a_white_one_stays_white() {
    on_each_backend(|rig| {
        let alone = kept(rig, &scene_of([(sphere([0.0; 3], 0.9), matte(0.1))]), &white_sky().size(64, 64));
        assert!(alone.pixels.iter().all(|pixel| pixel.x > 0.98));
        let white = scene_of([(square(), matte(1.0)), (sphere([0.0, 0.0, 0.4], 0.4), matte(1.0))]);
        rig.draw(&white, &white_sky().shadows(true))
            .pixels
            .iter()
            .for_each(|pixel| assert_grey(pixel.truncate(), 1.0, 0.02));
    });
}

#[test]
fn a_mirror_loses_the_environment_behind_a_blocker_that_the_camera_cannot_see() {
    let mirror = plastic(0.2, 0.1).set(Property::Metallic, 1.0);
    let scene = scene_of([(square(), mirror), (sphere((turned(-50.0) * 2.0).into(), 0.9), matte(0.0))]);
    on_each_backend(|rig| {
        assert!(kept(rig, &scene, &white_sky().camera(camera_from(turned(50.0)))).middle().x < 0.35);
        assert!(kept(rig, &scene, &white_sky().camera(camera_from(Vec3::new(0.0, 0.77, 0.64)))).middle().x > 0.9);
    });
}

#[test]
fn a_sun_in_the_environment_casts_a_shadow() {
    let sunny = sky_of(256, |direction| Vec3::splat(if direction.dot(turned(-45.0)) > 0.999 { 1000.0 } else { 0.0 }));
    let scene = scene_of([(square(), matte(0.1)), (square_at([-0.6, 0.0, 0.6], 0.3), matte(0.1))]);
    on_each_backend(|rig| {
        let kept = kept(rig, &scene, &dark().size(64, 64).environment(sunny.clone()));
        assert!(kept.middle().x < 0.05 && kept.rgb(0.6, 0.0).x > 0.97, "{} {}", kept.middle(), kept.rgb(0.6, 0.0));
    });
}

#[test]
fn stylized_shadows_take_the_ambient_term_and_the_lit_half_of_the_wrap() {
    let scene = scene_of([(square(), matte(1.0)), (square_at([-0.6, 0.0, 0.6], 0.3), matte(1.0))]);
    everywhere(|rig| {
        let settings = sunlit(turned(-45.0)).shading(Shading::Stylized).shadows(true);
        assert_grey(encoded(rig.draw(&scene, &settings.clone().ambient(0.0)).rgb(0.0, 0.0)), 0.25, 0.01);
        let ambient = encoded(rig.draw(&scene, &settings.sun_intensity(0.0).ambient(1.0)).rgb(-0.2, 0.0)).x;
        assert!((0.75..0.95).contains(&ambient), "{ambient}");
    });
}

#[test]
fn the_ground_is_a_soft_black_shadow_on_a_transparent_background() {
    let scene = scene_of([(sphere([0.0; 3], 0.4), matte(1.0))]);
    everywhere(|rig| {
        let settings = white_sky().size(64, 64).shadows(true).camera(camera_from(Vec3::new(0.0, 0.5, 0.866)));
        let picture = rig.draw(&scene, &settings.clone().ground(true));
        let alphas = [-0.45, -0.55, -0.7, -0.97].map(|y| picture.at(0.0, y).w);
        assert!(alphas[0] > 0.12 && alphas.is_sorted_by(|a, b| a >= b) && alphas[3] < 0.01, "{alphas:?}");
        assert_eq!(picture.rgb(0.0, -0.45), Vec3::ZERO);
        assert_eq!(rig.draw(&scene, &settings).at(0.0, -0.45).w, 0.0);
    });
}

#[test]
fn lights_past_the_shadow_maps_still_shine_and_are_reported() {
    let mut scene = scene_of([(square(), matte(1.0))]);
    (0..12).for_each(|_| _ = scene.add_node(Node::new().at([0.0, 0.0, 0.5]).light(Light::point(0.1))).unwrap());
    once(|rig| {
        assert_grey(
            rig.draw(&scene, &dark().shadows(true).quality(Quality::Interactive)).rgb(0.0, 0.0),
            4.8 / PI,
            0.005,
        );
        assert_eq!(rig.renderer.diagnostics()[0].code(), "too-many-shadows");
    });
}

#[test]
fn a_gpus_floor_shadow_is_the_cpus_at_the_lowest_quality_and_under_a_long_thin_model() {
    let rod = Mat4::from_scale(Vec3::new(60.0, 1.0, 1.0)).to_cols_array_2d();
    for transform in [Mat4::IDENTITY.to_cols_array_2d(), rod] {
        let mut scene = Scene::new();
        add(&mut scene, sphere([0.0; 3], 0.1), unlit(1.0), Node::new().transform(transform));
        let camera = Camera::new().eye([0.0, 0.6, 1.2]).target([0.0, -0.1, 0.0]);
        let settings = white_sky().size(96, 96).camera(camera).shadows(true).ground(true);
        let due = Picture::of(&new_renderer(Backend::Cpu).render(&scene, &settings).unwrap());
        once(|rig| {
            let seen = rig.draw(&scene, &settings.clone().quality(Quality::Interactive));
            let floor = || seen.pixels.iter().zip(&due.pixels).filter(|(seen, due)| seen.x + due.x == 0.0);
            let (error, shadow) =
                floor().fold((0.0, 0.0), |(error, all), (a, b)| (error + (a.w - b.w).abs(), all + b.w));
            assert!(shadow > 10.0 && error < 0.3 * shadow, "{error} of {shadow}");
        });
    }
}
