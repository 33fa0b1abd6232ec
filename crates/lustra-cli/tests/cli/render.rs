use crate::support::Folder;

#[test]
fn a_clean_model_gives_its_picture_and_prints_nothing() {
    let folder = Folder::new();
    assert_eq!(folder.render("square.obj --tonemap none"), (0, String::new()));
    let picture = folder.picture("square.png");
    assert_eq!((picture.get_pixel(8, 8).0, picture.get_pixel(0, 0)[3]), ([51, 102, 153, 255], 0));
}

#[test]
fn flags_take_both_spellings_and_negative_numbers_and_the_last_wins() {
    let folder = Folder::new();
    let camera = "--orbit 9,9 --eye -2,0,-4 --eye=-1,0,-4 --target -1,0,0 --fov 40";
    let flags = "--size=8x4 --exposure -1 --tonemap=none --background #102030 --set paint.base_color=1,0,0 --set=*.base_color=0,2,0";
    assert_eq!(folder.render(&format!("square.obj -o a.webp {camera} {flags}")), (0, String::new()));
    // Seen from behind, the square lies left of the middle.
    let picture = folder.picture("a.webp");
    assert_eq!(picture.dimensions(), (8, 4));
    assert_eq!([3, 4].map(|x| picture.get_pixel(x, 2).0), [[0, 255, 0, 255], [16, 32, 48, 255]]);
}

#[test]
fn several_models_go_to_a_folder_and_a_bad_one_fails_alone() {
    let folder = Folder::new();
    let (status, said) = folder.render("square.obj broken.obj other/square.obj -o out/");
    assert!(status == 1 && said.contains("error: broken.obj:2: "), "{said}");
    assert!(!folder.has("out/broken.png"));
    assert_ne!(folder.picture("out/square.png"), folder.picture("out/square-2.png"));
}

#[test]
fn strict_fails_on_a_warning_unless_it_is_allowed() {
    let folder = Folder::new();
    let (status, said) = folder.render("mossy.obj --strict");
    assert!(
        status == 1 && said.starts_with("warning: ") && said.contains("square.png") && !folder.has("mossy.png"),
        "{said}"
    );
    assert_eq!(folder.render("mossy.obj --strict --allow missing-texture"), (0, String::new()));
}

#[test]
fn no_picture_replaces_an_input() {
    let folder = Folder::new();
    assert_eq!(folder.render("other/square.obj --size 3").0, 0);
    for arguments in ["mossy.obj -o square.png", "square.obj mossy.obj", "mossy.obj -o square.png --resume"] {
        let (status, said) = folder.render(arguments);
        assert!(status == 1 && said.contains("is an input"), "{said}");
        assert_eq!(folder.picture("square.png").width(), 3);
    }
}

#[test]
fn a_failed_input_is_one_line_that_names_it() {
    let folder = Folder::new();
    let failures = [
        ("absent.glb", "absent.glb"),
        ("square.obj --env absent.hdr", "absent.hdr"),
        ("square.obj --set glass.ior=2", "\"paint\""),
        ("square.obj --camera top", "top"),
        ("square.obj --size 100 --limit picture-pixels=50", "picture-pixels"),
        ("square.obj -o nowhere/a.png", "nowhere"),
        ("square.obj --adapter no-such-card", "no-such-card"),
        (if cfg!(windows) { "square.obj --backend metal" } else { "square.obj --backend dx12" }, "adapter"),
    ];
    for (arguments, words) in failures {
        let (status, said) = folder.render(arguments);
        assert!(
            status == 1 && said.starts_with("error: ") && said.contains(words) && said.lines().count() == 1,
            "{arguments}: {said}"
        );
    }
    assert!(!folder.has("square.png"));
}

#[test]
fn bad_usage_exits_2() {
    let folder = Folder::new();
    let flags = [
        "--size 0",
        "--fov 180",
        "--sun 0,0,0",
        "--eye 1,2",
        "--exposure nan",
        "--aa 0",
        "--background red",
        "--env -1,0,0",
        "--set ior=2",
        "--allow nothing",
        "--limit a=1",
        "-o a.bmp",
        "mossy.obj -o a.png",
        "--eye 1,1,1 --target 1,1,1",
    ];
    for flag in flags {
        let (status, said) = folder.render(&format!("square.obj {flag}"));
        assert!(status == 2 && said.starts_with("error: "), "{flag}: {said}");
    }
}

#[test]
fn verbose_names_what_a_deferred_frame_drew_forward() {
    let (status, said) = Folder::new().render("square.obj -v --adapter 0 --pipeline deferred --set paint.alpha=0.5");
    assert!(status == 0 && said.contains("material \"paint\" was drawn forward, for its alpha blending"), "{said}");
}

#[test]
fn each_listed_adapter_can_be_chosen_by_its_number() {
    let folder = Folder::new();
    let listed = String::from_utf8(folder.command().arg("adapters").output().unwrap().stdout).unwrap();
    assert!(!listed.is_empty());
    for words in listed.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()) {
        let (_, said) = folder.render(&format!("square.obj -v --adapter {}", words[0]));
        assert!(said.contains(&format!("({})", words[1])), "{said}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_old_gl_context_draws_or_is_refused_and_never_gives_a_blank_picture() {
    let folder = Folder::new();
    let render = |extensions: &str| {
        let mut command = folder.command();
        command.envs([
            ("MESA_GL_VERSION_OVERRIDE", "3.3"),
            ("MESA_GLSL_VERSION_OVERRIDE", "330"),
            ("MESA_EXTENSION_OVERRIDE", extensions),
        ]);
        command
            .args(["render", "square.obj", "--backend=gl", "--size=16", "--pipeline=deferred", "--strict"])
            .output()
            .unwrap()
    };
    let (refused, drawn) = (render(""), render("-GL_ARB_compute_shader"));
    assert!(
        refused.status.code() == Some(1) && String::from_utf8_lossy(&refused.stderr).contains("older than 4.2"),
        "{refused:?}"
    );
    assert!(drawn.status.success(), "{drawn:?}");
}
