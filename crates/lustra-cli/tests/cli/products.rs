//! Pictures of products: looks, the floor, framing, lights, parts, textures and kinds of file.

use image::{Rgb, RgbImage, RgbaImage};

use crate::support::{Folder, SQUARE, lines};

/// Real time on both back ends, and paths.
const WAYS: [&str; 3] = ["--backend cpu", "--backend vulkan --indirect off", "--backend cpu --path-trace 64"];
const FRONT: &str = "--size 64 --orbit 0,0 --ortho";

/// A cube of side 2 around the origin.
const CUBE: &str = "mtllib matte.mtl\nusemtl paint\ns off\nv -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n\
                    f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 3 4 8 7\nf 2 3 7 6\nf 1 5 8 4\n";
/// Two squares of one material, side by side.
const PAIR: &str = "mtllib paint.mtl\nusemtl paint\nv -2 -1 0\nv 0 -1 0\nv 0 1 0\nv -2 1 0\nv 2 -1 0\nv 2 1 0\nvt 0 0\n\
                    o Left door\nf 1/1 2/1 3/1 4/1\no Right door\nf 2/1 5/1 6/1 3/1\n";
const GLASS: &str =
    "--set paint.transmission=1 --set paint.roughness=0 --set paint.base_color=1,1,1 --set paint.specular_weight=1";

fn shop() -> Folder {
    let folder = Folder::new();
    // That is an albedo of 0.5 in sRGB.
    folder.write("matte.mtl", "newmtl paint\nKd 0.7354 0.7354 0.7354\nKs 0 0 0\nPr 1\n");
    folder.write("matte.obj", format!("mtllib matte.mtl\n{SQUARE}"));
    folder.write("cube.obj", CUBE);
    folder.write("pair.obj", PAIR);
    RgbImage::from_pixel(2, 2, Rgb([255, 0, 0])).save(folder.path().join("red.png")).unwrap();
    folder
}

/// In `arguments`, `~` is a space within a word.
#[track_caller]
fn draw(folder: &Folder, arguments: &str) -> RgbaImage {
    let words = arguments.split(' ').map(|word| word.replace('~', " "));
    let output = folder.command().args(["render", "-o", "out.png"]).args(words).output().unwrap();
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    folder.picture("out.png")
}

fn middle(picture: &RgbaImage) -> [u8; 4] {
    picture[(picture.width() / 2, picture.height() / 2)].0
}

fn linear(level: u8) -> f32 {
    ((f32::from(level) / 255.0 + 0.055) / 1.055).powf(2.4)
}

/// Left, top, and one past the right and the bottom of what is opaque.
fn outline(picture: &RgbaImage) -> [u32; 4] {
    let covered = picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 128);
    covered.fold([u32::MAX, u32::MAX, 0, 0], |[a, b, c, d], (x, y, _)| [a.min(x), b.min(y), c.max(x + 1), d.max(y + 1)])
}

fn total_alpha(picture: &RgbaImage) -> f32 {
    picture.pixels().map(|pixel| f32::from(pixel[3]) / 255.0).sum()
}

#[test]
fn clear_glass_shows_the_background_colour() {
    let folder = shop();
    for way in WAYS {
        // Each face lets 96% through, and there is nothing for it to mirror.
        for (model, faces) in [("matte.obj", 1), ("cube.obj --set paint.thickness=2", 2)] {
            let picture =
                draw(&folder, &format!("{model} {GLASS} --size 24 --orbit 0,0 --env none --background #80b0ff {way}"));
            for (seen, behind) in middle(&picture).into_iter().zip([0x80, 0xb0, 0xff]) {
                let share = linear(seen) / linear(behind);
                assert!((share - 0.96f32.powi(faces)).abs() < 0.06, "{model} {way}: {share}");
            }
        }
    }
}

