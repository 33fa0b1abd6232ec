//! Models written as GLB, and read again.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use lustra_formats::{LoadOptions, Loaded, MemoryResolver, convert, encode, load};
use lustra_scene::{AlphaMode, Material, Slot, Topology, srgb_decode};
use serde_json::{Value, json};

use crate::promises::{side_files, tga};
use crate::support::*;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";

struct Trip {
    bytes: Vec<u8>,
    json: Value,
    losses: Vec<String>,
    back: Loaded,
}

fn trip_of(name: &str, model: &[u8], files: &MemoryResolver) -> Trip {
    let converted = convert(name, model, files, &LoadOptions::default(), Default::default(), None).unwrap();
    let (bytes, diagnostics) = (converted.bytes, converted.diagnostics);
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    Trip {
        json: serde_json::from_slice(&bytes[20..][..length]).unwrap(),
        losses: diagnostics.iter().filter(|it| it.code() == "conversion-loss").map(|it| it.to_string()).collect(),
        back: try_load("m.glb", &bytes, &[]).unwrap(),
        bytes,
    }
}

fn wood() -> Vec<u8> {
    encode::png([2, 1], &[[150, 90, 40, 255], [60, 30, 10, 255]]).unwrap()
}

/// A square whose material has the statements in `body`, with `;` between them.
fn trip(body: &str) -> Trip {
    let grey = |levels: &[u8]| tga(levels.len() as u16, &levels.iter().map(|&l| [l, l, l, 255]).collect::<Vec<_>>());
    let files = MemoryResolver::from_iter([
        ("m.mtl", format!("newmtl clay\n{}\n", body.replace(';', "\n")).into_bytes()),
        ("wood.png", wood()),
        ("holes.tga", grey(&[0, 255])),
        ("ramp.tga", grey(&[51, 204])),
    ]);
    trip_of("m.obj", format!("mtllib m.mtl\n{SQUARE}usemtl clay\nf 1/1 2/2 3/3 4/4\n").as_bytes(), &files)
}

impl Trip {
    fn material(&self) -> &Material {
        &self.back.scene.materials[0]
    }

    /// The texel that `slot` has at `u`.
    fn texel(&self, slot: Slot, u: f32) -> [u8; 4] {
        let texture = &self.material().textures[&slot];
        let x = texture.transform.transform_point2(Vec2::new(u, 0.5)).x.rem_euclid(1.0);
        texture.image.texels[(x * texture.image.width as f32) as usize]
    }
}

#[test]
fn polished_gold_stays_polished_gold_with_its_layers() {
    let trip = trip("Kd 1 0.5 0;Pm 1;Pr 0.1;Ks 0.25;Ni 1.33;Pc 0.5;Pcr 0.2;Ps 0.3;aniso 0.4;d 0.75");
    let written = &trip.json["materials"][0];
    let (core, extensions) = (&written["pbrMetallicRoughness"], &written["extensions"]);
    // glTF's default metalness is 1.
    assert_eq!((&core["metallicFactor"], &core["roughnessFactor"]), (&Value::Null, &json!(0.1)));
    assert_eq!((&core["baseColorFactor"][3], &written["alphaMode"]), (&json!(0.75), &json!("BLEND")));
    assert_near(trip.material().factors.base_color, [1.0, 0.21404, 0.0]);
    let due = json!({
        "KHR_materials_specular": {"specularColorFactor": [0.5, 0.5, 0.5]},
        "KHR_materials_ior": {"ior": 1.33},
        "KHR_materials_clearcoat": {"clearcoatFactor": 0.5, "clearcoatRoughnessFactor": 0.2},
        "KHR_materials_sheen": {"sheenColorFactor": [0.3, 0.3, 0.3], "sheenRoughnessFactor": 0.5},
        "KHR_materials_anisotropy": {"anisotropyStrength": 0.4},
    });
    assert_eq!((extensions, trip.json["extensionsUsed"].as_array().unwrap().len()), (&due, 5));
    assert!(trip.losses.is_empty() && geometry(&trip.back).tangents.len() == 4);
}

#[test]
fn an_untouched_image_goes_in_once_and_byte_for_byte() {
    let trip = trip("map_Kd -s 2 2 -clamp on wood.png;map_Ke -mm 0 3 wood.png");
    assert_eq!(trip.bytes.windows(wood().len()).filter(|window| *window == wood()).count(), 1);
    assert_eq!(trip.json["images"].as_array().unwrap().len(), 1);
    assert_eq!((trip.material().factors.emissive, trip.material().factors.emissive_strength), (Vec3::ONE, 3.0));
    let texture = &trip.material().textures[&Slot::BaseColor];
    assert_eq!(texture.transform.transform_point2(Vec2::new(0.5, 0.5)), Vec2::new(1.0, 0.0));
    assert_eq!(texture.sampler.wrap, [lustra_scene::Wrap::Clamp; 2]);
}

