//! No file is lost, and none is stale.

use serde_json::Value;

use crate::support::*;

fn write_square(folder: &Folder, name: &str, color: &str) {
    folder.write(&format!("{name}.obj"), format!("mtllib paint.mtl\n{SQUARE}"));
    let library = std::path::Path::new(name).with_file_name("paint.mtl");
    folder.write(library.to_str().unwrap(), format!("newmtl paint\nillum 0\nKd {color}\n"));
}

fn is_red(folder: &Folder, name: &str) -> bool {
    folder.picture(name)[(8, 8)][0] > 200
}

/// The status of one model in a run that must succeed.
#[track_caller]
fn status(folder: &Folder, arguments: &str) -> String {
    let (code, stdout, stderr) = folder.run(&format!("render {QUICK} --json {arguments}"));
    assert_eq!(code, 0, "{stderr}");
    lines(&stdout)[0]["status"].as_str().unwrap().to_owned()
}

#[test]
fn a_name_that_lustra_made_up_replaces_only_its_own_file() {
    let folder = Folder::new();
    let trials = [
        ("square.glb", "convert square.obj"),
        ("square.png", "render square.obj --size 8"),
        ("other/square.png", "render other -o other/ --size 8"),
        ("square/0001.png", "render square.obj --turntable 2 --size 8"),
        ("set/square/transforms.json", "render square.obj -o set/ --views 1 --size 8"),
        ("textures/square.png", "render other/square.obj -o textures/ --size 8"),
    ];
    for (name, command) in trials {
        folder.write(name, "mine");
        let (code, _, stderr) = folder.run(command);
        assert!(code == 1 && stderr.contains(name) && stderr.contains("--overwrite"), "{stderr}");
        assert_eq!(folder.read(name), b"mine");
        assert_eq!([format!("{command} --overwrite"), command.to_owned()].map(|it| folder.run(&it).0), [0, 0]);
    }
    // The user named these.
    for (name, output) in [("named.png", "named.png"), ("out/square.png", "out/")] {
        folder.write(name, "old");
        assert_eq!((folder.render(&format!("square.obj -o {output}")).0, folder.picture(name).width()), (0, 16));
    }
}

#[test]
fn a_namesake_from_another_run_is_refused_and_a_retry_finds_its_place() {
    let folder = Folder::new();
    write_square(&folder, "alice/model", "1 0 0");
    write_square(&folder, "bob/model", "0 0 1");
    assert_eq!(status(&folder, "alice/model.obj -o out/"), "drawn");
    for flags in ["", " --resume"] {
        let (code, stderr) = folder.render(&format!("bob/model.obj -o out/{flags}"));
        assert!(code == 1 && stderr.contains("model.png: this file was made of another model"), "{stderr}");
    }
    assert!(
        is_red(&folder, "out/model.png") && !String::from_utf8_lossy(&folder.read("out/model.png")).contains("alice")
    );

    assert_eq!(folder.render("alice/model.obj bob/model.obj -o out/").0, 0);
    write_square(&folder, "bob/model", "1 0 1");
    assert_eq!(status(&folder, "bob/model.obj -o out/"), "drawn");
    assert!(is_red(&folder, "out/model-2.png"));
    assert_eq!(status(&folder, "bob/model.obj -o listed/ --base ."), "drawn");
    assert_eq!(folder.files("listed"), ["bob/model.png"]);

    // A model that has moved is known by its content.
    std::fs::rename(folder.path().join("alice"), folder.path().join("moved")).unwrap();
    assert_eq!(status(&folder, "moved/model.obj -o out/ --resume"), "skipped");
}

#[test]
fn resuming_draws_again_what_an_edit_or_a_flag_has_made_stale() {
    let folder = Folder::new();
    let resume = |flags: &str| status(&folder, &format!("mossy.obj -o out/ --resume{flags}"));
    let texture = |level: u8| {
        image::RgbImage::from_pixel(1, 1, [level; 3].into()).save(folder.path().join("square.png")).unwrap()
    };
    let edits: [&dyn Fn(); 5] = [
        &|| (),
        &|| texture(1),
        &|| texture(2),
        &|| folder.write("mossy.mtl", "newmtl paint\nmap_Kd -s 2 2 square.png\n"),
        &|| folder.write("mossy.obj", format!("mtllib mossy.mtl\n{SQUARE}f 1 2 3\n")),
    ];
    for edit in edits {
        edit();
        assert_eq!([resume(""), resume(" --threads 1 --exposure 0 --size 16x16 --backend cpu")], ["drawn", "skipped"]);
    }
    for flags in [" --exposure 1", " --size 8", " --set paint.roughness=0", " --texture-filter nearest", " --up z"] {
        assert_eq!([resume(flags), resume(flags), resume("")], ["drawn", "skipped", "drawn"], "{flags}");
    }
}

