//! Scenes. An edit copies one that a picture in progress still reads.

use std::path::PathBuf;
use std::sync::Arc;

use lustra::{Error, Instance, Matrix, MeshId, Named, NodeId, Normalization, Policy};
use pyo3::prelude::*;

use crate::arrays::{Input, Output, items};
use crate::errors::Raise;
use crate::flags::Flags;
use crate::material::Material;
use crate::work;

#[pyclass]
pub struct Scene(pub Arc<lustra::Scene>);

#[pyclass(frozen)]
pub struct Mesh(MeshId);

#[pyclass(frozen)]
pub struct Node(NodeId);

#[pyclass(frozen)]
pub struct Shot(pub lustra::Shot);

/// The borrow ends before the GIL is let go, so that another thread may edit meanwhile.
fn read<T: Send + 'static>(
    scene: &Bound<Scene>,
    look: impl FnOnce(&lustra::Scene) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let own = scene.borrow().0.clone();
    work::run(scene.py(), move || look(&own).raise())
}

impl Scene {
    /// For edits that use no threads.
    fn edit<T>(&mut self, change: impl FnOnce(&mut lustra::Scene) -> Result<T, Error>) -> PyResult<T> {
        work::contained(|| change(Arc::make_mut(&mut self.0)).raise())
    }
}

fn finished(py: Python, outputs: [Output; 5]) -> PyResult<Vec<Py<PyAny>>> {
    outputs.into_iter().map(|output| output.finish(py)).collect()
}

#[pymethods]
impl Scene {
    #[new]
    fn new() -> Self {
        Self(Arc::default())
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    /// With the warnings of edits that change nothing.
    fn showing(this: &Bound<Self>, flags: &Flags) -> PyResult<(Self, Vec<String>)> {
        let pictures = flags.0.clone();
        read(this, move |scene| {
            let mut shown = scene.clone();
            pictures.choice.apply_for(&pictures.series, &mut shown)?;
            let idle = pictures.choice.idle_edits(&shown, true)?;
            Ok((Self(shown.into()), idle.iter().map(|it| format!("{it} [{}]", it.code())).collect()))
        })
    }

    fn shots(this: &Bound<Self>, flags: &Flags) -> PyResult<Vec<Shot>> {
        let pictures = flags.0.clone();
        read(this, move |scene| Ok(pictures.series.shots(scene, &pictures.settings)?.into_iter().map(Shot).collect()))
    }

    fn report(this: &Bound<Self>, name: PathBuf) -> PyResult<String> {
        read(this, move |scene| Ok(scene.report()?.to_json(&name, &Policy::new())))
    }

    fn bounds(this: &Bound<Self>) -> PyResult<Option<[[f64; 3]; 2]>> {
        read(this, lustra::Scene::bounds)
    }

    fn object_names(&self) -> Vec<String> {
        self.0.object_names()
    }

    fn object_id(&self, node: &Node) -> u32 {
        self.0.object_id(node.0).unwrap_or(0)
    }

    fn instances(this: &Bound<Self>) -> PyResult<String> {
        read(this, lustra::Scene::placements_to_json)
    }

    fn normalization(&self) -> Option<[[f64; 4]; 4]> {
        self.0.normalization()
    }

    fn normalize(this: &Bound<Self>, to: &str) -> PyResult<[[f64; 4]; 4]> {
        let to = Normalization::from_name(to).raise()?;
        let (scene, applied) = read(this, move |scene| {
            let mut own = scene.clone();
            own.normalize(to).map(|applied| (own, applied))
        })?;
        this.borrow_mut().0 = scene.into();
        Ok(applied)
    }

    fn add(&mut self, model: &Self, name: &str, transform: Matrix) -> PyResult<Node> {
        self.edit(|scene| scene.add_scene(&model.0, name, transform)).map(Node)
    }

    #[allow(clippy::too_many_arguments, reason = "one for each attribute of a mesh")]
    fn add_mesh(
        this: &Bound<Self>,
        positions: Input<f32>,
        indices: Option<Input<u32>>,
        normals: Option<Input<f32>>,
        uvs: Option<Input<f32>>,
        colors: Option<Input<f32>>,
        smooth: bool,
        material: &Material,
    ) -> PyResult<Mesh> {
        let are_lines =
            indices.as_ref().is_some_and(|it| numpy::PyUntypedArrayMethods::shape(&**it).last() == Some(&2));
        let (positions, indices) = (items(&positions)?, indices.as_ref().map(items).transpose()?);
        let (normals, uvs) = (normals.as_ref().map(items).transpose()?, uvs.as_ref().map(items).transpose()?);
        let colors = colors.as_ref().map(items).transpose()?;
        let mesh = move || {
            let is_smoothed = smooth && indices.is_some() && !are_lines;
            let mesh = match indices {
                Some(indices) if are_lines => lustra::Mesh::lines(positions, indices),
                Some(indices) => lustra::Mesh::triangles(positions, indices),
                None => lustra::Mesh::points(positions),
            };
            let mesh = normals.into_iter().try_fold(mesh?, lustra::Mesh::normals)?;
            let mesh = uvs.into_iter().try_fold(mesh, |mesh, uvs| mesh.uvs(0, uvs))?;
            let mesh = colors.into_iter().try_fold(mesh, lustra::Mesh::colors)?;
            Ok::<_, Error>(if is_smoothed { mesh.smooth_normals() } else { mesh })
        };
        let mesh = work::run(this.py(), || mesh().raise())?;
        this.borrow_mut().edit(|scene| {
            let material = scene.add_material(material.0.clone());
            scene.add_mesh(mesh, material).map(Mesh)
        })
    }

    fn add_node(
        &mut self,
        mesh: &Mesh,
        name: &str,
        transform: Matrix,
        instances: Option<Input<f32>>,
    ) -> PyResult<Node> {
        let instances = instances.as_ref().map(items::<f32, Matrix>).transpose()?;
        let instances = instances.map(|all| all.into_iter().map(Instance::new).collect());
        let node = lustra::Node::new().name(name).transform(transform).mesh(mesh.0);
        self.edit(|scene| scene.add_node(instances.into_iter().fold(node, lustra::Node::instances))).map(Node)
    }

    fn set_transform(&mut self, node: &Node, transform: Matrix) -> PyResult<()> {
        self.edit(|scene| scene.set_transform(node.0, transform))
    }

    fn set_visible(&mut self, node: &Node, visible: bool) -> PyResult<()> {
        self.edit(|scene| scene.set_visible(node.0, visible))
    }

    fn triangles(this: &Bound<Self>) -> PyResult<Vec<Py<PyAny>>> {
        let outputs = read(this, |scene| {
            let own = scene.triangles()?;
            let [objects, instances, materials] =
                [own.object_ids(), own.instance_ids(), own.material_ids()].map(Output::column);
            Ok([Output::rows(own.positions()), Output::rows(own.indices()), objects, instances, materials])
        })?;
        finished(this.py(), outputs)
    }

    fn sample_points(this: &Bound<Self>, count: usize, seed: u64) -> PyResult<Vec<Py<PyAny>>> {
        let outputs = read(this, move |scene| {
            let own = scene.sample_points(count, seed)?;
            let [normals, colors] = [own.normals(), own.base_colors()].map(Output::rows);
            let [objects, instances] = [own.object_ids(), own.instance_ids()].map(Output::column);
            Ok([Output::rows(own.positions()), normals, colors, objects, instances])
        })?;
        finished(this.py(), outputs)
    }
}
