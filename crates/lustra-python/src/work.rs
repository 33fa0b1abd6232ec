//! Runs Rust's work off the GIL, where Ctrl-C and a panic become exceptions.
//!
//! It runs on a pool of this process's own, since the threads of rayon's global one are gone after a fork.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::crashed;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(30);

/// With its process's id. It is locked only under the GIL, so never during a fork.
static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);

fn pool(_: Python) -> PyResult<&'static ThreadPool> {
    let (mut known, process) = (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((_, pool)) = known.filter(|(owner, _)| *owner == process) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new().stack_size(8 << 20).build();
    let pool = pool.map_err(|cause| PyRuntimeError::new_err(format!("the threads could not be started: {cause}")))?;
    Ok(known.insert((process, Box::leak(Box::new(pool)))).1)
}

/// The next message, unless a signal's handler raises first.
pub fn wait<T: Send>(py: Python, messages: &Mutex<Receiver<T>>) -> PyResult<T> {
    loop {
        match py.detach(|| messages.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(SIGNAL_INTERVAL)) {
            Ok(message) => return Ok(message),
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
            Err(RecvTimeoutError::Disconnected) => return Err(PyRuntimeError::new_err("the work was lost")),
        }
    }
}

/// Work that has been started. If it is dropped, as after Ctrl-C, it goes on alone, to its end or its next look at a cancellation.
pub struct Task<T>(Mutex<Receiver<std::thread::Result<PyResult<T>>>>);

impl<T: Send + 'static> Task<T> {
    pub fn start(py: Python, work: impl FnOnce() -> PyResult<T> + Send + 'static) -> PyResult<Self> {
        let (sender, receiver) = mpsc::channel();
        pool(py)?.spawn(move || _ = sender.send(catch_unwind(AssertUnwindSafe(work))));
        Ok(Self(receiver.into()))
    }

    pub fn wait(&self, py: Python) -> PyResult<T> {
        wait(py, &self.0)?.map_err(crashed)?
    }
}

pub fn run<T: Send + 'static>(py: Python, work: impl FnOnce() -> PyResult<T> + Send + 'static) -> PyResult<T> {
    Task::start(py, work)?.wait(py)
}

/// For work that borrows, ends soon and uses no threads. It keeps the GIL.
pub fn contained<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(crashed)?
}
