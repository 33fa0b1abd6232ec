//! The cameras of `--transforms`, and what other programs read of a dataset.

use glam::{DVec2, DVec3};
use serde_json::{Value, json};

use crate::support::*;

/// Draws `model` from z = `distance` through `lens`, with its depth.
fn draw(folder: &Folder, model: &str, distance: f64, mut lens: Value, flags: &str) {
    let pose = json!([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, distance], [0, 0, 0, 1]]);
    lens["frames"] = json!([{"transform_matrix": pose}]);
    folder.write("views.json", lens.to_string());
    let command =
        format!("render {model} -o out/v.png --transforms views.json --channel color,depth --shadows off {flags}");
    std::fs::create_dir_all(folder.path().join("out")).unwrap();
    let (code, _, stderr) = folder.run(format!("{command} --overwrite").replace("  ", " ").as_str());
    assert_eq!((code, stderr.as_str()), (0, ""));
}

/// Small squares around the origin that face it, and their centres.
fn write_targets(folder: &Folder, directions: &[DVec3]) -> Vec<DVec3> {
    let centres: Vec<DVec3> = directions.iter().map(|it| 3.0 * it.normalize()).collect();
    let square = |centre: &DVec3| {
        let (a, b) = centre.normalize().any_orthonormal_pair();
        [a + b, b - a, -a - b, a - b]
            .map(|it| *centre + 0.12 * it)
            .map(|it| format!("v {} {} {}\n", it.x, it.y, it.z))
            .concat()
            + "f -4 -3 -2 -1\n"
    };
    folder.write("targets.obj", centres.iter().map(square).collect::<String>());
    centres
}

/// OpenCV's forward formulas, which the product only inverts. `at` is right and down from the axis.
fn distorted(at: DVec2, [k1, k2, p1, p2]: [f64; 4]) -> DVec2 {
    let r2 = at.length_squared();
    let tangential = DVec2::new(
        2.0 * p1 * at.x * at.y + p2 * (r2 + 2.0 * at.x * at.x),
        p1 * (r2 + 2.0 * at.y * at.y) + 2.0 * p2 * at.x * at.y,
    );
    at * (1.0 + k1 * r2 + k2 * r2 * r2) + tangential
}

