//! What one run asks for, and the pictures and files that this comes to for a model.

use std::ffi::OsStr;
use std::path::{Path, PathBuf, is_separator};

use lustra::{Loader, Severity};
use lustra_formats::folder_of;

use super::Arguments;
use super::channels::Layer;
use super::naming::Naming;
use super::series::{Frame, Repertoire};
use super::transforms::Views;
use crate::Failure;
use crate::say::{failed, misused, say};

pub struct Job<'a> {
    pub arguments: &'a Arguments,
    pub naming: Naming,
    pub loader: Loader,
    /// Those of `--transforms`.
    pub views: Option<Views>,
    pub size: [u32; 2],
}

/// One view of one variant.
pub struct Shot {
    pub variant: Option<usize>,
    /// A place in the script's frames.
    pub frame: usize,
    /// Shots that make up one animated file or contact sheet have the same path, and follow one another.
    pub files: Vec<(Layer, PathBuf)>,
}

/// All that is to be made of one model.
pub struct Script {
    pub frames: Vec<Frame>,
    pub shots: Vec<Shot>,
    pub transforms: Option<PathBuf>,
}

impl Script {
    /// Each once, in the order of writing.
    pub fn outputs(&self) -> Vec<&Path> {
        let files = self.shots.iter().flat_map(|shot| &shot.files).map(|(_, path)| path);
        let mut outputs: Vec<&Path> = files.chain(&self.transforms).map(PathBuf::as_path).collect();
        outputs.dedup();
        outputs
    }
}

impl<'a> Job<'a> {
    pub fn new(arguments: &'a Arguments) -> Result<Self, Failure> {
        let Arguments { output, format, look, series, loading, batch, .. } = arguments;
        look.conflict().map_or(Ok(()), |conflict| Err(misused(conflict)))?;
        let naming = Naming::new(output.as_deref(), *format, series).map_err(misused)?;
        let loader = loading.loader()?.separate_objects(series.layers().contains(&Layer::ObjectId));
        let views = series.transforms.as_deref().map(Views::read).transpose().map_err(failed)?;
        if let Some(path) = series.transforms.as_ref().filter(|_| views.as_ref().is_some_and(Views::are_distorted))
            && !batch.worker
        {
            say(Severity::Warning, format!("{}: the lens distortion is not drawn", path.display()));
        }
        let size = look.size_or(views.as_ref().and_then(Views::size));
        Ok(Self { arguments, naming, loader, views, size })
    }

    pub fn script(&self, model: &OsStr, repertoire: &Repertoire) -> Result<Script, String> {
        let (series, layers) = (&self.arguments.series, self.arguments.series.layers());
        let frames = series.frames(repertoire, self.views.as_ref().map(Views::count))?;
        let digits = (frames.len() - 1).to_string().len().max(4);
        let mut shots = Vec::new();
        for (variant, label) in series.variants(repertoire) {
            shots.extend((0..frames.len()).map(|frame| {
                let file =
                    |&layer: &Layer| (layer, self.naming.path(model, &label, &format!("{frame:0digits$}"), layer));
                Shot { variant, frame, files: layers.iter().map(file).collect() }
            }));
        }
        Ok(Script { frames, shots, transforms: series.is_dataset().then(|| self.naming.transforms(model)) })
    }

    /// The folders, with their links resolved, in which an output of `model` may meet a file that exists.
    pub fn occupied_folders(&self, model: &OsStr) -> Vec<PathBuf> {
        if self.arguments.series.is_foreseeable() {
            let script = self.script(model, &Repertoire::default());
            let existing = script.iter().flat_map(Script::outputs).filter_map(|output| output.canonicalize().ok());
            let mut folders: Vec<PathBuf> = existing.map(|file| folder_of(&file).to_owned()).collect();
            folders.dedup();
            return folders;
        }
        let start = PathBuf::from(self.naming.start(model).0);
        let folder = if start.to_string_lossy().ends_with(is_separator) { &start } else { folder_of(&start) };
        folder.canonicalize().into_iter().collect()
    }
}
