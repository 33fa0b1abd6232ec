//! `lustra desktop`: the freedesktop.org files, made from the table of formats.

use std::path::Path;

use lustra::ModelFormat;

use crate::manual::install;
use crate::say::Failure;

/// Without the archives that may hold anything, which other programs open.
fn each(text: impl Fn(&ModelFormat) -> String) -> String {
    ModelFormat::all().iter().filter(|format| !format.media_type().starts_with("application/")).map(text).collect()
}

fn mime_type(format: &ModelFormat) -> String {
    // Above the usual weight of 50, since other types claim `.obj` too.
    let globs: String =
        format.extensions().iter().map(|end| format!("    <glob pattern=\"*.{end}\" weight=\"55\"/>\n")).collect();
    format!(
        "  <mime-type type=\"{}\">\n    <comment>{} model</comment>\n{globs}  </mime-type>\n",
        format.media_type(),
        format.title()
    )
}

pub fn write(share: &Path) -> Result<(), Failure> {
    let (media_types, titles) = (each(|it| format!("{};", it.media_type())), each(|it| format!("{};", it.title())));
    let filled = |template: &str| template.replace("{media_types}", &media_types).replace("{titles}", &titles);
    let types = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <mime-info xmlns=\"http://www.freedesktop.org/standards/shared-mime-info\">\n{}</mime-info>\n",
        each(mime_type)
    );
    let files = [
        ("thumbnailers/lustra.thumbnailer", filled(include_str!("desktop/lustra.thumbnailer"))),
        ("applications/lustra.desktop", filled(include_str!("desktop/lustra.desktop"))),
        ("mime/packages/lustra.xml", types),
    ];
    files.iter().try_for_each(|(name, text)| install(&share.join(name), text.as_bytes()))
}
