//! What scanners, ShapeNet, game tools and other countries' computers write.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use lustra_formats::{LoadOptions, Loaded, MemoryResolver, load};
use lustra_scene::{AlphaMode, Filter, Slot, polygon_normal};
use serde_json::json;

use crate::promises::tga;
use crate::support::*;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
const FACE: &str = "f 1/1 2/2 3/3 4/4\n";

fn images() -> [(&'static str, Vec<u8>); 2] {
    [
        ("leaf.tga", tga(2, &[[0, 200, 0, 255], [0, 200, 0, 0]])),
        ("ramp.tga", tga(4, &[0, 85, 170, 255].map(|l| [l, l, l, 255]))),
    ]
}

fn with_options(body: &str, library: &str, options: &LoadOptions) -> Loaded {
    let files = images().into_iter().chain([("m.mtl", library.replace(';', "\n").into_bytes())]);
    load("m.obj", format!("mtllib m.mtl\n{body}").as_bytes(), &MemoryResolver::from_iter(files), options).unwrap()
}

fn square_of(library: &str) -> Loaded {
    with_options(&format!("{SQUARE}usemtl a\n{FACE}"), library, &LoadOptions::default())
}

#[test]
fn names_in_a_code_page_find_their_files_and_materials() {
    let samples = [
        (encoding_rs::GBK, "客厅的木地板", "木纹地板贴图"),
        (encoding_rs::SHIFT_JIS, "まっすぐな看板の表", "テーブルの木目の表"),
        (encoding_rs::BIG5, "客廳的木地板成功", "木紋地板貼圖"),
        (encoding_rs::WINDOWS_1251, "деревянный пол", "текстура дерева"),
        (encoding_rs::WINDOWS_1252, "Señal", "España"),
    ];
    for (encoding, material, file) in samples {
        let model = format!("mtllib m.mtl\n{SQUARE}usemtl {material}\n{FACE}");
        let library = format!("newmtl {material}\nmap_Kd {file}.tga\n");
        let files = [("m.mtl", &*encoding.encode(&library).0), (&format!("{file}.tga"), &images()[1].1)];
        let loaded = try_load("m.obj", encoding.encode(&model).0, &files).unwrap();
        assert_eq!((warnings(&loaded), loaded.scene.materials[0].textures.len()), (vec![], 1), "{material}");
        assert_eq!((loaded.scene.materials[0].name.as_str(), geometry(&loaded).triangle_count()), (material, 2));
        assert_warns(&loaded, "legacy-encoding", encoding.name());
    }
}

#[test]
fn wide_text_that_is_not_read_is_refused_by_name() {
    let text = format!("{SQUARE}{FACE}");
    let utf32: Vec<u8> = format!("\u{feff}{text}").chars().flat_map(|it| u32::from(it).to_le_bytes()).collect();
    assert_fails(try_load("m.obj", utf32, &[]), "unknown-format", "UTF-32");
    let unmarked: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_fails(try_load("m.obj", &unmarked, &[]), "unknown-format", "byte order mark");
    let loaded = try_load("m.obj", format!("mtllib m.mtl\n{text}"), &[("m.mtl", &unmarked)]).unwrap();
    assert_warns(&loaded, "missing-library", "byte order mark");
}

#[test]
fn without_usemtl_the_only_material_is_meant() {
    let load = |library| with_options(&format!("{SQUARE}{FACE}"), library, &LoadOptions::default());
    let only = load("newmtl scan;Pm 1");
    assert_eq!((only.scene.materials[0].factors.metallic, warnings(&only)), (1.0, vec![]));
    assert_warns(&only, "interpreted", "\"scan\"");
    assert_eq!(warnings(&load("newmtl a;Pm 1;newmtl b;Pm 1")), ["undefined-material"]);
}

#[test]
fn a_tools_default_grey_does_not_darken_a_texture_and_an_authored_tint_does() {
    let red = |library: &str| square_of(&format!("{library};map_Kd ramp.tga")).scene.materials[0].factors.base_color.x;
    assert_eq!(red("# Created with AliceVision;newmtl a;Kd 0.6 0.6 0.6"), 1.0);
    assert_eq!(red("# https://github.com/mikedh/trimesh;newmtl a;Kd 0.4 0.4 0.4"), 1.0);
    assert_eq!(red("newmtl a;Ka 0.4 0.4 0.4;Kd 0.4 0.4 0.4;Ks 0.4 0.4 0.4"), 1.0);
    // sRGB 0.6 and 0.4.
    assert_close(red("# Created with AliceVision;newmtl a;Kd 0.6 0.5 0.6"), 0.31855);
    assert_close(red("newmtl a;Kd 0.4 0.4 0.4"), 0.13287);
}

#[test]
fn blenders_alpha_counts_only_beside_map_d() {
    let material = |rest: &str| {
        square_of(&format!("# Blender 4.2.0 MTL File;newmtl a;map_Kd leaf.tga;{rest}")).scene.materials[0].clone()
    };
    assert_eq!((material("").alpha_mode, material("map_d leaf.tga").alpha_mode), (AlphaMode::Opaque, AlphaMode::Mask));
    assert_eq!(material("d 0.5").textures[&Slot::BaseColor].image.texels[1], [0, 200, 0, 255]);
}

#[test]
fn a_blender_that_never_wrote_map_d_cuts_by_the_alpha_of_map_kd() {
    let loaded = square_of("# Blender3D v249 MTL File;newmtl a;map_Kd leaf.tga");
    assert_eq!(loaded.scene.materials[0].alpha_mode, AlphaMode::Mask);
}

#[test]
fn pixel_art_keeps_its_squares_unless_a_filter_is_chosen() {
    let filter = |header: &str, texture_filter| {
        let options = LoadOptions { texture_filter, ..LoadOptions::default() };
        let loaded =
            with_options(&format!("{SQUARE}usemtl a\n{FACE}"), &format!("{header};newmtl a;map_Kd ramp.tga"), &options);
        loaded.scene.materials[0].textures[&Slot::BaseColor].sampler.mag
    };
    for header in ["# Made in Blockbench 4.12", "# MagicaVoxel @ Ephtracy", "# Wavefront OBJ file made by Mineways"] {
        assert_eq!((filter(header, None), filter(header, Some(Filter::Linear))), (Filter::Nearest, Filter::Linear));
    }
    assert_eq!((filter("", None), filter("", Some(Filter::Nearest))), (Filter::Linear, Filter::Nearest));
}

#[test]
fn materials_share_the_images_of_their_bump_and_gloss_maps() {
    let library: String =
        (1..=6).map(|at| format!("newmtl m{at};Ns {at}00;map_Ns ramp.tga;bump -bm {at} ramp.tga;")).collect();
    let faces: String = (1..=6).map(|at| format!("usemtl m{at}\n{FACE}")).collect();
    let materials = with_options(&format!("{SQUARE}{faces}"), &library, &LoadOptions::default()).scene.materials;
    for (material, at) in materials.iter().zip([1.0, 2.0, 3.0, 4.0, 5.0, 6.0f32]) {
        let [gloss, bump] = [Slot::Roughness, Slot::Normal].map(|slot| &material.textures[&slot]);
        assert!(Arc::ptr_eq(&gloss.image, &materials[0].textures[&Slot::Roughness].image));
        assert!(Arc::ptr_eq(&bump.image, &materials[0].textures[&Slot::Normal].image));
        assert_close(gloss.scalar(0.5), (2.0 / (50.0 * at + 2.0)).powf(0.25));
        // The ramp rises by a third of 0.02·bm over a quarter of the image.
        let normal = Vec3::from_slice(&bump.image.texels[1].map(f32::from)) / 127.5 - 1.0;
        assert!((normal.x * material.factors.normal_scale / normal.z / (-0.02 * at * 4.0 / 3.0) - 1.0).abs() < 0.03);
    }
}

#[test]
fn disp_is_drawn_as_a_bump_unless_there_is_one() {
    let normals = |loaded: &Loaded| loaded.scene.materials[0].textures[&Slot::Normal].image.texels.clone();
    let displaced = square_of("newmtl a;disp ramp.tga");
    assert_eq!(normals(&displaced), normals(&square_of("newmtl a;bump ramp.tga")));
    assert_warns(&displaced, "unsupported-property", "not displaced");
    assert_eq!(normals(&displaced), normals(&square_of("newmtl a;bump ramp.tga;disp leaf.tga")));
}

#[test]
fn generated_tangents_follow_the_maps_own_coordinates() {
    // The image's right and its top, on a square whose own u and v run along x and y.
    for (scale, right, top) in [("2 3", Vec3::X, Vec3::Y), ("-1 1", -Vec3::X, Vec3::Y), ("-1 -1", -Vec3::X, -Vec3::Y)] {
        let stage = stage_at(&square_of(&format!("newmtl a;bump -s {scale} 1 ramp.tga")), None);
        let [x, y, z, sign] = stage.batches[0].geometry.tangents[0];
        assert_near([x, y, z], right);
        assert_near(Vec3::Z.cross(Vec3::new(x, y, z)) * sign, top);
    }
}

#[test]
fn each_side_of_a_wall_that_is_written_twice_is_drawn_from_its_own_side_alone() {
    // The back has vertices of its own, the wall is warped, and a lone face shares its material.
    let body = "v 0 0 0\nv 1 0 0\nv 1 1 0.3\nv 0 1 0\nv 0 1 0\nv 1 1 0.3\nv 1 0 0\nv 0 0 0\nv 5 5 5\n\
                usemtl a\nf 1 2 3 4\nf 1 2 9\nusemtl b\nf 5 6 7 8\n";
    let stage = stage_at(&with_options(body, "newmtl a;newmtl b", &LoadOptions::default()), None);
    let batches: Vec<_> = stage
        .batches
        .iter()
        .map(|it| (&*it.material.name, it.material.double_sided, it.geometry.triangle_count()))
        .collect();
    assert_eq!(batches, [("a", true, 1), ("a", false, 2), ("b", false, 2)]);
    let [front, back] = [1, 2].map(|batch| {
        let corners = by_corner(&stage.batches[batch].geometry, &stage.batches[batch].geometry.positions);
        corners.chunks(3).map(|triangle| polygon_normal(triangle.iter().copied())).collect::<Vec<_>>()
    });
    assert!(front.iter().all(|normal| back.iter().any(|other| other.abs_diff_eq(-*normal, 1e-6))));
}

#[test]
fn faces_in_both_windings_are_as_smooth_as_in_one() {
    let roof = "v 0 0 0\nv 0 1 0\nv 1 0 0.2\nv 1 1 0.2\nv 2 0 0\nv 2 1 0\n";
    for smoothing in ["s 1\n", ""] {
        let stage = stage_at(&obj(format!("{roof}{smoothing}f 1 3 4 2\nf 2 4 3 1\nf 4 6 5 3\nf 3 5 6 4\n")), None);
        let geometry = &stage.batches[0].geometry;
        let (points, normals) = (by_corner(geometry, &geometry.positions), by_corner(geometry, &geometry.normals));
        for (at, normal) in normals.iter().enumerate().filter(|(at, _)| points[*at][0] == 1.0) {
            assert_near(*normal, Vec3::Z * polygon_normal(points[at / 3 * 3..][..3].iter().copied()).z.signum());
        }
    }
}

#[test]
fn normals_against_the_winding_are_turned_round() {
    // The second face shares its vertices and their normal with the first, and winds the other way.
    let loaded = obj(format!("{SQUARE}vn 0 0 1\nf 1//1 2//1 3//1\nf 1//1 4//1 3//1\n"));
    let heights: Vec<f32> = by_corner(geometry(&loaded), &geometry(&loaded).normals).iter().map(|it| it[2]).collect();
    assert_eq!(heights, [1.0, 1.0, 1.0, -1.0, -1.0, -1.0]);
    assert_warns(&loaded, "interpreted", "against the winding");

    let mut gltf = Gltf::new();
    gltf.primitive()["attributes"]["NORMAL"] = gltf.floats("VEC3", &[0.0, 0.0, -1.0].repeat(3)).into();
    gltf.primitive()["targets"] = json!([{"NORMAL": gltf.floats("VEC3", &[-1.0, 0.0, 0.0].repeat(3))}]);
    gltf.json["nodes"][0]["weights"] = json!([1]);
    assert_near(stage_at(&gltf.load(), None).batches[0].geometry.normals[0], Vec3::new(1.0, 0.0, 1.0).normalize());
}

#[test]
fn a_face_across_udim_tiles_shows_each_tile_on_its_own_part() {
    for (name, files) in [("t.<UDIM>.tga", ["1001", "1002", "1012"]), ("t.<UVTILE>.tga", ["u1_v1", "u2_v1", "u2_v2"])] {
        let model = "mtllib m.mtl\nv 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nvt 0 0\nvt 2 0\nvt 2 2\nvt 0 2\nusemtl a\nf 1/1 2/2 3/3 4/4\n";
        let images = (0..).zip(files).map(|(at, tile)| (format!("t.{tile}.tga"), tga(1, &[[at, 0, 0, 255]])));
        let files =
            MemoryResolver::from_iter(images.chain([("m.mtl".into(), format!("newmtl a\nmap_Kd {name}").into())]));
        let loaded = load("m.obj", model.as_bytes(), &files, &LoadOptions::default()).unwrap();
        assert_eq!(warnings(&loaded), ["missing-texture"]);
        let stage = stage_at(&loaded, None);
        let due = [([0.0, 0.0], Some(0)), ([1.0, 0.0], Some(1)), ([0.0, 1.0], None), ([1.0, 1.0], Some(2))];
        assert_eq!(stage.batches.len(), 4);
        for (batch, ([x, y], level)) in stage.batches.iter().zip(due) {
            assert_near(batch.bounds.min, [x, y, 0.0]);
            assert_near(batch.bounds.size(), [1.0, 1.0, 0.0]);
            let texture = batch.material.textures.get(&Slot::BaseColor);
            assert_eq!(texture.map(|it| it.image.texels[0][0]), level);
            for (texture, (point, uv)) in
                texture.into_iter().cycle().zip(batch.geometry.positions.iter().zip(&batch.geometry.uvs[0]))
            {
                let in_image = texture.transform.transform_point2(Vec2::from(*uv));
                assert_near(in_image.extend(0.0), [point[0] - x, 1.0 - (point[1] - y), 0.0]);
            }
        }
    }
}

#[test]
fn a_polygon_that_crosses_itself_all_over_covers_its_hull_with_a_warning() {
    let corner = |at: u32| Vec2::from_angle(at as f32 * std::f32::consts::TAU / 1001.0);
    let points: String = (0..1001).map(|at| format!("v {} {} 0\n", corner(at).x, corner(at).y)).collect();
    let star: String = (0..1001).map(|at| format!(" {}", (at * 401 + at * at % 3) % 1001 + 1)).collect();
    let loaded = obj(format!("{points}f{star}\n"));
    let corners = by_corner(geometry(&loaded), &geometry(&loaded).positions);
    let area = |it: &[[f32; 3]]| {
        0.5 * (Vec3::from(it[1]) - Vec3::from(it[0])).cross(Vec3::from(it[2]) - Vec3::from(it[0])).length()
    };
    assert!((corners.chunks(3).map(area).sum::<f32>() - std::f32::consts::PI).abs() < 0.01);
    assert_eq!((warnings(&loaded), corners.len()), (vec!["bad-face"], 3 * 999));
}

#[test]
fn a_node_hidden_by_its_scale_is_not_framed() {
    let mut gltf = Gltf::new();
    gltf.json["nodes"] = json!([{"mesh": 0}, {"mesh": 0, "translation": [90, 0, 0], "scale": [0, 0, 0]}, {"mesh": 0, "translation": [0, 0, 1], "scale": [1, 1, 0]}]);
    gltf.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    let stage = stage_at(&gltf.load(), None);
    assert_near(stage.bounds.max, Vec3::ONE);
    assert_eq!(stage.sources[0].instances[1].node, 2);
}

#[test]
fn morphed_colours_are_clamped_and_equal_poses_are_shared() {
    let mut gltf = Gltf::new();
    gltf.primitive()["attributes"]["COLOR_0"] = gltf.floats("VEC3", &[0.5; 9]).into();
    gltf.primitive()["targets"] = json!([{"COLOR_0": gltf.floats("VEC3", &[2.0, -2.0, 0.25].repeat(3))}]);
    gltf.json["nodes"] = json!([{"mesh": 0, "weights": [1]}, {"mesh": 0, "weights": [1]}]);
    gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
    let stage = stage_at(&gltf.load(), None);
    assert_eq!((stage.batches.len(), stage.batches[0].geometry.colors[0]), (1, [1.0, 0.0, 0.75, 1.0]));
}

#[test]
fn half_a_surrogate_pair_costs_one_character_of_a_name() {
    let mut gltf = Gltf::new();
    gltf.json["nodes"][0]["name"] = "NAME".into();
    let loaded = try_load("m.gltf", gltf.text().replace("NAME", r"a\ud83d \ud83d\ude00 \\ud83d\ude00"), &[]).unwrap();
    assert_eq!(loaded.scene.nodes[0].name, "a\u{fffd} 😀 \\ud83d\u{fffd}");
}

#[test]
fn what_a_small_file_expands_to_is_refused_by_name() {
    let mut doubling = Gltf::new();
    doubling.json["nodes"] =
        (1..=17).map(|next| json!({"children": [next, next]})).chain([json!({"mesh": 0})]).collect();
    assert_fails(doubling.try_load(), "limit-exceeded", "node-repeats");

    let mut square = Gltf::new();
    square.json["meshes"][0]["primitives"] = vec![square.primitive().clone(); 3000].into();
    (square.json["nodes"], square.json["scenes"]) = (vec![json!({"mesh": 0}); 3000].into(), json!([]));
    assert_fails(square.try_load(), "limit-exceeded", "posed-bytes");

    let mut morphed = Gltf::new();
    let points = morphed.floats("VEC3", &vec![0.5; 9 * 10_000]);
    *morphed.primitive() = json!({"attributes": {"POSITION": points}, "targets": [{"POSITION": points}]});
    morphed.json["nodes"] = (0..3000).map(|at| json!({"mesh": 0, "weights": [f64::from(at) / 3e3]})).collect();
    morphed.json["scenes"] = json!([]);
    assert_fails(morphed.try_load(), "limit-exceeded", "posed-bytes");
}
