//! Finding models on disk, noticing that they change, and saving files.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::app::App;
use crate::files::{FileKind, kind_of};

/// The search of a folder stops after this many entries, so that one as large as a home does not stall the window.
const MAX_ENTRIES: usize = 20_000;

/// A folder stands for the models in and below it. One model alone brings its neighbours to step through.
pub fn open(app: &mut App, paths: &[PathBuf]) {
    let (mut files, mut empty) = (Vec::new(), None);
    for path in paths {
        let found = if path.is_dir() { models_in(path, true) } else { vec![path.clone()] };
        if found.is_empty() {
            empty =
                Some(format!("{}: there is no {} file in this folder", path.display(), lustra::ModelFormat::titles()));
        }
        files.extend(found);
    }
    let earlier = app.playlist.clone();
    app.open(&files);
    empty.into_iter().for_each(|message| app.fail(crate::errors::ERRAND, message));
    if let [model] = &app.playlist[..]
        && app.playlist != earlier
    {
        let neighbours = models_in(model.parent().unwrap_or(model), false);
        if let Some(at) = neighbours.iter().position(|neighbour| neighbour == model) {
            (app.playlist, app.current) = (neighbours, at);
        }
    }
}

/// Sorted by path. Hidden entries and links to folders are passed over.
fn models_in(folder: &Path, below_too: bool) -> Vec<PathBuf> {
    let (mut models, mut folders, mut entries) = (Vec::new(), std::collections::VecDeque::from([folder.to_owned()]), 0);
    while let Some(folder) = folders.pop_front() {
        for entry in Path::new(".").join(&folder).read_dir().into_iter().flatten().flatten().take(MAX_ENTRIES - entries)
        {
            entries += 1;
            let path = folder.join(entry.file_name());
            match entry.file_type() {
                _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
                Ok(kind) if kind.is_dir() => folders.extend(below_too.then_some(path)),
                _ => models.extend((kind_of(&path) == FileKind::Model).then_some(path)),
            }
        }
    }
    models.sort_by_cached_key(|path| path.to_string_lossy().to_lowercase());
    models
}

type Stamp = Option<(Option<SystemTime>, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|metadata| (metadata.modified().ok(), metadata.len()))
}

/// Files whose times and sizes are compared now and then. Unlike notifications, that works on network drives and
/// survives editors that save by renaming.
#[derive(Default)]
pub struct Watch {
    files: Vec<(PathBuf, Stamp)>,
    stirred: bool,
}

impl Watch {
    /// A file that was written while it was being read, after `read_at`, counts as changed.
    pub fn new(files: impl IntoIterator<Item = PathBuf>, read_at: SystemTime) -> Self {
        let files: Vec<_> = files.into_iter().map(|path| (path.clone(), stamp(&path))).collect();
        let mut times = files.iter().filter_map(|(_, stamp)| stamp.as_ref()?.0);
        Self { stirred: times.any(|time| (read_at..SystemTime::now()).contains(&time)), files }
    }

    /// True once after a change, when the files have been still for one call: an export takes a while to write.
    pub fn has_settled(&mut self) -> bool {
        let mut changed = false;
        for (path, known) in &mut self.files {
            changed |= std::mem::replace(known, stamp(path)) != *known;
        }
        std::mem::replace(&mut self.stirred, changed) && !changed
    }
}

/// Writes `STEM-N.EXTENSION` in the working folder, with the first number that is free.
pub fn save(stem: &str, extension: &str, bytes: &[u8]) -> std::io::Result<PathBuf> {
    for number in 1..u32::MAX {
        let path = std::path::absolute(format!("{stem}-{number}.{extension}"))?;
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            file => return file?.write_all(bytes).inspect_err(|_| drop(std::fs::remove_file(&path))).map(|()| path),
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}
