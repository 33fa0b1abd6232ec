//! The viewer in a web worker. `web/worker.js` feeds it, and runs its errands.

mod job;

use std::path::PathBuf;

use egui::{
    Event, Key, Modifiers, MouseWheelUnit, OutputCommand, PointerButton, Pos2, RawInput, Rect, TouchPhase, vec2,
};
use lustra::Environment;
use lustra::wgpu31::wgpu;
use wasm_bindgen::prelude::wasm_bindgen;
use web_time::Instant;

use self::job::{Job, Outcome};
use crate::app::{App, Task};
use crate::files::name_of;
use crate::screen::{BUSY_WAIT, Screen};

#[wasm_bindgen(js_namespace = lustraHost)]
extern "C" {
    /// Answered by `finish`.
    fn load(job: Job);
    fn save(name: &str, png: Vec<u8>);
    fn shown(name: &str, triangles: f64, warnings: Vec<String>);
    /// Passes a message on to the element.
    fn tell(kind: &str, text: &str);
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| tell("crashed", &panic.to_string())));
}

/// A canvas with a device.
#[wasm_bindgen]
pub struct Display(Screen);

/// `backend` is `auto`, `webgpu` or `webgl2`.
#[wasm_bindgen(js_name = openDisplay)]
pub async fn open_display(canvas: web_sys::OffscreenCanvas, backend: String) -> Result<Display, String> {
    let (backends, named) = match backend.as_str() {
        "auto" => (wgpu::Backends::BROWSER_WEBGPU | wgpu::Backends::GL, "neither WebGPU nor WebGL2"),
        "webgpu" => (wgpu::Backends::BROWSER_WEBGPU, "no WebGPU"),
        "webgl2" => (wgpu::Backends::GL, "no WebGL2"),
        _ => return Err(format!("backend takes auto or webgpu or webgl2, not \"{backend}\"")),
    };
    let descriptor = wgpu::InstanceDescriptor { backends, ..wgpu::InstanceDescriptor::new_without_display_handle() };
    let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
    let missing = format!("this browser offers {named}");
    let surface = instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas)).map_err(|_| missing.clone())?;
    Screen::new(&instance, surface).await.map(Display).map_err(|cause| format!("{missing} ({cause})"))
}

#[wasm_bindgen]
pub struct Viewer {
    app: App,
    screen: Option<Screen>,
    events: Vec<Event>,
    modifiers: Modifiers,
    start: Instant,
    cursor: egui::CursorIcon,
}

#[wasm_bindgen]
impl Viewer {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        let (events, modifiers, cursor) = Default::default();
        let mut app = App::new();
        app.panels.controls = false;
        Self { app, screen: None, events, modifiers, start: Instant::now(), cursor }
    }

    /// The model and all settings outlive a display.
    pub fn attach(&mut self, display: Display) {
        tell(
            "backend",
            if display.0.picture.renderer().adapter().backend() == lustra::Backend::Gl { "webgl2" } else { "webgpu" },
        );
        self.screen.insert(display.0).introduce(&mut self.app);
    }

    pub fn detach(&mut self) {
        self.screen = None;
    }

    /// Takes an attribute of the element, whose URLs are absolute by now.
    pub fn set(&mut self, name: &str, value: Option<String>) {
        let app = &mut self.app;
        match (name, value.as_deref()) {
            ("src", Some(url)) => app.play(vec![url.into()], 0),
            ("src", None) => (app.model, app.playlist, app.loading) = Default::default(),
            ("environment", None | Some("studio")) => app.surround("studio".into(), Environment::studio()),
            ("environment", Some("none")) => app.surround("none".into(), Environment::none()),
            ("environment", Some(url)) => app.load(url.into(), true),
            ("auto-rotate", value) => app.auto_rotate = value.is_some(),
            ("controls", value) => app.panels.controls = value.is_some(),
            (_, value) => app.look.set(name, value).unwrap_or_else(|error| app.fail(error)),
        }
        self.run_errands();
    }

    /// Takes the paths of dropped or chosen files.
    pub fn open(&mut self, paths: Vec<String>) {
        self.app.open(&paths.into_iter().map(PathBuf::from).collect::<Vec<_>>());
        self.run_errands();
    }

    pub fn finish(&mut self, job: Job, outcome: Outcome) {
        self.app.finish(job.0.ticket, outcome.result);
        self.run_errands();
    }

    /// Whether the picture will stay as it is until there is input.
    #[wasm_bindgen(js_name = isSettled)]
    pub fn is_settled(&self) -> bool {
        let is_final = |screen: &Screen| self.app.model.is_none() || screen.picture.is_final(&self.app);
        self.app.loading.is_empty() && self.screen.as_ref().is_some_and(is_final)
    }

    /// Draws a frame of `width` × `height` pixels, and returns the milliseconds until the next is due.
    pub fn frame(&mut self, width: u32, height: u32, pixels_per_point: f32) -> Option<f64> {
        if let Some(lost) = self.screen.take_if(|screen| screen.loss().is_some()) {
            tell("lost", lost.loss().unwrap_or_default());
        }
        let screen = self.screen.as_mut()?;
        if screen.is_busy() {
            return Some(1e3 * BUSY_WAIT.as_secs_f64());
        }
        let points = vec2(width as f32, height as f32) / pixels_per_point;
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, points / screen.ctx.zoom_factor())),
            time: Some(self.start.elapsed().as_secs_f64()),
            events: std::mem::take(&mut self.events),
            ..RawInput::default()
        };
        input.viewports.values_mut().for_each(|viewport| viewport.native_pixels_per_point = Some(pixels_per_point));
        // The browser has its own zoom.
        screen.ctx.options_mut(|options| options.zoom_with_keyboard = false);
        let drawn = screen.frame(&mut self.app, input, [width, height]);
        for command in drawn.output.commands {
            if let OutputCommand::CopyText(text) = command {
                tell("copy", &text);
            }
        }
        if std::mem::replace(&mut self.cursor, drawn.output.cursor_icon) != self.cursor {
            tell("cursor", css_name(self.cursor));
        }
        self.run_errands();
        drawn.next.map(|delay| 1e3 * delay.as_secs_f64())
    }

    fn run_errands(&mut self) {
        for task in std::mem::take(&mut self.app.tasks) {
            match task {
                Task::Load(job) => load(Job(job)),
                Task::ChooseFiles => tell("choose", "files"),
                Task::ChooseFolder => tell("choose", "folder"),
                Task::Copy(text) => tell("copy", &text),
                Task::Save { stem, png } => save(&format!("{stem}.png"), png),
                Task::Failed(message) => tell("failed", &message),
                Task::Shown => self.app.model.iter().for_each(|model| {
                    let warnings = model.warnings().map(ToString::to_string).collect();
                    shown(&name_of(&model.path), model.report.triangles() as f64, warnings);
                }),
            }
        }
    }
}

