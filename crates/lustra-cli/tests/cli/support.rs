//! A folder of small models to run the binary in.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

pub const SQUARE: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1 4/1\n";
pub const QUICK: &str = "--size 16 --shadows off --aa 1 --env 1,1,1";

/// A folder of small models.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(folder.path().join("other")).unwrap();
        let files = [
            ("square.obj", format!("mtllib paint.mtl\n{SQUARE}")),
            ("other/square.obj", SQUARE.replace("usemtl paint\n", "")),
            ("paint.mtl", "newmtl paint\nKd 0.2 0.4 0.6\nillum 0\n".to_owned()),
            ("mossy.obj", format!("mtllib mossy.mtl\n{SQUARE}")),
            ("mossy.mtl", "newmtl paint\nmap_Kd square.png\n".to_owned()),
            ("broken.obj", "v 0 0 0\nf 1 2 3\n".to_owned()),
        ];
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lustra"));
        command.current_dir(self.path()).env_remove("XDG_RUNTIME_DIR");
        command
    }

    /// The exit status and stderr. Nothing may come on stdout.
    pub fn render(&self, arguments: &str) -> (i32, String) {
        let output = self.command().arg("render").args(format!("{QUICK} {arguments}").split(' ')).output().unwrap();
        assert!(output.stdout.is_empty());
        (
            output.status.code().unwrap_or_else(|| panic!("{arguments}: {output:?}")),
            String::from_utf8(output.stderr).unwrap(),
        )
    }

    pub fn picture(&self, name: &str) -> image::RgbaImage {
        image::open(self.path().join(name)).unwrap().into_rgba8()
    }

    pub fn has(&self, name: &str) -> bool {
        self.path().join(name).exists()
    }

    /// Writes a file and the folders that lead to it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path().join(name)).unwrap()
    }

    /// The numbers of an EXR file of one channel.
    pub fn depths(&self, name: &str) -> Vec<f32> {
        let image = lustra_formats::decode_environment(name, &self.read(name), &Default::default()).unwrap();
        image.texels.iter().map(|texel| texel[0]).collect()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    /// The exit status, stdout and stderr.
    pub fn run(&self, arguments: &str) -> (i32, String, String) {
        let output = self.command().args(arguments.split(' ')).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (output.status.code().unwrap(), stdout, stderr)
    }

    /// Every file under `name`, hidden ones too, by its path from there.
    pub fn files(&self, name: &str) -> Vec<String> {
        let top = self.path().join(name);
        let entries = walkdir::WalkDir::new(&top).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        files.map(|entry| entry.path().strip_prefix(&top).unwrap().to_str().unwrap().replace('\\', "/")).collect()
    }
}

pub fn lines(stdout: &str) -> Vec<Value> {
    stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Writes `NAME.gltf`: a red triangle that moves 4 along x in `seconds`, and has variants in green and blue.
pub fn write_slider(folder: &Folder, name: &str, seconds: f32) {
    let numbers =
        [[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].as_slice(), &[0.0, seconds], &[0.0, 0.0, 0.0, 4.0, 0.0, 0.0]];
    folder.write(&format!("{name}.bin"), numbers.concat().into_iter().flat_map(f32::to_le_bytes).collect::<Vec<_>>());
    let accessor = |offset: u32, count: u32, kind: &str| json!({"bufferView": 0, "byteOffset": offset, "count": count, "type": kind, "componentType": 5126});
    let unlit = |color: [u8; 4]| json!({"pbrMetallicRoughness": {"baseColorFactor": color}, "doubleSided": true, "extensions": {"KHR_materials_unlit": {}}});
    let mappings = json!({"mappings": [{"material": 1, "variants": [0]}, {"material": 2, "variants": [1]}]});
    let model = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": format!("{name}.bin"), "byteLength": 68}],
        "bufferViews": [{"buffer": 0, "byteLength": 68}],
        "accessors": [accessor(0, 3, "VEC3"), accessor(36, 2, "SCALAR"), accessor(44, 2, "VEC3")],
        "materials": [unlit([1, 0, 0, 1]), unlit([0, 1, 0, 1]), unlit([0, 0, 1, 1])],
        "extensions": {"KHR_materials_variants": {"variants": [{"name": "Sea green"}, {"name": "../default"}]}},
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0, "extensions": {"KHR_materials_variants": mappings}}]}],
        "nodes": [{"mesh": 0}],
        "animations": [{
            "samplers": [{"input": 1, "output": 2}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
        }],
    });
    folder.write(&format!("{name}.gltf"), model.to_string());
}
