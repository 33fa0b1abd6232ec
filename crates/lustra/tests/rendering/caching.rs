//! These count resources, so each has a renderer of its own.

use crate::support::*;

fn created(renderer: &Renderer) -> [u64; 5] {
    let it = renderer.statistics();
    [
        it.pipelines_created(),
        it.bind_groups_created(),
        it.textures_created(),
        it.materials_uploaded(),
        it.meshes_uploaded(),
    ]
}

fn resident(renderer: &Renderer) -> [u64; 4] {
    let it = renderer.statistics();
    [it.resident_pipelines(), it.resident_textures(), it.resident_materials(), it.resident_meshes()]
}

fn numbered(number: usize) -> (Material, [u8; 4]) {
    let texel = [(number % 251) as u8, (number / 251 * 60) as u8, 200, 255];
    (unlit(1.0).with_texture(Slot::BaseColor, strip(&[texel])), texel)
}

#[track_caller]
fn assert_texel(seen: [u8; 4], due: [u8; 4]) {
    assert!((0..4).all(|channel| seen[channel].abs_diff(due[channel]) <= 1), "saw {seen:?}, not {due:?}");
}

#[test]
fn an_unchanged_frame_creates_nothing_and_an_edit_uploads_one_material() {
    let textured = || plastic(0.5, 0.5).with_texture(Slot::BaseColor, left_half());
    let glass = plastic(1.0, 0.2).set(Property::Transmission, 1.0);
    let mut scene = scene_of([
        (square(), textured()),
        (square_at([0.0, 0.0, 0.3], 0.5), textured()),
        (square_at([0.0, 0.0, 0.6], 0.2), glass),
    ]);
    let mut renderer = fresh_renderer();
    for (pipeline, roughness) in [(Pipeline::Forward, 0.3), (Pipeline::Deferred, 0.7)] {
        let settings =
            Settings::new().size(32, 32).indirect(false).sun([1.0, 1.0, 1.0]).ground(true).pipeline(pipeline);
        let first = Picture::of(&renderer.render(&scene, &settings).unwrap());
        let first_calls = renderer.statistics().draw_calls();
        assert!(created(&renderer)[0] > 0);
        assert_eq!(Picture::of(&renderer.render(&scene, &settings).unwrap()).distance(&first), 0.0);
        assert_eq!(created(&renderer), [0; 5]);
        assert!(
            pipeline == Pipeline::Deferred || renderer.statistics().draw_calls() < first_calls / 4,
            "shadow maps are kept"
        );

        let (id, material) = scene.materials().next().unwrap();
        scene.set_material(id, material.set(Property::Roughness, roughness)).unwrap();
        assert!(Picture::of(&renderer.render(&scene, &settings).unwrap()).distance(&first) > 0.003);
        assert_eq!(created(&renderer), [0, 1, 0, 1, 0]);
        assert_eq!(resident(&renderer)[1..], [2, 3, 3]);
    }
}

#[test]
fn a_material_without_a_mask_costs_no_upload_for_one() {
    let (mut renderer, diffuse) = (fresh_renderer(), strip(&[[255; 4]]));
    let plain = unlit(1.0).with_texture(Slot::BaseColor, diffuse);
    let masked = plain.clone().with_alpha_mode(AlphaMode::Mask).with_texture(Slot::Alpha, left_half());
    for (material, textures) in [(plain, 1), (masked, 2)] {
        renderer.render(&scene_of([(square(), material)]), &dark()).unwrap();
        assert_eq!(renderer.statistics().resident_textures(), textures);
    }
}

#[test]
fn a_thousand_textured_materials_each_keep_their_own_texture() {
    let cell = |i: usize| {
        square_at([(i % 32) as f32 / 16.0 - 31.0 / 32.0, 31.0 / 32.0 - (i / 32) as f32 / 16.0, 0.0], 1.0 / 32.0)
    };
    let scene = scene_of((0..1000).map(|i| (cell(i), numbered(i).0)));
    let mut renderer = fresh_renderer();
    let pixels = renderer.render(&scene, &dark().size(32, 32).tone_map(ToneMap::None)).unwrap().to_srgb8();
    (0..1000).for_each(|i| assert_texel(pixels[i], numbered(i).1));
    assert_eq!(resident(&renderer), [2, 1000, 1000, 1000], "a prepass and a pass");
}

#[test]
fn two_hundred_scenes_in_turn_leave_nothing_behind() {
    let (mut renderer, settings) = (fresh_renderer(), dark().size(4, 4).tone_map(ToneMap::None));
    for number in 0..200 {
        let (material, texel) = numbered(5 * number);
        assert_texel(renderer.render(&scene_of([(square(), material)]), &settings).unwrap().to_srgb8()[5], texel);
        assert_eq!(resident(&renderer), [2, 1, 1, 1]);
    }
}

#[test]
fn one_image_is_kept_apart_as_colour_and_as_data() {
    on_gpu_pipelines(|rig| {
        let grey = strip(&[[128, 128, 128, 255]]);
        let material = unlit(1.0)
            .with_alpha_mode(AlphaMode::Blend)
            .with_texture(Slot::BaseColor, grey.clone())
            .with_texture(Slot::Alpha, grey);
        assert_grey(rig.radiance(material, &dark()), 0.2159 * 0.502, 0.01);
    });
}

#[test]
fn scenes_and_renderers_can_move_between_threads() {
    let (scene, settings, mut renderer) = (scene_of([(square(), unlit(0.5))]), dark(), fresh_renderer());
    let image = std::thread::spawn(move || renderer.render(&scene, &settings)).join().unwrap().unwrap();
    assert_grey(Picture::of(&image).rgb(0.0, 0.0), 0.5, 0.005);
}

#[test]
fn nothing_of_a_frame_shows_in_the_next() {
    on_gpu_pipelines(|rig| {
        let settings = dark().size(32, 32).samples(4);
        rig.draw(&scene_of([(square(), unlit(1.0))]), &settings);
        // Its sides pass through the middles of pixels, so it covers 9 × 9 of them.
        let picture = rig.draw(&scene_of([(square_at([0.0; 3], 9.0 / 32.0), unlit(0.5))]), &settings);
        assert!(
            (picture.mean() * 1024.0 / 81.0).abs_diff_eq(Vec4::new(0.5, 0.5, 0.5, 1.0), 0.002),
            "{}",
            picture.mean()
        );
    });
}
