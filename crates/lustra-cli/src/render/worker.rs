//! Loads, draws and writes, each on a thread of its own.
//!
//! A stage hands its work on only when the next is free. So one model is drawn while one more is loaded and one
//! picture is written, and memory does not grow with the length of a batch.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::hash::{BuildHasher, RandomState};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Instant;

use lustra::pipelines::{self, Surveyor, Viewpoint};
use lustra::{Renderer, Scene, Settings};
use lustra_scene::Code;

use super::channels::Layer;
use super::desk::{self, Parcel, Place};
use super::job::{Job, Script, Shot};
use super::record::{Event, Fault, Record, Status, Task};
use super::series::Repertoire;
use super::{Arguments, blank, shortfalls, transforms};
use crate::outputs::spare_inputs;
use crate::progress;

pub type Tell<'a> = &'a (dyn Fn(Event) + Sync);

/// A model that is ready to be drawn.
struct Loaded {
    scene: Scene,
    script: Script,
}

/// Does each of `tasks`, in order. No output may replace one of `protected`.
pub fn serve(job: &Job, tasks: Receiver<Task>, protected: HashSet<PathBuf>, tell: Tell) {
    let ((to_studio, loaded), (to_desk, parcels)) = (mpsc::sync_channel(0), mpsc::sync_channel(0));
    let (to_opener, first_need) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut porter = Porter { job, protected, claimed: HashSet::new(), hasher: RandomState::new(), to_opener };
            let load = |task: Task| {
                let (mut record, started) = (Record::new(&task), Instant::now());
                tell(Event::Clock(task.index, true));
                let model = contained(|| porter.load(&task, &mut record)).map_err(|fault| record.fail(fault));
                record.seconds.load = started.elapsed().as_secs_f64();
                tell(Event::Clock(task.index, false));
                (record, model.ok().flatten())
            };
            tasks.into_iter().map(load).try_for_each(|pair| to_studio.send(pair).ok())
        });
        scope.spawn(|| desk::serve(job, parcels, tell));
        let mut studio = Studio { job, tell, to_desk, settings: None, renderer: None, surveyor: Surveyor::default() };
        // Opening a device takes about as long as loading a model, so the two run side by side.
        let mut opened = (first_need.into_iter().next() == Some(true)).then(|| studio.open());
        for (mut record, model) in loaded {
            tell(Event::Lines(std::mem::take(&mut record.lines)));
            if let Some(model) = model {
                match opened.take().unwrap_or_else(|| studio.open()) {
                    Ok(settings) => studio.draw(&model, &settings, &mut record),
                    Err(error) => return tell(Event::Fatal(error.to_string())),
                }
            }
            studio.send(Parcel::Close(Box::new(record)));
        }
    });
}

/// Runs `work`, and turns a panic in it into the failure of one model.
pub fn contained<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Fault::new(Code::Crashed, "it met a fault in Lustra")))
}

/// The stage that loads.
struct Porter<'a> {
    job: &'a Job<'a>,
    protected: HashSet<PathBuf>,
    /// The hashes of the outputs so far, where a template could give two of them one name.
    claimed: HashSet<u64>,
    hasher: RandomState,
    /// Hears of each task whether it will need a device.
    to_opener: mpsc::Sender<bool>,
}

