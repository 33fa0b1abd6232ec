//! A COLLADA file's elements by their ids, and its sources of numbers.

use lustra_scene::Code;
use rustc_hash::FxHashMap;

use crate::error::{Result, malformed};
use crate::session::{Place, Session};
use crate::text::quoted;
use crate::xml::{self, Element};

pub(super) struct Document<'a> {
    pub root: &'a Element,
    pub session: &'a Session<'a>,
    /// By the element's name too, since exporters give one id to a node and its geometry.
    by_id: FxHashMap<(&'a str, &'a str), &'a Element>,
    pub authoring_tool: &'a str,
}

/// The rows of a `<source>`.
pub(super) struct Rows {
    numbers: Vec<f64>,
    pub width: usize,
}

impl Rows {
    pub fn iter(&self) -> std::slice::ChunksExact<'_, f64> {
        self.numbers.chunks_exact(self.width)
    }

    /// The first `N` numbers of each, with `absent` for those that it lacks.
    pub fn arrays<const N: usize>(&self, absent: f32) -> impl Iterator<Item = [f32; N]> {
        self.iter().map(move |row| std::array::from_fn(|at| row.get(at).map_or(absent, |&number| number as f32)))
    }
}

impl<'a> Document<'a> {
    pub fn new(root: &'a Element, session: &'a Session<'a>) -> Self {
        let mut by_id = FxHashMap::default();
        for (element, id) in root.descendants().filter_map(|element| Some((element, element.get("id")?))) {
            by_id.entry((element.name.as_str(), id)).or_insert(element);
        }
        let tools = root
            .child("asset")
            .into_iter()
            .flat_map(|asset| asset.all("contributor"))
            .filter_map(|it| it.child("authoring_tool"));
        Self { root, session, by_id, authoring_tool: tools.map(|tool| tool.text.trim()).next().unwrap_or_default() }
    }

    /// Blender writes linear colours, and lights in watts.
    pub fn is_from_blender(&self) -> bool {
        self.authoring_tool.contains("Blender")
    }

    /// The element called `name` that `url` leads to.
    pub fn find(&self, name: &str, url: &str) -> Option<&'a Element> {
        let id = url.trim().trim_start_matches('#');
        let decoded = percent_encoding::percent_decode_str(id).decode_utf8_lossy();
        self.by_id.get(&(name, id)).or_else(|| self.by_id.get(&(name, &decoded))).copied()
    }

    /// The same, with a warning if there is none.
    pub fn follow(&self, name: &str, url: &str) -> Option<&'a Element> {
        self.find(name, url).or_else(|| {
            self.warn(Code::BadReference, format!("the {name} {} is not in the file, and is left out", quoted(url)));
            None
        })
    }

    pub fn warn(&self, code: Code, message: impl Into<String>) {
        self.session.report(code, Place::Model, message);
    }

    pub fn rows(&self, url: &str) -> Result<Rows> {
        let source = self
            .find("source", url)
            .ok_or_else(|| malformed(format!("the source {} is not in the file", quoted(url))))?;
        let accessor = source.child("technique_common/accessor");
        let array = source.children.iter().find(|it| it.name.ends_with("_array"));
        let array = array.or_else(|| self.find("float_array", accessor?.word("source")));
        let mut numbers = array.map_or_else(Vec::new, |array| xml::numbers(&array.text));
        numbers.drain(..accessor.and_then(|it| it.parsed("offset")).unwrap_or(0).min(numbers.len()));
        Ok(Rows { numbers, width: accessor.and_then(|it| it.parsed("stride")).unwrap_or(1).max(1) })
    }

    /// The words of a source of names.
    pub fn names(&self, url: &str) -> Vec<&'a str> {
        let array =
            self.find("source", url).and_then(|source| source.children.iter().find(|it| it.name.ends_with("_array")));
        array.map_or_else(Vec::new, |array| array.text.split_whitespace().collect())
    }
}

/// The source of the `<input>` of `owner` that has `semantic`; empty if there is none.
pub(super) fn input<'a>(owner: Option<&'a Element>, semantic: &str) -> &'a str {
    owner
        .and_then(|owner| owner.all("input").find(|it| it.word("semantic") == semantic))
        .map_or("", |it| it.word("source"))
}

/// The whole numbers in an element's text. What is none lies beyond any list.
pub(super) fn indices(element: Option<&Element>) -> Vec<u32> {
    element.map_or("", |it| &it.text).split_ascii_whitespace().map(|word| word.parse().unwrap_or(u32::MAX)).collect()
}

/// The first number in the text at `path` below `owner`.
pub(super) fn number(owner: &Element, path: &str) -> Option<f64> {
    xml::numbers(&owner.child(path)?.text).first().copied()
}

pub(super) fn name_of(element: &Element) -> &str {
    element.get("name").or(element.get("id")).unwrap_or_default()
}