#[test]
fn a_resumed_dataset_is_the_one_that_a_fresh_run_gives() {
    let folder = Folder::new();
    let last = "--views 5 --channel color,depth,object-id";
    for flags in ["--views 3 --channel color,depth", "--views 5 --channel color,depth", last] {
        assert_eq!(status(&folder, &format!("square.obj -o out/ --resume {flags}")), "drawn");
    }
    assert_eq!(status(&folder, &format!("square.obj -o new/ {last}")), "drawn");
    assert_eq!(folder.files("out"), folder.files("new"));
    for name in folder.files("out") {
        assert!(folder.read(&format!("out/{name}")) == folder.read(&format!("new/{name}")), "{name}");
    }
}

#[test]
fn a_run_that_stops_leaves_no_transforms_that_are_untrue() {
    let folder = Folder::new();
    for second in ["--views 4", "--turntable 4"] {
        assert_eq!(status(&folder, "square.obj -o out/ --views 3"), "drawn");
        std::fs::create_dir_all(folder.path().join("out/square/0003.png")).unwrap();
        assert_eq!(folder.render(&format!("square.obj -o out/ {second}")).0, 1);
        assert!(!folder.has("out/square/transforms.json"));
    }
}

/// Makes the files under `out/square` what Lustra 0.1 wrote: no marks, and depth in RGBA.
fn unmark(folder: &Folder) {
    for name in folder.files("out/square") {
        let (name, path) = (format!("out/square/{name}"), folder.path().join("out/square").join(&name));
        if name.ends_with(".png") {
            image::open(&path).unwrap().save(&path).unwrap();
        } else if name.ends_with(".exr") {
            let depths = folder.depths(&name).into_iter().flat_map(|depth| [depth, depth, depth, 1.0]).collect();
            image::Rgba32FImage::from_vec(16, 16, depths).unwrap().save(&path).unwrap();
        } else {
            let mut file = folder.json(&name);
            file.as_object_mut()
                .unwrap()
                .retain(|key, _| !["lustra", "aabb", "depth_unit_scale_factor"].contains(&&**key));
            folder.write(&name, file.to_string());
        }
    }
}

#[test]
fn a_folder_without_marks_still_resumes_and_ends_with_one_layout() {
    let folder = Folder::new();
    let resume = |flags: &str| status(&folder, &format!("square.obj -o out/ --resume {flags}"));
    assert_eq!(resume("--views 2 --channel color"), "drawn");
    unmark(&folder);
    assert_eq!(resume("--views 2 --channel color"), "skipped");
    assert_eq!(resume("--views 2 --channel color,depth"), "drawn");
    unmark(&folder);
    let color = folder.read("out/square/0001_color.png");
    assert_eq!([(); 2].map(|()| resume("--views 2 --channel color,depth")), ["drawn", "skipped"]);
    assert!(folder.read("out/square/0001_color.png") == color);
    assert!(image::open(folder.path().join("out/square/0001_depth.exr")).is_err(), "it still has R, G and B");
    // Its own transforms.json tells that these are other views.
    assert_eq!(resume("--views 3 --channel color,depth"), "drawn");
    assert!(folder.read("out/square/0001_color.png") != color);
}

#[test]
fn the_report_names_the_back_end_that_drew() {
    let folder = Folder::new();
    let backend =
        |flags: &str| lines(&folder.run(&format!("render square.obj {QUICK} --json {flags}")).1)[0]["backend"].clone();
    assert_eq!(backend("--backend vulkan"), "vulkan");
    assert_eq!(["vulkan", "gl"].map(|named| backend(&format!("--backend {named} --path-trace 1"))), ["vulkan", "cpu"]);
    assert_eq!([backend("--backend auto"), backend("--resume")], ["cpu".into(), Value::Null]);
    assert!(folder.render("square.obj -v").1.contains("auto takes the CPU"));
}

#[test]
fn what_a_format_cannot_hold_is_refused_before_anything_is_drawn() {
    let folder = Folder::new();
    for (flags, mention) in [
        ("-o a.jpg --size 65536x1", "65535"),
        ("-o a.webp --size 16385x1", "16384"),
        ("-o a.webp --turntable 2 --fps 100", "90"),
    ] {
        let (code, stderr) = folder.render(&format!("broken.obj {flags}"));
        assert!(code == 1 && stderr.contains(mention), "{stderr}");
    }
}

#[test]
fn setting_a_material_that_is_not_drawn_is_a_warning() {
    let folder = Folder::new();
    write_slider(&folder, "slider", 1.0);
    assert!(folder.render("slider.gltf --set 1.roughness=0").1.contains("[idle-override]"));
    for flags in ["--set 0.roughness=0", "--set 1.roughness=0 --variant 0", "--set 1.roughness=0 --variants"] {
        assert_eq!(folder.render(&format!("slider.gltf {flags}")), (0, String::new()));
    }
}
