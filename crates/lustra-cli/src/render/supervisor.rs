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
use super::record::{Event, Fault, Record, Task};
use super::worker;
use crate::Failure;
use crate::say::misused;

/// One for each of the worker's stages.
const TASKS_AT_ONCE: usize = 3;

/// A task that is not done.
struct Flight {
    task: Task,
    /// It was at hand when a worker went down, so it is tried with no other beside it.
    is_suspect: bool,
    /// The time that it has taken, until `since`; `None` before it starts.
    spent: Option<Duration>,
    /// When its clock last started, if that is running.
    since: Option<Instant>,
}

enum Mishap {
    Crash,
    Overrun(Duration),
}

/// Has all `tasks` done, and passes on what is heard of them. No output may replace one of `protected`.
pub fn run(
    tasks: impl Iterator<Item = Task>,
    protected: &HashSet<PathBuf>,
    timeout: Option<Duration>,
    hear: &mut dyn FnMut(Event),
) {
    let mut waiting: VecDeque<Flight> =
        tasks.map(|task| Flight { task, is_suspect: false, spent: None, since: None }).collect();
    while !waiting.is_empty() {
        let mut worker = match Worker::start(protected) {
            Ok(worker) => worker,
            Err(error) => return hear(Event::Fatal(format!("the process that draws cannot be started: {error}"))),
        };
        let mut flying = Vec::new();
        let mishap = worker.watch(&mut waiting, &mut flying, timeout, hear);
        let ending = worker.stop();
        let (fault, suspects): (_, fn(&Flight) -> bool) = match mishap {
            None => return,
            Some(Mishap::Crash) => {
                (Fault::new(Code::Crashed, format!("the process that drew it stopped ({ending})")), |it| {
                    it.spent.is_some()
                })
            }
            Some(Mishap::Overrun(limit)) => {
                (Fault::new(Code::TimedOut, format!("it took longer than the --timeout of {limit:.1?}")), |it| {
                    it.since.is_some()
                })
            }
        };
        let places: Vec<usize> = (0..flying.len()).filter(|&at| suspects(&flying[at])).collect();
        match places[..] {
            [] => return hear(Event::Fatal(format!("the process that draws stopped before any model ({ending})"))),
            [guilty] => {
                let mut record = Record::new(&flying.remove(guilty).task);
                record.fail(fault);
                hear(Event::Done(Box::new(record)));
            }
            _ => places.into_iter().for_each(|at| flying[at].is_suspect = true),
        }
        flying.into_iter().rev().for_each(|flight| waiting.push_front(Flight { spent: None, since: None, ..flight }));
    }
}

struct Worker {
    process: Child,
    tasks: ChildStdin,
    events: Receiver<Event>,
}

impl Worker {
    fn start(protected: &HashSet<PathBuf>) -> io::Result<Self> {
        // A sandbox may have no /proc to ask, and an upgrade may have replaced the file since the start.
        let program = std::env::current_exe().ok().filter(|path| path.exists()).map(OsString::from);
        let mut command = Command::new(program.or(std::env::args_os().next()).unwrap_or_default());
        command.args(["render", "--worker"]).args(std::env::args_os().skip(2));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut tasks, answers) = process.stdin.take().zip(process.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, events) = mpsc::channel();
        std::thread::spawn(move || {
            // A driver may print lines of its own.
            let lines = BufReader::new(answers).split(b'\n').map_while(Result::ok);
            lines.filter_map(|line| serde_json::from_slice(&line).ok()).try_for_each(|event| sender.send(event).ok())
        });
        send(&mut tasks, &protected.iter().map(|path| path.as_os_str()).collect::<Vec<_>>());
        Ok(Self { process, tasks, events })
    }

    /// Hands out tasks until all are done, none can be, or something goes wrong.
    fn watch(
        &mut self,
        waiting: &mut VecDeque<Flight>,
        flying: &mut Vec<Flight>,
        timeout: Option<Duration>,
        hear: &mut dyn FnMut(Event),
    ) -> Option<Mishap> {
        loop {
            while let Some(next) = waiting.pop_front_if(|next| has_room(flying, next)) {
                send(&mut self.tasks, &next.task);
                flying.push(next);
            }
            flying.first()?;
            let longest = flying.iter().filter_map(|it| Some(it.spent? + it.since?.elapsed())).max();
            let event = match timeout.zip(longest) {
                // Frames that keep coming must not keep a model alive.
                Some((limit, spent)) if spent > limit => self
                    .events
                    .try_iter()
                    .find(|it| !matches!(it, Event::Progress(..)))
                    .ok_or(RecvTimeoutError::Timeout),
                Some((limit, spent)) => self.events.recv_timeout(limit - spent),
                None => self.events.recv().map_err(RecvTimeoutError::from),
            };
            let event = match event {
                Ok(event) => event,
                Err(RecvTimeoutError::Timeout) => return timeout.map(Mishap::Overrun),
                Err(RecvTimeoutError::Disconnected) => return Some(Mishap::Crash),
            };
            match &event {
                &Event::Clock(index, runs) => {
                    for flight in flying.iter_mut().filter(|it| it.task.index == index) {
                        *flight.spent.get_or_insert_default() += flight.since.map_or(Duration::ZERO, |it| it.elapsed());
                        flight.since = runs.then(Instant::now);
                    }
                }
                Event::Done(record) => flying.retain(|it| it.task.index != record.index),
                Event::Fatal(_) => {
                    flying.clear();
                    waiting.clear();
                }
                Event::Progress(..) | Event::Lines(_) => {}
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

fn has_room(flying: &[Flight], next: &Flight) -> bool {
    flying.is_empty() || (flying.len() < TASKS_AT_ONCE && !next.is_suspect && !flying[0].is_suspect)
}

/// If the other side is gone, the pipe that comes from it tells.
fn send(to: &mut impl Write, message: &impl Serialize) {
    if let Ok(json) = serde_json::to_string(message) {
        let _ = to.write_all(format!("\n{json}\n").as_bytes()).and_then(|()| to.flush());
    }
}

/// The worker's side of it.
pub fn obey(job: &Job) -> Result<(), Failure> {
    let lines = || io::stdin().lines().map_while(Result::ok).filter(|line| !line.is_empty());
    let protected = lines().next().and_then(|line| serde_json::from_str::<Vec<OsString>>(&line).ok());
    let protected = protected.ok_or_else(|| misused("--worker is for Lustra's own use"))?;
    let (sender, tasks) = mpsc::channel();
    std::thread::spawn(move || {
        lines().map_while(|line| serde_json::from_str(&line).ok()).for_each(|task| drop(sender.send(task)));
        // The supervisor was killed, and its work must not go on behind the user's back.
        std::process::exit(1)
    });
    worker::serve(job, tasks, protected.into_iter().map(PathBuf::from).collect(), &|event| {
        send(&mut io::stdout().lock(), &event);
    });
    Ok(())
}
