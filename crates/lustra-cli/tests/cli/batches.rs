use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

/// `count` models in `models/`, each of another colour.
fn many(count: usize) -> Folder {
    let folder = Folder::new();
    for index in 0..count {
        let red = index as f32 / count as f32;
        let corners = ["-1 -1", "1 -1", "0 1"].map(|corner| format!("v {corner} 0 {red} 0.5 0.5\n"));
        folder.write(&format!("models/{}/{index}.obj", index % 3), corners.concat() + "f 1 2 3\n");
    }
    folder
}

fn records(folder: &Folder, arguments: &str) -> (i32, Vec<Value>, String) {
    let (status, stdout, stderr) = folder.run(&format!("render {QUICK} --json {arguments}"));
    (status, lines(&stdout), stderr)
}

/// The status of each model, or the code of its error.
fn fates(records: &[Value]) -> Vec<&str> {
    let fate = |record| match Value::as_str(Value::get(record, "status")?)? {
        "failed" => record["diagnostics"].as_array()?.last()?["code"].as_str(),
        status => Some(status),
    };
    records.iter().map(|record| fate(record).unwrap()).collect()
}

#[test]
fn a_folder_is_mirrored_and_no_two_models_share_a_name() {
    let folder = Folder::new();
    for name in [
        "a/chair.obj",
        "a/Chair.gltf",
        "a/chair-2.obj",
        "b/c/chair.OBJ",
        "b/.hidden.obj",
        "b/notes.txt",
        "b/lamp.blend",
    ] {
        folder.write(&format!("models/{name}"), folder.read("other/square.obj"));
    }
    let (status, said) = folder.render("models -o out/ --format jpg");
    assert!(status == 0 && said.lines().all(|line| line.starts_with("note: ")) && said.lines().count() == 3, "{said}");
    assert!(said.contains("lamp.blend: passed over"), "{said}");
    assert_eq!(folder.files("out"), ["a/Chair.gltf.jpg", "a/chair-2.jpg", "a/chair.obj.jpg", "b/c/chair.jpg"]);
    assert_eq!(folder.run("inspect models --json").1.lines().count(), 4);

    assert_eq!(folder.render("models/a/chair.obj models/a/chair-2.obj models/b/c/chair.OBJ -o flat/").0, 0);
    assert_eq!(folder.files("flat"), ["chair-2.png", "chair-3.png", "chair.png"]);
}

#[test]
fn a_new_model_does_not_inherit_the_picture_of_its_namesake() {
    let folder = Folder::new();
    folder.write("models/lamp.obj", folder.read("other/square.obj"));
    assert_eq!(folder.render("models -o out/").0, 0);
    assert_eq!(folder.run("convert square.obj -o models/lamp.glb").0, 0);
    assert_eq!(fates(&records(&folder, "models -o out/ --resume").1), ["drawn", "drawn"]);
}

#[test]
fn a_list_comes_from_a_file_or_stdin() {
    let folder = many(3);
    folder.write("list.txt", "models/0/0.obj\r\n\r\nmodels/1/1.obj\r\n");
    assert_eq!(folder.render("--list list.txt -o out/{model}-small.png"), (0, String::new()));
    assert_eq!(folder.files("out"), ["0/0-small.png", "1/1-small.png"]);

    let arguments = format!("render {QUICK} --list - -o piped/");
    let mut child = folder.command().args(arguments.split(' ')).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"models/2/2.obj\0./models/2/../1/1.obj\0").unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(folder.files("piped"), ["1/1.png", "2/2.png"]);
}

#[test]
fn json_has_a_line_for_each_model_and_the_summary_names_the_failures() {
    let folder = Folder::new();
    let (status, records, said) = records(&folder, "broken.obj mossy.obj absent.glb square.obj -o out/");
    assert_eq!((status, fates(&records)), (1, vec!["index-out-of-range", "drawn", "unreadable-file", "drawn"]));
    assert_eq!(said.lines().last(), Some("error: 2 of 4 models failed: broken.obj, absent.glb"));
    let mossy = &records[1];
    assert_eq!(
        (&mossy["schema"], &mossy["file"], &mossy["outputs"]),
        (&json!(1), &json!("mossy.obj"), &json!(["out/mossy.png"]))
    );
    assert!(mossy["diagnostics"][0]["code"] == "missing-texture" && mossy["seconds"]["draw"].is_number());
}

#[test]
fn a_blank_picture_is_a_warning() {
    let folder = Folder::new();
    let (status, said) = folder.render("square.obj --eye 0,0,5 --target 0,0,9 --background #fff --turntable 2");
    assert!(status == 0 && said.matches("[blank-picture]").count() == 1, "{said}");
}

#[test]
fn shards_make_the_whole_set_between_them() {
    let folder = many(5);
    let counts = [0, 1].map(|shard| records(&folder, &format!("models -o out/ --shard {shard}/2")).1.len());
    assert_eq!((counts, folder.files("out").len()), ([3, 2], 5));
}

