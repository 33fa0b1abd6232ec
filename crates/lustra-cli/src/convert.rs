//! `lustra convert`.

use std::path::PathBuf;

use clap::Args;
use lustra::Axis;

use crate::loading::{Loading, VariantSets, model_failed};
use crate::say::{Failure, failed, misused};
use crate::values;

#[derive(Args)]
pub struct Arguments {
    /// A model to convert, or a glTF file to pack
    model: PathBuf,
    /// The .glb file to write [default: NAME.glb here]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace NAME.glb even if it is not one that Lustra made of this model
    #[arg(long)]
    overwrite: bool,
    /// The model's up axis, which becomes +Y [default: the one that its file states, else y]
    #[arg(long, value_name = "AXIS", value_parser = values::choice::<Axis>(), ignore_case = true, allow_hyphen_values = true)]
    up: Option<Axis>,
    /// Multiplies its size, once a stated unit has become the metre: 0.001 for an STL file in millimetres
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = values::scale, allow_hyphen_values = true)]
    scale: f64,
    #[command(flatten)]
    variants: VariantSets,
    #[command(flatten)]
    loading: Loading,
}

pub fn run(
    Arguments { model, output: named, overwrite, up, scale, variants, loading }: &Arguments,
) -> Result<(), Failure> {
    let beside = || PathBuf::from(model.file_name().unwrap_or("model".as_ref())).with_extension("glb");
    let output = named.clone().unwrap_or_else(beside);
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb")) {
        return Err(misused(format!("-o {}: the name must end in .glb", output.display())));
    }
    lustra::check_output(&output, &[]).map_err(failed)?;
    let conversion = variants
        .select(loading.loader()?)
        .convert_with(model, *up, *scale)
        .map_err(|error| model_failed(model, &error))?;
    loading.announce(model, conversion.diagnostics())?;
    if named.is_some() { conversion.save(&output) } else { conversion.save_guarded(&output, *overwrite) }
        .map_err(failed)
}
