//! The importers that the browser viewer leaves out, as a WebAssembly module of their own. Build it apart from the
//! viewer: in one command, Cargo would give both the same features.

#![cfg(target_arch = "wasm32")]

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(js_namespace = lustraHost)]
extern "C" {
    #[wasm_bindgen(js_name = sideFile)]
    fn side_file(reference: &str) -> Option<Vec<u8>>;
}

/// Reads a model into bytes that the viewer can load.
#[wasm_bindgen]
pub fn transcode(name: &str, bytes: &[u8]) -> Result<Vec<u8>, String> {
    lustra::Loader::new().fallback(side_file).transcode(name, bytes, &[]).map_err(|error| error.to_string())
}
