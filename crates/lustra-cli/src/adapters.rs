//! `lustra adapters`.

use std::io::Write;

use lustra::Adapter;

use crate::Failure;
use crate::say::failed;

pub fn run() -> Result<(), Failure> {
    let adapters = Adapter::all();
    if adapters.is_empty() {
        return Err(failed("no graphics adapter was found; install your GPU's driver, or Mesa to draw without a GPU"));
    }
    for (number, adapter) in adapters.iter().enumerate() {
        let kind = if adapter.is_software() { "software" } else { "hardware" };
        // A reader that has seen enough closes the pipe, which is no fault.
        let _ = writeln!(
            std::io::stdout(),
            "{number}  {:6}  {kind}  {}  ({})",
            adapter.backend(),
            adapter.name(),
            adapter.driver()
        );
    }
    Ok(())
}
