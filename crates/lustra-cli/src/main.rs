//! The `lustra` command.

mod adapters;
#[cfg(target_os = "linux")]
mod allocator;
mod compare;
mod convert;
mod desktop;
mod device;
mod inspect;
mod loading;
mod look;
mod manual;
mod progress;
mod render;
mod say;
mod values;
#[cfg(feature = "viewer")]
mod view;

use std::process::ExitCode;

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

fn main() -> ExitCode {
    quiet_mesa();
    let words: Vec<_> = std::env::args_os().collect();
    #[cfg(feature = "viewer")]
    let words = view::implied(words, &Cli::command());
    let outcome = match Cli::parse_from(words).command {
        Command::Render(arguments) => render::run(&arguments),
        Command::Worker => render::serve(),
        Command::Inspect(arguments) => inspect::run(&arguments),
        #[cfg(feature = "viewer")]
        Command::View(arguments) => view::run(arguments),
        Command::Convert(arguments) => convert::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Adapters => adapters::run(),
        Command::Completions { shell } => manual::completions(Cli::command(), shell),
        Command::Man { folder } => manual::pages(Cli::command(), &folder),
        Command::Desktop { folder } => desktop::write(&folder),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Input) => ExitCode::from(1),
        Err(Failure::Usage) => ExitCode::from(2),
        Err(Failure::Difference) => ExitCode::from(3),
    }
}

/// Mesa's drivers look for a Wayland socket as they start. In a container, where XDG_RUNTIME_DIR is unset, that
/// prints "error: XDG_RUNTIME_DIR is invalid" twice on every run, and only the variable itself stops it.
#[expect(unsafe_code, reason = "there is no safe way to set a variable that a C library reads")]
fn quiet_mesa() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none_or(|folder| folder.is_empty()) {
        // SAFETY: this is the first thing that `main` does, so no other thread exists to read the environment.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
}
