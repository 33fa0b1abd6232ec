//! Pictures that are larger than the device's textures.

use lustra::{Camera, Property, Settings};

use crate::support::*;

/// Just under and just over the 16384 pixels that most devices allow, and 24 pixels apart on either side.
const WHOLE: u32 = 16368;
const TILED: u32 = 16416;
const HEIGHT: u32 = 16;

#[test]
fn a_picture_in_tiles_is_the_one_that_would_be_drawn_whole() {
    // A row of balls on a wall, as long as the picture, so that every seam cuts through shapes and shadows.
    let balls = (-100..=100).map(|at| (sphere([at as f32 * 0.1, 0.0, 0.03], 0.045), plastic(0.8, 0.4)));
    let scene = scene_of(balls.chain([(square_at([0.0; 3], 10.0), matte(0.5))]));
    let camera = Camera::new().eye([0.0, 0.0, 20.0]).target([0.0; 3]).fov(0.05);
    let settings = Settings::new().camera(camera).sun([1.0, 0.0, 1.0]).samples(1).quality(lustra::Quality::Interactive);
    once(|rig| {
        let [whole, tiled] =
            [WHOLE, TILED].map(|width| rig.image(&scene, &settings.clone().size(width, HEIGHT)).to_linear());
        let mut columns = vec![0.0; WHOLE as usize];
        for (whole, tiled) in whole.chunks(WHOLE as usize).zip(tiled.chunks(TILED as usize)) {
            for (sum, (a, b)) in columns.iter_mut().zip(whole.iter().zip(&tiled[24..])) {
                *sum += (a[0] - b[0]).abs() / HEIGHT as f32;
            }
        }
        let (lit, dim) =
            (whole.iter().filter(|it| it[0] > 0.8).count(), whole.iter().filter(|it| it[0] < 0.55).count());
        assert!(lit > 1000 && dim > 1000, "{lit}, {dim}");
        // An edge that falls on the centre of a pixel may go either way, but a seam would be wider.
        let worst = columns.windows(2).map(|pair| pair[0].min(pair[1])).fold(0.0, f32::max);
        let mean = columns.iter().sum::<f32>() / WHOLE as f32;
        assert!(worst < 0.03 && mean < 0.002, "{worst}, {mean}");
        assert!(rig.renderer.diagnostics().is_empty());
    });
}

#[test]
fn glass_in_tiles_is_reported() {
    let scene = scene_of([(square(), plastic(1.0, 0.2).with(Property::Transmission, 1.0).unwrap())]);
    once(|rig| {
        // Beyond what any device allows.
        assert_eq!(rig.image(&scene, &dark().size(33_000, 1)).width(), 33_000);
        assert_eq!(rig.renderer.diagnostics()[0].code(), "tile-seams");
    });
}

#[test]
fn the_floors_shadow_has_no_seams() {
    let scene = scene_of([(
        placed_square(Mat4::from_rotation_x(1.0) * Mat4::from_scale(Vec3::new(20.0, 1.0, 1.0))),
        matte(0.5),
    )]);
    let camera = Camera::new().eye([0.0, 0.0, 9.0]).target([0.0, -0.54, 0.0]).fov(0.05);
    let settings = white_sky().camera(camera).ground(true).shadows(true).size(TILED, HEIGHT);
    once(|rig| {
        // The shadow is the same all along the model, and fades only at the ends of the picture.
        let picture = rig.draw(&scene, &settings);
        let alphas: Vec<f32> = (-700..=700).map(|x| picture.at(x as f32 / 1e3, 0.0).w).collect();
        assert!(alphas[700] > 0.1 && alphas.iter().all(|alpha| (alpha - alphas[700]).abs() < 0.05), "{}", alphas[700]);
    });
}

#[test]
fn auto_has_the_cpu_draw_what_a_gpu_could_not_draw_whole() {
    let plain = scene_of([(square(), matte(0.5))]);
    let mut renderer =
        Renderer::builder().backend(fresh_renderer().adapter().backend()).cpu_fallback(true).build().unwrap();
    let lit_by = |count: u32| {
        let mut scene = plain.clone();
        let at = Mat4::from_translation(Vec3::Z * 0.1).to_cols_array_2d();
        (0..count).for_each(|_| _ = scene.add_node(Node::new().light(Light::point(1.0)).transform(at)).unwrap());
        scene
    };
    let wide = matte(1.0).with_texture(Slot::BaseColor, Texture::new(33_000, 1, vec![[9; 4]; 33_000]).unwrap());
    let trials = [
        (scene_of([(square(), plastic(1.0, 0.2).set(Property::Transmission, 1.0))]), dark().size(33_000, 1)),
        (lit_by(2049), dark()),
        (lit_by(11), dark().shadows(true)),
        (scene_of([(square(), wide)]), dark()),
    ];
    for (scene, settings) in trials {
        renderer.render(&scene, &settings).unwrap();
        assert_eq!((renderer.last_adapter().backend(), renderer.diagnostics().len()), (Backend::Cpu, 0));
        renderer.render(&plain, &dark()).unwrap();
        assert_eq!(renderer.last_adapter().backend(), renderer.adapter().backend());
    }
}
