//! Property tests. The seeds are fixed, so a failure repeats.

use glam::Vec3;
use lustra_formats::Loaded;
use serde_json::{Value, json};

use crate::promises::check;
use crate::support::*;

/// SplitMix64 (Steele, Lea and Flood 2014).
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Sixty-fourths, which every notation holds exactly.
    fn fraction(&mut self) -> f32 {
        (1 + self.below(63)) as f32 / 64.0
    }

    fn mutated(&mut self, original: &[u8]) -> Vec<u8> {
        let mut bytes = original.to_vec();
        for _ in 0..=self.below(3) {
            let at = self.below(bytes.len());
            let digit = (at..bytes.len()).find(|&at| bytes[at].is_ascii_digit()).unwrap_or(at);
            match self.below(4) {
                0 => bytes[at] = self.below(256) as u8,
                1 => drop(bytes.remove(at)),
                2 => bytes[digit] = b'0' + self.below(10) as u8,
                _ => drop(bytes.splice(
                    digit..=digit,
                    self.pick(&["-1", "3e38", "1e-44", "nan", "4294967295", "null", "[]"]).bytes(),
                )),
            }
        }
        bytes
    }
}

#[test]
fn truncated_and_mutated_fixtures_never_break_a_promise() {
    let (model, library) = (fixture("everything.obj"), fixture("everything.mtl"));
    let mut names: Vec<_> = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    names.sort();
    for name in names.iter().map(|name| name.to_str().unwrap()) {
        let run = |bytes: &[u8]| match name.rsplit('.').next() {
            Some("mtl") => check("everything.obj", &model, bytes),
            Some("mtlx") => check("m.usda", crate::promises::STAGE_WITH_DOCUMENT, bytes),
            Some("ktx2" | "tif" | "dds" | "avif") => {
                lustra_formats::decode_image(name, bytes, &Default::default()).is_ok()
            }
            _ => check(name, bytes, &library),
        };
        let (original, mut random) = (fixture(name), Random(1));
        assert!(run(&original), "{name}");
        for length in (0..original.len()).step_by(original.len() / 500 + 1) {
            run(&original[..length]);
        }
        let survivors = (0..600).filter(|_| run(&random.mutated(&original))).count();
        assert!(survivors > 20, "only {survivors} mutants of {name} loaded, so the later steps went untried");
    }
}

/// Positions, coordinates from the bottom left, and a metalness.
type Triangle = ([[f32; 3]; 3], [[f32; 2]; 3], f32);

struct Soup(Vec<Triangle>);

impl Soup {
    fn random(random: &mut Random) -> Self {
        let mut corner =
            |at: usize| ([0; 3].map(|_| 8.0 * random.fraction() - 4.0), [at as f32 / 4.0, random.fraction()]);
        let triangles = (1..6).map(|at| ([0, 1, 2].map(&mut corner), at as f32 / 8.0));
        Self(triangles.map(|(corners, metallic)| (corners.map(|c| c.0), corners.map(|c| c.1), metallic)).collect())
    }

    #[track_caller]
    fn assert_is(&self, loaded: &Loaded, seed: u64) {
        assert!(warnings(loaded).iter().all(|&code| code == "decimal-comma"), "seed {seed}: {:#?}", loaded.diagnostics);
        let stage = stage_at(loaded, None);
        assert_eq!(stage.batches.len(), self.0.len(), "seed {seed}");
        for (batch, (positions, uvs, metallic)) in stage.batches.iter().zip(&self.0) {
            let placed = |p: [f32; 3]| batch.instances[0].world_from_mesh.transform_point3(p.into()).to_array();
            assert!(
                by_corner(&batch.geometry, &batch.geometry.positions).into_iter().map(placed).eq(*positions),
                "seed {seed}"
            );
            assert_eq!(
                by_corner(&batch.geometry, &batch.geometry.uvs[0]),
                uvs.map(|[u, v]| [u, 1.0 - v]),
                "seed {seed}"
            );
            assert_eq!(batch.material.factors.metallic, *metallic, "seed {seed}");
        }
    }
}

fn encoded(text: &str, random: &mut Random) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match random.below(6) {
        0 => marked.into_bytes(),
        1 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        3 | 4 => text.chars().map(|latin| latin as u8).collect(),
        _ => text.into(),
    }
}

