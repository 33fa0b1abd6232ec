//! Errors as exceptions.

use lustra::ErrorKind;
use lustra_cli::keywords::Refusal;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

pyo3::import_exception!(lustra._errors, Error);

pub trait Raise<T> {
    fn raise(self) -> PyResult<T>;
}

fn exception(error: lustra::Error) -> PyErr {
    let code = match error.kind() {
        ErrorKind::InvalidArgument => return PyValueError::new_err(error.to_string()),
        ErrorKind::Input => "malformed",
        ErrorKind::Output => "output-failed",
        _ => "device-failed",
    };
    Error::new_err((error.to_string(), error.diagnostic().map_or(code, |it| it.code())))
}

impl<T> Raise<T> for Result<T, lustra::Error> {
    fn raise(self) -> PyResult<T> {
        self.map_err(exception)
    }
}

impl<T> Raise<T> for Result<T, Refusal> {
    fn raise(self) -> PyResult<T> {
        self.map_err(|refusal| match refusal {
            Refusal::Unknown(message) => PyTypeError::new_err(message),
            Refusal::Usage(message) => PyValueError::new_err(message),
            Refusal::Input(error) => exception(error),
        })
    }
}

/// PyO3's own exception for a panic passes by `except Exception`.
pub fn crashed(panic: Box<dyn std::any::Any + Send>) -> PyErr {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    Error::new_err((format!("Lustra stopped on a fault of its own: {}", cause.unwrap_or("unknown")), "crashed"))
}
