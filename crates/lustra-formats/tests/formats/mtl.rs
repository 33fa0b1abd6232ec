use std::sync::Arc;

use glam::{Vec2, Vec3};
use lustra_formats::{LoadOptions, Loaded, MemoryResolver, MtlDialect, Outcome, load};
use lustra_scene::{AlphaMode, Channel, Material, Slot, Wrap};

use crate::promises::tga;
use crate::support::*;

const BLENDER: &str = "# Blender 4.2.0 MTL File: 'None'";
/// The linear value of sRGB 0.5.
const HALF: f32 = 0.21404;

fn load_with(header: &str, body: &str, mtl_dialect: Option<MtlDialect>) -> Loaded {
    let grey = |levels: &[u8]| tga(levels.len() as u16, &levels.iter().map(|&l| [l, l, l, 255]).collect::<Vec<_>>());
    let files = MemoryResolver::from_iter([
        ("m.mtl", format!("{header}\nnewmtl clay\n{}\n", body.replace(';', "\n")).into_bytes()),
        ("wood.tga", tga(2, &[[150, 90, 40, 255], [120, 70, 30, 255]])),
        ("oak plank 01.tga", tga(1, &[[1, 2, 3, 255]])),
        ("leaf.tga", tga(2, &[[0, 200, 0, 255], [0, 200, 0, 0]])),
        ("veiled.tga", tga(2, &[[9, 9, 9, 0], [200, 9, 9, 0]])),
        ("normals.tga", tga(2, &[[128, 128, 255, 255], [200, 128, 232, 255]])),
        ("holes.tga", grey(&[0, 255, 255, 255, 255, 128])),
        ("smoke.tga", grey(&[0, 255, 255, 255, 128])),
        ("ramp.tga", grey(&[0, 85, 170, 255])),
        ("slope.tga", tga(1, &[255, 170, 85, 0].map(|l| [l, l, l, 255]))),
        ("level.tga", grey(&[77, 77])),
    ]);
    let model = format!("mtllib m.mtl\n{TRIANGLE}usemtl clay\nf 1/1 2/1 3/1\n");
    load("m.obj", model.as_bytes(), &files, &LoadOptions { mtl_dialect, ..LoadOptions::default() }).unwrap()
}

fn loaded(body: &str) -> Loaded {
    load_with("", body, None)
}

/// The material, which must give no warning.
#[track_caller]
fn written_by(header: &str, body: &str) -> Arc<Material> {
    let loaded = load_with(header, body, None);
    assert!(warnings(&loaded).is_empty(), "{:#?}", loaded.diagnostics);
    loaded.scene.materials[0].clone()
}

#[track_caller]
fn classic(body: &str) -> Arc<Material> {
    written_by("", body)
}

#[test]
fn ns_becomes_roughness_by_dialect() {
    for (ns, principled, phong) in
        [(0, 1.0, 1.0), (10, 0.9, 0.6389), (32, 0.8211, 0.4925), (250, 0.5, 0.2985), (1000, 0.0, 0.2114)]
    {
        assert_close(written_by(BLENDER, &format!("Ns {ns}")).factors.roughness, principled);
        assert_close(classic(&format!("Ns {ns}")).factors.roughness, phong);
    }
    assert_close(written_by("# Blender v2.93.1 OBJ File: ''", "Ns 225").factors.roughness, 0.5);
    assert_close(classic("Ns 32;Pr 0.3").factors.roughness, 0.3);
}

#[test]
fn the_dialect_is_detected_and_can_be_set() {
    let dialect = |header: &str, body: &str, chosen| load_with(header, body, chosen).report.mtl_dialect.unwrap().name();
    assert_eq!(dialect(BLENDER, "", None), "principled");
    assert_eq!(dialect("# Blender v2.79 (sub 0) OBJ File", "Ni 1.45", None), "classic");
    assert_eq!(dialect("# Blender MTL File: 'a.blend'", "Ni 1.45", None), "principled");
    assert_eq!(dialect("# Blender MTL File: 'a.blend'", "Ni 1", None), "classic");
    assert_eq!(dialect("# Tidied by hand after Blender 4.2", "", None), "classic");
    assert_eq!(dialect(BLENDER, "", Some(MtlDialect::Classic)), "classic");
    assert_close(load_with("", "Ns 250", Some(MtlDialect::Principled)).scene.materials[0].factors.roughness, 0.5);
}

