//! The application, driven through egui with no window and no GPU.

use std::path::{Path, PathBuf};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, TouchPhase, vec2};
use glam::DVec3;
use lustra::{Loader, Property, PropertyValue};

use crate::app::{App, Task};
use crate::command::command;
use crate::files::{FileKind, side_file};
use crate::look::ViewOptions;
use crate::opening::{LoadRequest, LoadResult, Loaded};
use crate::screen::Input;

/// Two squares side by side, from −2 to 2 across and −1 to 1 up.
const PAIR: &str = "mtllib pair.mtl\nv -2 -1 0\nv 0 -1 0\nv 0 1 0\nv -2 1 0\nv 2 -1 0\nv 2 1 0\n\
                    usemtl left\nf 1 2 3 4\nusemtl it's right\nf 2 5 6 3\n";
const PAIR_MTL: &str = "newmtl left\nKd 1 0 0\nnewmtl it's right\nKd 0 1 0\nmap_Kd gone.png\n";

/// A triangle that slides along x for two seconds, and a camera of 0.5 radians at (1, 2, 9).
const SLIDER: &str = r#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0,1]}],
    "nodes":[{"mesh":0},{"camera":0,"translation":[1,2,9]}],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
    "cameras":[{"type":"perspective","perspective":{"yfov":0.5,"znear":0.1}}],
    "animations":[{"name":"slide","samplers":[{"input":1,"output":2}],"channels":[{"sampler":0,"target":{"node":0,"path":"translation"}}]}],
    "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},
        {"bufferView":0,"byteOffset":36,"componentType":5126,"count":2,"type":"SCALAR"},
        {"bufferView":0,"byteOffset":44,"componentType":5126,"count":2,"type":"VEC3"}],
    "bufferViews":[{"buffer":0,"byteLength":68}],"buffers":[{"uri":"slider.bin","byteLength":68}]}"#;
const SLIDER_BIN: [f32; 17] = [0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 2., 0., 0., 0., 4., 0., 0.];

fn loaded(path: &Path) -> LoadResult {
    let name = path.to_str().unwrap();
    let text = if name.ends_with(".gltf") { SLIDER } else { PAIR };
    let loader = Loader::new().fallback(|wanted| match wanted {
        "pair.mtl" => Some(PAIR_MTL.into()),
        "slider.bin" => Some(bytemuck::cast_slice(&SLIDER_BIN).to_vec()),
        _ => None,
    });
    Ok(Loaded::Model(loader.load_bytes(name, text.as_bytes(), &[]).unwrap().into()))
}

fn jobs(app: &mut App) -> Vec<LoadRequest> {
    app.tasks.drain(..).filter_map(|task| if let Task::Load(job) = task { Some(job) } else { None }).collect()
}

fn load_all(app: &mut App) {
    jobs(app).iter().for_each(|job| _ = app.finish(job.ticket, loaded(&job.path)));
}

/// A window of 800 × 600 points, at sixty frames a second.
struct Bench {
    app: App,
    ctx: egui::Context,
    input: Input,
    frames: u32,
    /// Where the picture is.
    area: Rect,
}

impl Bench {
    fn showing(name: &str) -> Self {
        let mut bench =
            Self { app: App::new(), ctx: crate::ui::context(), input: Input::default(), frames: 0, area: Rect::ZERO };
        bench.app.open(&[name.into()]);
        load_all(&mut bench.app);
        bench.press(Key::Num1);
        bench.wait(5);
        bench
    }