#[test]
fn an_underside_has_more_than_half_the_light_of_a_top() {
    let folder = shop();
    let [top, under] = [89, -89]
        .map(|lift| linear(middle(&draw(&folder, &format!("cube.obj --size 8 --tonemap none --orbit 0,{lift}")))[0]));
    assert!(under > 0.5 * top && under < top, "{under} against {top}");
}

#[test]
fn a_packshot_is_white_at_its_border_and_true_to_a_base_colour() {
    let folder = shop();
    for way in WAYS {
        let picture = draw(&folder, &format!("cube.obj --look packshot --size 48 {way}"));
        let mut border = picture.enumerate_pixels().filter(|(x, y, _)| [x, y].into_iter().any(|it| it % 47 == 0));
        assert!(border.all(|(.., pixel)| pixel.0 == [255; 4]), "{way}");
        let facing = draw(&folder, &format!("matte.obj --look packshot --size 16 --orbit 0,20 {way}"));
        assert!((linear(middle(&facing)[0]) - 0.5).abs() < 0.1, "{way}: {:?}", middle(&facing));
    }
    let (_, settings, _) = folder.run("render --look dark --ground-reflection 0.25 --print-settings=json");
    let settings: serde_json::Value = serde_json::from_str(&settings).unwrap();
    assert_eq!([&settings["background"], &settings["environment"]], ["#000000", "rim"]);
    assert_eq!(settings["ground_reflection"], 0.25);
}

#[test]
fn clay_and_the_even_look_show_one_albedo() {
    let folder = shop();
    let even = draw(&folder, "cube.obj --look even --size 16 --tonemap none");
    assert!(even.pixels().filter(|pixel| pixel[3] == 255).all(|pixel| (linear(pixel[0]) - 0.5).abs() < 0.01));
    let [grey, blue] = ["0.5", "0,0,1"]
        .map(|color| draw(&folder, &format!("matte.obj --look clay --size 16 --set paint.base_color={color}")));
    assert_eq!(grey, blue);
}

#[test]
fn the_floor_has_its_strength_its_height_and_its_reflection_on_a_transparent_background() {
    let folder = shop();
    for way in WAYS {
        let view = format!("cube.obj --size 48 --eye 0,3,9 --target 0,-1,0 --fov 45 {way}");
        let alpha = |flags: &str| total_alpha(&draw(&folder, &format!("{view} {flags}")));
        let bare = alpha("--ground=off");
        let shadow = alpha("--ground") - bare;
        assert!(shadow > 2.0, "{way}");
        assert!(((alpha("--ground --shadow-strength 0.5") - bare) / shadow - 0.5).abs() < 0.1, "{way}");
        assert_ne!(alpha("--ground --ground-height -2"), bare + shadow);
        assert!(alpha("--ground --shadow-strength 0 --ground-reflection 0.5") > bare + 10.0, "{way}");
        let glass = format!("{GLASS} --set paint.thickness=2");
        assert!(alpha(&format!("{glass} --ground")) > alpha(&glass) + 0.5, "{way}");
    }
}

#[test]
fn a_shadow_is_as_deep_in_radiance_as_in_a_png_file() {
    let folder = shop();
    let view = "cube.obj --size 32 --ground --background #ffffff --tonemap none --aa 1";
    let picture = draw(&folder, view);
    assert_eq!(folder.run(&format!("render {view} -o out.exr")).0, 0);
    assert!(picture.pixels().filter(|pixel| (215..245).contains(&pixel[0])).count() > 20);
    assert!(picture.pixels().zip(folder.depths("out.exr")).all(|(pixel, red)| (linear(pixel[0]) - red).abs() < 0.02));
}

