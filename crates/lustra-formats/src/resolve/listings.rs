//! What is known of folders: the names in each, and the files below it.

use std::collections::VecDeque;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use crate::{is_model_extension, text};

/// The entries and levels that the search by name looks at, since the root may be someone's home folder.
const SEARCH_ENTRIES: usize = 20_000;
const SEARCH_DEPTH: usize = 4;
/// A listing is forgotten once between this many and twice as many others have been asked for.
const GENERATION: usize = 4096;

/// What asset packs call the folder of their textures, without spaces, hyphens and underscores. "Images" and
/// "Pictures" are not among them, since those are where people keep their own photographs.
const TEXTURE_FOLDERS: &[&str] = &[
    "textures",
    "texture",
    "tex",
    "maps",
    "texturemaps",
    "materials",
    "sourceimages",
    "texturen",
    "texturas",
    "текстуры",
    "贴图",
    "テクスチャ",
];

/// Components from the root.
pub(super) type Components = Vec<String>;

/// The files under a root.
pub(super) trait FileTree {
    /// Whether there is something other than a folder at exactly this path.
    fn has_file(&self, path: &[String]) -> bool;

    /// The entries of a folder.
    fn listing(&self, folder: &[String]) -> Arc<Listing>;
}

/// Names compare as Windows and macOS compare them.
pub(super) fn fold(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.nfc().flat_map(char::to_lowercase).collect() }
}

/// Whether `folder` has a name under which textures are kept.
pub fn is_texture_folder(folder: &Path) -> bool {
    let name = fold(&folder.file_name().unwrap_or_default().to_string_lossy());
    TEXTURE_FOLDERS.contains(&name.replace([' ', '-', '_'], "").as_str())
}

/// The files below a folder, the nearest first, by each folded ending of their paths from it.
type Index = FxHashMap<String, Vec<Arc<[String]>>>;

#[derive(Debug, Default)]
pub(super) struct Listing {
    /// Each name with whether it is a folder's, by its folded form.
    entries: FxHashMap<String, Vec<(String, bool)>>,
    /// The folded names of the models.
    models: Vec<String>,
    pub texture_folders: Vec<String>,
    index: OnceLock<Index>,
}

impl Listing {
    pub fn new(mut entries: Vec<(String, bool)>) -> Self {
        let mut listing = Self::default();
        entries.sort();
        for (name, is_folder) in entries {
            let folded = fold(&name);
            let is_of_model = |(_, end)| is_model_extension(end);
            if is_folder && is_texture_folder(name.as_ref()) {
                listing.texture_folders.push(name.clone());
            } else if !is_folder && !name.starts_with('.') && folded.rsplit_once('.').is_some_and(is_of_model) {
                listing.models.push(folded.clone());
            }
            listing.entries.entry(folded).or_default().push((name, is_folder));
        }
        listing
    }

    /// The file or folder of this name in any letter case, the written one first.
    pub fn entry(&self, name: &str, is_folder: bool) -> Option<&String> {
        let fitting = self.entries.get(&fold(name))?.iter().filter(|entry| entry.1 == is_folder);
        fitting.map(|entry| &entry.0).min_by_key(|own| *own != name)
    }

    /// Whether it holds a model, other than the one with the folded name `model` in another format.
    pub fn holds_another_than(&self, model: &str) -> bool {
        let stem = |name: &str| name.rsplit_once('.').map(|(stem, _)| stem.to_owned());
        self.models.iter().any(|other| other == model || stem(other) != stem(model))
    }

    /// The paths from `folder`, whose listing this is, that have the folded `ending`.
    pub fn files_ending_in(&self, ending: &str, tree: &impl FileTree, folder: &[String]) -> &[Arc<[String]>] {
        self.index.get_or_init(|| index(tree, folder)).get(ending).map_or(&[], Vec::as_slice)
    }
}

fn index(tree: &impl FileTree, start: &[String]) -> Index {
    let (mut index, mut seen, mut queue) = (Index::default(), 0, VecDeque::from([Components::new()]));
    while let Some(folder) = queue.pop_front().filter(|_| seen < SEARCH_ENTRIES) {
        let listing = tree.listing(&[start, &folder].concat());
        let mut entries: Vec<_> = listing.entries.values().flatten().collect();
        entries.sort();
        seen += entries.len();
        for (name, is_folder) in entries {
            let path = [&folder[..], std::slice::from_ref(name)].concat();
            if !is_folder {
                let path: Arc<[String]> = path.into();
                (0..path.len()).for_each(|at| index.entry(fold(&path[at..].join("/"))).or_default().push(path.clone()));
            } else if folder.len() < SEARCH_DEPTH && !name.starts_with('.') {
                queue.push_back(path);
            }
        }
    }
    index
}

/// Folders as they were when they were first listed. The models of a batch share one, or each would list them anew.
#[derive(Clone, Debug, Default)]
pub struct Listings(Arc<Mutex<[ByFolder; 2]>>);

type ByFolder = FxHashMap<PathBuf, Arc<Listing>>;

impl Listings {
    /// Whether `folder` holds a model in any format, or is the texture folder of one beside or above it.
    pub fn is_among_models(&self, folder: &Path) -> bool {
        let holds_model = |folder: &Path| !self.on_disk(folder).models.is_empty();
        let is_beside_model = |above: &Path| {
            let listing = self.on_disk(above);
            let mut folders = listing.entries.values().flatten().filter(|entry| entry.1);
            holds_model(above) || folders.any(|(name, _)| holds_model(&above.join(name)))
        };
        holds_model(folder) || (is_texture_folder(folder) && folder.parent().is_some_and(is_beside_model))
    }

    /// `folder` has its links resolved.
    pub(super) fn on_disk(&self, folder: &Path) -> Arc<Listing> {
        let is_folder = |entry: &DirEntry| {
            entry.file_type().is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()))
        };
        let entry =
            |entry: DirEntry| (text::file_name(entry.file_name().as_encoded_bytes()).into_owned(), is_folder(&entry));
        self.get(folder.to_owned(), || folder.read_dir().into_iter().flatten().flatten().map(entry).collect())
    }
    pub(super) fn get(&self, folder: PathBuf, list: impl FnOnce() -> Vec<(String, bool)>) -> Arc<Listing> {
        let [recent, earlier] = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if recent.len() >= GENERATION {
            *earlier = std::mem::take(recent);
        }
        let made = |folder: &PathBuf| earlier.remove(folder).unwrap_or_else(|| Arc::new(Listing::new(list())));
        recent.entry(folder).or_insert_with_key(made).clone()
    }
}
