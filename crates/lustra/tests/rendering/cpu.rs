use crate::support::*;

/// A little of everything, under the studio and a spot light.
pub fn still_life() -> (Scene, Settings) {
    // Soft, since drivers differ in how they filter a sharp pattern.
    let stripes = Texture::new(64, 1, (0..64u8).map(|x| [120 + 4 * x.abs_diff(32).min(31); 4]).collect()).unwrap();
    let floor = placed_square(Mat4::from_rotation_x(-std::f32::consts::FRAC_PI_2));
    let glass = plastic([0.8, 1.0, 0.9], 0.2).set(Property::Transmission, 1.0).set(Property::Thickness, 0.3);
    let mut scene = scene_of([
        (floor, plastic(0.8, 0.6).with_texture(Slot::BaseColor, stripes)),
        (sphere([-0.5, 0.3, 0.0], 0.3), plastic([0.9, 0.6, 0.2], 0.3).set(Property::Metallic, 1.0)),
        (
            sphere([0.5, 0.3, -0.3], 0.3),
            plastic([0.7, 0.1, 0.1], 0.5).set(Property::Clearcoat, 1.0).set(Property::SheenColor, 0.3),
        ),
        (sphere([0.2, 0.15, 0.5], 0.15), glass),
        (
            square_at([0.0, 0.5, -0.8], 0.4),
            matte(0.5).with_alpha_mode(AlphaMode::Mask).with_texture(Slot::Alpha, left_half()),
        ),
    ]);
    scene
        .add_node(Node::new().at([-1.5, 2.0, 0.0]).facing([1.5, -2.0, 0.0]).light(Light::spot(12.0, 0.3, 0.6)))
        .unwrap();
    (scene, Settings::new().size(96, 72).ground(true).environment_intensity(0.5).indirect(false))
}

/// The mean difference of the 8-bit values, over a black background.
pub fn mean_difference(a: &Image, b: &Image) -> f32 {
    let values = |image: &Image| {
        image.to_srgb8().into_iter().flat_map(|[r, g, b, a]| [r, g, b].map(|c| f32::from(c) * f32::from(a) / 255.0))
    };
    values(a).zip(values(b)).map(|(a, b)| (a - b).abs()).sum::<f32>() / (3 * a.width() * a.height()) as f32
}

#[test]
fn the_bytes_are_the_same_whatever_the_threads() {
    let (scene, settings) = still_life();
    let settings = settings.size(48, 36);
    for settings in [
        settings.clone(),
        settings.clone().indirect(true),
        settings.clone().quality(Quality::High).samples(8),
        settings.path_trace(4).denoise(true),
    ] {
        let [one, three, again] = [1, 3, 3].map(|threads| {
            let mut renderer = Renderer::builder().backend(Backend::Cpu).threads(threads).build().unwrap();
            assert!(renderer.adapter().driver().starts_with(&format!("{threads} thread")));
            renderer.render(&scene, &settings).unwrap().to_linear()
        });
        assert!(one == three && three == again);
        assert!(one.iter().any(|pixel| pixel[0] > 0.2));
    }
}

#[test]
fn the_bytes_are_the_same_on_the_widest_simd_as_on_the_baseline() {
    let (scene, settings) = still_life();
    let mut renderers = [false, true]
        .map(|baseline| Renderer::builder().backend(Backend::Cpu).baseline_simd(baseline).build().unwrap());
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && !cfg!(target_feature = "avx2") {
        assert_ne!(renderers[0].adapter().driver(), renderers[1].adapter().driver());
    }
    let settings = settings.size(48, 36);
    for settings in [
        settings.clone(),
        settings.clone().indirect(true),
        settings.clone().quality(Quality::High),
        settings.path_trace(4).denoise(true),
    ] {
        let [widest, baseline] = renderers.each_mut().map(|it| it.render(&scene, &settings).unwrap().to_linear());
        assert!(widest == baseline && widest.iter().any(|pixel| pixel[0] > 0.2));
    }
}

#[test]
fn it_draws_the_picture_that_a_gpu_draws() {
    let (scene, settings) = still_life();
    let mut cpu = new_renderer(Backend::Cpu);
    once(|rig| {
        for shading in [Shading::Physical, Shading::Stylized] {
            for (shadows, tolerance) in [(false, 0.6), (true, 1.5)] {
                let settings = settings.clone().shading(shading).shadows(shadows);
                let (on_gpu, on_cpu) = (rig.image(&scene, &settings), cpu.render(&scene, &settings).unwrap());
                let difference = mean_difference(&on_gpu, &on_cpu);
                assert!(difference < tolerance, "{shading:?}, shadows {shadows}: {difference}");
                // A fault in one small object hardly moves the mean.
                let errors = Bitmap::from(&on_gpu).compare(&Bitmap::from(&on_cpu)).unwrap();
                let block = |at: usize| {
                    (0..64).map(|i| errors.errors()[(at / 12 * 8 + i / 8) * 96 + at % 12 * 8 + i % 8]).sum::<f32>()
                        / 64.0
                };
                let worst = (0..12 * 9).map(block).fold(0.0, f32::max);
                assert!(
                    worst < if shadows { 0.14 } else { 0.06 },
                    "{shading:?}, shadows {shadows}: a block differs by {worst}"
                );
            }
        }
    });
}

