//! Shading eight points at once takes more than the megabyte of stack that WebAssembly is linked with by default.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|it| it == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size=16777216");
    }
}
