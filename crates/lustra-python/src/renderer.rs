//! A renderer that threads take turns with, and that opens anew after a fork or a failure.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use lustra::{Adapter, Backend, Cancellation, ErrorKind, RendererBuilder};
use pyo3::prelude::*;

use crate::errors::{Error, Raise};
use crate::flags::{Flags, Given, Value, keywords_of};
use crate::material::Environment;
use crate::picture::{Drawn, Request, View};
use crate::scene::{Scene, Shot};
use crate::{camera, work};

/// The process in which a GPU's driver was started, or 0.
static DRIVER_OWNER: AtomicU32 = AtomicU32::new(0);

type Description = (String, String, bool, String, String);
type Held = Option<Box<lustra::Renderer>>;

/// Holds the renderer while no picture has it.
struct Shelf {
    process: u32,
    back: Sender<Held>,
    out: Mutex<Receiver<Held>>,
}

impl Shelf {
    fn new() -> Arc<Self> {
        let (back, out) = mpsc::channel();
        _ = back.send(None);
        Arc::new(Self { process: std::process::id(), back, out: out.into() })
    }
}

/// Puts the renderer back however the work ends; after a panic, none.
struct Loan(Held, Sender<Held>);

impl Drop for Loan {
    fn drop(&mut self) {
        _ = self.1.send(self.0.take().filter(|_| !std::thread::panicking()));
    }
}

#[pyclass(frozen)]
pub struct Renderer {
    builder: RendererBuilder,
    /// Whether the choice is left to `auto`, and whether it is the CPU.
    is_open: bool,
    is_cpu: bool,
    /// Locked only under the GIL.
    shelf: Mutex<Arc<Shelf>>,
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // It leaves a parent's renderer alone, whose threads and driver are not there to be stopped.
        _ = self.own_shelf();
    }
}

fn has_forked_from_driver() -> bool {
    ![0, std::process::id()].contains(&DRIVER_OWNER.load(Ordering::Relaxed))
}

fn forked() -> PyErr {
    Error::new_err(("a GPU cannot be used after a fork of a process that has used one; use spawn", "device-failed"))
}

fn describe(adapter: &Adapter) -> Description {
    let texts = [adapter.name(), adapter.driver(), adapter.pci_bus_id()].map(str::to_owned);
    let [name, driver, address] = texts;
    (name, adapter.backend().to_string(), adapter.is_software(), driver, address)
}

impl Renderer {
    fn own_shelf(&self) -> Arc<Shelf> {
        let mut shelf = self.shelf.lock().unwrap_or_else(PoisonError::into_inner);
        if shelf.process != std::process::id() {
            std::mem::forget(std::mem::replace(&mut *shelf, Shelf::new()));
        }
        shelf.clone()
    }

    fn builder(&self) -> PyResult<RendererBuilder> {
        match has_forked_from_driver() {
            _ if self.is_cpu => Ok(self.builder.clone()),
            true if self.is_open => Ok(self.builder.clone().backend(Backend::Cpu)),
            true => Err(forked()),
            false => {
                DRIVER_OWNER.store(std::process::id(), Ordering::Relaxed);
                Ok(self.builder.clone())
            }
        }
    }

    fn with<T: Send + 'static>(
        &self,
        py: Python,
        task: impl FnOnce(&mut lustra::Renderer) -> Result<T, lustra::Error> + Send + 'static,
    ) -> PyResult<T> {
        let (shelf, builder, cancellation) = (self.own_shelf(), self.builder()?, Cancellation::new());
        let (mut loan, own) = (Loan(work::wait(py, &shelf.out)?, shelf.back.clone()), cancellation.clone());
        let work = move || {
            let loan = &mut loan;
            let mut renderer = loan.0.take().map_or_else(|| builder.build().map(Box::new), Ok).raise()?;
            renderer.set_cancellation(&own);
            let result = task(&mut renderer);
            loan.0 = Some(renderer).filter(|_| !matches!(&result, Err(error) if error.kind() == ErrorKind::DeviceLost));
            result.raise()
        };
        work::run(py, work).inspect_err(|_| cancellation.cancel())
    }
}

#[pymethods]
impl Renderer {
    #[new]
    fn new(py: Python, flags: Given) -> PyResult<Self> {
        let is_backend = |wanted: &str| {
            flags.iter().any(|(name, value)| name == "backend" && matches!(value, Value::Text(text) if text == wanted))
        };
        let is_open = is_backend("auto") && flags.iter().all(|(name, _)| name == "backend" || name == "threads");
        let is_cpu = is_backend("cpu");
        let builder = lustra_cli::keywords::renderer(&keywords_of(flags)).raise()?;
        let renderer = Self { builder, is_open, is_cpu, shelf: Shelf::new().into() };
        renderer.adapter(py).map(|_| renderer)
    }

    fn adapter(&self, py: Python) -> PyResult<Description> {
        self.with(py, |renderer| Ok(describe(&renderer.adapter())))
    }

    #[allow(clippy::too_many_arguments, reason = "the parts of one picture")]
    fn submit(
        &self,
        scene: &Bound<Scene>,
        flags: &Flags,
        environment: Option<&Environment>,
        camera: Option<camera::Fields>,
        shot: Option<&Shot>,
        channels: Vec<String>,
        formats: Option<HashMap<String, String>>,
    ) -> PyResult<Submitted> {
        let (py, scene, request) =
            (scene.py(), scene.borrow().0.clone(), Request::new(channels, formats.unwrap_or_default())?);
        let (shot, pictures) = (shot.map(|shot| shot.0), &flags.0);
        let settings = environment.iter().fold(pictures.settings.clone(), |it, own| it.environment(own.0.clone()));
        let settings = shot.iter().fold(settings, |settings, shot| shot.viewpoint().apply(&settings));
        let settings = camera.iter().try_fold(settings, |settings, own| camera::apply(own, settings))?;
        let (finish, lookahead) = self.with(py, move |renderer| {
            let own =
                shot.and_then(|shot| if let Cow::Owned(own) = shot.scene(&scene) { Some(Arc::new(own)) } else { None });
            let lookahead = renderer.lookahead(&settings);
            Ok((request.submit(renderer, own.unwrap_or(scene), settings)?, lookahead))
        })?;
        let warnings = pictures.warnings.clone();
        let finish = move || {
            let mut view = finish().raise()?;
            view.warnings.extend(warnings);
            view.camera = camera.unwrap_or(view.camera);
            Ok(view)
        };
        Ok(Submitted { task: work::Task::start(py, finish)?, lookahead })
    }
}

/// A picture in flight.
#[pyclass(frozen)]
pub struct Submitted {
    task: work::Task<View>,
    /// How many more are worth submitting before it is waited for.
    #[pyo3(get)]
    lookahead: usize,
}

#[pymethods]
impl Submitted {
    fn wait(&self, py: Python) -> PyResult<Drawn> {
        self.task.wait(py)?.finish(py)
    }
}

#[pyfunction]
pub fn adapters(py: Python) -> PyResult<Vec<Description>> {
    if has_forked_from_driver() {
        return Err(forked());
    }
    DRIVER_OWNER.store(std::process::id(), Ordering::Relaxed);
    work::run(py, || Ok(Adapter::all().iter().map(describe).collect()))
}
