//! The images that the drafts of one model read.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use lustra_scene::{Code, Geometry, Image, Tile};
use rustc_hash::FxHashMap;

use super::{Draft, ImageFile, Read};
use crate::error::Result;
use crate::images::{ImageSource, decode_all};
use crate::session::{Place, Session, Wanted};
use crate::text::quoted;
use crate::{TextureReport, udim};

/// The image of each tile, or under `None` the one image.
pub(super) type Tiles = BTreeMap<Option<Tile>, Arc<Image>>;

#[derive(Default)]
pub(super) struct Library {
    /// With the code and the sentence that say why an image is not there.
    files: FxHashMap<ImageFile, (Tiles, Vec<(Code, String)>)>,
}

impl Library {
    /// `geometries` has what is drawn with each of `drafts`.
    pub fn load(
        drafts: &[Draft],
        geometries: &[Vec<&Geometry>],
        session: &Session,
        report: &mut Vec<TextureReport>,
    ) -> Result<Self> {
        let (mut library, embedded) = (Self::default(), session.embedded.borrow());
        let (mut seen, mut keys, mut sources) = (rustc_hash::FxHashSet::default(), Vec::new(), Vec::new());
        for (draft, geometries) in drafts.iter().zip(geometries) {
            let (uv_sets, place) =
                (draft.needs().uv_sets, draft.pointer.as_deref().map_or(Place::Model, Place::Pointer));
            for (number, read) in draft.bindings.iter().flat_map(|binding| binding.signal.term.reads()).enumerate() {
                let set = uv_sets.iter().position(|name| *name == read.uv_set).unwrap_or(0);
                for tile in tiles_of(&read, set as u8, geometries, (number == 0).then_some(session))? {
                    if !seen.insert((read.file.clone(), tile)) {
                        continue;
                    }
                    let faults = &mut library.files.entry(read.file.clone()).or_default().1;
                    sources.push(match &read.file {
                        ImageFile::Embedded { label, index } => {
                            (label.clone(), ImageSource::Embedded(Cow::Borrowed(&embedded[*index])))
                        }
                        ImageFile::Side { spellings, folder } => {
                            let of_tile = |name: &String| {
                                tile.and_then(|tile| udim::name_of(name, tile)).unwrap_or_else(|| name.clone())
                            };
                            let names: Vec<String> = spellings.iter().map(of_tile).collect();
                            match session.find(Wanted::Image, &names, folder, place) {
                                Ok(path) => (path.clone(), ImageSource::File(path)),
                                Err(why) => {
                                    let name = quoted(names.first().map_or("", String::as_str));
                                    faults.push((why.code_or(Code::MissingTexture), format!("texture {name} {why}")));
                                    continue;
                                }
                            }
                        }
                    });
                    keys.push((read.file.clone(), tile));
                }
            }
        }
        for (((file, tile), (label, _)), decoded) in
            keys.into_iter().zip(&sources).zip(decode_all(&sources, session, report)?)
        {
            let (tiles, faults) = library.files.entry(file).or_default();
            match decoded {
                Ok(image) => drop(tiles.insert(tile, image)),
                Err(why) => faults.push((Code::BadTexture, format!("texture {} {why}", quoted(label)))),
            }
        }
        report.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(library)
    }

    /// `None` if it has no image at all.
    pub fn tiles(&self, read: &Read) -> Option<&Tiles> {
        self.files.get(&read.file).map(|(tiles, _)| tiles).filter(|tiles| !tiles.is_empty())
    }

    pub fn faults(&self, read: &Read) -> &[(Code, String)] {
        self.files.get(&read.file).map_or(&[], |(_, faults)| faults)
    }
}

/// With a `payer`, cutting the geometries at the tiles' borders is paid for.
fn tiles_of(read: &Read, set: u8, geometries: &[&Geometry], payer: Option<&Session>) -> Result<BTreeSet<Option<Tile>>> {
    if !matches!(&read.file, ImageFile::Side { spellings, .. } if spellings.iter().any(|name| udim::is_set(name))) {
        return Ok([None].into());
    }
    Ok(udim::tiles_in_use(geometries, set, read.transform, payer.map(|session| &session.budget))?
        .into_iter()
        .map(Some)
        .collect())
}