/// Statements as some program or person might write them.
fn spelled(statements: &[Vec<String>], random: &mut Random) -> Vec<u8> {
    let (end, mut text) = (random.pick(&["\n", "\r\n", "\r"]), String::new());
    for words in statements {
        text += random.pick(&["", "", "  ", "\t"]);
        text += &if random.below(3) == 0 { words[0].to_uppercase() } else { words[0].clone() };
        for word in &words[1..] {
            text += &random.pick(&[" ", " ", "\t", "   ", " \\\n"]).replace('\n', end);
            text += &match (word.parse::<f32>().ok().filter(|_| word.contains('.')), random.below(5)) {
                (Some(number), 0) => format!("{number:+}"),
                (Some(number), 1) => format!("{number:e}"),
                (Some(_), 2) => word.replace("0.", "."),
                (Some(_), 3) => word.replace('.', ","),
                _ => word.clone(),
            };
        }
        text += &random.pick(&["\n", "\n", " \n", " # größer\n", "\n\n", "\n# C:\\temp\\\n"]).replace('\n', end);
    }
    encoded(if random.below(2) == 0 { text.trim_end() } else { &text }, random)
}

#[test]
fn a_scene_loads_the_same_in_every_spelling_of_obj() {
    for seed in 0..200 {
        let mut random = Random(seed);
        let soup = Soup::random(&mut random);
        let words = |text: String| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let (mut model, mut library) = (vec![words("mtllib Soup.mtl".into())], Vec::new());
        for (at, (positions, uvs, metallic)) in soup.0.iter().enumerate() {
            library.extend([format!("newmtl tür{at}"), format!("Pm {metallic}")].map(words));
            model.extend(positions.map(|[x, y, z]| words(format!("v {x} {y} {z}"))));
            model.extend(uvs.map(|[u, v]| words(format!("vt {u} {v}"))));
            let first = random.pick(&[3 * at as i32 + 1, -3]);
            let face = [0, 1, 2].map(|corner| format!("{0}/{0}", first + corner)).join(" ");
            model.extend([format!("usemtl tür{at}"), format!("g part{at}"), format!("f {face}")].map(words));
        }
        let library = spelled(&library, &mut random);
        soup.assert_is(&try_load("m.obj", spelled(&model, &mut random), &[("soup.MTL", &library)]).unwrap(), seed);
    }
}

#[test]
fn a_scene_loads_the_same_in_every_spelling_of_gltf() {
    for seed in 0..100 {
        let mut random = Random(seed);
        let (soup, mut gltf) = (Soup::random(&mut random), Gltf::new());
        (gltf.json["meshes"], gltf.json["nodes"], gltf.json["materials"]) = (json!([]), json!([]), json!([]));
        for (positions, uvs, metallic) in &soup.0 {
            let shift = Vec3::splat(random.fraction());
            let moved = positions.map(|position| Vec3::from(position) - shift);
            let (position, node) = match random.below(3) {
                0 => (gltf.floats("VEC3", bytemuck::cast_slice(&moved)), json!({"translation": shift.to_array()})),
                1 => (
                    gltf.floats("VEC3", bytemuck::cast_slice(&moved)),
                    json!({"matrix": glam::Mat4::from_translation(shift).to_cols_array()}),
                ),
                _ => {
                    let quantized: Vec<i16> =
                        positions.as_flattened().iter().map(|number| (number * 8.0) as i16).collect();
                    (gltf.accessor("VEC3", 5122, &quantized), json!({"scale": [0.125, 0.125, 0.125]}))
                }
            };
            let attributes = json!({"POSITION": position, "TEXCOORD_0": gltf.floats("VEC2", uvs.map(|[u, v]| [u, 1.0 - v]).as_flattened())});
            let indices: Value = match random.below(3) {
                0 => gltf.accessor("SCALAR", 5121, &[0u8, 1, 2]).into(),
                1 => gltf.accessor("SCALAR", 5125, &[0u32, 1, 2]).into(),
                _ => Value::Null,
            };
            let material =
                gltf.push("materials", json!({"name": "tür", "pbrMetallicRoughness": {"metallicFactor": metallic}}));
            let primitive = json!({"attributes": attributes, "indices": indices, "material": material, "mode": random.pick(&[4, 5])});
            let (mesh, node) = (gltf.push("meshes", json!({"primitives": [primitive]})), gltf.push("nodes", node));
            gltf.json["nodes"][node]["mesh"] = mesh.into();
        }
        gltf.json["scenes"][0]["nodes"] = (0..soup.0.len()).collect();
        gltf.json["buffers"] = json!([{"uri": random.pick(&["data%20file.bin", "Data File.BIN", r".\data file.bin"]), "byteLength": gltf.buffer.len()}]);
        let pretty = format!("{:#}", gltf.json).replace('\n', random.pick(&["\n", "\r\n", "\r"]));
        for file in [gltf.glb(), encoded(&gltf.text(), &mut random), encoded(&pretty, &mut random)] {
            soup.assert_is(&try_load("model", file, &[("data file.bin", &gltf.buffer)]).unwrap(), seed);
        }
    }
}
