//! `lustra view`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Args;
use lustra::{Axis, Backend, Look, ModelFormat};

use crate::loading::Loading;
use crate::say::{Failure, failed};
use crate::values::{self, choice, choice_but};

#[derive(Args)]
pub struct Arguments {
    #[arg(value_name = "MODEL", help = format!("{} files, or folders of them. An .hdr or .exr file among them is the environment, and a .toml file the settings", ModelFormat::titles()))]
    paths: Vec<PathBuf>,
    /// The window's size: one number, or WIDTHxHEIGHT
    #[arg(long, default_value = "1280x800", value_parser = window_size, allow_hyphen_values = true)]
    size: [u32; 2],
    /// The models' up axis [default: the one that each file states, else y]
    #[arg(long, value_name = "AXIS", value_parser = choice::<Axis>(), ignore_case = true, allow_hyphen_values = true)]
    up: Option<Axis>,
    /// The look to start with [default: studio]
    #[arg(long, value_parser = choice::<Look>())]
    look: Option<Look>,
    /// The graphics interface; auto takes a hardware GPU, else cpu
    #[arg(long, default_value = "auto", value_parser = choice_but(&[Backend::WebGpu]))]
    backend: Backend,
    #[command(flatten)]
    loading: Loading,
}

fn window_size(text: &str) -> Result<[u32; 2], String> {
    let fits = |size: &[u32; 2]| size.iter().all(|side| *side <= 16_384);
    Some(values::size(text)?).filter(fits).ok_or_else(|| "expected at most 16384 each way".to_owned())
}

/// The command line, with `view` put in before a first word that is a path and not a command.
pub fn implied(mut words: Vec<OsString>, commands: &clap::Command) -> Vec<OsString> {
    let is_path = |word: &&OsString| {
        let is_other =
            word.as_encoded_bytes().starts_with(b"-") || *word == "help" || commands.find_subcommand(word).is_some();
        !is_other && (Path::new(word).exists() || Path::new(word).extension().is_some())
    };
    if words.get(1).filter(is_path).is_some() {
        words.insert(1, "view".into());
    }
    words
}

pub fn run(Arguments { paths, size, up, look, backend, loading }: Arguments) -> Result<(), Failure> {
    let (loader, loading_flags) = (loading.loader()?, loading.flags());
    for path in &paths {
        path.metadata().map_err(|error| failed(format!("{}: cannot be opened: {}", path.display(), error.kind())))?;
    }
    let review = Box::new(move |model: &Path, scene: &lustra::Scene| {
        let first = || scene.diagnostics().iter().find(|it| !loading.policy().allows(it)).map(ToString::to_string);
        let refused = |_| format!("--strict refuses this model: {}", first().unwrap_or_default());
        loading.announce(model, scene.diagnostics()).map_err(refused)
    });
    lustra_viewer::run(lustra_viewer::Options { paths, size, up, look, backend, loader, loading_flags, review })
        .map_err(|cause| failed(format!("{cause}; `lustra render MODEL` draws a picture into a file, with no window")))
}
