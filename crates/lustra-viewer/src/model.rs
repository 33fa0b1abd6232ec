//! A loaded model, with what has been chosen and changed in it.

use std::collections::BTreeSet;

use lustra::{Diagnostic, Error, Material, MaterialId, Override, Report, Scene, Severity};

use crate::opening::LoadRequest;

/// One changed value, as `--set` takes it.
#[derive(Clone, PartialEq)]
pub struct Edit {
    pub material: usize,
    pub property: &'static str,
    pub value: String,
}

/// What is chosen of a model, each by its number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ModelChoice {
    pub scene: Option<usize>,
    pub variant: Option<usize>,
    pub animation: Option<usize>,
    pub seconds: f32,
}

pub struct Model {
    pub request: LoadRequest,
    pub scene: Scene,
    pub report: Report,
    /// As loaded.
    pub materials: Vec<(MaterialId, Material)>,
    pub edits: Vec<Edit>,
    /// The edits as they were before each change, and as they were before each undoing.
    history: [Vec<Vec<Edit>>; 2],
    /// What the pointer is dragging. All its changes are undone as one.
    pub dragged: Option<(usize, &'static str)>,
    pub choice: ModelChoice,
    /// Counts changes to the scene.
    pub revision: u64,
}

impl Model {
    pub fn new(request: LoadRequest, scene: Scene) -> Result<Self, Error> {
        let (report, materials) = (scene.report()?, scene.materials().collect());
        let (edits, history, dragged, choice) = Default::default();
        Ok(Self { request, scene, report, materials, edits, history, dragged, choice, revision: 0 })
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.report.diagnostics().iter().filter(|diagnostic| diagnostic.severity() > Severity::Note)
    }

    pub fn diagnostics_of(&self, material: usize) -> impl Iterator<Item = &Diagnostic> {
        self.report.diagnostics().iter().filter(move |diagnostic| diagnostic.materials().contains(&material))
    }

    pub fn number_of(&self, material: MaterialId) -> Option<usize> {
        self.materials.iter().position(|(id, _)| *id == material)
    }

    /// The scene at moments all over the chosen animation, if there is one.
    pub fn poses(&self) -> Result<Vec<Scene>, Error> {
        const MOMENTS: u16 = 24;
        let [_, _, Some(animation)] = self.words_for(self.choice) else { return Ok(Vec::new()) };
        let pose = |moment: u16| {
            let mut scene = self.scene.clone();
            scene.pose(&animation, self.duration() * f32::from(moment) / f32::from(MOMENTS)).map(|()| scene)
        };
        (0..=MOMENTS).map(pose).collect()
    }

    /// What makes this of the scene as it was loaded.
    #[cfg(target_arch = "wasm32")]
    pub fn scene_choice(&self) -> lustra::SceneChoice {
        use lustra::SceneChoice;

        let [scene, _, animation] = self.words_for(self.choice);
        let mut choice = scene.as_deref().into_iter().fold(SceneChoice::new(), SceneChoice::scene);
        choice = self.choice.variant.iter().fold(choice, |choice, number| choice.variant(&number.to_string()));
        choice = animation.iter().fold(choice, |choice, name| choice.animation(name).time(self.choice.seconds));
        self.edits.iter().filter_map(|edit| self.text_of(edit).parse().ok()).fold(choice, SceneChoice::set)
    }

    /// A material with its edits.
    pub fn material(&self, number: usize) -> Material {
        self.materials.get(number).and_then(|(id, _)| self.scene.material(*id)).unwrap_or_default()
    }

    /// The length of the chosen animation, in seconds.
    pub fn duration(&self) -> f32 {
        self.choice.animation.and_then(|number| self.report.animations().get(number)).map_or(0.0, |it| it.seconds())
    }

