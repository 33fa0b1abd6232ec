//! Which files are loaded, and what becomes of them.

use std::path::PathBuf;

use lustra::{Environment, Scene, Settings};
use web_time::Instant;

use crate::app::{App, Task};
use crate::camera::Rig;
use crate::errors::{CHANGE, ERRAND};
use crate::files::{FileKind, kind_of, may_be_named, name_of};
use crate::model::Model;

/// A file to load.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadRequest {
    /// Tells its answer from that of an earlier job.
    pub ticket: u64,
    pub path: PathBuf,
    pub kind: FileKind,
    /// Dropped files that a model may name.
    pub side_files: Vec<PathBuf>,
    /// Whether it is the model that is shown. A path does not tell: a browser gives a chosen file none but its name.
    pub is_reload: bool,
}

pub enum Loaded {
    Model(Box<Scene>),
    Environment(Environment),
    Settings(Box<Settings>),
}

pub struct LoadFailure {
    pub message: String,
    /// Whether a side file would mend it.
    pub lacks_file: bool,
}

pub type LoadResult = Result<Loaded, LoadFailure>;

impl From<String> for LoadFailure {
    fn from(message: String) -> Self {
        Self { message, lacks_file: false }
    }
}

impl From<lustra::Error> for LoadFailure {
    fn from(error: lustra::Error) -> Self {
        Self { message: error.to_string(), lacks_file: error.diagnostic().is_some_and(crate::files::lacks_file) }
    }
}

impl App {
    /// Takes dropped or chosen files: models to step through, an environment, settings, and side files.
    pub fn open(&mut self, paths: &[PathBuf]) {
        let of_kind = |kind| paths.iter().filter(|path| kind_of(path) == kind).cloned().collect::<Vec<_>>();
        let [mut models, environments, settings, side_files] =
            [FileKind::Model, FileKind::Environment, FileKind::Settings, FileKind::SideFile].map(of_kind);
        if models.len() + environments.len() + settings.len() + side_files.len() == 0 {
            // The loader goes by content, and names the format of what it cannot read.
            models = paths.to_vec();
        }
        self.mend(ERRAND);
        if environments.len() == 1 || models.is_empty() {
            environments.into_iter().take(1).for_each(|path| self.load(path, FileKind::Environment));
        }
        // Many a model comes with a JSON file of another program's.
        let is_meant =
            |path: &PathBuf| models.is_empty() || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
        settings.into_iter().filter(is_meant).take(1).for_each(|path| self.load(path, FileKind::Settings));
        if !models.is_empty() {
            self.side_files = paths.iter().filter(|path| may_be_named(path)).cloned().collect();
            self.play(models, 0);
        } else if !side_files.is_empty() {
            self.add_side_files(side_files);
        }
    }

    /// They are for the model that is loading or has failed for want of one, and else for the one that is shown.
    fn add_side_files(&mut self, files: Vec<PathBuf>) {
        let loading = self.loading.iter().map(|(job, _)| job).find(|job| job.kind == FileKind::Model);
        let shown = self.model.as_ref().map(|model| LoadRequest { is_reload: true, ..model.request.clone() });
        let Some(mut job) = loading.or(self.wanting.as_ref()).cloned().or(shown) else {
            let titles = lustra::ModelFormat::titles();
            return self.fail(ERRAND, format!("there is no model to use these files: drop it with them, as {titles}"));
        };
        job.side_files.retain(|earlier| files.iter().all(|later| later.file_name() != earlier.file_name()));
        job.side_files.extend(files);
        match self.playlist.iter().position(|path| *path == job.path) {
            Some(at) => self.current = at,
            None => (self.playlist, self.current) = (vec![job.path.clone()], 0),
        }
        self.side_files.clone_from(&job.side_files);
        self.request(job);
    }

    /// Shows `models[first]`, with the others to step through.
    pub fn play(&mut self, models: Vec<PathBuf>, first: usize) {
        self.load(models[first].clone(), FileKind::Model);
        (self.playlist, self.current) = (models, first);
    }

    /// Goes to a neighbouring model, or with 0 loads this one again.
    pub fn step(&mut self, by: isize) {
        let Some(next) = (self.current as isize + by).checked_rem_euclid(self.playlist.len() as isize) else { return };
        self.current = next as usize;
        let job = self.job(self.playlist[self.current].clone(), FileKind::Model);
        self.request(LoadRequest {
            is_reload: self.model.as_ref().is_some_and(|it| it.request.path == job.path),
            ..job
        });
    }

    pub fn load(&mut self, path: PathBuf, kind: FileKind) {
        self.request(self.job(path, kind));
    }

    fn job(&self, path: PathBuf, kind: FileKind) -> LoadRequest {
        let side_files = if kind == FileKind::Model { self.side_files.clone() } else { Vec::new() };
        LoadRequest { ticket: 0, path, kind, side_files, is_reload: false }
    }

    fn request(&mut self, job: LoadRequest) {
        self.tickets += 1;
        let job = LoadRequest { ticket: self.tickets, ..job };
        self.loading.retain(|(earlier, _)| earlier.kind != job.kind);
        self.loading.push((job.clone(), Instant::now()));
        self.tasks.push(Task::Load(job));
    }

    /// Takes a job's result, unless a later job has replaced it, and says whether it is shown. After an error, what was
    /// shown stays.
    pub fn finish(&mut self, ticket: u64, result: LoadResult) -> bool {
        let Some(at) = self.loading.iter().position(|(job, _)| job.ticket == ticket) else { return false };
        let job = self.loading.remove(at).0;
        let outcome = result.and_then(|loaded| {
            let named = |error| format!("{}: {error}", name_of(&job.path));
            match loaded {
                Loaded::Model(scene) => self.show(Model::new(job.clone(), *scene).map_err(named)?),
                Loaded::Environment(environment) => self.surround(Some(job.path.clone()), environment),
                Loaded::Settings(settings) => self.take_settings(*settings),
            }
            Ok(())
        });
        let (about, is_shown) = (job.kind.attribute(), outcome.is_ok());
        if job.kind == FileKind::Model {
            self.wanting = outcome.as_ref().is_err_and(|failure| failure.lacks_file).then_some(job);
        }
        self.judge(about, outcome.map_err(|failure| failure.message));
        is_shown
    }

    /// The same model again keeps the camera and what was chosen.
    fn show(&mut self, mut model: Model) {
        match self.model.take().filter(|_| model.request.is_reload) {
            Some(earlier) => {
                self.playing &= model.choose(earlier.choice).is_ok();
                self.selected = self.selected.filter(|number| *number < model.materials.len());
                let kept = model.take_edits(earlier);
                self.tell(if kept { "Reloaded" } else { "Reloaded; changed materials have the file's values again" });
            }
            None => {
                (self.rig, self.playing) = (Rig::default(), false);
                self.selected = (model.materials.len() == 1).then_some(0);
                (self.panels.mark, self.picked) = (None, None);
            }
        }
        self.panels.thumbnails.clear();
        let starts = self.autoplay && !self.playing && !model.report.animations().is_empty();
        (self.model, self.unshown) = (Some(model), true);
        self.revision += 1;
        self.mend(CHANGE);
        if starts {
            self.toggle_play();
        }
    }

    /// `file` is the one that it was read from.
    pub fn surround(&mut self, file: Option<PathBuf>, environment: Environment) {
        self.loading.retain(|(job, _)| job.kind != FileKind::Environment);
        (self.base, self.environment_file) = (self.base.clone().environment(environment), file);
        self.revision += 1;
        self.mend(FileKind::Environment.attribute());
    }
}
