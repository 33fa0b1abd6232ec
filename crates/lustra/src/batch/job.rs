//! What one run asks for, and the pictures and files that this comes to for a model.

use std::ffi::OsStr;
use std::path::{Path, PathBuf, is_separator};

use lustra_formats::{Limit, folder_of};
use lustra_scene::Code;

use super::naming::Naming;
use super::options::Batch;
use super::recipe::Recipes;
use super::record::Fault;
use crate::series::Moment;
use crate::{Aov, Colmap, Error, ErrorKind, Scene, Viewpoint};

/// The most frames that get a row for each variant on a sheet.
const MAX_ROW: usize = 12;

pub struct Job {
    pub batch: Batch,
    pub naming: Naming,
    pub recipes: Recipes,
}

/// One view of one variant.
pub struct PlannedShot {
    pub variant: Option<usize>,
    /// A place in the plan's moments.
    pub frame: usize,
    /// Shots that make up one animated file or contact sheet have the same path, and follow one another.
    pub files: Vec<(Aov, PathBuf)>,
}

/// All that is to be made of one model.
pub struct ModelPlan {
    pub moments: Vec<Moment>,
    pub shots: Vec<PlannedShot>,
    /// One for each frame, or none where the settings' own camera does.
    pub viewpoints: Vec<Viewpoint>,
    /// Where the `transforms.json` of such pictures goes, and whether one is written.
    pub transforms: PathBuf,
    pub is_dataset: bool,
    /// The same of a COLMAP model's files.
    pub colmap: [PathBuf; 3],
    pub has_colmap: bool,
}

impl ModelPlan {
    /// Each once, in the order of writing.
    pub fn outputs(&self) -> Vec<&Path> {
        let files = self.shots.iter().flat_map(|shot| &shot.files).map(|(_, path)| path);
        let mut outputs: Vec<&Path> = files
            .chain(self.colmap.iter().filter(|_| self.has_colmap))
            .chain(self.is_dataset.then_some(&self.transforms))
            .map(PathBuf::as_path)
            .collect();
        outputs.dedup();
        outputs
    }
}

impl Job {
    pub fn new(batch: Batch) -> Result<Self, Error> {
        let batch = batch.settled();
        batch.settings.check().and_then(|()| batch.series.check())?;
        let naming = Naming::new(&batch).map_err(Error::invalid)?;
        let fits = batch
            .aovs()
            .into_iter()
            .try_for_each(|aov| naming.format_of(aov).check(batch.settings.size, batch.series.fps));
        fits.map_err(|cause| Error::new(ErrorKind::Output, cause))?;
        Ok(Self { recipes: Recipes::new(&batch), batch, naming })
    }

    pub fn size(&self) -> [u32; 2] {
        self.batch.settings.size
    }

    /// All that is to be made of `scene`, under the name `model`.
    pub fn plan(&self, model: &OsStr, scene: &Scene) -> Result<ModelPlan, Fault> {
        let (Batch { series, settings, .. }, mut plan) = (&self.batch, self.outline(model, scene)?);
        if self.batch.contact_sheet {
            self.sheet(plan.shots.iter().take_while(|it| it.files == plan.shots[0].files).count(), plan.moments.len())?;
        }
        for shot in &mut plan.shots {
            shot.variant = series.given_variant(scene, shot.frame)?.or(shot.variant);
        }
        if plan.shots.len() > 1 || plan.is_dataset || series.given().is_some() || series.random_light {
            plan.viewpoints = series.viewpoints(scene, settings, &plan.moments)?;
        }
        Ok(plan)
    }

    /// A plan without its viewpoints. That of an empty scene has what every model gets.
    fn outline(&self, model: &OsStr, scene: &Scene) -> Result<ModelPlan, Error> {
        let (aovs, moments) = (self.batch.aovs(), self.batch.series.moments(scene, &self.batch.settings)?);
        let digits = (moments.len() - 1).to_string().len().max(4);
        let mut shots = Vec::new();
        for (variant, label) in self.batch.series.labelled_variants(scene) {
            shots.extend((0..moments.len()).map(|frame| {
                let file = |&aov: &Aov| (aov, self.naming.path(model, &label, &format!("{frame:0digits$}"), aov));
                PlannedShot { variant, frame, files: aovs.iter().map(file).collect() }
            }));
        }
        let (transforms, is_dataset) = (self.naming.beside(model, "transforms.json"), self.batch.is_dataset());
        let colmap = Colmap::FILES.map(|name| self.naming.beside(model, "sparse").join("0").join(name));
        Ok(ModelPlan {
            moments,
            shots,
            viewpoints: Vec::new(),
            transforms,
            is_dataset,
            colmap,
            has_colmap: self.batch.colmap,
        })
    }

    /// The columns and the pixels of a contact sheet of `count` pictures, `frames` of each variant, if it can be made.
    pub fn sheet(&self, count: usize, frames: usize) -> Result<(usize, [u32; 2]), Fault> {
        let has_rows = count > frames && (2..=MAX_ROW).contains(&frames);
        let columns = if has_rows { frames } else { (count as f64).sqrt().ceil() as usize };
        let size = [
            self.size()[0].saturating_mul(columns as u32),
            self.size()[1].saturating_mul(count.div_ceil(columns) as u32),
        ];
        let too_large = |code, cause: String| Fault::new(code, format!("the contact sheet is too large: {cause}"));
        let limited =
            self.batch.loader.options.limits.check(Limit::PicturePixels, u64::from(size[0]) * u64::from(size[1]));
        limited.map_err(|error| too_large(Code::LimitExceeded, error.to_string()))?;
        self.naming.format.check(size, 0.0).map_err(|cause| too_large(Code::OutputFailed, cause))?;
        Ok((columns, size))
    }

    pub fn first_output(&self, model: &OsStr, scene: &Scene) -> Option<PathBuf> {
        Some(self.outline(model, scene).ok()?.outputs().first()?.into())
    }

    /// Whether the outputs exist that `model` has whatever it holds.
    pub fn may_be_done(&self, model: &OsStr) -> bool {
        self.outline(model, &Scene::new()).is_ok_and(|plan| plan.outputs().into_iter().all(Path::is_file))
    }

    /// The shots that every model has, whatever it holds.
    pub fn least_shots(&self) -> usize {
        self.outline("".as_ref(), &Scene::new()).map_or(1, |plan| plan.shots.len())
    }

    /// The folders, with their links resolved, in which an output of `model` may meet a file that exists.
    pub fn occupied_folders(&self, model: &OsStr) -> Vec<PathBuf> {
        let series = &self.batch.series;
        // Otherwise the names depend on what the model holds.
        if !series.variants && (!series.animate || series.camera_count().is_some()) {
            let plan = self.outline(model, &Scene::new());
            let existing = plan.iter().flat_map(ModelPlan::outputs).filter_map(|output| output.canonicalize().ok());
            let mut folders: Vec<PathBuf> = existing.map(|file| folder_of(&file).to_owned()).collect();
            folders.dedup();
            return folders;
        }
        let start = PathBuf::from(self.naming.start(model).0);
        let folder = if start.to_string_lossy().ends_with(is_separator) { &start } else { folder_of(&start) };
        folder.canonicalize().into_iter().collect()
    }
}
