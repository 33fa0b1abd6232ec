//! Where pictures go.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf, is_separator};

use lustra::ImageFormat;

use crate::Failure;
use crate::say::{failed, misused, note};

/// One path for each of `models`, all different.
pub fn plan(models: &[PathBuf], output: Option<&Path>) -> Result<Vec<PathBuf>, Failure> {
    let folder = output.unwrap_or(Path::new(""));
    if output.is_none_or(|path| path.is_dir() || path.to_string_lossy().ends_with(is_separator)) {
        return Ok(in_folder(models, folder));
    }
    if models.len() > 1 {
        return Err(misused(format!(
            "several models cannot share one file; name a folder, as in -o {}/",
            folder.with_extension("").display()
        )));
    }
    if ImageFormat::from_path(folder).is_none() {
        return Err(misused(format!(
            "-o {}: the name must end in .png, .jpg, .webp or .exr, or in / for a folder",
            folder.display()
        )));
    }
    match folder.parent() {
        Some(parent) if !parent.as_os_str().is_empty() && !parent.is_dir() => {
            Err(failed(format!("{}: the folder {} does not exist", folder.display(), parent.display())))
        }
        _ => Ok(vec![folder.to_owned()]),
    }
}

fn in_folder(models: &[PathBuf], folder: &Path) -> Vec<PathBuf> {
    let name = |model: &Path, copy: usize| {
        let mut name: OsString = model.file_stem().unwrap_or("model".as_ref()).to_owned();
        name.push(if copy == 1 { ".png".to_owned() } else { format!("-{copy}.png") });
        name
    };
    // Some file systems do not tell letter case apart.
    let key = |name: &OsString| name.to_string_lossy().to_lowercase();
    let own: HashSet<String> = models.iter().map(|model| key(&name(model, 1))).collect();
    let mut taken = HashSet::new();
    let place = |model: &PathBuf| {
        let mut copy = 1;
        while (copy > 1 && own.contains(&key(&name(model, copy)))) || !taken.insert(key(&name(model, copy))) {
            copy += 1;
        }
        let path = folder.join(name(model, copy));
        if copy > 1 {
            note(format!("{}: another model has the same name, so its picture is {}", model.display(), path.display()));
        }
        path
    };
    models.iter().map(place).collect()
}

/// Makes the folder of `output`, and refuses to let it replace one of `inputs`, whose links are resolved.
pub fn prepare(output: &Path, inputs: &HashSet<PathBuf>) -> Result<(), Failure> {
    if output.canonicalize().is_ok_and(|real| inputs.contains(&real)) {
        return Err(failed(format!(
            "{}: this file is an input, so no picture may replace it; choose another name with -o",
            output.display()
        )));
    }
    let folder = output.parent().unwrap_or(output);
    std::fs::create_dir_all(folder)
        .map_err(|error| failed(format!("{}: the folder cannot be made: {}", folder.display(), error.kind())))
}
