//! Wavefront MTL: finding the libraries and materials that an OBJ file names, and converting those it uses.

mod bake;
mod convert;
mod dialect;
mod keyword;
mod map;
mod opacity;
mod parse;
mod reflection;
mod relief;
mod sheet;
mod textures;

use lustra_scene::{Code, Material};
use rustc_hash::FxHashMap;

pub use dialect::MtlDialect;

use crate::error::Result;
use crate::resolve::folder_of;
use crate::session::{Place, Session, read_side_file};
use crate::text::{self, before_comment, quoted, unquoted};
use crate::{MaterialReport, NotFound, Report};
use dialect::{Habits, Writer};
use parse::Definition;
use textures::Textures;

/// An `mtllib` statement.
pub(crate) struct LibraryName {
    pub text: String,
    pub line: u64,
}

/// A material that something is drawn with.
#[derive(Default)]
pub(crate) struct MaterialUse {
    /// `None` before any `usemtl`.
    pub name: Option<String>,
    pub line: u64,
}

/// An MTL file that was read.
struct Library {
    /// From the model's folder.
    path: String,
    /// Its name in messages.
    file: String,
    definitions: Vec<Definition>,
    writer: Writer,
    dialect: MtlDialect,
    habits: Habits,
}

impl Library {
    fn folder(&self) -> &str {
        folder_of(&self.path)
    }
}

/// A library, and a definition in it.
type Defined = (usize, usize);

/// The file name in `path`, without its extension.
pub(crate) fn stem(path: &str) -> &str {
    std::path::Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or(path)
}

/// The materials, and the place among them of each of `uses`.
pub(crate) fn load(
    names: &[LibraryName],
    uses: &[MaterialUse],
    obj_head: &[u8],
    dialect: Option<MtlDialect>,
    session: &Session,
    report: &mut Report,
) -> Result<(Vec<Material>, Vec<usize>)> {
    let obj_writer = Writer::of(obj_head);
    let mut libraries = Vec::new();
    for (path, line) in find_libraries(names, uses, session) {
        let bytes = match read_side_file(session.resolver, &path, session.limits) {
            Ok(bytes) => bytes,
            Err(error) if error.code() == Code::LimitExceeded => {
                return Err(error.in_file(&session.display_name(&path)));
            }
            Err(error) => {
                let message =
                    format!("material library {} cannot be used: {}", quoted(&path), error.diagnostic().message());
                session.report(Code::MissingLibrary, Place::Line(session.name, line), message);
                continue;
            }
        };
        let (text, file) = (text::narrow(&bytes), session.display_name(&path));
        let definitions = parse::definitions(&text, &file, session);
        let writer = Writer::of(&text).or(obj_writer);
        let dialect = dialect.unwrap_or_else(|| writer.dialect(&definitions));
        let habits = Habits::of(writer, dialect, &definitions);
        libraries.push(Library { path, file, definitions, writer, dialect, habits });
    }
    report.generator = libraries.first().map_or(obj_writer, |library| library.writer).name();
    report.mtl_dialect = libraries.first().map(|library| library.dialect);

    let index = NameIndex::new(&libraries, session);
    let (mut wanted, mut places) = (Vec::new(), FxHashMap::default());
    let mut chosen = Vec::with_capacity(uses.len());
    for used in uses {
        let choice = index.choose(used, session);
        chosen.push(*places.entry(choice.clone()).or_insert_with(|| {
            wanted.push(choice);
            wanted.len() - 1
        }));
    }
    for (at, library) in libraries.iter().enumerate() {
        for (_, unused) in
            library.definitions.iter().enumerate().filter(|(own, _)| !places.contains_key(&Ok((at, *own))))
        {
            let message = format!("material {} is not used", quoted(unused.display_name()));
            session.report(Code::UnusedMaterial, Place::Line(&library.file, unused.line), message);
        }
    }

    let look_up = |&(library, own): &Defined| (&libraries[library], &libraries[library].definitions[own]);
    let mut textures = Textures::load(wanted.iter().flatten().map(look_up), session, &mut report.textures)?;
    let mut materials = Vec::with_capacity(wanted.len());
    for choice in &wanted {
        let (material, properties) = match choice {
            Ok(defined) => {
                let (library, definition) = look_up(defined);
                convert::material(definition, library, &mut textures, session)?
            }
            Err(name) => (convert::default_material(name), Vec::new()),
        };
        report.materials.push(MaterialReport { name: material.name.clone(), properties });
        materials.push(material);
    }
    Ok((materials, chosen))
}

