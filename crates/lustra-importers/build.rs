//! Links the C library that ufbx needs in a browser, and leaves room for deep files on the stack.

fn main() {
    println!("cargo::rerun-if-env-changed=WASI_LIBC");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|architecture| architecture == "wasm32") {
        let folder =
            std::env::var("WASI_LIBC").expect("WASI_LIBC names the folder of WASI's libc.a; scripts/web sets it");
        println!("cargo::rustc-link-arg={folder}/libc.a");
        println!("cargo::rustc-link-arg=-zstack-size={}", 16 << 20);
    }
}
