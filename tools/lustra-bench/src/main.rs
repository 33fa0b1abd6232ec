//! Prints the tables of docs/speed.md. `scripts/bench` builds what it needs and runs it.

mod clock;
mod frames;
mod globe;
mod processes;
mod python;
mod stills;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// A thumbnail, a batch and a large OBJ on the CPU back end, beside F3D
    Processes,
    /// OBJ files of up to 20 million triangles; the largest takes 2.3 GB of disk
    Growth,
    /// The large model as FBX, USDC, PLY and STL
    Formats,
    /// Views as arrays, in Rust, in Python and with pyrender
    Arrays,
    /// A dataset of 500 models, as a batch and on Ray
    Ray,
    /// Frames and a turntable on the best GPU
    Gpu,
    /// A path-traced, denoised picture
    Stills,
}

/// Times Lustra.
#[derive(Parser)]
struct Arguments {
    /// The batch. The first model is also the one of the thumbnail and of the GPU's frames
    #[arg(required = true)]
    models: Vec<PathBuf>,
    /// What to time
    #[arg(long, value_delimiter = ',', default_value = "processes,growth,formats,arrays,ray,gpu,stills")]
    parts: Vec<Part>,
    /// The binary to time
    #[arg(long)]
    lustra: PathBuf,
    /// A Python with Lustra, Ray, F3D, pyrender and OpenUSD; without it there is no peer
    #[arg(long)]
    python: Option<PathBuf>,
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() -> Result<()> {
    let (arguments, scratch) = (Arguments::parse(), tempfile::tempdir()?);
    let runner =
        processes::Runner { lustra: &arguments.lustra, python: arguments.python.as_deref(), scratch: scratch.path() };
    let python = || runner.python.ok_or("this part needs --python");
    for part in &arguments.parts {
        match part {
            Part::Processes => runner.beside_peer(&arguments.models)?,
            Part::Growth => runner.growth()?,
            Part::Formats => runner.formats()?,
            Part::Arrays => python::arrays(&arguments.models[0], python()?)?,
            Part::Ray => python::ray(&arguments.models, python()?, &runner)?,
            Part::Stills => stills::run(&arguments.models[0])?,
            Part::Gpu => frames::run(&arguments.models[0], &runner)?,
        }
        println!();
    }
    Ok(())
}