#[test]
fn fill_zoom_shift_roll_and_crop_frame_by_their_numbers() {
    let folder = shop();
    let framed = |flags: &str| draw(&folder, &format!("pair.obj {FRONT} --fill 0.5 {flags}"));
    assert_eq!(outline(&framed("--zoom 1")), [16, 24, 48, 40]);
    assert_eq!(outline(&framed("--zoom 1.5")), [8, 20, 56, 44]);
    assert_eq!(outline(&framed("--shift 0.125,0.25")), [8, 40, 40, 56]);
    assert_eq!(outline(&framed("--roll 90")), [24, 16, 40, 48]);
    let part = framed("--crop 8,20,30,10");
    assert_eq!((part.dimensions(), outline(&part)), ((30, 10), [8, 4, 30, 10]));
    assert_eq!(outline(&draw(&folder, &format!("pair.obj {FRONT} --span 16"))), [24, 28, 40, 36]);

    let batch = folder.run(&format!("render pair.obj square.obj {FRONT} --fill 0.5 --same-scale -o flat/{{name}}.png"));
    assert_eq!(batch.0, 0, "{}", batch.2);
    assert_eq!(
        ["pair", "square"].map(|name| outline(&folder.picture(&format!("flat/{name}.png")))),
        [[16, 24, 48, 40], [24, 24, 40, 40]]
    );
}

#[test]
fn each_kind_of_light_gives_its_lux_at_its_target() {
    let folder = shop();
    for way in WAYS {
        let lit = |light: &str| {
            middle(&draw(
                &folder,
                &format!("matte.obj --size 33 --orbit 0,0 --env none --tonemap none {way} --light {light}"),
            ))
        };
        for kind in ["sun", "point", "spot", "area~size=10x10"] {
            // The albedo, times the lux, times the cosine of 60°, over π.
            let seen = linear(lit(&format!("{kind}~orbit=60,0~lux=4"))[0]);
            assert!((seen * std::f32::consts::PI - 1.0).abs() < 0.06, "{kind} {way}: {seen}");
        }
        let [red, green, blue, _] = lit("sun~orbit=0,0~temperature=3000~lux=2");
        assert!(red > green + 20 && green > blue + 20);
    }
    let (status, _, said) = folder.run("render matte.obj --light torch");
    assert!(status == 2 && said.contains("spot"), "{said}");
}

#[test]
fn parts_are_listed_hidden_and_painted_and_the_frame_follows() {
    let folder = shop();
    let report = &lines(&folder.run("inspect pair.obj --json").1)[0];
    assert_eq!(report["parts"][1]["name"], "Right door");
    assert_eq!(report["parts"][1]["triangles"], 2);
    for flags in ["--hide Left*", "--only Right~door"] {
        assert_eq!(outline(&draw(&folder, &format!("pair.obj {FRONT} --fill 0.5 {flags}"))), [16, 16, 48, 48]);
    }
    let painted = draw(&folder, &format!("pair.obj {FRONT} --tonemap none --set paint@Left*.base_color=1,0,0"));
    assert!(painted[(16, 32)].0 == [255, 0, 0, 255] && painted[(48, 32)][2] > painted[(48, 32)][0]);
    let (status, _, said) = folder.run("render pair.obj --hide Lid");
    assert!(status == 1 && said.contains("Left door") && said.contains("Right door"), "{said}");

    assert_eq!(folder.run("convert pair.obj --hide Left* -o half.glb").0, 0);
    assert_eq!(lines(&folder.run("inspect half.glb --json").1)[0]["parts"].as_array().unwrap().len(), 1);
}

#[test]
fn a_texture_is_set_converted_extracted_and_missed() {
    let folder = shop();
    let set = "--set paint.base_color=1,1,1 --set paint.base_color_texture=red.png";
    assert_eq!(middle(&draw(&folder, &format!("square.obj --size 8 --tonemap none {set}"))), [255, 0, 0, 255]);
    assert_eq!(folder.run(&format!("convert square.obj {set} -o red.glb")).0, 0);
    assert_eq!(middle(&draw(&folder, "red.glb --size 8 --tonemap none")), [255, 0, 0, 255]);
    assert_eq!(middle(&draw(&folder, "red.glb --size 8 --tonemap none --set paint.base_color_texture=none")), [255; 4]);

    assert_eq!(folder.run("extract red.glb -o maps").0, 0);
    assert_eq!(folder.picture("maps/paint-base-color.png"), folder.picture("red.png"));

    assert_eq!(folder.run("convert red.glb --set paint.base_color_texture=none -o bare.glb").0, 0);
    let (status, _, said) = folder.run("compare red.glb bare.glb --size 16");
    assert!(status == 3 && said.contains("`paint`: base colour map lost"), "{said}");
    let (status, _, said) = folder.run("render square.obj --set paint.base_color_texture=linen.png");
    assert!(status != 0 && said.contains("linen.png") && said.contains("\"red.png\""), "{said}");
}

