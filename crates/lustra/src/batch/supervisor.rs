//! Runs the worker as a process of its own, since only a process can be stopped in the middle of a driver's call,
//! and only another process outlives a driver's crash or a failed allocation.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use lustra_scene::Code;
use serde::Serialize;

use super::job::Job;
use super::options::Batch;
use super::record::{Fault, Record, Task, WorkerEvent};
use super::worker;
use crate::Error;

/// One for each of the worker's stages.
const TASKS_AT_ONCE: usize = 3;

/// How often a cancellation is looked for.
const PATIENCE: Duration = Duration::from_millis(100);

/// A task that is not done.
struct PendingTask {
    task: Task,
    /// It was at hand when a worker went down, so it is tried with no other beside it.
    is_suspect: bool,
    /// The time that it has taken, until `since`; `None` before it starts.
    spent: Option<Duration>,
    /// When its clock last started, if that is running.
    since: Option<Instant>,
}

enum Interruption {
    Crash,
    Overrun(Duration),
}

/// Has all `tasks` done, and passes on what is heard of them. No output may replace one of `protected`.
pub fn run(
    batch: &Batch,
    command: &(PathBuf, Vec<OsString>),
    tasks: impl Iterator<Item = Task>,
    protected: &HashSet<PathBuf>,
    hear: &mut dyn FnMut(WorkerEvent),
) {
    let mut waiting: VecDeque<PendingTask> =
        tasks.map(|task| PendingTask { task, is_suspect: false, spent: None, since: None }).collect();
    while !waiting.is_empty() {
        let mut worker = match WorkerProcess::start(batch, command, protected) {
            Ok(worker) => worker,
            Err(error) => {
                return hear(WorkerEvent::Fatal(format!("the process that draws cannot be started: {error}")));
            }
        };
        let mut running = Vec::new();
        let interruption = worker.watch(&mut waiting, &mut running, batch, hear);
        let ending = worker.stop();
        let (fault, suspects): (_, fn(&PendingTask) -> bool) = match interruption {
            None => return,
            Some(Interruption::Crash) => {
                (Fault::new(Code::Crashed, format!("the process that drew it stopped ({ending})")), |it| {
                    it.spent.is_some()
                })
            }
            Some(Interruption::Overrun(limit)) => {
                (Fault::new(Code::TimedOut, format!("it took longer than the --timeout of {limit:.1?}")), |it| {
                    it.since.is_some()
                })
            }
        };
        let places: Vec<usize> = (0..running.len()).filter(|&at| suspects(&running[at])).collect();
        match places[..] {
            [] => {
                return hear(WorkerEvent::Fatal(format!("the process that draws stopped before any model ({ending})")));
            }
            [guilty] => {
                let mut record = Record::new(&running.remove(guilty).task);
                record.fail(fault);
                hear(WorkerEvent::Done(Box::new(record)));
            }
            _ => places.into_iter().for_each(|at| running[at].is_suspect = true),
        }
        running
            .into_iter()
            .rev()
            .for_each(|pending| waiting.push_front(PendingTask { spent: None, since: None, ..pending }));
    }
}

struct WorkerProcess {
    process: Child,
    tasks: ChildStdin,
    events: Receiver<WorkerEvent>,
}

