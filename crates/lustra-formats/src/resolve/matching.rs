//! From a path as another machine wrote it to a file under the root.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::{Found, Match, NotFound};
use crate::MODEL_EXTENSIONS;

/// The entries and levels that the search by name looks at, since the root may be someone's home folder.
const SEARCH_ENTRIES: usize = 20_000;
const SEARCH_DEPTH: usize = 4;
/// Only this many final components of a reference are matched loosely.
const MAX_COMPONENTS: usize = 32;

/// Components from the root.
pub(super) type Components = Vec<String>;

/// The files under a root.
pub(super) trait Tree {
    /// Whether there is something other than a folder at exactly this path.
    fn has_file(&self, path: &[String]) -> bool;

    /// The names in a folder, each with whether it is a folder itself.
    fn list(&self, folder: &[String]) -> Vec<(String, bool)>;
}

/// A folder's entries by folded name.
type Listing = FxHashMap<String, Vec<(String, bool)>>;

/// Matches references, remembering the folders that it has listed.
#[derive(Debug, Default)]
pub(super) struct Matcher {
    model_folder: Components,
    listings: Mutex<FxHashMap<Components, Arc<Listing>>>,
    by_name: OnceLock<FxHashMap<String, Vec<Components>>>,
}

/// Names compare as Windows and macOS compare them.
fn fold(name: &str) -> String {
    name.nfc().flat_map(char::to_lowercase).collect()
}

pub(super) fn components(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."))
}

/// Where `path` leads from `start`; `None` if that is above the root.
pub(super) fn follow(start: &[String], path: &str) -> Option<Components> {
    components(path).try_fold(start.to_vec(), |mut place, part| {
        if part == ".." {
            place.pop()?;
        } else {
            place.push(part.to_owned());
        }
        Some(place)
    })
}

impl Matcher {
    pub fn new(model_folder: Components) -> Self {
        Self { model_folder, ..Self::default() }
    }

    /// The components of a path that starts at the model's folder.
    pub fn rooted(&self, path: &str) -> Option<Components> {
        follow(&self.model_folder, path)
    }

    /// How many of the first components of `path` are those of the model's folder.
    fn shared_with_model(&self, path: &[String]) -> usize {
        self.model_folder.iter().zip(path).take_while(|(a, b)| a == b).count()
    }

    pub fn found(&self, path: &[String], how: Match) -> Found {
        let shared = self.shared_with_model(path);
        Found { path: "../".repeat(self.model_folder.len() - shared) + &path[shared..].join("/"), how }
    }

