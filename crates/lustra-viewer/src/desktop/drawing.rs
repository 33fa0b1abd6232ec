//! A thread that draws pictures with a renderer of its own, so that the window never waits for one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use egui::ColorImage;
use lustra::{Cancellation, Error, ErrorKind, Renderer, RendererBuilder};
use lustra_refiner::{Job, Step};
use winit::event_loop::EventLoopProxy;

use super::WindowMessage;
use crate::app::Drawing;

pub struct DrawingThread {
    jobs: Sender<(u64, Job, Cancellation)>,
    /// That of the last job.
    cancellation: Cancellation,
    thread: JoinHandle<()>,
}

impl DrawingThread {
    pub fn start(proxy: EventLoopProxy<WindowMessage>, builder: RendererBuilder) -> Self {
        let (jobs, inbox) = channel::<(u64, Job, Cancellation)>();
        let thread = std::thread::spawn(move || {
            let mut kept = None;
            for (ticket, job, cancellation) in inbox.iter().filter(|(.., it)| !it.is_cancelled()) {
                let tell = |drawing| drop(proxy.send_event(WindowMessage::Drawn(ticket, drawing)));
                let work = || {
                    let mut renderer = kept.take().map_or_else(|| builder.clone().build(), Ok)?;
                    renderer.set_cancellation(&cancellation);
                    match draw(&mut renderer, job, |drawing| tell(Ok(drawing))) {
                        Err(error) if error.kind() != ErrorKind::Cancelled => Err(error),
                        _ => Ok(renderer),
                    }
                };
                match catch_unwind(AssertUnwindSafe(work)) {
                    Ok(Ok(renderer)) => kept = Some(renderer),
                    Ok(Err(error)) => tell(Err(error.to_string())),
                    Err(_) => tell(Err("drawing stopped on a fault in Lustra".to_owned())),
                }
            }
        });
        Self { jobs, cancellation: Cancellation::new(), thread }
    }

    /// It takes the place of the last.
    pub fn draw(&mut self, ticket: u64, job: Job) {
        std::mem::replace(&mut self.cancellation, Cancellation::new()).cancel();
        _ = self.jobs.send((ticket, job, self.cancellation.clone()));
    }

    pub fn stop(&self) {
        self.cancellation.cancel();
    }

    /// It must be out of a driver before the process ends.
    pub fn end(self) {
        self.stop();
        drop(self.jobs);
        _ = self.thread.join();
    }
}

fn draw(renderer: &mut Renderer, mut job: Job, tell: impl Fn(Drawing)) -> Result<(), Error> {
    loop {
        let Step { share, picture } = pollster::block_on(job.step(renderer))?;
        let size = |it: &lustra::Image| [it.width(), it.height()].map(|side| side as usize);
        tell(Drawing {
            share,
            picture: picture.map(|it| ColorImage::from_rgba_premultiplied(size(&it), it.to_srgb8().as_flattened())),
        });
        if share >= 1.0 {
            return Ok(());
        }
    }
}
