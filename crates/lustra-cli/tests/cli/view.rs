//! The viewer in a real window on a virtual display, worked by xdotool and judged by the display's pixels.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::{Rgb, RgbImage};
use tempfile::TempDir;

const LUSTRA: &str = env!("CARGO_BIN_EXE_lustra");
const PATIENCE: Duration = Duration::from_secs(120);

/// The window is 660 × 380. The picture lies under the top bar, and left of the panel.
const PICTURE_TOP: u32 = 34;
const PICTURE_SIZE: (u32, u32) = (330, 346);
const LEFT: (u32, u32) = (90, 207);
const RIGHT: (u32, u32) = (240, 207);
/// The handle of the third row of the Material tab, at its right end.
const ROUGHNESS_HANDLE: (u32, u32) = (565, 195);

/// Two squares side by side, which face +Z.
const PAIR: &str = "mtllib pair.mtl\nv -2 -1 0\nv 0 -1 0\nv 0 1 0\nv -2 1 0\nv 2 -1 0\nv 2 1 0\n\
                    usemtl left\nf 1 2 3 4\nusemtl right\nf 2 5 6 3\n";
const BLUE: [u8; 3] = [0, 0, 255];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];

fn library(left: &str) -> String {
    format!("newmtl left\nKd {left}\nPr 1\nnewmtl right\nKd 0 0 1\nPr 1\n")
}

/// Ends its process when dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // SIGTERM, on which Xvfb removes its socket.
        _ = Command::new("sh").arg("-c").arg(format!("kill {}", self.0.id())).status();
        _ = self.0.wait();
    }
}

struct Desk {
    display: String,
    _server: Running,
    folder: TempDir,
}

impl Desk {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let server = Command::new("Xvfb")
            .args("-displayfd 1 -nolisten tcp -noreset -nocursor -screen 0 660x380x24 -fbdir".split(' '))
            .arg(folder.path())
            .stdout(Stdio::piped())
            .spawn();
        let mut server = Running(server.expect("Xvfb; scripts/test installs it"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let desk = Self { display: format!(":{number}"), _server: server, folder };
        desk.write("pair.obj", PAIR);
        desk.write("pair.mtl", &library("1 0 0"));
        desk.write("broken.obj", "v 0 0 0\nf 1 2 3\n");
        desk
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command
    }

    fn shell(&self, line: &str) -> String {
        let path = format!("{}:{}", Path::new(LUSTRA).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let output = self.command("sh").env("PATH", path).args(["-c", line]).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }

    fn act(&self, words: &str) {
        assert!(self.command("xdotool").args(words.split(' ')).status().unwrap().success(), "xdotool {words}");
    }

    fn drag(&self, from: (u32, u32), to: (u32, u32)) {
        self.act(&format!("mousemove {} {} mousedown 1 mousemove {} {} mouseup 1", from.0, from.1, to.0, to.1));
    }

    /// The screen, from the XWD file that Xvfb keeps: a header of big-endian words, colours, then BGRX rows.
    fn screen(&self) -> RgbImage {
        let file = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let word = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]);
        let (pixels, stride) = (&file[(word(0) + 12 * word(19)) as usize..], word(12));
        RgbImage::from_fn(word(4), word(5), |x, y| {
            Rgb([2, 1, 0].map(|part| pixels[(y * stride + 4 * x + part) as usize]))
        })
    }

