//! Writing a file whole or not at all.

use std::io::{self, Write};
use std::path::Path;

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Even if the process is killed, the file is whole or absent.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_unnamed(path, bytes)
        .unwrap_or_else(|| through_draft(path, |draft| std::fs::File::create_new(draft)?.write_all(bytes)))
}

/// Has `make` create a hidden file, under a name that no other writer has, and moves that to `path`.
fn through_draft(path: &Path, mut make: impl FnMut(&Path) -> io::Result<()>) -> io::Result<()> {
    let mut tried = None;
    let draft = tempfile::Builder::new().prefix(".lustra-").make_in(folder_of(path), |draft| {
        make(draft)
            .inspect_err(|error| tried = (error.kind() != io::ErrorKind::AlreadyExists).then(|| draft.to_owned()))
    });
    // A full disk leaves the start of one.
    tried.into_iter().for_each(|draft| drop(std::fs::remove_file(draft)));
    draft?.into_temp_path().persist(path).map_err(|failure| failure.error)
}

/// Writes a file that gets its name only when it is whole, so that no kill leaves even a hidden part of it.
/// `None` where the system or the file system cannot.
#[cfg(target_os = "linux")]
fn write_unnamed(path: &Path, bytes: &[u8]) -> Option<io::Result<()>> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, OFlags, linkat, open};

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let mut file = std::fs::File::from(open(folder_of(path), flags, 0o666.into()).ok()?);
    if let Err(error) = file.write_all(bytes) {
        return Some(Err(error));
    }
    let unnamed = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link = |name: &Path| linkat(CWD, &unnamed, CWD, name, AtFlags::SYMLINK_FOLLOW).map_err(io::Error::from);
    match link(path) {
        // A link replaces nothing, so over an older file it takes two steps.
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => through_draft(path, link).ok().map(Ok),
        linked => linked.ok().map(Ok),
    }
}

#[cfg(not(target_os = "linux"))]
fn write_unnamed(_path: &Path, _bytes: &[u8]) -> Option<io::Result<()>> {
    None
}
