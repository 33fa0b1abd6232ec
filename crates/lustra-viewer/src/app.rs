//! All that the viewer shows and remembers. It does no I/O: its host runs its errands.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use lustra::{Camera, Environment, Error, Look, Quality, Quantity, Ray, Settings, Shading, Statistics};
use web_time::Instant;

use crate::camera::Rig;
use crate::errors::{CHANGE, ERRAND, Errors};
use crate::files::{FileKind, name_of, place_of};
use crate::look::ViewOptions;
use crate::model::{Model, ModelChoice};
use crate::opening::LoadRequest;
use crate::panels::Panels;

/// The paths a pixel of a refined picture.
const PATHS: u32 = 64;

/// What the host is to do or to tell.
#[derive(Debug, PartialEq)]
pub enum Task {
    /// Answer with [`App::finish`].
    Load(LoadRequest),
    /// Have the model drawn on another thread, and add to [`App::drawings`]. Drafts have a thread of their own.
    Draw {
        ticket: u64,
        settings: Box<Settings>,
        is_draft: bool,
    },
    /// Stop what is being drawn there, but for a draft.
    StopDrawing,
    ChooseFiles,
    ChooseFolder,
    Copy(String),
    Save {
        stem: String,
        extension: &'static str,
        bytes: Vec<u8>,
    },
    /// The first picture of a newly loaded model has been drawn.
    Shown,
    Failed {
        about: String,
        message: String,
    },
    Mended(String),
}

/// How far another thread has come with a picture.
pub struct Drawing {
    /// 1 at its end.
    pub share: f32,
    pub picture: Option<egui::ColorImage>,
}

/// How good a picture is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Draft,
    Still(Quality),
    Traced,
}

/// What the last picture cost.
pub struct Measure {
    /// Of one that the window's own device drew.
    pub statistics: Option<Statistics>,
    pub diagnostics: Vec<lustra::Diagnostic>,
    pub stage: Stage,
    pub size: [u32; 2],
    pub time: Duration,
}

/// All that decides the picture. An equal one needs no new drawing.
#[derive(Clone, Copy, PartialEq)]
pub struct FrameState {
    pub look: ViewOptions,
    pub size: [u32; 2],
    rig: Rig,
    revisions: [u64; 2],
}

/// What the screen can do.
#[derive(Default)]
pub struct Abilities {
    pub adapter: String,
    pub traces_paths: bool,
    pub draws_wireframe: bool,
}

#[derive(Default)]
pub struct App {
    pub model: Option<Model>,
    pub look: ViewOptions,
    /// The environment, and all else that a look or a settings file has set and `look` has not.
    pub base: Settings,
    pub environment_file: Option<PathBuf>,
    /// The last that was chosen, unless a settings file has come since.
    pub preset: Option<Look>,
    pub rig: Rig,
    /// That of a settings file, until there is a model to place it by.
    wanted_camera: Option<Camera>,
    /// The picture's size in pixels.
    pub size: [u32; 2],
    pub selected: Option<usize>,
    /// The ray of the click that selected it.
    pub picked: Option<Ray>,
    pub playing: bool,
    pub autoplay: bool,
    pub flying: bool,
    pub auto_rotate: bool,
    pub wants_screenshot: bool,
    pub panels: Panels,
    /// The models to step through, and the one that was last asked for.
    pub playlist: Vec<PathBuf>,
    pub current: usize,
    pub side_files: Vec<PathBuf>,
    /// A model that the welcome offers.
    pub sample: Option<PathBuf>,
    /// At most one file of each kind, each with its start.
    pub loading: Vec<(LoadRequest, Instant)>,
    /// The last model, if it failed for want of a side file.
    pub wanting: Option<LoadRequest>,
    /// How models are loaded, as flags of `lustra render`.
    pub loading_flags: Vec<String>,
    pub tickets: u64,
    /// Counts new models and changes to `base`.
    pub revision: u64,
    pub unshown: bool,
    pub errors: Errors,
    pub notice: Option<(String, Instant)>,
    /// By their tickets.
    pub drawings: Vec<(u64, Result<Drawing, String>)>,
    /// The share that is done of a path-traced picture in the making.
    pub progress: Option<f32>,
    pub measure: Option<Measure>,
    pub abilities: Abilities,
    pub tasks: Vec<Task>,
}

impl App {
    pub fn new() -> Self {
        Self { size: [1, 1], preset: Some(Look::Studio), ..Self::default() }
    }

    pub fn tell(&mut self, message: impl Display) {
        self.notice = Some((message.to_string(), Instant::now()));
    }

    /// Changes the model, if there is one, and shows any error.
    pub fn change(&mut self, change: impl FnOnce(&mut Model) -> Result<(), Error>) {
        let Some(model) = &mut self.model else { return };
        let (before, revision) = (model.choice, model.revision);
        let outcome = change(model);
        if model.choice.animation != before.animation {
            self.rig.fit_again_if_whole();
        }
        if model.choice.variant != before.variant
            && let Some(hit) = self.picked.and_then(|ray| model.scene.pick(ray).ok()?)
        {
            self.selected = model.number_of(hit.material());
        }
        self.playing &= outcome.is_ok();
        if outcome.is_err() || model.revision != revision {
            self.judge(CHANGE, outcome);
        }
    }

