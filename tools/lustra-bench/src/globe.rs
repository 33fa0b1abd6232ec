//! A large OBJ file: a rippled ball with normals and texture coordinates.

use std::f64::consts::{PI, TAU};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use glam::DVec3;

/// Writes about so many `triangles`.
pub fn write(path: &Path, triangles: u32) -> std::io::Result<()> {
    let (cells, mut file) = ((triangles / 2).isqrt(), BufWriter::new(File::create(path)?));
    let side = cells + 1;
    for index in 0..side * side {
        let [u, v] = [index % side, index / side].map(|step| f64::from(step) / f64::from(cells));
        let normal = DVec3::new((TAU * u).sin() * (PI * v).sin(), (PI * v).cos(), (TAU * u).cos() * (PI * v).sin());
        let DVec3 { x, y, z } = normal * (1.0 + 0.04 * (12.0 * TAU * u).sin() * (6.0 * TAU * v).sin());
        writeln!(file, "v {x:.6} {y:.6} {z:.6}\nvt {u:.6} {v:.6}\nvn {:.6} {:.6} {:.6}", normal.x, normal.y, normal.z)?;
    }
    for corner in (1..=side * cells).filter(|corner| corner % side != 0) {
        for [a, b, c] in [[corner, corner + side, corner + side + 1], [corner, corner + side + 1, corner + 1]] {
            writeln!(file, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")?;
        }
    }
    file.flush()
}
