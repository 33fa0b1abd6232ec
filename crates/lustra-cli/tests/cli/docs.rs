//! The pages and the desktop files say what the binary does.

use lustra::Property;

use crate::support::*;

fn file(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Runs `script` in `folder` with the binary on the path, and gives its exit status.
#[cfg(unix)]
fn shell(folder: &Folder, script: &str) -> Option<i32> {
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_lustra")).parent().unwrap();
    let mut command = std::process::Command::new("sh");
    command.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    command.envs([("SLURM_ARRAY_TASK_ID", "0"), ("SLURM_ARRAY_TASK_COUNT", "16")]);
    command.args(["-ec", script]).current_dir(folder.path()).status().unwrap().code()
}

#[test]
fn every_flag_and_property_is_in_the_reference() {
    let (folder, page) = (Folder::new(), file("docs/command-line.md"));
    for command in ["render", "convert", "extract", "compare"] {
        let help = folder.run(&format!("{command} --help")).1;
        let flags = help.split(|c: char| !c.is_ascii_lowercase() && c != '-').filter(|word| word.starts_with("--"));
        flags.for_each(|flag| assert!(["`", " "].iter().any(|end| page.contains(&format!("`{flag}{end}"))), "{flag}"));
    }
    Property::ALL.iter().for_each(|property| assert!(page.contains(&format!("`{}`", property.name())), "{property:?}"));
}

#[test]
#[cfg(unix)]
fn the_recipes_run_as_written() {
    let (folder, page) = (Folder::new(), file("docs/recipes.md"));
    folder.write("models/showcase.obj", folder.read("square.obj"));
    folder.write("models/paint.mtl", folder.read("paint.mtl"));
    let blocks: Vec<&str> = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    blocks.iter().for_each(|block| assert_eq!(shell(&folder, block), Some(0), "{block}"));
    let made =
        ["thumbnails/showcase.webp", "shared-thumbnails/showcase.png", "relit/showcase/0011.png", "showcase.glb"];
    made.iter().for_each(|name| assert!(folder.has(name), "{name}"));

    folder.write("models/paint.mtl", "newmtl paint\nKd 0.3 0.4 0.6\nillum 0\n");
    assert_eq!(shell(&folder, blocks.iter().find(|block| block.contains("review/")).unwrap()), Some(1));
}

#[test]
#[cfg(target_os = "linux")]
fn the_installed_thumbnailer_manual_and_completions_work() {
    let folder = Folder::new();
    let install = format!("LUSTRA=$(command -v lustra) '{}/../../scripts/install' usr", env!("CARGO_MANIFEST_DIR"));
    assert_eq!(shell(&folder, &install), Some(0));
    let installed = |name: &str| String::from_utf8(folder.read(&format!("usr/share/{name}"))).unwrap();
    assert!(
        installed("man/man1/lustra-render.1").contains(r"\-\-turntable")
            && installed("man/man1/lustra.1").contains(".TH")
    );

    let complete = "source usr/share/bash-completion/completions/lustra; COMP_WORDS=(lustra render --turn); COMP_CWORD=2; \
        _lustra lustra --turn render; [[ ${COMPREPLY[*]} == --turntable ]]";
    assert_eq!(shell(&folder, &format!("bash -c '{complete}'")), Some(0));

    let entry = installed("thumbnailers/lustra.thumbnailer");
    for format in lustra::ModelFormat::all().iter().filter(|format| format.media_type().starts_with("model/")) {
        let files = [&entry, &installed("applications/lustra.desktop"), &installed("mime/packages/lustra.xml")];
        assert!(files.iter().all(|text| text.contains(format.media_type())), "{format:?}");
    }
    let line = entry.lines().find_map(|line| line.strip_prefix("Exec=")).unwrap();
    assert_eq!(
        shell(&folder, &line.replace("%s", "24").replace("%o", "thumbnail").replace("%i", "square.obj")),
        Some(0)
    );
    assert_eq!(image::load_from_memory(&folder.read("thumbnail")).unwrap().width(), 24);
}
