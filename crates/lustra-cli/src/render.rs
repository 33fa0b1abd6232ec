//! `lustra render`.
//!
//! `models` finds what to draw and `naming` where it goes. A `worker` loads, draws and writes. With several models
//! or a time limit the worker is another process, which the `supervisor` replaces when a model brings it down.

mod audit;
mod channels;
mod desk;
mod job;
mod naming;
mod porter;
mod recipe;
mod record;
mod series;
mod studio;
mod supervisor;
mod tally;
mod transforms;
mod views;
mod worker;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use clap::{ArgMatches, Args};
use lustra::{Diagnostic, Image, Renderer, Severity, internal};
use lustra_formats::is_texture_folder;
use lustra_scene::Code;

use crate::device::Device;
use crate::loading::{Loading, Showing};
use crate::look::Look;
use crate::models::{self, Model};
use crate::say::{failed, misused, say};
use crate::{Failure, values};
use job::Job;
use naming::{FORMATS, Format};
use record::{Event, Task};
use series::Series;
use tally::Tally;

#[derive(Args)]
pub struct Arguments {
    /// OBJ, glTF or GLB files, or folders to search for them
    #[arg(value_name = "MODEL", required_unless_present = "list")]
    models: Vec<PathBuf>,
    /// A picture file, a folder/, or a name with {model}, {variant}, {frame} or {channel} in it [default: here]
    #[arg(short, long, value_name = "FILE|DIR/")]
    output: Option<PathBuf>,
    /// The kind of picture file [default: by the name's extension, or png in a folder]
    #[arg(long, value_parser = values::choice(FORMATS))]
    format: Option<Format>,
    /// Replace files that Lustra did not write, or made of another model; never an input
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    series: Series,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    device: Device,
    #[command(flatten)]
    loading: Loading,
}

#[derive(Args)]
#[command(next_help_heading = "Batches")]
struct Batch {
    /// Take more models from a file of paths, one a line; - is stdin
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    list: Option<PathBuf>,
    /// Name every model by its path below this folder, so that a part of a list goes where the whole list would put it
    #[arg(long, value_name = "DIR")]
    base: Option<PathBuf>,
    /// Draw only every Nth model, starting from number I; I runs from 0 to N − 1
    #[arg(long, value_name = "I/N", default_value = "0/1", value_parser = values::shard)]
    shard: [usize; 2],
    /// Leave the outputs that are up to date, and make only the rest
    #[arg(long)]
    resume: bool,
    /// Give up on a model after this long
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds, allow_hyphen_values = true)]
    timeout: Option<Duration>,
    /// Print one line of JSON for each model
    #[arg(long)]
    json: bool,
    /// Take tasks from a supervisor on stdin
    #[arg(long, hide = true)]
    worker: bool,
}

/// `matches` are what `arguments` were made of.
pub fn run(arguments: &Arguments, matches: &ArgMatches) -> Result<(), Failure> {
    let Arguments { look, batch, device, .. } = arguments;
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if batch.worker {
        crate::allocator::keep_freed_memory();
    }
    device.limit_threads()?;
    let job = Job::new(arguments, matches)?;
    if batch.worker {
        return supervisor::obey(&job);
    }
    let found = models::find(&arguments.models, batch.list.as_deref(), batch.base.as_deref());
    if found.models.len() > 1 && !job.naming.tells_models_apart() {
        return Err(misused("several models cannot share one file; name a folder, as in -o out/, or use {model}"));
    }
    job.naming.check_folder().map_err(failed)?;
    look.idle_flags().chain(device.idle_flags(look.traces_paths())).for_each(|flag| say(Severity::Warning, flag));

    let protected = inputs_at_risk(&job, &found.models)?;
    let [shard, shards] = batch.shard;
    let own = || found.models.iter().enumerate().skip(shard).step_by(shards);
    own().for_each(|(_, model)| model.tell_if_renamed());
    let mut tally = Tally::new(own().len(), batch.json, found.base.clone().filter(|_| batch.base.is_none()));
    let tasks = own().zip((1..own().len() + 1).rev()).map(|((index, model), left)| Task::draw(index, model, left));
    if tasks.len() == 1 && batch.timeout.is_none() {
        let (sender, receiver) = mpsc::channel();
        tasks.for_each(move |task| drop(sender.send(task)));
        let tally = Mutex::new(&mut tally);
        worker::serve(&job, receiver, protected, &|event| {
            tally.lock().unwrap_or_else(PoisonError::into_inner).hear(event)
        });
    } else {
        supervisor::run(tasks, &protected, batch.timeout, &mut |event| tally.hear(event));
    }
    tally.finish().and(found.verdict)
}

/// The inputs of other models that an output could replace. A model names its textures only in its own text, so
/// those models that can reach a folder with older outputs in it are read ahead.
fn inputs_at_risk(job: &Job, models: &[Model]) -> Result<HashSet<PathBuf>, Failure> {
    let Arguments { look, series, batch, loading, .. } = job.arguments;
    let named = [batch.list.as_ref(), series.transforms.as_ref()].into_iter().flatten();
    let mut inputs: HashSet<_> = named.filter_map(|file| file.canonicalize().ok()).chain(look.file()).collect();
    // A model on its own is loaded before anything is written.
    if models.len() < 2 {
        return Ok(inputs);
    }
    let folders: HashSet<PathBuf> = models.iter().flat_map(|model| job.occupied_folders(&model.name)).collect();
    let roots: HashSet<_> = folders.iter().flat_map(|folder| folder.ancestors()).collect();
    let textures_beside: HashSet<_> =
        roots.iter().filter(|it| is_texture_folder(it)).filter_map(|it| it.parent()).collect();
    let may_reach = |(_, model): &(usize, &Model)| {
        let root = loading.root.as_deref().unwrap_or(lustra_formats::folder_of(&model.path));
        let reaches =
            |root: PathBuf| roots.contains(&*root) || root.parent().is_some_and(|it| textures_beside.contains(it));
        !roots.is_empty() && root.canonicalize().is_ok_and(reaches)
    };
    let tasks = models.iter().enumerate().filter(may_reach).map(|(index, model)| Task::survey(index, model));
    let mut outcome = Ok(());
    supervisor::run(tasks, &HashSet::new(), batch.timeout, &mut |event| match event {
        Event::Done(record) => inputs.extend(record.inputs.into_iter().map(PathBuf::from)),
        Event::Fatal(message) => outcome = Err(failed(message)),
        _ => {}
    });
    outcome.map(|()| inputs)
}

/// What there is to say of the picture that `renderer` has just drawn.
pub fn shortfalls(renderer: &Renderer, image: &Image) -> Vec<Diagnostic> {
    let mut diagnostics = renderer.diagnostics();
    diagnostics.extend(internal::is_blank(image).then(blank));
    diagnostics
}

fn blank() -> Diagnostic {
    Diagnostic::new(Code::BlankPicture, "the picture is blank: nothing of the model is in view")
}
