//! Finished stills: denoising, progress, stopping, and the GPU's tracer beside the CPU's.

use crate::cpu::{mean_difference, still_life};
use crate::paths::{solid_glass, traced};
use crate::support::*;

#[test]
fn denoising_comes_nearer_to_the_truth_than_twice_the_samples() {
    let ((scene, settings), mut renderer) = (still_life(), new_renderer(Backend::Cpu));
    let mut draw = |paths, denoise| {
        renderer.render(&scene, &settings.clone().path_trace(paths).denoise(denoise).clamp(32.0)).unwrap()
    };
    let truth = draw(256, false);
    let [noisy, denoised] = [draw(8, false), draw(4, true)].map(|image| mean_difference(&truth, &image));
    assert!(denoised < noisy, "{denoised} against {noisy}");
}

#[test]
fn an_outline_on_a_transparent_background_gets_no_fringe() {
    let scene = scene_of([(sphere([0.0; 3], 0.8), matte([0.8, 0.4, 0.1]))]);
    let [noisy, denoised] = [false, true].map(|denoise| traced(&scene, &white_sky().size(48, 48).denoise(denoise), 16));
    assert!(denoised.soft_pixels() > 50);
    for (noisy, pixel) in noisy.pixels.iter().zip(&denoised.pixels) {
        assert_eq!(pixel.w, noisy.w);
        // A convex thing under a white sky has just its own colour.
        assert_near(pixel.truncate(), Vec3::new(0.8, 0.4, 0.1) * pixel.w, 0.06);
    }
}

#[test]
fn the_shadow_on_the_floor_and_a_see_through_surface_lose_their_grain_too() {
    let veil = unlit(1.0).with_alpha_mode(AlphaMode::Blend).set(Property::Alpha, 0.4);
    let veils = scene_of([0.0, 0.1].map(|z| (square_at([0.0, 0.0, z], 0.8), veil.clone())));
    for (scene, settings) in
        [(veils, dark()), (scene_of([(sphere([0.0; 3], 1.0), matte(0.5))]), Settings::new().ground(true))]
    {
        let draw = |paths, denoise| traced(&scene, &settings.clone().size(64, 64).denoise(denoise), paths).pixels;
        let truth = draw(512, false);
        let error = |pixels: Vec<Vec4>| pixels.iter().zip(&truth).map(|(a, b)| (a.w - b.w).abs()).sum::<f32>();
        let (noisy, denoised) = (error(draw(8, false)), error(draw(8, true)));
        assert!(denoised < 0.6 * noisy, "{denoised} against {noisy}");
    }
}

#[test]
fn samples_that_are_added_in_steps_give_the_same_picture() {
    let (scene, settings) = still_life();
    let (settings, mut renderer) = (settings.size(24, 18).denoise(true), new_renderer(Backend::Cpu));
    let mut trace = renderer.path_trace(&scene, &settings).unwrap();
    assert_eq!(trace.image().unwrap_err().kind(), ErrorKind::InvalidArgument);
    for count in [1, 0, 4, 2] {
        trace.add_samples(count).unwrap();
        let whole = renderer.render(&scene, &settings.clone().path_trace(trace.samples())).unwrap();
        assert!(trace.image().unwrap().to_linear() == whole.to_linear());
    }
    assert!(trace.add_samples(65_530).is_err() && trace.samples() == 7);
    let reseeded = renderer.render(&scene, &settings.path_trace(7).seed(1)).unwrap();
    let seen = std::thread::spawn(move || trace.image().unwrap()).join().unwrap();
    assert!(reseeded.to_linear() != seen.to_linear() && mean_difference(&reseeded, &seen) < 4.0);
}