impl WorkerProcess {
    fn start(
        batch: &Batch,
        (program, arguments): &(PathBuf, Vec<OsString>),
        protected: &HashSet<PathBuf>,
    ) -> io::Result<Self> {
        let protected: Vec<_> = protected.iter().map(|path| path.as_os_str()).collect();
        let briefing = serde_json::to_string(&(batch, protected, rayon::current_num_threads()))?;
        let mut command = Command::new(program);
        command.args(arguments);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut tasks, answers) = process.stdin.take().zip(process.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, events) = mpsc::channel();
        std::thread::spawn(move || {
            // A driver may print lines of its own.
            let lines = BufReader::new(answers).split(b'\n').map_while(Result::ok);
            lines.filter_map(|line| serde_json::from_slice(&line).ok()).try_for_each(|event| sender.send(event).ok())
        });
        let _ = writeln!(tasks, "{briefing}");
        Ok(Self { process, tasks, events })
    }

    /// Hands out tasks until all are done, none can be, or something goes wrong.
    fn watch(
        &mut self,
        waiting: &mut VecDeque<PendingTask>,
        running: &mut Vec<PendingTask>,
        Batch { timeout, cancellation, .. }: &Batch,
        hear: &mut dyn FnMut(WorkerEvent),
    ) -> Option<Interruption> {
        loop {
            while let Some(next) = waiting.pop_front_if(|next| has_room(running, next)) {
                send(&mut self.tasks, &next.task);
                running.push(next);
            }
            running.first().filter(|_| !cancellation.is_cancelled())?;
            let longest = running.iter().filter_map(|it| Some(it.spent? + it.since?.elapsed())).max();
            let is_late = timeout.zip(longest).is_some_and(|(limit, spent)| spent > limit);
            let event = match timeout.zip(longest) {
                // Frames that keep coming must not keep a model alive.
                _ if is_late => self
                    .events
                    .try_iter()
                    .find(|it| !matches!(it, WorkerEvent::Progress(..)))
                    .ok_or(RecvTimeoutError::Timeout),
                Some((limit, spent)) => self.events.recv_timeout(PATIENCE.min(limit - spent)),
                None => self.events.recv_timeout(PATIENCE),
            };
            let event = match event {
                Ok(event) => event,
                Err(RecvTimeoutError::Timeout) if is_late => return timeout.map(Interruption::Overrun),
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Some(Interruption::Crash),
            };
            match &event {
                &WorkerEvent::Clock(index, runs) => {
                    for pending in running.iter_mut().filter(|it| it.task.index == index) {
                        *pending.spent.get_or_insert_default() +=
                            pending.since.map_or(Duration::ZERO, |it| it.elapsed());
                        pending.since = runs.then(Instant::now);
                    }
                }
                WorkerEvent::Done(record) => running.retain(|it| it.task.index != record.index),
                WorkerEvent::Fatal(_) => {
                    running.clear();
                    waiting.clear();
                }
                WorkerEvent::Progress(..) | WorkerEvent::Messages(_) => {}
            }
            hear(event);
        }
    }

    /// Ends the process, and says how it ended.
    fn stop(mut self) -> String {
        let _ = self.process.kill();
        self.process.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

fn has_room(running: &[PendingTask], next: &PendingTask) -> bool {
    running.is_empty() || (running.len() < TASKS_AT_ONCE && !next.is_suspect && !running[0].is_suspect)
}

/// If the other side is gone, the pipe that comes from it tells.
fn send(to: &mut impl Write, message: &impl Serialize) {
    if let Ok(json) = serde_json::to_string(message) {
        let _ = to.write_all(format!("\n{json}\n").as_bytes()).and_then(|()| to.flush());
    }
}

/// What a worker hears first: the batch, the files that no output may replace, and how many threads it may have.
type Briefing = (Batch, Vec<OsString>, usize);

/// The other side of [`Batch::worker`]: takes a batch and its tasks on stdin, and answers on stdout. It ends the process
/// when stdin closes, so it returns only if that holds no batch.
pub fn serve() -> Result<(), Error> {
    let lines = || io::stdin().lines().map_while(Result::ok).filter(|line| !line.is_empty());
    let briefing = lines().next().and_then(|line| serde_json::from_str::<Briefing>(&line).ok());
    let (batch, protected, threads) = briefing.ok_or_else(|| Error::invalid("a worker is for a batch's own use"))?;
    // A program that has made the pool already has chosen its size.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
    let (job, (sender, tasks)) = (Job::new(batch)?, mpsc::channel());
    std::thread::spawn(move || {
        lines().map_while(|line| serde_json::from_str(&line).ok()).for_each(|task| drop(sender.send(task)));
        // The supervisor was killed, and its work must not go on behind the user's back.
        std::process::exit(1)
    });
    worker::serve(&job, tasks, protected.into_iter().map(PathBuf::from).collect(), &|event| {
        send(&mut io::stdout().lock(), &event)
    });
    Ok(())
}