    fn frame(&mut self, events: Vec<Event>) {
        self.frames += 1;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(800.0, 600.0)));
        let input = RawInput { events, screen_rect, time: Some(f64::from(self.frames) / 60.0), ..Default::default() };
        let input = self.input.for_frame(input, self.area, self.ctx.input(|it| it.pointer.any_down()));
        let mut output = self.ctx.run_ui(input, |ui| crate::ui::show(&mut self.app, ui));
        output.textures_delta.clear();
        let picture = output.shapes.iter().find(|it| it.shape.texture_id() == crate::ui::PICTURE);
        self.area = picture.unwrap().shape.visual_bounding_rect();
    }

    fn wait(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame(Vec::new()));
    }

    fn key(&mut self, key: Key, pressed: bool) {
        self.frame(vec![Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: Modifiers::NONE }]);
    }

    fn press(&mut self, key: Key) {
        self.key(key, true);
        self.key(key, false);
    }

    fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        let change = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        for event in [Event::PointerMoved(from), change(from, true), Event::PointerMoved(to), change(to, false)] {
            self.frame(vec![event]);
        }
    }

    fn click(&mut self, place: Pos2) {
        self.drag(PointerButton::Primary, place, place);
    }

    /// The point of the plane z = 0 that shows at `place`.
    fn under(&self, place: Pos2) -> DVec3 {
        let scene = &self.app.model.as_ref().unwrap().scene;
        let ray = scene.ray(&self.app.settings(), (place - self.area.min).into()).unwrap();
        let (origin, direction) = (DVec3::from(ray.origin()), DVec3::from(ray.direction()));
        origin - direction * origin.z / direction.z
    }
}

#[test]
fn a_drag_over_half_the_height_turns_the_model_a_quarter() {
    let mut bench = Bench::showing("pair.obj");
    let (start, distance) = (bench.area.left_center() + vec2(20.0, 0.0), bench.app.rig.distance());
    bench.drag(PointerButton::Primary, start, start + vec2(0.5 * bench.area.height(), 0.0));
    assert!(bench.app.rig.aim().0.abs_diff_eq(DVec3::NEG_X * distance, 1e-4), "{:?}", bench.app.rig);
    assert_eq!(bench.app.selected, None);
    bench.press(Key::Num7);
    assert!(bench.app.rig.aim().0.normalize().abs_diff_eq(DVec3::Y, 0.01));
}

#[test]
fn panning_keeps_the_point_under_the_pointer_in_both_projections() {
    let mut bench = Bench::showing("pair.obj");
    for _ in 0..2 {
        let (from, to) = (bench.area.center(), bench.area.center() + vec2(70.0, -40.0));
        let held = bench.under(from);
        bench.drag(PointerButton::Secondary, from, to);
        assert!(bench.under(to).abs_diff_eq(held, 1e-4));
        bench.press(Key::Num5);
        assert!(bench.under(to).abs_diff_eq(held, 1e-4));
    }
}

#[test]
fn spreading_two_fingers_to_twice_their_gap_halves_the_distance() {
    let mut bench = Bench::showing("pair.obj");
    let (middle, distance) = (bench.area.center(), bench.app.rig.distance());
    let fingers = |phase, gap: f32| {
        let finger =
            |id: u64, pos| Event::Touch { device_id: egui::TouchDeviceId(0), id: id.into(), phase, pos, force: None };
        vec![Event::PointerMoved(middle), finger(1, middle - vec2(gap, 0.0)), finger(2, middle + vec2(gap, 0.0))]
    };
    bench.frame(vec![Event::PointerMoved(middle)]);
    for (phase, gap) in
        [(TouchPhase::Start, 40.0), (TouchPhase::Move, 40.0), (TouchPhase::Move, 80.0), (TouchPhase::End, 80.0)]
    {
        bench.frame(fingers(phase, gap));
    }
    assert!((bench.app.rig.distance() / distance - 0.5).abs() < 1e-4);
}

#[test]
fn a_click_selects_and_a_double_click_focuses() {
    let mut bench = Bench::showing("pair.obj");
    let [left, right] = [-90.0, 90.0].map(|x| bench.area.center() + vec2(x, 30.0));
    bench.click(left);
    let model = bench.app.model.as_ref().unwrap();
    assert_eq!(model.material(bench.app.selected.unwrap()).name(), "left");
    assert_eq!(model.diagnostics_of(bench.app.selected.unwrap()).count(), 0);

    bench.wait(60);
    let point = bench.under(right);
    bench.click(right);
    bench.click(right);
    assert!(bench.under(bench.area.center()).abs_diff_eq(point, 1e-4));
    let mut diagnostics = bench.app.model.as_ref().unwrap().diagnostics_of(bench.app.selected.unwrap());
    assert!(diagnostics.any(|it| it.code() == "missing-texture"));
}

