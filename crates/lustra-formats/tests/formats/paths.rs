use std::fs;
use std::path::Path;

use lustra_formats::{FolderResolver, LoadOptions, Loaded, Match, MemoryResolver, NotFound, Resolver, load_path};

use crate::promises::tga;
use crate::support::*;

fn write(root: &Path, name: &str, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
    fs::write(root.join(name), bytes).unwrap();
}

#[test]
fn both_resolvers_match_paths_alike() {
    let names = [
        "colour.png",
        "maps/wall/colour.png",
        "maps/roof/colour.png",
        "tex/Bark.jpg",
        "lib/local.png",
        "a/twin.png",
        "b/twin.png",
        "cafe\u{301}.png",
    ];
    let folder = tempfile::tempdir().unwrap();
    names.iter().for_each(|name| write(folder.path(), name, ""));
    let resolvers: [&dyn Resolver; 2] = [
        &FolderResolver::new(&folder.path().join("m.obj"), None, Default::default()).unwrap(),
        &MemoryResolver::from_iter(names.map(|name| (name, []))),
    ];
    let cases = [
        (r".\maps\\wall\colour.png", "", Ok("maps/wall/colour.png")),
        (r"D:\Old Mill\Maps\Roof\Colour.PNG", "", Ok("maps/roof/colour.png")),
        (r"C:\work\wall\colour.png", "", Ok("maps/wall/colour.png")),
        ("/home/ann/colour.png", "", Ok("colour.png")),
        ("file:///C:/art/tex/bark.jpg", "", Ok("tex/Bark.jpg")),
        ("bark.jpg", "", Ok("tex/Bark.jpg")),
        ("local.png", "lib/", Ok("lib/local.png")),
        ("../colour.png", "lib/", Ok("colour.png")),
        ("tex/Bark.jpg", "lib/", Ok("tex/Bark.jpg")),
        ("door/Bark.jpg", "", Err(NotFound::Missing)),
        ("../elsewhere.png", "", Err(NotFound::Outside)),
        ("https://example.org/elsewhere.png", "", Err(NotFound::Url)),
    ];
    for resolver in resolvers {
        for (reference, from, due) in cases {
            // A disk that ignores letter case answers with the spelling that it was asked for.
            let found = resolver.find(reference, from).map(|found| found.path.to_lowercase());
            assert_eq!(found, due.map(str::to_lowercase), "{reference}");
        }
        assert!(resolver.find("CAF\u{c9}.png", "").is_ok());
        assert_eq!(resolver.find("twin.png", "").unwrap().how, Match::Ambiguous);
    }
}

/// Loads `model/m.obj`, whose material names `texture`, from a folder that also holds `next-door.tga`.
fn load_naming(folder: &Path, texture: &str, root: Option<&Path>) -> Loaded {
    write(folder, "next-door.tga", tga(1, &[[7; 4]]));
    write(folder, "model/m.obj", format!("mtllib m.mtl\n{TRIANGLE}usemtl a\nf 1/1 2/1 3/1\n"));
    write(folder, "model/m.mtl", format!("newmtl a\nmap_Kd {texture}\n"));
    load_path(&folder.join("model/m.obj"), root, &LoadOptions::default()).unwrap()
}

fn assert_read_only_under_a_wider_root(folder: &Path, texture: &str) {
    let refused = load_naming(folder, texture, None);
    assert_warns(&refused, "outside-root", "--root");
    assert!(refused.scene.materials[0].textures.is_empty() && refused.inputs.len() == 2);
    let widened = load_naming(folder, texture, Some(folder));
    assert_eq!((warnings(&widened).len(), widened.scene.materials[0].textures.len()), (0, 1));
    assert!(widened.inputs.contains(&folder.join("next-door.tga").canonicalize().unwrap()));
}

#[test]
fn nothing_outside_the_root_is_read() {
    let folder = tempfile::tempdir().unwrap();
    for texture in
        ["../next-door.tga", r"sub\..\..\next-door.tga", folder.path().join("next-door.tga").to_str().unwrap()]
    {
        assert_read_only_under_a_wider_root(folder.path(), texture);
    }
}

#[cfg(unix)]
#[test]
fn links_do_not_lead_out_of_the_root() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("model")).unwrap();
    std::os::unix::fs::symlink("../next-door.tga", folder.path().join("model/link.tga")).unwrap();
    std::os::unix::fs::symlink("..", folder.path().join("model/up")).unwrap();
    assert_read_only_under_a_wider_root(folder.path(), "link.tga");
    assert_read_only_under_a_wider_root(folder.path(), "up/next-door.tga");
}