impl Porter<'_> {
    /// `None` if there is nothing to draw.
    fn load(&mut self, task: &Task, record: &mut Record) -> Result<Option<Loaded>, Fault> {
        let (job, arguments) = (self.job, self.job.arguments);
        let script = |name: &OsStr, repertoire: &Repertoire| {
            job.script(name, repertoire).map_err(|cause| Fault::new(Code::InvalidArgument, cause))
        };
        let foreseen = task.name.as_ref().filter(|_| arguments.batch.resume && arguments.series.is_foreseeable());
        let finished = foreseen.and_then(|name| script(name, &Repertoire::default()).ok()).filter(is_finished);
        let _ = self.to_opener.send(task.name.is_some() && finished.is_none());
        if let Some(script) = finished {
            return self.claim(&script, &[]).map(|()| skip(&script, record));
        }
        let mut scene = job.loader.load(&task.path)?;
        let Some(name) = &task.name else {
            record.inputs = scene.files().iter().map(Into::into).collect();
            return Ok(None);
        };
        record.hear(scene.diagnostics(), &arguments.loading)?;
        arguments.showing.apply(&mut scene)?;
        // This poses the model and makes its tangents, which need not hold up the device.
        scene.bounds()?;
        let repertoire =
            Repertoire { variants: pipelines::variants(&scene), seconds: pipelines::animation_length(&scene) };
        let script = script(name, &repertoire)?;
        self.claim(&script, scene.files())?;
        for (what, names) in arguments.series.layers().into_iter().filter_map(|layer| layer.names(&scene)) {
            if names.len() > u16::MAX.into() {
                return Err(Fault::output(format!("the model has {} {what}, and 16 bits number 65535", names.len())));
            }
        }
        Ok(if arguments.batch.resume && is_finished(&script) {
            skip(&script, record)
        } else {
            Some(Loaded { scene, script })
        })
    }

    /// Fails unless every output of `script` may be written.
    fn claim(&mut self, script: &Script, own_inputs: &[PathBuf]) -> Result<(), Fault> {
        for output in script.outputs() {
            spare_inputs(output, |file| self.protected.contains(file) || own_inputs.contains(file))
                .map_err(Fault::output)?;
            if !self.claimed.insert(self.hasher.hash_one(output.to_string_lossy().to_lowercase())) {
                return Err(Fault::output(format!(
                    "{} is the name of another output too; change -o",
                    output.display()
                )));
            }
        }
        Ok(())
    }
}

fn is_finished(script: &Script) -> bool {
    script.outputs().into_iter().all(Path::is_file)
}

fn skip(script: &Script, record: &mut Record) -> Option<Loaded> {
    record.status = Status::Skipped;
    record.outputs = script.outputs().iter().map(|path| path.display().to_string()).collect();
    None
}

/// The stage that draws.
struct Studio<'a> {
    job: &'a Job<'a>,
    tell: Tell<'a>,
    to_desk: SyncSender<Parcel>,
    settings: Option<Settings>,
    /// `None` while no picture in colour is wanted, and after a failure that may have spoilt it.
    renderer: Option<Renderer>,
    surveyor: Surveyor,
}

