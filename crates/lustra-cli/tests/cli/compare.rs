use image::{Rgb, RgbImage, Rgba, RgbaImage};
use serde_json::json;

use crate::support::*;

fn with_patterns() -> Folder {
    let folder = Folder::new();
    let save = |name: &str, color: fn(u32, u32) -> [u32; 3]| {
        let picture = RgbImage::from_fn(64, 48, |x, y| Rgb(color(x, y).map(|level| level as u8)));
        picture.save(folder.path().join(name)).unwrap();
    };
    save("ramp.png", |x, y| [4 * x, 5 * y, 128]);
    save("tinted.png", |x, y| [4 * x, 5 * y, 150]);
    save("grain.png", |x, y| [4 * x, 5 * y, x * y * 37 % 256]);
    save("checks.png", |x, y| [255 * ((x / 8 + y / 8) % 2); 3]);
    save("shifted.png", |x, y| [255 * (((x + 1) / 8 + y / 8) % 2); 3]);
    folder
}

fn error(folder: &Folder, arguments: &str) -> (i32, f32) {
    let (status, stdout, stderr) = folder.run(&format!("compare {arguments}"));
    (status, stdout.trim().parse().expect(&stderr))
}

#[test]
fn the_error_is_that_of_the_reference_implementation() {
    // From NVIDIA's flip-evaluator 1.7.
    let pairs = [
        ("ramp.png tinted.png", 0.24111),
        ("checks.png shifted.png", 0.32985),
        ("ramp.png grain.png", 0.24113),
        ("ramp.png checks.png", 0.93078),
    ];
    let folder = with_patterns();
    for (pair, due) in pairs {
        let (status, seen) = error(&folder, pair);
        assert!(status == 3 && (seen - due).abs() < 2e-4, "{pair}: {seen}");
    }
    assert_eq!(error(&folder, "ramp.png ramp.png"), (0, 0.0));
}

#[test]
fn the_threshold_decides_the_exit_status() {
    let folder = with_patterns();
    assert_eq!(
        ["0.05", "0.5"].map(|limit| error(&folder, &format!("ramp.png tinted.png --threshold {limit}")).0),
        [3, 0]
    );
    let line = &lines(&folder.run("compare ramp.png tinted.png --threshold 0.5 --json").1)[0];
    assert_eq!((&line["differs"], &line["width"]), (&json!(false), &json!(64)));
    assert!(line["max"].as_f64() > line["mean"].as_f64());
}

#[test]
fn the_heat_map_shows_where_and_hidden_colours_do_not_count() {
    let folder = Folder::new();
    for (name, hidden, spot) in [("a.png", 0, 0), ("b.png", 255, 255)] {
        let pixel = |x: u32, _| Rgba([hidden, 255, 0, if x < 8 { spot } else { 0 }]);
        RgbaImage::from_fn(64, 8, pixel).save(folder.path().join(name)).unwrap();
    }
    assert_eq!(error(&folder, "a.png b.png --heat-map heat.png").0, 3);
    let heat = folder.picture("heat.png");
    assert!(heat.get_pixel(2, 4)[0] > 200 && heat.get_pixel(40, 4).0 == [0, 0, 0, 255]);
}

#[test]
fn models_are_drawn_from_one_camera_or_at_the_size_of_the_picture() {
    let folder = Folder::new();
    // Framed each on its own, these two would look the same.
    folder.write(
        "large.obj",
        format!("mtllib paint.mtl\n{}", SQUARE.replace("1 ", "2 ").replace("f 1/2 2/2 3/2 ", "f 1/1 2/1 3/1 ")),
    );
    assert!(error(&folder, &format!("square.obj large.obj {QUICK}")).1 > 0.1);
    assert_eq!(error(&folder, &format!("square.obj square.obj {QUICK}")), (0, 0.0));
    assert_eq!(folder.render("square.obj --size 24x12 -o approved.png").0, 0);
    assert_eq!(error(&folder, &format!("square.obj approved.png {}", QUICK.replace("--size 16 ", ""))), (0, 0.0));
}

#[test]
fn what_cannot_be_compared_is_an_error_that_names_it() {
    let folder = with_patterns();
    RgbImage::new(2, 2).save(folder.path().join("tiny.png")).unwrap();
    folder.write("cut.png", &folder.read("grain.png")[..99]);
    for other in ["tiny.png", "cut.png", "absent.png", "broken.obj", "light.exr", "tinted.png -o tinted.png"] {
        let (status, stdout, said) = folder.run(&format!("compare ramp.png {other}"));
        assert!(status == 1 && stdout.is_empty() && said.contains(other.split(' ').next().unwrap()), "{said}");
    }
}
