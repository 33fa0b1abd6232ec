//! Wavefront MTL: finding the libraries and materials that an OBJ file names, and converting those it uses.

mod convert;
mod dialect;
mod keyword;
mod libraries;
mod map;
mod mapped;
mod numbers;
mod opacity;
mod parse;
mod reflection;
mod relief;
mod sheet;
mod textures;

use encoding_rs::Encoding;
use lustra_scene::{Code, Geometry, Material};
use rustc_hash::FxHashMap;

pub use dialect::MtlDialect;

use crate::error::Result;
use crate::session::{Place, Session};
use crate::text::{quoted, unquoted};
use crate::{MaterialReport, Report};
use dialect::Exporter;
use libraries::Library;
use textures::MapTextures;

/// The name of the material of faces that have none.
const DEFAULT: &str = "default";

/// An `mtllib` statement.
pub(crate) struct LibraryName {
    pub text: Vec<u8>,
    pub line: u64,
}

/// A material that something is drawn with.
#[derive(Default)]
pub(crate) struct MaterialUse {
    /// `None` before any `usemtl`.
    pub name: Option<Vec<u8>>,
    pub line: u64,
}

/// What an OBJ file asks of its libraries.
pub(crate) struct Request<'a> {
    pub libraries: &'a [LibraryName],
    pub uses: &'a [MaterialUse],
    /// What is drawn with each of `uses`.
    pub geometries: &'a [Vec<&'a Geometry>],
    /// The start of its text.
    pub head: &'a [u8],
    /// The likely one of its names.
    pub encoding: &'static Encoding,
}

/// A library, and a definition in it.
type Defined = (usize, usize);

/// The file name in `path`, without its extension.
pub(crate) fn stem(path: &str) -> &str {
    let path = path.strip_suffix(".gz").unwrap_or(path);
    std::path::Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or(path)
}

/// The materials, and the place among them of each of the request's uses.
pub(crate) fn load(request: &Request, session: &Session, report: &mut Report) -> Result<(Vec<Material>, Vec<usize>)> {
    let obj_writer = Exporter::of(request.head);
    let libraries = libraries::read(request, obj_writer, session)?;
    report.generator = libraries.first().map_or(obj_writer, |library| library.writer).name();
    report.mtl_dialect = libraries.first().map(|library| library.dialect);

    let index = NameIndex::new(&libraries, session);
    let (mut wanted, mut places) = (Vec::new(), FxHashMap::default());
    let mut chosen = Vec::with_capacity(request.uses.len());
    for used in request.uses {
        let (choice, remark) = match &used.name {
            Some(name) => index.choose(name, request.encoding),
            None if request.uses.len() == 1 => {
                let _about = session.about_material(0);
                (without_usemtl(&libraries, used, session), None)
            }
            None => (Err(DEFAULT.to_owned()), None),
        };
        let place = *places.entry(choice.clone()).or_insert_with(|| {
            wanted.push(choice);
            wanted.len() - 1
        });
        let _about = session.about_material(place);
        remark
            .into_iter()
            .for_each(|(code, message)| session.report(code, Place::Line(session.name, used.line), message));
        chosen.push(place);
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
    let drawn = chosen.iter().zip(request.geometries).filter_map(|(&at, geometries)| {
        let (library, definition) = look_up(wanted[at].as_ref().ok()?);
        Some((library, definition, &geometries[..]))
    });
    let mut textures = MapTextures::load(drawn, session, &mut report.textures)?;
    let mut materials = Vec::with_capacity(wanted.len());
    for (index, choice) in wanted.iter().enumerate() {
        let _about = session.about_material(index);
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

/// For a file that never says `usemtl`. Scanners write such files, and mean the one material that there is.
fn without_usemtl(libraries: &[Library], used: &MaterialUse, session: &Session) -> Result<Defined, String> {
    let all = libraries.iter().enumerate().flat_map(|(at, it)| (0..it.definitions.len()).map(move |own| (at, own)));
    let place = Place::Line(session.name, used.line);
    match all.take(2).collect::<Vec<_>>()[..] {
        [] => {}
        [(at, own)] => {
            let name = quoted(libraries[at].definitions[own].display_name());
            session.report(
                Code::Interpreted,
                place,
                format!("there is no usemtl, so the only material, {name}, is used"),
            );
            return Ok((at, own));
        }
        _ => {
            let message = "there are several materials and no usemtl to choose one; the default material is used";
            session.report(Code::UndefinedMaterial, place, message);
        }
    }
    Err(DEFAULT.to_owned())
}

/// Definitions by name: as written, and else as a person would compare them.
struct NameIndex {
    spellings: [FxHashMap<String, Defined>; 3],
    /// Those of the libraries.
    encodings: Vec<&'static Encoding>,
}

impl NameIndex {
    fn spellings(name: &str) -> [String; 3] {
        // "Material #25" is a name in 3ds Max, so only a `#` that is not followed by a digit starts a comment.
        let bare = unquoted(numbers::without_comment(name));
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
        let mut encodings: Vec<_> = libraries.iter().map(|library| library.encoding.output_encoding()).collect();
        encodings.sort_by_key(|encoding| encoding.name());
        encodings.dedup();
        Self { spellings, encodings }
    }

    /// The definition, or the name of the default material that stands in.
    fn choose(&self, name: &[u8], encoding: &'static Encoding) -> (Result<Defined, String>, Option<(Code, String)>) {
        let look_up = |encoding: &&'static Encoding| {
            let spellings = Self::spellings(encoding.decode_without_bom_handling(name).0.trim());
            let found = (0..3).find_map(|level| Some((level, *self.spellings[level].get(&spellings[level])?)));
            let [_, bare, _] = spellings;
            (bare, found)
        };
        // The same bytes are the same name, even where the guesses for the two files differ.
        let (bare, found) =
            self.encodings.iter().map(look_up).find(|it| it.1.is_some()).unwrap_or_else(|| look_up(&encoding));
        let bare = &bare;
        match found {
            Some((2, defined)) => {
                let message = format!("material {} is defined in another letter case or spacing", quoted(bare));
                (Ok(defined), Some((Code::Interpreted, message)))
            }
            Some((_, defined)) => (Ok(defined), None),
            // How exporters say that the faces after it have no material.
            None if matches!(bare.as_str(), "" | "(null)" | "None") => (Err(DEFAULT.to_owned()), None),
            None => {
                let message = format!("material {} is not defined; the default material is used", quoted(bare));
                (Err(bare.clone()), Some((Code::UndefinedMaterial, message)))
            }
        }
    }
}
