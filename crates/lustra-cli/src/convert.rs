//! `lustra convert`.

use std::path::PathBuf;

use clap::Args;

use crate::loading::{Loading, model_failed};
use crate::say::{Failure, failed, misused};

#[derive(Args)]
pub struct Arguments {
    /// An OBJ file to convert, or a glTF file to pack
    model: PathBuf,
    /// The .glb file to write [default: NAME.glb here]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace NAME.glb even if it is not one that Lustra made of this model
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    loading: Loading,
}

pub fn run(Arguments { model, output: named, overwrite, loading }: &Arguments) -> Result<(), Failure> {
    let beside = || PathBuf::from(model.file_name().unwrap_or("model".as_ref())).with_extension("glb");
    let output = named.clone().unwrap_or_else(beside);
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb")) {
        return Err(misused(format!("-o {}: the name must end in .glb", output.display())));
    }
    lustra::check_output(&output, &[]).map_err(failed)?;
    let conversion = loading.loader()?.convert(model).map_err(|error| model_failed(model, &error))?;
    loading.announce(model, conversion.diagnostics())?;
    if named.is_some() { conversion.save(&output) } else { conversion.save_guarded(&output, *overwrite) }
        .map_err(failed)
}
