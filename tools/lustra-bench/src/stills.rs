//! A path-traced, denoised picture on the best GPU and on the CPU.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use lustra::{Backend, Renderer, Scene, Settings};

use crate::{Result, median};

const SAMPLES: u32 = 64;

/// The seconds that preparing, tracing and denoising take, and their sum.
fn times(renderer: &mut Renderer, scene: &Scene, settings: &Settings) -> Result<[f64; 4]> {
    let start = Instant::now();
    let mut trace = renderer.path_trace(scene, settings)?;
    let prepared = start.elapsed().as_secs_f64();
    trace.add_samples(SAMPLES)?;
    let traced = start.elapsed().as_secs_f64();
    black_box(trace.image()?);
    drop(trace);
    let all = start.elapsed().as_secs_f64();
    Ok([prepared, traced - prepared, all - traced, all])
}

pub fn run(model: &Path) -> Result<()> {
    println!(
        "| 1920 × 1080, {SAMPLES} samples | Preparing | Tracing | Reading and denoising | All |\n|---|---|---|---|---|"
    );
    let (scene, settings) = (Scene::load(model)?, Settings::new().size(1920, 1080).denoise(true));
    for backend in [Backend::Auto, Backend::Cpu] {
        let mut renderer = Renderer::builder().backend(backend).build()?;
        let first = times(&mut renderer, &scene, &settings)?;
        let adapter = renderer.last_adapter();
        let row = |which: &str, times: [f64; 4]| {
            println!("| {}, {which} | {} |", adapter.name(), times.map(|time| format!("{time:.2} s")).join(" | "));
        };
        row("the first picture", first);
        if adapter.backend() == Backend::Cpu {
            break;
        }
        let further = (1..=5).map(|seed| times(&mut renderer, &scene, &settings.clone().seed(seed)));
        let further = further.collect::<Result<Vec<_>>>()?;
        row("a further one", [0, 1, 2, 3].map(|step| median(further.iter().map(|times| times[step]).collect())));
    }
    Ok(())
}
