//! Diagnostics in a serialised form, for `#[serde(with)]`.

use lustra_scene::{Code, Diagnostic};
use serde::{Deserialize, Deserializer, Serializer};

type Fields<Text> = (Text, Text, Option<Text>, Option<u64>, Option<Text>, u64, Vec<usize>);

/// Writes them.
pub fn serialize<S: Serializer>(all: &[Diagnostic], serializer: S) -> Result<S::Ok, S::Error> {
    fn fields(it: &Diagnostic) -> Fields<&str> {
        (it.code(), it.message(), it.file(), it.line(), it.pointer(), it.count(), it.materials().to_vec())
    }
    serializer.collect_seq(all.iter().map(fields))
}

/// Reads them.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Diagnostic>, D::Error> {
    let diagnostic = |(code, message, file, line, pointer, count, materials): Fields<String>| {
        let mut it = Diagnostic::new(Code::named(&code)?, message).repeated(count);
        it.add_materials(&materials);
        it = line.into_iter().fold(file.into_iter().fold(it, Diagnostic::in_file), Diagnostic::at_line);
        Some(pointer.into_iter().fold(it, Diagnostic::at_pointer))
    };
    Ok(Vec::deserialize(deserializer)?.into_iter().filter_map(diagnostic).collect())
}
