//! NumPy arrays in and out.

use bytemuck::Pod;
use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub type Input<'py, T> = PyReadonlyArrayDyn<'py, T>;

/// The numbers of a contiguous array, in groups.
pub fn items<T: Element + Pod, G: Pod>(array: &Input<T>) -> PyResult<Vec<G>> {
    let groups = bytemuck::try_cast_slice(array.as_slice()?);
    Ok(groups.map_err(|_| PyValueError::new_err("the array has another shape than is due"))?.to_vec())
}

/// The width and the height of an image, and its pixels.
pub fn image<T: Element + Pod, G: Pod>(array: &Input<T>) -> PyResult<(u32, u32, Vec<G>)> {
    let side = |axis: usize| array.shape().get(axis).and_then(|&side| u32::try_from(side).ok()).unwrap_or(0);
    Ok((side(1), side(0), items(array)?))
}

type Finish = dyn FnOnce(Python) -> PyResult<Py<PyAny>> + Send;

/// Numbers that become an array once the GIL is held, with no copy.
pub struct Output(Box<Finish>);

impl Output {
    pub fn new<T: Element + Send + 'static>(numbers: Vec<T>, shape: &[usize]) -> Self {
        let shape = shape.to_vec();
        Self(Box::new(move |py| Ok(PyArray1::from_vec(py, numbers).reshape(shape)?.into_any().unbind())))
    }

    pub fn column<T: Element + Clone + Send + 'static>(numbers: &[T]) -> Self {
        Self::new(numbers.to_vec(), &[numbers.len()])
    }

    pub fn rows<T: Element + Clone + Send + 'static, const N: usize>(rows: &[[T; N]]) -> Self {
        Self::new(rows.as_flattened().to_vec(), &[rows.len(), N])
    }

    pub fn finish(self, py: Python) -> PyResult<Py<PyAny>> {
        self.0(py)
    }
}
