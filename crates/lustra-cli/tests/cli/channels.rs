use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use crate::series::poses;
use crate::support::*;

const CENTRE: DVec3 = DVec3::new(500_000.0, 20.0, -3.0);

/// An octahedron of radius 2 far from the origin. Its upper and lower halves differ in object and material.
fn with_gem() -> Folder {
    let folder = Folder::new();
    let corners =
        [DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z, DVec3::Y, DVec3::NEG_Y].map(|axis| CENTRE + 2.0 * axis);
    let corners: String = corners.iter().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z)).collect();
    let faces = "s off\no crown\nusemtl gold\nf 2 1 5\nf 3 2 5\nf 4 3 5\nf 1 4 5\no base\nusemtl clay\nf 1 2 6\nf 2 3 6\nf 3 4 6\nf 4 1 6\n";
    folder.write("gem.obj", format!("mtllib gem.mtl\n{corners}{faces}"));
    folder.write("gem.mtl", "newmtl gold\nKd 1 0.8 0.2\nPm 1\nPr 0.2\nnewmtl clay\nKd 0.6 0.4 0.2\nPr 0.8\n");
    folder
}

#[test]
fn depth_projects_back_onto_the_mesh_and_the_other_channels_describe_that_point() {
    let folder = with_gem();
    for lens in ["--fov 50", "--ortho --up z"] {
        let channels = "--channel color,depth,normal --channel base-color,roughness,metallic,object-id,material-id";
        assert_eq!(folder.render(&format!("gem.obj --views 3 --size 48x32 {lens} {channels}")), (0, String::new()));
        let transforms: Value = serde_json::from_slice(&folder.read("gem/transforms.json")).unwrap();
        assert_eq!(transforms["objects"], json!([{"id": 1, "name": "crown"}, {"id": 2, "name": "base"}]));
        assert_eq!(transforms["materials"], json!([{"id": 1, "name": "gold"}, {"id": 2, "name": "clay"}]));
        for (frame, pose) in transforms["frames"].as_array().unwrap().iter().zip(poses(&transforms)) {
            let open = |key: &str| image::open(folder.path().join("gem").join(frame[key].as_str().unwrap())).unwrap();
            let floats = |key: &str| open(&format!("{key}_file_path")).into_rgba32f();
            let depths = folder.depths(&format!("gem/{}", frame["depth_file_path"].as_str().unwrap()));
            let [normals, colors, roughness, metallic] = ["normal", "base_color", "roughness", "metallic"].map(floats);
            let ids =
                ["object_id_file_path", "material_id_file_path"].map(|key| open(key).as_luma16().unwrap().clone());
            let [fl_x, fl_y, cx, cy] = ["fl_x", "fl_y", "cx", "cy"].map(|key| frame[key].as_f64().unwrap());
            let (picture, mut hits, mut strays) = (open("file_path").into_rgba8(), 0, 0);
            for ((i, j, _), &depth) in normals.enumerate_pixels().zip(&depths) {
                let (depth, ids) = (f64::from(depth), ids.each_ref().map(|image| image.get_pixel(i, j)[0]));
                strays += usize::from((depth > 0.0) != (picture.get_pixel(i, j)[3] > 0));
                if depth == 0.0 {
                    assert_eq!((ids, normals.get_pixel(i, j).0), ([0, 0], [0.0; 4]));
                    continue;
                }
                let spread = if frame["camera_model"] == "PINHOLE" { depth } else { 1.0 };
                let (x, y) = ((f64::from(i) + 0.5 - cx) / fl_x, (cy - f64::from(j) - 0.5) / fl_y);
                let point = (pose.transform_point3(DVec3::new(x * spread, y * spread, -depth)) - CENTRE).as_vec3();
                assert!((point.abs().element_sum() - 2.0).abs() < 1e-3, "{point} is off the surface");
                if point.abs().min_element() > 0.01 {
                    let rgb = |image: &image::Rgba32FImage| Vec3::from_slice(&image.get_pixel(i, j).0);
                    let due =
                        if point.y > 0.0 { (1, [1.0, 0.8, 0.2], 0.2, 1.0) } else { (2, [0.6, 0.4, 0.2], 0.8, 0.0) };
                    assert!((2.0 * rgb(&normals) - 1.0).abs_diff_eq(point.signum().normalize(), 1e-3));
                    assert!(ids == [due.0; 2] && rgb(&colors).abs_diff_eq(due.1.into(), 0.003));
                    assert!((rgb(&roughness).x - due.2).abs() < 0.003 && rgb(&metallic).x == due.3);
                    hits += 1;
                }
            }
            assert!(hits > 150 && strays < 4, "{hits}, {strays}");
        }
    }
}

#[test]
fn one_channel_goes_to_the_named_file_and_a_template_sorts_several() {
    let folder = Folder::new();
    assert_eq!(folder.render("square.obj --channel depth --eye 0,0,5 -o d.exr"), (0, String::new()));
    let depths = folder.depths("d.exr");
    // Along the view axis, a wall that faces the camera has one depth.
    assert!(
        [(8, 8), (3, 3)].iter().all(|&(x, y)| (depths[16 * y + x] - 5.0).abs() < 1e-4)
            && folder.has("d_transforms.json")
    );

    assert_eq!(folder.render("square.obj --channel color,depth,normal -o out/{channel}/{model}.jpg").0, 0);
    assert_eq!(
        folder.files("out"),
        ["color/square.jpg", "depth/square.exr", "normal/square.png", "square_transforms.json"]
    );
    let transforms: Value = serde_json::from_slice(&folder.read("out/square_transforms.json")).unwrap();
    assert_eq!(transforms["frames"][0]["depth_file_path"], "depth/square.exr");
}
