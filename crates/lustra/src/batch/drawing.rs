//! The worker's second stage: drawing the shots of a model.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::time::Instant;

use lustra_scene::Code;

use super::helpers::{Helpers, Task};
use super::job::{Job, PlannedShot};
use super::loading::LoadedModel;
use super::options::Batch;
use super::record::{Fault, Record, WorkerEvent};
use super::record::{Tell, contained};
use super::writing::{FilePosition, WriterMessage};
use crate::Aov;
use crate::renderer::blank;
use crate::renderer_builder::DeviceChoice;
use crate::{Backend, Channels, Error, Image, Pending, Renderer, RendererBuilder, Scene, Settings};

pub struct ModelRenderer<'a> {
    job: &'a Job,
    tell: Tell<'a>,
    helpers: &'a Helpers,
    to_writer: SyncSender<WriterMessage>,
    /// `None` before the first picture, and after a failure that may have spoilt it.
    renderer: Option<(Renderer, RendererBuilder)>,
    /// Draws the rest of a model once the GPU could not draw a picture of it whole, so that the series looks alike.
    stand_in: Option<Renderer>,
    /// The oldest first.
    in_flight: VecDeque<InFlight>,
}

/// Messages for the writer, of a shot that another thread may still be waiting for.
enum InFlight {
    Ready(WriterMessage),
    Shot(ShotFiles, Task<Result<Shot, Error>>),
}

/// What a shot is for.
struct ShotFiles {
    files: Vec<(Aov, PathBuf)>,
    position: FilePosition,
    /// For the names in its boxes.
    scene: Option<Box<Scene>>,
}

type Shot = (Option<Image>, Option<Channels>);

impl<'a> ModelRenderer<'a> {
    pub fn new(job: &'a Job, tell: Tell<'a>, helpers: &'a Helpers, to_writer: SyncSender<WriterMessage>) -> Self {
        Self { job, tell, helpers, to_writer, renderer: None, stand_in: None, in_flight: VecDeque::new() }
    }

    /// Gets ready to draw so many pictures of each of so many models.
    pub fn open(&mut self, models: usize, pictures: usize) -> Result<(), Error> {
        let Batch { settings, loader, renderer, .. } = &self.job.batch;
        let environment = settings.environment.prefiltered(&loader.options.limits)?;
        if !settings.traces_paths() {
            environment.filtered();
        }
        let builder = renderer.clone().expecting(settings, models, pictures);
        let builder = if self.job.batch.aovs().contains(&Aov::Color) { builder } else { builder.on_cpu() };
        // A GPU that has started stays.
        if self
            .renderer
            .as_ref()
            .is_none_or(|(_, old)| (old.choice(), builder.choice()) == (DeviceChoice::CpuForSpeed, DeviceChoice::Gpu))
        {
            self.renderer = Some((builder.clone().build()?, builder));
        }
        Ok(())
    }

    pub fn send(&self, message: WriterMessage) {
        // The writer contains its panics, and stays for as long as this sender does.
        let _ = self.to_writer.send(message);
    }

    pub fn draw(&mut self, model: &LoadedModel, record: &mut Record) {
        (self.tell)(WorkerEvent::Clock(record.index, true));
        let drawn = contained(|| self.draw_plan(model, record));
        // The pictures before a failure are kept.
        let landed = contained(|| self.land(0, record));
        self.in_flight.clear();
        if let Err(fault) = landed.and(drawn) {
            if matches!(fault.code(), Code::DeviceFailed | Code::Crashed) {
                self.renderer = None;
            }
            record.fail(fault);
        } else if let Some((renderer, builder)) = self.renderer.as_ref().filter(|_| self.job.batch.policy.verbose) {
            let fell_back =
                self.stand_in.is_some().then_some("auto takes the CPU, since the GPU could not draw this model whole");
            fell_back.or(builder.reason()).into_iter().for_each(|reason| record.note(reason.to_owned()));
            note_costs(renderer, record);
        }
        self.stand_in = None;
    }

