//! Looks at what stands where a model's outputs are to go, and settles what stays, what is replaced and what is refused.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use lustra::{Scene, internal};
use lustra_formats::mark::Mark;
use lustra_formats::{Listings, folder_of, picture_size};
use serde_json::json;

use super::channels::Layer;
use super::job::{Job, Script, Shot};
use super::naming::{EXR, Format};
use super::recipe::hash;
use super::transforms::{self, Earlier};
use crate::provenance::{self, Occupant, is_of_same_model};

/// What is to become of the outputs of one model.
#[derive(Default)]
pub struct Ledger {
    /// The mark of each picture that is to be written. The rest are up to date.
    pub due: HashMap<PathBuf, Mark>,
    /// The new `transforms.json`, unless the one that is there stays.
    pub transforms: Option<Vec<u8>>,
    /// What goes before the first file is written: a `transforms.json` that would no longer be true, and the stale
    /// files that only it could tell from current ones.
    pub withdrawn: Vec<PathBuf>,
    pub notes: Vec<String>,
}

impl Ledger {
    pub fn is_settled(&self) -> bool {
        self.due.is_empty() && self.transforms.is_none()
    }
}

/// A file that may not be replaced.
pub enum Refusal {
    NotOurs(PathBuf),
    OfAnotherModel(PathBuf),
}

impl Refusal {
    pub fn message(&self) -> String {
        match self {
            Self::NotOurs(path) => provenance::not_ours(path),
            Self::OfAnotherModel(path) => provenance::of_another_model(path),
        }
    }
}

pub struct Auditor<'a> {
    pub job: &'a Job<'a>,
    pub listings: &'a Listings,
    pub model: &'a Path,
    pub scene: &'a Scene,
    pub script: &'a Script,
}

