//! Writing files whole or not at all, and never over an input.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Refuses to let `output` replace an input. `is_input` gets a path whose links are resolved.
pub fn spare_inputs(output: &Path, is_input: impl Fn(&PathBuf) -> bool) -> Result<(), String> {
    if output.canonicalize().is_ok_and(|real| is_input(&real)) {
        let name = output.display();
        return Err(format!("{name}: this file is an input, so nothing may replace it; choose another name with -o"));
    }
    Ok(())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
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
    // Always the same name, so that writing the file again clears away what a killed process left.
    let mut hasher = DefaultHasher::new();
    path.file_name().hash(&mut hasher);
    let draft = folder.join(format!(".lustra-{:016x}", hasher.finish()));
    let _ = std::fs::remove_file(&draft);
    let written = write_unnamed(path, &draft, bytes).unwrap_or_else(|| {
        std::fs::File::create_new(&draft)?.write_all(bytes)?;
        std::fs::rename(&draft, path)
    });
    written.map_err(|error| {
        let _ = std::fs::remove_file(&draft);
        format!("{}: cannot be written: {}", path.display(), error.kind())
    })
}

/// Writes a file that gets its name only when it is whole, so that no kill leaves even a hidden part of it.
/// `None` where the system or the file system cannot.
#[cfg(target_os = "linux")]
fn write_unnamed(path: &Path, draft: &Path, bytes: &[u8]) -> Option<io::Result<()>> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, OFlags, linkat, open};

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let mut file = std::fs::File::from(open(folder_of(path), flags, 0o666.into()).ok()?);
    if let Err(error) = file.write_all(bytes) {
        return Some(Err(error));
    }
    let unnamed = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link = |name: &Path| linkat(CWD, &unnamed, CWD, name, AtFlags::SYMLINK_FOLLOW).is_ok();
    // A link replaces nothing, so over an older file it takes two steps.
    if link(path) { Some(Ok(())) } else { link(draft).then(|| std::fs::rename(draft, path)) }
}

#[cfg(not(target_os = "linux"))]
fn write_unnamed(_path: &Path, _draft: &Path, _bytes: &[u8]) -> Option<io::Result<()>> {
    None
}