#[test]
fn a_model_that_runs_out_of_time_fails_alone() {
    let folder = Folder::new();
    write_slider(&folder, "endless", 3999.0);
    let (status, records, said) =
        records(&folder, "square.obj endless.gltf other/square.obj --animate --size 256 --format apng --timeout 8");
    assert_eq!((status, fates(&records)), (1, vec!["drawn", "timed-out", "drawn"]), "{said}");
    assert!(folder.has("square-2.apng") && !folder.has("endless.apng"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_model_that_kills_the_process_fails_alone() {
    let folder = many(4);
    let noise = image::RgbImage::from_fn(128, 128, |x, y| {
        image::Rgb([7, 11, 13].map(|k| ((x * k + y * 131).pow(2) % 251) as u8))
    });
    noise.save(folder.path().join("models/1/noise.png")).unwrap();
    folder.write("models/1/1.mtl", "newmtl paint\nillum 0\nmap_Kd noise.png\n");
    folder.write("models/1/1.obj", "mtllib 1.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl paint\nf 1/1 2/2 3/3 4/4\n");
    // The system kills a process that writes a file past this limit, and only the noise packs so badly.
    let script = format!(
        "ulimit -c 0; ulimit -f 48; exec \"$0\" render models -o out/ {QUICK} --backend cpu --size 128 --orbit 0,0 --json"
    );
    let output = std::process::Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_lustra")])
        .current_dir(folder.path())
        .output()
        .unwrap();
    let records = lines(str::from_utf8(&output.stdout).unwrap());
    assert_eq!((output.status.code(), fates(&records)), (Some(1), vec!["drawn", "drawn", "crashed", "drawn"]));
    assert_eq!(folder.files("out"), ["0/0.png", "0/3.png", "2/2.png"]);
}

#[test]
fn after_a_kill_no_file_is_partial_and_resuming_gives_the_set_of_an_unbroken_run() {
    let folder = many(24);
    let flags = "models --backend cpu --turntable 3 --orbit 10,10 --size 48";
    assert_eq!(folder.render(&format!("{flags} -o whole/")), (0, String::new()));
    let arguments = format!("render {QUICK} {flags} -o broken/ --resume --json");
    for (models, microseconds) in [(0, 20_000), (1, 0), (4, 700), (8, 1900), (12, 4300)] {
        let mut child =
            folder.command().args(arguments.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut finished = BufReader::new(child.stdout.take().unwrap()).lines();
        assert_eq!(finished.by_ref().take(models).count(), models);
        std::thread::sleep(std::time::Duration::from_micros(microseconds));
        child.kill().unwrap();
        // The worker holds stderr open, so this also waits for it to follow.
        child.wait_with_output().unwrap();
        for name in folder.files("broken").iter().filter(|name| cfg!(target_os = "linux") || name.ends_with(".png")) {
            assert!(folder.read(&format!("broken/{name}")) == folder.read(&format!("whole/{name}")), "{name}");
        }
    }
    let (status, records, _) = records(&folder, &format!("{flags} -o broken/ --resume"));
    assert!(status == 0 && fates(&records)[..12] == ["skipped"; 12]);
    assert_eq!((folder.files("broken"), folder.files("whole").len()), (folder.files("whole"), 72));
    assert!(
        folder
            .files("whole")
            .iter()
            .all(|name| folder.read(&format!("broken/{name}")) == folder.read(&format!("whole/{name}")))
    );
}

#[test]
fn resuming_leaves_what_exists_and_makes_single_frames() {
    let folder = Folder::new();
    folder.write("square/0001.png", "kept");
    assert_eq!(records(&folder, "square.obj --turntable 3 --resume").1[0]["outputs"].as_array().unwrap().len(), 3);
    assert_eq!((folder.read("square/0001.png"), folder.picture("square/0002.png").width()), (b"kept".to_vec(), 16));
}

#[test]
fn a_template_that_gives_two_outputs_one_name_fails_the_later() {
    let folder = Folder::new();
    write_slider(&folder, "a", 1.0);
    write_slider(&folder, "a-Sea-green", 1.0);
    folder.write("a-Sea-green.gltf", folder.read("other/square.obj"));
    let renamed = String::from_utf8(folder.read("a.gltf")).unwrap().replace("Sea green", "Sea green default");
    folder.write("a.gltf", renamed);
    let (status, records, _) = records(&folder, "a.gltf a-Sea-green.gltf --variants -o out/{model}-{variant}.png");
    assert_eq!((status, fates(&records)), (1, vec!["drawn", "output-failed"]));
}

#[test]
fn what_stops_every_model_is_said_once() {
    let folder = many(3);
    std::fs::create_dir(folder.path().join("empty")).unwrap();
    for (flags, words) in
        [("models --env absent.hdr", "absent.hdr"), ("--list absent.txt", "absent.txt"), ("empty", "empty")]
    {
        let (status, said) = folder.render(flags);
        assert!(status == 1 && said.contains(words) && said.lines().count() == 1, "{flags}: {said}");
    }
}

#[test]
fn other_formats_keep_their_extensions_and_layers_and_empty_archives_are_passed_over() {
    let folder = Folder::new();
    folder.write("models/chair.obj", folder.read("other/square.obj"));
    folder.write("models/chair.stl", "solid\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 0 1\nendloop\nendsolid\n");
    folder.write("models/room.usda", "#usda 1.0\n(subLayers = [@parts/box.usda@])\n");
    folder.write("models/parts/box.usda", "#usda 1.0\ndef Cube \"Box\" {}\n");
    folder.write("models/empty.zip", [&b"PK\x05\x06"[..], &[0; 18]].concat());
    assert_eq!(folder.render("models -o out/").0, 0);
    assert_eq!(folder.files("out"), ["chair.png", "chair.stl.png", "room.png"]);
}
