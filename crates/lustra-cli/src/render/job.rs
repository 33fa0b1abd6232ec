//! What one run asks for, and the pictures and files that this comes to for a model.

use std::ffi::OsStr;
use std::path::{Path, PathBuf, is_separator};

use clap::ArgMatches;
use lustra::internal::{self, Viewpoint};
use lustra::{Loader, Scene};
use lustra_formats::{Limit, folder_of};
use lustra_scene::Code;

use super::Arguments;
use super::channels::Layer;
use super::naming::Naming;
use super::recipe::Recipes;
use super::record::Fault;
use super::series::{Frame, Repertoire};
use super::views::Views;
use crate::Failure;
use crate::look::DEFAULT_SIDE;
use crate::say::{failed, misused};

/// The most frames that get a row for each variant on a sheet.
const MAX_ROW: usize = 12;

pub struct Job<'a> {
    pub arguments: &'a Arguments,
    pub naming: Naming,
    pub loader: Loader,
    /// Those of `--transforms`.
    pub views: Option<Views>,
    pub size: [u32; 2],
    pub recipes: Recipes,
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
    /// One for each frame, or none where the settings' own camera does.
    pub viewpoints: Vec<Viewpoint>,
    /// Where the `transforms.json` of such pictures goes, and whether one is written.
    pub transforms: PathBuf,
    pub is_dataset: bool,
}

impl Script {
    /// Each once, in the order of writing.
    pub fn outputs(&self) -> Vec<&Path> {
        let files = self.shots.iter().flat_map(|shot| &shot.files).map(|(_, path)| path);
        let mut outputs: Vec<&Path> =
            files.chain(self.is_dataset.then_some(&self.transforms)).map(PathBuf::as_path).collect();
        outputs.dedup();
        outputs
    }
}

impl<'a> Job<'a> {
    pub fn new(arguments: &'a Arguments, matches: &ArgMatches) -> Result<Self, Failure> {
        let Arguments { output, format, look, series, loading, .. } = arguments;
        look.conflict().map_or(Ok(()), |conflict| Err(misused(conflict)))?;
        let naming = Naming::new(output.as_deref(), *format, series).map_err(misused)?;
        let loader =
            loading.loader()?.separate_objects(series.layers().contains(&Layer::ObjectId)).remember_folders(true);
        let views = series.transforms.as_deref().map(Views::read).transpose().map_err(failed)?;
        let size = look.size_or(views.as_ref().and_then(|views| views.size(DEFAULT_SIDE)));
        series.layers().into_iter().try_for_each(|it| naming.format_of(it).check(size, series.fps)).map_err(failed)?;
        Ok(Self { arguments, naming, loader, views, size, recipes: Recipes::new(arguments, matches) })
    }

    /// Makes the choices of the flags, and of the views' file where the flags make none.
    pub fn show(&self, scene: &mut Scene) -> Result<(), lustra::Error> {
        let (showing, animation) = (&self.arguments.showing, self.views.as_ref().and_then(|views| views.animation));
        showing.apply(scene)?;
        match (animation, showing.chooses()) {
            (Some(number), [_, false, _]) if scene.animations().next().is_some() => {
                scene.pose(&number.to_string(), internal::shown(scene).1.unwrap_or(0.0))
            }
            _ => Ok(()),
        }
    }

    /// All that is to be made of `scene`, under the name `model`.
    pub fn script(&self, model: &OsStr, scene: &Scene) -> Result<Script, Fault> {
        let invalid = |cause| Fault::new(Code::InvalidArgument, cause);
        let (series, repertoire) = (&self.arguments.series, Repertoire::of(scene));
        let mut script = self.outline(model, &repertoire).map_err(invalid)?;
        if series.contact_sheet {
            self.sheet(
                script.shots.iter().take_while(|it| it.files == script.shots[0].files).count(),
                script.frames.len(),
            )?;
        }
        if let Some(views) = &self.views {
            self.replay(views, &repertoire, &mut script).map_err(invalid)?;
        }
        let scene_at = |frame: usize| Ok(internal::showing(scene, None, script.frames[frame].time));
        let viewpoints = match &self.views {
            Some(views) => {
                let mut viewpoints = views.viewpoints(self.size).map_err(invalid)?;
                internal::share_floor(&mut viewpoints, scene_at)?;
                viewpoints
            }
            None if script.shots.len() == 1 && !series.is_dataset() => Vec::new(),
            None => {
                let angles: Vec<_> = script.frames.iter().map(|frame| frame.angle).collect();
                internal::viewpoints(
                    &self.arguments.look.framing().size(self.size[0], self.size[1]),
                    &angles,
                    scene_at,
                )?
            }
        };
        Ok(Script { viewpoints, ..script })
    }

