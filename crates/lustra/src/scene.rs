//! Models, loaded or built.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use glam::Vec3;
use lustra_formats::{Limits, Loaded};
use lustra_scene::{Bounds, Diagnostic, Primitive, Selection, Stage, Transform};

use lustra_render::Clusters;

use crate::error::{find_named, require};
use crate::node::affine;
use crate::normalization::Normalized;
use crate::shells::Shells;
use crate::{Axis, Error, Instance, Material, Matrix, Mesh, Node};
use crate::{MaterialId, MeshId, NodeId};

/// Meshes, materials and lights, and the choice of what to show. Clones share their geometry and images.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(crate) inner: lustra_scene::Scene,
    pub(crate) selection: Selection,
    diagnostics: Vec<Diagnostic>,
    pub(crate) files: Vec<PathBuf>,
    /// A hash of the content of those.
    pub(crate) digest: u64,
    pub(crate) account: Option<Arc<lustra_formats::Report>>,
    pub(crate) limits: Limits,
    /// The nodes of each model that was added whole, its root last.
    pub(crate) added: Vec<Range<usize>>,
    pub(crate) normalized: Option<Normalized>,
    /// Kept until the next edit, so that renderers know an unchanged scene by its address.
    staged: OnceLock<Result<Staged, Error>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Staged {
    /// Its boxes allow for what custom shaders may move.
    pub stage: Arc<Stage>,
    /// The box around the geometry itself.
    pub bounds: Bounds,
    /// Made when a camera first stands within the stage.
    pub clusters: OnceLock<Clusters>,
    pub picker: OnceLock<Arc<lustra_cpu::Picker>>,
    clay: OnceLock<Arc<Stage>>,
    pub shells: Arc<Shells>,
}

impl Staged {
    pub fn in_clay(&self) -> &Arc<Stage> {
        self.clay.get_or_init(|| Arc::new(crate::clay::of(&self.stage)))
    }
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn loaded(loaded: Loaded, limits: Limits) -> Self {
        Self {
            inner: loaded.scene,
            diagnostics: loaded.diagnostics,
            files: loaded.inputs,
            digest: loaded.digest,
            account: Some(Arc::new(loaded.report)),
            limits,
            ..Self::default()
        }
    }

    /// What loading ignored, repaired or approximated.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The files that it was read from, with their links resolved.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The least and greatest corner of what is shown, in the file's own coordinates; `None` if that is nothing.
    pub fn bounds(&self) -> Result<Option<[[f64; 3]; 2]>, Error> {
        let Staged { stage, bounds, .. } = self.staged()?;
        Ok((!bounds.is_empty())
            .then(|| [bounds.min, bounds.max].map(|corner| (corner.as_dvec3() + stage.origin).into())))
    }

    /// The axis that its file calls up; +Y if the file does not say.
    pub fn up(&self) -> Axis {
        self.inner.up
    }

    /// The length of its unit, if its file states one.
    pub fn metres_per_unit(&self) -> Option<f64> {
        self.inner.metres_per_unit
    }

    /// Brings it to metres with +Y up, as two models must be before they are set side by side. One with no unit
    /// keeps its size.
    pub fn standardize(&mut self) {
        let (up, scale) = (self.up(), self.metres_per_unit().unwrap_or(1.0));
        self.edit().make_upright(up, scale);
    }

    pub(crate) fn staged(&self) -> Result<&Staged, Error> {
        let blame = |error| if self.account.is_some() { Error::stage_of_file(error) } else { Error::invalid(error) };
        let stage = || self.inner.stage(&self.selection).map(with_reach).map_err(blame);
        // Staging runs on the thread pool, whose threads must not wait here for each other.
        let made = self.staged.get().is_none().then(stage);
        self.staged.get_or_init(|| made.unwrap_or_else(stage)).as_ref().map_err(Clone::clone)
    }

    pub(crate) fn edit(&mut self) -> &mut lustra_scene::Scene {
        self.staged.take();
        &mut self.inner
    }

    pub(crate) fn select(&mut self) -> &mut Selection {
        self.staged.take();
        &mut self.selection
    }
}

/// Choosing what to show. Each choice is a name or, failing that, a number from 0.
impl Scene {
    /// Shows another of a glTF file's scenes.
    pub fn select_scene(&mut self, name: &str) -> Result<(), Error> {
        self.select().scene =
            Some(find_named("scene", name, self.inner.scenes.iter().map(|scene| scene.name.as_str()))?);
        Ok(())
    }