    #[track_caller]
    fn wait_until(&self, what: &str, holds: impl Fn(&RgbImage) -> bool) {
        let start = Instant::now();
        while !holds(&self.screen()) {
            if start.elapsed() > PATIENCE {
                let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("viewer.png");
                self.screen().save(&kept).unwrap();
                panic!("never saw {what}; the screen is in {}", kept.display());
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Each colour is due to within `tolerance` steps of 255.
    #[track_caller]
    fn expect(&self, what: &str, left: [u8; 3], right: [u8; 3], tolerance: u8) {
        let near = |screen: &RgbImage, (x, y), due: [u8; 3]| {
            screen[(x, y)].0.into_iter().zip(due).all(|(seen, due)| seen.abs_diff(due) <= tolerance)
        };
        self.wait_until(what, |screen| near(screen, LEFT, left) && near(screen, RIGHT, right));
    }
}

/// Waits until no thread of the viewer has wanted the processor for longer than it waits before refining.
fn wait_for_rest(viewer: &Running) {
    let is_running =
        |task: std::fs::DirEntry| std::fs::read_to_string(task.path().join("stat")).is_ok_and(|it| it.contains(") R "));
    let (start, mut calm_looks) = (Instant::now(), 0);
    while calm_looks < 30 {
        assert!(start.elapsed() < PATIENCE, "the viewer never rests");
        let busy = std::fs::read_dir(format!("/proc/{}/task", viewer.0.id())).unwrap().flatten().any(is_running);
        calm_looks = if busy { 0 } else { calm_looks + 1 };
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The clock ticks that its threads have run for.
fn ticks(viewer: &Running) -> u64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", viewer.0.id())).unwrap();
    stat.split(' ').skip(13).take(2).map(|field| field.parse::<u64>().unwrap()).sum()
}

#[test]
fn a_person_drags_clicks_and_edits_and_the_pixels_follow() {
    let desk = Desk::new();
    let viewer =
        Running(desk.command(LUSTRA).args(["pair.obj", "--size", "660x380", "--backend", "vulkan"]).spawn().unwrap());
    desk.wait_until("the lit model", |screen| screen[LEFT].0[0] > 150 && screen[RIGHT].0[2] > 150);

    desk.act("search --name pair.obj windowfocus key 1 c");
    desk.expect("base colours from the front", RED, BLUE, 1);
    // A drag over the picture's height is half a turn, which swaps the two.
    desk.drag((10, 300), (10 + PICTURE_SIZE.1, 300));
    desk.expect("base colours from behind", BLUE, RED, 1);

    desk.write("pair.mtl", &library("0 1 0"));
    desk.expect("the changed library, from where the camera was", BLUE, GREEN, 1);

    desk.act("key c c");
    desk.expect("a roughness of 1", [255; 3], [255; 3], 1);
    desk.act(&format!("mousemove {} {} click 1", LEFT.0, LEFT.1 + 30));
    wait_for_rest(&viewer);
    desk.drag(ROUGHNESS_HANDLE, (400, ROUGHNESS_HANDLE.1));
    desk.expect("a roughness of 0 on the clicked square alone", [0; 3], [255; 3], 1);

    desk.act("key ctrl+z");
    desk.expect("the edit undone", [255; 3], [255; 3], 1);
    desk.act("key ctrl+y");

    // Back to the lit picture. It is refined, and the copied command must draw that too.
    desk.act("key c c c c c c");
    wait_for_rest(&viewer);
    desk.act("key F12 ctrl+c");
    let saved = || image::open(desk.folder.path().join("pair-1.png"));
    desk.wait_until("a screenshot", |_| saved().is_ok());
    wait_for_rest(&viewer);
    let command = desk.shell("xclip -out -selection clipboard");
    assert!(command.starts_with("lustra render /") && command.ends_with(" --set right.roughness=0"), "{command}");
    assert!(command.contains(" --path-trace 64 --denoise"), "{command}");
    desk.shell(&format!("{command} --backend cpu -o again.png"));
    let (saved, again) =
        (saved().unwrap().to_rgb8(), image::open(desk.folder.path().join("again.png")).unwrap().to_rgb8());
    assert_eq!((saved.dimensions(), again.dimensions()), (PICTURE_SIZE, PICTURE_SIZE));
    assert_eq!(saved[(RIGHT.0, RIGHT.1 - PICTURE_TOP)], desk.screen()[RIGHT]);
    let differing = saved.iter().zip(again.iter()).filter(|(a, b)| a.abs_diff(**b) > 2).count();
    assert!(differing < saved.len() / 1000, "{differing} values differ");

    desk.act("key c Left");
    let is_error_text = |pixel: &Rgb<u8>| pixel[0] > 220 && (110..150).contains(&pixel[1]);
    desk.wait_until("the neighbour's error", |screen| screen.pixels().filter(|it| is_error_text(it)).count() > 30);
    desk.expect("the last model under the error", BLUE, GREEN, 1);

    desk.wait_until("a second with nothing drawn", |_| {
        let before = ticks(&viewer);
        std::thread::sleep(Duration::from_secs(1));
        ticks(&viewer) - before <= 1
    });
}

const NO_DRIVER: [(&str, &str); 3] = [
    ("VK_ICD_FILENAMES", "/nonexistent"),
    ("VK_DRIVER_FILES", "/nonexistent"),
    ("__EGL_VENDOR_LIBRARY_FILENAMES", "/nonexistent"),
];

#[test]
fn with_no_driver_the_cpu_shows_the_model() {
    let desk = Desk::new();
    let _viewer =
        Running(desk.command(LUSTRA).envs(NO_DRIVER).args(["pair.obj", "--size", "660x380"]).spawn().unwrap());
    desk.wait_until("the lit model", |screen| screen[LEFT].0[0] > 150 && screen[RIGHT].0[2] > 150);
    desk.act("search --name pair.obj windowfocus key 1 c");
    desk.expect("base colours from the front", RED, BLUE, 1);
}

#[test]
fn under_wayland_it_shows_the_model_with_a_driver_and_without() {
    let desk = Desk::new();
    let wayland = |program: &str| {
        let mut command = desk.command(program);
        command.env_remove("DISPLAY").env("XDG_RUNTIME_DIR", desk.folder.path()).env("WAYLAND_DISPLAY", "test");
        command
    };
    let words = "--backend=headless-backend.so --use-pixman --socket=test --debug --no-config --width=720 --height=480";
    let _compositor = Running(
        wayland("weston")
            .args(words.split(' '))
            .stderr(Stdio::null())
            .spawn()
            .expect("weston; scripts/test installs it"),
    );
    desk.wait_until("the compositor's socket", |_| desk.folder.path().join("test").exists());
    let shows_model = || {
        _ = wayland("weston-screenshooter").output();
        let files = std::fs::read_dir(desk.folder.path()).unwrap().map(|entry| entry.unwrap().path());
        let shots: Vec<_> = files.filter(|path| path.extension().is_some_and(|it| it == "png")).collect();
        let screen = shots.first().map(|path| image::open(path).unwrap().to_rgb8());
        shots.iter().for_each(|path| std::fs::remove_file(path).unwrap());
        // The compositor places the window as it likes.
        let has = |screen: &RgbImage, part: usize| {
            screen.pixels().filter(|it| it[part] > it[1].saturating_add(120)).count() > 3000
        };
        screen.is_some_and(|it| has(&it, 0) && has(&it, 2))
    };
    for (backend, drivers) in [("vulkan", &[][..]), ("auto", &NO_DRIVER)] {
        let viewer = Running(
            wayland(LUSTRA)
                .envs(drivers.iter().copied())
                .args(["pair.obj", "--size=660x380", "--backend", backend])
                .spawn()
                .unwrap(),
        );
        desk.wait_until("the lit model", |_| shows_model());
        drop(viewer);
        desk.wait_until("an empty screen", |_| !shows_model());
    }
}

#[test]
fn without_a_display_the_error_points_to_render() {
    let output = Desk::new().command(LUSTRA).env_remove("DISPLAY").args(["view", "pair.obj"]).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && said.contains("error: no display") && said.contains("`lustra render"),
        "{said}"
    );
}
