//! From a path as another machine wrote it to a file that may be read.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::listings::{Components, FileTree, fold};
use super::{Found, Match, NotFound};

/// Only this many final components of a reference are matched loosely.
const MAX_COMPONENTS: usize = 32;

/// Matches the references of one model.
#[derive(Debug)]
pub(super) struct Matcher {
    pub model_folder: Components,
    /// Folded.
    model_name: String,
    /// The folders under which files may be read.
    pub scope: Vec<Components>,
    /// The result for each ending that was searched for. Thousands of references may share one.
    searches: Mutex<FxHashMap<String, Search>>,
}

/// The first two files of an ending that are no other model's, and whether some are.
#[derive(Clone, Debug, Default)]
struct Search {
    files: Vec<Components>,
    met_foreign: bool,
}

pub(super) fn components(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."))
}

/// Where `path` leads from `start`; `None` if that is above the root.
fn follow(start: &[String], path: &str) -> Option<Components> {
    components(path).try_fold(start.to_vec(), |mut place, part| {
        if part == ".." {
            place.pop()?;
        } else {
            place.push(part.to_owned());
        }
        Some(place)
    })
}

/// Follows `path` from `start` to a file in any letter case.
fn walk(tree: &impl FileTree, start: &[String], path: &[String]) -> Option<Components> {
    let mut place = start.to_vec();
    for (at, part) in path.iter().enumerate() {
        place.push(tree.listing(&place).entry(part, at + 1 < path.len())?.clone());
    }
    (!path.is_empty()).then_some(place)
}

impl Matcher {
    pub fn new(model_folder: Components, model_name: &str, scope: Vec<Components>) -> Self {
        Self { model_folder, model_name: fold(model_name), scope, searches: Mutex::default() }
    }

    /// The same with more folders to read from.
    pub fn widened(&self, more: impl IntoIterator<Item = Components>) -> Self {
        Self::new(self.model_folder.clone(), &self.model_name, self.scope.iter().cloned().chain(more).collect())
    }

    /// The components of a path that starts at the model's folder.
    pub fn rooted(&self, path: &str) -> Option<Components> {
        follow(&self.model_folder, path)
    }

    /// Whether `path` is within the scope, in some letter case.
    pub fn reaches(&self, path: &[String]) -> bool {
        let leads_to = |folder: &Components| {
            folder.len() <= path.len() && folder.iter().zip(path).all(|(a, b)| fold(a) == fold(b))
        };
        self.scope.iter().any(leads_to)
    }

    /// How many of the first components of `path` are those of the model's folder.
    fn shared_with_model(&self, path: &[String]) -> usize {
        self.model_folder.iter().zip(path).take_while(|(a, b)| a == b).count()
    }

    pub fn found(&self, path: &[String], how: Match) -> Found {
        let shared = self.shared_with_model(path);
        Found { path: "../".repeat(self.model_folder.len() - shared) + &path[shared..].join("/"), how }
    }

    pub fn find(&self, tree: &impl FileTree, reference: &str, folder: &str) -> Result<Found, NotFound> {
        let has_drive = matches!(reference.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
        let is_url = !has_drive && reference.contains("://");
        let is_absolute = has_drive || is_url || reference.starts_with(['/', '\\']);
        let base = self.rooted(folder).ok_or(NotFound::Outside)?;
        let meant = follow(&base, reference).filter(|path| !is_absolute && self.reaches(path));
        if let Some(path) = &meant {
            if tree.has_file(path) {
                return Ok(self.found(path, Match::Exact));
            }
            let (start, rest) = path.split_at(self.shared_with_model(path));
            if let Some(path) = walk(tree, start, rest) {
                return Ok(self.found(&path, Match::Loose));
            }
        }

        let parts: Vec<&str> = components(if has_drive { &reference[2..] } else { reference }).collect();
        let first = parts.iter().rposition(|part| *part == "..").map_or(0, |at| at + 1);
        let tail: Components =
            parts[first.max(parts.len().saturating_sub(MAX_COMPONENTS))..].iter().map(|&p| p.into()).collect();
        let mut met_foreign = false;
        for ending in (0..tail.len()).map(|skip| &tail[skip..]) {
            for start in [&base, &self.model_folder].into_iter().chain(&self.scope) {
                match walk(tree, start, ending) {
                    Some(path) if *start != base && self.is_foreign(tree, &path, ending.len()) => met_foreign = true,
                    Some(path) => return Ok(self.found(&path, Match::Loose)),
                    None => {}
                }
            }
            // A relative path that stays inside names its folders on purpose: roof/colour.png is not wall/colour.png.
            if meant.is_none() || ending.len() == tail.len() {
                let search = self.search(tree, ending);
                match &search.files[..] {
                    [only] => return Ok(self.found(only, Match::Loose)),
                    [nearest, ..] => return Ok(self.found(nearest, Match::Ambiguous)),
                    [] => met_foreign |= search.met_foreign,
                }
            }
        }
        Err(match meant {
            _ if is_url && !reference.starts_with("file:") => NotFound::Url,
            _ if met_foreign => NotFound::Foreign,
            None if !has_drive || cfg!(windows) => NotFound::Outside,
            _ => NotFound::Missing,
        })
    }

    /// Whether `path` lies with another model, in a folder that is not among the `named` last components.
    fn is_foreign(&self, tree: &impl FileTree, path: &[String], named: usize) -> bool {
        let mut folders = (self.shared_with_model(path)..=path.len() - named).map(|depth| &path[..depth]);
        folders.any(|folder| folder != self.model_folder && tree.listing(folder).holds_another_than(&self.model_name))
    }

    /// Looks below the model's folder and then through the scope, so the nearest of equal matches is first.
    fn search(&self, tree: &impl FileTree, ending: &[String]) -> Search {
        let run = |folded: &String| {
            let mut search = Search::default();
            for start in [&self.model_folder].into_iter().chain(&self.scope) {
                for below in tree.listing(start).files_ending_in(folded, tree, start) {
                    let path = [start, &below[..]].concat();
                    if self.is_foreign(tree, &path, ending.len()) {
                        search.met_foreign = true;
                    } else if !search.files.contains(&path) {
                        search.files.push(path);
                    }
                    if search.files.len() == 2 {
                        return search;
                    }
                }
            }
            search
        };
        let mut searches = self.searches.lock().unwrap_or_else(PoisonError::into_inner);
        searches.entry(fold(&ending.join("/"))).or_insert_with_key(run).clone()
    }
}