    /// Shows a material variant, or with `None` the default materials.
    pub fn select_variant(&mut self, name: Option<&str>) -> Result<(), Error> {
        self.select().variant =
            name.map(|name| find_named("variant", name, self.inner.variants.iter().map(String::as_str))).transpose()?;
        Ok(())
    }

    /// Poses the scene as `animation` has it at `seconds`; past its end an animation holds its last pose.
    pub fn pose(&mut self, animation: &str, seconds: f32) -> Result<(), Error> {
        require(seconds.is_finite(), "the time must be finite")?;
        let animation = Some(find_named(
            "animation",
            animation,
            self.inner.animations.iter().map(|animation| animation.name.as_str()),
        )?);
        *self.select() = Selection { animation, time: Some(seconds), ..self.selection };
        Ok(())
    }

    /// Goes back to the rest pose.
    pub fn rest_pose(&mut self) {
        *self.select() = Selection { animation: None, time: None, ..self.selection };
    }

    /// The moment that it is posed at, unless it is at rest.
    pub fn time(&self) -> Option<f32> {
        self.selection.time
    }

    /// The variant that it shows, unless it has its default materials.
    pub fn variant(&self) -> Option<&str> {
        self.selection.variant.map(|index| self.inner.variants[index].as_str())
    }

    /// The names of the material variants.
    pub fn variants(&self) -> &[String] {
        &self.inner.variants
    }

    /// The length in seconds of the animation that it is posed by, or else of its first.
    pub(crate) fn animation_length(&self) -> Option<f32> {
        self.inner.animations.get(self.selection.animation.unwrap_or(0)).map(|animation| animation.duration())
    }

    /// With the variant of this number and at this time of that animation, where they are given.
    pub(crate) fn showing(&self, variant: Option<usize>, time: Option<f32>) -> Cow<'_, Self> {
        let mut shown = Cow::Borrowed(self);
        if variant.is_some() || time.is_some() {
            let selection = shown.to_mut().select();
            (selection.variant, selection.time) = (variant.or(selection.variant), time.or(selection.time));
        }
        shown
    }

    /// Each animation's name, which may be empty, and its length in seconds.
    pub fn animations(&self) -> impl Iterator<Item = (&str, f32)> {
        self.inner.animations.iter().map(|animation| (animation.name.as_str(), animation.duration()))
    }
}

/// Building and editing. An id from another scene gives an error, or names something else.
impl Scene {
    /// Every material.
    pub fn materials(&self) -> impl Iterator<Item = (MaterialId, Material)> {
        self.inner.materials.iter().enumerate().map(|(index, material)| (MaterialId(index), Material(material.clone())))
    }

    /// The material with this id.
    pub fn material(&self, id: MaterialId) -> Option<Material> {
        self.inner.materials.get(id.0).cloned().map(Material)
    }

    /// The first material called `name`.
    pub fn find_material(&self, name: &str) -> Option<(MaterialId, Material)> {
        self.materials().find(|(_, material)| material.name() == name)
    }

    /// Adds a material.
    pub fn add_material(&mut self, material: Material) -> MaterialId {
        MaterialId(push(&mut self.edit().materials, material.0))
    }

    /// Replaces a material wherever it is used. A renderer uploads that one alone.
    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<(), Error> {
        *entry(&mut self.edit().materials, id.0, "material")? = material.0;
        Ok(())
    }

    /// Adds a mesh with its material. It shows once a node holds it.
    pub fn add_mesh(&mut self, mesh: Mesh, material: MaterialId) -> Result<MeshId, Error> {
        entry(&mut self.inner.materials, material.0, "material")?;
        let primitives = vec![Primitive::new(Arc::new(mesh.0), material.0)];
        Ok(MeshId(push(&mut self.edit().meshes, lustra_scene::Mesh { primitives, ..Default::default() })))
    }

    /// Adds a node. One with no parent shows in each of a file's scenes.
    pub fn add_node(&mut self, node: Node) -> Result<NodeId, Error> {
        node.mesh.map(|mesh| entry(&mut self.inner.meshes, mesh.0, "mesh")).transpose()?;
        node.parent.map(|parent| entry(&mut self.inner.nodes, parent.0, "node")).transpose()?;
        let transform = self.placement(node.transform, node.parent.is_none())?;
        let instances = node.instances.as_deref().map(checked_instances).transpose()?;
        let light = node.light.map(crate::Light::checked).transpose()?;

        let scene = self.edit();
        let light = light.map(|light| push(&mut scene.lights, light));
        let added = lustra_scene::Node {
            name: node.name,
            transform,
            mesh: node.mesh.map(|mesh| mesh.0),
            light,
            instances,
            ..Default::default()
        };
        let index = push(&mut scene.nodes, added);
        match node.parent {
            Some(parent) => scene.nodes[parent.0].children.push(index),
            None => scene.scenes.iter_mut().for_each(|sub_scene| sub_scene.roots.push(index)),
        }
        Ok(NodeId(index))
    }

