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

/// The name and text of each file in `folder`.
fn files(folder: &str) -> Vec<(String, String)> {
    let entries = walkdir::WalkDir::new(folder).max_depth(1).sort_by_file_name().into_iter().map(Result::unwrap);
    let read = |path: &Path| (path.file_stem().unwrap().display().to_string(), std::fs::read_to_string(path).unwrap());
    entries.filter(|it| it.path().extension().is_some_and(|end| end == "wgsl")).map(|it| read(it.path())).collect()
}

type Files = [(String, String)];

fn text_of(files: &Files) -> String {
    files.iter().map(|(_, text)| text.as_str()).collect()
}

/// `source` in Rust, where the functions of `interface` are a back end's.
fn translated(source: &str, interface: &Files, width: Width) -> String {
    let whole = [source, &tables::interface_wgsl(), &text_of(interface)].concat();
    let module =
        naga::front::wgsl::parse_str(&whole).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&whole)));
    let validated = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    let info = validated.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&whole)));
    items::Translator::new(&module, &info, interface, width).module()
}

fn main() {
    println!("cargo::rerun-if-changed=wgsl");
    let model = text_of(&files("wgsl")) + &text_of(&files("wgsl/lobes"));
    let (model, interface) = (tables::shared_wgsl() + &tables::with_lobes(&model, &model), files("wgsl/interface"));
    let transport = tables::with_lobes(&text_of(&files("wgsl/transport")), &model);
    let with_scene = [interface.clone(), files("wgsl/transport/interface")].concat();
    let one = translated(&(model.clone() + &transport), &with_scene, Width::One) + &tables::rust_constructors();
    let eight = translated(&model, &interface, Width::Eight) + &tables::wide_setter();
    let idle: Vec<_> =
        interface.into_iter().filter(|(name, _)| name != items::BUILT_IN && name != "indirect").collect();
    let transport = transport + &tables::factors_wgsl() + &tables::with_lobes(&text_of(&idle), "");

    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    for (name, text) in [("model.wgsl", model), ("transport.wgsl", transport), ("one.rs", one), ("eight.rs", eight)] {
        std::fs::write(out.join(name), text).unwrap();
    }
}
