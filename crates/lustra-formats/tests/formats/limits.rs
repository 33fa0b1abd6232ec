//! Small files that ask for a great deal.

use lustra_formats::{Limit, LoadOptions, MemoryResolver, load};
use serde_json::{Value, json};

use crate::promises::tga;
use crate::support::*;

fn load_under(limit: Limit, value: u64, model: &str) -> Result<lustra_formats::Loaded, lustra_formats::LoadError> {
    let mut options = LoadOptions::default();
    options.limits.set(limit, value);
    load("model", model.as_bytes(), &MemoryResolver::from_iter([("", []); 0]), &options)
}

#[test]
fn each_limit_admits_its_value_and_names_itself_past_it() {
    let (obj, gltf) = (format!("{TRIANGLE}f 1 2 3\nf 3 2 1\n"), Gltf::new().text());
    let cases = [
        (Limit::FileBytes, obj.len() as u64, &obj),
        (Limit::Vertices, 3, &obj),
        (Limit::Triangles, 2, &obj),
        (Limit::Vertices, 3, &gltf),
        (Limit::Triangles, 1, &gltf),
        (Limit::Instances, 1, &gltf),
        (Limit::NodeDepth, 1, &gltf),
        (Limit::DecodedBytes, 36, &gltf),
    ];
    for (limit, enough, model) in cases {
        load_under(limit, enough, model).unwrap();
        assert_fails(load_under(limit, enough - 1, model), "limit-exceeded", &format!("--limit {}=", limit.name()));
    }
}

#[test]
fn claimed_vertices_are_refused_before_they_are_allocated() {
    let mut gltf = Gltf::new();
    gltf.json["accessors"][0]["count"] = 1_000_000_000.into();
    assert_fails(gltf.try_load(), "limit-exceeded", "vertices");
    gltf.json["accessors"][0]["count"] = 150_000_000.into();
    assert_fails(gltf.try_load(), "index-out-of-range", "150000000");
    gltf.json["accessors"][0]["bufferView"] = Value::Null;
    gltf.json["accessors"][0]["sparse"] =
        json!({"count": 1, "indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 0}});
    assert_fails(gltf.try_load(), "limit-exceeded", "implicit-elements");
}

#[test]
fn claimed_pixels_are_refused_before_they_are_allocated() {
    for (side, limit) in [(60_000u16, "texture-pixels"), (16_000, "image-expansion")] {
        let mut image = tga(1, &[[0; 4]]);
        image[12..16].copy_from_slice(&side.to_le_bytes().repeat(2));
        let model = format!("mtllib m.mtl\n{TRIANGLE}usemtl a\nf 1 2 3\n");
        let result = || try_load("m.obj", &model, &[("m.mtl", b"newmtl a\nmap_Kd huge.tga"), ("huge.tga", &image)]);
        assert_fails(result(), "limit-exceeded", limit);
        assert_fails(result(), "limit-exceeded", "huge.tga");
    }
}

fn chain(length: usize, children: fn(usize) -> Value) -> Gltf {
    let mut gltf = Gltf::new();
    let links = (1..length).map(|next| json!({"children": children(next), "translation": [0, 0, 1e-5]}));
    gltf.json["nodes"] = links.chain([json!({"mesh": 0})]).collect();
    gltf
}

#[test]
fn a_long_chain_needs_no_stack_and_shared_children_cannot_multiply() {
    let long = chain(100_001, |next| json!([next]));
    assert_fails(long.try_load(), "limit-exceeded", "node-depth");
    assert_close(stage_at(&load_under(Limit::NodeDepth, 200_000, &long.text()).unwrap(), None).bounds.min.z, 1.0);
    assert_eq!(stage_at(&chain(4, |next| json!([next, next])).load(), None).triangle_count(), 8);
    assert_fails(chain(80, |next| json!([next, next])).try_load(), "limit-exceeded", "implicit-elements");
}

#[test]
fn a_huge_polygon_is_drawn_if_convex_and_refused_if_not() {
    let polygon = |radius: fn(u32) -> f64| {
        let corner = |at: u32| radius(at) * glam::DVec2::from_angle(std::f64::consts::TAU * f64::from(at) / 1e5);
        let vertices: String = (0..100_000).map(corner).map(|p| format!("v {:.6} {:.6} 0\n", p.x, p.y)).collect();
        try_load("m.obj", vertices + "f" + &(1..=100_000).map(|at| format!(" {at}")).collect::<String>(), &[])
    };
    assert_eq!(geometry(&polygon(|_| 1.0).unwrap()).triangle_count(), 99_998);
    assert_fails(polygon(|at| f64::from(1 + at % 7)), "limit-exceeded", "concave-corners");
}

#[test]
fn noise_gives_a_bounded_number_of_messages() {
    let loaded = obj(format!("{TRIANGLE}f 1 2 3\n") + &(0..5000).map(|at| format!("noise{at}\n")).collect::<String>());
    assert_eq!((loaded.diagnostics.len(), loaded.diagnostics.iter().map(|entry| entry.count()).sum()), (101, 5000u64));
}
