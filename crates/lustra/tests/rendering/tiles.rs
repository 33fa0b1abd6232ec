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
        let (lit, dim) = (whole.iter().filter(|it| it[0] > 0.8).count(), whole.iter().filter(|it| it[0] < 0.4).count());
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