/// Input, in the terms of the DOM's events.
#[wasm_bindgen]
impl Viewer {
    pub fn modifiers(&mut self, alt: bool, shift: bool, command: bool) {
        let modifiers = Modifiers { alt, shift, command, ctrl: command, mac_cmd: false };
        if std::mem::replace(&mut self.modifiers, modifiers) != modifiers {
            self.events.push(Event::ModifiersChanged(modifiers));
        }
    }

    /// `finger` is the pointer's id if it is a touch. The primary one stands in for the mouse too.
    pub fn pointer(&mut self, kind: &str, x: f32, y: f32, button: i16, finger: Option<u32>, is_primary: bool) {
        let (pos, modifiers) = (Pos2::new(x, y), self.modifiers);
        let phase = match kind {
            "pointerdown" => TouchPhase::Start,
            "pointermove" => TouchPhase::Move,
            "pointerup" => TouchPhase::End,
            "pointercancel" => TouchPhase::Cancel,
            _ => return self.events.extend(is_primary.then_some(Event::PointerGone)),
        };
        if is_primary {
            let button = match button {
                1 => PointerButton::Middle,
                2 => PointerButton::Secondary,
                _ => PointerButton::Primary,
            };
            let press = Event::PointerButton { pos, button, pressed: phase == TouchPhase::Start, modifiers };
            self.events.push(Event::PointerMoved(pos));
            self.events.extend((phase != TouchPhase::Move).then_some(press));
        }
        let touch =
            |id: u32| Event::Touch { device_id: egui::TouchDeviceId(0), id: id.into(), phase, pos, force: None };
        self.events.extend(finger.map(touch));
    }

    pub fn wheel(&mut self, x: f32, y: f32, mode: u32) {
        let unit = [MouseWheelUnit::Point, MouseWheelUnit::Line, MouseWheelUnit::Page][mode.min(2) as usize];
        let (phase, source) = (TouchPhase::Move, egui::MouseWheelSource::Unknown);
        self.events.push(Event::MouseWheel { unit, delta: -vec2(x, y), phase, source, modifiers: self.modifiers });
    }

    pub fn key(&mut self, name: &str, pressed: bool) {
        let modifiers = self.modifiers;
        self.events.extend(Key::from_name(name).map(|key| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        }));
        if pressed && !modifiers.command && name.chars().count() == 1 {
            self.events.push(Event::Text(name.to_owned()));
        }
    }

    pub fn focus(&mut self, focused: bool) {
        self.events.push(Event::WindowFocused(focused));
    }
}

fn css_name(cursor: egui::CursorIcon) -> &'static str {
    match cursor {
        egui::CursorIcon::Text => "text",
        egui::CursorIcon::PointingHand => "pointer",
        egui::CursorIcon::ResizeHorizontal | egui::CursorIcon::ResizeEast | egui::CursorIcon::ResizeWest => "ew-resize",
        _ => "default",
    }
}