#[test]
fn an_optimised_file_is_small_and_looks_the_same() {
    let folder = shop();
    let waves = |x: u32, y: u32| {
        Rgb([x, y, x + y].map(|it| (128.0 + 100.0 * (it as f32 / 30.0).sin()) as u8 + (x * y % 3) as u8))
    };
    RgbImage::from_fn(512, 512, waves).save(folder.path().join("waves.png")).unwrap();
    folder.write("waves.mtl", "newmtl paint\nmap_Kd waves.png\n");
    let corners = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
    folder.write("waves.obj", format!("mtllib waves.mtl\nusemtl paint\n{corners}f 1/1 2/2 3/3 4/4\n"));
    let (status, said, _) = folder.run("convert waves.obj --optimize --max-texture 256 -o small.glb");
    assert!(status == 0 && said.contains("FLIP error of 0.0"), "{said}");
    assert!(4 * folder.read("small.glb").len() < folder.read("waves.png").len());
    assert!(folder.run("inspect small.glb").1.contains("256 × 256  webp"));
    assert_eq!(folder.run("compare waves.obj small.glb --size 128 --threshold 0.04").0, 0);
}

#[test]
fn files_have_their_depth_their_quality_and_their_colour_space() {
    let folder = shop();
    let save = |flags: &str| {
        assert_eq!(
            folder.run(&format!("render square.obj --size 32 --tonemap none --set paint.base_color=0.2 {flags}")).0,
            0,
            "{flags}"
        )
    };
    for name in ["deep.png", "deep.tif"] {
        save(&format!("-o {name} --bit-depth 16"));
        let picture = image::open(folder.path().join(name)).unwrap();
        // The sRGB level of 0.2, which 8 bits would round to 31,868.
        assert!(picture.as_rgba16().unwrap()[(16, 16)][0].abs_diff(31_754) < 20, "{name}");
    }
    assert!(folder.read("deep.png").windows(4).any(|chunk| chunk == b"sRGB"));
    for kind in ["jpg", "webp"] {
        [10, 95].into_iter().for_each(|quality| save(&format!("-o {quality}.{kind} --image-quality {quality}")));
        assert!(folder.read(&format!("10.{kind}")).len() < folder.read(&format!("95.{kind}")).len());
        assert!(middle(&folder.picture(&format!("95.{kind}")))[0].abs_diff(124) <= 2);
    }
}

#[test]
fn coverage_is_anti_aliased_and_layers_share_one_file() {
    let folder = shop();
    let view = "render pair.obj --size 20 --orbit 0,0 --ortho --fill 0.55";
    assert_eq!(folder.run(&format!("{view} --channel coverage --coverage-of Left* -o {{channel}}.png")).0, 0);
    let levels: Vec<_> = folder.picture("coverage.png").pixels().map(|pixel| f32::from(pixel[0]) / 255.0).collect();
    // A square of side 5.5.
    assert!((levels.iter().sum::<f32>() - 30.25).abs() < 1.5 && levels.iter().any(|level| (0.2..0.8).contains(level)));

    let (status, _, said) =
        folder.run(&format!("{view} --ground --channel color,depth,normal,shadow --layers -o all.exr"));
    assert_eq!(status, 0, "{said}");
    let file = String::from_utf8_lossy(&folder.read("all.exr")).into_owned();
    assert!(["depth", "normal", "shadow"].iter().all(|layer| file.contains(layer)));
}
