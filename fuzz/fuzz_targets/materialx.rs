//! A MaterialX document, which a USD layer refers to.

#![no_main]

#[path = "../../crates/lustra-formats/tests/formats/promises.rs"]
mod promises;

libfuzzer_sys::fuzz_target!(|document: &[u8]| {
    promises::check("model.usda", promises::STAGE_WITH_DOCUMENT, document);
});
