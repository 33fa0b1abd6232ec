//! Small models written in place, and ways to look at what they became.

use base64::Engine;
use glam::Vec3;
use lustra_formats::{LoadError, LoadOptions, Loaded, MemoryResolver, load};
use lustra_scene::{Geometry, Selection, Severity, Stage};
use serde_json::{Value, json};

pub const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n";

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn try_load(name: &str, model: impl AsRef<[u8]>, files: &[(&str, &[u8])]) -> Result<Loaded, LoadError> {
    load(name, model.as_ref(), &MemoryResolver::from_iter(files.iter().copied()), &LoadOptions::default())
}

pub fn obj(text: impl AsRef<[u8]>) -> Loaded {
    try_load("model.obj", text, &[]).unwrap()
}

/// The codes of the warnings.
pub fn warnings(loaded: &Loaded) -> Vec<&'static str> {
    loaded.diagnostics.iter().filter(|entry| entry.severity() == Severity::Warning).map(|entry| entry.code()).collect()
}

#[track_caller]
pub fn assert_warns(loaded: &Loaded, code: &str, mention: &str) {
    let is_due = |entry: &lustra_scene::Diagnostic| entry.code() == code && entry.to_string().contains(mention);
    assert!(loaded.diagnostics.iter().any(is_due), "no {code} mentions {mention:?}: {:#?}", loaded.diagnostics);
}

#[track_caller]
pub fn assert_fails(result: Result<Loaded, LoadError>, code: &str, mention: &str) {
    let error = result.expect_err("it loaded");
    assert!(error.diagnostic().code() == code && error.to_string().contains(mention), "{error:?}");
}

#[track_caller]
pub fn assert_near(seen: impl Into<Vec3>, due: impl Into<Vec3>) {
    let (seen, due) = (seen.into(), due.into());
    assert!(seen.abs_diff_eq(due, 1e-4), "{seen} is not {due}");
}

#[track_caller]
pub fn assert_close(seen: f32, due: f32) {
    assert!((seen - due).abs() < 1e-4, "{seen} is not {due}");
}

pub fn geometry(loaded: &Loaded) -> &Geometry {
    &loaded.scene.meshes[0].primitives[0].geometry
}

pub fn stage_at(loaded: &Loaded, time: Option<f32>) -> Stage {
    loaded.scene.stage(&Selection { time, ..Selection::default() }).unwrap()
}

/// One value for each corner.
pub fn by_corner<T: Copy>(geometry: &Geometry, values: &[T]) -> Vec<T> {
    geometry.indices.iter().filter_map(|&index| values.get(index as usize).copied()).collect()
}

/// A glTF file in the making. It starts as one triangle on one node.
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "accessors": [], "bufferViews": [],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.floats("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
        gltf
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, kind: &str, component: u32, numbers: &[T]) -> usize {
        let width = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)]
            .iter()
            .find(|k| k.0 == kind)
            .unwrap()
            .1;
        let view = self.view(bytemuck::cast_slice(numbers));
        self.push(
            "accessors",
            json!({"bufferView": view, "type": kind, "componentType": component, "count": numbers.len() / width}),
        )
    }

    pub fn floats(&mut self, kind: &str, numbers: &[f32]) -> usize {
        self.accessor(kind, 5126, numbers)
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn text(&self) -> String {
        let uri =
            format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&self.buffer));
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": uri}]);
        json.to_string()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let total = word(28 + text.len() + self.buffer.len());
        [
            b"glTF",
            &word(2)[..],
            &total,
            &word(text.len()),
            b"JSON",
            &text,
            &word(self.buffer.len()),
            b"BIN\0",
            &self.buffer,
        ]
        .concat()
    }

    pub fn try_load(&self) -> Result<Loaded, LoadError> {
        load("model.gltf", self.text().as_bytes(), &crate::promises::side_files(&[]), &LoadOptions::default())
    }

    pub fn load(&self) -> Loaded {
        self.try_load().unwrap()
    }
}

/// A fixture, with the images that the fixtures name.
pub fn load_fixture(name: &str) -> Loaded {
    load(name, &fixture(name), &crate::promises::side_files(&[]), &LoadOptions::default()).unwrap()
}

pub fn material<'a>(loaded: &'a Loaded, name: &str) -> &'a lustra_scene::Material {
    loaded.scene.materials.iter().find(|material| material.name == name).unwrap_or_else(|| panic!("no {name}"))
}

/// What is drawn with the material `name`.
pub fn batch_of<'a>(stage: &'a Stage, name: &str) -> &'a lustra_scene::Batch {
    stage.batches.iter().find(|batch| batch.material.name == name).unwrap_or_else(|| panic!("no {name}"))
}

#[track_caller]
pub fn assert_fills(loaded: &Loaded, time: Option<f32>, min: [f32; 3], max: [f32; 3]) {
    let stage = stage_at(loaded, time);
    assert_near(stage.bounds.min + stage.origin.as_vec3(), min);
    assert_near(stage.bounds.max + stage.origin.as_vec3(), max);
}

/// IEC 61966-2-1, above its linear part.
pub fn linear(encoded: f32) -> f32 {
    ((encoded + 0.055) / 1.055).powf(2.4)
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut archive, bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