/// The path of each library, once, with the line that names it.
fn find_libraries(names: &[LibraryName], uses: &[MaterialUse], session: &Session) -> Vec<(String, u64)> {
    let mut found: Vec<(String, u64)> = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    for LibraryName { text, line } in names.iter().filter(|name| seen.insert(&name.text)) {
        let place = Place::Line(session.name, *line);
        let find = |name: &str| session.find(unquoted(name), "", place);
        // One name may hold spaces, and spaces also separate names.
        let results: Vec<(&str, Result<String, NotFound>)> = match library_names(before_comment(text))[..] {
            [] => Vec::new(),
            [only] => vec![(only, find(text).or_else(|_| find(only)))],
            ref several => several.iter().map(|name| (*name, find(name))).collect(),
        };
        for (name, result) in results {
            match result {
                Ok(path) if found.iter().any(|known| known.0 == path) => {}
                Ok(path) => found.push((path, *line)),
                Err(why) => {
                    let message = format!("material library {} {why}", quoted(unquoted(name)));
                    session.report(why.code_or(Code::MissingLibrary), place, message);
                }
            }
        }
    }
    // Renaming both files leaves the old name in `mtllib`, and some exporters write none.
    if let Some(used) = uses.iter().find(|used| used.name.is_some()).filter(|_| found.is_empty()) {
        let name = format!("{}.mtl", stem(session.name));
        if session.resolver.find(&name, "").is_ok_and(|twin| !twin.path.contains('/')) {
            let place = Place::Line(session.name, used.line);
            session.report(
                Code::PathMatched,
                place,
                format!("{} is read, since it has the model's name", quoted(&name)),
            );
            found.extend(session.find(&name, "", place).ok().map(|path| (path, used.line)));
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

/// Definitions by name: as written, and else as a person would compare them.
struct NameIndex {
    spellings: [FxHashMap<String, Defined>; 3],
}

impl NameIndex {
    fn spellings(name: &str) -> [String; 3] {
        // "Material #25" is a name in 3ds Max, so only a `#` that is not followed by a digit starts a comment.
        let bare = unquoted(parse::without_comment(name));
        let loose = bare.split(|c: char| c.is_whitespace() || c == '_').filter(|word| !word.is_empty());
        [name.to_owned(), bare.to_owned(), loose.collect::<Vec<_>>().join(" ").to_lowercase()]
    }

    fn new(libraries: &[Library], session: &Session) -> Self {
        let mut spellings: [FxHashMap<String, Defined>; 3] = Default::default();
        for (at, library) in libraries.iter().enumerate() {
            for (own, definition) in library.definitions.iter().enumerate() {
                let earlier = spellings[0].get(&definition.name).map(|&(at, own)| &libraries[at].definitions[own]);
                if earlier.is_some_and(|earlier| !earlier.says_the_same_as(definition)) {
                    let message =
                        format!("material {} is defined again; the first definition holds", quoted(&definition.name));
                    session.report(Code::DuplicateMaterial, Place::Line(&library.file, definition.line), message);
                }
                for (known, spelling) in spellings.iter_mut().zip(Self::spellings(&definition.name)) {
                    known.entry(spelling).or_insert((at, own));
                }
            }
        }
        Self { spellings }
    }

    /// The definition, or the name of the default material that stands in.
    fn choose(&self, used: &MaterialUse, session: &Session) -> Result<Defined, String> {
        let Some(name) = &used.name else { return Err("default".to_owned()) };
        let (spellings, place) = (Self::spellings(name), Place::Line(session.name, used.line));
        let bare = &spellings[1];
        match (0..3).find_map(|level| Some((level, *self.spellings[level].get(&spellings[level])?))) {
            Some((2, defined)) => {
                let message = format!("material {} is defined in another letter case or spacing", quoted(bare));
                session.report(Code::Interpreted, place, message);
                Ok(defined)
            }
            Some((_, defined)) => Ok(defined),
            // How exporters say that the faces after it have no material.
            None if matches!(bare.as_str(), "" | "(null)" | "None") => Err("default".to_owned()),
            None => {
                let message = format!("material {} is not defined; the default material is used", quoted(bare));
                session.report(Code::UndefinedMaterial, place, message);
                Err(bare.clone())
            }
        }
    }
}