#[test]
fn a_custom_shader_is_a_clear_error() {
    let shader = Shader::v1("fn color(fragment: Fragment, surface: Surface) -> vec4f { return vec4f(1.0); }").unwrap();
    let scene = scene_of([(square(), Material::new("lava").with_shader(shader))]);
    let error = new_renderer(Backend::Cpu).render(&scene, &dark()).unwrap_err().to_string();
    assert!(error.contains("\"lava\" has a custom shader") && error.contains("GPU"), "{error}");
}

#[test]
fn a_decal_in_the_plane_of_its_wall_lies_on_top() {
    let tilt = Mat4::from_rotation_y(0.7) * Mat4::from_rotation_x(0.3);
    let scene = scene_of([
        (placed_square(tilt), unlit(0.0)),
        (placed_square(tilt * Mat4::from_scale(Vec3::splat(0.7))), unlit(1.0)),
    ]);
    let picture = Picture::of(&new_renderer(Backend::Cpu).render(&scene, &dark().size(64, 64)).unwrap());
    (0..100)
        .for_each(|i| assert_grey(picture.rgb((i % 10) as f32 * 0.06 - 0.3, (i / 10) as f32 * 0.06 - 0.3), 1.0, 0.0));
}

#[test]
fn triangles_that_are_cast_at_look_like_those_that_are_drawn() {
    let (mut scene, settings) = still_life();
    // From just over the floor, which so passes behind the camera.
    let settings = settings
        .ground(false)
        .shadows(false)
        .camera(Camera::new().eye([0.0, 0.1, 0.9]).target([0.0, 0.2, 0.0]).fov(90.0));
    let mut renderer = new_renderer(Backend::Cpu);
    let drawn = renderer.render(&scene, &settings).unwrap();
    // Twenty million triangles behind the camera.
    let crowd = (0..9000).map(|i| Instance::at([0.001 * i as f32 - 4.5, 0.5, 3.0])).collect();
    add(&mut scene, sphere([0.0; 3], 0.01), matte(0.5), Node::new().instances(crowd));
    let difference = mean_difference(&drawn, &renderer.render(&scene, &settings).unwrap());
    assert!(difference < 0.02 && Picture::of(&drawn).at(0.9, -0.99).w == 1.0, "{difference}");
}

#[test]
fn triangles_that_share_a_pixel_are_shaded_at_its_middle_but_a_seam_stays() {
    // A grey ramp over strips narrower than a pixel, whose last third jumps to white within a pixel.
    let strips = |from: f32, to: f32, grey: fn(f32) -> f32| {
        let places: Vec<[f32; 3]> =
            (0..82).map(|i| [from + (to - from) * (i / 2) as f32 / 40.0, 1.0 - 2.0 * (i % 2) as f32, 0.0]).collect();
        (places.iter().map(|it| Vec3::splat(grey(it[0])).extend(1.0).to_array()).collect::<Vec<_>>(), places)
    };
    let (left, right) = (strips(-1.0, 0.3125, |x| 0.25 + 0.25 * x), strips(0.3125, 1.0, |_| 1.0));
    let indices = (0..81).filter(|i| *i != 40).flat_map(|i| [0, 1, 3, 0, 3, 2].map(|corner| 2 * i + corner)).collect();
    let mesh =
        Mesh::triangles([left.1, right.1].concat(), indices).unwrap().normals(vec![[0.0, 0.0, 1.0]; 164]).unwrap();
    let scene = scene_of([(mesh.colors([left.0, right.0].concat()).unwrap(), unlit(1.0))]);
    let picture = Picture::of(&new_renderer(Backend::Cpu).render(&scene, &dark().size(16, 16).samples(4)).unwrap());
    for x in (0..10).map(|column| (column as f32 + 0.5) / 8.0 - 1.0) {
        assert_grey(picture.rgb(x, 0.3), 0.25 + 0.25 * x, 0.0);
    }
    assert_grey(picture.rgb(0.3125, 0.3), 0.5 * (0.32 + 1.0), 0.01);
}
