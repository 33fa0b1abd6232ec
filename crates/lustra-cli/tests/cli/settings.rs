//! `--settings` and `--print-settings`.

use crate::support::*;

#[test]
fn printed_settings_draw_what_their_flags_do_alone_and_in_a_worker() {
    let (folder, flags) =
        (Folder::new(), "--size 12x9 --orbit 20,10 --sun 1,1,1 --env 0.2,0.3,0.4 --tonemap aces --ground");
    assert_eq!(folder.run(&format!("render square.obj -o flags.png {flags}")).0, 0);
    for (format, name) in [("", "look.toml"), ("=json", "look.json")] {
        folder.write(name, folder.run(&format!("render --print-settings{format} {flags}")).1);
        assert_eq!(folder.run(&format!("render square.obj -o file.png --settings {name}")).0, 0);
        assert_eq!(folder.run(&format!("render square.obj -o worker.png --settings {name} --timeout 99")).0, 0);
        assert!(["file.png", "worker.png"].iter().all(|name| folder.picture(name) == folder.picture("flags.png")));
    }
}

#[test]
fn flags_win_over_the_file_even_at_their_defaults() {
    let folder = Folder::new();
    folder.write("look.toml", "exposure = 2\nambient = 0.5\nground = true\n[camera]\neye = [1, 2, 3]\nfov = 50");
    let printed = folder.run("render --settings look.toml --exposure 0 --ground=off --orbit 5,6 --print-settings").1;
    let camera = lustra::Camera::new().orbit(5.0, 6.0).fov(50.0);
    assert_eq!(lustra::Settings::from_toml(&printed).unwrap(), lustra::Settings::new().ambient(0.5).camera(camera));

    folder.write("look.toml", "exposer = 2");
    let (status, _, said) = folder.run("render square.obj --settings look.toml");
    assert!(status == 1 && said.contains("look.toml") && said.contains("exposer"), "{said}");
}