    pub fn find(&self, tree: &impl Tree, reference: &str, folder: &str) -> Result<Found, NotFound> {
        let has_drive = matches!(reference.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
        let is_url = !has_drive && reference.contains("://");
        let is_absolute = has_drive || is_url || reference.starts_with(['/', '\\']);
        let base = self.rooted(folder).ok_or(NotFound::Outside)?;
        let meant = if is_absolute { None } else { follow(&base, reference) };
        if let Some(path) = &meant {
            if tree.has_file(path) {
                return Ok(self.found(path, Match::Exact));
            }
            if let Some(path) = self.walk(tree, &[], path) {
                return Ok(self.found(&path, Match::Loose));
            }
        }

        let parts: Vec<&str> = components(if has_drive { &reference[2..] } else { reference }).collect();
        let first = parts.iter().rposition(|part| *part == "..").map_or(0, |at| at + 1);
        let tail: Components =
            parts[first.max(parts.len().saturating_sub(MAX_COMPONENTS))..].iter().map(|&p| p.into()).collect();
        let starts = [&base[..], &self.model_folder, &[]];
        let anchored = (0..tail.len()).find_map(|skip| {
            starts.iter().find_map(|start| self.walk(tree, start, &tail[skip..])).map(|path| (tail.len() - skip, path))
        });
        // A relative path that stays inside names its folders on purpose: roof/colour.png is not wall/colour.png.
        let needed = if meant.is_some() { tail.len() } else { 1 };
        let searched = match &anchored {
            Some((length, _)) if *length == tail.len() => None,
            _ => self.search(tree, &tail).filter(|(length, ..)| *length >= needed),
        };
        match (anchored, searched) {
            (Some((length, path)), searched) if searched.as_ref().is_none_or(|other| other.0 <= length) => {
                Ok(self.found(&path, Match::Loose))
            }
            (_, Some((_, path, _))) if self.lies_with_another_model(tree, path) => Ok(self.found(path, Match::Foreign)),
            (_, Some((_, path, how))) => Ok(self.found(path, how)),
            _ if is_url && !reference.starts_with("file:") => Err(NotFound::Url),
            _ if meant.is_some() || (has_drive && !cfg!(windows)) => Err(NotFound::Missing),
            _ => Err(NotFound::Outside),
        }
    }

    /// Whether the way to `path` branches off above the model, and leads through a folder that holds a model.
    fn lies_with_another_model(&self, tree: &impl Tree, path: &[String]) -> bool {
        let shared = self.shared_with_model(path);
        let is_model = |name: &String| name.rsplit_once('.').is_some_and(|(_, end)| MODEL_EXTENSIONS.contains(&end));
        shared < self.model_folder.len()
            && (shared + 1..path.len()).any(|depth| self.listing(tree, &path[..depth]).keys().any(is_model))
    }

    fn listing(&self, tree: &impl Tree, folder: &[String]) -> Arc<Listing> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(listing) = listings.get(folder) {
            return listing.clone();
        }
        let (mut entries, mut listing) = (tree.list(folder), Listing::default());
        entries.sort();
        entries.into_iter().for_each(|entry| listing.entry(fold(&entry.0)).or_default().push(entry));
        listings.entry(folder.to_vec()).or_insert(Arc::new(listing)).clone()
    }

    /// Follows `path` from `start` to a file in any letter case, the written one first.
    fn walk(&self, tree: &impl Tree, start: &[String], path: &[String]) -> Option<Components> {
        let mut place = start.to_vec();
        for (at, part) in path.iter().enumerate() {
            let listing = self.listing(tree, &place);
            let fitting = listing.get(&fold(part))?.iter().filter(|entry| entry.1 == (at + 1 < path.len()));
            place.push(fitting.min_by_key(|entry| entry.0 != *part)?.0.clone());
        }
        (!path.is_empty()).then_some(place)
    }

    /// The file anywhere under the root whose path ends in the most of `tail`, and how many components that is.
    fn search(&self, tree: &impl Tree, tail: &[String]) -> Option<(usize, &Components, Match)> {
        let namesakes = self.by_name.get_or_init(|| self.index(tree)).get(&fold(tail.last()?))?;
        let length = |path: &Components| {
            path.iter().rev().zip(tail.iter().rev()).take_while(|(a, b)| fold(a) == fold(b)).count()
        };
        let best = namesakes.iter().map(length).max()?;
        let mut winners = namesakes.iter().filter(|path| length(path) == best);
        Some((best, winners.next()?, if winners.next().is_some() { Match::Ambiguous } else { Match::Loose }))
    }

    /// Breadth first from the model's folder and then from the root, so the nearest of equal matches is first.
    fn index(&self, tree: &impl Tree) -> FxHashMap<String, Vec<Components>> {
        let (mut by_name, mut seen) = (FxHashMap::<String, Vec<Components>>::default(), 0);
        let starts = if self.model_folder.is_empty() { vec![vec![]] } else { vec![self.model_folder.clone(), vec![]] };
        for start in starts {
            let mut queue = VecDeque::from([(start, 0)]);
            while let Some((folder, depth)) = queue.pop_front().filter(|_| seen < SEARCH_ENTRIES) {
                let listing = self.listing(tree, &folder);
                let mut entries: Vec<_> = listing.values().flatten().collect();
                entries.sort();
                seen += entries.len();
                for (name, is_folder) in entries {
                    let path = [&folder[..], std::slice::from_ref(name)].concat();
                    if !is_folder {
                        by_name.entry(fold(name)).or_default().push(path);
                    } else if depth < SEARCH_DEPTH && !name.starts_with('.') && path != self.model_folder {
                        queue.push_back((path, depth + 1));
                    }
                }
            }
        }
        by_name
    }
}