    /// Gives each frame the moment and the variant of its view. A model that has no animation or no variants looks the
    /// same in all, so the views of one model serve any other.
    fn replay(&self, views: &Views, repertoire: &Repertoire, script: &mut Script) -> Result<(), String> {
        let (series, [has_variant, _, has_time]) = (&self.arguments.series, self.arguments.showing.chooses());
        if repertoire.seconds.is_some() && !has_time && !series.animate {
            script.frames.iter_mut().zip(&views.frames).for_each(|(frame, view)| frame.time = view.time);
        }
        for shot in
            script.shots.iter_mut().filter(|_| !(has_variant || series.variants || repertoire.variants.is_empty()))
        {
            let Some(name) = &views.frames[shot.frame].variant else { continue };
            let absent =
                || format!("frame {} of --transforms has the variant \"{name}\", which the model lacks", shot.frame);
            shot.variant = Some(repertoire.variants.iter().position(|own| own == name).ok_or_else(absent)?);
        }
        Ok(())
    }

    /// A script without its viewpoints.
    fn outline(&self, model: &OsStr, repertoire: &Repertoire) -> Result<Script, String> {
        let (series, layers) = (&self.arguments.series, self.arguments.series.layers());
        let frames = series.frames(repertoire, self.views.as_ref().map(|views| views.frames.len()))?;
        let digits = (frames.len() - 1).to_string().len().max(4);
        let mut shots = Vec::new();
        for (variant, label) in series.variants(repertoire) {
            shots.extend((0..frames.len()).map(|frame| {
                let file =
                    |&layer: &Layer| (layer, self.naming.path(model, &label, &format!("{frame:0digits$}"), layer));
                Shot { variant, frame, files: layers.iter().map(file).collect() }
            }));
        }
        let (transforms, is_dataset) = (self.naming.transforms(model), series.is_dataset());
        Ok(Script { frames, shots, viewpoints: Vec::new(), transforms, is_dataset })
    }

    /// The columns and the pixels of a contact sheet of `count` pictures, `frames` of each variant, if it can be made.
    pub fn sheet(&self, count: usize, frames: usize) -> Result<(usize, [u32; 2]), Fault> {
        let has_rows = count > frames && (2..=MAX_ROW).contains(&frames);
        let columns = if has_rows { frames } else { (count as f64).sqrt().ceil() as usize };
        let size =
            [self.size[0].saturating_mul(columns as u32), self.size[1].saturating_mul(count.div_ceil(columns) as u32)];
        let too_large = |code, cause: String| Fault::new(code, format!("the contact sheet is too large: {cause}"));
        let limited =
            self.arguments.loading.limits().check(Limit::PicturePixels, u64::from(size[0]) * u64::from(size[1]));
        limited.map_err(|error| too_large(Code::LimitExceeded, error.to_string()))?;
        self.naming.format.check(size, 0.0).map_err(|cause| too_large(Code::OutputFailed, cause))?;
        Ok((columns, size))
    }

    pub fn first_output(&self, model: &OsStr, scene: &Scene) -> Option<PathBuf> {
        Some(self.outline(model, &Repertoire::of(scene)).ok()?.outputs().first()?.into())
    }

    /// Whether the outputs exist that `model` has whatever it holds.
    pub fn may_be_done(&self, model: &OsStr) -> bool {
        self.outline(model, &Repertoire::default()).is_ok_and(|script| script.outputs().into_iter().all(Path::is_file))
    }

    /// The shots that every model has, whatever it holds.
    pub fn least_shots(&self) -> usize {
        self.outline("".as_ref(), &Repertoire::default()).map_or(1, |script| script.shots.len())
    }

    /// The folders, with their links resolved, in which an output of `model` may meet a file that exists.
    pub fn occupied_folders(&self, model: &OsStr) -> Vec<PathBuf> {
        if self.arguments.series.is_foreseeable() {
            let script = self.outline(model, &Repertoire::default());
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
