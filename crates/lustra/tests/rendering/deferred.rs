use crate::support::*;

fn fallbacks(rig: &Rig) -> Vec<(String, String)> {
    rig.renderer.statistics().forward_materials().map(|(name, reason)| (name.to_owned(), reason.to_owned())).collect()
}

/// Opaque materials across all that the G-buffer holds.
fn assortment() -> Scene {
    let material = |i: usize| {
        let share = |salt: usize| ((i * 7 + salt * 13) as f32 * 0.618_034).fract();
        let material = plastic([share(0), share(1), share(2)], 0.25 + 0.75 * share(3))
            .set(Property::Metallic, [0.0, 0.0, 0.5, 1.0][i % 4]);
        let material = material
            .set(Property::Ior, [1.5, 0.0, 1.0, 1.33, 2.42][i % 5])
            .set(Property::SpecularWeight, [1.0, 0.0, share(4)][i % 3]);
        material
            .set(Property::SpecularTint, [5.0 * share(5), share(6), 1.0])
            .set(Property::Emissive, [0.0, 0.0, (i % 2) as f32 * share(7)])
            .with_unlit(i == 7)
    };
    scene_of(
        (0..16).map(|i| (sphere([(i % 4) as f32 * 0.5 - 0.75, (i / 4) as f32 * 0.5 - 0.75, 0.0], 0.27), material(i))),
    )
}

#[test]
fn deferred_draws_the_same_picture_as_forward_with_nothing_falling_back() {
    let scene = assortment();
    on_each_gpu(|rig| {
        for (shading, samples) in [(Shading::Physical, 1), (Shading::Physical, 4), (Shading::Stylized, 4)] {
            let settings = Settings::new()
                .size(96, 96)
                .sun([0.3, 0.5, 1.0])
                .shading(shading)
                .samples(samples)
                .quality(Quality::Interactive);
            let [forward, deferred] = [Pipeline::Forward, Pipeline::Deferred].map(|pipeline| {
                rig.pipeline = pipeline;
                rig.image(&scene, &settings).to_srgb8()
            });
            assert_eq!(fallbacks(rig), []);
            let apart = |steps: u8| {
                forward.iter().zip(&deferred).filter(|(a, b)| (0..4).any(|c| a[c].abs_diff(b[c]) > steps)).count()
            };
            assert!(
                apart(1) < 40 && apart(12) == 0,
                "{shading:?} with {samples} samples: {} and {} pixels",
                apart(1),
                apart(12)
            );
        }
    });
}

#[test]
fn what_the_buffer_cannot_hold_is_drawn_forward_in_the_same_frame_and_named() {
    let named = |name: &str| Material::new(name).with_unlit(name != "coated");
    let materials = [
        named("plain"),
        named("veil").with_alpha_mode(AlphaMode::Blend),
        named("coated").set(Property::Clearcoat, 1.0),
        named("bright").set(Property::BaseColor, 3.0),
    ];
    let scene = scene_of(
        (0..).zip(materials).map(|(i, material)| (square_at([i as f32 * 0.5 - 0.75, 0.0, 0.0], 0.2), material)),
    );
    on_each_gpu(|rig| {
        rig.pipeline = Pipeline::Deferred;
        let picture = rig.draw(&scene, &white_sky());
        [(-0.75, 1.0), (-0.25, 1.0), (0.25, 1.0), (0.75, 3.0)]
            .into_iter()
            .for_each(|(x, due)| assert_grey(picture.rgb(x, 0.0), due, 0.01));
        let (names, reasons): (Vec<_>, Vec<_>) = fallbacks(rig).into_iter().unzip();
        assert_eq!(names, ["veil", "coated", "bright"]);
        assert_eq!(reasons[..2], ["alpha blending", "clearcoat"]);
    });
}

