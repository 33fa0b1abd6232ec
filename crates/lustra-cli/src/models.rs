//! Finding the models of a batch, and giving each a name of its own.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use lustra::internal::MODEL_EXTENSIONS;
use lustra_formats::OTHER_MODEL_EXTENSIONS;
use walkdir::{DirEntry, WalkDir};

use crate::Failure;
use crate::say::{failed, note};

pub struct Model {
    pub path: PathBuf,
    /// What `{model}` stands for: a relative path, without its extension unless that tells it from another.
    pub name: OsString,
    /// The same before it was told from its namesakes.
    pub stem: OsString,
    is_renamed: bool,
}

pub struct Found {
    pub models: Vec<Model>,
    /// A list or a folder that cannot be read fails the run, but not the other models.
    pub verdict: Result<(), Failure>,
    /// The folder that the names start from, if some of them have folders in them.
    pub base: Option<PathBuf>,
}

/// The models in `named` and in the file `list`, in that order. A file that is named outright goes by its stem.
/// The rest keep their path below the deepest folder that holds all the folders and listed files.
/// With a `base`, all keep their path below that.
pub fn find(named: &[PathBuf], list: Option<&Path>, base: Option<&Path>) -> Found {
    let mut found = Found { models: Vec::new(), verdict: Ok(()), base: None };
    let listed = list.map(|list| read_list(list).map_err(|cause| format!("{}: {cause}", list.display())));
    let listed = listed.transpose().map_err(|message| found.verdict = Err(failed(message))).ok().flatten();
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
                found.verdict = Err(failed(format!("{}: it is not under --base {}", path.display(), top.display())));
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

impl Found {
    /// The models under `folder`, in the order of their names. Hidden entries and links to folders are passed over.
    fn search(&mut self, folder: &Path) -> Vec<PathBuf> {
        let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let (mut models, mut others) = (Vec::new(), Vec::new());
        for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown) {
            match entry {
                Ok(entry) if is_file_of(entry.path(), MODEL_EXTENSIONS) => models.push(entry.into_path()),
                Ok(entry) if is_file_of(entry.path(), OTHER_MODEL_EXTENSIONS) => others.push(entry.into_path()),
                Ok(_) => {}
                Err(error) => self.verdict = Err(failed(error)),
            }
        }
        if let [first, rest @ ..] = others.as_slice() {
            let more = if rest.is_empty() { String::new() } else { format!(", and so are {} more", rest.len()) };
            note(format!("{}: passed over, since it is not OBJ, glTF or GLB{more}", first.display()));
        }
        if models.is_empty() {
            self.verdict = Err(failed(format!("{}: the folder holds no .obj, .gltf or .glb file", folder.display())));
        }
        models
    }
}

fn is_file_of(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known))) && !path.is_dir()
}

impl Model {
    pub fn tell_if_renamed(&self) {
        if self.is_renamed {
            note(format!(
                "{}: another model has the same name, so it goes by {}",
                self.path.display(),
                self.name.display()
            ));
        }
    }
}

/// Paths end at line ends, or at NULs if there are any, as `find -print0` writes them.
fn read_list(list: &Path) -> Result<Vec<PathBuf>, String> {
    let mut bytes = Vec::new();
    let read = match list == Path::new("-") {
        true => std::io::stdin().read_to_end(&mut bytes),
        false => std::fs::File::open(list).and_then(|mut file| file.read_to_end(&mut bytes)),
    };
    read.map_err(|error| format!("the list cannot be read: {}", error.kind()))?;
    let ends: &[u8] = if bytes.contains(&0) { b"\0" } else { b"\r\n" };
    let lines = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).split(|byte| ends.contains(byte));
    let paths: Vec<_> = lines.filter(|line| !line.trim_ascii().is_empty()).map(path_of).collect();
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

pub fn common_start(a: &Path, b: &Path) -> PathBuf {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).map(|(part, _)| part).collect()
}

/// Some file systems do not tell letter case apart.
fn key(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

/// Models that differ only in their extensions all keep them. So a new one never takes over the name of an old one,
/// whose picture `--resume` would then leave in its place.
fn keep_telling_extensions(models: &mut [Model]) {
    let mut extensions = HashMap::<String, HashSet<Option<String>>>::new();
    for model in models.iter() {
        extensions.entry(key(&model.name)).or_default().insert(model.path.extension().map(key));
    }
    for model in models.iter_mut().filter(|model| extensions[&key(&model.name)].len() > 1) {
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
