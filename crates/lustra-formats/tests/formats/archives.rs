//! ZIP and gzip.

use std::io::Write;

use lustra_formats::{Limit, LoadOptions, MemoryResolver, load};
use lustra_scene::Slot;

use crate::promises::tga;
use crate::support::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_download_has_its_model_in_an_inner_archive_and_its_textures_beside_that() {
    let model = format!("mtllib chair.mtl\n{TRIANGLE}usemtl wood\nf 1/1 2/1 3/1");
    let inner = zip(&[("chair.obj", model.as_bytes()), ("chair.mtl", b"newmtl wood\nmap_Kd C:\\work\\Wood.tga")]);
    let download = zip(&[
        ("__MACOSX/._chair.glb", b"\0\x05\x16\x07"),
        ("chair/source/chair.zip", &inner),
        ("chair/textures/wood.tga", &tga(3, &[[9; 4]; 3])),
    ]);
    let loaded = try_load("download.zip", download, &[]).unwrap();
    assert_eq!(material(&loaded, "wood").textures[&Slot::BaseColor].image.width, 3);
}

#[test]
fn of_several_models_the_best_is_drawn_and_the_others_are_named() {
    let pack = zip(&[("a.stl", &fixture("everything.stl")), ("deep/b.glb", &Gltf::new().glb())]);
    let loaded = try_load("pack.zip", &pack, &[]).unwrap();
    assert_eq!(loaded.report.format, "glb");
    assert_warns(&loaded, "other-models", "a.stl");
    let chosen = |entry: &str| {
        let options = LoadOptions { entry: Some(entry.to_owned()), ..LoadOptions::default() };
        load("pack.zip", &pack, &MemoryResolver::from_iter([("", b""); 0]), &options)
    };
    assert_eq!(chosen("a.stl").unwrap().report.format, "stl");
    assert!(chosen("c.stl").unwrap_err().to_string().contains("deep/b.glb"));
}

#[test]
fn an_archive_is_the_root() {
    let model = format!("mtllib ../m.mtl\n{TRIANGLE}usemtl wood\nf 1 2 3");
    let loaded =
        try_load("m.zip", zip(&[("m.obj", model.as_bytes())]), &[("m.mtl", b"newmtl wood\nKd 1 0 0")]).unwrap();
    assert_ne!(material(&loaded, "wood").factors.base_color.y, 0.0);
    assert!(!warnings(&loaded).is_empty());
}

#[test]
fn a_gzipped_model_finds_its_side_files() {
    let model = gzip(format!("mtllib m.mtl\n{TRIANGLE}usemtl wood\nf 1 2 3").as_bytes());
    let loaded = try_load("m.obj.gz", model, &[("m.mtl", b"newmtl wood\nKd 1 0 0")]).unwrap();
    assert_near(material(&loaded, "wood").factors.base_color, [1.0, 0.0, 0.0]);
}

#[test]
fn bad_archives_are_refused_by_name() {
    let whole = zip(&[("a.stl", &fixture("everything.stl"))]);
    let mut layers = whole.clone();
    for _ in 0..20 {
        layers = zip(&[("inner.zip", &layers)]);
    }
    let cut_stream = gzip(&fixture("everything.stl"))[..60].to_vec();
    for bad in [whole[..whole.len() - 30].to_vec(), zip(&[("readme.txt", b"Hello")]), zip(&[]), layers, cut_stream] {
        assert!(try_load("bad.zip", bad, &[]).unwrap_err().to_string().starts_with("bad.zip"));
    }
    let mut options = LoadOptions::default();
    options.limits.set(Limit::FileBytes, 100_000);
    for bomb in [zip(&[("m.obj", &[b'\n'; 200_000])]), gzip(&[b'\n'; 200_000])] {
        assert_fails(
            load("m", &bomb, &MemoryResolver::from_iter([("", b""); 0]), &options),
            "limit-exceeded",
            "file-bytes",
        );
    }
}

#[test]
fn an_entry_that_claims_to_unpack_past_the_limit_is_refused_unread() {
    let mut bomb = zip(&[("m.obj", &[b'\n'; 1000])]);
    // The size in the central directory.
    let at = bomb.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap() + 24;
    bomb[at..at + 4].copy_from_slice(&3_000_000_000u32.to_le_bytes());
    assert_fails(try_load("m.zip", bomb, &[]), "limit-exceeded", "archive-expansion");
}
