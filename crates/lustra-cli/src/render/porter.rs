//! The worker's first stage: loading a model, and settling which files are to be made of it.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use lustra::{Scene, internal};
use lustra_scene::Code;

use super::job::{Job, Script};
use super::record::{Fault, Record, Status, Task};
use super::series::Repertoire;
use crate::outputs::spare_inputs;

/// A model that is ready to be drawn.
pub struct Loaded {
    pub scene: Scene,
    pub script: Script,
}

pub struct Porter<'a> {
    job: &'a Job<'a>,
    protected: HashSet<PathBuf>,
    /// The hashes of the outputs so far, where a template could give two of them one name.
    claimed: HashSet<u64>,
    hasher: RandomState,
    /// Hears of each task whether it will need a device.
    to_opener: mpsc::Sender<bool>,
}

impl<'a> Porter<'a> {
    pub fn new(job: &'a Job, protected: HashSet<PathBuf>, to_opener: mpsc::Sender<bool>) -> Self {
        Self { job, protected, claimed: HashSet::new(), hasher: RandomState::new(), to_opener }
    }

    /// `None` if there is nothing to draw.
    pub fn load(&mut self, task: &Task, record: &mut Record) -> Result<Option<Loaded>, Fault> {
        let (job, arguments) = (self.job, self.job.arguments);
        let script = |name: &OsStr, repertoire: &Repertoire| {
            job.script(name, repertoire).map_err(|cause| Fault::new(Code::InvalidArgument, cause))
        };
        let foreseen = task.name.as_ref().filter(|_| arguments.batch.resume && arguments.series.is_foreseeable());
        let finished = foreseen.and_then(|name| script(name, &Repertoire::default()).ok()).filter(is_finished);
        let _ = self.to_opener.send(task.name.is_some() && finished.is_none());
        if let Some(script) = finished {
            return self.claim(&script, &[]).map(|()| skip(&script, record));
        }
        let mut scene = job.loader.load(&task.path)?;
        let Some(name) = &task.name else {
            record.inputs = scene.files().iter().map(Into::into).collect();
            return Ok(None);
        };
        record.hear(scene.diagnostics(), &arguments.loading)?;
        arguments.showing.apply(&mut scene)?;
        // This poses the model and makes its tangents, which need not hold up the device.
        scene.bounds()?;
        let repertoire =
            Repertoire { variants: internal::variants(&scene), seconds: internal::animation_length(&scene) };
        let script = script(name, &repertoire)?;
        self.claim(&script, scene.files())?;
        for (what, names) in arguments.series.layers().into_iter().filter_map(|layer| layer.names(&scene)) {
            if names.len() > u16::MAX.into() {
                return Err(Fault::output(format!("the model has {} {what}, and 16 bits number 65535", names.len())));
            }
        }
        Ok(if arguments.batch.resume && is_finished(&script) {
            skip(&script, record)
        } else {
            Some(Loaded { scene, script })
        })
    }

    /// Fails unless every output of `script` may be written.
    fn claim(&mut self, script: &Script, own_inputs: &[PathBuf]) -> Result<(), Fault> {
        for output in script.outputs() {
            spare_inputs(output, |file| self.protected.contains(file) || own_inputs.contains(file))
                .map_err(Fault::output)?;
            if !self.claimed.insert(self.hasher.hash_one(output.to_string_lossy().to_lowercase())) {
                return Err(Fault::output(format!(
                    "{} is the name of another output too; change -o",
                    output.display()
                )));
            }
        }
        Ok(())
    }
}

fn is_finished(script: &Script) -> bool {
    script.outputs().into_iter().all(Path::is_file)
}

fn skip(script: &Script, record: &mut Record) -> Option<Loaded> {
    record.status = Status::Skipped;
    record.outputs = script.outputs().iter().map(|path| path.display().to_string()).collect();
    None
}
