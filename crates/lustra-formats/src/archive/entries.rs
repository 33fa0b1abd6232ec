//! The files in a ZIP file, each unpacked when it is read.

use std::io::{Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lustra_scene::Code;
use zip::ZipArchive;
use zip::result::ZipError;

use super::MAX_DEPTH;
use crate::error::{LoadError, Result, malformed, truncated};
use crate::{Limit, Limits, text};

/// What any archive may unpack to, since one blank texture packs a thousandfold.
const FREE_BYTES: u64 = 512 << 20;

/// Counts what is unpacked of one file, through every archive within it.
pub(super) struct Allowance {
    packed: u64,
    most: u64,
    spent: AtomicU64,
}

impl Allowance {
    pub fn new(packed: u64, limits: &Limits) -> Self {
        let packed = packed.max(1);
        let most =
            packed.saturating_mul(limits.get(Limit::ArchiveExpansion).saturating_add(1)).saturating_add(FREE_BYTES - 1);
        Self { packed, most, spent: AtomicU64::new(0) }
    }

    pub fn left(&self) -> u64 {
        self.most.saturating_sub(self.spent.load(Ordering::Relaxed))
    }

    pub fn spend(&self, bytes: u64, limits: &Limits) -> Result<()> {
        limits.check(Limit::FileBytes, bytes)?;
        let spent = self.spent.fetch_add(bytes, Ordering::Relaxed).saturating_add(bytes);
        limits.check(Limit::ArchiveExpansion, spent.saturating_sub(FREE_BYTES) / self.packed)
    }
}

#[derive(Clone)]
enum Packed<'a> {
    Outermost(&'a [u8]),
    Inner(Arc<Vec<u8>>),
}

impl AsRef<[u8]> for Packed<'_> {
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Outermost(bytes) => bytes,
            Self::Inner(bytes) => bytes,
        }
    }
}

#[derive(Clone)]
pub(super) struct Entry<'a> {
    archive: ZipArchive<Cursor<Packed<'a>>>,
    index: usize,
}

impl Entry<'_> {
    pub fn read(&self, allowance: &Allowance, limits: &Limits) -> Result<Vec<u8>> {
        let mut archive = self.archive.clone();
        let (file, mut bytes) = (archive.by_index(self.index).map_err(explain)?, Vec::new());
        let size = file.size();
        allowance.spend(size, limits)?;
        // One byte more lets the checksum be compared, and shows a size that was understated.
        file.take(size + 1).read_to_end(&mut bytes).map_err(|error| explain(error.into()))?;
        if bytes.len() as u64 == size {
            Ok(bytes)
        } else {
            Err(malformed("the archive is damaged: a file has another size than it states"))
        }
    }
}

fn explain(error: ZipError) -> LoadError {
    match error {
        ZipError::InvalidArchive(why) if why.contains("EOCD") => {
            truncated("before the directory at the end of its ZIP archive")
        }
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
            LoadError::new(Code::UnreadableFile, "the archive is encrypted; unpack it with its password first")
        }
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => LoadError::new(
            Code::UnreadableFile,
            format!("the archive must be unpacked with another program first: {error}"),
        ),
        _ => malformed(format!("the archive is damaged: {error}")),
    }
}

/// Every file by its path, in the archive's order. A ZIP file within it counts as a folder.
pub(super) fn list<'a>(bytes: &'a [u8], allowance: &Allowance, limits: &Limits) -> Result<Vec<(String, Entry<'a>)>> {
    let (mut files, mut pending) = (Vec::new(), vec![(String::new(), Packed::Outermost(bytes), 0)]);
    while let Some((folder, packed, depth)) = pending.pop() {
        let mut archive = ZipArchive::new(Cursor::new(packed)).map_err(explain)?;
        for (index, name) in names(&mut archive)?.into_iter().enumerate() {
            let parts: Vec<&str> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect();
            // What the Finder adds.
            let is_litter = parts.iter().any(|part| *part == "__MACOSX" || part.starts_with("._"));
            if is_litter || parts.is_empty() || name.ends_with(['/', '\\']) {
                continue;
            }
            let (path, entry) = (folder.clone() + &parts.join("/"), Entry { archive: archive.clone(), index });
            limits.check(Limit::Nesting, parts.len() as u64)?;
            limits.check(Limit::ImplicitElements, (files.len() + pending.len()) as u64)?;
            if !path.to_ascii_lowercase().ends_with(".zip") {
                files.push((path, entry));
            } else if depth < MAX_DEPTH {
                pending.push((path + "/", Packed::Inner(entry.read(allowance, limits)?.into()), depth + 1));
            } else {
                let message = format!("more than {MAX_DEPTH} archives lie within one another, which is the limit");
                return Err(LoadError::new(Code::LimitExceeded, message));
            }
        }
    }
    Ok(files)
}

/// Windows writes names in its code page, which the archive does not state.
fn names(archive: &mut ZipArchive<Cursor<Packed>>) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for index in 0..archive.len() {
        names.push(archive.by_index_raw(index).map_err(explain)?.name_raw().to_vec());
    }
    let encoding = text::encoding_of(&names.join(&b'\n'));
    Ok(names.iter().map(|name| encoding.decode_without_bom_handling(name).0.into_owned()).collect())
}
