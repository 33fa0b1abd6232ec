//! Many pictures of one model.

mod random_views;
mod transforms;

use std::borrow::Cow;
use std::collections::HashSet;
use std::f32::consts::PI;

pub use random_views::ViewRanges;
use serde::{Deserialize, Serialize};
use transforms::MAX_FRAMES;
pub use transforms::Transforms;

use crate::error::require;
use crate::lighting::Lighting;
use crate::random::Draws;
use crate::viewpoint::{self, Angle};
use crate::{Error, Scene, SceneChoice, Settings, Viewpoint};

const MAX_LABEL_CHARACTERS: usize = 48;

/// The views, moments and variants that are drawn of a model. The camera keeps its distance, aim and lens over all.
///
/// ```no_run
/// use lustra::{Renderer, Scene, Series, Settings};
///
/// let (scene, settings, mut renderer) = (Scene::load("chair.glb")?, Settings::new().size(256, 256), Renderer::new()?);
/// for shot in Series::new().views(12).shots(&scene, &settings)? {
///     let (scene, settings) = (shot.scene(&scene), shot.viewpoint().apply(&settings));
///     let depth = renderer.channels(&scene, &settings)?.depth();
///     println!("{:?} {:?} {}", shot.viewpoint().pose(), shot.viewpoint().intrinsics(256, 256), depth.len());
/// }
/// # Ok::<(), lustra::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Series {
    pub(crate) cameras: Cameras,
    pub(crate) animate: bool,
    pub(crate) fps: f32,
    pub(crate) variants: bool,
    pub(crate) random_light: bool,
    seed_by_model: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Cameras {
    Still,
    Turntable(u32),
    Sphere(u32),
    Random(u32, ViewRanges),
    Given(Transforms),
}

/// One picture of a [`Series`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    frame: usize,
    variant: Option<usize>,
    time: Option<f32>,
    viewpoint: Viewpoint,
}

impl Shot {
    /// Its number among the pictures of its variant.
    pub fn frame(&self) -> usize {
        self.frame
    }

    /// Its place in [`Scene::variants`], unless it shows the scene's own choice.
    pub fn variant(&self) -> Option<usize> {
        self.variant
    }

    /// Its moment in seconds, unless it shows the scene's own pose.
    pub fn time(&self) -> Option<f32> {
        self.time
    }

    /// Its camera.
    pub fn viewpoint(&self) -> &Viewpoint {
        &self.viewpoint
    }

    /// `scene` with its variant and at its moment.
    pub fn scene<'a>(&self, scene: &'a Scene) -> Cow<'a, Scene> {
        scene.showing(self.variant, self.time)
    }
}

/// The side and the moment of one frame.
pub(crate) struct Moment {
    pub angle: Angle,
    pub time: Option<f32>,
}

impl Default for Series {
    fn default() -> Self {
        Self {
            cameras: Cameras::Still,
            animate: false,
            fps: 25.0,
            variants: false,
            random_light: false,
            seed_by_model: false,
        }
    }
}

impl Series {
    /// The most frames of one variant.
    pub const MAX_FRAMES: usize = MAX_FRAMES;

    /// One picture. Of [`turntable`](Self::turntable), [`views`](Self::views), [`random_views`](Self::random_views) and [`transforms`](Self::transforms), the
    /// last one called gives the cameras.
    pub fn new() -> Self {
        Self::default()
    }

    /// So many frames of one turn about the up axis, under a light that stays with the camera.
    pub fn turntable(self, frames: u32) -> Self {
        Self { cameras: Cameras::Turntable(frames), ..self }
    }

    /// So many views spread evenly over a sphere, under a light that stays with the model.
    pub fn views(self, count: u32) -> Self {
        Self { cameras: Cameras::Sphere(count), ..self }
    }

    /// So many views from within `ranges`, which the settings' [seed](Settings::seed) decides. The first are the same
    /// whatever the count.
    pub fn random_views(self, count: u32, ranges: ViewRanges) -> Self {
        Self { cameras: Cameras::Random(count, ranges), ..self }
    }

    /// Gives each frame a light that the seed decides: the environment turned at 0.4 to 1.2 of its intensity, and a sun from
    /// 15 to 75 degrees up, unless the settings place one, at up to its whole intensity.
    pub fn random_light(self, random_light: bool) -> Self {
        Self { random_light, ..self }
    }

