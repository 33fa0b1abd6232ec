//! What a model holds, and what became of each property that its author wrote.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use lustra_scene::{Lens, Stage, Topology};

use crate::{Axis, Diagnostic, Error, MtlDialect, Outcome, Part, Scene};

/// An account of a [`Scene`], as `lustra inspect` prints it.
///
/// Counts and bounds are of what the scene shows now. Materials, textures and diagnostics are as they were
/// loaded, so later edits do not appear in them, and a scene built in code has none.
///
/// ```no_run
/// use lustra::{Outcome, Scene};
///
/// for material in Scene::load("chair.obj")?.report()?.materials() {
///     for property in material.properties().iter().filter(|it| it.outcome() != Outcome::Honoured) {
///         println!("{}: {} {}", material.name(), property.name(), property.became());
///     }
/// }
/// # Ok::<(), lustra::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report {
    format: Option<&'static str>,
    generator: Option<String>,
    mtl_dialect: Option<MtlDialect>,
    up: Axis,
    metres_per_unit: Option<f64>,
    variant_sets: BTreeMap<String, Vec<String>>,
    triangles: u64,
    lines: u64,
    points: u64,
    vertices: u64,
    lights: u64,
    bounds: Option<[[f64; 3]; 2]>,
    parts: Vec<Part>,
    materials: Vec<MaterialReport>,
    textures: Vec<TextureReport>,
    cameras: Vec<CameraReport>,
    animations: Vec<AnimationReport>,
    scenes: Vec<String>,
    variants: Vec<String>,
    diagnostics: Vec<Diagnostic>,
}

impl Scene {
    /// What the scene holds, and what became of each material property of its file.
    pub fn report(&self) -> Result<Report, Error> {
        let (stage, scene, loaded) = (&self.staged()?.stage, &self.inner, self.account.as_deref());
        let mut seen = HashSet::new();
        let distinct = stage.batches.iter().filter(|batch| seen.insert(Arc::as_ptr(&batch.geometry)));
        let material = |material: &lustra_formats::MaterialReport| MaterialReport {
            name: material.name.clone(),
            properties: material.properties.iter().cloned().map(PropertyReport).collect(),
        };
        let animation = |(name, seconds): (&str, f32)| AnimationReport { name: name.to_owned(), seconds };
        Ok(Report {
            format: loaded.map(|loaded| loaded.format),
            generator: loaded.and_then(|loaded| loaded.generator.clone()),
            mtl_dialect: loaded.and_then(|loaded| loaded.mtl_dialect),
            up: self.up(),
            metres_per_unit: self.metres_per_unit(),
            variant_sets: loaded.map(|loaded| loaded.variant_sets.clone()).unwrap_or_default(),
            triangles: stage.triangle_count(),
            lines: drawn(stage, Topology::Lines),
            points: drawn(stage, Topology::Points),
            vertices: distinct.map(|batch| batch.geometry.positions.len() as u64).sum(),
            lights: stage.lights.len() as u64,
            bounds: self.bounds()?,
            parts: self.parts(),
            materials: loaded.iter().flat_map(|loaded| &loaded.materials).map(material).collect(),
            textures: loaded.iter().flat_map(|loaded| &loaded.textures).cloned().map(TextureReport).collect(),
            cameras: scene.cameras.iter().cloned().map(CameraReport).collect(),
            animations: self.animations().map(animation).collect(),
            scenes: scene.scenes.iter().map(|sub_scene| sub_scene.name.clone()).collect(),
            variants: scene.variants.clone(),
            diagnostics: self.diagnostics().to_vec(),
        })
    }
}

fn drawn(stage: &Stage, topology: Topology) -> u64 {
    let batches = stage.batches.iter().filter(|batch| batch.geometry.topology == topology);
    batches.map(|batch| (batch.geometry.indices.len() / topology.corners()) as u64 * batch.instances.len() as u64).sum()
}

impl Report {
    /// The [name](crate::ModelFormat::name) of its format; `None` for a scene built in code.
    pub fn format(&self) -> Option<&str> {
        self.format
    }

    /// The program that wrote the file, if the file says.
    pub fn generator(&self) -> Option<&str> {
        self.generator.as_deref()
    }

    /// How the numbers in its first MTL file were read.
    pub fn mtl_dialect(&self) -> Option<MtlDialect> {
        self.mtl_dialect
    }

