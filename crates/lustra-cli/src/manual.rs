//! `lustra completions` and `lustra man`, both made from the declarations of the flags.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::say::{failed, print};
use crate::{Cli, Failure, outputs};

pub fn completions(shell: Shell) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "lustra", &mut script);
    print(&String::from_utf8_lossy(&script))
}

pub fn pages(folder: &Path) -> Result<(), Failure> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    for command in [&root].into_iter().chain(root.get_subcommands()) {
        let (man, mut page) =
            (Man::new(command.clone()).source(concat!("lustra ", env!("CARGO_PKG_VERSION"))), Vec::new());
        man.render(&mut page).map_err(failed)?;
        outputs::write(&folder.join(man.get_filename()), &page).map_err(failed)?;
    }
    Ok(())
}
