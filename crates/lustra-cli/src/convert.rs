//! `lustra convert`.

use std::path::{Path, PathBuf};

use clap::Args;
use lustra_formats::mark::Mark;

use crate::loading::{Loading, model_failed};
use crate::provenance::{self, Occupant};
use crate::say::{failed, misused};
use crate::{Failure, outputs};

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
    outputs::require_folder(&output).map_err(failed)?;
    let conversion = loading.loader()?.convert(model).map_err(|error| model_failed(model, &error))?;
    loading.announce(model, conversion.diagnostics())?;
    outputs::spare_inputs(&output, |file| conversion.files().contains(file)).map_err(failed)?;
    let source = if named.is_some() { 0 } else { provenance::source(model, Path::new(".")) };
    let mark = Mark { source, content: lustra::internal::conversion_digest(&conversion), recipe: 0 };
    match Occupant::at(&output) {
        _ if named.is_some() || *overwrite => {}
        Occupant::Unmarked => return Err(failed(provenance::not_ours(&output))),
        Occupant::Marked(old) if !provenance::is_of_same_model(old, mark) => {
            return Err(failed(provenance::of_another_model(&output)));
        }
        _ => {}
    }
    outputs::write(&output, &mark.put_into(conversion.bytes().to_vec())).map_err(failed)
}
