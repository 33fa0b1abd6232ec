//! All that the viewer shows and remembers. It does no I/O: its host runs its errands.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use lustra::{Environment, Error, Quality, Scene, Settings, Statistics};
use web_time::Instant;

use crate::camera::Rig;
use crate::files::{FileKind, kind_of, may_be_named, name_of};
use crate::look::ViewOptions;
use crate::model::{Model, ModelChoice};
use crate::panels::Panels;

/// A file to load.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadRequest {
    /// Tells its answer from that of an earlier job.
    pub ticket: u64,
    pub path: PathBuf,
    pub is_environment: bool,
    /// Dropped files that a model may name.
    pub side_files: Vec<PathBuf>,
}

pub enum LoadResult {
    Model(Box<Scene>),
    Environment(Environment),
}

/// What the host is to do or to tell.
#[derive(Debug, PartialEq)]
pub enum Task {
    /// Answer with [`App::finish`].
    Load(LoadRequest),
    ChooseFiles,
    ChooseFolder,
    Copy(String),
    Save {
        stem: String,
        png: Vec<u8>,
    },
    /// The first picture of a newly loaded model has been drawn.
    Shown,
    Failed(String),
}

/// What the last picture cost.
pub struct Measure {
    pub statistics: Statistics,
    pub diagnostics: Vec<lustra::Diagnostic>,
    pub quality: Quality,
    pub draft: bool,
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

#[derive(Default)]
pub struct App {
    pub model: Option<Model>,
    pub look: ViewOptions,
    pub rig: Rig,
    /// What `--env` would be given, and its light.
    pub environment: (PathBuf, Environment),
    /// The picture's size in pixels.
    pub size: [u32; 2],
    pub selected: Option<usize>,
    pub playing: bool,
    pub flying: bool,
    pub auto_rotate: bool,
    pub wants_screenshot: bool,
    pub panels: Panels,

    /// The models to step through, and the one that was last asked for.
    pub playlist: Vec<PathBuf>,
    pub current: usize,
    side_files: Vec<PathBuf>,
    /// At most one model and one environment, each with its start.
    pub loading: Vec<(LoadRequest, Instant)>,
    /// How models are loaded, as flags of `lustra render`.
    pub loading_flags: Vec<String>,
    tickets: u64,
    /// Counts new models and environments.
    revision: u64,
    unshown: bool,

    pub error: Option<String>,
    pub notice: Option<(String, Instant)>,
    pub measure: Option<Measure>,
    pub adapter: String,
    pub tasks: Vec<Task>,
}

impl App {
    pub fn new() -> Self {
        Self { environment: ("studio".into(), Environment::default()), size: [1, 1], ..Self::default() }
    }

    /// Takes dropped or chosen files: models to step through, an environment, and side files.
    pub fn open(&mut self, paths: &[PathBuf]) {
        let of_kind = |kind| paths.iter().filter(|path| kind_of(path) == kind).cloned().collect::<Vec<_>>();
        let (mut models, environments, side_files) =
            (of_kind(FileKind::Model), of_kind(FileKind::Environment), of_kind(FileKind::SideFile));
        if models.is_empty() && environments.is_empty() && side_files.is_empty() {
            // The loader goes by content, and names the format of what it cannot read.
            models = paths.to_vec();
        }
        if environments.len() == 1 || models.is_empty() {
            environments.into_iter().take(1).for_each(|path| self.load(path, true));
        }
        if !models.is_empty() {
            self.side_files = paths.iter().filter(|path| may_be_named(path)).cloned().collect();
            self.play(models, 0);
        } else if !side_files.is_empty() {
            self.side_files.retain(|earlier| side_files.iter().all(|later| later.file_name() != earlier.file_name()));
            self.side_files.extend(side_files);
            if self.playlist.is_empty() {
                self.fail(format!(
                    "there is no model to use these files: drop it with them, as {}",
                    lustra::ModelFormat::titles()
                ));
            }
            self.step(0);
        }
    }