impl Auditor<'_> {
    pub fn audit(&self) -> Result<Ledger, Refusal> {
        let (Self { job, script, .. }, mut ledger) = (self, Ledger::default());
        let (resumes, mut sources) = (job.arguments.batch.resume, HashMap::new());
        let mut mark_of = |path: &Path, recipe: u64| {
            let own = || provenance::source(self.model, folder_of(path));
            let source = if job.naming.is_outright(path) {
                0
            } else {
                *sources.entry(folder_of(path).to_owned()).or_insert_with(own)
            };
            Mark { source, content: internal::digest(self.scene), recipe }
        };
        let (earlier, set_mark) = (Earlier::read(&script.transforms), mark_of(&script.transforms, job.recipes.picture));
        let (mut listed, mut unlisted, mut is_outdated) = (HashSet::new(), 0, false);
        for shots in script.shots.chunk_by(|a, b| a.files == b.files) {
            let shot = &shots[0];
            for (layer, path) in &shot.files {
                let (mark, occupant) = (mark_of(path, self.recipe(shots, *layer)), Occupant::at(path));
                let frame = earlier.as_ref().and_then(|earlier| earlier.frame_of(path));
                let is_current = match occupant {
                    Occupant::Nothing => false,
                    Occupant::Marked(old) => {
                        self.require_same_model(path, old, mark)?;
                        resumes && (old.content, old.recipe) == (mark.content, mark.recipe)
                    }
                    Occupant::Unmarked => {
                        let is_guarded = frame.is_none() && mark.source != 0 && self.is_guarded(path);
                        // Lustra 0.1 marked nothing, so its folders resume by what else can be told of a file.
                        let fits = resumes && self.has_size(path);
                        let is_current = fits && self.is_vouched_for(shot, *layer, path, earlier.as_ref(), set_mark);
                        let is_old_depth = fits
                            && *layer == Layer::Depth
                            && job.naming.format_of(*layer) == EXR
                            && picture_size(path).is_some();
                        if is_guarded && is_current {
                            ledger.notes.push(format!(
                                "{} is kept, though nothing tells that it is of this model",
                                path.display()
                            ));
                        } else if is_guarded && !is_old_depth && !job.arguments.overwrite {
                            return Err(Refusal::NotOurs(path.clone()));
                        }
                        ledger.withdrawn.extend((frame.is_some() && !is_current).then(|| path.clone()));
                        is_current
                    }
                };
                listed.extend(frame.map(|_| path));
                unlisted += usize::from(frame.is_none());
                is_outdated |= frame.is_some() && !is_current;
                ledger.due.extend((!is_current).then(|| (path.clone(), mark)));
            }
        }
        if is_outdated {
            ledger.withdrawn.insert(0, script.transforms.clone());
        }
        let left_over = earlier.as_ref().map_or(0, |earlier| earlier.file_count() - listed.len());
        if left_over > 0 && (is_outdated || script.is_dataset) {
            let folder = folder_of(&script.transforms).display();
            ledger.notes.push(format!(
                "{left_over} files of an earlier run stay in {folder}, and no transforms.json names them"
            ));
        }
        if script.is_dataset {
            let bytes = transforms::describe(&script.transforms, script, self.scene, job, set_mark);
            let stays = match &earlier {
                Some(Earlier { mark: Some(old), bytes: own, .. }) => {
                    self.require_same_model(&script.transforms, *old, set_mark)?;
                    *own == bytes
                }
                Some(_) => unlisted == 0 && left_over == 0,
                None if script.transforms.symlink_metadata().is_ok() && !job.arguments.overwrite => {
                    return Err(Refusal::NotOurs(script.transforms.clone()));
                }
                None => false,
            };
            ledger.transforms = (!(resumes && stays && ledger.due.is_empty())).then_some(bytes);
        }
        Ok(ledger)
    }

    fn require_same_model(&self, path: &Path, old: Mark, new: Mark) -> Result<(), Refusal> {
        let may_go = new.source == 0 || self.job.arguments.overwrite || is_of_same_model(old, new);
        may_go.then_some(()).ok_or_else(|| Refusal::OfAnotherModel(path.to_owned()))
    }

    fn is_guarded(&self, path: &Path) -> bool {
        provenance::is_guarded(path, &self.job.naming.named_folder(), self.listings)
    }

    /// False if the file at `path` is a picture of another size than is asked for.
    fn has_size(&self, path: &Path) -> bool {
        let is_joined = self.job.arguments.series.contact_sheet || matches!(self.job.naming.format, Format::Film(_));
        path.is_file() && (is_joined || picture_size(path).is_none_or(|size| size == self.job.size))
    }

    /// Whether nothing speaks against a file without a mark.
    fn is_vouched_for(
        &self,
        shot: &Shot,
        layer: Layer,
        path: &Path,
        earlier: Option<&Earlier>,
        set_mark: Mark,
    ) -> bool {
        // Depth without a mark has the layout that OpenCV misreads.
        if layer == Layer::Depth {
            return false;
        }
        let Some(earlier) = earlier else { return true };
        let is_same_job = |old: Mark| (old.content, old.recipe) == (set_mark.content, set_mark.recipe);
        let own = [self.script.frames[shot.frame].time.is_some(), shot.variant.is_some()];
        match earlier.frame_of(path) {
            Some(old) => {
                self.script.is_dataset
                    && earlier.mark.is_none_or(is_same_job)
                    && transforms::is_same_view(
                        old,
                        &transforms::view_of(shot, self.script, self.scene, self.job.size),
                        own,
                    )
            }
            None => earlier.mark.is_none(),
        }
    }

    /// Of the file that holds `layer` of `shots`.
    fn recipe(&self, shots: &[Shot], layer: Layer) -> u64 {
        let (Self { job, script, scene, .. }, series) = (self, &self.job.arguments.series);
        let flags = if layer == Layer::Color { job.recipes.picture } else { job.recipes.model };
        let view = script.is_dataset.then(|| transforms::view_of(&shots[0], script, scene, job.size));
        let moment = |shot: &Shot| {
            let place = job.views.as_ref().map_or_else(
                // The frames of a series share a distance and a floor, so each depends on how many there are.
                || json!([format!("{:?}", script.frames[shot.frame].angle), script.frames.len()]),
                |_| json!(transforms::view_of(shot, script, scene, job.size)),
            );
            json!([place, script.frames[shot.frame].time, shot.variant])
        };
        let rate = matches!(job.naming.format, Format::Film(_)).then_some(series.fps);
        let (moments, format) = (shots.iter().map(moment).collect::<Vec<_>>(), job.naming.format_of(layer).name());
        hash(json!([flags, job.size, layer.name(), format, view, moments, rate, internal::later_animation(scene)]))
    }
}
