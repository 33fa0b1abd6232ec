//! Joins the files under `wgsl/` into one source for GPUs, and translates that source into Rust for the CPU.

mod expressions;
mod items;
mod statements;
mod tables;

use std::path::{Path, PathBuf};

use naga::valid::{Capabilities, ValidationFlags, Validator};

/// How many points the generated code shades at once.
#[derive(Clone, Copy, PartialEq)]
enum Width {
    One,
    /// Branches become masks.
    Eight,
}

/// The name and text of each file in `folder` and, down to `depth`, under it.
fn files(folder: &str, depth: usize) -> Vec<(String, String)> {
    let entries = walkdir::WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter().map(Result::unwrap);
    let read = |path: &Path| (path.file_stem().unwrap().display().to_string(), std::fs::read_to_string(path).unwrap());
    entries.filter(|it| it.path().extension().is_some_and(|end| end == "wgsl")).map(|it| read(it.path())).collect()
}

fn main() {
    println!("cargo::rerun-if-changed=wgsl");
    let text_of = |files: &[(String, String)]| files.iter().map(|(_, text)| text.as_str()).collect::<String>();
    let interface = files("wgsl/interface", 1);
    let model =
        tables::shared_wgsl() + &tables::with_lobes(&(text_of(&files("wgsl", 1)) + &text_of(&files("wgsl/lobes", 1))));
    let whole = [model.as_str(), &tables::interface_wgsl(), &text_of(&interface)].concat();

    let module =
        naga::front::wgsl::parse_str(&whole).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&whole)));
    let validated = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    let info = validated.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&whole)));
    let rust = |width| items::Translator::new(&module, &info, &interface, width).module();

    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    let one = rust(Width::One) + &tables::rust_constructors();
    for (name, text) in [("model.wgsl", model), ("one.rs", one), ("eight.rs", rust(Width::Eight))] {
        std::fs::write(out.join(name), text).unwrap();
    }
}
