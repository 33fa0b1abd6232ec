//! Keywords, which the command's own parser reads.

use std::ffi::OsString;
use std::sync::Arc;

use lustra_cli::keywords::{self, Keyword, Pictures};
use pyo3::prelude::*;

use crate::errors::Raise;
use crate::work;

#[derive(FromPyObject)]
pub enum Value {
    Switch(bool),
    Text(OsString),
}

pub type Given = Vec<(String, Value)>;

pub fn keywords_of(given: Given) -> Vec<Keyword> {
    let value = |value| match value {
        Value::Switch(is_on) => keywords::Value::Switch(is_on),
        Value::Text(text) => keywords::Value::Text(text),
    };
    given.into_iter().map(|(name, own)| (name, value(own))).collect()
}

#[pyclass(frozen)]
pub struct Flags(pub Arc<Pictures>);

#[pymethods]
impl Flags {
    #[new]
    fn new(py: Python, flags: Given) -> PyResult<Self> {
        work::run(py, || keywords::pictures(&keywords_of(flags)).raise()).map(|it| Self(it.into()))
    }

    fn size(&self) -> (u32, u32) {
        self.0.settings.get_size().into()
    }

    fn to_toml(&self) -> PyResult<String> {
        self.0.settings.to_toml().raise()
    }
}

#[pyfunction]
pub fn command_words(subcommand: &str, flags: Given) -> PyResult<Vec<OsString>> {
    keywords::command_words(subcommand, &keywords_of(flags)).raise()
}

#[pyfunction]
pub fn render_flags(words: Vec<OsString>) -> PyResult<Vec<(String, Vec<OsString>)>> {
    keywords::render_keywords(&words).raise()
}
