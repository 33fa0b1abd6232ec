use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use lustra_formats::Outcome;
use lustra_scene::{Channel, Filter, Lens, LightKind, Property, Selection, Slot, Topology, Wrap};
use serde_json::{Value, json};

use crate::support::*;

fn with_material(material: Value) -> Gltf {
    let mut gltf = Gltf::new();
    gltf.primitive()["attributes"]["TEXCOORD_0"] = gltf.floats("VEC2", &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0]).into();
    gltf.primitive()["material"] = 0.into();
    gltf.json["materials"] = json!([material]);
    gltf.json["textures"] = json!([{"source": 0}]);
    gltf.json["images"] = json!([{"uri": "colour.tga"}]);
    gltf
}

#[test]
fn every_layer_reaches_its_factor_and_slot() {
    let factors = [
        ("ior", "ior", "ior", 2.5),
        ("emissive_strength", "emissiveStrength", "emissive_strength", 9.0),
        ("specular", "specularFactor", "specular_weight", 0.25),
        ("specular", "specularColorFactor", "specular_tint", 3.0),
        ("transmission", "transmissionFactor", "transmission", 0.25),
        ("volume", "thicknessFactor", "thickness", 2.0),
        ("volume", "attenuationDistance", "attenuation_distance", 2.0),
        ("volume", "attenuationColor", "attenuation_color", 0.25),
        ("dispersion", "dispersion", "dispersion", 2.0),
        ("clearcoat", "clearcoatFactor", "clearcoat", 0.25),
        ("clearcoat", "clearcoatRoughnessFactor", "clearcoat_roughness", 0.25),
        ("sheen", "sheenColorFactor", "sheen_color", 0.25),
        ("sheen", "sheenRoughnessFactor", "sheen_roughness", 0.25),
        ("iridescence", "iridescenceFactor", "iridescence", 0.25),
        ("iridescence", "iridescenceIor", "iridescence_ior", 2.0),
        ("iridescence", "iridescenceThicknessMinimum", "iridescence_thickness_min", 500.0),
        ("iridescence", "iridescenceThicknessMaximum", "iridescence_thickness_max", 50.0),
        ("anisotropy", "anisotropyStrength", "anisotropy", 0.25),
        ("anisotropy", "anisotropyRotation", "anisotropy_rotation", -2.0),
        ("diffuse_transmission", "diffuseTransmissionFactor", "diffuse_transmission", 0.25),
        ("diffuse_transmission", "diffuseTransmissionColorFactor", "diffuse_transmission_color", 0.25),
    ];
    let load = |extension: &str, key: &str, value: Value| {
        let loaded = with_material(json!({"extensions": {format!("KHR_materials_{extension}"): {key: value}}})).load();
        assert!(loaded.diagnostics.is_empty() && loaded.report.materials[0].properties[0].outcome == Outcome::Honoured);
        loaded.scene.materials[0].clone()
    };
    for (extension, key, name, value) in factors {
        let property = Property::named(name).unwrap();
        let written = if property.info().is_color { json!([value, value, value]) } else { json!(value) };
        assert_eq!(load(extension, key, written).factors.get(property), Vec3::splat(value), "{key}");
    }
    let textures = [
        ("specular", "specular", Slot::SpecularWeight),
        ("specular", "specularColor", Slot::SpecularTint),
        ("transmission", "transmission", Slot::Transmission),
        ("volume", "thickness", Slot::Thickness),
        ("clearcoat", "clearcoat", Slot::Clearcoat),
        ("clearcoat", "clearcoatRoughness", Slot::ClearcoatRoughness),
        ("clearcoat", "clearcoatNormal", Slot::ClearcoatNormal),
        ("sheen", "sheenColor", Slot::SheenColor),
        ("sheen", "sheenRoughness", Slot::SheenRoughness),
        ("iridescence", "iridescence", Slot::Iridescence),
        ("iridescence", "iridescenceThickness", Slot::IridescenceThickness),
        ("anisotropy", "anisotropy", Slot::Anisotropy),
        ("diffuse_transmission", "diffuseTransmission", Slot::DiffuseTransmission),
        ("diffuse_transmission", "diffuseTransmissionColor", Slot::DiffuseTransmissionColor),
    ];
    for (extension, key, slot) in textures {
        assert!(load(extension, &format!("{key}Texture"), json!({"index": 0})).textures.keys().eq([&slot]), "{key}");
    }
}

