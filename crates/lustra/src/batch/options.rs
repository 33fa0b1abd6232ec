//! What a batch is asked to do.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::format::OutputFormat;
use crate::series::Cameras;
use crate::{
    Aov, Cancellation, ChannelFormat, ImageEncoding, Loader, Named, Policy, RendererBuilder, SceneChoice, Series,
    Settings,
};

/// The sides on a contact sheet for which nothing else is asked.
const SHEET_SIDES: u32 = 6;

/// How models become files. Each option is the flag of `lustra render` that has its name, and messages call it so.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[must_use]
pub struct Batch {
    pub(super) settings: Settings,
    pub(super) output: Option<OsString>,
    pub(super) format: Option<OutputFormat>,
    pub(super) overwrite: bool,
    pub(super) resume: bool,
    pub(super) choice: SceneChoice,
    pub(super) series: Series,
    pub(super) contact_sheet: bool,
    pub(super) channels: Vec<Aov>,
    pub(super) depth_format: Option<ChannelFormat>,
    pub(super) colmap: bool,
    pub(super) layers: bool,
    pub(super) encoding: ImageEncoding,
    pub(super) same_scale: bool,
    pub(super) policy: Policy,
    #[serde(with = "super::wire::loader")]
    pub(super) loader: Loader,
    #[serde(with = "super::wire::renderer")]
    pub(super) renderer: RendererBuilder,
    pub(super) shard: Option<[usize; 2]>,
    pub(super) timeout: Option<Duration>,
    #[serde(skip)]
    pub(super) worker: Option<(PathBuf, Vec<OsString>)>,
    #[serde(skip)]
    pub(super) cancellation: Cancellation,
}

macro_rules! options {
    ($($(#[$doc:meta])+ $name:ident: $type:ty;)+) => {
        $($(#[$doc])+ pub fn $name(self, $name: $type) -> Self {
            Self { $name: $name.into(), ..self }
        })+
    };
}

impl Batch {
    /// One PNG file of each model, in the working folder.
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// A picture file, a `folder/`, or a name with `{model}`, `{name}`, `{variant}`, `{frame}` or `{channel}` in it.
    pub fn output(self, output: impl Into<PathBuf>) -> Self {
        Self { output: Some(output.into().into()), ..self }
    }

    options! {
        /// The kind of picture file, where the output's extension does not tell it.
        format: OutputFormat;
        /// Replaces files that Lustra did not write, or made of another model; never an input.
        overwrite: bool;
        /// Leaves the outputs that are up to date, and makes only the rest.
        resume: bool;
        /// What to show of each model.
        choice: SceneChoice;
        /// The pictures of each model. Views, and those of a file, get a `transforms.json`.
        series: Series;
        /// Puts a model's pictures side by side in one file. With no series there are six sides.
        contact_sheet: bool;
        /// What to write of each view, with a `transforms.json`. With none there is the colour alone.
        channels: &[Aov];
        /// The depth channel's file; EXR by default.
        depth_format: ChannelFormat;
        /// Writes the cameras as a COLMAP model too, with points on the surface, into `sparse/0` beside the `transforms.json`.
        colmap: bool;
        /// Puts the colour and the channels of each view into one EXR file, with no `transforms.json` for them. With no
        /// channels named it has depth, normals, base colour, object and material ids, coverage, and any floor's shadow.
        layers: bool;
        /// The bit depth and the quality of pictures in colour.
        encoding: ImageEncoding;
        /// Reads all models first, of every shard, and gives them the [span](crate::Camera::span) of the largest.
        same_scale: bool;
        /// What is heard of diagnostics, and whether a warning fails its model.
        policy: Policy;
        /// How models and the environment are read. One with a fallback cannot go to a [`worker`](Self::worker).
        loader: Loader;
        /// What draws. It is told the size of the job.
        renderer: RendererBuilder;
        /// Gives up on a model after this long. It needs a [`worker`](Self::worker).
        timeout: Duration;
    }

    /// Draws only every `count`th model, starting from number `index`.
    pub fn shard(self, index: usize, count: usize) -> Self {
        Self { shard: Some([index, count]), ..self }
    }

    /// Has several models, or one with a time limit, drawn by another process, so that a driver's crash or a failed
    /// allocation fails one model alone. With these arguments `program` must call [`serve`](super::serve).
    pub fn worker(self, program: impl Into<PathBuf>, arguments: &[&str]) -> Self {
        Self { worker: Some((program.into(), arguments.iter().map(Into::into).collect())), ..self }
    }

    /// Lets another thread stop it. Every file is then whole or absent, and [`resume`](Self::resume) goes on from there.
    pub fn cancellation(self, cancellation: &Cancellation) -> Self {
        Self { cancellation: cancellation.clone(), ..self }
    }

    /// With what its options imply of each other.
    pub(super) fn settled(mut self) -> Self {
        if self.contact_sheet && !self.series.has_frames() && !self.series.variants {
            self.series.cameras = Cameras::Turntable(SHEET_SIDES);
        }
        self.series = self.series.yielding_to(&self.choice);
        if self.layers && self.channels.is_empty() {
            self.channels =
                vec![Aov::Depth, Aov::Normal, Aov::BaseColor, Aov::ObjectId, Aov::MaterialId, Aov::Coverage];
            self.channels.extend(self.settings.ground.then_some(Aov::Shadow));
        }
        let loader = self.loader.clone().separate_objects(self.channels.iter().any(|aov| aov.tells_objects_apart()));
        self.loader = self.choice.loader(loader).remember_folders(true);
        self.renderer = self.renderer.cancellation(&self.cancellation);
        self
    }

    /// Those that have files of their own, each once and the colour first.
    pub(super) fn aovs(&self) -> Vec<Aov> {
        let is_wanted =
            |aov: &Aov| if self.has_channel_files() { self.channels.contains(aov) } else { *aov == Aov::Color };
        Aov::NAMES.iter().map(|&(_, aov)| aov).filter(is_wanted).collect()
    }

    pub(super) fn has_channel_files(&self) -> bool {
        !self.channels.is_empty() && !self.layers
    }

    /// Whether a `transforms.json` is written.
    pub(super) fn is_dataset(&self) -> bool {
        !self.contact_sheet
            && (matches!(self.series.cameras, Cameras::Sphere(_) | Cameras::Random(..) | Cameras::Given(_))
                || self.colmap
                || self.has_channel_files())
    }
}
