//! Labels, COLMAP models and replaying. The Python package's tests hold the cameras to COLMAP's own.

use serde_json::json;

use crate::support::*;

#[test]
fn replaying_a_dataset_gives_its_pictures_with_no_other_flag() {
    let folder = Folder::new();
    write_slider(&folder, "slider", 1.0);
    folder.write("sky/half.hdr", [&b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"[..], &[128; 32]].concat());
    let look = "--set *.unlit=false --backend cpu";
    let flags =
        "--size 24 --random-views 3 --random-light --seed 5 --animate --normalize cube --exposure 1 --env sky/half.hdr";
    assert_eq!(folder.run(&format!("render slider.gltf -o first/ {look} {flags}")).0, 0);
    let file = folder.json("first/slider/transforms.json");
    assert_eq!(file["settings"], json!({"environment": "../../sky/half.hdr", "exposure": 1.0, "seed": 5}));
    assert_eq!(file["normalization"]["transform_matrix"][0], json!([1.0, 0.0, 0.0, -0.5]));
    assert_ne!(file["frames"][0]["light"], file["frames"][1]["light"]);

    let replay = format!("render slider.gltf {look} --transforms first/slider/transforms.json");
    assert_eq!(folder.run(&format!("{replay} -o again/")).0, 0);
    assert_eq!(folder.run(&format!("{replay} -o dark/ --env-intensity 0 --sun-intensity 0")).0, 0);
    for name in ["0000.png", "0001.png", "0002.png"] {
        let [first, again, dark] =
            ["first", "again", "dark"].map(|set| folder.picture(&format!("{set}/slider/{name}")));
        assert!(first.iter().zip(again.iter()).all(|(a, b)| a.abs_diff(*b) <= 1), "{name}");
        assert!(first.pixels().any(|pixel| pixel[0] > 50) && dark.pixels().all(|pixel| pixel[0] == 0), "{name}");
    }
}

#[test]
fn instances_have_their_matrix_in_every_frame_and_boxes_resume() {
    let folder = Folder::new();
    write_slider(&folder, "slider", 1.0);
    let flags = "slider.gltf -o set/ --animate --fps 2 --channel mask,instance-id,boxes --intrinsics 8,8,3.5,11.5 --extrinsics 1,0,0,0,0,-1,0,0,0,0,-1,2 --resume";
    assert_eq!(folder.render(flags), (0, String::new()));
    let frames = &folder.json("set/slider/transforms.json")["frames"];
    assert_eq!(frames[1]["instances"][0]["transform_matrix"][0], json!([1.0, 0.0, 0.0, 2.0]));
    assert_eq!((&frames[1]["cx"], &frames[1]["boxes_file_path"]), (&json!(4.0), &json!("0001_boxes.json")));
    // 4 pixels to a unit, from the corner at (4, 12).
    let own = &folder.json("set/slider/0001_boxes.json")["instances"][0];
    assert_eq!((&own["id"], &own["box"][0], &own["box"][3]), (&json!(1), &json!(12), &json!(12)));
    let mask = folder.picture("set/slider/0001_mask.png");
    assert_eq!(own["pixels"], mask.pixels().filter(|pixel| pixel[0] == 255).count());
    assert_eq!(lines(&folder.run(&format!("render {QUICK} {flags} --json")).1)[0]["status"], "skipped");
}

#[test]
fn a_colmap_model_is_never_stale_and_replaces_no_other_programs() {
    let folder = Folder::new();
    let views = || String::from_utf8(folder.read("set/square/sparse/0/images.txt")).unwrap().matches(".png").count();
    assert_eq!((folder.render("square.obj -o set/ --views 2 --colmap").0, views()), (0, 2));
    assert_eq!((folder.render("square.obj -o set/ --views 4 --colmap --resume").0, views()), (0, 4));
    assert_eq!(folder.render("square.obj -o again/ --transforms set/square/sparse/0").0, 0);
    assert_eq!(folder.picture("again/square/0001.png"), folder.picture("set/square/0001.png"));
    assert_eq!(folder.render("square.obj -o set/ --views 3").0, 0);
    assert!(folder.files("set/square/sparse").is_empty());

    folder.write("set/square/sparse/0/cameras.txt", "# Another program's");
    let (status, said) = folder.render("square.obj -o set/ --views 3 --colmap");
    assert!(status == 1 && said.contains("cameras.txt"), "{said}");
    let (status, said) = folder.render("square.obj -o parallel/ --views 3 --colmap --ortho");
    assert!(status == 1 && said.contains("COLMAP") && !folder.has("parallel"), "{said}");
}
