//! Extra checks on public models, which run when `../shared/corpus` lies beside the checkout.

use std::path::{Path, PathBuf};

use lustra_formats::{FolderResolver, LoadOptions, load, load_path};
use lustra_scene::Geometry;

use crate::promises::check_stage;
use crate::support::*;

fn models(folder: &str) -> Option<Vec<PathBuf>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus").join(folder);
    if !folder.is_dir() {
        eprintln!("skipped: {} is not there", folder.display());
        return None;
    }
    let (mut models, mut folders) = (Vec::new(), vec![folder]);
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            match path.extension().and_then(|extension| extension.to_str()) {
                _ if path.is_dir() => folders.push(path),
                Some("obj" | "gltf" | "glb") => models.push(path),
                _ => {}
            }
        }
    }
    Some(models)
}

#[test]
fn khronos_samples_and_blender_exports_give_no_warning() {
    let (Some(gltf), Some(obj)) = (models("gltf"), models("obj")) else { return };
    for path in gltf.iter().chain(obj.iter().filter(|path| path.to_string_lossy().contains("obj/blender"))) {
        let loaded = load_path(path, None, &LoadOptions::default()).unwrap();
        assert!(warnings(&loaded).is_empty(), "{:#?}", loaded.diagnostics);
        check_stage(&stage_at(&loaded, Some(0.7)));
    }
}

#[test]
fn compressed_models_fill_the_box_of_their_plain_twins() {
    let twins = [
        "Duck-Draco",
        "Duck-Meshopt",
        "Duck-Quantized",
        "RiggedSimple-Draco",
        "MorphPrimitivesTest-Draco",
        "AnimatedMorphCube-Quantized",
    ];
    for name in twins {
        let stage = |name: &str| {
            Some(stage_at(
                &load_path(&models(&format!("gltf/{name}"))?[0], None, &LoadOptions::default()).unwrap(),
                Some(0.7),
            ))
        };
        let (Some(packed), Some(plain)) = (stage(name), stage(name.split('-').next().unwrap())) else { return };
        let tolerance = 0.002 * plain.bounds.size().max_element();
        assert!(
            packed.bounds.min.abs_diff_eq(plain.bounds.min, tolerance)
                && packed.bounds.max.abs_diff_eq(plain.bounds.max, tolerance),
            "{name}"
        );
    }
}

#[test]
fn every_meshopt_mode_and_filter_matches_its_uncompressed_fallback() {
    let Some(paths) = models("gltf/MeshoptCubeTest") else { return };
    let files = FolderResolver::new(&paths[0], None, Default::default()).unwrap();
    let text = std::fs::read_to_string(&paths[0]).unwrap();
    let [packed, plain] = [text.clone(), text.replace("KHR_meshopt_compression", "switched_off")]
        .map(|text| stage_at(&load("cubes", text.as_bytes(), &files, &LoadOptions::default()).unwrap(), Some(0.7)));
    assert_eq!(packed.batches.len(), plain.batches.len());
    for (packed, plain) in packed.batches.iter().zip(&plain.batches) {
        let numbers = |batch: &lustra_scene::Batch| {
            let Geometry { positions, normals, colors, .. } = &*batch.geometry;
            let placement = batch.instances[0].world_from_mesh.to_cols_array();
            [positions.as_flattened(), normals.as_flattened(), colors.as_flattened(), &placement].concat()
        };
        assert!(numbers(packed).iter().zip(numbers(plain)).all(|(a, b)| (a - b).abs() < 0.01));
        // The triangle codec may turn a triangle's corners.
        let sums = |geometry: &Geometry| geometry.indices.chunks(3).map(|t| t.iter().sum()).collect::<Vec<u32>>();
        assert_eq!(sums(&packed.geometry), sums(&plain.geometry));
    }
}
