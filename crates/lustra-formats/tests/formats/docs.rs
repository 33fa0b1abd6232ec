//! The reference pages list everything that the code declares.

use lustra_formats::{Limit, Limits};
use lustra_scene::Code;

fn page(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../docs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn every_code_is_documented_with_its_severity() {
    let page = page("diagnostics.md");
    for code in Code::ALL {
        assert!(page.contains(&format!("| `{}` | {} |", code.name(), code.severity())), "{code:?}");
    }
}

#[test]
fn every_limit_is_documented_with_its_default() {
    let page = page("formats.md").replace(',', "");
    for &limit in Limit::ALL {
        assert!(page.contains(&format!("| `{}` | {} |", limit.name(), Limits::default().get(limit))), "{limit:?}");
    }
}
