//! One file to load. `loading.js` reads the bytes, and tries again when side files have arrived.

use std::path::Path;

use lustra::{Error, Loader, Scene};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::app::{LoadRequest, LoadResult};
use crate::files::{is_url, name_of, side_file};

#[wasm_bindgen(js_namespace = lustraHost)]
extern "C" {
    /// A side file, if it has been read by now.
    #[wasm_bindgen(js_name = sideFile)]
    fn arrived(reference: &str) -> Option<Vec<u8>>;
}

#[wasm_bindgen]
pub struct Job(pub(super) LoadRequest);

/// What came of trying a [`Job`].
#[wasm_bindgen]
pub struct Outcome {
    pub(super) result: Result<LoadResult, String>,
    /// Whether the format is one for the module of importers.
    #[wasm_bindgen(readonly, js_name = needsImporters)]
    pub needs_importers: bool,
}

impl Outcome {
    fn of(result: Result<LoadResult, Error>) -> Self {
        let diagnostic = result.as_ref().err().and_then(Error::diagnostic);
        let needs_importers = diagnostic.is_some_and(|it| it.code() == "format-left-out");
        Self { result: result.map_err(|error| error.to_string()), needs_importers }
    }

    fn of_model(scene: Result<Scene, Error>) -> Self {
        Self::of(scene.map(|scene| LoadResult::Model(scene.into())))
    }
}

#[wasm_bindgen]
impl Outcome {
    pub fn failure(message: String) -> Self {
        Self { result: Err(message), needs_importers: false }
    }
}

#[wasm_bindgen]
impl Job {
    /// A URL, or the path of a dropped file.
    #[wasm_bindgen(getter)]
    pub fn path(&self) -> String {
        self.0.path.to_string_lossy().into_owned()
    }

    #[wasm_bindgen(getter)]
    pub fn name(&self) -> String {
        name_of(&self.0.path)
    }

    /// The dropped files that it may name.
    #[wasm_bindgen(js_name = sideFiles)]
    pub fn side_files(&self) -> Vec<String> {
        let offered = self.0.side_files.iter().filter(|_| !self.0.is_environment);
        offered.map(|path| path.to_string_lossy().into_owned()).collect()
    }

    /// The dropped file that it means by `reference`.
    pub fn locate(&self, reference: &str) -> Option<String> {
        let model = if is_url(&self.0.path) { Path::new("") } else { &self.0.path };
        side_file(&self.0.side_files, model, reference).map(|path| path.to_string_lossy().into_owned())
    }

    pub fn load(&self, bytes: &[u8]) -> Outcome {
        match self.0.is_environment {
            true => Outcome::of(Loader::new().load_environment_bytes(&self.name(), bytes).map(LoadResult::Environment)),
            false => Outcome::of_model(Loader::new().fallback(arrived).load_bytes(&self.name(), bytes, &[])),
        }
    }

    /// Takes what the module of importers made of the file.
    #[wasm_bindgen(js_name = loadTranscoded)]
    pub fn load_transcoded(&self, bytes: &[u8]) -> Outcome {
        Outcome::of_model(Loader::new().load_transcoded(&self.name(), bytes))
    }
}