    /// Mixes the content of the model's files into the seed, so that each model gets views and light of its own.
    pub fn seed_by_model(self, seed_by_model: bool) -> Self {
        Self { seed_by_model, ..self }
    }

    /// Without the moments and variants of a file's views, where `choice` makes those.
    pub fn yielding_to(mut self, choice: &SceneChoice) -> Self {
        if let Cameras::Given(transforms) = &mut self.cameras {
            for view in &mut transforms.frames {
                view.time.take_if(|_| choice.time.is_some());
                view.variant.take_if(|_| choice.variant.is_some());
            }
        }
        self
    }

    /// The views of a file, each at its moment and with its variant and light, unless the series has its own.
    pub fn transforms(self, transforms: Transforms) -> Self {
        Self { cameras: Cameras::Given(transforms), ..self }
    }

    /// Plays the animation that the scene is posed by, or its first: spread over the cameras, or with one camera at the rate.
    pub fn animate(self, animate: bool) -> Self {
        Self { animate, ..self }
    }

    /// Frames a second, from 0.1 to 1000.
    pub fn fps(self, fps: f32) -> Self {
        Self { fps, ..self }
    }

    /// What [`fps`](Self::fps) has set.
    pub fn get_fps(&self) -> f32 {
        self.fps
    }

    /// Draws all frames with the default materials, and then with each variant.
    pub fn variants(self, variants: bool) -> Self {
        Self { variants, ..self }
    }

    /// Every picture of `scene`, variant by variant. A camera that fits the model is as near as it can be without cropping any.
    pub fn shots(&self, scene: &Scene, settings: &Settings) -> Result<Vec<Shot>, Error> {
        let moments = self.moments(scene, settings)?;
        let viewpoints = self.viewpoints(scene, settings, &moments)?;
        let mut shots = Vec::new();
        for (variant, _) in self.labelled_variants(scene) {
            for (frame, (moment, &viewpoint)) in moments.iter().zip(&viewpoints).enumerate() {
                shots.push(Shot {
                    frame,
                    variant: self.given_variant(scene, frame)?.or(variant),
                    time: moment.time,
                    viewpoint,
                });
            }
        }
        Ok(shots)
    }

    /// The least [span](crate::Camera::span) at which all its pictures of `scene` fit. The greatest of several models'
    /// gives them one scale.
    pub fn span(&self, scene: &Scene, settings: &Settings) -> Result<f32, Error> {
        let camera = crate::Camera { span: None, ..settings.camera.clone() };
        let viewpoints = self.viewpoints(scene, &settings.clone().camera(camera), &self.moments(scene, settings)?)?;
        Ok(viewpoints.iter().map(|it| it.span(scene, &settings.camera)).fold(0.0, f32::max))
    }

    pub(crate) fn given(&self) -> Option<&Transforms> {
        if let Cameras::Given(transforms) = &self.cameras { Some(transforms) } else { None }
    }

    /// How many cameras it has, if it has its own.
    pub(crate) fn camera_count(&self) -> Option<usize> {
        match &self.cameras {
            Cameras::Still => None,
            Cameras::Turntable(count) | Cameras::Sphere(count) | Cameras::Random(count, _) => Some(*count as usize),
            Cameras::Given(transforms) => Some(transforms.frames.len()),
        }
    }

    pub(crate) fn has_frames(&self) -> bool {
        self.camera_count().is_some() || self.animate
    }

    fn draws(&self, scene: &Scene, settings: &Settings, frame: usize) -> Draws {
        Draws::new(u64::from(settings.seed) ^ if self.seed_by_model { scene.digest } else { 0 }, frame)
    }

    /// Fails if a value is out of range, as drawing would.
    pub fn check(&self) -> Result<(), Error> {
        if let Cameras::Random(_, ranges) = &self.cameras {
            ranges.check()?;
        }
        require((0.1..=1000.0).contains(&self.fps), "the frames a second must be from 0.1 to 1000")?;
        let fits = self.camera_count().is_none_or(|count| (1..=MAX_FRAMES).contains(&count));
        require(fits, format!("a series has from 1 to {MAX_FRAMES} frames"))
    }

