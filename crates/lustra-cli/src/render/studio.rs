//! The worker's second stage: drawing the shots of a model.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::time::Instant;

use lustra::internal::{self, Surveyor};
use lustra::{Backend, Renderer, Scene, Settings};
use lustra_scene::Code;

use super::channels::Layer;
use super::desk::{Parcel, Place};
use super::job::{Job, Shot};
use super::porter::Loaded;
use super::record::{Event, Fault, Record};
use super::worker::{Tell, contained};
use super::{Arguments, blank, shortfalls};
use crate::device::Choice;
use crate::progress;

pub struct Studio<'a> {
    job: &'a Job<'a>,
    tell: Tell<'a>,
    to_desk: SyncSender<Parcel>,
    settings: Option<Settings>,
    /// `None` while no picture in colour is wanted, and after a failure that may have spoilt it.
    renderer: Option<Renderer>,
    /// Draws the rest of a model once the GPU could not draw a picture of it whole, so that the series looks alike.
    stand_in: Option<Renderer>,
    choice: Choice,
    surveyor: Surveyor,
}

impl<'a> Studio<'a> {
    pub fn new(job: &'a Job, tell: Tell<'a>, to_desk: SyncSender<Parcel>) -> Self {
        Self {
            job,
            tell,
            to_desk,
            settings: None,
            renderer: None,
            stand_in: None,
            choice: Choice::Named,
            surveyor: Surveyor::default(),
        }
    }

    /// Gets ready to draw so many pictures of each of so many models.
    pub fn open(&mut self, models: usize, pictures: usize) -> Result<Settings, lustra::Error> {
        let Job { arguments, loader, size: [width, height], .. } = self.job;
        let settings = self.settings.take().map_or_else(|| arguments.look.settings(loader), Ok)?;
        let settings = self.settings.insert(settings.size(*width, *height)).clone();
        let choice = arguments.device.choose(arguments.look.work(self.job.size, models, pictures));
        // A GPU that has started stays.
        let is_due = self.renderer.is_none() || (self.choice, choice) == (Choice::CpuForSpeed, Choice::Gpu);
        if is_due && arguments.series.layers().contains(&Layer::Color) {
            (self.renderer, self.choice) = (Some(arguments.device.builder(choice).build()?), choice);
        }
        Ok(settings)
    }

    pub fn send(&self, parcel: Parcel) {
        // The desk contains its panics, and stays for as long as this sender does.
        let _ = self.to_desk.send(parcel);
    }

    pub fn draw(&mut self, model: &Loaded, settings: &Settings, record: &mut Record) {
        (self.tell)(Event::Clock(record.index, true));
        if let Err(fault) = contained(|| self.draw_script(model, settings, record)) {
            if matches!(fault.code(), Code::DeviceFailed | Code::Crashed) {
                (self.renderer, self.surveyor) = Default::default();
            }
            record.fail(fault);
        } else if let Some(renderer) = self.renderer.as_ref().filter(|_| self.job.arguments.loading.verbose) {
            let fell_back =
                self.stand_in.is_some().then_some("auto takes the CPU, since the GPU could not draw this model whole");
            fell_back.or(self.choice.reason()).into_iter().for_each(|reason| record.note(reason.to_owned()));
            note_costs(renderer, record);
        }
        self.stand_in = None;
    }

    fn draw_script(&mut self, model: &Loaded, settings: &Settings, record: &mut Record) -> Result<(), Fault> {
        let (Loaded { scene, script, ledger, .. }, has_failed) = (model, Arc::new(AtomicBool::new(false)));
        self.send(Parcel::Open(ledger.clone(), has_failed.clone()));
        let (mut shown, mut drawn) = (((None, None), Cow::Borrowed(scene)), 0);
        for shots in script.shots.chunk_by(|a, b| a.files == b.files) {
            let (wanted, kept): (Vec<_>, _) =
                shots[0].files.iter().cloned().partition(|(_, path)| ledger.due.contains_key(path));
            kept.into_iter().for_each(|(_, path)| self.send(Parcel::Kept(path)));
            for (number, &Shot { variant, frame, .. }) in shots.iter().enumerate().filter(|_| !wanted.is_empty()) {
                if has_failed.load(Ordering::Relaxed) {
                    return Ok(());
                }
                // A renderer keeps its shadow maps and draw lists for as long as it is shown the same scene.
                let choice = (variant, script.frames[frame].time);
                if shown.0 != choice {
                    shown = (choice, internal::showing(scene, choice.0, choice.1));
                }
                let settings = script.viewpoints.get(frame).map_or_else(|| settings.clone(), |it| it.apply(settings));
                let place = Place { number, count: shots.len(), frames: script.frames.len() };
                self.shoot(&shown.1, &settings, &wanted, place, record)?;
                (self.tell)(Event::Progress(drawn + number + 1, script.shots.len()));
            }
            drawn += shots.len();
        }
        let path = script.transforms.clone();
        match ledger.transforms.clone() {
            Some(bytes) => self.send(Parcel::File(path, bytes)),
            None if script.is_dataset => self.send(Parcel::Kept(path)),
            None => {}
        }
        Ok(())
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
        if let Some((renderer, (_, path))) =
            self.stand_in.as_mut().or(self.renderer.as_mut()).zip(colors.into_iter().next())
        {
            // A batch and a series have a bar of their own.
            let is_long = look.traces_paths() && !batch.worker && !series.has_frames() && !series.variants;
            let image = progress::render(renderer, scene, settings, record.model(), is_long)?;
            record.hear(&shortfalls(renderer, &image), loading)?;
            let backend = renderer.last_adapter().backend();
            if backend != renderer.adapter().backend() {
                self.stand_in = Some(Renderer::builder().backend(backend).build()?);
            }
            record.backend = Some(backend.to_string());
            parcels.push(Parcel::Picture(path, image, place));
        }
        if !layers.is_empty() {
            let surfaces = self.surveyor.surfaces(scene, settings)?;
            record.hear(surfaces.iter().all(Option::is_none).then(blank).as_slice(), loading)?;
            record.backend.get_or_insert_with(|| Backend::Cpu.to_string());
            parcels.push(Parcel::Surfaces(layers, surfaces));
        }
        record.seconds.draw += started.elapsed().as_secs_f64();
        parcels.into_iter().for_each(|parcel| self.send(parcel));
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
        0 => String::new(),
        calls => format!(" with {calls} draw calls"),
    };
    record.note(format!("{times}{calls} on {} ({})", adapter.name(), adapter.backend()));
}
