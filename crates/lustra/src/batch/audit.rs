//! Looks at what stands where a model's outputs are to go, and settles what stays, what is replaced and what is refused.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::Scene;
use lustra_formats::mark::Mark;
use lustra_formats::{Listings, folder_of, picture_size};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::dataset::{self, Earlier};
use super::format::Encoding;
use super::job::{Job, ModelPlan, PlannedShot};
use super::recipe::hash;
use crate::Aov;
use crate::Named;
use crate::provenance::{self, Occupant, is_of_same_model};

/// What is to become of the outputs of one model.
#[derive(Default)]
pub struct OutputPlan {
    /// The mark of each picture that is to be written. The rest are up to date.
    pub due: HashMap<PathBuf, Mark>,
    /// The new `transforms.json`, unless the one that is there stays.
    pub transforms: Option<Vec<u8>>,
    /// What goes before the first file is written: a `transforms.json` that would no longer be true, and the stale
    /// files that only it could tell from current ones.
    pub withdrawn: Vec<PathBuf>,
    pub notes: Vec<String>,
}

impl OutputPlan {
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
    pub job: &'a Job,
    pub listings: &'a Listings,
    pub model: &'a Path,
    pub scene: &'a Scene,
    pub plan: &'a ModelPlan,
}

impl Auditor<'_> {
    pub fn audit(&self) -> Result<OutputPlan, Refusal> {
        let (Self { job, plan, .. }, mut due_files) = (self, OutputPlan::default());
        let (resumes, mut sources) = (job.batch.resume, HashMap::new());
        let mut mark_of = |path: &Path, recipe: u64| {
            let own = || provenance::source(self.model, folder_of(path));
            let source = if job.naming.is_outright(path) {
                0
            } else {
                *sources.entry(folder_of(path).to_owned()).or_insert_with(own)
            };
            Mark { source, content: self.scene.digest, recipe }
        };
        let (earlier, set_mark) = (Earlier::read(&plan.transforms), mark_of(&plan.transforms, job.recipes.picture));
        let (mut listed, mut unlisted, mut is_outdated) = (HashSet::new(), 0, false);
        for shots in plan.shots.chunk_by(|a, b| a.files == b.files) {
            let shot = &shots[0];
            for (aov, path) in &shot.files {
                let (mark, occupant) = (mark_of(path, self.recipe(shots, *aov)), Occupant::at(path));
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
                        let is_current = fits && self.is_vouched_for(shot, *aov, path, earlier.as_ref(), set_mark);
                        let is_old_depth = fits
                            && *aov == Aov::Depth
                            && job.naming.format_of(*aov) == Encoding::EXR
                            && picture_size(path).is_some();
                        if is_guarded && is_current {
                            due_files.notes.push(format!(
                                "{} is kept, though nothing tells that it is of this model",
                                path.display()
                            ));
                        } else if is_guarded && !is_old_depth && !job.batch.overwrite {
                            return Err(Refusal::NotOurs(path.clone()));
                        }
                        due_files.withdrawn.extend((frame.is_some() && !is_current).then(|| path.clone()));
                        is_current
                    }
                };
                listed.extend(frame.map(|_| path));
                unlisted += usize::from(frame.is_none());
                is_outdated |= frame.is_some() && !is_current;
                due_files.due.extend((!is_current).then(|| (path.clone(), mark)));
            }
        }
        if is_outdated {
            due_files.withdrawn.insert(0, plan.transforms.clone());
        }
        let left_over = earlier.as_ref().map_or(0, |earlier| earlier.file_count() - listed.len());
        if left_over > 0 && (is_outdated || plan.is_dataset) {
            let folder = folder_of(&plan.transforms).display();
            due_files.notes.push(format!(
                "{left_over} files of an earlier run stay in {folder}, and no transforms.json names them"
            ));
        }
        let mut description = 0;
        if plan.is_dataset {
            let bytes = dataset::describe(&plan.transforms, plan, self.scene, job, set_mark);
            let stays = match &earlier {
                Some(Earlier { mark: Some(old), bytes: own, .. }) => {
                    self.require_same_model(&plan.transforms, *old, set_mark)?;
                    *own == bytes
                }
                Some(_) => unlisted == 0 && left_over == 0,
                None if plan.transforms.symlink_metadata().is_ok() && !job.batch.overwrite => {
                    return Err(Refusal::NotOurs(plan.transforms.clone()));
                }
                None => false,
            };
            description = xxh3_64(&bytes);
            due_files.transforms = (!(resumes && stays && due_files.due.is_empty())).then_some(bytes);
        }
        self.audit_colmap(Mark { recipe: description, ..set_mark }, is_outdated, &mut due_files)?;
        Ok(due_files)
    }

    /// A COLMAP model is true for as long as the `transforms.json` beside it is the same, whose hash is its recipe.
    fn audit_colmap(&self, mark: Mark, is_outdated: bool, due_files: &mut OutputPlan) -> Result<(), Refusal> {
        let (plan, batch) = (self.plan, &self.job.batch);
        for path in plan.colmap.iter().filter(|_| plan.is_dataset || is_outdated) {
            let occupant = Occupant::at(path);
            match occupant {
                Occupant::Marked(old) if plan.has_colmap => self.require_same_model(path, old, mark)?,
                Occupant::Unmarked if plan.has_colmap && !batch.overwrite => {
                    return Err(Refusal::NotOurs(path.clone()));
                }
                _ => {}
            }
            let is_stale = matches!(occupant, Occupant::Marked(old) if old != mark && is_of_same_model(old, mark));
            due_files.withdrawn.extend(is_stale.then(|| path.clone()));
            if plan.has_colmap && !(batch.resume && occupant == Occupant::Marked(mark)) {
                due_files.due.insert(path.clone(), mark);
            }
        }
        Ok(())
    }

    fn require_same_model(&self, path: &Path, old: Mark, new: Mark) -> Result<(), Refusal> {
        let may_go = new.source == 0 || self.job.batch.overwrite || is_of_same_model(old, new);
        may_go.then_some(()).ok_or_else(|| Refusal::OfAnotherModel(path.to_owned()))
    }

    fn is_guarded(&self, path: &Path) -> bool {
        provenance::is_guarded(path, &self.job.naming.named_folder(), self.listings)
    }

    /// False if the file at `path` is a picture of another size than is asked for.
    fn has_size(&self, path: &Path) -> bool {
        let is_joined = self.job.batch.contact_sheet || matches!(self.job.naming.format, Encoding::Film(_));
        path.is_file() && (is_joined || picture_size(path).is_none_or(|size| size == self.job.size()))
    }

    /// Whether nothing speaks against a file without a mark.
    fn is_vouched_for(
        &self,
        shot: &PlannedShot,
        aov: Aov,
        path: &Path,
        earlier: Option<&Earlier>,
        set_mark: Mark,
    ) -> bool {
        // Depth without a mark has the layout that OpenCV misreads.
        if aov == Aov::Depth {
            return false;
        }
        let Some(earlier) = earlier else { return true };
        let is_same_job = |old: Mark| (old.content, old.recipe) == (set_mark.content, set_mark.recipe);
        let own = [self.plan.moments[shot.frame].time.is_some(), shot.variant.is_some()];
        match earlier.frame_of(path) {
            Some(old) => {
                self.plan.is_dataset
                    && earlier.mark.is_none_or(is_same_job)
                    && dataset::is_same_view(
                        old,
                        &dataset::view_of(shot, self.plan, self.scene, &self.job.batch.settings),
                        own,
                    )
            }
            None => earlier.mark.is_none(),
        }
    }

    /// Of the file that holds `aov` of `shots`.
    fn recipe(&self, shots: &[PlannedShot], aov: Aov) -> u64 {
        let (Self { job, plan, scene, .. }, series) = (self, &self.job.batch.series);
        let flags = if matches!(aov, Aov::Color | Aov::Coverage | Aov::Shadow) {
            job.recipes.picture
        } else {
            job.recipes.model
        };
        let view = plan.is_dataset.then(|| dataset::view_of(&shots[0], plan, scene, &job.batch.settings));
        let moment = |shot: &PlannedShot| {
            let place = series.given().map_or_else(
                // The frames of a series share a distance and a floor, so each depends on how many there are.
                || json!([format!("{:?}", plan.moments[shot.frame].angle), plan.moments.len()]),
                |_| json!(dataset::view_of(shot, plan, scene, &job.batch.settings)),
            );
            let light = plan.viewpoints.get(shot.frame).and_then(|it| it.lighting).filter(|_| aov == Aov::Color);
            json!([place, plan.moments[shot.frame].time, shot.variant, light])
        };
        let rate = matches!(job.naming.format, Encoding::Film(_)).then_some(series.fps);
        let (moments, format) = (shots.iter().map(moment).collect::<Vec<_>>(), job.naming.format_of(aov).name());
        hash(json!([
            flags,
            job.size(),
            aov.name(),
            format,
            view,
            moments,
            rate,
            scene.selection.animation.filter(|&index| index > 0)
        ]))
    }
}
