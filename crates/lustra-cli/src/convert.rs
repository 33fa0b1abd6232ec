//! `lustra convert`.

use std::path::PathBuf;

use clap::Args;
use lustra::{Axis, ConvertOptions};

use crate::loading::{Edits, Loading, VariantSets, model_failed};
use crate::say::{Failure, failed, misused, print, printable};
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
    /// Make it small for the web, at some loss: meshopt geometry, WebP textures, and nothing unused or repeated
    #[arg(long)]
    optimize: bool,
    /// The most texels along a side of those textures [default: 1024; 2048 for normals, and 512 for occlusion]
    #[arg(long, value_name = "TEXELS", value_parser = clap::value_parser!(u32).range(1..16384), requires = "optimize")]
    max_texture: Option<u32>,
    /// Their quality, from 1 to 100 [default: 90]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100), requires = "optimize")]
    image_quality: Option<u8>,
    #[command(flatten)]
    edits: Edits,
    #[command(flatten)]
    variants: VariantSets,
    #[command(flatten)]
    loading: Loading,
}

impl Arguments {
    fn options(&self) -> ConvertOptions {
        let mut options = ConvertOptions::new().scale(self.scale).optimize(self.optimize);
        options = self.up.into_iter().fold(options, ConvertOptions::up);
        options = self.max_texture.into_iter().fold(options, ConvertOptions::max_texture);
        options = self.image_quality.into_iter().fold(options, ConvertOptions::image_quality);
        options = self.edits.hide.iter().map(String::as_str).fold(options, ConvertOptions::hide);
        options = self.edits.only.iter().map(String::as_str).fold(options, ConvertOptions::only);
        self.edits.set.iter().cloned().fold(options, ConvertOptions::set)
    }
}

pub fn run(
    arguments @ Arguments { model, output: named, overwrite, variants, loading, .. }: &Arguments,
) -> Result<(), Failure> {
    let beside = || PathBuf::from(model.file_name().unwrap_or("model".as_ref())).with_extension("glb");
    let output = named.clone().unwrap_or_else(beside);
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb")) {
        return Err(misused(format!("-o {}: the name must end in .glb", output.display())));
    }
    lustra::check_output(&output, &[]).map_err(failed)?;
    let conversion = variants.select(loading.loader()?).convert_with(model, &arguments.options());
    let conversion = conversion.map_err(|error| model_failed(model, &error))?;
    loading.announce(model, conversion.diagnostics())?;
    if named.is_some() { conversion.save(&output) } else { conversion.save_guarded(&output, *overwrite) }
        .map_err(failed)?;
    conversion.savings().map_or(Ok(()), |savings| print(&format!("{}: {savings}\n", printable(output.display()))))
}
