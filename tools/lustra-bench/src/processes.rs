//! Whole processes: their time and their peak memory.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use crate::{Result, globe, median};

/// Runs of each job after the one that warms the caches.
const RUNS: usize = 3;
const PEER: &str = include_str!("f3d_peer.py");

pub struct Runner<'a> {
    pub lustra: &'a Path,
    pub python: Option<&'a Path>,
    pub scratch: &'a Path,
}

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    mebibytes: f64,
}

impl Cost {
    fn median(runs: impl Iterator<Item = Self>) -> Self {
        let (seconds, mebibytes) = runs.map(|cost| (cost.seconds, cost.mebibytes)).unzip();
        Self { seconds: median(seconds), mebibytes: median(mebibytes) }
    }
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.2} s, {:.0} MiB", self.seconds, self.mebibytes)
    }
}

pub fn seconds_of(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    let output = command.output().map_err(|cause| format!("{}: {cause}", command.get_program().display()))?;
    if !output.status.success() {
        return Err(format!("a run failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(start.elapsed().as_secs_f64())
}

impl Runner<'_> {
    /// Runs `program` under GNU time, with a folder for its pictures and then `models` as the last arguments.
    fn cost(&self, program: &Path, arguments: &[&str], models: &[PathBuf]) -> Result<Cost> {
        let (report, pictures) = (self.scratch.join("memory"), tempfile::tempdir_in(self.scratch)?);
        let mut command = Command::new("time");
        command.args(["-f", "%M", "-o"]).arg(&report).arg(program).args(arguments).arg(pictures.path()).args(models);
        let seconds = seconds_of(&mut command)?;
        if std::fs::read_dir(&pictures)?.count() != models.len() {
            return Err(format!("{} did not draw every model", program.display()).into());
        }
        Ok(Cost { seconds, mebibytes: std::fs::read_to_string(report)?.trim().parse::<f64>()? / 1024.0 })
    }

    fn ours(&self, models: &[PathBuf]) -> Result<Cost> {
        self.cost(self.lustra, &["render", "--backend=cpu", "--size=512", "-o"], models)
    }

    pub fn beside_peer(&self, models: &[PathBuf]) -> Result<()> {
        let large = [self.scratch.join("globe.obj")];
        globe::write(&large[0], 2_000_000)?;
        println!("| Job | Lustra | F3D | As fast |\n|---|---|---|---|");
        let name = models[0].file_stem().unwrap_or(OsStr::new("")).display();
        let jobs = [
            (format!("{name}, one thumbnail"), &models[..1]),
            (format!("{} models", models.len()), models),
            ("2-million-triangle OBJ".to_owned(), &large),
        ];
        for (job, models) in jobs {
            let peer = || self.python.map(|python| self.cost(python, &["-c", PEER], models)).transpose();
            // In turns, so that both meet the same machine.
            let runs = (0..=RUNS).map(|_| Ok((self.ours(models)?, peer()?))).collect::<Result<Vec<_>>>()?;
            let ours = Cost::median(runs[1..].iter().map(|run| run.0));
            match self.python.map(|_| Cost::median(runs[1..].iter().filter_map(|run| run.1))) {
                Some(theirs) => println!("| {job} | {ours} | {theirs} | {:.1}× |", theirs.seconds / ours.seconds),
                None => println!("| {job} | {ours} | | |"),
            }
        }
        Ok(())
    }

    pub fn growth(&self) -> Result<()> {
        println!("| Triangles | OBJ file | Lustra |\n|---|---|---|");
        let model = [self.scratch.join("globe.obj")];
        for millions in [2, 6, 20] {
            globe::write(&model[0], millions * 1_000_000)?;
            println!("| {millions} million | {} MB | {} |", model[0].metadata()?.len() / 1_000_000, self.ours(&model)?);
        }
        Ok(())
    }

    pub fn formats(&self) -> Result<()> {
        let (python, obj) = (self.python.ok_or("the formats need --python")?, self.scratch.join("globe.obj"));
        globe::write(&obj, 2_000_000)?;
        seconds_of(Command::new(python).args(["-c", include_str!("globe_formats.py")]).arg(&obj))?;
        println!("| 2 million triangles | File | Lustra | F3D |\n|---|---|---|---|");
        for extension in ["obj", "fbx", "usdc", "ply", "stl"] {
            let model = [obj.with_extension(extension)];
            let ours = Cost::median((0..RUNS).map(|_| self.ours(&model)).collect::<Result<Vec<_>>>()?.into_iter());
            let theirs = self.cost(python, &["-c", PEER], &model).map_or("fails".to_owned(), |cost| cost.to_string());
            let megabytes = model[0].metadata()?.len() / 1_000_000;
            println!("| {} | {megabytes} MB | {ours} | {theirs} |", extension.to_uppercase());
        }
        Ok(())
    }

    /// Pictures a second of a series of this `kind`, once the model is loaded: the time of a short one is taken off.
    pub fn series(&self, model: &Path, kind: &str, flags: &[&str]) -> Result<f64> {
        const FRAMES: [u32; 2] = [10, 1010];
        let seconds = |frames: u32| {
            let pictures = tempfile::tempdir_in(self.scratch)?;
            let mut command = Command::new(self.lustra);
            command.arg("render").arg(model).args(["--size=512", &format!("{kind}={frames}")]).args(flags);
            seconds_of(command.arg("-o").arg(pictures.path()))
        };
        seconds(1)?;
        let rate = |_| Ok(f64::from(FRAMES[1] - FRAMES[0]) / (seconds(FRAMES[1])? - seconds(FRAMES[0])?));
        Ok(median((0..RUNS).map(rate).collect::<Result<_>>()?))
    }
}
