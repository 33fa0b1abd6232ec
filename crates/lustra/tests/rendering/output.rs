use crate::support::*;

fn decoded(image: &Image, format: ImageFormat) -> image::DynamicImage {
    image::load_from_memory(&image.encode(format).unwrap()).unwrap()
}

fn slanted(material: Material) -> Scene {
    scene_of([(placed_square(Mat4::from_rotation_z(0.1) * Mat4::from_scale(Vec3::splat(0.6))), material)])
}

#[test]
fn png_and_webp_have_straight_alpha_with_no_fringe() {
    once(|rig| {
        // Neutral takes 0.5 to 0.46, which is 180.6 in sRGB.
        let image = rig.image(&slanted(unlit(0.5)), &dark().samples(4));
        for format in [ImageFormat::Png, ImageFormat::WebP] {
            let pixels = decoded(&image, format).into_rgba8();
            assert!(pixels.pixels().any(|pixel| pixel[3] == 128));
            assert!(pixels.pixels().all(|pixel| pixel[3] == 0 || (180..=181).contains(&pixel[0])));
        }
    });
}

#[test]
fn exr_is_linear_premultiplied_and_not_tone_mapped() {
    once(|rig| {
        let veil = unlit(8.0).set(Property::Alpha, 0.5).with_alpha_mode(AlphaMode::Blend);
        let image = rig.image(&slanted(veil), &dark().tone_map(ToneMap::Aces));
        assert_eq!(decoded(&image, ImageFormat::Exr).into_rgba32f().get_pixel(16, 16).0, [4.0, 4.0, 4.0, 0.5]);
    });
}

#[test]
fn a_background_colour_comes_out_exactly_and_jpeg_is_white_behind() {
    once(|rig| {
        let image = rig.image(
            &slanted(unlit(0.0)),
            &dark().background(Background::Srgb([250, 10, 128])).tone_map(ToneMap::Aces).exposure(3.0),
        );
        assert_eq!(image.to_srgb8()[..33], [[250, 10, 128, 255]; 33]);
        let jpeg = decoded(&rig.image(&slanted(unlit(0.0)), &dark()), ImageFormat::Jpeg).into_rgb8();
        assert!(jpeg.get_pixel(0, 0)[0] > 245 && jpeg.get_pixel(16, 16)[0] < 10);
    });
}

#[test]
fn saving_leaves_one_whole_file_or_none() {
    let folder = tempfile::tempdir().unwrap();
    once(|rig| {
        let image = rig.image(&slanted(unlit(1.0)), &dark());
        std::fs::create_dir(folder.path().join("taken.png")).unwrap();
        for name in ["a.bmp", "missing/a.png", "taken.png"] {
            assert_eq!(image.save(folder.path().join(name)).unwrap_err().kind(), ErrorKind::Output);
        }
        image.save(folder.path().join("a.PNG")).unwrap();
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
        assert_eq!(image::open(folder.path().join("a.PNG")).unwrap().width(), 33);
    });
}

#[test]
fn overrides_pick_materials_and_check_values() {
    let mut scene = scene_of(["glass.001", "glass.002", "wood"].map(|name| (square(), Material::new(name))));
    for text in ["glass.*.ior=1.33", "glass.002.ior=2", "2.base_color=#ff8000", "wood.alpha=0.5", "*.shininess=7"] {
        text.parse::<Override>().unwrap().apply(&mut scene).unwrap();
    }
    let materials: Vec<Material> = scene.materials().map(|(_, material)| material).collect();
    assert_eq!([0, 1, 2].map(|index| materials[index].get(Property::Ior)), [1.33, 2.0, 1.5].map(PropertyValue::Number));
    assert!(
        matches!(materials[2].get(Property::BaseColor), PropertyValue::Color([1.0, green, 0.0]) if (green - 0.2159).abs() < 1e-3)
    );
    assert_eq!((materials[2].alpha_mode(), materials[0].stylized_shininess()), (AlphaMode::Blend, 7.0));
    for text in ["ior=2", "a.ior", "a.ior=0.5", "a.ior=1,2,3", "a.reflectance=1", "a.roughness=nan", "a.unlit=maybe"] {
        assert!(text.parse::<Override>().is_err(), "{text}");
    }
    assert!("steel.ior=2".parse::<Override>().unwrap().apply(&mut scene).unwrap_err().to_string().contains("\"wood\""));
}

#[test]
fn a_fallback_supplies_side_files_for_loading_and_converting() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("m.obj");
    std::fs::write(&model, "mtllib far/m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    let loader = Loader::new().fallback(|path| (path == "far/m.mtl").then(|| b"newmtl a\nPr 0.25\n".to_vec()));
    let conversion = loader.convert(&model).unwrap();
    assert_eq!(conversion.files(), [model.canonicalize().unwrap()]);
    for scene in [loader.load(&model), Loader::new().load_bytes("m.glb", conversion.bytes(), &[])] {
        let (_, material) = scene.unwrap().find_material("a").unwrap();
        assert_eq!(material.get(Property::Roughness), PropertyValue::Number(0.25));
    }
}

#[test]
fn light_beyond_any_range_is_white_and_not_black() {
    let scene = scene_of([(sphere([0.0; 3], 0.9), plastic(0.5, 0.5))]);
    let settings = [
        white_sky().environment_intensity(1e20),
        white_sky().environment_intensity(3e38).exposure(64.0),
        dark().environment(Environment::uniform([3e38; 3]).unwrap()),
        sunlit(Vec3::Z).sun_intensity(3e38).exposure(9.0),
    ];
    on_each_backend(|rig| {
        for settings in &settings {
            assert_eq!(rig.image(&scene, &settings.clone().shadows(true)).to_srgb8()[33 * 16 + 16], [255; 4]);
        }
    });
}