#[cfg(unix)]
#[test]
fn a_named_pipe_is_refused_without_waiting_for_a_writer() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("model/pipe.png");
    fs::create_dir(pipe.parent().unwrap()).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    assert_warns(&load_naming(folder.path(), "pipe.png", None), "bad-texture", "not a regular file");
    assert_fails(load_path(&pipe, None, &LoadOptions::default()), "unreadable-file", "not a regular file");
}

#[test]
fn a_library_with_the_models_name_stands_in_for_a_lost_one() {
    let loaded = try_load(
        "chair.obj",
        format!("mtllib old.mtl\n{TRIANGLE}usemtl a\nf 1 2 3\n"),
        &[("chair.mtl", b"newmtl a\nPm 1")],
    )
    .unwrap();
    assert_eq!((loaded.scene.materials[0].factors.metallic, warnings(&loaded)), (1.0, vec!["missing-library"]));
}

#[test]
fn a_namesake_among_the_files_of_another_model_is_not_taken() {
    let root = tempfile::tempdir().unwrap();
    write(root.path(), "b/b.obj", format!("mtllib paint.mtl\nusemtl a\n{TRIANGLE}f 1 2 3\n"));
    write(root.path(), "a/parts/paint.mtl", "newmtl a\n");
    let load = || load_path(&root.path().join("b/b.obj"), Some(root.path()), &LoadOptions::default()).unwrap();
    assert!(warnings(&load()).is_empty());
    write(root.path(), "a/A.OBJ", "");
    assert_warns(&load(), "missing-library", "another model's folder");
}

/// Whether a model that names `written` gets the image at `place`, where there are also `others`.
fn finds(place: &str, written: &str, others: &[&str]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), place, tga(1, &[[7; 4]]));
    others.iter().for_each(|other| write(folder.path(), other, ""));
    let loaded = load_naming(folder.path(), written, None);
    assert_eq!(warnings(&loaded).len() + loaded.scene.materials[0].textures.len(), 1);
    warnings(&loaded).is_empty()
}

#[test]
fn a_guess_takes_no_file_of_a_model_in_a_subfolder() {
    assert!(!finds("model/table/maps/wood.tga", "wood.tga", &["model/table/table.obj"]));
    assert!(!finds("model/table/wood.tga", r"C:\art\wood.tga", &["model/table/table.fbx"]));
    // The author named that folder; the same model in another format is no other.
    assert!(finds("model/table/wood.tga", r"C:\art\Table\wood.tga", &["model/table/table.obj"]));
    assert!(finds("model/fbx/wood.tga", "wood.tga", &["model/fbx/m.fbx"]));
}

#[test]
fn images_alone_may_come_from_a_texture_folder_beside_the_models() {
    assert!(finds("Textures/wood.tga", r"..\textures\Wood.TGA", &[]));
    assert!(finds("MAPS/oak/wood.tga", "wood.tga", &[]));
    assert!(finds("textures/wood.tga", "../textures/wood.tga", &["table.obj"]));
    assert!(!finds("textures/wood.tga", "wood.tga", &["table.obj"]));
    assert!(!finds("Scans/wood.tga", "../Scans/wood.tga", &["textures/other.tga"]));
    assert!(!finds("Pictures/wood.tga", "wood.tga", &[]));

    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "textures/wood.tga", tga(1, &[[7; 4]]));
    assert_warns(
        &load_naming(folder.path(), "../textures/wood.tga", Some(&folder.path().join("model"))),
        "outside-root",
        "wood",
    );
    write(folder.path(), "textures/m.mtl", "newmtl a");
    write(folder.path(), "model/n.obj", format!("mtllib ../textures/m.mtl\n{TRIANGLE}f 1 2 3\n"));
    let loaded = load_path(&folder.path().join("model/n.obj"), None, &LoadOptions::default()).unwrap();
    assert!(loaded.inputs.iter().all(|file| !file.ends_with("textures/m.mtl")));
}

#[cfg(target_os = "linux")]
#[test]
fn a_texture_folder_leads_nowhere_by_a_link_and_a_name_in_a_code_page_is_found_by_its_bytes() {
    use std::os::unix::ffi::OsStrExt;
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "private/wood.tga", tga(1, &[[7; 4]]));
    std::os::unix::fs::symlink("private", folder.path().join("textures")).unwrap();
    assert_warns(&load_naming(folder.path(), "../textures/wood.tga", None), "outside-root", "wood");

    let name = encoding_rs::GBK.encode("木纹地板贴图.tga").0;
    fs::write(folder.path().join("model").join(std::ffi::OsStr::from_bytes(&name)), tga(1, &[[7; 4]])).unwrap();
    write(folder.path(), "model/m.mtl", [b"newmtl a\nmap_Kd ", &name[..]].concat());
    assert!(
        warnings(&load_path(&folder.path().join("model/m.obj"), None, &LoadOptions::default()).unwrap()).is_empty()
    );
}
