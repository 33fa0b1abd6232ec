//! Turns a model in a winit window of your own.
//!
//!     cargo run --release --features wgpu31 --example window -- MODEL

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use lustra::wgpu31::{self, Target, wgpu};
use lustra::{Background, Camera, Quality, Renderer, Scene, Settings};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

struct Screen {
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    window: Arc<Window>,
}

impl Screen {
    fn open(event_loop: &ActiveEventLoop) -> Outcome<Self> {
        let window = Arc::new(event_loop.create_window(Window::default_attributes().with_title("Lustra"))?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle(display));
        let surface = instance.create_surface(window.clone())?;
        let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let configuration = surface.get_default_config(&adapter, 1, 1).ok_or("the adapter cannot draw here")?;
        let renderer = wgpu31::renderer(&device, &queue);
        let mut screen = Self { surface, configuration, device, queue, renderer, window };
        screen.fit_window();
        Ok(screen)
    }

    fn fit_window(&mut self) {
        let size = self.window.inner_size();
        (self.configuration.width, self.configuration.height) = (size.width.max(1), size.height.max(1));
        self.surface.configure(&self.device, &self.configuration);
    }

    fn draw(&mut self, scene: &Scene, settings: &Settings) -> Outcome {
        self.window.request_redraw();
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            self.fit_window();
            return Ok(());
        };
        let view = frame.texture.create_view(&Default::default());
        let mut encoder = self.device.create_command_encoder(&Default::default());
        wgpu31::draw(&mut self.renderer, &mut encoder, scene, settings, Target::new(&view))?;
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}

struct App {
    scene: Scene,
    start: Instant,
    screen: Option<Screen>,
    outcome: Outcome,
}

impl App {
    fn settings(&self) -> Settings {
        let camera = Camera::new().orbit(20.0 * self.start.elapsed().as_secs_f32(), 20.0);
        // An opaque background covers the last frame. A transparent one would show what you drew before.
        Settings::new().camera(camera).quality(Quality::Interactive).background(Background::Srgb([58, 61, 68]))
    }

    fn end_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Outcome) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let opened = Screen::open(event_loop).map(|screen| self.screen = Some(screen));
        self.end_on_error(event_loop, opened);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let settings = self.settings();
        let Some(screen) = &mut self.screen else { return };
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::Resized(_) => screen.fit_window(),
            WindowEvent::RedrawRequested => {
                let drawn = screen.draw(&self.scene, &settings);
                self.end_on_error(event_loop, drawn);
            }
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the display does.
        self.screen = None;
    }
}

fn main() -> Outcome {
    let scene = Scene::load(std::env::args().nth(1).ok_or("usage: window MODEL")?)?;
    let mut app = App { scene, start: Instant::now(), screen: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}
