//! The application's errands on a desktop. All that may take long runs on another thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use lustra::{Backend, Camera, Loader, Quality, Renderer, Scene, Settings};
use winit::event_loop::EventLoopProxy;

use super::disk::{self, Watch};
use super::drawing::DrawingThread;
use super::{Review, WindowMessage};
use crate::app::{App, Task};
use crate::errors::ERRAND;
use crate::files::{ENVIRONMENTS, FileKind, SETTINGS, SIDE_FILES, model_extensions, name_of, side_file};
use crate::opening::{LoadRequest, LoadResult, Loaded};
use crate::screen::Screen;

const WATCH_INTERVAL: Duration = Duration::from_millis(300);

/// A job, with the renderer and settings that will draw its result.
type QueuedLoad = (LoadRequest, Option<Arc<Mutex<Renderer>>>, Settings);

pub struct TaskRunner {
    proxy: EventLoopProxy<WindowMessage>,
    loads: Sender<QueuedLoad>,
    /// For refined pictures and for drafts, once there has been one.
    pub drawers: [Option<DrawingThread>; 2],
    /// Under X11, what was copied lasts only as long as this does.
    clipboard: Option<arboard::Clipboard>,
}

impl TaskRunner {
    pub fn start(proxy: EventLoopProxy<WindowMessage>, loader: Loader, review: Review) -> Self {
        let (loads, inbox) = channel();
        let worker = LoaderThread {
            proxy: proxy.clone(),
            loader,
            review,
            watch: Watch::default(),
            known_files: Default::default(),
        };
        std::thread::spawn(move || worker.serve(&inbox));
        Self { proxy, loads, drawers: [None, None], clipboard: None }
    }

    pub fn run(&mut self, task: Task, app: &mut App, screen: &Screen) {
        match task {
            Task::Load(job) => {
                drop(self.loads.send((job, screen.gpu.as_ref().map(|gpu| gpu.renderer.clone()), app.settings())))
            }
            Task::Draw { ticket, settings, is_draft } => {
                // With a GPU these are only the path-traced ones, for which `Auto` takes what traces soonest.
                let builder =
                    Renderer::builder().backend(if screen.gpu.is_some() { Backend::Auto } else { Backend::Cpu });
                let drawer = self.drawers[usize::from(is_draft)]
                    .get_or_insert_with(|| DrawingThread::start(self.proxy.clone(), builder));
                app.model.iter().for_each(|model| {
                    drawer.draw(ticket, lustra_refiner::Job::new(model.scene.clone(), (*settings).clone()))
                });
            }
            Task::StopDrawing => self.drawers[0].iter().for_each(DrawingThread::stop),
            Task::ChooseFiles => self.choose(|dialog| {
                dialog
                    .add_filter(
                        "Models, side files, environments and settings",
                        &[&model_extensions(), SIDE_FILES, ENVIRONMENTS, SETTINGS].concat(),
                    )
                    .pick_files()
            }),
            Task::ChooseFolder => self.choose(|dialog| dialog.pick_folder().map(|folder| vec![folder])),
            Task::Copy(text) => {
                let clipboard = self.clipboard.take().map_or_else(arboard::Clipboard::new, Ok);
                if let Err(error) = clipboard.and_then(|clipboard| self.clipboard.insert(clipboard).set_text(&text)) {
                    app.fail(ERRAND, format!("the clipboard cannot be written ({error}); the text was: {text}"));
                }
            }
            Task::Save { stem, extension, bytes } => match disk::save(&stem, extension, &bytes) {
                Ok(path) => app.tell(format!("Saved {}", path.display())),
                Err(error) => app.fail(ERRAND, format!("nothing can be saved in the working folder: {}", error.kind())),
            },
            Task::Failed { message, .. } => eprintln!("error: {}", message.replace(char::is_control, " ")),
            Task::Shown | Task::Mended(_) => {}
        }
    }

    fn choose(&self, ask: fn(rfd::FileDialog) -> Option<Vec<PathBuf>>) {
        let proxy = self.proxy.clone();
        std::thread::spawn(move || {
            drop(proxy.send_event(WindowMessage::Chosen(ask(rfd::FileDialog::new()).unwrap_or_default())))
        });
    }
}