#[test]
fn specular_glossiness_replaces_metallic_roughness() {
    let glossy = |fields: Value| {
        let material = json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "extensions": {"KHR_materials_pbrSpecularGlossiness": fields}});
        with_material(material).load().scene.materials[0].clone()
    };
    let f = glossy(json!({"specularFactor": [0.5, 0.5, 0.5], "glossinessFactor": 0.75})).factors.clone();
    assert_eq!((f.base_color, f.metallic, f.ior, f.specular_tint.x, f.roughness), (Vec3::ONE, 0.0, 0.0, 0.5, 0.25));
    let mapped = glossy(json!({"glossinessFactor": 0.75, "specularGlossinessTexture": {"index": 0}}));
    let texture = &mapped.textures[&Slot::Roughness];
    assert_eq!(texture.channel, Some(Channel::A));
    assert_close(mapped.factors.roughness * (texture.bias + texture.gain * 0.4), 1.0 - 0.75 * 0.4);
    assert_eq!(glossy(json!({"glossinessFactor": "high"})).factors.roughness, 1.0);
}

#[test]
fn a_malformed_factor_takes_its_default_with_a_warning() {
    let text = with_material(json!({"pbrMetallicRoughness": {"roughnessFactor": 0.123}})).text();
    for bad in ["null", "\"0.1\"", "[]", "-1", "NaN", "-Infinity", "1e999", "1e39"] {
        let loaded = try_load("m.gltf", text.replace("0.123", bad), &[]).unwrap();
        assert_eq!(loaded.scene.materials[0].factors.roughness, 1.0, "{bad}");
        assert_warns(&loaded, "bad-value", "/materials/0/pbrMetallicRoughness/roughnessFactor");
    }
    let ior = |ior: f32| {
        with_material(json!({"extensions": {"KHR_materials_ior": {"ior": ior}}})).load().scene.materials[0].factors.ior
    };
    assert_eq!([ior(0.0), ior(0.5)], [0.0, 1.5]);
}

