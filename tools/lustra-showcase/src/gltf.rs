//! Writing glTF.

use std::collections::BTreeSet;
use std::path::Path;

use glam::Vec3;
use serde_json::{Value, json};

use crate::shapes::Shape;

pub fn material(name: &str, [red, green, blue]: [f32; 3], metallic: f32, roughness: f32, layers: Value) -> Value {
    let extensions = layers
        .as_object()
        .into_iter()
        .flatten()
        .map(|(layer, fields)| (format!("KHR_materials_{layer}"), fields.clone()));
    json!({
        "name": name,
        "pbrMetallicRoughness": {"baseColorFactor": [red, green, blue, 1], "metallicFactor": metallic, "roughnessFactor": roughness},
        "extensions": extensions.collect::<serde_json::Map<_, _>>(),
    })
}

#[derive(Default)]
pub struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn add(&mut self, words: impl Iterator<Item = [u8; 4]>, mut accessor: Value) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(words.flatten());
        accessor["bufferView"] = self.views.len().into();
        self.views.push(json!({"buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start}));
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    fn add_vectors(&mut self, vectors: &[Vec3]) -> usize {
        let [min, max] =
            [Vec3::min, Vec3::max].map(|pick| vectors.iter().copied().reduce(pick).unwrap_or_default().to_array());
        let accessor = json!({"componentType": 5126, "type": "VEC3", "count": vectors.len(), "min": min, "max": max});
        self.add(vectors.iter().flat_map(Vec3::to_array).map(f32::to_le_bytes), accessor)
    }

    pub fn add_primitive(&mut self, shape: &Shape, normals: &[Vec3]) -> Value {
        let uvs = shape.uvs.iter().flat_map(|uv| [uv.x, 1.0 - uv.y]).map(f32::to_le_bytes);
        let indices =
            shape.quads.iter().flat_map(|&[a, b, c, d]| [a, b, c, a, c, d]).map(|index| (index as u32).to_le_bytes());
        json!({
            "attributes": {
                "POSITION": self.add_vectors(&shape.positions),
                "NORMAL": self.add_vectors(normals),
                "TEXCOORD_0": self.add(uvs, json!({"componentType": 5126, "type": "VEC2", "count": shape.uvs.len()})),
            },
            "indices": self.add(indices, json!({"componentType": 5125, "type": "SCALAR", "count": 6 * shape.quads.len()})),
        })
    }

    /// Writes `NAME.gltf` and `NAME.bin`. `document` has the nodes, the meshes, the materials and any textures.
    pub fn write(self, folder: &Path, name: &str, mut document: Value) -> std::io::Result<()> {
        let list = |key: &str| document[key].as_array().cloned().unwrap_or_default();
        let (materials, roots) = (list("materials"), Vec::from_iter(0..list("nodes").len()));
        let used: BTreeSet<&String> =
            materials.iter().filter_map(|it| it["extensions"].as_object()).flat_map(|layers| layers.keys()).collect();
        document["asset"] = json!({"version": "2.0", "generator": "lustra-showcase"});
        document["extensionsUsed"] = json!(used);
        (document["scene"], document["scenes"]) = (0.into(), json!([{"nodes": roots}]));
        (document["accessors"], document["bufferViews"]) = (self.accessors.into(), self.views.into());
        document["buffers"] = json!([{"uri": format!("{name}.bin"), "byteLength": self.bytes.len()}]);
        std::fs::write(folder.join(format!("{name}.bin")), self.bytes)?;
        std::fs::write(folder.join(format!("{name}.gltf")), document.to_string())
    }
}
