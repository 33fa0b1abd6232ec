//! The images of the materials in use, and what has been learnt or baked from them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use lustra_scene::{Channel, Code, Geometry, Image, Texture, Tile};
use rustc_hash::{FxHashMap, FxHashSet};

use super::keyword::Keyword;
use super::libraries::{Library, spellings};
use super::map::MapStatement;
use super::parse::{Definition, Statement};
use crate::derived::{self, Recipe};
use crate::error::Result;
use crate::images::{self, ImageSource};
use crate::session::{Place, Session, Wanted};
use crate::text::quoted;
use crate::{Limit, TextureReport, udim};

/// The code and the sentence that say why an image is not there.
pub(super) type MissingImage = (Code, String);

/// How many texels have each value.
pub(super) type Histogram = [usize; 256];

/// The folder of a library, and the names in a statement.
type TextureKey = (String, Vec<String>);

/// Images are keyed by address; `images` keeps every one of them alive.
#[derive(Default)]
pub(super) struct MapTextures {
    images: FxHashMap<TextureKey, Result<Arc<Image>, MissingImage>>,
    /// For the names of a UDIM set, the tiles that faces lie on.
    tiles: FxHashMap<TextureKey, BTreeSet<Tile>>,
    highest_relief: FxHashMap<TextureKey, f32>,
    histograms: FxHashMap<(*const Image, Channel), Histogram>,
    relief: FxHashMap<*const Image, derived::Relief>,
    baked: FxHashMap<(*const Image, Recipe), Arc<Image>>,
}

fn key(library: &Library, map: &MapStatement, tile: Option<Tile>) -> TextureKey {
    let name = |name: &String| tile.and_then(|tile| udim::name_of(name, tile)).unwrap_or_else(|| name.clone());
    (library.folder().to_owned(), map.names.iter().map(name).collect())
}

/// The statements whose images may be drawn.
fn maps_of<'a>(definition: &'a Definition, library: &Library) -> Vec<(&'a Statement, &'a MapStatement)> {
    let is_drawn = |keyword: &Keyword| match keyword {
        // Outside Blender `refl` is an environment, which the renderer's own replaces.
        Keyword::Refl => library.conventions.is_principled,
        Keyword::Disp => definition.find(Keyword::Bump).or(definition.find(Keyword::Norm)).is_none(),
        _ => true,
    };
    let mut keywords = Vec::new();
    for statement in definition.statements.iter().rev() {
        keywords.extend(Some(statement.keyword).filter(|keyword| !keywords.contains(keyword)));
    }
    keywords.into_iter().filter(is_drawn).filter_map(|keyword| definition.map(keyword)).collect()
}

impl MapTextures {
    /// Each material comes with what is drawn with it.
    pub fn load<'a>(
        materials: impl Iterator<Item = (&'a Library, &'a Definition, &'a [&'a Geometry])>,
        session: &Session,
        report: &mut Vec<TextureReport>,
    ) -> Result<Self> {
        let (mut textures, mut seen) = (Self::default(), FxHashSet::default());
        let (mut keys, mut sources) = (Vec::new(), Vec::new());
        for (library, definition, geometries) in materials {
            let mut is_cut = false;
            for (statement, map) in maps_of(definition, library) {
                if matches!(statement.keyword, Keyword::Bump | Keyword::Disp) {
                    let highest = textures.highest_relief.entry(key(library, map, None)).or_default();
                    *highest = highest.max(map.relief().abs());
                }
                let mut tiles = vec![None];
                if udim::is_set(&map.names[0]) {
                    let budget = (!std::mem::replace(&mut is_cut, true)).then_some(&session.budget);
                    let used = udim::tiles_in_use(geometries, 0, map.transform(), budget)?;
                    tiles = used.iter().copied().map(Some).collect();
                    textures.tiles.entry(key(library, map, None)).or_default().extend(used);
                }
                let place = Place::Line(&library.file, statement.line);
                for key in tiles.into_iter().map(|tile| key(library, map, tile)).filter(|key| seen.insert(key.clone()))
                {
                    match session.find(Wanted::Image, &spellings(&key.1, library.encoding), &key.0, place) {
                        Ok(path) => {
                            sources.push((path.clone(), ImageSource::File(path)));
                            keys.push(key);
                        }
                        Err(why) => {
                            let message = format!("texture {} {why}", quoted(&key.1[0]));
                            textures.images.insert(key, Err((why.code_or(Code::MissingTexture), message)));
                        }
                    }
                }
            }
        }
        for (key, decoded) in keys.into_iter().zip(images::decode_all(&sources, session, report)?) {
            let lookup = decoded.map_err(|why| (Code::BadTexture, format!("texture {} {why}", quoted(&key.1[0]))));
            textures.images.insert(key, lookup);
        }
        report.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(textures)
    }

    /// The texture if any of its images is there, and the faults of those that are not. `None` if it was not read.
    pub fn get(&self, library: &Library, map: &MapStatement) -> Option<(Option<Texture>, Vec<MissingImage>)> {
        let Some(tiles) = self.tiles.get(&key(library, map, None)) else {
            return Some(match self.images.get(&key(library, map, None))? {
                Ok(image) => (Some(map.texture(image.clone())), Vec::new()),
                Err(fault) => (None, vec![fault.clone()]),
            });
        };
        let (mut images, mut faults) = (BTreeMap::new(), Vec::new());
        for &tile in tiles {
            match self.images.get(&key(library, map, Some(tile)))? {
                Ok(image) => drop(images.insert(tile, image.clone())),
                Err(fault) => faults.push(fault.clone()),
            }
        }
        let first = images.values().next().cloned();
        Some((first.map(|first| Texture { tiles: Some(Arc::new(images)), ..map.texture(first) }), faults))
    }

    pub fn highest_relief(&self, library: &Library, map: &MapStatement) -> f32 {
        self.highest_relief.get(&key(library, map, None)).copied().unwrap_or(map.relief().abs())
    }

    /// Over all its images.
    pub fn histogram(&mut self, texture: &Texture, channel: Channel) -> Histogram {
        texture.images().fold([0; 256], |sum, image| {
            let own = self
                .histograms
                .entry((Arc::as_ptr(image), channel))
                .or_insert_with(|| derived::histogram(image, channel));
            std::array::from_fn(|level| sum[level] + own[level])
        })
    }

    pub fn varies(&mut self, texture: &Texture, channel: Channel) -> bool {
        self.histogram(texture, channel).iter().filter(|&&count| count > 0).count() > 1
    }

    pub fn relief(&mut self, image: &Arc<Image>) -> derived::Relief {
        *self.relief.entry(Arc::as_ptr(image)).or_insert_with(|| derived::Relief::of(image))
    }

    pub fn baked(&mut self, texture: &Texture, recipe: Recipe, session: &Session) -> Result<Texture> {
        texture.map_images(|image| {
            if let Some(baked) = self.baked.get(&(Arc::as_ptr(image), recipe)) {
                return Ok(baked.clone());
            }
            session.budget.spend(Limit::DecodedBytes, 4 * image.texels.len() as u64)?;
            Ok(self.baked.entry((Arc::as_ptr(image), recipe)).or_insert(Arc::new(recipe.bake(image))).clone())
        })
    }
}
