//! Writing files whole or not at all, and never over an input.

use std::path::{Path, PathBuf};

use lustra_formats::{folder_of, write_whole};

use crate::{Error, ErrorKind};

/// Fails if `output` lies in a folder that does not exist, or is one of `inputs`, whose links must be resolved as those of
/// [`Scene::files`](crate::Scene::files) are.
pub fn check_output(output: impl AsRef<Path>, inputs: &[PathBuf]) -> Result<(), Error> {
    let checked =
        require_folder(output.as_ref()).and_then(|()| spare_inputs(output.as_ref(), |file| inputs.contains(file)));
    checked.map_err(|cause| Error::new(ErrorKind::Output, cause))
}

/// Writes a file into a folder that exists. Even if the process is killed, the file is whole or absent.
pub fn save(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_whole(path, bytes).map_err(|cause| Error::output(path, format!("cannot be written: {}", cause.kind())))
}

/// Refuses to let `output` replace an input. `is_input` gets a path whose links are resolved.
pub fn spare_inputs(output: &Path, is_input: impl Fn(&PathBuf) -> bool) -> Result<(), String> {
    if output.canonicalize().is_ok_and(|real| is_input(&real)) {
        let name = output.display();
        return Err(format!("{name}: this file is an input, so nothing may replace it; choose another name with -o"));
    }
    Ok(())
}

/// A file that is named outright goes into a folder that exists, since a missing one is likely a slip.
pub fn require_folder(file: &Path) -> Result<(), String> {
    let folder = folder_of(file);
    let absent = || format!("{}: the folder {} does not exist", file.display(), folder.display());
    folder.is_dir().then_some(()).ok_or_else(absent)
}

/// Writes a file and the folders that lead to it.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let folder = folder_of(path);
    std::fs::create_dir_all(folder)
        .map_err(|error| format!("{}: the folder cannot be made: {}", folder.display(), error.kind()))?;
    save(path, bytes).map_err(|error| error.to_string())
}

/// Removes a file, if it is there.
pub fn remove(path: &Path) -> Result<(), String> {
    let failure = std::fs::remove_file(path).err().filter(|error| error.kind() != std::io::ErrorKind::NotFound);
    failure.map_or(Ok(()), |error| Err(format!("{}: cannot be replaced: {}", path.display(), error.kind())))
}