#[test]
fn every_channel_goes_through_the_lens() {
    let folder = Folder::new();
    let ahead = [DVec3::new(0.5, 0.3, -1.0), DVec3::new(-0.6, -0.2, -1.0), DVec3::new(0.05, 0.0, -1.0)];
    let around = [DVec3::new(1.0, 0.2, 0.1), DVec3::new(-1.0, -1.0, -1.0), DVec3::new(0.2, 1.0, -0.9)];
    let image = |it: DVec3| DVec2::new(it.x, -it.y);
    type Projection<'a> = &'a dyn Fn(DVec3) -> DVec2;
    let lenses: [(Value, [DVec3; 3], Projection); 3] = [
        (
            json!({"camera_model": "OPENCV", "fl_x": 130, "fl_y": 120, "k1": -0.25, "k2": 0.05, "p1": 0.02, "p2": -0.03}),
            ahead,
            &|it| distorted(image(it) / -it.z, [-0.25, 0.05, 0.02, -0.03]) * DVec2::new(130.0, 120.0),
        ),
        (json!({"camera_model": "OPENCV_FISHEYE", "fl_x": 60, "k1": -0.03}), around, &|it| {
            60.0 * distorted(image(it).normalize() * it.angle_between(-DVec3::Z), [-0.03, 0.0, 0.0, 0.0])
        }),
        (json!({"camera_model": "EQUIRECTANGULAR"}), around, &|it| {
            DVec2::new(it.x.atan2(-it.z), -it.normalize().y.asin()) * 120.0 / std::f64::consts::PI
        }),
    ];
    for (mut lens, directions, project) in lenses {
        (lens["w"], lens["h"], lens["cx"], lens["cy"]) = (240.into(), 120.into(), 123.into(), 58.into());
        let centres = write_targets(&folder, &directions);
        for backend in ["cpu", "vulkan"] {
            draw(&folder, "targets.obj", 0.0, lens.clone(), &format!("--backend {backend}"));
            let (picture, depths) = (folder.picture("out/v_0000_color.png"), folder.depths("out/v_0000_depth.exr"));
            for &centre in &centres {
                let due = project(centre) + DVec2::new(123.0, 58.0);
                let middle = |(x, y, _): &(u32, u32, _)| DVec2::new(f64::from(*x), f64::from(*y)) + 0.5;
                let near = picture.enumerate_pixels().filter(|it| middle(it).distance(due) < 14.0);
                let sum: DVec3 = near.map(|it| middle(&it).extend(1.0) * f64::from(it.2[3])).sum();
                assert!(
                    (sum.truncate() / sum.z).distance(due) < 0.3,
                    "{lens} on {backend}: {}, not {due}",
                    sum / sum.z
                );
                let depth = if lens["camera_model"] == "OPENCV" { -centre.z } else { 3.0 };
                assert!((f64::from(depths[due.y as usize * 240 + due.x as usize]) - depth).abs() < 0.02, "{lens}");
            }
        }
        let written = folder.json("out/v_transforms.json");
        assert_eq!((&written["camera_model"], &written["k1"]), (&lens["camera_model"], &lens["k1"]));
    }
    folder.write(
        "views.json",
        json!({"camera_model": "FISHEYE624", "frames": folder.json("views.json")["frames"]}).to_string(),
    );
    assert!(folder.render("square.obj --transforms views.json").1.contains("\"FISHEYE624\" cannot be drawn"));
}

#[test]
fn a_parallel_view_and_two_fields_of_view_are_drawn_as_written() {
    let folder = Folder::new();
    let extent = |lens: Value| {
        draw(&folder, "square.obj", 4.0, lens, "--aa 1");
        let picture = folder.picture("out/v_0000_color.png");
        [(0..32).filter(|&x| picture[(x, 16)][3] > 0).count(), (0..32).filter(|&y| picture[(16, y)][3] > 0).count()]
    };
    for name in ["ORTHOPHOTO", "ORTHOGRAPHIC"] {
        assert_eq!(extent(json!({"camera_model": name, "w": 32, "h": 32, "fl_x": 5, "fl_y": 5})), [10, 10]);
        assert_eq!(folder.json("out/v_transforms.json")["camera_model"], "ORTHOPHOTO");
    }
    assert_eq!(
        extent(json!({"w": 32, "h": 32, "camera_angle_x": 2.0 * 0.5f64.atan(), "camera_angle_y": 2.0 * 1f64.atan()})),
        [16, 8]
    );
}

#[test]
fn a_replay_shows_the_moments_and_variants_that_were_written() {
    let folder = Folder::new();
    write_slider(&folder, "slider", 1.0);
    for (first, pairs) in [
        ("--views 2 --animate --variants", ["Sea-green_0001", "0003"]),
        ("--views 2 --time 0.7 --variant 1", ["0001"; 2]),
    ] {
        assert_eq!(folder.render(&format!("slider.gltf -o a/ {first} --channel color,depth")).0, 0);
        assert_eq!(folder.render("slider.gltf -o b/ --transforms a/slider/transforms.json --channel color,depth").0, 0);
        let [a, b] = [format!("a/slider/{}", pairs[0]), format!("b/slider/{}", pairs[1])];
        assert!(folder.picture(&format!("{a}_color.png")).pixels().any(|pixel| pixel[3] > 0 && pixel[0] < 99));
        assert!(folder.picture(&format!("{a}_color.png")) == folder.picture(&format!("{b}_color.png")));
        assert!(
            folder
                .depths(&format!("{a}_depth.exr"))
                .iter()
                .zip(folder.depths(&format!("{b}_depth.exr")))
                .all(|(a, b)| (a - b).abs() < 1e-4)
        );
    }
}

