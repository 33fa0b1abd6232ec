//! Running a batch.
//!
//! `models` finds what to draw and `naming` where it goes. A `worker` loads, draws and writes. It may be another process,
//! which the `supervisor` replaces when a model brings it down.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, mpsc};

use lustra_formats::{folder_of, is_texture_folder};

use super::job::Job;
use super::models::{Model, Models};
use super::options::Batch;
use super::record::{Message, Record, Status, Task, WorkerEvent};
use super::{supervisor, worker};
use crate::error::require;
use crate::{Error, ErrorKind, Severity};

/// What is heard of a batch as it runs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The options hold, and so many models are to be drawn.
    Started(usize),
    /// Of the model that is being drawn: the pictures that are done, with the share of a path-traced one, and all that it has.
    Progress(f64, usize),
    /// A warning, a note, or why a model failed.
    Message(&'a Message),
    /// A model is done, in whatever way.
    Finished(&'a Record),
}

impl Batch {
    /// Draws `models`, and gives the records of those that failed. One bad model does not stop the rest. An error means that
    /// the options do not hold ([`ErrorKind::InvalidArgument`]), that no model can be drawn, or that it was cancelled.
    pub fn run(&self, models: &Models, mut hear: impl FnMut(Event) + Send) -> Result<Vec<Record>, Error> {
        let (mut job, [shard, shards]) = (Job::new(self.clone())?, self.shard.unwrap_or([0, 1]));
        require(shard < shards, "a shard's index must be less than their count")?;
        require(self.timeout.is_none() || self.worker.is_some(), "a time limit needs a worker")?;
        let is_apart = models.models.len() < 2 || job.naming.tells_models_apart();
        require(is_apart, "several models cannot share one file; name a folder, as in -o out/, or use {model}")?;
        job.naming.check_folder().map_err(|cause| Error::new(ErrorKind::Output, cause))?;

        let own = || models.models.iter().enumerate().skip(shard).step_by(shards);
        hear(Event::Started(own().len()));
        if let Some(span) = shared_span(&job, models)? {
            let text = format!("the pictures span {span} m; --span {span} gives other models the same scale");
            hear(Event::Message(&Message::new(Severity::Note, text)));
            let settings = self.settings.clone().camera(self.settings.camera.clone().span(span));
            job = Job::new(Self { settings, same_scale: false, ..self.clone() })?;
        }
        let protected = inputs_at_risk(&job, models)?;
        own()
            .filter_map(|(_, model)| model.renaming())
            .for_each(|it| hear(Event::Message(&Message::new(Severity::Note, it))));
        let tasks = own().zip((1..own().len() + 1).rev()).map(|((index, model), left)| Task::draw(index, model, left));
        let mut failures = Vec::new();
        perform(&job, tasks.collect(), protected, |event| match event {
            WorkerEvent::Progress(done, all, share) => hear(Event::Progress(done as f64 + f64::from(share), all)),
            WorkerEvent::Messages(messages) => messages.iter().for_each(|message| hear(Event::Message(message))),
            WorkerEvent::Done(record) => {
                record.messages.iter().for_each(|message| hear(Event::Message(message)));
                hear(Event::Finished(&record));
                failures.extend((record.status == Status::Failed).then_some(*record));
            }
            WorkerEvent::Clock(..) | WorkerEvent::Fatal(_) => {}
        })?;
        Ok(failures)
    }
}

/// Has all `tasks` done, here or by another process. No output may replace one of `protected`.
fn perform(
    job: &Job,
    tasks: Vec<Task>,
    protected: HashSet<PathBuf>,
    mut hear: impl FnMut(WorkerEvent) + Send,
) -> Result<(), Error> {
    let (batch, mut outcome) = (&job.batch, Ok(()));
    let mut hear = |event| match event {
        WorkerEvent::Fatal(cause) => outcome = Err(Error::new(ErrorKind::Device, cause)),
        // The model that a cancellation cut short has not failed.
        WorkerEvent::Done(record) if record.status == Status::Failed && batch.cancellation.is_cancelled() => {}
        event => hear(event),
    };
    // A survey is read by a worker too, since its model is one of several.
    let is_alone = matches!(&tasks[..], [task] if task.name.is_some()) && batch.timeout.is_none();
    match batch.worker.as_ref().filter(|_| !is_alone) {
        Some(command) => supervisor::run(batch, command, tasks.into_iter(), &protected, &mut hear),
        None => {
            let ((sender, receiver), hear) = (mpsc::channel(), Mutex::new(hear));
            tasks.into_iter().for_each(move |task| drop(sender.send(task)));
            worker::serve(job, receiver, protected, &|event| {
                hear.lock().unwrap_or_else(PoisonError::into_inner)(event)
            });
        }
    }
    batch.cancellation.check().and(outcome)
}

/// That of the largest model, if they are to share it. One that cannot be read fails in its turn.
fn shared_span(job: &Job, Models { models, .. }: &Models) -> Result<Option<f32>, Error> {
    let (Batch { same_scale, settings, series, .. }, mut span) = (&job.batch, 0.0f32);
    if *same_scale {
        require(
            settings.camera.fits_model() && series.given().is_none(),
            "--same-scale needs a camera that fits the model",
        )?;
        let tasks = models.iter().enumerate().map(|(index, model)| Task::survey(index, model));
        perform(job, tasks.collect(), HashSet::new(), |event| {
            if let WorkerEvent::Done(record) = event {
                span = span.max(record.span);
            }
        })?;
    }
    Ok(span.is_normal().then_some(span))
}

/// The inputs of other models that an output could replace. A model names its textures only in its own text, so
/// those models that can reach a folder with older outputs in it are read ahead.
fn inputs_at_risk(job: &Job, Models { models, list, .. }: &Models) -> Result<HashSet<PathBuf>, Error> {
    let Batch { settings, series, loader, .. } = &job.batch;
    let views = series.given().and_then(|given| given.file.as_ref()).map(Path::new);
    let named = [list.as_deref(), views, settings.environment.path()].into_iter().flatten();
    let mut inputs: HashSet<_> = named.filter_map(|file| file.canonicalize().ok()).collect();
    // A model on its own is loaded before anything is written.
    if models.len() < 2 {
        return Ok(inputs);
    }
    let folders: HashSet<PathBuf> = models.iter().flat_map(|model| job.occupied_folders(&model.name)).collect();
    let roots: HashSet<_> = folders.iter().flat_map(|folder| folder.ancestors()).collect();
    let textures_beside: HashSet<_> =
        roots.iter().filter(|it| is_texture_folder(it)).filter_map(|it| it.parent()).collect();
    let may_reach = |(_, model): &(usize, &Model)| {
        let root = loader.root.as_deref().unwrap_or(folder_of(&model.path));
        let reaches =
            |root: PathBuf| roots.contains(&*root) || root.parent().is_some_and(|it| textures_beside.contains(it));
        !roots.is_empty() && root.canonicalize().is_ok_and(reaches)
    };
    let tasks = models.iter().enumerate().filter(may_reach).map(|(index, model)| Task::survey(index, model));
    perform(job, tasks.collect(), HashSet::new(), |event| {
        if let WorkerEvent::Done(record) = event {
            inputs.extend(record.inputs.into_iter().map(PathBuf::from));
        }
    })?;
    Ok(inputs)
}