    /// Shows `models[first]`, with the others to step through.
    pub fn play(&mut self, models: Vec<PathBuf>, first: usize) {
        (self.playlist, self.current) = (models, first);
        self.step(0);
    }

    /// Goes to a neighbouring model, or with 0 loads this one again.
    pub fn step(&mut self, by: isize) {
        if let Some(next) = (self.current as isize + by).checked_rem_euclid(self.playlist.len() as isize) {
            self.current = next as usize;
            self.load(self.playlist[self.current].clone(), false);
        }
    }

    pub fn load(&mut self, path: PathBuf, is_environment: bool) {
        self.tickets += 1;
        let job = LoadRequest { ticket: self.tickets, path, is_environment, side_files: self.side_files.clone() };
        self.loading.retain(|(earlier, _)| earlier.is_environment != is_environment);
        self.loading.push((job.clone(), Instant::now()));
        self.tasks.push(Task::Load(job));
    }

    /// Takes a job's result, unless a later job has replaced it. After an error, what was shown stays.
    pub fn finish(&mut self, ticket: u64, result: Result<LoadResult, String>) {
        let Some(at) = self.loading.iter().position(|(job, _)| job.ticket == ticket) else { return };
        let path = self.loading.remove(at).0.path;
        match result {
            Ok(LoadResult::Model(scene)) => match Model::new(path.clone(), *scene) {
                Ok(model) => self.show(model),
                Err(error) => self.fail(format!("{}: {error}", name_of(&path))),
            },
            Ok(LoadResult::Environment(environment)) => self.surround(path, environment),
            Err(message) => self.fail(message),
        }
    }

    /// The same file again keeps the camera and what was chosen.
    fn show(&mut self, mut model: Model) {
        match self.model.take().filter(|earlier| earlier.path == model.path) {
            Some(earlier) => {
                self.playing &= model.choose(earlier.choice).is_ok();
                self.selected = self.selected.filter(|number| *number < model.materials.len());
                let kept = model.take_edits(earlier);
                self.tell(if kept { "Reloaded" } else { "Reloaded; changed materials have the file's values again" });
            }
            None => {
                (self.rig, self.playing) = (Rig::default(), false);
                self.selected = (model.materials.len() == 1).then_some(0);
                self.panels.mark = None;
            }
        }
        self.panels.thumbnails.clear();
        (self.model, self.error, self.unshown) = (Some(model), None, true);
        self.revision += 1;
    }

    pub fn surround(&mut self, name: PathBuf, environment: Environment) {
        self.loading.retain(|(job, _)| !job.is_environment);
        self.environment = (name, environment);
        self.revision += 1;
    }

    pub fn fail(&mut self, message: impl Display) {
        self.error = Some(message.to_string());
        self.tasks.push(Task::Failed(message.to_string()));
    }

    pub fn tell(&mut self, message: impl Display) {
        self.notice = Some((message.to_string(), Instant::now()));
    }

    /// Changes the model, if there is one, and shows any error.
    pub fn change(&mut self, change: impl FnOnce(&mut Model) -> Result<(), Error>) {
        if let Some(Err(error)) = self.model.as_mut().map(change) {
            self.playing = false;
            self.fail(error);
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
        let Some(model) = &self.model else { return };
        if let Err(error) =
            self.rig.settle(&model.scene, self.look.settings(), self.size, self.look.up.unwrap_or(model.scene.up()))
        {
            self.rig.hold();
            self.fail(error);
        }
        if self.auto_rotate {
            const RADIANS_A_SECOND: f64 = 0.4;
            self.rig.orbit(glam::DVec2::X * RADIANS_A_SECOND * f64::from(seconds));
        }
    }

    pub fn settings(&self) -> Settings {
        let settings = self.look.settings().size(self.size[0], self.size[1]);
        settings.camera(self.rig.camera()).environment(self.environment.1.clone())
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

    pub fn save(&mut self, png: Vec<u8>) {
        let name = self.model.as_ref().map(|model| name_of(&model.path)).unwrap_or_default();
        let stem = Path::new(&name).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.tasks.push(Task::Save { stem, png });
    }
}
