//! The images of the materials in use, and what has been learnt or baked from them.

use std::sync::Arc;

use lustra_scene::{Channel, Code, Image};
use rustc_hash::FxHashMap;

use super::Library;
use super::bake::{self, Recipe};
use super::keyword::Keyword;
use super::parse::{Definition, Value};
use crate::error::Result;
use crate::images::{self, Source};
use crate::session::{Place, Session};
use crate::text::quoted;
use crate::{Limit, TextureReport};

/// An image, or the code and the sentence that say why there is none.
pub(super) type Lookup = Result<Arc<Image>, (Code, String)>;

/// How many texels have each value.
pub(super) type Histogram = [usize; 256];

/// Images are keyed by address; `images` keeps every one of them alive.
#[derive(Default)]
pub(super) struct Textures {
    /// By the folder of the library, and the names in the statement.
    images: FxHashMap<(String, Vec<String>), Lookup>,
    histograms: FxHashMap<(*const Image, Channel), Arc<Histogram>>,
    relief: FxHashMap<*const Image, bake::Relief>,
    baked: FxHashMap<(*const Image, Recipe), Arc<Image>>,
}

impl Textures {
    pub fn load<'a>(
        materials: impl Iterator<Item = (&'a Library, &'a Definition)>,
        session: &Session,
        report: &mut Vec<TextureReport>,
    ) -> Result<Self> {
        let mut textures = Self::default();
        let (mut keys, mut sources) = (Vec::new(), Vec::new());
        let mut seen = rustc_hash::FxHashSet::default();
        for (library, definition) in materials {
            let mut keywords = Vec::new();
            for statement in definition.statements.iter().rev() {
                let Value::Map(map) = &statement.value else { continue };
                // Outside Blender `refl` is an environment, which the renderer's own replaces.
                if keywords.contains(&statement.keyword)
                    || (statement.keyword == Keyword::Refl && !library.habits.is_principled)
                {
                    continue;
                }
                keywords.push(statement.keyword);
                let key = (library.folder().to_owned(), map.names.clone());
                if !seen.insert(key.clone()) {
                    continue;
                }
                let find =
                    |name: &String| session.find(name, library.folder(), Place::Line(&library.file, statement.line));
                match find(&map.names[0]).or_else(|why| map.names.get(1).and_then(|name| find(name).ok()).ok_or(why)) {
                    Ok(path) => {
                        sources.push((path.clone(), Source::File(path)));
                        keys.push(key);
                    }
                    Err(why) => {
                        let message = format!("texture {} {why}", quoted(&map.names[0]));
                        textures.images.insert(key, Err((why.code_or(Code::MissingTexture), message)));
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

    pub fn get(&self, library: &Library, names: &[String]) -> Option<&Lookup> {
        self.images.get(&(library.folder().to_owned(), names.to_vec()))
    }

    pub fn histogram(&mut self, image: &Arc<Image>, channel: Channel) -> Arc<Histogram> {
        let count = || {
            let mut histogram = [0; 256];
            image.texels.iter().for_each(|&texel| histogram[usize::from(bake::level(texel, channel))] += 1);
            Arc::new(histogram)
        };
        self.histograms.entry((Arc::as_ptr(image), channel)).or_insert_with(count).clone()
    }

    pub fn varies(&mut self, image: &Arc<Image>, channel: Channel) -> bool {
        !self.histogram(image, channel).contains(&image.texels.len())
    }

    pub fn relief(&mut self, image: &Arc<Image>) -> bake::Relief {
        *self.relief.entry(Arc::as_ptr(image)).or_insert_with(|| bake::Relief::of(image))
    }

    pub fn baked(&mut self, image: &Arc<Image>, recipe: Recipe, session: &Session) -> Result<Arc<Image>> {
        if let Some(baked) = self.baked.get(&(Arc::as_ptr(image), recipe)) {
            return Ok(baked.clone());
        }
        session.budget.spend(Limit::DecodedBytes, 4 * image.texels.len() as u64)?;
        Ok(self.baked.entry((Arc::as_ptr(image), recipe)).or_insert(Arc::new(recipe.bake(image))).clone())
    }
}
