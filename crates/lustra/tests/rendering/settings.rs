//! Settings as values, and as files.

use crate::support::*;

fn unusual() -> Settings {
    let camera = Camera::new().eye([1.0, 2.0, 3.0]).target([0.0, 0.1, 0.0]).fov(41.0).orthographic(true);
    let settings =
        Settings::new().size(30, 20).camera(camera).up(Axis::NegativeZ).quantity(Quantity::F0).quality(Quality::High);
    let settings =
        settings.environment(Environment::uniform([0.1, 0.2, 0.3]).unwrap()).sun([1.0, 1.0, 0.0]).sun_intensity(0.1);
    settings
        .background(Background::Srgb([1, 2, 254]))
        .tone_map(ToneMap::Agx)
        .exposure(-0.7)
        .shadows(false)
        .path_trace(9)
}

#[test]
fn settings_come_back_equal_from_json_and_from_toml() {
    let scene = scene_of([(square(), matte(1.0))]);
    let fixed = Series::new().turntable(3).shots(&scene, &dark()).unwrap()[1].viewpoint().apply(&dark());
    let others =
        [Camera::new().orbit(10.0, 20.0), Camera::new().file_camera("front")].map(|it| Settings::new().camera(it));
    for settings in [Settings::new(), unusual(), fixed].into_iter().chain(others) {
        assert_eq!(Settings::from_json(&settings.to_json().unwrap()).unwrap(), settings);
        assert_eq!(Settings::from_toml(&settings.to_toml().unwrap()).unwrap(), settings);
    }
    assert_ne!(unusual(), unusual().ambient(0.31));
    assert_ne!(unusual(), unusual().environment(Environment::none()));
    assert_eq!((unusual().get_size(), unusual().get_camera().get_eye()), ([30, 20], Some([1.0, 2.0, 3.0])));
}

#[test]
fn a_wrong_key_or_value_is_named() {
    for (text, named) in [
        ("ground = true\nexposer = 1", "exposer"),
        ("ground = true\nexposer = 1", "line 2"),
        ("tone_map = 'filmic'", "neutral or aces"),
        ("samples = 0", "samples"),
        ("environment = [1, -1, 1]", "negative"),
        ("[camera]\neye = [0, 0, 1]\norbit = [0, 0]", "one of orbit"),
    ] {
        let error = Settings::from_toml(text).unwrap_err().to_string();
        assert!(error.contains(named), "{error}");
    }
}

#[test]
fn an_environment_in_a_file_of_settings_lies_beside_that_file() {
    let folder = tempfile::tempdir().unwrap();
    let sky = image::Rgb32FImage::from_pixel(8, 4, image::Rgb([0.5; 3]));
    sky.save(folder.path().join("sky.hdr")).unwrap();
    let utf16 = "\u{feff}environment = 'sky.hdr'\r\nsize = [4, 4]".encode_utf16().flat_map(u16::to_le_bytes);
    std::fs::write(folder.path().join("look.toml"), Vec::from_iter(utf16)).unwrap();
    let settings = Settings::load(folder.path().join("look.toml")).unwrap().background(Background::Environment);
    assert_grey(
        Picture::of(&new_renderer(Backend::Cpu).render(&Scene::new(), &settings).unwrap()).mean().truncate(),
        0.5,
        0.01,
    );

    settings.save(folder.path().join("again.json")).unwrap();
    assert_eq!(Settings::load(folder.path().join("again.json")).unwrap(), settings);
    assert!(dark().environment(sky_of(8, |_| Vec3::ONE)).to_toml().is_err());
}
