//! What to show of any model.

use lustra_scene::Selection;
use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Error, Loader, Normalization, Override, Scene, Series};

/// A scene, variant, pose, parts and material edits, to be applied to one model after another. Each choice is a name or a number.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[must_use]
pub struct SceneChoice {
    scene: Option<String>,
    pub(crate) variant: Option<String>,
    /// Those of the form `SET=NAME`.
    selections: Vec<String>,
    pub(crate) animation: Option<String>,
    pub(crate) time: Option<f32>,
    overrides: Vec<Override>,
    hide: Vec<String>,
    only: Vec<String>,
    normalization: Option<Normalization>,
}

impl SceneChoice {
    /// The file's default scene and materials, in the rest pose.
    pub fn new() -> Self {
        Self::default()
    }

    /// One of a glTF file's scenes.
    pub fn scene(self, name: &str) -> Self {
        Self { scene: Some(name.to_owned()), ..self }
    }

    /// A material variant or, as `SET=NAME`, the selection for one of a USD file's variant sets. Those add up, and
    /// take effect through [`loader`](Self::loader).
    pub fn variant(mut self, name: &str) -> Self {
        match name.contains('=') {
            true => self.selections.push(name.to_owned()),
            false => self.variant = Some(name.to_owned()),
        }
        self
    }

    /// `loader` with the choices that are made while a model is read.
    pub fn loader(&self, loader: Loader) -> Loader {
        let selections = self.selections.iter().filter_map(|selection| selection.split_once('='));
        let has_parts = self.hide.len() + self.only.len() > 0 || self.overrides.iter().any(Override::has_parts);
        let loader = if has_parts { loader.separate_objects(true) } else { loader };
        selections.fold(loader, |loader, (set, name)| loader.variant_selection(set, name))
    }

    /// An animation.
    pub fn animation(self, name: &str) -> Self {
        Self { animation: Some(name.to_owned()), ..self }
    }

    /// The moment of that animation, or of the first. A model that does not move looks the same at any time.
    pub fn time(self, seconds: f32) -> Self {
        Self { time: Some(seconds), ..self }
    }

    /// Adds a material edit.
    pub fn set(mut self, edit: Override) -> Self {
        self.overrides.push(edit);
        self
    }

    /// [Hides](Scene::hide) the parts that `pattern` names.
    pub fn hide(mut self, pattern: &str) -> Self {
        self.hide.push(pattern.to_owned());
        self
    }

    /// Shows [only](Scene::only) the parts that this call and others of it name.
    pub fn only(mut self, pattern: &str) -> Self {
        self.only.push(pattern.to_owned());
        self
    }

    /// Has the model [normalised](Scene::normalize), in the pose that is chosen.
    pub fn normalize(self, to: Normalization) -> Self {
        Self { normalization: Some(to), ..self }
    }

    /// Makes the choices. One that `scene` does not have is an error.
    pub fn apply(&self, scene: &mut Scene) -> Result<(), Error> {
        self.apply_for(&Series::new(), scene)
    }

    /// The same, and where it makes none, those that the file of `series` has recorded.
    pub fn apply_for(&self, series: &Series, scene: &mut Scene) -> Result<(), Error> {
        self.scene.iter().try_for_each(|name| scene.select_scene(name))?;
        scene.select_variant(self.variant.as_deref())?;
        // The name of a glTF variant may hold `=` too.
        let is_composed = scene.account.as_ref().is_some_and(|report| !report.variant_sets.is_empty());
        self.selections.iter().filter(|_| !is_composed).try_for_each(|name| scene.select_variant(Some(name)))?;
        let first = (self.time.is_some() && scene.animations().next().is_some()).then_some("0");
        self.animation.as_deref().or(first).iter().try_for_each(|name| scene.pose(name, self.time.unwrap_or(0.0)))?;
        self.edit(scene)?;

        let (given, moves) = (series.given(), scene.animations().next().is_some());
        let normalized = given.and_then(|given| given.normalized).filter(|_| self.normalization.is_none());
        let (chosen, animation) =
            (scene.selection, given.and_then(|it| it.animation).filter(|_| self.animation.is_none()));
        if let Some(number) = animation.filter(|_| moves) {
            scene.pose(&number.to_string(), chosen.time.unwrap_or(0.0))?;
        }
        if let Some(recorded) = normalized {
            let shown = scene.selection;
            *scene.select() = if moves && recorded.time.is_some() {
                Selection { time: recorded.time, ..shown }
            } else {
                Selection { animation: None, time: None, ..shown }
            };
            scene.normalize(recorded.to)?;
            *scene.select() = shown;
        }
        self.normalization.into_iter().try_for_each(|to| scene.normalize(to).map(drop))
    }

    /// Hides parts and edits materials.
    pub(crate) fn edit(&self, scene: &mut Scene) -> Result<(), Error> {
        if !self.only.is_empty() {
            scene.only(&self.only)?;
        }
        self.hide.iter().try_for_each(|pattern| scene.hide(pattern))?;
        self.overrides.iter().try_for_each(|edit| edit.apply(scene))
    }

    /// A warning for each edit that changes nothing of what `scene` shows: as it is or, with `in_any_variant`, in any variant.
    pub fn idle_edits(&self, scene: &Scene, in_any_variant: bool) -> Result<Vec<Diagnostic>, Error> {
        self.overrides.iter().filter_map(|edit| edit.idleness(scene, in_any_variant).transpose()).collect()
    }
}
