//! The picture of the model: a quick draft while anything moves, then better ones while all rests.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use egui::ColorImage;
use lustra::Quality;
use web_time::Instant;

use super::capture::{self, Capture};
use super::{BUSY_WAIT, GpuDisplay};
use crate::app::{App, Drawing, FrameState, Measure, Stage, Task};
use crate::errors::{DRAWING, ERRAND};

/// How long nothing must change before the draft is replaced.
const REST: Duration = Duration::from_millis(180);
/// A slower draft is drawn smaller next time.
const BRISK: Duration = Duration::from_millis(70);
/// The most pixels of the window, along each axis, to one of a draft.
const COARSEST: u32 = 4;

/// A picture in the making.
struct Flight {
    measure: Measure,
    shot: FrameState,
    start: Instant,
    place: Place,
}

enum Place {
    /// With the time of its end, once it has ended.
    Device(Arc<OnceLock<Instant>>),
    /// With its ticket.
    Thread(u64),
}

#[derive(Default)]
pub struct Pictures {
    /// The picture that is shown, if another thread drew it.
    pub received: Option<ColorImage>,
    /// What was last drawn, and since when.
    shown: Option<(FrameState, Instant)>,
    next: Option<Stage>,
    /// One less than the pixels of the window to one of a draft.
    coarseness: u32,
    flight: Option<Flight>,
    capture: Option<Capture>,
}

impl Pictures {
    pub fn keeps_device_busy(&self) -> bool {
        matches!(&self.flight, Some(Flight { place: Place::Device(end), .. }) if end.get().is_none())
    }

    /// Whether it is as good as it will get.
    pub fn is_final(&self, app: &App) -> bool {
        self.flight.is_none() && self.next.is_none() && self.shown.map(|(shot, _)| shot) == app.shot()
    }

    /// Takes in what the device and other threads have finished.
    pub fn collect(&mut self, app: &mut App, mut gpu: Option<&mut GpuDisplay>) {
        if let Some(Flight { place: Place::Device(end), .. }) = &self.flight {
            end.get().copied().into_iter().for_each(|end| self.land(app, end));
        }
        for (ticket, drawing) in std::mem::take(&mut app.drawings) {
            match drawing {
                _ if !matches!(self.flight, Some(Flight { place: Place::Thread(own), .. }) if own == ticket) => {}
                Err(message) => self.give_up(app, message),
                Ok(Drawing { share, picture }) => {
                    app.progress = app.progress.and(Some(share));
                    if let Some(picture) = picture {
                        gpu.iter_mut().for_each(|gpu| gpu.show(&picture));
                        self.received = Some(picture);
                    }
                    if share >= 1.0 {
                        self.land(app, Instant::now());
                    }
                }
            }
        }
        if let Some(result) = self.capture.as_ref().and_then(Capture::png) {
            self.capture = None;
            save(app, result);
        }
    }

    fn give_up(&mut self, app: &mut App, error: impl std::fmt::Display) {
        (self.flight, self.next, app.progress) = (None, None, None);
        app.fail(DRAWING, error);
    }

    fn land(&mut self, app: &mut App, end: Instant) {
        let Some(Flight { mut measure, shot, start, .. }) = self.flight.take() else { return };
        (measure.time, app.progress) = (end.duration_since(start), None);
        match measure.stage {
            // Time goes with area. A frame that uploaded a model or compiled shaders says nothing about the next.
            Stage::Draft
                if !app.unshown && measure.statistics.as_ref().is_none_or(|it| it.pipelines_created() == 0) =>
            {
                let fitting = (self.coarseness + 1) as f32 * measure.time.div_duration_f32(BRISK).sqrt();
                self.coarseness = (fitting.ceil() as u32).clamp(1, COARSEST) - 1;
            }
            Stage::Still(Quality::Standard) if shot.look.quality.is_none() => {
                let is_worth_it = !app.abilities.traces_paths || measure.time < BRISK;
                self.next = if app.refines_to_paths() {
                    Some(Stage::Traced)
                } else {
                    is_worth_it.then_some(Stage::Still(Quality::High))
                };
            }
            _ => {}
        }
        if self.next.is_none() {
            app.mend(DRAWING);
        }
        app.drawn(measure, &shot);
    }

