//! The gallery of material layers, as glTF: a ball for each, before a checked wall.

use std::path::Path;

use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use crate::gltf::{Buffer, material};
use crate::shapes::Shape;

const COLUMNS: usize = 4;
const PITCH: f32 = 2.4;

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
    let textures = (json!([{"source": 0}]), json!([{"uri": "checks.png"}]));
    buffer.write(
        folder,
        "layers",
        json!({"nodes": nodes, "meshes": meshes, "materials": materials, "textures": textures.0, "images": textures.1}),
    )
}
