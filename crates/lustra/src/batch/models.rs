//! Finding the models of a batch, and giving each a name of its own.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use lustra_formats::{ModelFormat, is_model_extension};
use walkdir::{DirEntry, WalkDir};

use crate::provenance::common_start;
use crate::{Error, ErrorKind};

#[derive(Clone, Debug)]
pub(super) struct Model {
    pub path: PathBuf,
    /// What `{model}` stands for: a relative path, without its extension unless that tells it from another.
    pub name: OsString,
    /// The same before it was told from its namesakes.
    pub stem: OsString,
    is_renamed: bool,
}

/// The models of a batch, each with a name of its own.
#[derive(Clone, Debug, Default)]
pub struct Models {
    pub(super) models: Vec<Model>,
    /// The file that listed some of them.
    pub(super) list: Option<PathBuf>,
    errors: Vec<Error>,
    notes: Vec<String>,
    base: Option<PathBuf>,
}

impl Models {
    /// The models that `paths` name, and those in and under the folders that they name. A file that is named outright goes
    /// by its stem. The rest keep their path below the deepest folder that holds them all.
    pub fn find(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self::find_with(paths, None, None)
    }

    /// The same, and then those of `list`, a file of paths or `-` for stdin. With a `base`, every model is named by its path
    /// below that, so that a part of a list goes where the whole list would put it.
    pub fn find_with(
        paths: impl IntoIterator<Item = impl Into<PathBuf>>,
        list: Option<&Path>,
        base: Option<&Path>,
    ) -> Self {
        find(&paths.into_iter().map(Into::into).collect::<Vec<_>>(), list, base)
    }

    /// The paths in the bytes of such a list. They end at line ends, or at NULs if there are any, as `find -print0` writes them.
    pub fn listed_in(list: &[u8]) -> Vec<PathBuf> {
        let is_utf16 = list.starts_with(b"\xff\xfe") || list.starts_with(b"\xfe\xff");
        let decoded = is_utf16.then(|| lustra_formats::decode_text(list));
        let bytes = decoded.as_ref().map_or(list, |text| text.as_bytes());
        let ends: &[u8] = if bytes.contains(&0) { b"\0" } else { b"\r\n" };
        let lines = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).split(|byte| ends.contains(byte));
        lines.filter(|line| !line.trim_ascii().is_empty()).map(path_of).collect()
    }

    /// Their files, in order.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &Path> {
        self.models.iter().map(|model| model.path.as_path())
    }

    /// Of each list or folder that could not be read, or holds no model. The other models are found all the same.
    pub fn errors(&self) -> &[Error] {
        &self.errors
    }

    /// Of the files that were passed over.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The folder that the names start from, if some of them have folders in them.
    pub fn base(&self) -> Option<&Path> {
        self.base.as_deref()
    }

    fn fail(&mut self, message: impl std::fmt::Display) {
        self.errors.push(Error::new(ErrorKind::Input, message));
    }
}

fn find(named: &[PathBuf], list: Option<&Path>, base: Option<&Path>) -> Models {
    let mut found = Models { list: list.map(Into::into), ..Models::default() };
    let listed = list.map(|list| read_list(list).map_err(|cause| format!("{}: {cause}", list.display())));
    let listed = listed.transpose().map_err(|message| found.fail(message)).ok().flatten();
    let entries = named.iter().map(|path| (path, path.is_dir(), false));
    let entries: Vec<_> = entries.chain(listed.iter().flatten().map(|path| (path, path.is_dir(), true))).collect();

    let here = std::env::current_dir().unwrap_or_default();
    let mirrored = entries.iter().filter(|&&(_, is_folder, is_listed)| is_folder || is_listed);
    let folders =
        mirrored.map(|&(path, is_folder, _)| plain(&here.join(path).join(if is_folder { "." } else { ".." })));
    let top = base.map(|base| plain(&here.join(base))).or_else(|| folders.reduce(|a, b| common_start(&a, &b)));
    let top = top.unwrap_or_default();
    let below_top = |path: &Path| -> PathBuf {
        let rest = plain(&here.join(path));
        rest.components().skip(top.components().count()).filter(|part| matches!(part, Component::Normal(_))).collect()
    };
    for (path, is_folder, is_listed) in entries {
        for path in if is_folder { found.search(path) } else { vec![path.clone()] } {
            if base.is_some() && !plain(&here.join(&path)).starts_with(&top) {
                found.fail(format!("{}: it is not under --base {}", path.display(), top.display()));
                continue;
            }
            let place = if is_folder || is_listed || base.is_some() {
                below_top(&path)
            } else {
                path.file_name().unwrap_or_default().into()
            };
            // A file called `..obj` must not lead out of the output folder.
            let stem = place.file_stem().filter(|stem| *stem != "." && *stem != "..").unwrap_or("model".as_ref());
            let stem = place.with_file_name(stem).into_os_string();
            if found.base.is_none() && place.components().count() > 1 {
                found.base =
                    Some(top.strip_prefix(&here).map_or_else(|_| top.clone(), |below| Path::new(".").join(below)));
            }
            found.models.push(Model { name: stem.clone(), stem, path, is_renamed: false });
        }
    }
    keep_telling_extensions(&mut found.models);
    make_distinct(&mut found.models);
    found
}

