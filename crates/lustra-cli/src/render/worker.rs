//! Loads, draws and writes, each on a thread of its own.
//!
//! A stage hands its work on only when the next is free. So one model is drawn while one more is loaded and a
//! few pictures are written, and memory does not grow with the length of a batch.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use lustra_scene::Code;

use super::desk::{self, Parcel};
use super::job::Job;
use super::porter::Porter;
use super::record::{Event, Fault, Record, Task};
use super::studio::Studio;

pub type Tell<'a> = &'a (dyn Fn(Event) + Sync);

/// Does each of `tasks`, in order. No output may replace one of `protected`.
pub fn serve(job: &Job, tasks: Receiver<Task>, protected: HashSet<PathBuf>, tell: Tell) {
    let ((to_studio, loaded), (to_desk, parcels)) = (mpsc::sync_channel(0), mpsc::sync_channel(0));
    let (to_opener, first_need) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut porter = Porter::new(job, protected, to_opener);
            let load = |task: Task| {
                let (mut record, started) = (Record::new(&task), Instant::now());
                tell(Event::Clock(task.index, true));
                let model = contained(|| porter.load(&task, &mut record)).map_err(|fault| record.fail(fault));
                record.seconds.load = started.elapsed().as_secs_f64();
                tell(Event::Clock(task.index, false));
                (record, model.ok().flatten())
            };
            tasks.into_iter().map(load).try_for_each(|pair| to_studio.send(pair).ok())
        });
        scope.spawn(|| desk::serve(job, parcels, tell));
        let mut studio = Studio::new(job, tell, to_desk);
        // Opening a device takes about as long as loading a model, so the two run side by side.
        let mut opened =
            first_need.into_iter().next().filter(|&left| left > 0).map(|left| studio.open(left, job.least_shots()));
        for (mut record, model) in loaded {
            tell(Event::Lines(std::mem::take(&mut record.lines)));
            if let Some(model) = model {
                match opened.take().transpose().and_then(|_| studio.open(model.left, model.pictures())) {
                    Ok(settings) => studio.draw(&model, &settings, &mut record),
                    Err(error) => return tell(Event::Fatal(error.to_string())),
                }
            }
            studio.send(Parcel::Close(Box::new(record)));
        }
    });
}

/// Runs `work`, and turns a panic in it into the failure of one model.
pub fn contained<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Fault::new(Code::Crashed, "it met a fault in Lustra")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_the_fault_of_one_model() {
        assert_eq!(contained::<()>(|| panic!("as a bug would")).map_err(|fault| fault.code()), Err(Code::Crashed));
    }
}
