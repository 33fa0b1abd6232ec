//! Models turned into GLB files.

use std::fmt;
use std::path::{Path, PathBuf};

use lustra_formats::folder_of;
use lustra_formats::mark::Mark;

use crate::provenance::{self, Occupant};
use crate::{Diagnostic, Error, ErrorKind, outputs};

/// A model as one GLB file, from [`Loader::convert`](crate::Loader::convert).
///
/// A glTF model stays as it is, with its buffers and images moved in. Any other gets the materials that a
/// [`Renderer`](crate::Renderer) would draw it with, and keeps its nodes, skins, animations, cameras and lights.
///
/// ```no_run
/// let conversion = lustra::Loader::new().convert("chair.obj")?;
/// conversion.diagnostics().iter().for_each(|it| eprintln!("{}: {it}", it.severity()));
/// std::fs::write("chair.glb", conversion.bytes())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Conversion {
    pub(crate) converted: lustra_formats::Converted,
    pub(crate) model: PathBuf,
}

impl fmt::Debug for Conversion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Conversion({} bytes)", self.bytes().len())
    }
}

impl Conversion {
    /// The GLB file.
    pub fn bytes(&self) -> &[u8] {
        &self.converted.bytes
    }

    /// What loading ignored, repaired or approximated, and what glTF cannot hold.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.converted.diagnostics
    }

    /// The files that it was made from, with their links resolved.
    pub fn files(&self) -> &[PathBuf] {
        &self.converted.inputs
    }

    /// Writes the file, with a mark that tells it for Lustra's. It replaces any file but those that it was made from.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        outputs::check_output(&path, self.files())?;
        self.write(path.as_ref(), self.mark(0))
    }

    /// The same under a name that a program made up. Unless it may `overwrite`, it replaces only a file that Lustra made of
    /// the same model.
    pub fn save_guarded(&self, path: impl AsRef<Path>, overwrite: bool) -> Result<(), Error> {
        let path = path.as_ref();
        outputs::check_output(path, self.files())?;
        let mark = self.mark(provenance::source(&self.model, folder_of(path)));
        let refusal = match Occupant::at(path) {
            Occupant::Unmarked if !overwrite => provenance::not_ours(path),
            Occupant::Marked(old) if !overwrite && !provenance::is_of_same_model(old, mark) => {
                provenance::of_another_model(path)
            }
            _ => return self.write(path, mark),
        };
        Err(Error::new(ErrorKind::Output, refusal))
    }

    fn mark(&self, source: u64) -> Mark {
        Mark { source, content: self.converted.digest, recipe: 0 }
    }

    fn write(&self, path: &Path, mark: Mark) -> Result<(), Error> {
        outputs::save(path, &mark.put_into(self.bytes().to_vec()))
    }
}
