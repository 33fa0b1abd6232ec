//! A surface with its device, which draws the real-time pictures too.

use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use egui::{ClippedPrimitive, ColorImage, Vec2};
use lustra::wgpu31::{self, Target, wgpu};
use lustra::{Error, Renderer, Scene, Settings};
use web_time::Instant;

use super::capture::Capture;
use super::painter::{Painter, texture};

pub struct GpuDisplay {
    pub painter: Painter,
    /// Shared with the thread that uploads a new model.
    pub renderer: Arc<Mutex<Renderer>>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    configured: bool,
    device: wgpu::Device,
    queue: wgpu::Queue,
    picture: Option<wgpu::TextureView>,
    /// Why the device cannot go on.
    lost: Arc<OnceLock<String>>,
    /// What it objected to, outside the renderer's own work.
    pub refusals: Receiver<String>,
}

impl GpuDisplay {
    /// `adapter` must be able to draw on `surface`.
    #[cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync, reason = "only the desktop has threads"))]
    pub async fn new(adapter: &wgpu::Adapter, surface: wgpu::Surface<'static>) -> Result<Self, String> {
        let (device, queue) = wgpu31::open_device(adapter).await.map_err(|error| error.to_string())?;
        let lost = Arc::<OnceLock<String>>::default();
        let (note_loss, (refuse, refusals)) = (lost.clone(), channel());
        device.set_device_lost_callback(move |_, message| drop(note_loss.set(message)));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(refuse.send(error.to_string()))));

        let unfit = || format!("{} cannot draw into this window", adapter.get_info().name);
        let mut configuration = surface.get_default_config(adapter, 1, 1).ok_or_else(unfit)?;
        // egui blends in display space, so the surface should not encode.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let offered = surface.get_capabilities(adapter).formats;
        configuration.format = offered.into_iter().find(|it| plain.contains(it)).unwrap_or(configuration.format);
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        let (painter, renderer) =
            (Painter::new(&device, &queue, configuration.format), Arc::new(wgpu31::renderer(&device, &queue).into()));
        Ok(Self {
            painter,
            renderer,
            surface,
            configuration,
            configured: false,
            device,
            queue,
            picture: None,
            lost,
            refusals,
        })
    }

    pub async fn adapter_for(instance: &wgpu::Instance, surface: &wgpu::Surface<'_>) -> Result<wgpu::Adapter, String> {
        let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(surface), ..Default::default() };
        instance.request_adapter(&wanted).await.map_err(|_| "no graphics adapter can draw here".to_owned())
    }

    pub fn renderer(&self) -> MutexGuard<'_, Renderer> {
        self.renderer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The renderer, unless another thread has it.
    pub fn free_renderer(&self) -> Option<MutexGuard<'_, Renderer>> {
        self.renderer.clear_poison();
        self.renderer.try_lock().ok()
    }

    pub fn loss(&self) -> Option<&str> {
        self.lost.get().map(String::as_str)
    }

    /// Lets it tell what it has finished, and says whether it is alive.
    pub fn poll(&self) -> bool {
        self.loss().is_none() && wgpu31::poll(&self.device, wgpu::PollType::Poll).is_ok()
    }

    pub fn greatest_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    fn picture_of(&mut self, size: [u32; 2]) -> wgpu::TextureView {
        let kept = self.picture.take().filter(|view| [view.texture().width(), view.texture().height()] == size);
        let usage =
            wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST;
        self.picture.insert(kept.unwrap_or_else(|| texture(&self.device, size, usage))).clone()
    }

    /// Starts a picture, and gives what will hold the time of its end.
    pub fn draw(
        &mut self,
        scene: &Scene,
        settings: &Settings,
        wireframe: bool,
    ) -> Result<Arc<OnceLock<Instant>>, Error> {
        let (view, mut encoder) =
            (self.picture_of(settings.get_size()), self.device.create_command_encoder(&Default::default()));
        wgpu31::draw(&mut self.renderer(), &mut encoder, scene, settings, Target::new(&view).wireframe(wireframe))?;
        self.queue.submit([encoder.finish()]);
        let end = Arc::<OnceLock<Instant>>::default();
        let note_end = end.clone();
        self.queue.on_submitted_work_done(move || _ = note_end.set(Instant::now()));
        Ok(end)
    }

    /// Takes a picture that was drawn elsewhere.
    pub fn show(&mut self, image: &ColorImage) {
        let view = self.picture_of(image.resolution().map(|side| side as u32));
        self.painter.write(&view, [0, 0], image);
    }

    pub fn capture(&self) -> Option<Capture> {
        self.picture.as_ref().map(|view| Capture::start(&self.device, &self.queue, view.texture()))
    }

    /// `frame` is `points` in size.
    pub fn present(&self, frame: wgpu::SurfaceTexture, points: Vec2, primitives: &[ClippedPrimitive]) {
        self.painter.paint(&frame.texture, points, primitives, self.picture.as_ref());
        self.queue.present(frame);
    }

    /// The texture to draw into, or when to try again.
    pub fn acquire(&mut self, [width, height]: [u32; 2]) -> Result<wgpu::SurfaceTexture, Option<Duration>> {
        use wgpu::CurrentSurfaceTexture::{Lost, Occluded, Outdated, Suboptimal, Success};
        const RETRY: Option<Duration> = Some(Duration::from_millis(50));
        if !self.configured || [self.configuration.width, self.configuration.height] != [width, height] {
            // Configuring needs an idle device, which a thread that is preparing a model would not leave it.
            let _idle = self.renderer.try_lock().ok().ok_or(RETRY)?;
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
