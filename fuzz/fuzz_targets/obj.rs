//! OBJ and MTL. The input serves as both, since each reader passes over the other's statements.

#![no_main]

#[path = "../../crates/lustra-formats/tests/formats/promises.rs"]
mod promises;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    promises::check("everything.obj", text, text);
});