    /// Starts what is due, and says when to be called again. Nothing is refined while a button is `held`.
    pub fn update(&mut self, app: &mut App, gpu: Option<&mut GpuDisplay>, held: bool) -> Option<Duration> {
        let shot = app.shot();
        let is_outdated = |it: &mut Flight| {
            Some(it.shot) != shot && it.measure.stage != Stage::Draft && matches!(it.place, Place::Thread(_))
        };
        if self.flight.take_if(is_outdated).is_some() {
            (self.shown, app.progress) = (None, None);
            app.tasks.push(Task::StopDrawing);
        }
        let shot = shot?;
        if gpu.as_ref().is_some_and(|gpu| gpu.free_renderer().is_none()) {
            return Some(REST);
        }
        let wait =
            self.shown.filter(|(shown, _)| *shown == shot).map(|(_, since)| REST.saturating_sub(since.elapsed()));
        match (wait, self.next) {
            _ if self.flight.is_some() => {}
            (None, _) => {
                self.next = Some(Stage::Still(shot.look.quality.unwrap_or_default()));
                self.start(app, gpu, shot, Stage::Draft);
            }
            (Some(Duration::ZERO), Some(stage)) if !held => {
                self.next = None;
                self.start(app, gpu, shot, stage);
            }
            (wait, Some(_)) if !held => return wait,
            _ if self.is_final(app) && std::mem::take(&mut app.wants_screenshot) => match &self.received {
                Some(image) => {
                    let pixels = image.as_raw().as_chunks().0.to_vec();
                    save(app, capture::png(image.resolution().map(|side| side as u32), pixels));
                    return Some(Duration::ZERO);
                }
                None => self.capture = gpu.and_then(|gpu| gpu.capture()),
            },
            _ => {}
        }
        (matches!(self.flight, Some(Flight { place: Place::Device(_), .. })) || self.capture.is_some())
            .then_some(BUSY_WAIT)
    }

    fn start(&mut self, app: &mut App, gpu: Option<&mut GpuDisplay>, shot: FrameState, stage: Stage) {
        let (Some(model), start) = (&app.model, Instant::now()) else { return };
        let size = shot.size.map(|side| side.div_ceil(if stage == Stage::Draft { self.coarseness + 1 } else { 1 }));
        let settings = app.settings_at(stage).size(size[0], size[1]);
        let mut measure = Measure { statistics: None, diagnostics: Vec::new(), stage, size, time: Duration::ZERO };
        self.shown = self.shown.filter(|_| stage != Stage::Draft).or(Some((shot, start)));
        let place = match gpu.filter(|_| stage != Stage::Traced) {
            Some(gpu) => match gpu.draw(&model.scene, &settings, shot.look.wireframe) {
                Ok(end) => {
                    let renderer = gpu.renderer();
                    (measure.statistics, measure.diagnostics, self.received) =
                        (Some(renderer.statistics()), renderer.diagnostics(), None);
                    Place::Device(end)
                }
                Err(error) => return self.give_up(app, error),
            },
            None => {
                app.tickets += 1;
                app.progress = (stage == Stage::Traced).then_some(0.0);
                app.tasks.push(Task::Draw {
                    ticket: app.tickets,
                    settings: settings.into(),
                    is_draft: stage == Stage::Draft,
                });
                Place::Thread(app.tickets)
            }
        };
        self.flight = Some(Flight { measure, shot, start, place });
    }
}

fn save(app: &mut App, png: Result<Vec<u8>, impl std::fmt::Display>) {
    match png {
        Ok(png) => app.save("png", png),
        Err(error) => app.fail(ERRAND, format!("the screenshot failed: {error}")),
    }
}
