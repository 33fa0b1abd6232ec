//! STL, PLY, 3MF, COLLADA, USD and archives, by their content.

#![no_main]

#[path = "../../crates/lustra-formats/tests/formats/promises.rs"]
mod promises;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    promises::check("model.stl", file, b"");
});