impl Studio<'_> {
    /// Gets ready to draw.
    fn open(&mut self) -> Result<Settings, lustra::Error> {
        let Job { arguments, loader, size: [width, height], .. } = self.job;
        let settings = self.settings.take().map_or_else(|| arguments.look.settings(loader), Ok)?;
        let settings = self.settings.insert(settings.size(*width, *height)).clone();
        if self.renderer.is_none() && arguments.series.layers().contains(&Layer::Color) {
            self.renderer = Some(arguments.device.builder(arguments.look.traces_paths()).build()?);
        }
        Ok(settings)
    }

    fn send(&self, parcel: Parcel) {
        // The desk contains its panics, and stays for as long as this sender does.
        let _ = self.to_desk.send(parcel);
    }

    fn draw(&mut self, model: &Loaded, settings: &Settings, record: &mut Record) {
        (self.tell)(Event::Clock(record.index, true));
        if let Err(fault) = contained(|| self.draw_script(model, settings, record)) {
            if matches!(fault.code(), Code::DeviceFailed | Code::Crashed) {
                (self.renderer, self.surveyor) = Default::default();
            }
            record.fail(fault);
        } else if let Some(renderer) = self.renderer.as_ref().filter(|_| self.job.arguments.loading.verbose) {
            note_costs(renderer, record);
        }
    }

    fn draw_script(&mut self, model: &Loaded, settings: &Settings, record: &mut Record) -> Result<(), Fault> {
        let (Loaded { scene, script }, job) = (model, self.job);
        let (viewpoints, has_failed) = (self.viewpoints(model, settings)?, Arc::new(AtomicBool::new(false)));
        self.send(Parcel::Open(has_failed.clone()));
        let is_wanted = |path: &Path| !(job.arguments.batch.resume && path.is_file());
        let (mut shown, mut drawn) = (((None, None), Cow::Borrowed(scene)), 0);
        for shots in script.shots.chunk_by(|a, b| a.files == b.files) {
            let (wanted, kept): (Vec<_>, _) = shots[0].files.iter().cloned().partition(|(_, path)| is_wanted(path));
            kept.into_iter().for_each(|(_, path)| self.send(Parcel::Kept(path)));
            for (number, &Shot { variant, frame, .. }) in shots.iter().enumerate().filter(|_| !wanted.is_empty()) {
                if has_failed.load(Ordering::Relaxed) {
                    return Ok(());
                }
                // A renderer keeps its shadow maps and draw lists for as long as it is shown the same scene.
                let choice = (variant, script.frames[frame].time);
                if shown.0 != choice {
                    shown = (choice, pipelines::showing(scene, choice.0, choice.1));
                }
                let settings = viewpoints.get(frame).map_or_else(|| settings.clone(), |it| it.apply(settings));
                let place = Place { number, count: shots.len(), frames: script.frames.len() };
                self.shoot(&shown.1, &settings, &wanted, place, record)?;
                (self.tell)(Event::Progress(drawn + number + 1, script.shots.len()));
            }
            drawn += shots.len();
        }
        if let Some(path) = script.transforms.clone() {
            let bytes = transforms::describe(&path, script, &viewpoints, scene, job.size);
            self.send(if is_wanted(&path) { Parcel::File(path, bytes) } else { Parcel::Kept(path) });
        }
        Ok(())
    }

    /// One for each frame, or none where the settings' own camera does.
    fn viewpoints(&self, Loaded { scene, script }: &Loaded, settings: &Settings) -> Result<Vec<Viewpoint>, Fault> {
        let angles: Vec<_> = script.frames.iter().map(|frame| frame.angle).collect();
        let scene_at = |frame: usize| Ok(pipelines::showing(scene, None, script.frames[frame].time));
        Ok(match &self.job.views {
            Some(views) => views.viewpoints(self.job.size),
            None if script.shots.len() == 1 && script.transforms.is_none() => Vec::new(),
            None => pipelines::viewpoints(settings, &angles, scene_at)?,
        })
    }

    fn shoot(
        &mut self,
        scene: &Scene,
        settings: &Settings,
        files: &[(Layer, PathBuf)],
        place: Place,
        record: &mut Record,
    ) -> Result<(), Fault> {
        let (Arguments { look, series, batch, loading, .. }, started) = (self.job.arguments, Instant::now());
        let (colors, layers): (Vec<_>, _) = files.iter().cloned().partition(|(layer, _)| *layer == Layer::Color);
        let mut parcels = Vec::new();
        if let Some((renderer, (_, path))) = self.renderer.as_mut().zip(colors.into_iter().next()) {
            // A batch and a series have a bar of their own.
            let is_long = look.traces_paths() && !batch.worker && !series.has_frames() && !series.variants;
            let image = progress::render(renderer, scene, settings, record.model(), is_long)?;
            record.hear(&shortfalls(renderer, &image), loading)?;
            parcels.push(Parcel::Picture(path, image, place));
        }
        if !layers.is_empty() {
            let surfaces = self.surveyor.surfaces(scene, settings)?;
            record.hear(surfaces.iter().all(Option::is_none).then(blank).as_slice(), loading)?;
            parcels.push(Parcel::Surfaces(layers, surfaces));
        }
        record.seconds.draw += started.elapsed().as_secs_f64();
        parcels.into_iter().for_each(|parcel| self.send(parcel));
        Ok(())
    }
}

fn note_costs(renderer: &Renderer, record: &mut Record) {
    let (statistics, adapter) = (renderer.statistics(), renderer.adapter());
    for (material, reason) in statistics.forward_materials() {
        record.note(format!("material \"{material}\" was drawn forward, for its {}", reason.replace('_', " ")));
    }
    let times = format!("loaded in {:.0}ms, drawn in {:.0}ms", 1e3 * record.seconds.load, 1e3 * record.seconds.draw);
    let (calls, name, backend) = (statistics.draw_calls(), adapter.name(), adapter.backend());
    record.note(format!("{times} with {calls} draw calls on {name} ({backend})"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_the_fault_of_one_model() {
        assert_eq!(contained::<()>(|| panic!("as a bug would")).map_err(|fault| fault.code()), Err(Code::Crashed));
    }
}