    pub fn toggle_play(&mut self) {
        let Some(model) = self.model.as_ref().filter(|model| !model.report.animations().is_empty()) else {
            return self.tell("This model has no animation");
        };
        let choice = ModelChoice { animation: model.choice.animation.or(Some(0)), ..model.choice };
        self.playing = !self.playing;
        self.change(|model| model.choose(choice));
    }

    /// Moves the animation and the turntable on, and places the camera.
    pub fn advance(&mut self, seconds: f32) {
        if self.playing {
            self.change(|model| {
                let seconds = (model.choice.seconds + seconds) % model.duration().max(f32::MIN_POSITIVE);
                model.choose(ModelChoice { seconds, ..model.choice })
            });
        }
        let (settings, Some(model)) = (self.settings(), &self.model) else { return };
        let settled = self.rig.settle(model, &settings);
        let taken = self.wanted_camera.take().map(|camera| self.rig.take(&model.scene, &settings.camera(camera)));
        if let Err(error) = settled.and(taken.unwrap_or(Ok(()))) {
            self.rig.hold();
            self.fail(CHANGE, error);
        }
        if self.auto_rotate {
            const RADIANS_A_SECOND: f64 = 0.4;
            self.rig.orbit(glam::DVec2::X * RADIANS_A_SECOND * f64::from(seconds));
        }
    }

    pub fn choose_look(&mut self, look: Look) {
        let had_ground = self.look.ground;
        let settings = self.settings().look(look);
        self.surround(None, settings.get_environment());
        (self.look, self.base, self.preset) = (self.look.taking(&settings), settings, Some(look));
        if self.look.ground != had_ground {
            self.rig.fit_again_if_whole();
        }
    }

    /// The window keeps its size, and decides itself how to refine.
    pub fn take_settings(&mut self, settings: Settings) {
        let (environment, earlier) = (settings.get_environment(), self.base.get_environment());
        self.wanted_camera = Some(settings.get_camera()).filter(|camera| *camera != Camera::new());
        (self.look, self.preset) = (self.look.taking(&settings), None);
        self.base = settings.path_trace(0).denoise(false).environment(earlier);
        self.revision += 1;
        match environment.path() {
            Some(file) => self.load(file.to_owned(), FileKind::Environment),
            None => self.surround(None, environment),
        }
    }

    pub fn settings(&self) -> Settings {
        self.look.over(self.base.clone()).size(self.size[0], self.size[1]).camera(self.rig.camera())
    }

    /// Whether the picture is to end up path traced.
    pub fn refines_to_paths(&self) -> bool {
        let ViewOptions { quality, shading, quantity, shadows, wireframe, .. } = self.look;
        let is_lit = shading == Shading::Physical && quantity == Quantity::Light && shadows;
        self.abilities.traces_paths && quality.is_none() && is_lit && !wireframe
    }

    pub fn settings_at(&self, stage: Stage) -> Settings {
        match stage {
            Stage::Draft => self.settings().quality(Quality::Interactive),
            // Its shaders would take longer to compile than the first paths take to trace.
            Stage::Still(quality) if self.refines_to_paths() => self.settings().quality(quality).indirect(false),
            Stage::Still(quality) => self.settings().quality(quality),
            Stage::Traced => self.settings().path_trace(PATHS).denoise(true),
        }
    }

    /// Those of the picture at rest, with an environment that names its file.
    pub fn final_settings(&self) -> Settings {
        let last = self.measure.as_ref().map(|it| it.stage).filter(|stage| matches!(stage, Stage::Still(_)));
        let still = self.look.quality.map(Stage::Still).or(last).unwrap_or(Stage::Still(Quality::Standard));
        self.with_file(self.settings_at(if self.refines_to_paths() { Stage::Traced } else { still }))
    }

    /// `settings` as they can be saved.
    pub fn with_file(&self, settings: Settings) -> Settings {
        self.environment_file.iter().map(|file| Environment::file(place_of(file))).fold(settings, Settings::environment)
    }

    pub fn shot(&self) -> Option<FrameState> {
        let revisions = [self.revision, self.model.as_ref()?.revision];
        Some(FrameState { look: self.look, size: self.size, rig: self.rig, revisions })
    }

    pub fn drawn(&mut self, measure: Measure, shot: &FrameState) {
        self.measure = Some(measure);
        if shot.revisions[0] == self.revision && std::mem::take(&mut self.unshown) {
            self.tasks.push(Task::Shown);
        }
    }

    /// It waits for the picture to be refined, so all comes to rest.
    pub fn ask_for_screenshot(&mut self) {
        (self.wants_screenshot, self.playing, self.auto_rotate) = (self.model.is_some(), false, false);
    }

    pub fn save_settings(&mut self) {
        match self.final_settings().to_toml() {
            Ok(text) => self.save("toml", text.into()),
            Err(error) => self.fail(ERRAND, error),
        }
    }

    pub fn save(&mut self, extension: &'static str, bytes: Vec<u8>) {
        let name = self.model.as_ref().map(|model| name_of(&model.request.path)).unwrap_or_default();
        let stem = Path::new(&name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.tasks.push(Task::Save { stem, extension, bytes });
    }
}
