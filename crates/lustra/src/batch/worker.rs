//! Loads, draws and writes, each on a thread of its own.
//!
//! A stage hands its work on only when the next is free. So one model is drawn while one more is loaded and a
//! few pictures are written, and memory does not grow with the length of a batch.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use super::drawing::ModelRenderer;
use super::helpers::Helpers;
use super::job::Job;
use super::loading::ModelLoader;
use super::record::{Record, Task, Tell, WorkerEvent, contained};
use super::writing::{self, WriterMessage};

/// Does each of `tasks`, in order. No output may replace one of `protected`.
pub fn serve(job: &Job, tasks: Receiver<Task>, protected: HashSet<PathBuf>, tell: Tell) {
    // A few small pictures may wait for the writer, or each of its delays would hold up a GPU.
    let waiting = ((1 << 20) / job.size().map(u64::from).iter().product::<u64>().max(1)).min(4) as usize;
    let ((to_renderer, loaded), (to_writer, messages)) = (mpsc::sync_channel(0), mpsc::sync_channel(waiting));
    let (to_opener, first_need) = mpsc::channel();
    let helpers = &Helpers::default();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut loader = ModelLoader::new(job, protected, to_opener);
            let load = |task: Task| {
                let (mut record, started) = (Record::new(&task), Instant::now());
                tell(WorkerEvent::Clock(task.index, true));
                let model = contained(|| loader.load(&task, &mut record)).map_err(|fault| record.fail(fault));
                record.seconds.load = started.elapsed().as_secs_f64();
                tell(WorkerEvent::Clock(task.index, false));
                (record, model.ok().flatten())
            };
            tasks.into_iter().map(load).try_for_each(|pair| to_renderer.send(pair).ok())
        });
        scope.spawn(|| writing::serve(job, helpers, messages, tell));
        let mut renderer = ModelRenderer::new(job, tell, helpers, to_writer);
        // Opening a device takes about as long as loading a model, so the two run side by side.
        let mut opened =
            first_need.into_iter().next().filter(|&left| left > 0).map(|left| renderer.open(left, job.least_shots()));
        for (mut record, model) in loaded.into_iter().take_while(|_| !job.batch.cancellation.is_cancelled()) {
            tell(WorkerEvent::Messages(std::mem::take(&mut record.messages)));
            if let Some(model) = model {
                match opened.take().transpose().and_then(|_| renderer.open(model.left, model.pictures())) {
                    Ok(()) => renderer.draw(&model, &mut record),
                    Err(error) => return tell(WorkerEvent::Fatal(error.to_string())),
                }
            }
            renderer.send(WriterMessage::Close(Box::new(record)));
        }
    });
}
