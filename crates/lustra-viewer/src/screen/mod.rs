//! One display: runs the interface, and draws it over the picture.

mod backlog;
mod capture;
mod gpu;
mod input;
mod painter;
mod picture;
mod software;
mod swipe;

use std::time::Duration;

use egui::{PlatformOutput, RawInput, ViewportId};
pub use gpu::GpuDisplay;
pub use input::Input;
use lustra::Backend;

use self::picture::Pictures;
use self::software::SoftwarePainter;
use crate::app::{Abilities, App};
use crate::errors::DRAWING;
use crate::ui;

/// How soon to look again at a device that is still at work.
pub const BUSY_WAIT: Duration = Duration::from_millis(3);
/// Of a picture or a texture, without a GPU.
const GREATEST_SIDE: u32 = 8192;

pub struct Screen {
    pub ctx: egui::Context,
    /// Without one, the CPU draws everything.
    pub gpu: Option<GpuDisplay>,
    pub software: SoftwarePainter,
    pub pictures: Pictures,
    input: Input,
}

pub struct Drawn {
    pub output: PlatformOutput,
    /// When the next frame is due, if no input comes first.
    pub next: Option<Duration>,
}

impl Screen {
    pub fn new(gpu: Option<GpuDisplay>) -> Self {
        let (software, pictures, input) = Default::default();
        Self { ctx: ui::context(), gpu, software, pictures, input }
    }

    pub fn backend(&self) -> Backend {
        self.gpu.as_ref().map_or(Backend::Cpu, |gpu| gpu.renderer().adapter().backend())
    }

    /// Call when this becomes the screen of `app`.
    pub fn introduce(&self, app: &mut App) {
        let name = self.gpu.as_ref().map_or("No GPU".to_owned(), |gpu| gpu.renderer().adapter().name().to_owned());
        app.abilities = Abilities {
            adapter: format!("{name} ({})", self.backend()).trim().to_owned(),
            traces_paths: !(cfg!(target_arch = "wasm32") && self.backend() == Backend::Gl),
            draws_wireframe: self.gpu.is_some(),
        };
        (app.look.wireframe, app.progress) = (app.look.wireframe && self.gpu.is_some(), None);
        app.panels.thumbnails.clear();
    }

    pub fn loss(&self) -> Option<&str> {
        self.gpu.as_ref()?.loss()
    }

    /// Whether its device is still drawing the last picture. Frames wait for it, or they would pile up behind the input.
    pub fn is_busy(&self) -> bool {
        self.gpu.as_ref().is_some_and(GpuDisplay::poll) && self.pictures.keeps_device_busy()
    }

    fn is_held(&self) -> bool {
        self.ctx.input(|input| input.pointer.any_down())
    }

    /// Runs and draws one frame of `size` pixels. Without a GPU, the host then shows the software painter's.
    pub fn frame(&mut self, app: &mut App, input: RawInput, size: [u32; 2]) -> Drawn {
        let most = self.gpu.as_ref().map_or(GREATEST_SIDE, GpuDisplay::greatest_side);
        let input = RawInput {
            max_texture_side: Some(most as usize),
            ..self.input.for_frame(input, app.panels.picture, self.is_held())
        };
        self.pictures.collect(app, self.gpu.as_mut());
        if let Some(refusal) = self.gpu.as_ref().and_then(|gpu| gpu.refusals.try_iter().reduce(|first, _| first))
            // An error on every frame would otherwise keep frames coming.
            && !app.errors.contains_key(DRAWING)
            && self.loss().is_none()
        {
            app.fail(DRAWING, format!("the GPU refused the work: {refusal}"));
        }

        let before = (app.shot(), app.tasks.len(), app.selected);
        let mut output = self.ctx.run_ui(input, |ui| ui::show(app, ui));
        let (primitives, is_held) = (self.ctx.tessellate(output.shapes, output.pixels_per_point), self.is_held());
        let mut next = output.viewport_output.get(&ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        next.take_if(|delay| *delay == Duration::MAX);
        if self.input.is_behind() || before != (app.shot(), app.tasks.len(), app.selected) {
            // Widgets that were laid out before the change have yet to show it.
            next = Some(Duration::ZERO);
        }

        let (textures, scale) = (&mut output.textures_delta, output.pixels_per_point);
        let wait = match &mut self.gpu {
            Some(gpu) => {
                gpu.painter.set_textures(textures);
                let wait = gpu.acquire(size.map(|side| side.clamp(1, most))).map_or_else(
                    |wait| wait,
                    |frame| {
                        let wait = self.pictures.update(app, Some(gpu), is_held);
                        gpu.present(frame, egui::vec2(size[0] as f32, size[1] as f32) / scale, &primitives);
                        wait
                    },
                );
                gpu.painter.free_textures(textures);
                wait
            }
            None => {
                self.software.set_textures(textures);
                self.software.paint(size, scale, &primitives, self.pictures.received.as_ref());
                self.software.free_textures(textures);
                self.pictures.update(app, None, is_held)
            }
        };
        Drawn { output: output.platform_output, next: next.into_iter().chain(wait).min() }
    }
}
