//! Finding and reading the MTL files that an OBJ file names.

use encoding_rs::Encoding;
use lustra_scene::Code;
use rustc_hash::FxHashSet;

use super::dialect::{Conventions, Exporter};
use super::parse::{self, Definition};
use super::{LibraryName, MtlDialect, Request, stem};
use crate::error::Result;
use crate::resolve::folder_of;
use crate::session::{Place, Session, Wanted, read_side_file};
use crate::text::{self, before_comment, quoted, unquoted};

/// An MTL file that was read.
pub(super) struct Library {
    /// From the model's folder.
    path: String,
    /// Its name in messages.
    pub file: String,
    pub encoding: &'static Encoding,
    pub definitions: Vec<Definition>,
    pub writer: Exporter,
    pub dialect: MtlDialect,
    pub conventions: Conventions,
}

impl Library {
    pub fn folder(&self) -> &str {
        folder_of(&self.path)
    }
}

/// Each of `names`, and then what a file is called that has the same bytes for its name.
pub(super) fn spellings(names: &[impl AsRef<str>], encoding: &'static Encoding) -> Vec<String> {
    let names = || names.iter().map(AsRef::as_ref);
    let as_bytes = names().map(|name| text::file_name(&encoding.encode(name).0).into_owned());
    names().map(str::to_owned).chain(as_bytes).collect()
}

pub(super) fn read(request: &Request, obj_writer: Exporter, session: &Session) -> Result<Vec<Library>> {
    let mut libraries = Vec::new();
    for (path, line) in find(request, session) {
        let unusable = |why: &str| {
            let message = format!("material library {} cannot be used: {why}", quoted(&path));
            session.report(Code::MissingLibrary, Place::Line(session.name, line), message);
        };
        let bytes = match read_side_file(session.resolver, &path, session.limits) {
            Ok(bytes) => bytes,
            Err(error) if error.code() == Code::LimitExceeded => {
                return Err(error.in_file(&session.display_name(&path)));
            }
            Err(error) => {
                unusable(error.diagnostic().message());
                continue;
            }
        };
        if let Some(why) = text::unread_encoding(&bytes) {
            unusable(why);
            continue;
        }
        let ((text, encoding), file) = (text::decode(&bytes), session.display_name(&path));
        let definitions = parse::definitions(&text, encoding, &file, session);
        let writer = Exporter::of(text.as_bytes()).or(obj_writer);
        let dialect = session.options.mtl_dialect.unwrap_or_else(|| writer.dialect(&definitions));
        let conventions = Conventions::of(writer, dialect, &definitions);
        libraries.push(Library { path, file, encoding, definitions, writer, dialect, conventions });
    }
    Ok(libraries)
}

/// The path of each library, once, with the line that names it.
fn find(request: &Request, session: &Session) -> Vec<(String, u64)> {
    let (mut found, mut seen, mut paths) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    for LibraryName { text, line } in request.libraries.iter().filter(|name| seen.insert(&name.text)) {
        let (text, place) = (request.encoding.decode_without_bom_handling(text).0, Place::Line(session.name, *line));
        // One name may hold spaces, and spaces also separate names.
        let names = library_names(before_comment(text.trim()));
        for name in names.iter().copied().map(unquoted) {
            let whole = if names.len() == 1 { unquoted(text.trim()) } else { name };
            match session.find(Wanted::Data, &spellings(&[whole, name], request.encoding), "", place) {
                Ok(path) => found.extend(paths.insert(path.clone()).then_some((path, *line))),
                Err(why) => {
                    let message = format!("material library {} {why}", quoted(name));
                    session.report(why.code_or(Code::MissingLibrary), place, message);
                }
            }
        }
    }
    // Renaming both files leaves the old name in `mtllib`, and some exporters write none.
    let named = request.uses.iter().find(|used| used.name.is_some()).map(|used| used.line);
    if let Some(line) = named.or(request.libraries.first().map(|name| name.line)).filter(|_| found.is_empty()) {
        let name = format!("{}.mtl", stem(session.name));
        if session.resolver.find(&name, "").is_ok_and(|twin| !twin.path.contains('/')) {
            let place = Place::Line(session.name, line);
            session.report(
                Code::PathMatched,
                place,
                format!("{} is read, since it has the model's name", quoted(&name)),
            );
            found.extend(session.find(Wanted::Data, &[name], "", place).ok().map(|path| (path, line)));
        }
    }
    found
}

/// Splits the text of an `mtllib` statement after each word that ends in `.mtl`.
fn library_names(text: &str) -> Vec<&str> {
    let (mut names, mut start, mut end) = (Vec::new(), 0, 0);
    for word in text.split_inclusive(char::is_whitespace) {
        end += word.len();
        if word.trim_end().trim_end_matches(['"', '\'']).to_ascii_lowercase().ends_with(".mtl") || end == text.len() {
            names.push(text[start..end].trim());
            start = end;
        }
    }
    names
}
