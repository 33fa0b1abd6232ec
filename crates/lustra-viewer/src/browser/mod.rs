//! The viewer in a web worker. `web/worker.js` feeds it, and runs its errands.

mod controls;
mod glyphs;
mod input;
mod job;

use std::path::PathBuf;

use egui::{ColorImage, Event, FontData, Modifiers, OutputCommand, Pos2, RawInput, Rect, vec2};
use lustra::wgpu31::wgpu;
use lustra::{Backend, Environment, Look, Named};
use wasm_bindgen::prelude::wasm_bindgen;
use web_time::Instant;

use self::job::{Job, Outcome};
use crate::app::{App, Drawing, Task};
use crate::camera::Rig;
use crate::errors::DRAWING;
use crate::files::{FileKind, name_of};
use crate::screen::{BUSY_WAIT, GpuDisplay, Screen};
use crate::ui::set_fonts;

#[wasm_bindgen(js_namespace = lustraHost)]
extern "C" {
    /// Answered by `finish`.
    fn load(job: Job);
    /// Takes JSON. Answered by `drawn` or `failedToDraw`.
    fn draw(ticket: f64, is_draft: bool, choice: &str, settings: &str);
    #[wasm_bindgen(js_name = stopDrawing)]
    fn stop_drawing();
    /// Shows a frame that the CPU has painted.
    fn present(width: u32, pixels: &[u8]);
    fn save(name: &str, bytes: Vec<u8>);
    fn shown(name: &str, triangles: f64, warnings: Vec<String>);
    /// With no message, the error about this has gone.
    fn fault(about: &str, message: Option<String>);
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

/// `backend` is `auto`, `webgpu`, `webgl2` or `cpu`.
#[wasm_bindgen(js_name = openDisplay)]
pub async fn open_display(canvas: web_sys::OffscreenCanvas, backend: String) -> Result<Display, String> {
    let gpu = match backend.as_str() {
        "auto" => gpu_on(canvas, wgpu::Backends::BROWSER_WEBGPU | wgpu::Backends::GL, "").await.ok(),
        "webgpu" => Some(gpu_on(canvas, wgpu::Backends::BROWSER_WEBGPU, "WebGPU").await?),
        "webgl2" => Some(gpu_on(canvas, wgpu::Backends::GL, "WebGL2").await?),
        "cpu" => None,
        _ => return Err(format!("backend takes auto or webgpu or webgl2 or cpu, not \"{backend}\"")),
    };
    let screen = Screen::new(gpu);
    screen.ctx.add_glyph_rasterizer(glyphs::rasterizer());
    screen.ctx.enable_accesskit();
    // The browser has its own zoom.
    screen.ctx.options_mut(|options| options.zoom_with_keyboard = false);
    Ok(Display(screen))
}

async fn gpu_on(canvas: web_sys::OffscreenCanvas, backends: wgpu::Backends, name: &str) -> Result<GpuDisplay, String> {
    let descriptor = wgpu::InstanceDescriptor { backends, ..wgpu::InstanceDescriptor::new_without_display_handle() };
    let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
    let missing = format!("this browser offers no {name}");
    let surface = instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas)).map_err(|_| missing.clone())?;
    let open = async { GpuDisplay::new(&GpuDisplay::adapter_for(&instance, &surface).await?, surface).await };
    open.await.map_err(|cause| format!("{missing} ({cause})"))
}

#[wasm_bindgen]
pub struct Viewer {
    app: App,
    screen: Option<Screen>,
    events: Vec<Event>,
    modifiers: Modifiers,
    pointer: Pos2,
    start: Instant,
    /// What the element was last told of each of `NEWS`.
    told: [String; 3],
    font: Option<FontData>,
}

const NEWS: [&str; 3] = ["cursor", "controls", "strayed"];