#[test]
fn maps_are_merged_into_the_channels_that_gltf_reads() {
    let trip = trip("map_Kd wood.png;map_d holes.tga;map_Pr ramp.tga;map_Pm -imfchan r wood.png");
    assert_eq!([0.25, 0.75].map(|u| trip.texel(Slot::BaseColor, u)), [[150, 90, 40, 0], [60, 30, 10, 255]]);
    assert_eq!(trip.material().alpha_mode, AlphaMode::Mask);
    assert_eq!([0.25, 0.75].map(|u| trip.texel(Slot::Roughness, u)[1]), [51, 204]);
    assert_eq!([0.25, 0.75].map(|u| trip.texel(Slot::Metallic, u)[2]), [150, 60]);
}

#[test]
fn a_roughness_map_does_not_become_the_metalness_too() {
    assert_eq!(trip("Pm 1;map_Pr ramp.tga").texel(Slot::Metallic, 0.25)[1..3], [51, 255]);
}

#[test]
fn maps_that_repeat_differently_keep_their_places() {
    // The holes come 3 and then 1.3 times as often as the wood.
    for (scale, hole, solid) in [(3.0, 0.42, 0.25), (1.3, 0.19, 0.58)] {
        let trip = trip(&format!("map_Kd wood.png;map_d -s {scale} 1 holes.tga"));
        let [in_hole, on_solid] = [hole, solid].map(|u| trip.texel(Slot::BaseColor, u)[3]);
        assert!(in_hole < 50 && on_solid > 205 && trip.losses.is_empty(), "{scale}: {in_hole}, {on_solid}");
    }
}

#[test]
fn a_resampled_colour_is_mixed_as_light() {
    // Halfway between the two texels of the wood, whose reds are 150 and 60.
    let red = trip("map_Kd wood.png;map_d -s 16 1 holes.tga").texel(Slot::BaseColor, 0.5)[0];
    let due = 0.5 * (srgb_decode(150.0 / 255.0) + srgb_decode(60.0 / 255.0));
    assert!((srgb_decode(f32::from(red) / 255.0) - due).abs() < 0.005, "{red}");
}

#[test]
fn a_height_map_becomes_a_normal_map() {
    // The height rises by 0.02·bm·0.6 over the two texels that a difference spans, which are the whole width.
    let normal = trip("bump -bm 50 -clamp on ramp.tga").texel(Slot::Normal, 0.25);
    let normal = Vec3::from_slice(&normal.map(f32::from)) / 127.5 - 1.0;
    assert!(normal.abs_diff_eq(Vec3::new(-0.6, 0.0, 1.0).normalize(), 0.01), "{normal}");
}

#[test]
fn what_gltf_cannot_hold_is_reported() {
    let bright = trip("Kd 2 2 0");
    assert!(bright.losses[0].contains("\"clay\": base_color"), "{:?}", bright.losses);
    assert_near(bright.material().factors.base_color, [1.0, 1.0, 0.0]);

    let dark = trip("Kd 2;map_Kd wood.png");
    let red = srgb_decode(f32::from(dark.texel(Slot::BaseColor, 0.25)[0]) / 255.0);
    assert!(dark.losses.is_empty() && (red - 2.0 * srgb_decode(150.0 / 255.0)).abs() < 0.005);
    assert!(trip("Kd 9;map_Kd wood.png").losses[0].contains("clipped"));
    assert!(trip("map_Kd wood.png;map_d -s 5000 1 holes.tga").losses[0].contains("lose detail"));
}

#[test]
fn objects_keep_their_names_and_far_coordinates() {
    let model = "v 5000000 0 0\nv 5000001 0 0\nv 5000000 1 0.125\nf 1 2 3\no lid\nf 1 2 3\ng rim\nl 1 2\no lid\np 3\n";
    let Trip { back, .. } = trip_of("box.obj", model.as_bytes(), &MemoryResolver::from_iter([("", []); 0]));
    assert_eq!(back.scene.nodes.iter().map(|node| &node.name).collect::<Vec<_>>(), ["box", "lid", "lid/rim"]);
    let stage = stage_at(&back, None);
    let topologies: Vec<_> = stage.batches.iter().map(|batch| batch.geometry.topology).collect();
    assert_eq!(topologies, [Topology::Triangles, Topology::Triangles, Topology::Points, Topology::Lines]);
    assert_eq!((stage.bounds.max.as_dvec3() + stage.origin).to_array(), [5_000_001.0, 1.0, 0.125]);
}