    fn draw_plan(&mut self, model: &LoadedModel, record: &mut Record) -> Result<(), Fault> {
        let (LoadedModel { scene, plan, due_files, .. }, has_failed) = (model, Arc::new(AtomicBool::new(false)));
        self.send(WriterMessage::Open(due_files.clone(), has_failed.clone()));
        let (settings, tell) = (&self.job.batch.settings, self.tell);
        let (mut shown, mut drawn) = (((None, None), Cow::Borrowed(scene)), 0);
        for shots in plan.shots.chunk_by(|a, b| a.files == b.files) {
            let (wanted, kept): (Vec<_>, _) =
                shots[0].files.iter().cloned().partition(|(_, path)| due_files.due.contains_key(path));
            self.in_flight.extend(kept.into_iter().map(|(_, path)| InFlight::Ready(WriterMessage::Kept(path))));
            for (number, &PlannedShot { variant, frame, .. }) in shots.iter().enumerate().filter(|_| !wanted.is_empty())
            {
                if has_failed.load(Ordering::Relaxed) {
                    return Ok(());
                }
                // A renderer keeps its shadow maps and draw lists for as long as it is shown the same scene.
                let choice = (variant, plan.moments[frame].time);
                if shown.0 != choice {
                    shown = (choice, scene.showing(choice.0, choice.1));
                }
                let settings = plan.viewpoints.get(frame).map_or_else(|| settings.clone(), |it| it.apply(settings));
                let place = FilePosition { number, count: shots.len(), frames: plan.moments.len() };
                let progress = |share: f32| tell(WorkerEvent::Progress(drawn + number, plan.shots.len(), share));
                self.shoot((&shown.1, &settings), &wanted, place, progress, record)?;
                tell(WorkerEvent::Progress(drawn + number + 1, plan.shots.len(), 0.0));
            }
            drawn += shots.len();
        }
        self.land(0, record)?;
        if plan.has_colmap {
            let mut colmap = super::dataset::colmap(plan, self.job.size())?;
            colmap.set_points(scene)?;
            for (path, text) in plan.colmap.iter().cloned().zip(colmap.texts()) {
                let is_due = due_files.due.contains_key(&path);
                self.send(if is_due { WriterMessage::File(path, text.into()) } else { WriterMessage::Kept(path) });
            }
        }
        let path = plan.transforms.clone();
        match due_files.transforms.clone() {
            Some(bytes) => self.send(WriterMessage::File(path, bytes)),
            None if plan.is_dataset => self.send(WriterMessage::Kept(path)),
            None => {}
        }
        Ok(())
    }

    fn shoot(
        &mut self,
        (scene, settings): (&Scene, &Settings),
        files: &[(Aov, PathBuf)],
        position: FilePosition,
        progress: impl Fn(f32) + Sync,
        record: &mut Record,
    ) -> Result<(), Fault> {
        let (batch, started) = (&self.job.batch, Instant::now());
        let (has_color, aovs) = (files.iter().any(|(aov, _)| *aov == Aov::Color), files.iter().map(|(aov, _)| *aov));
        let layers = batch.channels.iter().copied().filter(|_| batch.layers);
        let aovs: Vec<_> = aovs.chain(layers).filter(|aov| *aov != Aov::Color).collect();
        let Some(renderer) = self.stand_in.as_mut().or(self.renderer.as_mut().map(|(renderer, _)| renderer)) else {
            return Err(Fault::new(Code::DeviceFailed, "no renderer is open"));
        };
        let (mut image, mut falls_back, lookahead) = (None, false, renderer.lookahead(settings));
        if has_color {
            image = Some(match settings.traces_paths() {
                true => {
                    renderer.render_with_progress(scene, settings, &progress).map(|image| Pending::new(|| Ok(image)))?
                }
                false => renderer.submit(scene, settings)?,
            });
            record.hear(&renderer.diagnostics(), &batch.policy)?;
            let backend = renderer.last_adapter().backend();
            (record.backend, falls_back) = (Some(backend.to_string()), backend != renderer.adapter().backend());
        }
        let channels = (!aovs.is_empty()).then(|| renderer.submit_channels(scene, settings, &aovs)).transpose()?;
        record.backend.get_or_insert_with(|| Backend::Cpu.to_string());
        // Paths give the same picture wherever they are traced.
        if falls_back && !settings.traces_paths() {
            self.stand_in = Some(batch.renderer.clone().on_cpu().build()?);
        }
        let files = ShotFiles {
            files: files.to_vec(),
            position,
            scene: aovs.contains(&Aov::Boxes).then(|| scene.clone().into()),
        };
        let wait = || {
            let channels = channels.map(Pending::wait).transpose()?;
            Ok((image.map(Pending::wait).transpose()?, channels))
        };
        self.in_flight.push_back(InFlight::Shot(files, self.helpers.start(wait)));
        record.seconds.draw += started.elapsed().as_secs_f64();
        self.land(lookahead, record)
    }

