//! `lustra render`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use lustra::{ErrorKind, Loader, Renderer, Scene, Settings, Severity};

use crate::device::Device;
use crate::loading::{Loading, Showing, model_failed};
use crate::look::Look;
use crate::say::{failed, misused, note, say};
use crate::{Failure, outputs, progress};

#[derive(Args)]
pub struct Arguments {
    /// OBJ, glTF or GLB files
    #[arg(value_name = "MODEL", required = true)]
    models: Vec<PathBuf>,
    /// A .png, .jpg, .webp or .exr file, or a folder/ for NAME.png of each model [default: here]
    #[arg(short, long, value_name = "FILE|DIR/")]
    output: Option<PathBuf>,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    device: Device,
    #[command(flatten)]
    loading: Loading,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    if let Some(conflict) = arguments.look.conflict() {
        return Err(misused(conflict));
    }
    let outputs = outputs::plan(&arguments.models, arguments.output.as_deref())?;
    arguments.device.limit_threads()?;
    arguments
        .look
        .idle_flags()
        .chain(arguments.device.idle_flags(arguments.look.traces_paths()))
        .for_each(|flag| say(Severity::Warning, flag));
    let loader = arguments.loading.loader()?;
    let settings = arguments.look.settings(&loader).map_err(failed)?;
    let mut job =
        Job { arguments, inputs: inputs_at_risk(arguments, &loader, &outputs), loader, settings, renderer: None };

    let mut outcome = Ok(());
    for (model, output) in arguments.models.iter().zip(&outputs) {
        let started = Instant::now();
        let (scene, renderer) = job.load_and_open(model);
        let drawn = match (scene, renderer) {
            (Ok(scene), Ok(renderer)) => job.draw(renderer, model, &scene, output, started),
            (Ok(_), Err(error)) => return Err(failed(error)),
            (Err(failure), renderer) => {
                job.renderer = renderer.ok();
                Err(failure)
            }
        };
        outcome = outcome.and(drawn);
    }
    outcome
}

/// The inputs that are known before any picture is written. An earlier model's picture could replace a later
/// model's texture, so if some output exists already, the models that may reach it are read ahead.
fn inputs_at_risk(arguments: &Arguments, loader: &Loader, outputs: &[PathBuf]) -> HashSet<PathBuf> {
    let existing: Vec<PathBuf> = outputs.iter().filter_map(|output| output.canonicalize().ok()).collect();
    let may_reach = |model: &&PathBuf| {
        let root = arguments
            .loading
            .root
            .as_deref()
            .or(model.parent())
            .map(|folder| Path::new(".").join(folder).canonicalize());
        root.is_some_and(|root| root.is_ok_and(|root| existing.iter().any(|output| output.starts_with(&root))))
    };
    let later = arguments.models.iter().skip(1).filter(may_reach).filter_map(|model| loader.load(model).ok());
    later.flat_map(|scene| scene.files().to_vec()).chain(arguments.look.file()).collect()
}

struct Job<'a> {
    arguments: &'a Arguments,
    loader: Loader,
    settings: Settings,
    inputs: HashSet<PathBuf>,
    renderer: Option<Renderer>,
}

impl Job<'_> {
    /// Opening a device takes about as long as loading a model, so the two run side by side.
    fn load_and_open(&mut self, model: &Path) -> (Result<Scene, Failure>, Result<Renderer, lustra::Error>) {
        let kept = self.renderer.take();
        std::thread::scope(|scope| {
            let loading = scope.spawn(|| self.load(model));
            let renderer =
                kept.map_or_else(|| self.arguments.device.builder(self.arguments.look.traces_paths()).build(), Ok);
            let crashed = |_| Err(failed(format!("{}: loading stopped on a fault in Lustra", model.display())));
            (loading.join().unwrap_or_else(crashed), renderer)
        })
    }

    fn load(&self, model: &Path) -> Result<Scene, Failure> {
        let mut scene = self.loader.load(model).map_err(|error| model_failed(model, &error))?;
        self.arguments.loading.announce(model, scene.diagnostics())?;
        self.arguments.showing.apply(&mut scene).map_err(|error| model_failed(model, &error))?;
        Ok(scene)
    }

    fn draw(
        &mut self,
        renderer: Renderer,
        model: &Path,
        scene: &Scene,
        output: &Path,
        started: Instant,
    ) -> Result<(), Failure> {
        let renderer = self.renderer.insert(renderer);
        self.inputs.extend(scene.files().iter().cloned());
        let loaded = started.elapsed();
        let image = match progress::render(renderer, scene, &self.settings, model, self.arguments.look.traces_paths()) {
            Ok(image) => image,
            Err(error) => {
                // The next model gets a new device.
                self.renderer.take_if(|_| error.kind() == ErrorKind::DeviceLost);
                return Err(model_failed(model, &error));
            }
        };
        let statistics = renderer.statistics();
        if self.arguments.loading.verbose {
            let (adapter, name) = (renderer.adapter(), model.display());
            for (material, reason) in statistics.forward_materials() {
                note(format!(
                    "{name}: material \"{material}\" was drawn forward, for its {}",
                    reason.replace('_', " ")
                ));
            }
            let times = format!("loaded in {:.0?}, drawn in {:.0?}", loaded, started.elapsed() - loaded);
            note(format!(
                "{name}: {times} with {} draw calls on {} ({})",
                statistics.draw_calls(),
                adapter.name(),
                adapter.backend()
            ));
        }
        self.arguments.loading.announce(model, &statistics.diagnostics())?;
        outputs::prepare(output, &self.inputs)?;
        image.save(output).map_err(failed)
    }
}
