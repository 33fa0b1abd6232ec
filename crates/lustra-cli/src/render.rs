//! `lustra render`.

mod reporter;
mod series;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use clap::builder::TypedValueParser;
use lustra::batch::{Batch, Models, OutputFormat};
use lustra::{ErrorKind, ImageEncoding, Severity};
use reporter::Reporter;
use series::FileFlags;
pub use series::SeriesFlags;

use crate::device::Device;
use crate::loading::{Loading, Showing, announce_search, models_help};
use crate::say::{Failure, failed, misused, print, say};
use crate::settings::{SettingsFlags, idle_flags};
use crate::values;

#[derive(Args)]
pub struct Arguments {
    #[arg(value_name = "MODEL", required_unless_present_any = ["list", "print_settings"], help = models_help())]
    models: Vec<PathBuf>,
    /// A picture file, a folder/, or a name with {model}, {name}, {variant}, {frame} or {channel} in it [default: here]
    #[arg(short, long, value_name = "FILE|DIR/")]
    output: Option<PathBuf>,
    /// The kind of picture file [default: by the name's extension, or png in a folder]
    #[arg(long, value_parser = values::choice::<OutputFormat>())]
    format: Option<OutputFormat>,
    /// 16 for a PNG or TIFF file [default: 8]
    #[arg(long, value_name = "BITS", value_parser = clap::builder::PossibleValuesParser::new(["8", "16"]).try_map(|bits| bits.parse::<u8>()))]
    bit_depth: Option<u8>,
    /// From 1 to 100, of a JPEG or WebP file [default: 92, and lossless WebP]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100))]
    image_quality: Option<u8>,
    /// Replace files that Lustra did not write, or made of another model; never an input
    #[arg(long)]
    overwrite: bool,
    /// Print the settings that the flags come to, and draw nothing
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "toml", value_parser = ["toml", "json"])]
    print_settings: Option<String>,
    #[command(flatten)]
    look: SettingsFlags,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    series: SeriesFlags,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    batch: BatchFlags,
    #[command(flatten)]
    device: Device,
    #[command(flatten)]
    loading: Loading,
}

#[derive(Args)]
#[command(next_help_heading = "Batches")]
struct BatchFlags {
    /// Take more models from a file of paths, one a line; - is stdin
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    list: Option<PathBuf>,
    /// Name every model by its path below this folder, so that a part of a list goes where the whole list would put it
    #[arg(long, value_name = "DIR")]
    base: Option<PathBuf>,
    /// Draw only every Nth model, starting from number I; I runs from 0 to N − 1
    #[arg(long, value_name = "I/N", default_value = "0/1", value_parser = values::shard)]
    shard: [usize; 2],
    /// Give every model the scale at which the largest fits
    #[arg(long, conflicts_with = "span")]
    same_scale: bool,
    /// Leave the outputs that are up to date, and make only the rest
    #[arg(long)]
    resume: bool,
    /// Give up on a model after this long
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds, allow_hyphen_values = true)]
    timeout: Option<Duration>,
    /// Print one line of JSON for each model
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, program: &Path, first_words: &[&str]) -> Result<(), Failure> {
    let Arguments { look, series: series_flags, batch: flags, device, loading, .. } = arguments;
    device.limit_threads()?;
    let (series, suggested) = series_flags.series()?;
    let settings = look.settings(suggested)?;
    if let Some(format) = &arguments.print_settings {
        return print(&if format == "json" { settings.to_json() } else { settings.to_toml() }.map_err(failed)?);
    }
    let idle: Vec<_> = idle_flags(&settings).chain(device.idle_flag()).collect();
    let traces_paths = settings.get_path_trace() > 0;
    let encoding = arguments.bit_depth.into_iter().fold(ImageEncoding::new(), ImageEncoding::bit_depth);
    let mut batch = arguments
        .files
        .add_to(Batch::new(settings).series(series))
        .overwrite(arguments.overwrite)
        .encoding(arguments.image_quality.into_iter().fold(encoding, ImageEncoding::quality))
        .same_scale(flags.same_scale)
        .resume(flags.resume)
        .shard(flags.shard[0], flags.shard[1])
        .choice(arguments.showing.choice())
        .policy(loading.policy())
        .loader(loading.loader()?)
        .renderer(device.builder())
        .worker(program, &[first_words, &["worker"]].concat());
    batch = arguments.output.iter().fold(batch, Batch::output);
    batch = arguments.format.into_iter().fold(batch, Batch::format);
    batch = flags.timeout.into_iter().fold(batch, Batch::timeout);

    let models = Models::find_with(&arguments.models, flags.list.as_deref(), flags.base.as_deref());
    let found = announce_search(&models);
    idle.into_iter().for_each(|flag| say(Severity::Warning, flag));
    let mut reporter = Reporter::new(flags.json, traces_paths);
    let failures = batch.run(&models, |event| reporter.hear(event));
    reporter.clear();
    let failures = failures
        .map_err(|error| if error.kind() == ErrorKind::InvalidArgument { misused(error) } else { failed(error) })?;
    reporter.finish(&failures, models.base().filter(|_| flags.base.is_none())).and(found)
}

/// `lustra worker`.
pub fn serve() -> Result<(), Failure> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    crate::memory::keep_freed_memory();
    lustra::batch::serve().map_err(misused)
}