    /// Adds what `model` shows, as one object under a new node. Each of the two is first [standardised](Self::standardize).
    /// They share their geometry and images. A model that is posed keeps that pose; otherwise its first animation joins
    /// this scene's first.
    pub fn add_scene(&mut self, model: &Self, name: &str, transform: Matrix) -> Result<NodeId, Error> {
        affine(transform).map(drop)?;
        self.standardize();
        let (first, transform) = (self.inner.nodes.len(), self.placement(transform, true)?);
        let (materials, scene) = (self.inner.materials.len(), self.edit());
        let root = scene.append(&model.inner, &model.selection).map_err(Error::invalid)?;
        (scene.nodes[root].name, scene.nodes[root].transform) = (name.to_owned(), transform);
        scene.scenes.iter_mut().for_each(|sub_scene| sub_scene.roots.push(root));
        self.added.push(first..root + 1);
        self.diagnostics.extend(model.diagnostics.iter().map(|it| it.clone().with_materials_from(materials)));
        self.files.extend(model.files.iter().filter(|file| !self.files.contains(file)).cloned().collect::<Vec<_>>());
        self.digest = self.digest.rotate_left(1) ^ model.digest;
        Ok(NodeId(root))
    }

    /// The first node called `name`.
    pub fn find_node(&self, name: &str) -> Option<NodeId> {
        self.inner.nodes.iter().position(|node| node.name == name).map(NodeId)
    }

    /// Sets the affine map from a node's space to its parent's.
    pub fn set_transform(&mut self, node: NodeId, transform: Matrix) -> Result<(), Error> {
        let is_root = self.inner.origin != glam::DVec3::ZERO && self.inner.parentless_nodes().contains(&node.0);
        entry(&mut self.edit().nodes, node.0, "node")?.transform = self.placement(transform, is_root)?;
        Ok(())
    }

    /// Replaces a node's instances.
    pub fn set_instances(&mut self, node: NodeId, instances: &[Instance]) -> Result<(), Error> {
        entry(&mut self.edit().nodes, node.0, "node")?.instances = Some(checked_instances(instances)?);
        Ok(())
    }

    /// Shows or hides a node and all below it.
    pub fn set_visible(&mut self, node: NodeId, visible: bool) -> Result<(), Error> {
        entry(&mut self.edit().nodes, node.0, "node")?.visible = visible;
        Ok(())
    }

    /// Callers place roots in the file's own coordinates, from which loading may have taken an origin.
    fn placement(&self, transform: Matrix, is_root: bool) -> Result<Transform, Error> {
        let mut matrix = affine(transform)?.as_daffine3();
        if is_root {
            matrix.translation -= self.inner.origin;
        }
        Ok(Transform::Matrix(matrix))
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

fn entry<'a, T>(list: &'a mut [T], index: usize, what: &str) -> Result<&'a mut T, Error> {
    list.get_mut(index).ok_or_else(|| Error::invalid(format!("this {what} belongs to another scene")))
}

fn checked_instances(instances: &[Instance]) -> Result<Vec<lustra_scene::Instance>, Error> {
    instances.iter().map(Instance::checked).collect()
}

fn with_reach(mut stage: Stage) -> Staged {
    let bounds = stage.bounds;
    for batch in &mut stage.batches {
        let reach = batch
            .material
            .custom
            .as_ref()
            .map_or(0.0, |custom| custom.reach.unwrap_or(batch.bounds.size().max_element()));
        if reach > 0.0 {
            batch.bounds =
                Bounds { min: batch.bounds.min - Vec3::splat(reach), max: batch.bounds.max + Vec3::splat(reach) };
            stage.bounds = batch
                .instances
                .iter()
                .fold(stage.bounds, |all, instance| all.union(batch.bounds.transformed(&instance.world_from_mesh)));
        }
    }
    Staged {
        stage: Arc::new(stage),
        bounds,
        clusters: OnceLock::new(),
        picker: OnceLock::new(),
        clay: OnceLock::new(),
        shells: Arc::default(),
    }
}