#[test]
fn colours_are_srgb_except_from_blender() {
    let material = classic("Kd 0.5;Ke 4 2 0");
    assert_near(material.factors.base_color, Vec3::splat(HALF));
    assert_near(material.factors.emissive, [4.0, 4.0 * HALF, 0.0]);
    assert_eq!(
        (material.stylized.color, material.stylized.emissive),
        (Some(Vec3::splat(0.5)), Some(Vec3::new(4.0, 2.0, 0.0)))
    );
    assert_near(written_by("# Blender v2.79 (sub 0) OBJ File", "Kd 0.5").factors.base_color, Vec3::splat(0.5));
    // The D65 white point at half its luminance.
    assert_near(classic("Kd xyz 0.475235 0.5 0.544415").factors.base_color, Vec3::splat(0.5));
}

#[test]
fn a_constant_beside_its_map_multiplies_unless_it_is_a_placeholder() {
    let base = |header: &str, kd: &str| written_by(header, &format!("{kd};map_Kd wood.tga")).factors.base_color.x;
    assert_close(base("", "Kd 0.5"), HALF);
    assert_close(base(BLENDER, "Kd 0.5"), 0.5);
    for (header, kd) in [
        ("", "Kd 0 0 0"),
        ("", ""),
        ("# 3ds Max Wavefront OBJ Exporter", "Kd 0.3"),
        ("", "Kd 0.588"),
        ("# Alias OBJ Material File", "Kd 0.3"),
        (BLENDER, "Kd 0.8"),
    ] {
        assert_close(base(header, kd), 1.0);
    }
    assert_near(classic("Ke 0 0 0;map_Ke wood.tga").factors.emissive, Vec3::ONE);
}

#[test]
fn a_missing_texture_keeps_the_constant() {
    let loaded = load_with("# 3ds Max", "Kd 0.5;map_Kd moss.png;Ke 0;map_Ke glow.png;map_Pm metal.png", None);
    let factors = &loaded.scene.materials[0].factors;
    assert_near([factors.base_color.x, factors.emissive.x, factors.metallic], [HALF, 0.0, 0.0]);
    assert_warns(&loaded, "missing-texture", "m.mtl:4: texture \"moss.png\"");
}

#[test]
fn ks_tints_an_ordinary_dielectric_and_is_a_reflectance_only_in_a_mirror() {
    let plastic = classic("Ks 0.5 0.25 1;Ns 30;Ni 1").factors.clone();
    assert_eq!(
        (plastic.specular_tint, plastic.specular_weight, plastic.ior, plastic.metallic),
        (Vec3::new(1.0, 0.5, 2.0), 1.0, 1.5, 0.0)
    );
    for matte in ["Ks 0;Ns 30", "Ks 1;Ns 0", "Ks 1", "Ks 1;Ns 30;illum 1", "illum 3"] {
        assert_eq!(classic(matte).factors.specular_weight, 0.0, "{matte}");
    }
    assert_eq!(written_by(BLENDER, "Ks 0.5;Ns 0").factors.specular_weight, 1.0);
    let mirror = classic("illum 5;Ks 0.9").factors.clone();
    assert_eq!((mirror.ior, mirror.specular_tint.x, mirror.specular_weight, mirror.roughness), (0.0, 0.9, 1.0, 0.0));
}

#[test]
fn the_stylized_highlight_takes_ks_and_ns_before_pr() {
    let highlight = |body: &str| {
        let stylized = loaded(body).scene.materials[0].stylized.clone();
        (stylized.specular.unwrap().x, stylized.shininess.unwrap())
    };
    assert_eq!(highlight("Ks 0.5;Ns 900;Pr 0.5;Pm 1"), (0.5, 900.0));
    assert_eq!(highlight("Kd 0.25;Ks 1;Ns 0;Pr 0.5;Pm 1"), (0.25, 30.0));
    assert_eq!(highlight("Pr 0.5"), (0.04, 30.0));
    for none in ["Ks 1;Ns 0", "Ns 12", "Pr 1;Pm 1", "Pr nan;Pm 1"] {
        assert_eq!(highlight(none), (0.0, 0.0), "{none}");
    }
}

