//! 3MF and COLLADA.

use lustra_scene::{AlphaMode, Axis, Lens, LightKind, Slot, Wrap};

use crate::promises::tga;
use crate::support::*;

fn text(name: &str) -> String {
    String::from_utf8(fixture(name)).unwrap()
}

#[test]
fn a_3mf_file_has_its_components_colours_and_textures() {
    let loaded = load_fixture("everything.model");
    assert_eq!((loaded.scene.up, loaded.scene.metres_per_unit), (Axis::Z, Some(0.0254)));
    // Its matrices act on rows: x becomes 2y, and y becomes −x.
    assert_fills(&loaded, None, [9.0, 0.0, 5.0], [10.0, 2.0, 6.0]);
    let stage = stage_at(&loaded, None);
    let shown = |batch: &lustra_scene::Batch, corner: usize| {
        let color = by_corner(&batch.geometry, &batch.geometry.colors).get(corner).copied().unwrap_or([1.0; 4]);
        batch.material.factors.base_color * glam::Vec3::from_slice(&color)
    };
    let colors: Vec<_> = (stage.batches.iter().filter(|batch| batch.material.textures.is_empty()))
        .flat_map(|batch| (0..batch.geometry.indices.len()).map(move |corner| shown(batch, corner)))
        .collect();
    let count = |due: [f32; 3]| colors.iter().filter(|seen| seen.abs_diff_eq(due.into(), 1e-4)).count();
    assert_eq!(
        [[1.0, 0.0, 0.0], [linear(128.0 / 255.0); 3], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(count),
        [3, 3, 1, 2]
    );
    let mapped = stage.batches.iter().find(|batch| !batch.material.textures.is_empty()).unwrap();
    assert_eq!(mapped.material.textures[&Slot::BaseColor].sampler.wrap, [Wrap::Mirror, Wrap::Clamp]);
    assert_eq!(by_corner(&mapped.geometry, &mapped.geometry.uvs[0])[1], [1.0, 0.75]);
}

#[test]
fn a_3mf_colour_with_no_alpha_at_all_is_opaque() {
    let loaded = try_load("m.model", text("everything.model").replace("#FF0000", "#FF000000"), &[]).unwrap();
    assert_warns(&loaded, "opacity-repaired", "alpha");
    assert_eq!(material(&loaded, "Red").factors.alpha, 1.0);
}

const PACKAGE: &str = r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Target="/3D/top.model" Id="r" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"#;

fn package(components: &str) -> Vec<u8> {
    let top = format!(
        r#"<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" requiredextensions="p"
        xmlns:p="http://schemas.microsoft.com/3dmanufacturing/production/2015/06"><resources>
        <object id="1"><components>{components}</components></object></resources><build><item objectid="1"/></build></model>"#
    );
    zip(&[
        ("_rels/.rels", PACKAGE.as_bytes()),
        ("3D/Objects/a.model", &fixture("everything.model")),
        ("3D/top.model", top.as_bytes()),
        ("colour.tga", &tga(1, &[[9; 4]])),
    ])
}

#[test]
fn a_3mf_package_takes_objects_from_its_other_parts_and_refuses_a_cycle() {
    let loaded = try_load("m.3mf", package(r#"<component p:path="/3D/Objects/a.model" objectid="5"/>"#), &[]).unwrap();
    assert_eq!((stage_at(&loaded, None).triangle_count(), warnings(&loaded)), (4, vec![]));
    assert_eq!(loaded.scene.metres_per_unit, Some(0.001));
    let error = try_load("m.3mf", package(r#"<component objectid="1"/>"#), &[]).unwrap_err();
    assert!(error.to_string().contains("m.3mf"), "{error}");
}

#[test]
fn collada_has_its_transforms_in_order_and_moves() {
    let loaded = load_fixture("everything.dae");
    assert_eq!((loaded.scene.up, loaded.scene.metres_per_unit, warnings(&loaded)), (Axis::Z, Some(0.0254), vec![]));
    assert_fills(&loaded, None, [9.0, 0.0, 0.0], [10.0, 4.0, 0.0]);
    assert_fills(&loaded, Some(0.25), [9.0, 0.0, 1.0], [10.0, 4.0, 1.0]);
    assert!(
        matches!(loaded.scene.cameras[0].lens, Lens::Perspective { fov_y } if (fov_y.to_degrees() - 60.0).abs() < 1e-3)
    );
    assert_eq!(loaded.scene.lights[0].kind, LightKind::Directional);
}

#[test]
fn collada_phong_is_read_as_the_same_material_in_mtl() {
    let loaded = load_fixture("everything.dae");
    let library = b"newmtl Gloss\nKd 0.5 0 1\nKs 0.5 0.5 0.5\nNs 30\nd 0.25\n";
    let twin =
        try_load("m.obj", format!("mtllib m.mtl\n{TRIANGLE}usemtl Gloss\nf 1 2 3"), &[("m.mtl", library)]).unwrap();
    let (gloss, twin) = (material(&loaded, "Gloss"), material(&twin, "Gloss"));
    assert_eq!((&gloss.factors, gloss.alpha_mode), (&twin.factors, AlphaMode::Blend));
    let stage = stage_at(&loaded, None);
    let mapped = batch_of(&stage, "Mapped");
    assert_eq!(mapped.material.textures[&Slot::BaseColor].image.width, 2);
    assert_eq!(by_corner(&mapped.geometry, &mapped.geometry.uvs[0])[1], [1.0, 0.75]);
}

#[test]
fn collada_in_utf_16_or_in_a_zae_is_the_same() {
    let wide: Vec<u8> =
        format!("\u{feff}{}", text("everything.dae")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let manifest = b"<?xml version=\"1.0\"?><dae_root>./deep/er/real.dae</dae_root>";
    let packed = zip(&[("manifest.xml", manifest), ("decoy.dae", b"<COLLADA/>"), ("deep/er/real.dae", &wide)]);
    for (name, file) in [("m.dae", &wide), ("m.zae", &packed)] {
        assert_fills(&try_load(name, file, &[]).unwrap(), None, [9.0, 0.0, 0.0], [10.0, 4.0, 0.0]);
    }
}

#[test]
fn entities_are_never_expanded_and_deep_or_circular_nodes_are_refused() {
    let entities: String =
        (1..30).map(|at| format!("<!ENTITY e{at} \"{}\">", format!("&e{};", at - 1).repeat(10))).collect();
    let bomb = format!("<!DOCTYPE COLLADA [<!ENTITY e0 \"ha\">{entities}]><COLLADA><asset>&e29;</asset></COLLADA>");
    let error = try_load("m.dae", format!("<?xml version=\"1.0\"?>{bomb}"), &[]).unwrap_err();
    assert!(error.to_string().contains("entit"), "{error}");
    let deep = format!("<COLLADA>{}", "<node>".repeat(100_000));
    assert_fails(try_load("m.dae", deep, &[]), "limit-exceeded", "nesting");
    let circular =
        text("everything.dae").replace("<node id=\"rig\">", "<node id=\"rig\"><instance_node url=\"#rig\"/>");
    assert!(try_load("m.dae", circular, &[]).unwrap_err().to_string().contains("m.dae"));
}
