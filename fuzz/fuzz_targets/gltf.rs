//! glTF and GLB, through to a posed stage.

#![no_main]

#[path = "../../crates/lustra-formats/tests/formats/promises.rs"]
mod promises;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    promises::check("everything.gltf", file, &[]);
});