#[test]
fn a_click_an_orbit_and_a_double_click_in_one_frame_focus_on_the_last_point() {
    let mut bench = Bench::showing("pair.obj");
    let [left, right] = [-90.0, 90.0].map(|x| bench.area.center() + vec2(x, 30.0));
    let point = bench.under(right);
    let change = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    let click = |pos| vec![Event::PointerMoved(pos), change(pos, true), change(pos, false)];
    bench.frame(click(left));
    bench.wait(60);
    bench.frame([click(right), click(right), vec![Event::PointerMoved(left)]].concat());
    bench.wait(8);
    assert!(bench.under(bench.area.center()).abs_diff_eq(point, 1e-4));
}

#[test]
fn another_model_of_the_same_name_is_framed_and_a_failed_one_takes_no_textures() {
    let mut bench = Bench::showing("model.obj");
    let whole = bench.app.rig.distance();
    bench.app.rig.zoom(0.01);
    bench.app.open(&["model.obj".into()]);
    load_all(&mut bench.app);
    bench.press(Key::Num1);
    assert!(bench.app.notice.is_none() && (bench.app.rig.distance() / whole - 1.0).abs() < 1e-3);

    let app = &mut bench.app;
    app.open(&["cut.glb".into()]);
    jobs(app).iter().for_each(|job| _ = app.finish(job.ticket, Err("cut.glb is truncated".to_owned().into())));
    app.open(&["gone.png".into()]);
    assert_eq!(jobs(app)[0].path, Path::new("model.obj"));
}

#[test]
fn a_playing_model_stays_in_the_picture() {
    let mut bench = Bench::showing("slider.gltf");
    bench.press(Key::Space);
    bench.wait(2);
    // The triangle goes from 0 to 5 across.
    let [left, right] = [bench.area.left_center(), bench.area.right_center()].map(|side| bench.under(side).x);
    assert!(left < 0.0 && right > 5.0, "{left} to {right}");
}

#[test]
fn saved_settings_bring_the_look_and_the_camera_back() {
    let (mut first, mut second) = (Bench::showing("pair.obj"), Bench::showing("pair.obj"));
    first.app.choose_look(lustra::Look::Dark);
    first.app.look.exposure = 1.5;
    first.press(Key::Num4);
    first.app.save_settings();
    let Some(Task::Save { bytes, .. }) = first.app.tasks.pop() else { panic!("nothing is saved") };
    second.app.take_settings(lustra::Settings::from_bytes(&bytes).unwrap());
    second.wait(2);
    let settings = second.app.settings();
    assert_eq!((settings.get_exposure(), settings.get_environment().name()), (1.5, Some("rim")));
    assert!(second.app.rig.aim().0.abs_diff_eq(first.app.rig.aim().0, 1e-3));
}

#[test]
fn flying_moves_along_the_view_and_takes_its_keys_from_the_others() {
    let mut bench = Bench::showing("pair.obj");
    let start = bench.app.rig.aim().0;
    bench.press(Key::F);
    bench.key(Key::S, true);
    bench.wait(59);
    bench.key(Key::S, false);
    // 0.4 of the diagonal in one second.
    assert!((bench.app.rig.aim().0 - start).abs_diff_eq(DVec3::Z * 0.4 * 20f64.sqrt(), 1e-3));
    assert_eq!(bench.app.look, ViewOptions::default());
}

#[test]
fn an_animation_plays_in_real_time_and_loops() {
    let mut bench = Bench::showing("slider.gltf");
    bench.press(Key::Space);
    bench.wait(148);
    // 2.5 s into a loop of 2 s, at 2 units a second.
    let [low, _] = bench.app.model.as_ref().unwrap().scene.bounds().unwrap().unwrap();
    assert!((low[0] - 1.0).abs() < 1e-3, "{low:?}");
    assert!(command(&bench.app).unwrap().contains(" --animation slide --time 0."));
}

