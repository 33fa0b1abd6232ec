//! One file to load. `loading.js` reads the bytes, and tries again when side files have arrived.

use std::path::Path;

use lustra::{Error, Loader, Scene, Settings};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::files::{FileKind, is_url, name_of, side_file};
use crate::opening::{LoadFailure, LoadRequest, LoadResult, Loaded};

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
    pub(super) result: LoadResult,
    /// Whether the format is one for the module of importers.
    #[wasm_bindgen(readonly, js_name = needsImporters)]
    pub needs_importers: bool,
}

impl Outcome {
    fn of(result: Result<Loaded, Error>) -> Self {
        let diagnostic = result.as_ref().err().and_then(Error::diagnostic);
        let needs_importers = diagnostic.is_some_and(|it| it.code() == "format-left-out");
        Self { result: result.map_err(LoadFailure::from), needs_importers }
    }

    fn of_model(scene: Result<Scene, Error>) -> Self {
        Self::of(scene.map(|scene| Loaded::Model(scene.into())))
    }
}

#[wasm_bindgen]
impl Outcome {
    /// Whether it failed for want of a side file.
    #[wasm_bindgen(getter, js_name = lacksFile)]
    pub fn lacks_file(&self) -> bool {
        self.result.as_ref().is_err_and(|failure| failure.lacks_file)
    }

    pub fn failure(message: String) -> Self {
        Self { result: Err(message.into()), needs_importers: false }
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

    /// `src`, `environment` or `settings`.
    #[wasm_bindgen(getter)]
    pub fn kind(&self) -> String {
        self.0.kind.attribute().to_owned()
    }

    /// The dropped files that it may name.
    #[wasm_bindgen(js_name = sideFiles)]
    pub fn side_files(&self) -> Vec<String> {
        self.0.side_files.iter().map(|path| path.to_string_lossy().into_owned()).collect()
    }

    /// The dropped file that it means by `reference`.
    pub fn locate(&self, reference: &str) -> Option<String> {
        let model = if is_url(&self.0.path) { Path::new("") } else { &self.0.path };
        side_file(&self.0.side_files, model, reference).map(|path| path.to_string_lossy().into_owned())
    }

    pub fn load(&self, bytes: &[u8]) -> Outcome {
        match self.0.kind {
            FileKind::Environment => {
                Outcome::of(Loader::new().load_environment_bytes(&self.name(), bytes).map(Loaded::Environment))
            }
            FileKind::Settings => match Settings::from_bytes(bytes) {
                Ok(settings) => Outcome::of(Ok(Loaded::Settings(settings.into()))),
                Err(error) => Outcome::failure(format!("{}: {error}", self.name())),
            },
            _ => Outcome::of_model(Loader::new().fallback(arrived).load_bytes(&self.name(), bytes, &[])),
        }
    }

    /// Takes what the module of importers made of the file.
    #[wasm_bindgen(js_name = loadTranscoded)]
    pub fn load_transcoded(&self, bytes: &[u8]) -> Outcome {
        Outcome::of_model(Loader::new().load_transcoded(&self.name(), bytes))
    }
}
