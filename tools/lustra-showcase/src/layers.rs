//! The gallery of material layers, as glTF: a ball for each, before a checked wall.

use std::collections::BTreeSet;
use std::path::Path;

use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use crate::shapes::Shape;

const COLUMNS: usize = 4;
const PITCH: f32 = 2.4;

fn material(name: &str, [red, green, blue]: [f32; 3], metallic: f32, roughness: f32, layers: Value) -> Value {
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

fn ball_materials() -> Vec<Value> {
    let (clear, solid) = (json!({"transmissionFactor": 1}), json!({"thicknessFactor": 0.6}));
    let amber = json!({"thicknessFactor": 0.6, "attenuationColor": [0.95, 0.5, 0.08], "attenuationDistance": 0.7});
    let film = json!({"iridescenceFactor": 1, "iridescenceIor": 1.9, "iridescenceThicknessMaximum": 420});
    vec![
        material(
            "clearcoat",
            [0.03, 0.1, 0.55],
            0.7,
            0.5,
            json!({"clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.03}}),
        ),
        material(
            "sheen",
            [0.1, 0.005, 0.04],
            0.0,
            0.9,
            json!({"sheen": {"sheenColorFactor": [1.0, 0.35, 0.6], "sheenRoughnessFactor": 0.5}}),
        ),
        material("iridescence", [0.12, 0.12, 0.12], 1.0, 0.15, json!({"iridescence": film})),
        material("anisotropy", [0.95, 0.66, 0.34], 1.0, 0.2, json!({"anisotropy": {"anisotropyStrength": 0.85}})),
        material("frosted", [0.75, 0.92, 0.9], 0.0, 0.35, json!({"transmission": clear})),
        material("amber", [1.0; 3], 0.0, 0.03, json!({"transmission": clear, "volume": amber})),
        material(
            "dispersion",
            [1.0; 3],
            0.0,
            0.0,
            json!({"transmission": clear, "volume": solid, "ior": {"ior": 1.8}, "dispersion": {"dispersion": 5}}),
        ),
        material(
            "wax",
            [0.85, 0.8, 0.6],
            0.0,
            0.45,
            json!({"diffuse_transmission": {"diffuseTransmissionFactor": 0.5, "diffuseTransmissionColorFactor": [1.0, 0.45, 0.2]}}),
        ),
    ]
}

#[derive(Default)]
struct Buffer {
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

    fn add_primitive(&mut self, shape: &Shape, normals: &[Vec3]) -> Value {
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
}

pub fn write(folder: &Path) -> std::io::Result<()> {
    let (mut buffer, mut materials, sphere) = (Buffer::default(), ball_materials(), Shape::sphere());
    let ball = buffer.add_primitive(&sphere, &sphere.positions);
    let place =
        |index: usize| [PITCH * ((index % COLUMNS) as f32 - 1.5), PITCH * (0.5 - (index / COLUMNS) as f32), 0.0];
    let mut placed: Vec<_> = (0..materials.len()).map(|index| (ball.clone(), place(index))).collect();
    placed.push((buffer.add_primitive(&Shape::rectangle(Vec2::new(15.0, 9.0)), &[Vec3::Z; 4]), [0.0, 0.0, -1.2]));
    materials
        .push(json!({"name": "wall", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}}));

    let (mut meshes, mut nodes) = (Vec::new(), Vec::new());
    for (index, (mut primitive, translation)) in placed.into_iter().enumerate() {
        primitive["material"] = index.into();
        meshes.push(json!({"primitives": [primitive]}));
        nodes.push(json!({"mesh": index, "translation": translation}));
    }
    let used: BTreeSet<&String> = materials
        .iter()
        .filter_map(|material| material["extensions"].as_object())
        .flat_map(|layers| layers.keys())
        .collect();
    let document = json!({
        "asset": {"version": "2.0", "generator": "lustra-showcase"},
        "extensionsUsed": used,
        "scene": 0,
        "scenes": [{"nodes": (0..nodes.len()).collect::<Vec<_>>()}],
        "nodes": nodes,
        "meshes": meshes,
        "materials": materials,
        "textures": [{"source": 0}],
        "images": [{"uri": "checks.png"}],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"uri": "layers.bin", "byteLength": buffer.bytes.len()}],
    });
    std::fs::write(folder.join("layers.bin"), buffer.bytes)?;
    std::fs::write(folder.join("layers.gltf"), document.to_string())
}
