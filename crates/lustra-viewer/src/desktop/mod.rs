//! The viewer in a window.

mod disk;
mod drawing;
mod tasks;
mod window;

use std::path::{Path, PathBuf};

use lustra::{Axis, Backend, Loader, Look, Scene};
use winit::event_loop::EventLoop;

use self::tasks::TaskRunner;
use self::window::Desktop;
use crate::app::{App, Drawing};
use crate::opening::LoadResult;

/// Sees each loaded model, and may refuse it with a reason.
pub type Review = Box<dyn Fn(&Path, &Scene) -> Result<(), String> + Send + Sync>;

/// How the viewer starts.
pub struct Options {
    /// Models, folders of models, side files, environments and settings.
    pub paths: Vec<PathBuf>,
    /// The window's size in points.
    pub size: [u32; 2],
    /// The models' up axis.
    pub up: Option<Axis>,
    /// The look to start with.
    pub look: Option<Look>,
    /// The graphics interface.
    pub backend: Backend,
    /// Reads models and environments.
    pub loader: Loader,
    /// The flags of `lustra render` that make such a loader.
    pub loading_flags: Vec<String>,
    /// Runs on the loading thread.
    pub review: Review,
}

/// What other threads tell the window.
enum WindowMessage {
    Finished(u64, LoadResult),
    Drawn(u64, Result<Drawing, String>),
    Chosen(Vec<PathBuf>),
    /// A file of the model has changed on disk.
    Changed,
}

/// Opens the window and returns when it is closed, or says why there can be none.
pub fn run(options: Options) -> Result<(), String> {
    let no_display = |_| "no display was found to open a window on".to_owned();
    let mut builder = EventLoop::with_user_event();
    // Under Wayland winit takes no dropped files, so XWayland is better where there is one.
    #[cfg(all(unix, not(target_vendor = "apple"), not(target_os = "android")))]
    if std::env::var_os("DISPLAY").is_some_and(|display| !display.is_empty()) {
        winit::platform::x11::EventLoopBuilderExtX11::with_x11(&mut builder);
    }
    let event_loop = builder.build().map_err(no_display)?;
    let mut app = App::new();
    (app.look.up, app.loading_flags) = (options.up, options.loading_flags);
    options.look.into_iter().for_each(|look| app.choose_look(look));
    disk::open(&mut app, &options.paths);
    let tasks = TaskRunner::start(event_loop.create_proxy(), options.loader, options.review);
    let mut desktop = Desktop::new(app, tasks, options.size, options.backend);
    event_loop.run_app(&mut desktop).map_err(|error| format!("the window failed: {error}"))?;
    desktop.failure.take().map_or(Ok(()), Err)
}
