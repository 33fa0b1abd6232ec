//! The `lustra` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    quiet_mesa();
    // A sandbox may have no /proc to ask, and an upgrade may have replaced the file since the start.
    let known = std::env::current_exe().ok().filter(|path| path.exists());
    let program = known.or(std::env::args_os().next().map(Into::into)).unwrap_or_default();
    lustra_cli::main(std::env::args_os().collect(), &program, &[]).into()
}

/// Mesa's drivers look for a Wayland socket as they start. In a container, where XDG_RUNTIME_DIR is unset, that
/// prints "error: XDG_RUNTIME_DIR is invalid" twice on every run, and only the variable itself stops it.
#[expect(unsafe_code, reason = "there is no safe way to set a variable that a C library reads")]
fn quiet_mesa() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none_or(|folder| folder.is_empty()) {
        // SAFETY: this is the first thing that `main` does, so no other thread exists to read the environment.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
}
