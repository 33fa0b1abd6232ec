//! The window and its events.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{OutputCommand, ViewportId};
use lustra::Backend;
use lustra::wgpu31::wgpu;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Window, WindowId};

use super::tasks::TaskRunner;
use super::{WindowMessage, disk};
use crate::app::{App, Task};
use crate::files::name_of;
use crate::screen::{BUSY_WAIT, GpuDisplay, Screen};

/// A device that is lost again this soon after it was opened is given up.
const SHORTEST_LIFE: Duration = Duration::from_secs(5);

/// Where the CPU's frames go.
type Pixels = softbuffer::Surface<Arc<Window>, Arc<Window>>;

struct Open {
    screen: Screen,
    pixels: Option<Pixels>,
    input: egui_winit::State,
    window: Arc<Window>,
    since: Instant,
}

pub struct Desktop {
    app: App,
    tasks: TaskRunner,
    size: [u32; 2],
    backend: Backend,
    open: Option<Open>,
    /// The files of one drop come as one event each.
    dropped: Vec<PathBuf>,
    next_frame: Option<Instant>,
    title: String,
    pub failure: Option<String>,
}

impl Desktop {
    pub fn new(app: App, tasks: TaskRunner, size: [u32; 2], backend: Backend) -> Self {
        let (dropped, title) = Default::default();
        Self { app, tasks, size, backend, open: None, dropped, next_frame: None, title, failure: None }
    }

    /// Gives `window` a device, or ends the program.
    fn attach(&mut self, event_loop: &ActiveEventLoop, window: Result<Arc<Window>, String>) {
        match window.and_then(|window| Ok((screen_on(event_loop, &window, self.backend)?, window))) {
            Ok(((screen, pixels), window)) => {
                screen.ctx.add_font_provider(Arc::new(egui_system_font_provider::SystemFontProvider::new()));
                screen.introduce(&mut self.app);
                let scale = Some(window.scale_factor() as f32);
                let input = egui_winit::State::new(screen.ctx.clone(), ViewportId::ROOT, &window, scale, None, None);
                window.request_redraw();
                self.open = Some(Open { screen, pixels, input, window, since: Instant::now() });
            }
            Err(failure) => {
                self.failure = Some(failure);
                event_loop.exit();
            }
        }
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(Open { screen, window, since, .. }) = self.open.take_if(|open| open.screen.loss().is_some()) {
            let cause = format!("the GPU device was lost: {}", screen.loss().unwrap_or_default());
            drop(screen);
            self.app.tell("The GPU device was lost, and has been opened again");
            self.attach(event_loop, if since.elapsed() < SHORTEST_LIFE { Err(cause) } else { Ok(window) });
        }
        let Some(Open { screen, pixels, input, window, .. }) = &mut self.open else { return };
        if screen.is_busy() {
            self.next_frame = Some(Instant::now() + BUSY_WAIT);
            return;
        }
        let size = window.inner_size().into();
        let drawn = screen.frame(&mut self.app, input.take_egui_input(window), size);
        if let Some(Err(error)) = pixels.as_mut().map(|surface| present(surface, size, &screen.software.pixels)) {
            self.failure = Some(format!("the window takes no pixels: {error}"));
            event_loop.exit();
        }
        self.next_frame = drawn.next.and_then(|delay| Instant::now().checked_add(delay));
        for command in &drawn.output.commands {
            if let OutputCommand::CopyText(text) = command {
                self.app.tasks.push(Task::Copy(text.clone()));
            }
        }
        input.handle_platform_output(window, drawn.output);
        let title =
            self.app.model.as_ref().map_or("Lustra".to_owned(), |it| format!("{} - Lustra", name_of(&it.request.path)));
        if self.title != title {
            window.set_title(&title);
            self.title = title;
        }
    }
}

