//! A model's layers, read ahead of composition, so that openusd sees nothing but checked bytes.

use std::cell::RefCell;
use std::io::{self, Cursor};
use std::rc::Rc;
use std::sync::Arc;

use lustra_scene::Code;
use openusd::ar::{Asset, ResolvedPath, Resolver};
use rustc_hash::FxHashMap;

use super::{mtlx, tokens_of};
use crate::error::{Result, malformed};
use crate::network::ImageFile;
use crate::resolve::{NamedFiles, folder_of};
use crate::session::{Place, Session, Wanted, read_side_file};
use crate::survey::{assets_named_in, is_usd};
use crate::{Limit, NotFound, text};

/// openusd tells a layer's format by its extension, so each identifier is a path and one of these.
const ENDINGS: [&str; 2] = ["#.usda", "#.usdc"];
pub(super) const SESSION_LAYER: &str = "#session.usda";

type Package = Rc<NamedFiles<Vec<u8>>>;

struct Layer {
    bytes: Arc<Vec<u8>>,
    /// Where its assets are looked for: a folder, and the USDZ package that holds that.
    folder: String,
    package: Option<Package>,
}

#[derive(Default)]
pub(super) struct Layers {
    by_identifier: FxHashMap<String, Layer>,
    /// By the path of a file.
    identifiers: FxHashMap<String, String>,
    /// The identifier that each layer means by each of its asset paths, or why there is none.
    links: FxHashMap<(String, String), std::result::Result<String, NotFound>>,
    pub root: String,
    pub session_layer: RefCell<String>,
}

impl Layers {
    pub fn read(bytes: Vec<u8>, session: &Session) -> Result<Self> {
        let mut layers = Self::default();
        layers.root = layers.add(
            session.name.rsplit(std::path::is_separator).next().unwrap_or_default(),
            "",
            bytes,
            None,
            1,
            session,
        )?;
        Ok(layers)
    }

    /// Adds the layer at `path` and all that it names, and gives its identifier.
    fn add(
        &mut self,
        path: &str,
        folder: &str,
        bytes: Vec<u8>,
        package: Option<Package>,
        depth: u64,
        session: &Session,
    ) -> Result<String> {
        session.limits.check(Limit::Nesting, depth)?;
        session.budget.spend(Limit::DecodedBytes, bytes.len() as u64)?;
        if bytes.starts_with(b"PK") {
            let files = crate::archive::read_package(&bytes, session.limits)?;
            let (first, bytes) = files.first().cloned().ok_or_else(|| malformed("the USDZ package is empty"))?;
            let package = Rc::new(NamedFiles::new(files, ""));
            let identifier =
                self.add(&format!("{path}/{first}"), folder_of(&first), bytes, Some(package), depth + 1, session)?;
            return Ok(self.identifiers.entry(path.to_owned()).or_insert(identifier).clone());
        }
        let is_binary = bytes.starts_with(b"PXR-USDC");
        let (bytes, assets) = if is_binary {
            let tokens = tokens_of(&bytes, session.limits)?;
            (bytes, tokens)
        } else {
            let text = if path.to_ascii_lowercase().ends_with(".mtlx") {
                mtlx::to_layer(&bytes, session)?
            } else {
                text::decode_text(&bytes).into_owned()
            };
            session.limits.check(Limit::Nesting, nesting(text.as_bytes()))?;
            let assets = assets_named_in(text.as_bytes());
            (text.into_bytes(), assets)
        };
        let identifier = format!("{path}{}", ENDINGS[usize::from(is_binary)]);
        self.identifiers.insert(path.to_owned(), identifier.clone());
        self.by_identifier.insert(
            identifier.clone(),
            Layer { bytes: bytes.into(), folder: folder.to_owned(), package: package.clone() },
        );
        let outer = if package.is_some() { folder_of(path).strip_suffix(folder).unwrap_or_default() } else { "" };
        for asset in assets.into_iter().filter(|asset| is_usd(asset) || asset.to_ascii_lowercase().ends_with(".mtlx")) {
            let key = (identifier.clone(), without_dots(&asset));
            if self.links.contains_key(&key) {
                continue;
            }
            let found = match &package {
                Some(package) => package.find(&key.1, folder).map(|found| found.path),
                None => session.find(Wanted::Data, &[&key.1], folder, Place::Model),
            };
            let link = match found {
                Ok(found) => Ok(self.add_found(&found, outer, &package, depth, session)?),
                Err(why) => Err(why),
            };
            self.links.insert(key, link);
        }
        Ok(identifier)
    }

    /// `outer` is the path of `package` and a slash, or empty.
    fn add_found(
        &mut self,
        found: &str,
        outer: &str,
        package: &Option<Package>,
        depth: u64,
        session: &Session,
    ) -> Result<String> {
        let path = format!("{outer}{found}");
        if let Some(known) = self.identifiers.get(&path) {
            return Ok(known.clone());
        }
        let bytes = package.as_ref().map_or_else(
            || read_side_file(session.resolver, found, session.limits),
            |package| package.get(found).cloned(),
        );
        let added =
            bytes.and_then(|bytes| self.add(&path, folder_of(found), bytes, package.clone(), depth + 1, session));
        added.map_err(|error| error.in_file(&session.display_name(&path)))
    }