#[test]
fn a_texture_keeps_its_transform_sampler_and_set() {
    let transform = json!({"offset": [0, 1], "rotation": FRAC_PI_2, "scale": [0.5, 0.5], "texCoord": 7});
    let mut gltf =
        with_material(json!({"emissiveTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}}}));
    gltf.primitive()["attributes"]["TEXCOORD_7"] = gltf.floats("VEC2", &[0.7; 6]).into();
    gltf.json["textures"][0]["sampler"] = 0.into();
    gltf.json["samplers"] = json!([{"magFilter": 9728, "minFilter": 9985, "wrapS": 33071, "wrapT": 33648}]);
    let loaded = gltf.load();
    let texture = &loaded.scene.materials[0].textures[&Slot::Emissive];
    assert_near(texture.transform.transform_point2(Vec2::X).extend(0.0), [0.0, 0.5, 0.0]);
    assert_eq!(geometry(&loaded).uvs[usize::from(texture.uv_set)], [[0.7; 2]; 3]);
    let sampler = texture.sampler;
    assert_eq!(
        (sampler.wrap, sampler.mag, sampler.min, sampler.mip),
        ([Wrap::Clamp, Wrap::Mirror], Filter::Nearest, Filter::Linear, Some(Filter::Nearest))
    );
}

#[test]
fn a_texture_falls_back_to_its_core_image() {
    let mut gltf = with_material(json!({"emissiveTexture": {"index": 0}}));
    gltf.json["textures"][0]["extensions"] =
        json!({"EXT_texture_webp": {"source": gltf.push("images", json!({"uri": "gone%20away.webp"}))}});
    let loaded = gltf.load();
    assert_eq!(loaded.scene.materials[0].textures[&Slot::Emissive].image.name, "colour.tga");
    assert_warns(&loaded, "missing-texture", "away.webp");
}

#[test]
fn unknown_extensions_warn_when_used_and_fail_when_required() {
    let mut gltf = with_material(json!({"extensions": {"KHR_materials_subsurface": {"weight": 1}}, "shininess": 3}));
    let loaded = gltf.load();
    assert_eq!(warnings(&loaded), ["unknown-extension", "unknown-statement"]);
    assert_warns(&loaded, "unknown-extension", "KHR_materials_subsurface");
    assert!(loaded.report.materials[0].properties.iter().map(|p| p.outcome).eq([Outcome::Ignored; 2]));
    gltf.json["extensionsRequired"] = json!(["KHR_materials_subsurface"]);
    assert_fails(gltf.try_load(), "unsupported-extension", "KHR_materials_subsurface");
}

#[test]
fn a_material_that_needs_coordinates_warns_without_them() {
    let brushed = json!({"extensions": {"KHR_materials_anisotropy": {"anisotropyStrength": 1}}});
    for material in [json!({"emissiveTexture": {"index": 0}}), brushed] {
        let mut gltf = with_material(material);
        gltf.primitive()["attributes"]["TEXCOORD_0"] = Value::Null;
        assert_eq!(warnings(&gltf.load()), ["missing-uvs"]);
    }
}

#[test]
fn any_version_two_loads_unless_it_needs_more() {
    let load = |asset: Value| {
        let mut gltf = Gltf::new();
        gltf.json["asset"] = asset;
        gltf.try_load()
    };
    assert_eq!(load(json!({"version": "2.7"})).unwrap().scene.materials[0].name, "default");
    assert_fails(load(json!({"version": "2.1", "minVersion": "2.1"})), "unsupported-version", "minVersion");
    assert_fails(load(json!({"version": "1.0"})), "unsupported-version", "1.0");
}

#[test]
fn strips_fans_and_loops_become_lists() {
    let cases: [(u8, Topology, &[u32]); 6] = [
        (0, Topology::Points, &[0, 1, 2, 3]),
        (1, Topology::Lines, &[0, 1, 2, 3]),
        (2, Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (3, Topology::Lines, &[0, 1, 1, 2, 2, 3]),
        (5, Topology::Triangles, &[0, 1, 2, 1, 3, 2]),
        (6, Topology::Triangles, &[1, 2, 0, 2, 3, 0]),
    ];
    for (mode, topology, indices) in cases {
        let mut gltf = Gltf::new();
        *gltf.primitive() = json!({"mode": mode, "attributes": {"POSITION": gltf.floats("VEC3", &[0.0; 12])}});
        let loaded = gltf.load();
        assert_eq!((geometry(&loaded).topology, &geometry(&loaded).indices[..]), (topology, indices));
    }
}

#[test]
fn accessors_may_be_interleaved_quantized_and_sparse() {
    let mut gltf = Gltf::new();
    let view = gltf
        .view(bytemuck::cast_slice::<i16, u8>(&[1, 2, 3, 0, -32768, 32767, 4, 5, 6, 0, 0, -32767, 7, 8, 9, 0, 0, 0]));
    gltf.json["bufferViews"][view]["byteStride"] = 12.into();
    let sparse = json!({"count": 1, "indices": {"bufferView": gltf.view(&[1]), "componentType": 5121}, "values": {"bufferView": gltf.view(&[255, 255, 0, 1, 0, 0])}});
    let positions = gltf.push(
        "accessors",
        json!({"bufferView": view, "componentType": 5122, "type": "VEC3", "count": 3, "sparse": sparse}),
    );
    let uvs = gltf.push("accessors", json!({"bufferView": view, "byteOffset": 8, "componentType": 5122, "normalized": true, "type": "VEC2", "count": 3}));
    gltf.primitive()["attributes"] = json!({"POSITION": positions, "TEXCOORD_0": uvs});
    let loaded = gltf.load();
    assert_eq!(geometry(&loaded).positions, [[1.0, 2.0, 3.0], [-1.0, 256.0, 0.0], [7.0, 8.0, 9.0]]);
    assert_eq!(geometry(&loaded).uvs[0], [[-1.0, 1.0], [0.0, -1.0], [0.0, 0.0]]);
}

#[test]
fn broken_structure_is_an_error_with_its_pointer() {
    let broken = |edit: fn(&mut Gltf)| {
        let mut gltf = Gltf::new();
        edit(&mut gltf);
        gltf.try_load()
    };
    assert_fails(
        broken(|g| g.primitive()["attributes"]["POSITION"] = 9.into()),
        "index-out-of-range",
        "/attributes/POSITION: index 9",
    );
    assert_fails(broken(|g| g.json["accessors"][0]["count"] = 4.into()), "index-out-of-range", "/accessors/0");
    assert_fails(
        broken(|g| g.primitive()["indices"] = g.accessor("SCALAR", 5121, &[0u8, 1, 77]).into()),
        "index-out-of-range",
        "77",
    );
    assert_fails(broken(|g| g.primitive()["indices"] = g.floats("SCALAR", &[0.0; 3]).into()), "malformed", "floats");
    assert_fails(broken(|g| g.json["nodes"][0]["children"] = json!([0])), "node-cycle", "/nodes/0/children");
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    for file in [Gltf::new().glb(), Gltf::new().text().into_bytes()] {
        (1..file.len())
            .for_each(|length| assert_fails(try_load("m.glb", &file[..length], &[]), "truncated", "truncated"));
    }
    let mut gltf = Gltf::new();
    gltf.json["buffers"] = json!([{"uri": "a%20b.bin", "byteLength": 36}]);
    assert_fails(try_load("m.gltf", gltf.json.to_string(), &[("a b.bin", &[0; 20])]), "truncated", "a b.bin");
    assert_fails(try_load("m.gltf", gltf.json.to_string(), &[]), "missing-buffer", "b.bin");
}

#[test]
fn primitives_that_differ_only_in_material_share_their_geometry() {
    let mut gltf = with_material(json!({}));
    let mut twin = gltf.json["meshes"][0].clone();
    twin["primitives"][0]["material"] = Value::Null;
    gltf.push("meshes", twin);
    let scene = gltf.load().scene;
    let [a, b] = [0, 1].map(|mesh| &scene.meshes[mesh].primitives[0]);
    assert!(Arc::ptr_eq(&a.geometry, &b.geometry));
    assert_eq!((a.material, b.material, scene.materials[1].factors.metallic), (0, 1, 1.0));
}

#[test]
fn primitives_that_share_one_large_accessor_keep_only_their_own_vertices() {
    let mut gltf = Gltf::new();
    let positions = gltf.floats("VEC3", &(0..90_000).map(|number| number as f32).collect::<Vec<_>>());
    let mut primitive = |first: u32| json!({"attributes": {"POSITION": positions}, "indices": gltf.accessor("SCALAR", 5125, &[first + 9, first, first + 4])});
    gltf.json["meshes"][0]["primitives"] = (0..1000).map(&mut primitive).collect();
    let loaded = gltf.load();
    let last = &loaded.scene.meshes[0].primitives[999].geometry;
    assert_eq!(last.positions.len(), 3);
    assert!(by_corner(last, &last.positions).iter().map(|position| position[0] / 3.0).eq([1008.0, 999.0, 1003.0]));
}

#[test]
fn lights_cameras_variants_and_instances_reach_the_stage() {
    let loaded =
        try_load("m.gltf", fixture("everything.gltf"), &[("colour.tga", &crate::promises::tga(1, &[[9; 4]]))]).unwrap();
    assert_eq!(loaded.diagnostics, []);
    let stage = loaded.scene.stage(&Selection { variant: Some(0), ..Selection::default() }).unwrap();
    assert!(stage.batches[0].material.unlit && !stage_at(&loaded, None).batches[0].material.unlit);
    assert_eq!(stage.triangle_count(), 2 + 2 * 2);
    // Half a turn about Y after a scale of (2, 1, −1), then the same again as a shift.
    assert_near(stage.batches[1].instances[1].world_from_mesh.transform_point3(Vec3::ONE), [0.0, 2.0, 0.0]);
    let light = &stage.lights[0];
    assert_eq!((light.position, light.direction, light.light.range), (4.0 * Vec3::Z, Vec3::Z, 5.0));
    assert_eq!(light.light.kind, LightKind::Spot { inner: 0.0, outer: 0.5 });
    let lenses: Vec<_> = stage.cameras.iter().map(|placed| placed.camera.lens).collect();
    assert_eq!(lenses, [Lens::Perspective { fov_y: 0.5 }, Lens::Orthographic { half_height: 2.0 }]);
}

/// Makes `gltf` move `pointer` from the first half of `values` to the second in one second.
fn animate(gltf: &mut Gltf, pointer: &str, kind: &str, values: &[f32]) {
    let sampler = json!({"input": gltf.floats("SCALAR", &[0.0, 1.0]), "output": gltf.floats(kind, values)});
    let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    gltf.json["animations"] = json!([{"samplers": [sampler], "channels": [{"sampler": 0, "target": target}]}]);
}

#[test]
fn pointers_animate_materials_textures_and_visibility() {
    let transform = json!({"KHR_texture_transform": {"scale": [2, 2]}});
    let mut gltf = with_material(json!({"normalTexture": {"index": 0, "extensions": transform}}));
    let mut halfway = |pointer: &str, kind: &str, values: &[f32]| {
        animate(&mut gltf, &format!("/materials/0/{pointer}"), kind, values);
        stage_at(&gltf.load(), Some(0.5)).batches[0].material.clone()
    };
    let faded = halfway("pbrMetallicRoughness/baseColorFactor", "VEC4", &[1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.5]);
    assert_eq!((faded.factors.base_color, faded.factors.alpha), (Vec3::new(0.5, 0.0, 0.5), 0.75));
    assert_eq!(halfway("normalTexture/scale", "SCALAR", &[0.0, 4.0]).factors.normal_scale, 2.0);
    assert_eq!(halfway("extensions/KHR_materials_ior/ior", "SCALAR", &[1.0, 3.0]).factors.ior, 2.0);
    let slid = halfway("normalTexture/extensions/KHR_texture_transform/offset", "VEC2", &[0.0, 0.0, 1.0, 0.0]);
    assert_eq!(slid.textures[&Slot::Normal].transform.transform_point2(Vec2::ONE), Vec2::new(2.5, 2.0));

    animate(&mut gltf, "/nodes/0/extensions/KHR_node_visibility/visible", "SCALAR", &[1.0, 0.0]);
    assert_eq!([0.0, 1.0].map(|time| stage_at(&gltf.load(), Some(time)).batches.len()), [1, 0]);
    animate(&mut gltf, "/materials/0/wobble", "SCALAR", &[0.0, 1.0]);
    assert_warns(&gltf.load(), "bad-animation", "wobble");
    animate(&mut gltf, "/nodes/0/scale", "SCALAR", &[0.0, 1.0]);
    assert_warns(&gltf.load(), "bad-animation", "do not match");
}

#[test]
fn a_skin_with_two_sets_of_weights_follows_a_morph() {
    let mut gltf = Gltf::new();
    for (set, joint) in [0u8, 1].into_iter().enumerate() {
        gltf.primitive()["attributes"][format!("JOINTS_{set}")] = gltf.accessor("VEC4", 5121, &[joint; 12]).into();
        gltf.primitive()["attributes"][format!("WEIGHTS_{set}")] = gltf.floats("VEC4", &[0.125; 12]).into();
    }
    gltf.primitive()["targets"] = json!([{"POSITION": 0}]);
    let mut binds = [glam::Mat4::IDENTITY; 2];
    binds[1].w_axis.z = -2.0;
    gltf.json["skins"] =
        json!([{"joints": [1, 2], "inverseBindMatrices": gltf.floats("MAT4", bytemuck::cast_slice(&binds))}]);
    gltf.json["nodes"] =
        json!([{"mesh": 0, "skin": 0, "weights": [2], "translation": [9, 9, 9]}, {}, {"translation": [0, 0, 6]}]);
    let bounds = stage_at(&gltf.load(), None).bounds;
    assert_near(bounds.min, [0.0, 0.0, 2.0]);
    assert_near(bounds.max, [3.0, 3.0, 2.0]);
    gltf.json["skins"][0]["joints"] = json!([1]);
    assert_warns(&gltf.load(), "bad-skin", "joint 1");
}

#[test]
fn a_material_that_is_no_object_is_the_default() {
    let mut gltf = Gltf::new();
    gltf.json["materials"] = json!([null, 3]);
    assert_eq!(gltf.load().scene.materials[1].factors.metallic, 1.0);
}

#[test]
fn half_a_skin_and_a_variant_without_coordinates_are_told_of() {
    let mut gltf = Gltf::new();
    let joints = gltf.accessor("VEC4", 5121, &[0u8; 12]);
    gltf.primitive()["attributes"]["JOINTS_0"] = joints.into();
    assert_warns(&gltf.load(), "bad-skin", "WEIGHTS_0");

    let image = gltf.view(&lustra_formats::encode::png([2, 1], &[[255; 4], [9; 4]]).unwrap());
    gltf.json["images"] = json!([{"bufferView": image, "mimeType": "image/png"}]);
    gltf.json["textures"] = json!([{"source": 0}]);
    gltf.json["materials"] = json!([{"name": "painted", "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}]);
    gltf.json["extensions"] = json!({"KHR_materials_variants": {"variants": [{"name": "v"}]}});
    gltf.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}});
    assert_warns(&gltf.load(), "missing-uvs", "painted");
}
