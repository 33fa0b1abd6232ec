//! Writing files whole or not at all, and never over an input.

use std::path::{Path, PathBuf};

use lustra_formats::{folder_of, write_whole};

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

/// Writes a file and the folders that lead to it. Even if the process is killed, the file is whole or absent.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let folder = folder_of(path);
    std::fs::create_dir_all(folder)
        .map_err(|error| format!("{}: the folder cannot be made: {}", folder.display(), error.kind()))?;
    write_whole(path, bytes).map_err(|error| format!("{}: cannot be written: {}", path.display(), error.kind()))
}

/// Removes a file, if it is there.
pub fn remove(path: &Path) -> Result<(), String> {
    let failure = std::fs::remove_file(path).err().filter(|error| error.kind() != std::io::ErrorKind::NotFound);
    failure.map_or(Ok(()), |error| Err(format!("{}: cannot be replaced: {}", path.display(), error.kind())))
}