    /// The image that the layer `identifier` means by `asset`.
    pub fn image(&self, identifier: &str, asset: &str, session: &Session) -> ImageFile {
        let layer = self.by_identifier.get(identifier);
        let folder = layer.map(|layer| layer.folder.clone()).unwrap_or_default();
        let packed = layer
            .and_then(|layer| layer.package.as_ref())
            .and_then(|package| package.get(&package.find(asset, &folder).ok()?.path).ok());
        match packed {
            Some(bytes) => ImageFile::Embedded { label: asset.to_owned(), index: session.embed(bytes.clone()) },
            None => ImageFile::Side { spellings: vec![asset.to_owned()], folder },
        }
    }

    /// The code and the words for a layer at `asset` that is not there.
    pub fn absence(&self, asset: &str) -> (Code, String) {
        let why = self
            .links
            .iter()
            .find_map(|((_, own), link)| link.as_ref().err().filter(|_| *own == without_dots(asset)))
            .copied()
            .unwrap_or(NotFound::Missing);
        (why.code_or(Code::MissingLayer), format!("the layer {} {why}", text::quoted(asset)))
    }

    /// The text of a layer that is one.
    pub fn text_of(&self, identifier: &str) -> Option<&str> {
        str::from_utf8(&self.by_identifier.get(identifier).filter(|_| identifier.ends_with(ENDINGS[0]))?.bytes).ok()
    }
}

/// openusd asks for some layers as they are written, and for others without the `.` in their paths.
fn without_dots(asset: &str) -> String {
    asset.split('/').filter(|part| *part != ".").collect::<Vec<_>>().join("/")
}

/// A message of openusd's, with the layers' paths for their identifiers.
pub(super) fn plain_words(message: impl std::fmt::Display) -> String {
    text::shortened(&ENDINGS.iter().fold(format!("{message:#}"), |text, ending| text.replace(ending, ""))).into_owned()
}

/// How deep the brackets of a text layer go, which its parser follows on the stack.
fn nesting(mut text: &[u8]) -> u64 {
    let (mut depth, mut deepest) = (0u64, 0);
    while let [byte, rest @ ..] = text {
        let skipped = |end: &[u8]| memchr::memmem::find(rest, end).map_or(&[][..], |at| &rest[at + end.len()..]);
        text = match byte {
            b'#' => skipped(b"\n"),
            b'"' | b'\'' | b'@' if rest.starts_with(&[*byte; 2]) => {
                memchr::memmem::find(&rest[2..], &[*byte; 3]).map_or(&[][..], |at| &rest[at + 5..])
            }
            b'"' | b'\'' | b'@' => {
                let mut is_escaped = false;
                let ends = |own: &u8| {
                    let escapes = *own == b'\\' && *byte != b'@' && !is_escaped;
                    !std::mem::replace(&mut is_escaped, escapes) && (own == byte || *own == b'\n')
                };
                rest.iter().position(ends).map_or(&[][..], |at| &rest[at + 1..])
            }
            _ => {
                depth = (depth + u64::from(b"{([".contains(byte))).saturating_sub(u64::from(b"})]".contains(byte)));
                deepest = deepest.max(depth);
                rest
            }
        };
    }
    deepest
}

pub(super) struct LayerResolver(pub Rc<Layers>);

#[derive(Clone)]
struct Shared(Arc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

struct SharedAsset(Cursor<Shared>);

impl io::Read for SharedAsset {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }

    fn read_to_end(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        self.0.read_to_end(buffer)
    }
}

impl io::Seek for SharedAsset {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

impl Asset for SharedAsset {
    fn size(&self) -> io::Result<u64> {
        Ok(self.0.get_ref().0.len() as u64)
    }
}

impl Resolver for LayerResolver {
    fn create_identifier(&self, asset_path: &str, anchor: Option<&ResolvedPath>) -> String {
        let link = anchor.and_then(|anchor| self.0.links.get(&(anchor.to_string(), without_dots(asset_path))));
        link.and_then(|link| link.clone().ok()).unwrap_or_else(|| asset_path.to_owned())
    }

    fn resolve(&self, identifier: &str) -> Option<ResolvedPath> {
        (identifier == SESSION_LAYER || self.0.by_identifier.contains_key(identifier))
            .then(|| ResolvedPath::new(identifier))
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, path: &ResolvedPath) -> io::Result<Box<dyn Asset>> {
        let own = self.0.by_identifier.get(&path.to_string()).map(|layer| layer.bytes.clone());
        let bytes = own.unwrap_or_else(|| self.0.session_layer.borrow().clone().into_bytes().into());
        Ok(Box::new(SharedAsset(Cursor::new(Shared(bytes)))))
    }

    fn get_modification_timestamp(&self, _: &str, _: &ResolvedPath) -> Option<std::time::SystemTime> {
        None
    }
}