    /// The axis that the file calls up.
    pub fn up(&self) -> Axis {
        self.up
    }

    /// The length of the file's unit, if it states one.
    pub fn metres_per_unit(&self) -> Option<f64> {
        self.metres_per_unit
    }

    /// Each of a USD file's variant sets, with the names of its variants.
    pub fn variant_sets(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.variant_sets.iter().map(|(set, names)| (set.as_str(), names.as_slice()))
    }

    /// The triangles that are drawn, counting every instance. A face of n corners counts n − 2.
    pub fn triangles(&self) -> u64 {
        self.triangles
    }

    /// The line segments that are drawn, counting every instance.
    pub fn lines(&self) -> u64 {
        self.lines
    }

    /// The points that are drawn, counting every instance.
    pub fn points(&self) -> u64 {
        self.points
    }

    /// The vertices that a renderer stores. Instances share theirs, and a seam or a crease splits them.
    pub fn vertices(&self) -> u64 {
        self.vertices
    }

    /// The lights that shine.
    pub fn lights(&self) -> u64 {
        self.lights
    }

    /// The least and greatest corner of what is drawn, in the file's own coordinates; `None` if that is nothing.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        self.bounds
    }

    /// As [`Scene::parts`] gives them.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The materials, in the order of [`Scene::materials`].
    pub fn materials(&self) -> &[MaterialReport] {
        &self.materials
    }

    /// The images that were decoded, each once.
    pub fn textures(&self) -> &[TextureReport] {
        &self.textures
    }

    /// The file's cameras, in the order that numbers them.
    pub fn cameras(&self) -> &[CameraReport] {
        &self.cameras
    }

    /// The animations, in the order that numbers them.
    pub fn animations(&self) -> &[AnimationReport] {
        &self.animations
    }

    /// The names of the file's scenes, which may be empty, in the order that numbers them.
    pub fn scenes(&self) -> &[String] {
        &self.scenes
    }

    /// The names of the material variants, in the order that numbers them.
    pub fn variants(&self) -> &[String] {
        &self.variants
    }

    /// Warnings, then notes.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

/// One material of a [`Report`].
#[derive(Clone, Debug)]
pub struct MaterialReport {
    name: String,
    properties: Vec<PropertyReport>,
}

impl MaterialReport {
    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Everything that the file says of it.
    pub fn properties(&self) -> &[PropertyReport] {
        &self.properties
    }
}

/// One material property of a [`Report`].
#[derive(Clone, Debug)]
pub struct PropertyReport(lustra_formats::PropertyReport);

impl PropertyReport {
    /// An MTL keyword or a shader's input as written, or a path such as `KHR_materials_ior.ior`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its value as text, shortened if it is very long.
    pub fn value(&self) -> &str {
        &self.0.value
    }

    /// What it set, or why it set nothing. The wording may change between versions.
    pub fn became(&self) -> &str {
        &self.0.became
    }

    /// How faithfully it is drawn.
    pub fn outcome(&self) -> Outcome {
        self.0.outcome
    }
}

/// One image of a [`Report`].
#[derive(Clone, Debug)]
pub struct TextureReport(lustra_formats::TextureReport);

impl TextureReport {
    /// Its path from the model's folder, or its label if it is embedded.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its encoding as found from its content, such as `png` or `ktx2`.
    pub fn format(&self) -> &str {
        &self.0.format
    }

    /// In pixels.
    pub fn width(&self) -> u32 {
        self.0.width
    }

    /// In pixels.
    pub fn height(&self) -> u32 {
        self.0.height
    }

    /// Of its file.
    pub fn bytes(&self) -> u64 {
        self.0.bytes
    }
}

/// One camera of a [`Report`].
#[derive(Clone, Debug)]
pub struct CameraReport(lustra_scene::Camera);

impl CameraReport {
    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its vertical field of view in degrees; `None` if it is orthographic.
    pub fn fov_degrees(&self) -> Option<f32> {
        match self.0.lens {
            Lens::Perspective { fov_y } => Some(fov_y.to_degrees()),
            Lens::Orthographic { .. } => None,
        }
    }
}

/// One animation of a [`Report`].
#[derive(Clone, Debug)]
pub struct AnimationReport {
    name: String,
    seconds: f32,
}

impl AnimationReport {
    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The time of its last key.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }
}
