//! The picture of the model: a quick draft while anything moves, then better ones while all rests.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use lustra::wgpu31::{self, Target, wgpu};
use lustra::{Quality, Renderer};
use web_time::Instant;

use super::BUSY_WAIT;
use super::capture::Capture;
use super::painter::texture;
use crate::app::{App, FrameState, Measure};

/// How long nothing must change before the draft is replaced.
const REST: Duration = Duration::from_millis(180);
/// A slower draft is drawn smaller next time. High quality follows only a standard picture that was quicker.
const BRISK: Duration = Duration::from_millis(70);
/// The most pixels of the window, along each axis, to one of a draft.
const COARSEST: u32 = 4;

struct Flight {
    measure: Measure,
    shot: FrameState,
    start: Instant,
    end: Arc<OnceLock<Instant>>,
}

pub struct PictureRenderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// Shared with the thread that uploads a new model.
    pub renderer: Arc<Mutex<Renderer>>,
    view: Option<wgpu::TextureView>,
    /// What `view` shows, and since when.
    shown: Option<(FrameState, Instant)>,
    /// The quality to draw it at next.
    better: Option<Quality>,
    is_draft: bool,
    coarseness: u32,
    flight: Option<Flight>,
    capture: Option<Capture>,
}

impl PictureRenderer {
    #[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync, reason = "only the desktop has threads"))]
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            renderer: Arc::new(Mutex::new(wgpu31::renderer(device, queue))),
            device: device.clone(),
            queue: queue.clone(),
            view: None,
            shown: None,
            better: None,
            is_draft: true,
            coarseness: 1,
            flight: None,
            capture: None,
        }
    }

    pub fn renderer(&self) -> MutexGuard<'_, Renderer> {
        self.renderer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The renderer, unless another thread has it.
    pub fn free_renderer(&self) -> Option<MutexGuard<'_, Renderer>> {
        self.renderer.clear_poison();
        self.renderer.try_lock().ok()
    }

    pub fn view(&self) -> Option<&wgpu::TextureView> {
        self.view.as_ref()
    }

    pub fn is_in_flight(&self) -> bool {
        self.flight.as_ref().is_some_and(|flight| flight.end.get().is_none())
    }

    /// Whether it is as good as it will get.
    #[cfg(target_arch = "wasm32")]
    pub fn is_final(&self, app: &App) -> bool {
        self.flight.is_none() && self.better.is_none() && self.shown.map(|(shot, _)| shot) == app.shot()
    }

    /// Takes in what the device has finished.
    pub fn collect(&mut self, app: &mut App) {
        if let Some(Flight { mut measure, shot, start, end }) = self.flight.take_if(|flight| flight.end.get().is_some())
        {
            measure.time = end.get().map_or(Duration::ZERO, |end| end.duration_since(start));
            self.learn(&measure, shot.look.quality.is_none());
            app.drawn(measure, &shot);
        }
        if let Some(result) = self.capture.as_ref().and_then(Capture::png) {
            self.capture = None;
            match result {
                Ok(png) => app.save(png),
                Err(error) => app.fail(format!("the screenshot failed: {error}")),
            }
        }
    }

    fn learn(&mut self, measure: &Measure, automatic: bool) {
        if !measure.draft {
            let goes_on = automatic && measure.quality == Quality::Standard && measure.time < BRISK;
            self.better = goes_on.then_some(Quality::High);
            return;
        }
        // Time goes with area. A frame that compiled shaders says nothing about the next.
        let fitting = self.coarseness as f32 * measure.time.div_duration_f32(BRISK).sqrt();
        if measure.statistics.pipelines_created() == 0 {
            self.coarseness = (fitting.ceil() as u32).clamp(1, COARSEST);
        }
    }

    /// Draws what is due, and says when to be called again. Nothing is refined while a button is `held`.
    pub fn update(&mut self, app: &mut App, held: bool) -> Option<Duration> {
        let shot = app.shot()?;
        if self.free_renderer().is_none() {
            return Some(REST);
        }
        let since = self.shown.filter(|(shown, _)| *shown == shot).map(|(_, since)| since);
        let at_rest = shot.look.quality.unwrap_or(Quality::Standard);
        if std::mem::take(&mut app.wants_screenshot) {
            if since.is_none() || self.is_draft {
                self.draw(app, shot, Some(at_rest));
            }
            self.capture = self.view.as_ref().map(|view| Capture::start(&self.device, &self.queue, view.texture()));
        } else {
            match (since.map(|since| REST.saturating_sub(since.elapsed())), self.better) {
                (None, _) => {
                    self.better = Some(at_rest);
                    self.draw(app, shot, None);
                }
                (Some(Duration::ZERO), Some(quality)) if !held => self.draw(app, shot, Some(quality)),
                (wait, Some(_)) if !held => return wait,
                _ => {}
            }
        }
        (self.flight.is_some() || self.capture.is_some()).then_some(BUSY_WAIT)
    }

    /// Without a quality, draws a draft.
    fn draw(&mut self, app: &mut App, shot: FrameState, quality: Option<Quality>) {
        let Some(model) = &app.model else { return };
        let (draft, start) = (quality.is_none(), Instant::now());
        let size = shot.size.map(|side| side.div_ceil(if draft { self.coarseness } else { 1 }));
        let kept = self.view.clone().filter(|view| [view.texture().width(), view.texture().height()] == size);
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let view = kept.unwrap_or_else(|| texture(&self.device, size, usage));

        let quality = quality.unwrap_or(Quality::Interactive);
        let (settings, target) = (app.settings().quality(quality), Target::new(&view).wireframe(shot.look.wireframe));
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let drawn = wgpu31::draw(&mut self.renderer(), &mut encoder, &model.scene, &settings, target);
        (self.shown, self.is_draft) = (Some((shot, start)), draft);
        if let Err(error) = drawn {
            self.better = None;
            return app.fail(error);
        }
        self.queue.submit([encoder.finish()]);
        let end = Arc::<OnceLock<Instant>>::default();
        let note_end = end.clone();
        self.queue.on_submitted_work_done(move || _ = note_end.set(Instant::now()));
        let (statistics, diagnostics) = {
            let renderer = self.renderer();
            (renderer.statistics(), renderer.diagnostics())
        };
        let measure = Measure { statistics, diagnostics, quality, draft, size, time: Duration::ZERO };
        (self.view, self.flight) = (Some(view), Some(Flight { measure, shot, start, end }));
    }
}
