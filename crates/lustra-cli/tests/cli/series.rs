use std::io::Cursor;

use glam::{DMat4, DVec3};
use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::{AnimationDecoder, RgbaImage};
use serde_json::{Value, json};

use crate::support::*;

/// The least and greatest column and row that something covers.
fn extent(picture: &RgbaImage) -> [u32; 4] {
    let covered = picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0);
    covered.fold([u32::MAX, 0, u32::MAX, 0], |[a, b, c, d], (x, y, _)| [a.min(x), b.max(x), c.min(y), d.max(y)])
}

fn frames(folder: &Folder, name: &str) -> Vec<RgbaImage> {
    folder.files(name).iter().map(|file| folder.picture(&format!("{name}/{file}"))).collect()
}

pub fn poses(transforms: &Value) -> Vec<DMat4> {
    let rows = |frame: &Value| serde_json::from_value(frame["transform_matrix"].clone()).unwrap();
    transforms["frames"].as_array().unwrap().iter().map(|it| DMat4::from_cols_array_2d(&rows(it)).transpose()).collect()
}

/// A plank that is 8 long, 1 high and 1 deep, away from the origin.
fn with_plank() -> Folder {
    let folder = Folder::new();
    let corners = (0..8).map(|at| format!("v {} {} {}\n", 10 + 8 * (at & 1), (at >> 1) & 1, at >> 2));
    folder.write(
        "plank.obj",
        corners.collect::<String>() + "f 1 2 4 3\nf 5 6 8 7\nf 1 2 6 5\nf 3 4 8 7\nf 1 3 7 5\nf 2 4 8 6\n",
    );
    folder
}

#[test]
fn a_turntable_keeps_its_scale_and_never_crops() {
    let folder = with_plank();
    assert_eq!(folder.render("plank.obj --turntable 4 --orbit 90,0 --ortho --size 80 -o out/"), (0, String::new()));
    assert_eq!(folder.files("out"), ["0000", "0001", "0002", "0003"].map(|frame| format!("plank/{frame}.png")));
    // Its length fills nine tenths of 80 pixels, so a unit is 9 pixels in every frame.
    let extents: Vec<_> = frames(&folder, "out").iter().map(extent).collect();
    for (extent, width) in extents.iter().zip([9, 72, 9, 72]) {
        assert!(
            (extent[1] + 1 - extent[0]).abs_diff(width) <= 1 && (extent[3] + 1 - extent[2]).abs_diff(9) <= 1,
            "{extents:?}"
        );
    }
    assert_eq!(folder.render("plank.obj --turntable 12 --size 60x40 -o near/").0, 0);
    assert!(
        frames(&folder, "near")
            .iter()
            .map(extent)
            .all(|[left, right, top, bottom]| left > 0 && right < 59 && top > 0 && bottom < 39)
    );
}

#[test]
fn on_a_turntable_the_sun_stays_with_the_camera() {
    let folder = Folder::new();
    assert_eq!(folder.render("other/square.obj --turntable 2 --orbit 0,0 --env none --sun 0,0,1 -o side.png").0, 0);
    let [front, back] = ["side_0000.png", "side_0001.png"].map(|name| folder.picture(name).get_pixel(8, 8)[0]);
    assert!(front > 200 && front.abs_diff(back) <= 1, "{front}, {back}");
}

#[test]
fn an_animation_moves_across_one_framing() {
    let folder = Folder::new();
    write_slider(&folder, "slider", 2.0);
    assert_eq!(
        folder.render("slider.gltf --animate --fps 2 --orbit 0,0 --ortho --size 80 -o out/"),
        (0, String::new())
    );
    // Four frames, a unit apart, span 4 units in 72 pixels.
    let lefts: Vec<_> = frames(&folder, "out").iter().map(|frame| extent(frame)[0]).collect();
    assert_eq!(lefts, [4, 22, 40, 58]);
}

#[test]
fn an_animated_file_holds_the_frames_at_their_rate() {
    let folder = with_plank();
    for output in ["out/", "a.gif", "a.apng", "a.webp"] {
        assert_eq!(
            folder.render(&format!("plank.obj --turntable 3 --fps 10 --size 33x17 -o {output}")),
            (0, String::new())
        );
    }
    let file = |name: &str| Cursor::new(folder.read(name));
    let films = [
        (GifDecoder::new(file("a.gif")).unwrap().into_frames(), 8),
        (PngDecoder::new(file("a.apng")).unwrap().apng().unwrap().into_frames(), 0),
        (WebPDecoder::new(file("a.webp")).unwrap().into_frames(), 0),
    ];
    for (film, tolerance) in films {
        let film = film.collect_frames().unwrap();
        assert_eq!(film.len(), 3);
        for (frame, still) in film.iter().zip(frames(&folder, "out")) {
            assert_eq!(std::time::Duration::from(frame.delay()).as_millis(), 100);
            assert!(frame.buffer().iter().zip(still.iter()).all(|(a, b)| a.abs_diff(*b) <= tolerance));
        }
    }
}

