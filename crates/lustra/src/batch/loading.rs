//! The worker's first stage: loading a model, and settling which files are to be made of it.

use std::collections::HashSet;
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use crate::Scene;
use lustra_formats::{Listings, folder_of};
use lustra_scene::Code;

use super::audit::{Auditor, OutputPlan, Refusal};
use super::job::{Job, ModelPlan};
use super::record::{Fault, Record, Status, Task};
use crate::outputs::spare_inputs;
use crate::provenance::{self, Occupant};

/// A model that is ready to be drawn.
pub struct LoadedModel {
    pub scene: Scene,
    pub plan: ModelPlan,
    pub due_files: Arc<OutputPlan>,
    /// The models of the run from this one on.
    pub left: usize,
}

impl LoadedModel {
    /// How many shots are to be drawn.
    pub fn pictures(&self) -> usize {
        self.plan.shots.iter().filter(|shot| self.due_files.due.contains_key(&shot.files[0].1)).count()
    }
}

pub struct ModelLoader<'a> {
    job: &'a Job,
    protected: HashSet<PathBuf>,
    /// The hashes of the outputs so far, where a template could give two of them one name.
    claimed: HashSet<u64>,
    hasher: RandomState,
    listings: Listings,
    /// Hears of each task how many models are left, or 0 if it may need no device.
    to_opener: mpsc::Sender<usize>,
}

impl<'a> ModelLoader<'a> {
    pub fn new(job: &'a Job, protected: HashSet<PathBuf>, to_opener: mpsc::Sender<usize>) -> Self {
        Self {
            job,
            protected,
            claimed: HashSet::new(),
            hasher: RandomState::new(),
            listings: Listings::default(),
            to_opener,
        }
    }

    /// `None` if there is nothing to draw.
    pub fn load(&mut self, task: &Task, record: &mut Record) -> Result<Option<LoadedModel>, Fault> {
        let (job, batch) = (self.job, &self.job.batch);
        batch.cancellation.check()?;
        let may_be_done = batch.resume && task.name.as_ref().is_some_and(|name| job.may_be_done(name));
        let _ = self.to_opener.send(if may_be_done { 0 } else { task.left });
        let mut surveyor = batch.loader.clone();
        surveyor.options.skips_images = true;
        let survey = || surveyor.load(&task.path);
        let Some(name) = &task.name else {
            let mut scene = survey()?;
            record.inputs = scene.files().iter().map(Into::into).collect();
            if batch.same_scale {
                batch.choice.apply_for(&batch.series, &mut scene)?;
                record.span = if scene.bounds()?.is_some() { batch.series.span(&scene, &batch.settings)? } else { 0.0 };
            }
            return Ok(None);
        };
        // Decoding images takes most of the time, and is not needed to learn that nothing has changed.
        let surveyed = may_be_done.then(|| self.plan(survey().ok()?, task, name).ok()).flatten();
        let model = match surveyed.filter(|model| model.due_files.is_settled()) {
            Some(model) => model,
            None => {
                let scene = batch.loader.load(&task.path)?;
                record.hear(scene.diagnostics(), &batch.policy)?;
                let model = self.plan(scene, task, name)?;
                let varies = model.plan.shots.iter().any(|shot| shot.variant.is_some());
                record.hear(&batch.choice.idle_edits(&model.scene, varies)?, &batch.policy)?;
                model
            }
        };
        self.claim(&model.plan)?;
        model.due_files.notes.iter().for_each(|note| record.note(note.clone()));
        if !model.due_files.is_settled() {
            return Ok(Some(model));
        }
        record.status = Status::Skipped;
        record.outputs = model.plan.outputs().iter().map(|path| path.into()).collect();
        Ok(None)
    }

    fn plan(&self, mut scene: Scene, task: &Task, name: &OsString) -> Result<LoadedModel, Fault> {
        self.job.batch.choice.apply_for(&self.job.batch.series, &mut scene)?;
        // This poses the model and makes its tangents, which need not hold up the device.
        scene.bounds()?;
        for (what, names) in self.job.batch.aovs().into_iter().filter_map(|aov| aov.names(&scene)) {
            if names.len() > u16::MAX.into() {
                return Err(Fault::output(format!("the model has {} {what}, and 16 bits number 65535", names.len())));
            }
        }
        let audited = |name: &OsString| -> Result<_, Fault> {
            let plan = self.job.plan(name, &scene)?;
            if plan.has_colmap {
                super::dataset::colmap(&plan, self.job.size())?;
            }
            for output in plan.outputs() {
                spare_inputs(output, |file| self.protected.contains(file) || scene.files().contains(file))
                    .map_err(Fault::output)?;
            }
            let auditor = Auditor {
                job: self.job,
                listings: &self.listings,
                model: task.path.as_ref(),
                scene: &scene,
                plan: &plan,
            };
            Ok(auditor.audit().map(|due_files| (due_files, plan)))
        };
        let mut outcome = audited(name)?;
        if let Err(Refusal::OfAnotherModel(_)) = outcome
            && let Some(own) = self.earlier_name(task, &scene)
        {
            outcome = audited(&own)?;
        }
        let (due_files, plan) = outcome.map_err(|refusal| Fault::new(Code::OutputFailed, refusal.message()))?;
        Ok(LoadedModel { scene, plan, due_files: Arc::new(due_files), left: task.left })
    }

    /// The name that the model had in an earlier run, where its namesakes were others.
    fn earlier_name(&self, task: &Task, scene: &Scene) -> Option<OsString> {
        let (model, with) =
            (Path::new(&task.path), |ending: String| OsString::from_iter([task.stem.as_os_str(), ending.as_ref()]));
        let occupant = |name: &OsString| self.job.first_output(name, scene).map(|path| (Occupant::at(&path), path));
        let numbered = (2..).map(|copy| with(format!("-{copy}")));
        let numbered = numbered.take_while(|name| occupant(name).is_some_and(|it| it.0 != Occupant::Nothing));
        let extension = model.extension().map(|extension| with(format!(".{}", extension.display())));
        let mut names = [task.stem.clone()].into_iter().chain(extension).chain(numbered);
        let is_own = |name: &OsString| matches!(occupant(name), Some((Occupant::Marked(mark), path)) if mark.source == provenance::source(model, folder_of(&path)));
        self.job.naming.tells_models_apart().then(|| names.find(is_own)).flatten()
    }

    /// Fails unless every output of `plan` has a name of its own.
    fn claim(&mut self, plan: &ModelPlan) -> Result<(), Fault> {
        let mut outputs = plan.outputs().into_iter();
        let taken = outputs.find(|it| !self.claimed.insert(self.hasher.hash_one(it.to_string_lossy().to_lowercase())));
        taken.map_or(Ok(()), |it| {
            Err(Fault::output(format!("{} is the name of another output too; change -o", it.display())))
        })
    }
}