    /// A model that has no animation looks the same at any time, so the views of one model serve any other.
    pub(crate) fn moments(&self, scene: &Scene, settings: &Settings) -> Result<Vec<Moment>, Error> {
        self.check()?;
        let (length, fixed) = (scene.animation_length(), self.camera_count());
        let seconds = length.filter(|_| self.animate);
        // The end of an animation is left out, since in a loop it is the start again.
        let count = fixed.or(seconds.map(|seconds| (seconds * self.fps).round() as usize)).unwrap_or(1).max(1);
        require(
            count <= MAX_FRAMES,
            format!("the animation comes to {count} frames, and {MAX_FRAMES} is the most; lower --fps"),
        )?;
        let moment = |index: usize| {
            let share = index as f32 / count as f32;
            let angle = match self.cameras {
                Cameras::Sphere(_) => Angle::Orbit(on_sphere(index, count)),
                Cameras::Random(_, ranges) => ranges.draw(self.draws(scene, settings, index)),
                Cameras::Turntable(_) => Angle::Turn(360.0 * share),
                _ => Angle::Turn(0.0),
            };
            let time = seconds.map(|seconds| if fixed.is_some() { seconds * share } else { index as f32 / self.fps });
            Moment { angle, time: time.or(length.and(self.given()).and_then(|given| given.frames[index].time)) }
        };
        Ok((0..count).map(moment).collect())
    }

    /// The variant that the file of views names for `frame`. A model that has none looks the same in all.
    pub(crate) fn given_variant(&self, scene: &Scene, frame: usize) -> Result<Option<usize>, Error> {
        let given = self.given().filter(|_| !self.variants && !scene.variants().is_empty());
        let Some(name) = given.and_then(|given| given.frames[frame].variant.as_ref()) else { return Ok(None) };
        let absent = || {
            Error::invalid(format!("frame {frame} of --transforms has the variant \"{name}\", which the model lacks"))
        };
        scene.variants().iter().position(|own| own == name).ok_or_else(absent).map(Some)
    }

    pub(crate) fn viewpoints(
        &self,
        scene: &Scene,
        settings: &Settings,
        moments: &[Moment],
    ) -> Result<Vec<Viewpoint>, Error> {
        settings.check()?;
        let scene_at = |frame: usize| Ok(scene.showing(None, moments[frame].time));
        let mut viewpoints = match self.given() {
            Some(given) => {
                let mut viewpoints = given.viewpoints(settings).map_err(Error::invalid)?;
                viewpoint::share_floor(&mut viewpoints, scene_at).map(|()| viewpoints)?
            }
            None => viewpoint::viewpoints(settings, &moments.iter().map(|it| it.angle).collect::<Vec<_>>(), scene_at)?,
        };
        for (frame, viewpoint) in viewpoints.iter_mut().enumerate().filter(|_| self.random_light) {
            viewpoint.lighting =
                Some(Lighting::random(settings, settings.up_of(scene), self.draws(scene, settings, frame)));
        }
        Ok(viewpoints)
    }

    /// The number of each variant that is drawn, and what `{variant}` is for it.
    pub(crate) fn labelled_variants(&self, scene: &Scene) -> Vec<(Option<usize>, String)> {
        let mut all = vec![(None, "default".to_owned())];
        let mut taken = HashSet::from(["default".to_owned()]);
        for (index, name) in scene.variants().iter().enumerate().filter(|_| self.variants) {
            all.push((Some(index), label_of(name, index, &mut taken)));
        }
        all
    }
}

/// A part of a file name that is not yet `taken`. `name` comes from a file, so it must not steer the path or pass for another
/// part of it.
pub(crate) fn label_of(name: &str, index: usize, taken: &mut HashSet<String>) -> String {
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut label: String = words.join("-").chars().take(MAX_LABEL_CHARACTERS).collect();
    while label.is_empty() || !taken.insert(label.to_lowercase()) {
        label += &if label.is_empty() { index.to_string() } else { format!("-{index}") };
    }
    label
}

/// The azimuth and elevation of a point of the Fibonacci lattice, which gives each an equal area. It starts at the top.
fn on_sphere(index: usize, count: usize) -> [f32; 2] {
    let golden_turn = 0.5 * (3.0 - 5f64.sqrt());
    let height = 1.0 - (2 * index + 1) as f32 / count as f32;
    [360.0 * (index as f64 * golden_turn).fract() as f32, height.asin() * 180.0 / PI]
}