#[test]
fn a_lens_is_at_the_top_only_if_every_frame_has_it() {
    let folder = Folder::new();
    let frame = |focal: u32| json!({"fl_x": focal, "transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 5], [0, 0, 0, 1]]});
    for (second, at_top) in [(20, json!(20.0)), (30, Value::Null)] {
        folder.write("views.json", json!({"w": 16, "h": 16, "frames": [frame(20), frame(second)]}).to_string());
        assert_eq!(folder.render("square.obj -o out/ --transforms views.json").0, 0);
        let file = folder.json("out/square/transforms.json");
        assert_eq!((&file["fl_x"], file["frames"][1]["fl_x"].as_f64()), (&at_top, Some(second.into())));
        assert_eq!(file["aabb"], json!([[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]]));
    }
}

#[test]
fn depth_comes_as_an_array_and_in_millimetres() {
    let folder = Folder::new();
    let depth = |flags: &str| folder.render(&format!("square.obj --channel depth --fov 1 {flags}"));
    assert_eq!(depth("--eye 0,0,5 -o d.npy").0, 0);
    assert!((f32::from_le_bytes(*folder.read("d.npy").last_chunk().unwrap()) - 5.0).abs() < 1e-5);
    assert_eq!(depth("--eye 0,0,5.0004 -o d.png --depth-format png").0, 0);
    assert_eq!(image::open(folder.path().join("d.png")).unwrap().as_luma16().unwrap()[(3, 3)][0], 5000);
    assert_eq!(folder.json("d_transforms.json")["depth_unit_scale_factor"], 0.001);
    assert!(depth("--eye 0,0,66 -o far.png --depth-format png").1.contains("65.535") && !folder.has("far.png"));
}

#[test]
fn channels_say_what_a_material_looks_like() {
    let folder = Folder::new();
    write_slider(&folder, "slider", 1.0);
    let seen = |material: Value| {
        let mut model = folder.json("slider.gltf");
        model["materials"][0] = material;
        folder.write("m.gltf", model.to_string());
        folder.render("m.gltf -o out/ --eye 0.3,0.3,1 --target 0.3,0.3,0 --channel base-color,metallic");
        (folder.picture("out/m/base-color.png")[(8, 8)].0, folder.picture("out/m/metallic.png")[(8, 8)][0])
    };
    let glossy = |diffuse: [f32; 4], specular: [f32; 3]| json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": diffuse, "specularFactor": specular}}});
    // sRGB of 1, 0.766 and 0.336, and of 0.5.
    assert_eq!(seen(glossy([0.0, 0.0, 0.0, 1.0], [1.0, 0.766, 0.336])), ([255, 227, 157, 255], 255));
    assert_eq!(seen(glossy([0.5, 0.0, 0.0, 1.0], [0.04; 3])), ([188, 0, 0, 255], 0));
    assert_eq!(seen(json!({"extensions": {"KHR_materials_unlit": {}}})), ([255; 4], 0));
    let veil = |alpha: f32| {
        seen(json!({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, alpha]}})).0[3]
    };
    assert_eq!([veil(0.004), veil(0.03)], [0, 255]);
}

#[test]
fn compare_frames_two_models_as_render_does() {
    let folder = Folder::new();
    folder.write("pale.obj", SQUARE.replace("usemtl paint\n", ""));
    assert_eq!(
        [folder.render("square.obj --size 48 -o a.png").0, folder.render("pale.obj --size 48 -o b.png").0],
        [0, 0]
    );
    let [drawn, stored] = [format!("square.obj pale.obj {QUICK} --size 48"), "a.png b.png".to_owned()];
    assert_eq!(folder.run(&format!("compare {drawn}")).1, folder.run(&format!("compare {stored}")).1);
}