#[test]
fn steering_starts_from_the_files_camera() {
    let mut bench = Bench::showing("slider.gltf");
    bench.app.rig.look_through(0);
    bench.wait(1);
    assert!(command(&bench.app).unwrap().contains(" --camera 0 "));
    bench.app.rig.hold();
    let (eye, target, fov) = bench.app.rig.aim();
    assert!(eye.abs_diff_eq(DVec3::new(1.0, 2.0, 9.0), 1e-5) && target.abs_diff_eq(DVec3::new(1.0, 2.0, 0.0), 1e-5));
    assert!((fov.to_radians() - 0.5).abs() < 1e-5);
}

#[test]
fn edits_reach_the_scene_and_the_command_and_can_be_put_back() {
    let mut app = Bench::showing("pair.obj").app;
    let ior = |app: &App| app.model.as_ref().unwrap().material(1).get(Property::Ior);
    app.change(|model| model.set(1, "ior", Some("2.4".to_owned())));
    app.change(|model| model.set(1, "ior", Some("0.5".to_owned())));
    assert!(app.errors["change"].contains("ior must be"));
    assert_eq!(ior(&app), PropertyValue::Number(2.4));
    let due = if cfg!(windows) { "'it''s right.ior=2.4'" } else { r"'it'\''s right.ior=2.4'" };
    assert!(command(&app).unwrap().ends_with(&format!(" --set {due}")));
    app.step(0);
    load_all(&mut app);
    assert_eq!(ior(&app), PropertyValue::Number(2.4));
    app.model.as_mut().unwrap().dragged = None;
    app.change(|model| model.set(1, "ior", None));
    assert_eq!(ior(&app), PropertyValue::Number(1.5));
    app.change(|model| model.undo(false));
    assert_eq!(ior(&app), PropertyValue::Number(2.4));
}

#[test]
fn a_failure_or_a_stale_answer_leaves_the_last_model_up() {
    let mut app = Bench::showing("pair.obj").app;
    app.open(&["a.obj", "a.png", "b.obj", "sky.HDR", "readme.txt"].map(PathBuf::from));
    app.step(-1);
    let [sky, first, second] = &jobs(&mut app)[..] else { panic!("three files are due") };
    assert!(sky.kind == FileKind::Environment && first.path == Path::new("a.obj") && second.path == Path::new("b.obj"));
    assert_eq!(second.side_files, ["a.png", "sky.HDR"].map(Path::new));
    app.finish(first.ticket, loaded(&first.path));
    app.finish(second.ticket, Err("b.obj: the file is empty".to_owned().into()));
    assert_eq!(app.model.unwrap().request.path, Path::new("pair.obj"));
    assert_eq!(app.errors["src"], "b.obj: the file is empty");
}

#[test]
fn a_side_file_is_never_taken_from_another_models_folder() {
    let offered = ["all/a/maps/Wood.png", "all/b/steel.png", "all/shared/rust.png", "moss.png"].map(PathBuf::from);
    let found = |reference| side_file(&offered, Path::new("all/a/a.obj"), reference).and_then(Path::to_str);
    assert_eq!(found("C:/art/wood.PNG"), Some("all/a/maps/Wood.png"));
    assert_eq!(found("../shared/rust.png"), Some("all/shared/rust.png"));
    assert_eq!(found("maps/moss.png"), Some("moss.png"));
    assert_eq!(found("steel.png"), None);
}

#[test]
fn a_bad_attribute_says_what_it_takes_and_changes_nothing() {
    let mut look = ViewOptions::default();
    assert_eq!(look.set("shading", Some("toon")).unwrap_err(), "shading takes pbr or stylized, not \"toon\"");
    assert!(look.set("exposure", Some("NaN")).is_err() && look.set("background", Some("red")).is_err());
    assert_eq!(look, ViewOptions::default());
    look.set("background", Some("#102030")).unwrap();
    assert_eq!(look.backdrop, [16, 32, 48]);
}