    /// Hands the oldest shots to the writer, until so many are `left`. After a failure there are none.
    fn land(&mut self, left: usize, record: &mut Record) -> Result<(), Fault> {
        let mut due = std::mem::take(&mut self.in_flight);
        let later = due.split_off(due.len().saturating_sub(left));
        for oldest in due {
            match oldest {
                InFlight::Ready(message) => self.send(message),
                InFlight::Shot(files, task) => {
                    let started = Instant::now();
                    let shot = task.join()?;
                    record.seconds.draw += started.elapsed().as_secs_f64();
                    self.hand_over(files, shot, record)?;
                }
            }
        }
        self.in_flight = later;
        Ok(())
    }

    fn hand_over(
        &self,
        ShotFiles { files, position, scene }: ShotFiles,
        (image, channels): Shot,
        record: &mut Record,
    ) -> Result<(), Fault> {
        let is_blank = image.as_ref().is_some_and(Image::is_blank) || channels.as_ref().is_some_and(Channels::is_blank);
        record.hear(is_blank.then(blank).as_slice(), &self.job.batch.policy)?;
        let path_of = |wanted: Aov| files.iter().find(|(aov, _)| *aov == wanted).map(|(_, path)| path.clone());
        if self.job.batch.layers {
            let all = path_of(Aov::Color).zip(image.zip(channels));
            all.into_iter()
                .for_each(|(path, (image, channels))| self.send(WriterMessage::Layers(path, image, channels)));
            return Ok(());
        }
        let boxes = channels.as_ref().zip(scene).map(|(channels, scene)| channels.boxes_to_json(&scene)).transpose()?;
        let planes = files.iter().filter(|(aov, _)| !matches!(aov, Aov::Color | Aov::Boxes)).cloned().collect();
        let messages = [
            path_of(Aov::Color).zip(image).map(|(path, image)| WriterMessage::Picture(path, image, position)),
            channels.map(|channels| WriterMessage::Channels(planes, channels)),
            path_of(Aov::Boxes).zip(boxes).map(|(path, text)| WriterMessage::File(path, text.into())),
        ];
        messages.into_iter().flatten().for_each(|message| self.send(message));
        Ok(())
    }
}

fn note_costs(renderer: &Renderer, record: &mut Record) {
    let (statistics, adapter) = (renderer.statistics(), renderer.last_adapter());
    for (material, reason) in statistics.forward_materials() {
        record.note(format!("material \"{material}\" was drawn forward, for its {}", reason.replace('_', " ")));
    }
    let times = format!("loaded in {:.0}ms, drawn in {:.0}ms", 1e3 * record.seconds.load, 1e3 * record.seconds.draw);
    let calls = match statistics.draw_calls() {
        0 if statistics.path_samples() > 0 => format!(" with {} paths a pixel", statistics.path_samples()),
        0 => String::new(),
        calls => format!(" with {calls} draw calls"),
    };
    record.note(format!("{times}{calls} on {} ({})", adapter.name(), adapter.backend()));
}
