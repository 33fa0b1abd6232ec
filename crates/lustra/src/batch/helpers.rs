//! Threads that wait for pictures and encode them. They are apart from those that draw, since they block.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::OnceLock;
use std::sync::mpsc::{Receiver, channel};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// They start with the first task.
#[derive(Default)]
pub struct Helpers(OnceLock<Option<ThreadPool>>);

pub struct Task<T>(Receiver<std::thread::Result<T>>);

impl Helpers {
    /// Where the system refuses threads, this one does the work.
    pub fn start<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        let (sender, receiver) = channel();
        let work = move || _ = sender.send(catch_unwind(AssertUnwindSafe(work)));
        match self.0.get_or_init(|| ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build().ok()) {
            Some(pool) => pool.spawn_fifo(work),
            None => work(),
        }
        Task(receiver)
    }
}

impl<T> Task<T> {
    /// A panic in the work goes on here.
    pub fn join(self) -> T {
        self.0.recv().expect("every task sends").unwrap_or_else(|panic| resume_unwind(panic))
    }
}
