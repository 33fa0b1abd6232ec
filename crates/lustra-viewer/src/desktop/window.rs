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
use crate::screen::{BUSY_WAIT, Screen};

/// A device that is lost again this soon after it was opened is given up.
const SHORTEST_LIFE: Duration = Duration::from_secs(5);

struct Open {
    screen: Screen,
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
            Ok((screen, window)) => {
                screen.introduce(&mut self.app);
                let scale = Some(window.scale_factor() as f32);
                let input = egui_winit::State::new(screen.ctx.clone(), ViewportId::ROOT, &window, scale, None, None);
                window.request_redraw();
                self.open = Some(Open { screen, input, window, since: Instant::now() });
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
        let Some(Open { screen, input, window, .. }) = &mut self.open else { return };
        if screen.is_busy() {
            self.next_frame = Some(Instant::now() + BUSY_WAIT);
            return;
        }
        let drawn = screen.frame(&mut self.app, input.take_egui_input(window), window.inner_size().into());
        self.next_frame = drawn.next.and_then(|delay| Instant::now().checked_add(delay));
        for command in &drawn.output.commands {
            if let OutputCommand::CopyText(text) = command {
                self.app.tasks.push(Task::Copy(text.clone()));
            }
        }
        input.handle_platform_output(window, drawn.output);
        let title = self.app.model.as_ref().map_or("Lustra".to_owned(), |it| format!("{} - Lustra", name_of(&it.path)));
        if self.title != title {
            window.set_title(&title);
            self.title = title;
        }
    }
}

/// An adapter can exist and still give no device, so `auto` goes on to GL.
fn screen_on(event_loop: &ActiveEventLoop, window: &Arc<Window>, backend: Backend) -> Result<Screen, String> {
    let on = |backends| {
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle(Box::new(event_loop.owned_display_handle()));
        let flags = wgpu::InstanceFlags::empty().with_env();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, flags, ..descriptor });
        let surface = instance.create_surface(window.clone()).map_err(|_| "no graphics driver can draw here")?;
        pollster::block_on(Screen::new(&instance, surface))
    };
    let is_software = |screen: &Screen| screen.picture.renderer().adapter().is_software();
    match backend {
        Backend::Vulkan => on(wgpu::Backends::VULKAN),
        Backend::Metal => on(wgpu::Backends::METAL),
        Backend::Dx12 => on(wgpu::Backends::DX12),
        Backend::Gl => on(wgpu::Backends::GL),
        _ => match on(wgpu::Backends::PRIMARY) {
            // An older GPU may have a GL driver alone, beside a software driver for Vulkan.
            Ok(slow) if is_software(&slow) => {
                Ok(on(wgpu::Backends::GL).ok().filter(|it| !is_software(it)).unwrap_or(slow))
            }
            first => first.or_else(|failure| on(wgpu::Backends::GL).map_err(|_| failure)),
        },
    }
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
            WindowMessage::Finished(ticket, result) => self.app.finish(ticket, result),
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
            self.tasks.run(self.app.tasks.remove(0), &mut self.app, &screen.picture.renderer);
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
        self.open.take().into_iter().for_each(|open| drop(open.screen.picture.renderer()));
    }
}
