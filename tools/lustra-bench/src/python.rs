//! Python beside Rust and pyrender, and Ray beside a plain batch.

use std::collections::VecDeque;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{Receiver, channel};
use std::time::Instant;

use lustra::{Aov, Renderer, Scene, Series, Settings};

use crate::Result;
use crate::processes::{Runner, seconds_of};

const VIEWS: u32 = 1000;
const SIZE: u32 = 256;
const MODELS: usize = 500;

pub fn rate_in_rust(model: &Path, size: u32) -> Result<f64> {
    let (scene, mut renderer, settings) = (Scene::load(model)?, Renderer::new()?, Settings::new().size(size, size));
    renderer.render(&scene, &settings)?;
    let (start, mut in_flight) = (Instant::now(), VecDeque::new());
    let land = |done: Receiver<std::result::Result<(), lustra::Error>>| -> Result<()> { Ok(done.recv()??) };
    for shot in Series::new().views(VIEWS).shots(&scene, &settings)? {
        let settings = shot.viewpoint().apply(&settings);
        let (image, channels) =
            (renderer.submit(&scene, &settings)?, renderer.submit_channels(&scene, &settings, &[Aov::Depth])?);
        let (sender, done) = channel();
        let arrays = || Ok((channels.wait()?.depth(), image.wait()?.to_srgb8()));
        rayon::spawn_fifo(move || _ = sender.send(arrays().map(|arrays| drop(black_box(arrays)))));
        in_flight.push_back(done);
        in_flight.drain(..in_flight.len().saturating_sub(renderer.lookahead(&settings))).try_for_each(land)?;
    }
    in_flight.into_iter().try_for_each(land)?;
    Ok(f64::from(VIEWS) / start.elapsed().as_secs_f64())
}

pub fn arrays(model: &Path, python: &Path) -> Result<()> {
    println!("| {VIEWS} views at {SIZE} × {SIZE}, colour and depth | Views a second |\n|---|---|");
    println!("| Lustra in Rust | {:.1} |", rate_in_rust(model, SIZE)?);
    for (title, name) in [("Lustra in Python", "lustra"), ("pyrender", "pyrender")] {
        let mut command = Command::new(python);
        command.args(["-c", include_str!("arrays.py"), name]).arg(model).args([VIEWS, SIZE].map(|it| it.to_string()));
        // PyOpenGL may print more as it exits.
        let rate = String::from_utf8(command.output()?.stdout)?.lines().next().unwrap_or_default().parse::<f64>();
        println!("| {title} | {} |", rate.map_or("fails".to_owned(), |rate| format!("{rate:.1}")));
    }
    Ok(())
}

/// The models become GLB files, and those are repeated.
pub fn ray(models: &[PathBuf], python: &Path, runner: &Runner) -> Result<()> {
    let folder = runner.scratch.join("models");
    std::fs::create_dir(&folder)?;
    let file = |index: usize| folder.join(format!("{index}.glb"));
    for index in 0..MODELS {
        match models.get(index) {
            Some(model) => lustra::Loader::new().convert(model)?.save(file(index))?,
            None => std::fs::hard_link(file(index % models.len()), file(index))?,
        }
    }
    println!("| {MODELS} models, 8 views each at {SIZE} × {SIZE}, colour and depth | Seconds |\n|---|---|");
    let runs = [
        ("`lustra render`", runner.lustra, &["render"][..], None),
        ("`lustra-ray`, one worker", python, &["-m", "lustra.ray"], Some("--workers=1")),
        ("`lustra-ray`, two workers", python, &["-m", "lustra.ray"], Some("--workers=2")),
    ];
    for (title, program, first, workers) in runs {
        let (output, mut command) = (tempfile::tempdir_in(runner.scratch)?, Command::new(program));
        command.args(first).arg(&folder).arg("-o").arg(output.path()).args(workers);
        command.args(["--views=8", "--channel=color,depth", &format!("--size={SIZE}")]);
        println!("| {title} | {:.0} |", seconds_of(&mut command)?);
    }
    Ok(())
}