    /// Shows `choice`, or on an error stays as it was.
    pub fn choose(&mut self, choice: ModelChoice) -> Result<(), Error> {
        if choice == self.choice {
            return Ok(());
        }
        let mut scene = self.scene.clone();
        let [chosen_scene, variant, animation] = self.words_for(choice);
        chosen_scene.iter().try_for_each(|word| scene.select_scene(word))?;
        scene.select_variant(variant.as_deref())?;
        scene.rest_pose();
        animation.iter().try_for_each(|word| scene.pose(word, choice.seconds))?;
        scene.bounds()?;
        if choice.scene != self.choice.scene {
            self.report = scene.report()?;
        }
        (self.scene, self.choice) = (scene, choice);
        self.revision += 1;
        Ok(())
    }

    /// How the library and the command line are to name the scene, variant and animation of `choice`.
    pub fn words_for(&self, choice: ModelChoice) -> [Option<String>; 3] {
        let report = &self.report;
        [
            choice.scene.map(|number| word_for(number, report.scenes().iter().map(String::as_str))),
            choice.variant.map(|number| word_for(number, report.variants().iter().map(String::as_str))),
            choice.animation.map(|number| word_for(number, report.animations().iter().map(|it| it.name()))),
        ]
    }

    /// An edit in the form `MATERIAL.PROPERTY=VALUE`.
    pub fn text_of(&self, edit: &Edit) -> String {
        let material = word_for(edit.material, self.materials.iter().map(|(_, material)| material.name()));
        format!("{material}.{}={}", edit.property, edit.value)
    }

    /// Sets a property, or with `None` puts it back.
    pub fn set(&mut self, material: usize, property: &'static str, value: Option<String>) -> Result<(), Error> {
        let edit = value.map(|value| Edit { material, property, value });
        edit.iter().try_for_each(|edit| self.text_of(edit).parse::<Override>().map(drop))?;
        if edit.as_ref().is_some_and(|edit| self.edits.contains(edit)) {
            return Ok(());
        }
        if self.dragged.replace((material, property)) != self.dragged {
            self.remember();
        }
        self.edits.retain(|edit| (edit.material, edit.property) != (material, property));
        self.edits.extend(edit);
        self.rebuild(material)
    }

    /// Takes over the edits of each material that the file still says the same of, and tells whether that was all.
    pub fn take_edits(&mut self, earlier: Self) -> bool {
        let said = |report: &Report, number: usize| format!("{:?}", report.materials().get(number));
        earlier.edits.into_iter().fold(true, |all, Edit { material, property, value }| {
            let same =
                said(&self.report, material) == said(&earlier.report, material) && material < self.materials.len();
            (same && self.set(material, property, Some(value)).is_ok()) && all
        })
    }

    pub fn reset(&mut self, material: usize) -> Result<(), Error> {
        self.remember();
        self.edits.retain(|edit| edit.material != material);
        self.rebuild(material)
    }

    fn remember(&mut self) {
        self.history[0].push(self.edits.clone());
        self.history[1].clear();
    }

    /// Undoes the last change to the materials or, with `redo`, does it again.
    pub fn undo(&mut self, redo: bool) -> Result<(), Error> {
        let Some(edits) = self.history[usize::from(redo)].pop() else { return Ok(()) };
        let changed: BTreeSet<usize> = edits.iter().chain(&self.edits).map(|edit| edit.material).collect();
        self.history[usize::from(!redo)].push(std::mem::replace(&mut self.edits, edits));
        changed.into_iter().try_for_each(|material| self.rebuild(material))
    }

    /// Goes the way that `--set` goes from the loaded material, so that a copied command draws the same.
    fn rebuild(&mut self, material: usize) -> Result<(), Error> {
        let (id, loaded) = self.materials[material].clone();
        self.revision += 1;
        self.scene.set_material(id, loaded)?;
        for edit in self.edits.iter().filter(|edit| edit.material == material) {
            self.text_of(edit).parse::<Override>()?.apply(&mut self.scene)?;
        }
        Ok(())
    }
}

/// The name of entry `number` where that can mean no other, else the number.
fn word_for<'a>(number: usize, names: impl Iterator<Item = &'a str> + Clone) -> String {
    let plain = |name: &&str| !name.is_empty() && !name.contains('*') && !name.chars().any(char::is_control);
    let unique = |name: &&str| names.clone().filter(|other| other == name).count() == 1;
    names.clone().nth(number).filter(plain).filter(unique).map_or(number.to_string(), str::to_owned)
}