impl Models {
    /// The models under `folder`, in the order of their names. Hidden entries and links to folders are passed over.
    fn search(&mut self, folder: &Path) -> Vec<PathBuf> {
        let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let (mut models, mut others) = (Vec::new(), Vec::new());
        for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown) {
            match entry {
                Ok(entry) if is_file_of(entry.path(), |end| ModelFormat::of_extension(end).is_some()) => {
                    models.push(entry.into_path())
                }
                Ok(entry) if is_file_of(entry.path(), is_model_extension) => others.push(entry.into_path()),
                Ok(_) => {}
                Err(error) => self.fail(error),
            }
        }
        let passed = lustra_formats::not_models(&models);
        for (path, why) in &passed {
            self.notes.push(format!("{}: passed over, since {why}", path.display()));
        }
        models.retain(|path| !passed.contains_key(path));
        if let [first, rest @ ..] = others.as_slice() {
            let more = if rest.is_empty() { String::new() } else { format!(", and so are {} more", rest.len()) };
            self.notes.push(format!("{}: passed over, since Lustra does not read its format{more}", first.display()));
        }
        if models.is_empty() {
            self.fail(format!("{}: the folder holds no {} file", folder.display(), ModelFormat::titles()));
        }
        models
    }
}

fn is_file_of(path: &Path, is_kind: fn(&str) -> bool) -> bool {
    path.extension().and_then(OsStr::to_str).is_some_and(is_kind) && !path.is_dir()
}

impl Model {
    pub fn renaming(&self) -> Option<String> {
        let (path, name) = (self.path.display(), self.name.display());
        self.is_renamed.then(|| format!("{path}: another model has the same name, so it goes by {name}"))
    }
}

fn read_list(list: &Path) -> Result<Vec<PathBuf>, String> {
    let mut bytes = Vec::new();
    let read = match list == Path::new("-") {
        true => std::io::stdin().read_to_end(&mut bytes),
        false => std::fs::File::open(list).and_then(|mut file| file.read_to_end(&mut bytes)),
    };
    read.map_err(|error| format!("the list cannot be read: {}", error.kind()))?;
    let paths = Models::listed_in(&bytes);
    if paths.is_empty() { Err("the list is empty".to_owned()) } else { Ok(paths) }
}

#[cfg(unix)]
fn path_of(bytes: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn path_of(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// An absolute path without `.` and `..`, found from its text alone.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}

/// Some file systems do not tell letter case apart.
fn key(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

/// Models that differ only in their extensions keep them. So a new one never takes over the name of an old one, whose
/// picture `--resume` would then leave in its place. But an OBJ or glTF model gives way to no other format.
fn keep_telling_extensions(models: &mut [Model]) {
    let mut extensions = HashMap::<String, HashSet<Option<String>>>::new();
    for model in models.iter() {
        extensions.entry(key(&model.name)).or_default().insert(model.path.extension().map(key));
    }
    let comes_first = |extension: &Option<String>| matches!(extension.as_deref(), Some("obj" | "gltf" | "glb"));
    let is_ambiguous = |model: &&mut Model| {
        let own = model.path.extension().map(key);
        extensions[&key(&model.name)].iter().any(|other| *other != own && (comes_first(other) || !comes_first(&own)))
    };
    for model in models.iter_mut().filter(is_ambiguous) {
        if let Some(extension) = model.path.extension() {
            model.name.extend([".".as_ref(), extension]);
            model.is_renamed = true;
        }
    }
}

/// Numbers the later ones of models with one name.
fn make_distinct(models: &mut [Model]) {
    let mut taken: HashSet<String> = models.iter().map(|model| key(&model.name)).collect();
    let mut last_copy = HashMap::new();
    for model in models {
        let (own, copy) = (model.name.clone(), last_copy.entry(key(&model.name)).or_insert(0));
        *copy += 1;
        model.is_renamed |= *copy > 1;
        while *copy > 1 {
            model.name.clone_from(&own);
            model.name.push(format!("-{copy}"));
            if taken.insert(key(&model.name)) {
                break;
            }
            *copy += 1;
        }
    }
}
