//! Finding and reading models.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use lustra::batch::Models;
use lustra::{ModelFormat, Policy};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::Raise;
use crate::flags::{Given, keywords_of};
use crate::scene::Scene;
use crate::work;

#[pyclass(frozen)]
pub struct Loader(lustra::Loader, Policy);

/// With the warnings that `policy` has heard.
fn judged(scene: Result<lustra::Scene, lustra::Error>, name: &Path, policy: &Policy) -> PyResult<(Scene, Vec<String>)> {
    let scene = scene.raise()?;
    let warnings: Vec<_> = scene.diagnostics().iter().filter_map(|it| policy.message(name, it)).collect();
    if policy.judge(scene.diagnostics()).is_err() {
        return Err(crate::errors::Error::new_err((warnings.join("\n"), "strict-warning")));
    }
    scene.bounds().raise()?;
    Ok((Scene(scene.into()), warnings))
}

#[pymethods]
impl Loader {
    #[new]
    fn new(flags: Given, separate_objects: bool) -> PyResult<Self> {
        let (loader, policy) = lustra_cli::keywords::loader(&keywords_of(flags)).raise()?;
        Ok(Self(loader.separate_objects(separate_objects), policy))
    }

    fn load(&self, py: Python, path: PathBuf) -> PyResult<(Scene, Vec<String>)> {
        let (loader, policy) = (self.0.clone(), self.1.clone());
        work::run(py, move || judged(loader.load(&path), &path, &policy))
    }

    fn load_bytes(
        &self,
        py: Python,
        name: String,
        data: PyBackedBytes,
        files: Vec<(String, PyBackedBytes)>,
        fetch: Option<Py<PyAny>>,
    ) -> PyResult<(Scene, Vec<String>)> {
        let asking = |loader: lustra::Loader, fetch: Py<PyAny>| {
            let answer = move |py: Python, path: &str| fetch.call1(py, (path,)).ok()?.extract::<PyBackedBytes>(py).ok();
            loader.fallback(move |path| Python::try_attach(|py| answer(py, path).map(|bytes| bytes.to_vec()))?)
        };
        let (loader, policy) = (fetch.into_iter().fold(self.0.clone(), asking), self.1.clone());
        work::run(py, move || {
            let files: Vec<_> = files.iter().map(|(path, bytes)| (path.as_str(), &**bytes)).collect();
            judged(loader.load_bytes(&name, &data, &files), name.as_ref(), &policy)
        })
    }
}

/// With the errors of the search.
#[pyfunction]
pub fn find_models(py: Python, folder: PathBuf) -> PyResult<(Vec<OsString>, Vec<String>)> {
    work::run(py, || {
        let models = Models::find([folder]);
        Ok((models.paths().map(Into::into).collect(), models.errors().iter().map(ToString::to_string).collect()))
    })
}

#[pyfunction]
pub fn listed_lines(list: &[u8]) -> Vec<OsString> {
    Models::listed_in(list).into_iter().map(Into::into).collect()
}

#[pyfunction]
pub fn model_extensions() -> Vec<&'static str> {
    ModelFormat::all().iter().flat_map(ModelFormat::extensions).copied().collect()
}
