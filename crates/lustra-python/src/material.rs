//! Materials, textures and environments.

use std::path::PathBuf;

use lustra::{Property, Slot};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::arrays::{Input, image};
use crate::errors::Raise;
use crate::work;

#[pyclass(frozen)]
pub struct Environment(pub lustra::Environment);

#[pymethods]
impl Environment {
    #[new]
    fn new(py: Python, radiance: Input<f32>) -> PyResult<Self> {
        let (width, height, texels) = image(&radiance)?;
        work::run(py, move || lustra::Environment::from_radiance(width, height, texels).map(Self).raise())
    }
}

#[pyclass(frozen)]
pub struct Texture(lustra::Texture);

#[pymethods]
impl Texture {
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        work::run(py, || lustra::Loader::new().load_texture(path).map(Self).raise())
    }

    #[staticmethod]
    fn of_bytes(texels: Input<u8>) -> PyResult<Self> {
        let (width, height, texels) = image(&texels)?;
        lustra::Texture::new(width, height, texels).map(Self).raise()
    }

    #[staticmethod]
    fn of_floats(py: Python, texels: Input<f32>) -> PyResult<Self> {
        let (width, height, texels): (_, _, Vec<_>) = image(&texels)?;
        work::run(py, move || lustra::Texture::from_linear(width, height, &texels).map(Self).raise())
    }
}

#[pyclass(frozen)]
pub struct Material(pub lustra::Material);

#[pymethods]
impl Material {
    #[new]
    fn new(
        py: Python,
        name: String,
        textures: Vec<(String, PyRef<Texture>)>,
        values: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let slot = |(name, texture): &(String, PyRef<Texture>)| {
            let names = || Slot::ALL.iter().map(|slot| slot.name()).collect::<Vec<_>>().join(", ");
            let unknown =
                || PyTypeError::new_err(format!("there is no {name}_texture; there are those of {}", names()));
            Ok((Slot::named(name).ok_or_else(unknown)?, texture.0.clone()))
        };
        let textures = textures.iter().map(slot).collect::<PyResult<Vec<_>>>()?;
        work::run(py, move || {
            let mut material = lustra::Material::new(&name);
            for (slot, texture) in textures {
                material = material.with_texture(slot, texture);
                if let Some(factor) = Property::named(slot.name()) {
                    material = material.with(factor, 1.0).raise()?;
                }
            }
            values.iter().try_fold(material, |it, (name, value)| it.with_text(name, value)).map(Self).raise()
        })
    }
}