#[wasm_bindgen]
impl Viewer {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        let (events, modifiers, pointer, told) = Default::default();
        let mut app = App::new();
        app.panels.controls = false;
        Self { app, screen: None, events, modifiers, pointer, start: Instant::now(), told, font: None }
    }

    /// The model and all settings outlive a display. Gives the name of its back end.
    pub fn attach(&mut self, Display(screen): Display) -> String {
        let screen = self.screen.insert(screen);
        screen.introduce(&mut self.app);
        set_fonts(&screen.ctx, self.font.clone());
        if screen.backend() == Backend::Gl { "webgl2" } else { screen.backend().name() }.to_owned()
    }

    /// Takes the file of the text font.
    #[wasm_bindgen(js_name = setFont)]
    pub fn set_font(&mut self, file: Vec<u8>) {
        self.font = Some(FontData::from_owned(file));
        self.screen.iter().for_each(|screen| set_fonts(&screen.ctx, self.font.clone()));
    }

    pub fn detach(&mut self) {
        self.screen = None;
    }

    /// Takes an attribute of the element, whose URLs are absolute by now.
    pub fn set(&mut self, name: &str, value: Option<String>) {
        let app = &mut self.app;
        match (name, value.as_deref()) {
            ("src", Some(url)) => app.play(vec![url.into()], 0),
            ("src", None) => {
                (app.model, app.playlist, app.wanting) = Default::default();
                app.loading.retain(|(job, _)| job.kind != FileKind::Model);
                app.mend(name);
            }
            ("environment", value) => match Environment::named(value.unwrap_or("studio")) {
                Some(built_in) => app.surround(None, built_in),
                None => app.load(value.unwrap_or_default().into(), FileKind::Environment),
            },
            ("settings", Some(url)) => app.load(url.into(), FileKind::Settings),
            ("settings", None) => app.mend(name),
            ("sample", value) => app.sample = value.map(Into::into),
            ("look", value) => {
                let chosen = value.map_or(Ok(Look::Studio), Look::from_name).map(|look| app.choose_look(look));
                app.judge(name, chosen.map_err(|error| format!("look: {error}")));
            }
            ("auto-rotate", value) => app.auto_rotate = value.is_some(),
            ("autoplay", value) => {
                app.autoplay = value.is_some();
                if app.autoplay != app.playing && app.model.is_some() {
                    app.toggle_play();
                }
            }
            ("controls", value) => app.panels.controls = value.is_some(),
            (_, value) => {
                let outcome = app.look.set(name, value);
                app.judge(name, outcome);
            }
        }
        self.run_errands();
    }

    /// Takes the paths of dropped or chosen files.
    pub fn open(&mut self, paths: Vec<String>) {
        self.app.open(&paths.into_iter().map(PathBuf::from).collect::<Vec<_>>());
        self.run_errands();
    }

    /// Says whether it is shown.
    pub fn finish(&mut self, job: Job, outcome: Outcome) -> bool {
        let is_shown = self.app.finish(job.0.ticket, outcome.result);
        self.run_errands();
        is_shown
    }

    /// Shows an error of the worker's own or, with no message, takes it back.
    pub fn fault(&mut self, about: &str, message: Option<String>) {
        self.app.judge(about, message.map_or(Ok(()), Err));
        self.run_errands();
    }

    /// `pixels` are empty unless there is a new picture.
    pub fn drawn(&mut self, ticket: f64, share: f32, width: usize, pixels: &[u8]) {
        let picture =
            (width > 0).then(|| ColorImage::from_rgba_premultiplied([width, pixels.len() / 4 / width], pixels));
        self.app.drawings.push((ticket as u64, Ok(Drawing { share, picture })));
    }

    #[wasm_bindgen(js_name = failedToDraw)]
    pub fn failed_to_draw(&mut self, ticket: f64, message: String) {
        self.app.drawings.push((ticket as u64, Err(message)));
    }

    #[wasm_bindgen(js_name = resetCamera)]
    pub fn reset_camera(&mut self) {
        self.app.rig = Rig::default();
    }

    /// Whether the picture will stay as it is until there is input.
    #[wasm_bindgen(js_name = isSettled)]
    pub fn is_settled(&self) -> bool {
        let is_final = |screen: &Screen| self.app.model.is_none() || screen.pictures.is_final(&self.app);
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
        let drawn = screen.frame(&mut self.app, input, [width, height]);
        if screen.gpu.is_none() {
            present(width, screen.software.pixels.as_flattened());
        }
        for command in drawn.output.commands {
            if let OutputCommand::CopyText(text) = command {
                tell("copy", &text);
            }
        }
        let controls =
            drawn.output.accesskit_update.as_ref().filter(|_| self.app.panels.controls).map(controls::describe);
        let news = [
            css_name(drawn.output.cursor_icon).to_owned(),
            controls.unwrap_or("[]".to_owned()),
            self.app.rig.has_strayed().to_string(),
        ];
        for ((kind, new), old) in NEWS.into_iter().zip(news).zip(&mut self.told).filter(|((_, new), old)| new != *old) {
            tell(kind, &new);
            *old = new;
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
                Task::Save { stem, extension, bytes } => save(&format!("{stem}.{extension}"), bytes),
                Task::Failed { about, message } => fault(&about, Some(message)),
                Task::Mended(about) => fault(&about, None),
                Task::Draw { ticket, settings, is_draft } => {
                    let choice = serde_json::json!(self.app.model.as_ref().map(|model| model.scene_choice()));
                    match self.app.with_file(*settings).to_json() {
                        Ok(settings) => draw(ticket as f64, is_draft, &choice.to_string(), &settings),
                        Err(error) => self.app.fail(DRAWING, error),
                    }
                }
                Task::StopDrawing => stop_drawing(),
                Task::Shown => self.app.model.iter().for_each(|model| {
                    let warnings = model.warnings().map(ToString::to_string).collect();
                    shown(&name_of(&model.request.path), model.report.triangles() as f64, warnings);
                }),
            }
        }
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