#[test]
fn each_variant_gets_a_safe_name_or_a_row_of_the_sheet() {
    let folder = Folder::new();
    write_slider(&folder, "slider", 1.0);
    assert_eq!(folder.render("slider.gltf --variants --tonemap none -o out/"), (0, String::new()));
    assert_eq!(folder.files("out"), ["slider/Sea-green.png", "slider/default-1.png", "slider/default.png"]);

    assert_eq!(folder.render("slider.gltf --variants --turntable 2 --orbit 0,0 --contact-sheet --tonemap none").0, 0);
    let sheet = folder.picture("slider.png");
    assert_eq!(sheet.dimensions(), (32, 48));
    for (row, color) in (0..).zip([[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]]) {
        // The right angle is at the bottom left, and from behind at the bottom right.
        assert_eq!([3, 28].map(|x| sheet.get_pixel(x, 16 * row + 8).0), [color; 2]);
    }
}

#[test]
fn views_surround_the_model_and_can_be_drawn_again() {
    let folder = with_plank();
    assert_eq!(folder.render("plank.obj --views 16 --fov 40 --size 40x30 -o set/"), (0, String::new()));
    let transforms: Value = serde_json::from_slice(&folder.read("set/plank/transforms.json")).unwrap();
    assert!((transforms["fl_y"].as_f64().unwrap() - 15.0 / 20f64.to_radians().tan()).abs() < 1e-3);
    assert_eq!((&transforms["cx"], &transforms["frames"][15]["file_path"]), (&json!(20.0), &json!("0015.png")));
    let (poses, centre) = (poses(&transforms), DVec3::new(14.0, 0.5, 0.5));
    let distance = poses[0].w_axis.truncate().distance(centre);
    assert!(poses.iter().all(|pose| pose.transform_point3(DVec3::NEG_Z * distance).abs_diff_eq(centre, 1e-4)));
    assert!(poses.iter().map(|pose| pose.z_axis.truncate()).sum::<DVec3>().length() < 0.5);

    let again = "render plank.obj --shadows off --aa 1 --env 1,1,1 --transforms set/plank/transforms.json";
    assert_eq!(folder.run(&format!("{again} -o again/")).0, 0);
    for name in folder.files("set").iter().filter(|name| name.ends_with(".png")) {
        assert!(folder.picture(&format!("set/{name}")) == folder.picture(&format!("again/{name}")), "{name}");
    }
    let (status, _, said) = folder.run(&format!("{again} -o set/"));
    assert!(status == 1 && said.contains("is an input"), "{said}");
}

#[test]
fn a_transforms_file_sets_the_lens_and_a_bad_one_is_named() {
    let folder = Folder::new();
    let pose = json!([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 10], [0, 0, 0, 1]]);
    let shifted = json!({"transform_matrix": pose, "fl_x": 40, "w": 16, "h": 16, "cx": 5, "cy": 10});
    let angle = 2.0 * 0.4f64.atan();
    folder
        .write("t.json", json!({"camera_angle_x": angle, "frames": [{"transform_matrix": pose}, shifted]}).to_string());
    assert_eq!(folder.render("square.obj --transforms t.json -o {frame}.png"), (0, String::new()));
    // From 10 away, a unit is 2 pixels through the first lens and 4 through the second.
    assert_eq!(["0000.png", "0001.png"].map(|name| extent(&folder.picture(name))), [[6, 9, 6, 9], [1, 8, 6, 13]]);

    for bad in [
        json!([]),
        json!({"frames": []}),
        json!({"frames": [{"transform_matrix": pose}]}),
        json!({"camera_angle_x": 1, "frames": [7]}),
    ] {
        folder.write("bad.json", bad.to_string());
        let (status, said) = folder.render("square.obj --transforms bad.json");
        assert!(status == 1 && said.starts_with("error: bad.json: "), "{said}");
    }
}

#[test]
fn flags_that_cannot_go_together_exit_2() {
    let folder = Folder::new();
    let flags = [
        "-o a.gif",
        "--turntable 2 -o {frame}.gif",
        "--turntable 2 --views 2",
        "--views 2 --eye 1,1,1",
        "--turntable 0",
        "--contact-sheet -o a.exr",
        "--channel depth -o a.png",
        "--channel nothing",
        "-o {title}.png",
        "--shard 2/2",
        "--timeout 0",
    ];
    for flag in flags {
        let (status, said) = folder.render(&format!("square.obj {flag}"));
        assert!(status == 2 && said.starts_with("error: "), "{flag}: {said}");
    }
}
