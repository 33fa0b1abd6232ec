//! `lustra adapters`.

use std::io::Write;

use lustra::Adapter;

use crate::say::Failure;

pub fn run() -> Result<(), Failure> {
    for (number, adapter) in Adapter::all().iter().enumerate() {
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
