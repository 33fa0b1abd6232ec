//! The `lustra` command, for its binary and for the Python package. This crate has no stable interface: use `lustra`.

mod adapters;
mod compare;
mod convert;
mod desktop;
mod device;
mod extract;
mod inspect;
pub mod keywords;
mod loading;
mod manual;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod memory;
mod progress;
mod render;
mod say;
mod settings;
mod values;
#[cfg(feature = "viewer")]
mod view;

use std::ffi::OsString;
use std::path::Path;

use clap::{CommandFactory, Parser, Subcommand};
use say::Failure;

/// Draws 3D models with the materials their authors wrote, and says so whenever it cannot.
#[derive(Parser)]
#[command(
    name = "lustra",
    version,
    after_help = "Exit status: 0 done; 1 an input failed, or --strict met a warning; 2 bad usage; 3 compare found a difference."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Draw models into picture files
    #[command(args_override_self = true)]
    Render(Box<render::Arguments>),
    /// Tell what models hold, and what became of each material property
    #[command(args_override_self = true)]
    Inspect(inspect::Arguments),
    /// Open models in a window that explains their materials; `lustra MODEL` does the same
    #[cfg(feature = "viewer")]
    #[command(args_override_self = true)]
    View(view::Arguments),
    /// Make one GLB file of a model, with the materials that it is drawn with
    #[command(args_override_self = true)]
    Convert(convert::Arguments),
    /// Write the textures of a model into a folder
    #[command(args_override_self = true)]
    Extract(extract::Arguments),
    /// Measure how different two pictures or models look
    #[command(args_override_self = true)]
    Compare(Box<compare::Arguments>),
    /// List the GPUs, software drivers and CPU that can draw
    Adapters,
    /// Print the script that completes these commands in a shell
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
    /// Write the manual pages into a folder
    Man {
        /// Where lustra.1 and a page for each command go
        #[arg(value_name = "DIR")]
        folder: std::path::PathBuf,
    },
    /// Write the thumbnailer, the application entry and the media types of a Linux desktop
    Desktop {
        /// A folder such as ~/.local/share
        #[arg(value_name = "DIR")]
        folder: std::path::PathBuf,
    },
    /// Take a batch's tasks on stdin
    #[command(hide = true)]
    Worker,
}

/// Runs the command line `words`, and gives its exit status. `program` with `first_words` must lead here too.
pub fn main(words: Vec<OsString>, program: &Path, first_words: &[&str]) -> u8 {
    #[cfg(feature = "viewer")]
    let words = view::implied(words, &Cli::command());
    let outcome = match Cli::parse_from(words).command {
        Command::Render(arguments) => render::run(&arguments, program, first_words),
        Command::Worker => render::serve(),
        Command::Inspect(arguments) => inspect::run(&arguments),
        #[cfg(feature = "viewer")]
        Command::View(arguments) => view::run(arguments),
        Command::Convert(arguments) => convert::run(&arguments),
        Command::Extract(arguments) => extract::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Adapters => adapters::run(),
        Command::Completions { shell } => manual::completions(Cli::command(), shell),
        Command::Man { folder } => manual::pages(Cli::command(), &folder),
        Command::Desktop { folder } => desktop::write(&folder),
    };
    match outcome {
        Ok(()) => 0,
        Err(Failure::Input) => 1,
        Err(Failure::Usage) => 2,
        Err(Failure::Difference) => 3,
    }
}
