//! Writing a file whole or not at all.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Even if the process is killed, the file is whole or absent.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Always the same name, so that writing the file again clears away what a killed process left.
    let mut hasher = DefaultHasher::new();
    path.file_name().hash(&mut hasher);
    let draft = folder_of(path).join(format!(".lustra-{:016x}", hasher.finish()));
    let _ = std::fs::remove_file(&draft);
    let written = write_unnamed(path, &draft, bytes).unwrap_or_else(|| {
        std::fs::File::create_new(&draft)?.write_all(bytes)?;
        std::fs::rename(&draft, path)
    });
    written.inspect_err(|_| drop(std::fs::remove_file(&draft)))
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