struct LoaderThread {
    proxy: EventLoopProxy<WindowMessage>,
    loader: Loader,
    review: Review,
    watch: Watch,
    /// The last model that loaded, and its files.
    known_files: (PathBuf, Vec<PathBuf>),
}

impl LoaderThread {
    /// Ends when the window has gone.
    fn serve(mut self, inbox: &Receiver<QueuedLoad>) {
        loop {
            let loads: Vec<QueuedLoad> = match inbox.recv_timeout(WATCH_INTERVAL) {
                Ok(first) => [first].into_iter().chain(inbox.try_iter()).collect(),
                Err(RecvTimeoutError::Timeout) => Vec::new(),
                Err(RecvTimeoutError::Disconnected) => return,
            };
            if loads.is_empty() && self.watch.has_settled() {
                _ = self.proxy.send_event(WindowMessage::Changed);
            }
            // Of a run of steps through a folder, only the last is worth loading.
            for kind in [FileKind::Settings, FileKind::Environment, FileKind::Model] {
                let Some(task @ (job, ..)) = loads.iter().rfind(|(job, ..)| job.kind == kind) else {
                    continue;
                };
                let crashed = |_| Err(format!("{}: loading stopped on a fault in Lustra", name_of(&job.path)).into());
                let result = catch_unwind(AssertUnwindSafe(|| self.load(task))).unwrap_or_else(crashed);
                _ = self.proxy.send_event(WindowMessage::Finished(job.ticket, result));
            }
        }
    }

    fn load(&mut self, (job, renderer, settings): &QueuedLoad) -> LoadResult {
        match job.kind {
            FileKind::Environment => return Ok(Loaded::Environment(self.loader.load_environment(&job.path)?)),
            FileKind::Settings => return Ok(Loaded::Settings(Settings::load(&job.path)?.into())),
            _ => {}
        }
        let (mut loader, read_at) = (self.loader.clone(), SystemTime::now());
        if !job.side_files.is_empty() {
            let LoadRequest { path, side_files, .. } = job.clone();
            let regular = |file: &&Path| file.is_file();
            loader = loader
                .fallback(move |wanted| std::fs::read(side_file(&side_files, &path, wanted).filter(regular)?).ok());
        }
        let scene = loader.load(&job.path);
        self.watch(job, scene.as_ref().ok(), read_at);
        let scene = scene?;
        (self.review)(&job.path, &scene)?;
        // A first small picture uploads the model and compiles its shaders, which would stall the window.
        let small = settings.clone().camera(Camera::new()).size(32, 32).quality(Quality::Interactive);
        let renderer = renderer.as_ref().map(|renderer| renderer.lock().unwrap_or_else(PoisonError::into_inner));
        // GL has one context for all threads, and wgpu panics in a thread that has had to wait long for it.
        let drawn = match renderer.filter(|renderer| renderer.adapter().backend() != Backend::Gl) {
            Some(mut renderer) => renderer.render(&scene, &small).map(drop),
            None => scene.bounds().map(drop),
        };
        drawn.map(|()| Loaded::Model(scene.into())).map_err(|error| format!("{}: {error}", name_of(&job.path)).into())
    }

    /// Where a file is missing the folder is watched too, since it changes when the file arrives.
    fn watch(&mut self, job: &LoadRequest, scene: Option<&Scene>, read_at: SystemTime) {
        if scene.is_some() || self.known_files.0 != job.path {
            self.known_files = (job.path.clone(), scene.map(|scene| scene.files().to_vec()).unwrap_or_default());
        }
        let whole = scene.is_some_and(|scene| scene.diagnostics().iter().all(|it| !it.code().starts_with("missing-")));
        let folder = job.path.parent().filter(|_| !whole).map(|folder| Path::new(".").join(folder));
        let files = self.known_files.1.iter().chain(&job.side_files).chain([&job.path]).cloned();
        self.watch = Watch::new(files.chain(folder), read_at);
    }
}