#[test]
fn a_malformed_factor_is_reported_and_never_makes_a_mirror() {
    for bad in ["Pr nan", "Pr", "Pr -1", "Pr 0.1x", "Pr 1.#QNAN", "Pr 1e99", "Ns inf", "Ns -5"] {
        for rest in ["Pm 1", "illum 3;Ks 1"] {
            let loaded = loaded(&format!("{bad};{rest}"));
            assert_eq!(loaded.scene.materials[0].factors.roughness, 1.0, "{bad}");
            assert_warns(&loaded, "bad-value", &format!("\"clay\": {}", &bad[..2]));
        }
    }
}

#[test]
fn blender_keeps_metalness_in_ka_and_map_refl() {
    assert_close(written_by(BLENDER, "Ka 0.8;illum 3").factors.metallic, 0.8);
    assert_close(written_by(BLENDER, "Ka 1;illum 2").factors.metallic, 0.0);
    assert_close(classic("Ka 0.8;illum 3").factors.metallic, 0.0);
    let mapped = written_by(BLENDER, "Ns 250;map_Ns -imfchan g wood.tga;map_refl -imfchan b wood.tga");
    let [roughness, metallic] = [Slot::Roughness, Slot::Metallic].map(|slot| &mapped.textures[&slot]);
    assert_eq!((mapped.factors.roughness, mapped.factors.metallic), (1.0, 1.0));
    assert_eq!((roughness.channel, metallic.channel), (Some(Channel::G), Some(Channel::B)));
    assert!(Arc::ptr_eq(&roughness.image, &metallic.image));
}

#[test]
fn a_classic_map_ns_scales_the_exponent() {
    let material = classic("Ns 30;map_Ns ramp.tga");
    for (level, exponent) in [(0.0, 0.0f32), (0.5, 15.0), (1.0, 30.0)] {
        assert_close(material.textures[&Slot::Roughness].scalar(level), (2.0 / (exponent + 2.0)).powf(0.25));
    }
    assert_eq!(material.factors.roughness, 1.0);
}

#[test]
fn glass_and_the_layers() {
    let glass = classic("illum 7;Kd 0;Tf 0.25 1 0.5;Ni 1").factors.clone();
    assert_eq!(
        (glass.transmission, glass.base_color, glass.ior, glass.alpha),
        (1.0, Vec3::new(0.25, 1.0, 0.5), 1.0, 1.0)
    );
    assert_eq!(classic("illum 2;Tf 1").factors.transmission, 0.0);
    let principled = written_by(BLENDER, "Tf 0.5;Pc 2;illum 6").factors.clone();
    assert_eq!((principled.transmission, principled.clearcoat), (0.5, 0.5));
    let f = classic("Pc 0.5;Pcr 0.25;Ps 0.75;aniso 0.5;anisor 0.25").factors.clone();
    assert_eq!(
        [f.clearcoat, f.clearcoat_roughness, f.sheen_color.y, f.sheen_roughness, f.anisotropy],
        [0.5, 0.25, 0.75, 0.5, 0.5]
    );
    assert_close(f.anisotropy_rotation, std::f32::consts::FRAC_PI_2);
    assert!(classic("illum 0").unlit && !written_by(BLENDER, "illum 0").unlit);
}

#[test]
fn opacity_is_read_in_the_sense_that_was_meant() {
    let cases = [
        ("d 0.75;Tr 0.75", 0.75),
        ("Tr 0.75;d 0.5", 0.5),
        ("Tr 0.25", 0.75),
        ("illum 4;Tf 0.5", 0.5),
        ("illum 4;Tf 1", 1.0),
        ("d 0", 0.0),
    ];
    for (body, alpha) in cases {
        let material = classic(body);
        assert_eq!((material.factors.alpha, material.alpha_mode == AlphaMode::Blend), (alpha, alpha < 1.0), "{body}");
    }
    for body in ["Tr 1", "d 0;map_d holes.tga", "illum 4;Tf 0"] {
        assert_eq!(loaded(body).scene.materials[0].factors.alpha, 1.0);
        assert_warns(&loaded(body), "opacity-repaired", "clay");
    }
}

