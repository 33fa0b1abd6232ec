//! Which of the files in an archive is its model.

use lustra_scene::Code;

use super::entries::Entry;
use crate::ModelFormat;
use crate::error::{LoadError, Result};
use crate::text::{self, quoted};

/// The other models that a note names.
const MAX_NAMED: usize = 8;

type Files<'a> = [(String, Entry<'a>)];
type Read<'a> = &'a dyn Fn(&Entry) -> Result<Vec<u8>>;

/// The format that a file's name tells, under any `.gz`.
fn format_of(path: &str) -> Option<&'static ModelFormat> {
    let path = path.to_ascii_lowercase();
    ModelFormat::of_extension(path.trim_end_matches(".gz").rsplit_once('.')?.1).filter(|it| !it.is_plain_archive())
}

pub(crate) fn is_model(path: &str) -> bool {
    format_of(path).is_some()
}

/// The place of the model among `files`, and the others in words.
pub(super) fn choose(files: &Files, wanted: Option<&str>, read: Read) -> Result<(usize, Option<String>)> {
    let mut models: Vec<usize> = (0..files.len()).filter(|&at| is_model(&files[at].0)).collect();
    if let Some(wanted) = wanted {
        let ending = format!("/{}", wanted.replace('\\', "/").trim_start_matches("./")).to_lowercase();
        let fitting = (0..files.len()).filter(|&at| format!("/{}", files[at].0).to_lowercase().ends_with(&ending));
        let message = || format!("the archive has no {}; it holds {}", quoted(wanted), listed(files, &models));
        let chosen = fitting.min_by_key(|&at| files[at].0.len());
        return chosen.map(|at| (at, None)).ok_or_else(|| LoadError::new(Code::InvalidArgument, message()));
    }
    if let Some(stated) = stated_root(files, read)? {
        return Ok((stated, None));
    }
    drop_referred_layers(files, &mut models, read);
    let rank = |&at: &usize| {
        let (path, format) = (&files[at].0, format_of(&files[at].0));
        let place = ModelFormat::all().iter().position(|it| Some(it.name()) == format.map(ModelFormat::name));
        (!format.is_some_and(ModelFormat::is_built), place, path.matches('/').count(), at)
    };
    models.sort_by_key(rank);
    match &models[..] {
        [] => {
            let all: Vec<usize> = (0..files.len()).collect();
            let message = format!("the archive holds no model that Lustra reads; it holds {}", listed(files, &all));
            Err(LoadError::new(Code::NoGeometry, message))
        }
        [best, others @ ..] => Ok((*best, (!others.is_empty()).then(|| listed(files, others)))),
    }
}

fn listed(files: &Files, places: &[usize]) -> String {
    let names = places.iter().take(MAX_NAMED).map(|&at| quoted(&files[at].0)).collect::<Vec<_>>().join(", ");
    match places.len() {
        0 => "none".to_owned(),
        1..=MAX_NAMED => names,
        count => format!("{names} and {} more", count - MAX_NAMED),
    }
}

/// The model that a 3MF package's relationships or a ZAE file's manifest name.
fn stated_root(files: &Files, read: Read) -> Result<Option<usize>> {
    let place_of = |path: &str| files.iter().position(|(own, _)| own.eq_ignore_ascii_case(path));
    for (index, ending) in [("_rels/.rels", ".model"), ("manifest.xml", ".dae")] {
        let Some(at) = place_of(index) else { continue };
        let bytes = read(&files[at].1)?;
        let text = text::decode_text(&bytes);
        let mut values = text.split(['"', '\'', '<', '>', '#']).map(str::trim);
        let path = values.find(|value| value.to_ascii_lowercase().ends_with(ending)).unwrap_or_default();
        let path = percent_encoding::percent_decode_str(path.trim_start_matches(['.', '/'])).decode_utf8_lossy();
        if let Some(root) = place_of(&path) {
            return Ok(Some(root));
        }
    }
    Ok(place_of("3D/3dmodel.model"))
}

/// A USDZ package starts with its root layer, which no other refers to.
fn drop_referred_layers(files: &Files, models: &mut Vec<usize>, read: Read) {
    let layers: Vec<usize> = models.iter().copied().filter(|&at| crate::survey::is_usd(&files[at].0)).collect();
    let paths: Vec<&str> = layers.iter().map(|&at| files[at].0.as_str()).collect();
    let referred = crate::survey::referred_layers(&paths, |at| read(&files[layers[at]].1).ok());
    let referred: rustc_hash::FxHashSet<usize> = referred.into_iter().map(|at| layers[at]).collect();
    models.retain(|at| !referred.contains(at));
}
