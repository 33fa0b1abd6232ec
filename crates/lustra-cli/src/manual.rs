//! `lustra completions` and `lustra man`, both made from the declarations of the flags.

use std::path::Path;

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::say::{Failure, failed, print};

pub fn completions(mut root: Command, shell: Shell) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut root, "lustra", &mut script);
    print(&String::from_utf8_lossy(&script))
}

pub fn pages(root: Command, folder: &Path) -> Result<(), Failure> {
    let mut root = root.disable_help_subcommand(true);
    root.build();
    for command in [&root].into_iter().chain(root.get_subcommands().filter(|it| !it.is_hide_set())) {
        let (man, mut page) =
            (Man::new(command.clone()).source(concat!("lustra ", env!("CARGO_PKG_VERSION"))), Vec::new());
        man.render(&mut page).map_err(failed)?;
        install(&folder.join(man.get_filename()), &page)?;
    }
    Ok(())
}

/// Writes a file, and the folders that lead to it.
pub fn install(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let written = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, bytes));
    written.map_err(|error| failed(format!("{}: cannot be written: {}", path.display(), error.kind())))
}