#[test]
fn a_mask_applies_once_from_the_channel_that_holds_it() {
    // The channel of the alpha slot, whether the base colour still has alpha, and the mode.
    let reading = |body: &str| {
        let material = classic(body);
        let has_alpha =
            material.textures.get(&Slot::BaseColor).is_some_and(|base| base.image.texels.iter().any(|t| t[3] < 255));
        (material.textures.get(&Slot::Alpha).and_then(|mask| mask.channel), has_alpha, material.alpha_mode)
    };
    assert_eq!(reading("map_d holes.tga"), (Some(Channel::Luminance), false, AlphaMode::Mask));
    assert_eq!(reading("map_d smoke.tga"), (Some(Channel::Luminance), false, AlphaMode::Blend));
    assert_eq!(reading("d 0.9;map_d holes.tga"), (Some(Channel::Luminance), false, AlphaMode::Blend));
    assert_eq!(reading("map_d leaf.tga"), (Some(Channel::A), false, AlphaMode::Mask));
    assert_eq!(reading("map_d -imfchan g leaf.tga"), (Some(Channel::G), false, AlphaMode::Blend));
    assert_eq!(reading("map_Kd leaf.tga"), (None, true, AlphaMode::Mask));
    assert_eq!(reading("map_Kd leaf.tga;map_d ./LEAF.tga"), (None, true, AlphaMode::Mask));
    assert_eq!(reading("map_Kd leaf.tga;map_d holes.tga"), (Some(Channel::Luminance), false, AlphaMode::Mask));
    assert_eq!(reading("map_Kd veiled.tga"), (None, false, AlphaMode::Opaque));
}

#[test]
fn map_options_come_before_or_after_a_name_with_spaces() {
    let lines = [
        "-s 2 3 -o 0.25 -0.125 0 -clamp on -mm 0.25 0.5 oak plank 01.tga",
        "oak plank 01.tga -o 0.25 -0.125 -S 2 3 1 -clamp ON -mm .25 .5 # grain",
        "-blendu off -s 2 3 \"oak plank 01.tga\" -mm 0.25 0.5 -o 0.25 -0.125 -clamp on",
    ];
    for line in lines {
        let texture = classic(&format!("map_Kd {line}")).textures[&Slot::BaseColor].clone();
        assert_eq!(
            (texture.image.texels[0], texture.sampler.wrap, texture.bias, texture.gain),
            ([1, 2, 3, 255], [Wrap::Clamp; 2], 0.25, 0.5)
        );
        // The file's (0.5, 0.25) goes to (1.25, 0.625); both count v from the bottom.
        assert_eq!(texture.transform.transform_point2(Vec2::new(0.5, 1.0 - 0.25)), Vec2::new(1.25, 1.0 - 0.625));
    }
    assert_warns(&loaded("map_Kd -t 1 1 wood.tga"), "unsupported-property", "-t 1 1");
}

#[test]
fn the_image_decides_whether_bump_holds_heights_or_normals() {
    let normal_map = classic("map_Bump -bm 0.5 normals.tga");
    assert_eq!(
        (normal_map.textures[&Slot::Normal].image.texels[1], normal_map.factors.normal_scale),
        ([200, 128, 232, 255], 0.5)
    );
    assert!(classic("bump level.tga").textures.is_empty());
    assert!(classic("bump wood.tga").textures[&Slot::Normal].image.name.contains("as normals"));
    // A third of the height in a quarter of the width, with a height of 0.02 × 37.5, is a slope of 1.
    let leaning = (127.5 * (1.0 - 0.5f32.sqrt())).round() as u8;
    let texel = |name: &str| classic(&format!("bump -bm 37.5 {name}")).textures[&Slot::Normal].image.texels[1];
    assert_eq!(texel("ramp.tga"), [leaning, 128, 255 - leaning, 255]);
    assert_eq!(texel("slope.tga"), [128, leaning, 255 - leaning, 255]);
}

#[test]
fn every_statement_is_accounted_for() {
    let loaded = loaded("Ka 1;Kd 1;Kd 0.5;Ns 30;Ni 1;disp ramp.tga;Kz 1;Pm 7");
    let seen: Vec<_> = loaded.report.materials[0].properties.iter().map(|p| (p.name.as_str(), p.outcome)).collect();
    use Outcome::*;
    let due = [
        ("Ka", Ignored),
        ("Kd", Ignored),
        ("Kd", Honoured),
        ("Ns", Approximated),
        ("Ni", Repaired),
        ("disp", Approximated),
        ("Kz", Ignored),
        ("Pm", Repaired),
    ];
    assert_eq!(seen, due);
    assert_eq!(loaded.report.materials[0].properties[3].became, "roughness = 0.5");
    assert_eq!(warnings(&loaded), ["value-clamped", "unsupported-property", "unknown-statement"]);
}
