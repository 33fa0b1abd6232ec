//! The meshopt decoder, whose streams the glTF target would only reach through base64.

#![no_main]

#[path = "../../crates/lustra-formats/tests/formats/promises.rs"]
mod promises;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [kind, size, count, stream @ ..] = input else { return };
    let mode = ["ATTRIBUTES", "TRIANGLES", "INDICES"][usize::from(kind % 3)];
    let filter = ["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"][usize::from(kind / 3 % 5)];
    let (size, count, length) = (2 * usize::from(*size), 3 * usize::from(*count), stream.len());
    // The stream lies in the side file that is otherwise the material library.
    let model = format!(
        r#"{{"asset": {{"version": "2.0"}}, "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "mode": 0}}]}}],
        "accessors": [{{"bufferView": 0, "componentType": 5121, "type": "VEC3", "count": {}}}],
        "bufferViews": [{{"extensions": {{"KHR_meshopt_compression": {{"buffer": 0, "byteLength": {length},
            "byteStride": {size}, "count": {count}, "mode": "{mode}", "filter": "{filter}"}}}}}}],
        "buffers": [{{"uri": "everything.mtl", "byteLength": {length}}}]}}"#,
        (size * count / 3).min(300),
    );
    promises::check("meshopt.gltf", model.as_bytes(), stream);
});