/// `auto` takes a hardware GPU on any interface, else the CPU, which is far faster than a software driver.
fn screen_on(
    event_loop: &ActiveEventLoop,
    window: &Arc<Window>,
    backend: Backend,
) -> Result<(Screen, Option<Pixels>), String> {
    let on = |backends| {
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle(Box::new(event_loop.owned_display_handle()));
        let flags = wgpu::InstanceFlags::empty().with_env();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, flags, ..descriptor });
        let surface = instance.create_surface(window.clone()).map_err(|_| "no graphics driver can draw here")?;
        let adapter = pollster::block_on(GpuDisplay::adapter_for(&instance, &surface))?;
        let is_passed_over = backend == Backend::Auto && adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        if is_passed_over { Err(String::new()) } else { pollster::block_on(GpuDisplay::new(&adapter, surface)) }
    };
    let gpu = match backend {
        Backend::Vulkan => Some(on(wgpu::Backends::VULKAN)?),
        Backend::Metal => Some(on(wgpu::Backends::METAL)?),
        Backend::Dx12 => Some(on(wgpu::Backends::DX12)?),
        Backend::Gl => Some(on(wgpu::Backends::GL)?),
        Backend::Cpu => None,
        _ => on(wgpu::Backends::PRIMARY).or_else(|_| on(wgpu::Backends::GL)).ok(),
    };
    let pixels = || softbuffer::Surface::new(&softbuffer::Context::new(window.clone())?, window.clone());
    let pixels =
        gpu.is_none().then(pixels).transpose().map_err(|error| format!("the window takes no pixels: {error}"))?;
    Ok((Screen::new(gpu), pixels))
}

fn present(surface: &mut Pixels, size: [u32; 2], pixels: &[[u8; 4]]) -> Result<(), softbuffer::SoftBufferError> {
    let [Some(width), Some(height)] = size.map(std::num::NonZero::new) else { return Ok(()) };
    surface.resize(width, height)?;
    let mut buffer = surface.buffer_mut()?;
    // The highest byte is unused, but Weston's screenshots take it for alpha.
    buffer
        .iter_mut()
        .zip(pixels)
        .for_each(|(word, &[red, green, blue, _])| *word = u32::from_be_bytes([255, red, green, blue]));
    buffer.present()
}

impl ApplicationHandler<WindowMessage> for Desktop {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.is_none() {
            let size = LogicalSize::new(self.size[0], self.size[1]);
            let window =
                event_loop.create_window(Window::default_attributes().with_title("Lustra").with_inner_size(size));
            self.attach(event_loop, window.map(Arc::new).map_err(|error| format!("no window can be opened: {error}")));
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match &event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return event_loop.exit(),
            WindowEvent::RedrawRequested => return self.draw(event_loop),
            WindowEvent::DroppedFile(path) => self.dropped.push(path.clone()),
            _ => {}
        }
        if let Some(Open { input, window, .. }) = &mut self.open
            && input.on_window_event(window, &event).repaint
        {
            window.request_redraw();
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, message: WindowMessage) {
        match message {
            WindowMessage::Finished(ticket, result) => _ = self.app.finish(ticket, result),
            WindowMessage::Drawn(ticket, drawing) => self.app.drawings.push((ticket, drawing)),
            WindowMessage::Chosen(paths) if paths.is_empty() => {
                self.app.tell("Nothing was chosen. Files can also be dropped here.")
            }
            WindowMessage::Chosen(paths) => self.dropped.extend(paths),
            WindowMessage::Changed => self.app.step(0),
        }
        self.next_frame = Some(Instant::now());
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(Open { screen, window, .. }) = &self.open else { return };
        if !self.dropped.is_empty() {
            disk::open(&mut self.app, &std::mem::take(&mut self.dropped));
        }
        while !self.app.tasks.is_empty() {
            self.tasks.run(self.app.tasks.remove(0), &mut self.app, screen);
            window.request_redraw();
        }
        if self.next_frame.take_if(|due| *due <= Instant::now()).is_some() {
            window.request_redraw();
        }
        event_loop.set_control_flow(self.next_frame.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the display does.
        // The loading thread must be out of the driver before the process ends, too.
        self.open.take().and_then(|open| open.screen.gpu).into_iter().for_each(|gpu| drop(gpu.renderer()));
        self.tasks.drawers.iter_mut().filter_map(Option::take).for_each(super::drawing::DrawingThread::end);
    }
}
