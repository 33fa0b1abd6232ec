//! One surface with its device: runs the interface, and draws it over the picture.

mod backlog;
mod capture;
mod painter;
mod picture;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use egui::{PlatformOutput, RawInput, ViewportId};
use lustra::wgpu31::wgpu;

use self::backlog::Backlog;
use self::painter::Painter;
use self::picture::PictureRenderer;
use crate::app::App;
use crate::ui;

/// How soon to look again at a device that is still at work.
pub const BUSY_WAIT: Duration = Duration::from_millis(3);

pub struct Screen {
    pub ctx: egui::Context,
    pub picture: PictureRenderer,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    configured: bool,
    device: wgpu::Device,
    queue: wgpu::Queue,
    painter: Painter,
    backlog: Backlog,
    /// Why the device cannot go on.
    lost: Arc<OnceLock<String>>,
    /// What it objected to, outside the renderer's own work.
    refusals: std::sync::mpsc::Receiver<String>,
}

pub struct Drawn {
    pub output: PlatformOutput,
    /// When the next frame is due, if no input comes first.
    pub next: Option<Duration>,
}

impl Screen {
    pub async fn new(instance: &wgpu::Instance, surface: wgpu::Surface<'static>) -> Result<Self, String> {
        let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = instance.request_adapter(&wanted).await.map_err(|_| "no graphics adapter can draw here")?;
        let name = adapter.get_info().name;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) =
            adapter.request_device(&descriptor).await.map_err(|error| format!("{name} gives no device: {error}"))?;

        let lost = Arc::<OnceLock<String>>::default();
        let (note_loss, (refuse, refusals)) = (lost.clone(), std::sync::mpsc::channel());
        device.set_device_lost_callback(move |_, message| drop(note_loss.set(message)));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(refuse.send(error.to_string()))));

        let mut configuration =
            surface.get_default_config(&adapter, 1, 1).ok_or_else(|| format!("{name} cannot draw into this window"))?;
        // egui blends in display space, so the surface should not encode.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let offered = surface.get_capabilities(&adapter).formats;
        configuration.format = offered.into_iter().find(|it| plain.contains(it)).unwrap_or(configuration.format);
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        Ok(Self {
            ctx: ui::context(),
            picture: PictureRenderer::new(&device, &queue),
            painter: Painter::new(&device, &queue, configuration.format),
            backlog: Backlog::default(),
            configured: false,
            surface,
            configuration,
            device,
            queue,
            lost,
            refusals,
        })
    }

    /// Call when this becomes the screen of `app`.
    pub fn introduce(&self, app: &mut App) {
        let adapter = self.picture.renderer().adapter();
        app.adapter = format!("{} ({})", adapter.name(), adapter.backend()).trim().to_owned();
        app.panels.thumbnails.clear();
    }

    pub fn loss(&self) -> Option<&str> {
        self.lost.get().map(String::as_str)
    }

    /// Whether the last picture is still being drawn. Frames wait for it, or they would pile up behind the input.
    pub fn is_busy(&self) -> bool {
        self.loss().is_none()
            && lustra::wgpu31::poll(&self.device, wgpu::PollType::Poll).is_ok()
            && self.picture.is_in_flight()
    }

    fn is_held(&self) -> bool {
        self.ctx.input(|input| input.pointer.any_down())
    }

    /// Runs and draws one frame of `size` pixels.
    pub fn frame(&mut self, app: &mut App, mut input: RawInput, size: [u32; 2]) -> Drawn {
        let most = self.device.limits().max_texture_dimension_2d;
        input.max_texture_side = Some(most as usize);
        input.events = self.backlog.take(input.events, self.is_held());
        self.picture.collect(app);
        // An error on every frame would otherwise keep frames coming.
        if let Some(refusal) = self.refusals.try_iter().next().filter(|_| app.error.is_none() && self.loss().is_none())
        {
            app.fail(format!("the GPU refused the work: {refusal}"));
        }
        self.refusals.try_iter().for_each(drop);

        let before = (app.shot(), app.tasks.len(), app.selected);
        let mut output = self.ctx.run_ui(input, |ui| ui::show(app, ui));
        let primitives = self.ctx.tessellate(output.shapes, output.pixels_per_point);
        self.painter.set_textures(&mut output.textures_delta);
        let mut next = output.viewport_output.get(&ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        next.take_if(|delay| *delay == Duration::MAX);
        if !self.backlog.is_empty() || before != (app.shot(), app.tasks.len(), app.selected) {
            // Widgets that were laid out before the change have yet to show it.
            next = Some(Duration::ZERO);
        }

        let wait = match self.acquire(size.map(|side| side.clamp(1, most))) {
            Ok(frame) => {
                let wait = self.picture.update(app, self.is_held());
                let points = egui::vec2(size[0] as f32, size[1] as f32) / output.pixels_per_point;
                self.painter.paint(&frame.texture, points, &primitives, self.picture.view());
                self.queue.present(frame);
                wait
            }
            Err(wait) => wait,
        };
        self.painter.free_textures(&mut output.textures_delta);
        Drawn { output: output.platform_output, next: next.into_iter().chain(wait).min() }
    }

    /// The texture to draw into, or when to try again.
    fn acquire(&mut self, [width, height]: [u32; 2]) -> Result<wgpu::SurfaceTexture, Option<Duration>> {
        use wgpu::CurrentSurfaceTexture::{Lost, Occluded, Outdated, Suboptimal, Success};
        const RETRY: Option<Duration> = Some(Duration::from_millis(50));
        if !self.configured || [self.configuration.width, self.configuration.height] != [width, height] {
            // Configuring needs an idle device, which a thread that is preparing a model would not leave it.
            let _idle = self.picture.free_renderer().ok_or(RETRY)?;
            (self.configuration.width, self.configuration.height, self.configured) = (width, height, true);
            self.surface.configure(&self.device, &self.configuration);
        }
        match self.surface.get_current_texture() {
            Success(frame) | Suboptimal(frame) => return Ok(frame),
            Outdated => self.configured = false,
            Lost => drop(self.lost.set("the window's surface is gone".to_owned())),
            Occluded => return Err(Some(Duration::from_millis(500))),
            _ => {}
        }
        Err(RETRY)
    }
}