#[test]
fn every_statement_of_the_fixture_survives() {
    let (model, files) = (fixture("everything.obj"), side_files(&fixture("everything.mtl")));
    let (before, after) =
        (load("m.obj", &model, &files, &LoadOptions::default()).unwrap(), trip_of("m.obj", &model, &files));
    assert_eq!(warnings(&after.back), [""; 0]);
    assert_eq!(stage_at(&before, None).triangle_count(), stage_at(&after.back, None).triangle_count());
}

#[test]
fn a_gltf_file_is_packed_and_not_changed() {
    let files = side_files(b"");
    for name in ["everything.gltf", "wave-meshopt-v1.glb", "wave-draco.glb"] {
        let before = load(name, &fixture(name), &files, &LoadOptions::default()).unwrap();
        let after = trip_of(name, &fixture(name), &files);
        let shapes = |loaded: &Loaded| -> Vec<_> {
            stage_at(loaded, Some(0.3)).batches.iter().map(|batch| Arc::clone(&batch.geometry)).collect()
        };
        assert!(
            shapes(&before) == shapes(&after.back) && before.scene.animations == after.back.scene.animations,
            "{name}"
        );
        assert_eq!(before.report.textures.len(), after.back.report.textures.len());
        assert!(!after.json.to_string().contains("\"uri\""), "{name}");
    }
}

#[test]
fn packing_takes_what_loading_takes() {
    let mut gltf = Gltf::new();
    gltf.json["Buffers"] = json!([{"byteLength": gltf.buffer.len(), "URI": "b.bin"}]);
    gltf.json["Images"] = json!([{"Uri": "wood.png"}]);
    gltf.json["materials"] = json!([{"pbrMetallicRoughness": {"roughnessFactor": 0.125}}]);
    let text = gltf.json.to_string().replace("0.125", "NaN");
    let files = MemoryResolver::from_iter([("b.bin", gltf.buffer.clone()), ("wood.png", wood())]);
    let trip = trip_of("m.gltf", text.as_bytes(), &files);
    assert_eq!(trip.json["images"], json!([{"bufferView": 1, "mimeType": "image/png"}]));
    assert_eq!(geometry(&trip.back).positions[1], [1.0, 0.0, 0.0]);
}

#[test]
fn every_format_becomes_metres_with_y_up_and_keeps_its_motion() {
    for name in ["usda", "fbx", "dae", "model", "stl", "ply"].map(|extension| format!("everything.{extension}")) {
        let (own, trip) = (load_fixture(&name), trip_of(&name, &fixture(&name), &crate::promises::side_files(&[])));
        let metres = own.scene.metres_per_unit.unwrap_or(1.0) as f32;
        for time in [None, Some(0.5)] {
            let lustra_scene::Bounds { min, max } = stage_at(&own, time).bounds;
            let (min, max) = match own.scene.up {
                lustra_scene::Axis::Z => ([min.x, min.z, -max.y], [max.x, max.z, -min.y]),
                _ => (min.into(), max.into()),
            };
            assert_fills(&trip.back, time, min.map(|it| it * metres), max.map(|it| it * metres));
        }
        assert_eq!(stage_at(&trip.back, None).triangle_count(), stage_at(&own, None).triangle_count(), "{name}");
        assert_eq!(trip.back.scene.cameras.len(), own.scene.cameras.len(), "{name}");
    }
}

#[test]
fn a_transcoded_model_keeps_its_coordinates_and_its_report() {
    let (name, options) = ("everything.fbx", LoadOptions::default());
    let bytes = lustra_formats::transcode(name, &fixture(name), &crate::promises::side_files(&[]), &options).unwrap();
    let (own, back) = (load_fixture(name), lustra_formats::load_transcoded(name, &bytes, &options).unwrap());
    assert_fills(&back, Some(0.25), [10.0, -1.0, 1.0], [11.0, 3.0, 2.0]);
    assert_eq!((back.report.format, back.scene.up), ("fbx", own.scene.up));
    assert!(back.report.materials.iter().any(|it| it.properties.iter().any(|it| it.name == "ShininessExponent")));
}
