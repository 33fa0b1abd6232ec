//! STL and PLY.

use lustra_scene::{Axis, Slot, Topology};

use crate::support::*;

fn binary_stl(header: &[u8], count: u32, facets: &[([f32; 9], u16)]) -> Vec<u8> {
    let mut file = header.to_vec();
    file.resize(80, b' ');
    file.extend(count.to_le_bytes());
    for (corners, word) in facets {
        file.extend([0.0; 3].iter().chain(corners).flat_map(|number| number.to_le_bytes()).chain(word.to_le_bytes()));
    }
    file
}

const FACET: [f32; 9] = [0.0, 0.0, 0.0, 1.5, 0.0, 0.0, 0.0, 2.0, 0.0];

#[test]
fn stl_is_the_same_as_text_in_capitals_and_as_binary_that_starts_with_solid() {
    let text = load_fixture("everything.stl");
    assert_eq!((text.scene.up, text.scene.metres_per_unit), (Axis::Z, None));
    assert_fills(&text, None, [0.0; 3], [1.5, 2.0, 3.0]);
    let binary = binary_stl(b"solid part", 2, &[(FACET, 0), ([0.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 3.0], 0)]);
    for file in [binary, fixture("everything.stl").to_ascii_uppercase()] {
        assert_eq!(geometry(&try_load("part", file, &[]).unwrap()).positions, geometry(&text).positions);
    }
}

#[test]
fn stl_colours_follow_the_convention_that_the_header_shows() {
    let color = |header: &[u8], word| {
        geometry(&try_load("m.stl", binary_stl(header, 1, &[(FACET, word)]), &[]).unwrap()).colors[0]
    };
    assert_eq!(color(b"VisCAM", 0x8000 | 31), [0.0, 0.0, 1.0, 1.0]);
    assert_eq!(color(b"COLOR=\0\xff\0\xff", 31), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(color(b"COLOR=\0\xff\0\xff", 0x8000), [0.0, 1.0, 0.0, 1.0]);
}

#[test]
fn a_count_that_the_file_cannot_hold_is_refused() {
    assert_fails(try_load("m.stl", binary_stl(b"", u32::MAX, &[(FACET, 0)]), &[]), "truncated", "m.stl");
    let cloud = "ply\nformat binary_little_endian 1.0\nelement vertex 100000000\nproperty float x\nend_header\n1234";
    assert_fails(try_load("m.ply", cloud, &[]), "truncated", "100000000");
}

#[test]
fn ply_has_meshlabs_texture_and_coordinates_by_corner() {
    let loaded = load_fixture("everything.ply");
    let stage = stage_at(&loaded, None);
    let batch = &stage.batches[0];
    assert_eq!((loaded.scene.up, stage.triangle_count()), (Axis::Y, 3));
    assert_eq!(batch.material.textures[&Slot::BaseColor].image.width, 2);
    let at = batch.geometry.positions.iter().position(|position| *position == [2.0, 0.0, 0.0]).unwrap();
    assert_eq!(batch.geometry.uvs[0][at], [1.0, 0.75]);
}

/// A square of `side` × `side` grey points, 2 apart.
fn cloud(side: u16, encoding: &str, bytes: fn(f32) -> [u8; 4]) -> Vec<u8> {
    let header = format!(
        "ply\r\nformat {encoding} 1.0\r\nelement vertex {}\r\nproperty float x\r\nproperty float y\r\nproperty float z\r\n\
         property uchar red\r\nproperty uchar green\r\nproperty uchar blue\r\nend_header\r\n",
        side * side
    );
    let point = |at: u16| [at % side, at / side, 0].map(|step| bytes(2.0 * f32::from(step))).concat();
    header.bytes().chain((0..side * side).flat_map(|at| point(at).into_iter().chain([128; 3]))).collect()
}

#[test]
fn a_point_cloud_in_either_byte_order_has_srgb_colours_and_points_that_close_its_surface() {
    for file in [cloud(40, "binary_little_endian", f32::to_le_bytes), cloud(40, "binary_big_endian", f32::to_be_bytes)]
    {
        let loaded = try_load("m.ply", file, &[]).unwrap();
        let points = geometry(&loaded);
        assert_eq!((points.topology, points.indices.len()), (Topology::Points, 1600));
        assert_fills(&loaded, None, [0.0; 3], [78.0, 78.0, 0.0]);
        assert_close(points.colors[7][1], linear(128.0 / 255.0));
        assert!((2.0..6.0).contains(&points.stroke_width), "{}", points.stroke_width);
    }
}