#[test]
fn it_stops_at_a_noise_level_at_a_time_limit_and_when_it_is_cancelled() {
    let ((scene, settings), mut renderer) = (still_life(), new_renderer(Backend::Cpu));
    // The spot light throws caustics through the rough glass, so rare that the samples so far cannot tell of them.
    let settings = settings.size(32, 24).file_lights(false).clamp(8.0).tone_map(ToneMap::None);
    let level = |pixel: &Vec4| encoded(Vec3::splat(pixel.truncate().dot(Vec3::new(0.2126, 0.7152, 0.0722)).min(1.0))).x;
    let truth = traced(&scene, &settings.clone().seed(1), 4096).pixels;
    for wanted in [0.02, 0.006] {
        let seen =
            Picture::of(&renderer.render(&scene, &settings.clone().path_trace(65_536).noise_level(wanted)).unwrap());
        let pairs = || seen.pixels.iter().zip(&truth).filter(|(seen, _)| seen.w > 0.0);
        let squares = pairs().map(|(a, b)| (level(a) - level(b)).powi(2) + (a.w - b.w).powi(2));
        let noise = (squares.sum::<f32>() / pairs().count() as f32).sqrt();
        assert!(
            (0.3 * wanted..1.2 * wanted).contains(&noise),
            "{noise} with {:?}",
            renderer.statistics().path_samples()
        );
    }
    renderer.render(&scene, &settings.clone().path_trace(65_536).time_limit(1e-6)).unwrap();
    assert_eq!(renderer.statistics().path_samples(), 1);
    renderer.render(&scene, &settings.clone().path_trace(5).time_limit(1e6)).unwrap();
    assert_eq!(renderer.statistics().path_samples(), 5);

    let cancellation = Cancellation::new();
    renderer.set_cancellation(&cancellation);
    let stopped = renderer.render_with_progress(&scene, &settings.path_trace(65_536), |_| cancellation.cancel());
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn a_moved_thing_gives_the_bytes_that_a_new_renderer_gives() {
    let (mut scene, settings) = still_life();
    let (settings, mut renderer) = (settings.size(24, 18).path_trace(4), new_renderer(Backend::Cpu));
    let node = add(&mut scene, sphere([0.0, 0.6, 0.0], 0.2), solid_glass(), Node::new());
    let before = renderer.render(&scene, &settings).unwrap().to_linear();
    scene.set_transform(node, Mat4::from_translation(Vec3::X * 0.3).to_cols_array_2d()).unwrap();
    let after = renderer.render(&scene, &settings).unwrap().to_linear();
    assert!(after != before && after == new_renderer(Backend::Cpu).render(&scene, &settings).unwrap().to_linear());
}

/// The still life, with the lobes, textures, lights and instances that it lacks.
fn crowded_life() -> (Scene, Settings) {
    let (mut scene, settings) = still_life();
    let bumps =
        Texture::new(2, 2, vec![[90, 128, 240, 255], [160, 128, 240, 255], [128, 90, 240, 255], [128, 160, 240, 255]])
            .unwrap();
    let materials = [
        plastic(0.9, 0.3).set(Property::Metallic, 1.0).set(Property::Anisotropy, 0.8).set(Property::Iridescence, 1.0),
        matte(0.8).set(Property::DiffuseTransmission, 0.5).with_double_sided(true),
        plastic([0.9, 0.9, 0.5], 0.0).set(Property::Transmission, 1.0),
        solid_glass()
            .set(Property::Dispersion, 5.0)
            .set(Property::AttenuationColor, [0.5, 0.8, 1.0])
            .set(Property::AttenuationDistance, 0.2),
        matte(0.2).set(Property::Emissive, [9.0, 6.0, 2.0]).with_texture(Slot::Emissive, left_half()),
        plastic([0.2, 0.4, 0.9], 0.3).with_alpha_mode(AlphaMode::Blend).set(Property::Alpha, 0.6),
        plastic(0.7, 0.3).with_texture(Slot::Normal, bumps.wrap(Wrap::Mirror, Wrap::Clamp)),
    ];
    for (index, material) in materials.into_iter().enumerate() {
        let x = 0.27 * index as f32 - 0.8;
        add(&mut scene, sphere([x, 0.13, 0.85], 0.12), material, Node::new());
        for z in [-0.5, 0.5] {
            scene.add_node(Node::new().at([x, 0.9, z]).light(Light::point(0.1))).unwrap();
        }
    }
    // So many that they share one tree, every other one mirrored.
    let bead = |index: i32| {
        let place = Vec3::new(0.012 * index as f32 - 0.8, 0.75 + 0.05 * (index % 3) as f32, -0.4);
        Instance::new(
            (Mat4::from_translation(place) * Mat4::from_scale(Vec3::new(0.05 - 0.1 * (index % 2) as f32, 0.03, 0.05)))
                .to_cols_array_2d(),
        )
    };
    add(&mut scene, sphere([0.0; 3], 1.0), matte([0.2, 0.7, 0.3]), Node::new().instances((0..130).map(bead).collect()));
    (scene, settings.size(64, 48).aperture(0.05))
}

#[test]
#[cfg(target_os = "linux")]
fn a_gpu_traces_and_denoises_what_the_cpu_does() {
    let ((scene, settings), mut pictures) = (crowded_life(), Vec::new());
    on_each_tracer(|rig| pictures.push(rig.image(&scene, &settings.clone().path_trace(16).denoise(true))));
    // Both follow the same paths but for rounding, so even their noise is the same.
    let errors = Bitmap::from(&pictures[0]).compare(&Bitmap::from(&pictures[1])).unwrap();
    let (worst, mean) =
        (errors.errors().iter().copied().fold(0.0, f32::max), mean_difference(&pictures[0], &pictures[1]));
    assert!(mean < 0.2 && worst < 0.15, "{mean}, and {worst} at the worst");
}

#[test]
#[cfg(target_os = "linux")]
fn what_a_gpu_cannot_trace_the_cpu_does_with_a_note() {
    let line = Mesh::lines(vec![[-1.0, 0.1, 0.0], [1.0, 0.1, 0.0]], vec![0, 1]).unwrap();
    // More than the 128 MiB that Mesa's software driver has in one buffer.
    let mut crowd = Scene::new();
    add(
        &mut crowd,
        square(),
        unlit(1.0),
        Node::new().instances(
            (0..600_000)
                .map(|index| Instance::new(Mat4::from_translation(Vec3::X * 3.0 * index as f32).to_cols_array_2d()))
                .collect(),
        ),
    );
    let settings = dark().size(4, 4).path_trace(1);
    let cases = [
        (Backend::Gl, scene_of([(square(), unlit(1.0))]), "only Vulkan"),
        (Backend::Vulkan, scene_of([(line, unlit(1.0))]), "lines"),
        (Backend::Vulkan, crowd, "this device allows"),
    ];
    for (backend, scene, cause) in cases {
        let mut renderer = new_renderer(backend);
        if !renderer.adapter().is_software() {
            continue;
        }
        assert!(!renderer.render(&scene, &settings).unwrap().is_blank());
        let notes = renderer.diagnostics();
        assert_eq!((renderer.last_adapter().backend(), notes[0].code()), (Backend::Cpu, "traced-on-cpu"));
        assert!(notes[0].to_string().contains(cause), "{}", notes[0]);
    }
}