#[test]
fn edges_are_anti_aliased_outside_and_between_materials() {
    let slanted = || placed_square(Mat4::from_rotation_z(0.1) * Mat4::from_scale(Vec3::splat(0.6)));
    on_gpu_pipelines(|rig| {
        let alone = scene_of([(slanted(), unlit(1.0))]);
        assert_eq!(rig.draw(&alone, &dark()).soft_pixels(), 0);
        for samples in [4, 16] {
            let picture = rig.draw(&alone, &dark().samples(samples));
            assert!(
                picture.soft_pixels() > 40 && (picture.mean().w - 0.36).abs() < 0.003,
                "{} with {samples}",
                picture.mean()
            );
            let levels: std::collections::BTreeSet<_> =
                picture.pixels.iter().map(|pixel| (pixel.w * 64.0).round() as u32).collect();
            assert!(levels.len() as u32 > samples.min(10), "{levels:?}");
            let on_black = rig.draw(
                &scene_of([(square_at([0.0, 0.0, -0.01], 2.0), unlit(0.0)), (slanted(), unlit(1.0))]),
                &dark().samples(samples),
            );
            assert!(on_black.pixels.iter().zip(&picture.pixels).all(|(a, b)| (a.x - b.w).abs() < 0.01));
        }
    });
}

#[test]
fn compute_shaders_give_the_picture_of_fragment_shaders() {
    let ((scene, settings), backend) = (crate::cpu::still_life(), fresh_renderer().adapter().backend());
    let mut without_compute = Renderer::builder().backend(backend).webgl2_limits(true).build().unwrap();
    once(|rig| {
        let settings = settings.clone().size(50, 35).quality(Quality::High).pipeline(Pipeline::Deferred);
        let [a, b] = [&mut *rig.renderer, &mut without_compute].map(|it| it.render(&scene, &settings).unwrap());
        // Of the devices that these tests run on, those on Vulkan compute.
        assert_eq!(rig.renderer.statistics().compute_dispatches() > 0, backend == Backend::Vulkan);
        assert_eq!(without_compute.statistics().compute_dispatches(), 0);
        let difference = crate::cpu::mean_difference(&a, &b);
        assert!(difference < 0.05, "{difference}");
    });
}

#[test]
fn compute_shaders_rasterise_and_shade_the_forward_picture() {
    let mut scene = assortment();
    // A textured floor that reaches behind the camera, and instances too small for a pixel.
    let material = scene
        .add_material(plastic([0.7, 0.7, 0.7], 0.6).with_texture(Slot::BaseColor, left_half().filter(Filter::Nearest)));
    let floor = Mat4::from_translation(Vec3::NEG_Y) * Mat4::from_rotation_x(-1.5) * Mat4::from_scale(Vec3::splat(9.0));
    let (floor, speck) = (
        scene.add_mesh(placed_square(floor), material).unwrap(),
        scene.add_mesh(sphere([0.0; 3], 0.02), material).unwrap(),
    );
    let specks = (0..40).map(|i| Instance::at([i as f32 * 0.05 - 1.0, 1.1, 0.2])).collect();
    [Node::new().mesh(floor), Node::new().mesh(speck).instances(specks)]
        .into_iter()
        .for_each(|node| _ = scene.add_node(node).unwrap());
    let near = Settings::new().size(90, 70).indirect(false).camera(Camera::new().eye([0.5, 0.4, 4.0]).target([0.0; 3]));
    once(|rig| {
        for (scene, settings) in [
            (&scene, near.clone().sun([0.3, 0.5, 1.0])),
            (&scene, near.clone().samples(1).shading(Shading::Stylized)),
            (&assortment(), Settings::new().size(70, 90).ground(true).samples(8).quality(Quality::Interactive)),
        ] {
            let mut draw = |pipeline| rig.renderer.render(scene, &settings.clone().pipeline(pipeline)).unwrap();
            let (forward, computed) = (draw(Pipeline::Forward), draw(Pipeline::Visibility));
            let difference = crate::cpu::mean_difference(&forward, &computed);
            assert!(difference < 1.0, "{difference} with {} samples", settings.get_samples());
            assert!(
                Picture::of(&forward)
                    .pixels
                    .iter()
                    .zip(Picture::of(&computed).pixels)
                    .filter(|(a, b)| (a.w - b.w).abs() > 0.2)
                    .count()
                    < 30
            );
        }
        let settings = near.clone().shadows(false).pipeline(Pipeline::Visibility);
        rig.renderer.render(&scene, &settings).unwrap();
        assert_eq!(rig.renderer.statistics().draw_calls() == 0, rig.renderer.adapter().backend() == Backend::Vulkan);
    });
}
