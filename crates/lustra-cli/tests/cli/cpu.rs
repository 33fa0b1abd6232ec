//! Drawing with no driver.

use std::path::Path;
use std::process::{Command, Output};

fn render(folder: &Path, flags: &str) -> Output {
    let pyramid = "v 1 0 1\nv 1 0 -1\nv -1 0 0\nv 0 1 0\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";
    std::fs::write(folder.join("pyramid.obj"), pyramid).unwrap();
    Command::new(env!("CARGO_BIN_EXE_lustra"))
        .current_dir(folder)
        .envs(
            ["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"]
                .map(|name| (name, "/nonexistent")),
        )
        .args(["render", "pyramid.obj", "--size=40"])
        .args(flags.split_whitespace())
        .output()
        .unwrap()
}

#[test]
fn with_no_driver_it_draws_in_silence_and_the_same_bytes_on_any_threads() {
    let folder = tempfile::tempdir().unwrap();
    for flags in ["", "--ground --path-trace 3 --denoise"] {
        let pictures = ["--backend cpu", "--backend cpu --threads 1", "--threads 5"].map(|device| {
            let output = render(folder.path(), &format!("{flags} {device}"));
            assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
            std::fs::read(folder.path().join("pyramid.png")).unwrap()
        });
        assert!(pictures[0] == pictures[1] && (pictures[1] == pictures[2] || !cfg!(target_os = "linux")));
        assert_eq!(image::load_from_memory(&pictures[2]).unwrap().to_rgba8().get_pixel(20, 20)[3], 255);
    }
}

#[test]
fn a_named_back_end_that_is_missing_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let output = render(folder.path(), if cfg!(target_os = "linux") { "--backend vulkan" } else { "--adapter none" });
    assert!(output.status.code() == Some(1) && !folder.path().join("pyramid.png").exists(), "{output:?}");
    assert_eq!(render(folder.path(), "--path-trace 1 --shading stylized").status.code(), Some(2));
}

#[test]
fn paths_are_traced_all_the_same_and_the_record_says_where() {
    let folder = tempfile::tempdir().unwrap();
    let output = render(folder.path(), "--adapter none --path-trace 64 --noise-level 0.5 --json --verbose");
    let record: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && record["backend"] == "cpu", "{output:?}");
    assert!(said.contains("[traced-on-cpu]") && said.contains("32 paths a pixel"), "{said}");
    let idle = render(folder.path(), "--denoise");
    assert!(String::from_utf8_lossy(&idle.stderr).contains("--denoise has no effect without --path-trace"), "{idle:?}");
}

#[test]
#[cfg(unix)]
fn ctrl_c_leaves_the_pictures_that_were_whole_and_nothing_else() {
    use std::os::unix::process::CommandExt;

    let folder = tempfile::tempdir().unwrap();
    assert!(render(folder.path(), "").status.success());
    let contents = || {
        let files = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
        files.map(|path| (std::fs::read(&path).unwrap(), path)).collect::<std::collections::BTreeSet<_>>()
    };
    let before = contents();
    let flags = ["render", "pyramid.obj", "--backend=cpu", "--path-trace=65536", "--denoise"];
    let mut command = Command::new(env!("CARGO_BIN_EXE_lustra"));
    let run = command
        .current_dir(folder.path())
        .args(flags)
        .process_group(0)
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    std::thread::sleep(std::time::Duration::from_millis(700));
    assert!(Command::new("sh").args(["-c", &format!("kill -INT -{}", run.id())]).status().unwrap().success());
    // This also waits for its worker, which holds the same pipe.
    assert!(!run.wait_with_output().unwrap().status.success() && contents() == before);
}
