//! `lustra extract`.

use std::path::PathBuf;

use clap::Args;

use crate::loading::{Loading, VariantSets, model_failed};
use crate::say::{Failure, failed, note, print, printable};

#[derive(Args)]
pub struct Arguments {
    /// A model
    model: PathBuf,
    /// The folder for its textures [default: NAME-textures here]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Replace files that have other content; never an input
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    variants: VariantSets,
    #[command(flatten)]
    loading: Loading,
}

pub fn run(Arguments { model, output, overwrite, variants, loading }: &Arguments) -> Result<(), Failure> {
    let extraction = variants.select(loading.loader()?).extract(model).map_err(|error| model_failed(model, &error))?;
    loading.announce(model, extraction.diagnostics())?;
    let own = || [model.file_stem().unwrap_or_default(), "-textures".as_ref()].join("".as_ref()).into();
    let files = extraction.save(output.clone().unwrap_or_else(own), *overwrite).map_err(failed)?;
    if files.is_empty() {
        note(format!("{}: it has no textures", model.display()));
    }
    print(&files.iter().map(|file| printable(file.display()) + "\n").collect::<String>())
}
