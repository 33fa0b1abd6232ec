//! What is hard to photograph on white, as glTF and in metres: a white mug, a chrome toaster and a clear bottle.

use std::f32::consts::{PI, TAU};
use std::path::Path;

use glam::{Vec2, Vec3};
use serde_json::json;

use crate::gltf::{Buffer, material};
use crate::shapes::Shape;

const PORCELAIN: usize = 0;
const CHROME: usize = 1;
const PLASTIC: usize = 2;
const GLASS: usize = 3;
const ENAMEL: usize = 4;

/// Takes millimetres.
fn turned(outline: &[[u8; 2]]) -> Shape {
    Shape::turned(&outline.iter().map(|point| point.map(|length| 1e-3 * f32::from(length))).collect::<Vec<_>>())
}

/// Takes millimetres.
fn block(size: [f32; 3], radius: f32, middle: [f32; 3]) -> Shape {
    Shape::rounded(1e-3 * Vec3::from(size), 1e-3 * radius).moved(1e-3 * Vec3::from(middle))
}

fn mug() -> Vec<(usize, Shape)> {
    let body = [
        [0, 0],
        [30, 0],
        [41, 0],
        [42, 12],
        [42, 90],
        [42, 96],
        [37, 96],
        [37, 90],
        [37, 16],
        [36, 7],
        [26, 7],
        [0, 7],
    ];
    let handle = Shape::grid(32, 16, |uv| {
        let (along, around) = (Vec2::from_angle(PI * (0.5 - uv.x)), Vec2::from_angle(-TAU * uv.y));
        (Vec2::new(0.0395, 0.05) + along * (0.028 + 0.005 * around.x)).extend(0.007 * around.y)
    });
    vec![(PORCELAIN, turned(&body)), (PORCELAIN, handle)]
}

fn toaster() -> Vec<(usize, Shape)> {
    let slots = [-28.0, 28.0].map(|z| (PLASTIC, block([150.0, 8.0, 26.0], 3.0, [0.0, 167.0, z])));
    let rest = [
        (CHROME, block([250.0, 160.0, 160.0], 38.0, [0.0, 90.0, 0.0])),
        (PLASTIC, block([216.0, 22.0, 126.0], 10.0, [0.0, 11.0, 0.0])),
        (PLASTIC, block([4.0, 76.0, 8.0], 1.5, [124.0, 92.0, 0.0])),
        (ENAMEL, block([28.0, 12.0, 40.0], 5.0, [136.0, 116.0, 0.0])),
    ];
    slots.into_iter().chain(rest).collect()
}

fn bottle() -> Vec<(usize, Shape)> {
    let outside =
        [[0, 0], [28, 0], [38, 0], [38, 12], [38, 120], [38, 150], [14, 180], [14, 205], [14, 228], [14, 232]];
    let inside =
        [[10, 232], [10, 228], [10, 205], [10, 178], [34, 148], [34, 120], [34, 22], [34, 12], [24, 12], [0, 12]];
    let cap = [[0, 216], [12, 216], [17, 216], [17, 220], [17, 234], [17, 238], [12, 238], [0, 238]];
    vec![(GLASS, turned(&[outside, inside].concat())), (ENAMEL, turned(&cap))]
}

pub fn write(folder: &Path) -> std::io::Result<()> {
    let solid = json!({"transmission": {"transmissionFactor": 1}, "volume": {"thicknessFactor": 0.004}});
    let materials = [
        material("porcelain", [0.86, 0.86, 0.85], 0.0, 0.12, json!({})),
        material("chrome", [0.9, 0.9, 0.91], 1.0, 0.05, json!({})),
        material("plastic", [0.02; 3], 0.0, 0.45, json!({})),
        material("glass", [1.0; 3], 0.0, 0.0, solid),
        material("enamel", [0.6, 0.04, 0.03], 0.0, 0.25, json!({})),
    ];
    let products =
        [("Mug", mug(), [-0.13, 0.0, 0.2]), ("Toaster", toaster(), [0.0; 3]), ("Bottle", bottle(), [0.23, 0.0, -0.06])];
    let (mut buffer, mut meshes, mut nodes) = (Buffer::default(), Vec::new(), Vec::new());
    for (name, shapes, translation) in products {
        let primitive = |(material, shape): &(usize, Shape)| {
            let mut primitive = buffer.add_primitive(shape, &shape.normals());
            primitive["material"] = (*material).into();
            primitive
        };
        nodes.push(json!({"name": name, "mesh": meshes.len(), "translation": translation}));
        meshes.push(json!({"primitives": shapes.iter().map(primitive).collect::<Vec<_>>()}));
    }
    buffer.write(folder, "products", json!({"nodes": nodes, "meshes": meshes, "materials": materials}))
}
