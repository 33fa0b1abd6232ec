//! Models turned into GLB files.

use std::fmt;
use std::path::PathBuf;

use crate::Diagnostic;

/// A model as one GLB file, from [`Loader::convert`](crate::Loader::convert).
///
/// An OBJ model gets the materials that a [`Renderer`](crate::Renderer) would draw it with, and a node for each
/// object. A glTF model stays as it is, with its buffers and images moved in.
///
/// ```no_run
/// let conversion = lustra::Loader::new().convert("chair.obj")?;
/// conversion.diagnostics().iter().for_each(|it| eprintln!("{}: {it}", it.severity()));
/// std::fs::write("chair.glb", conversion.bytes())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Conversion(pub(crate) lustra_formats::Converted);

impl fmt::Debug for Conversion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Conversion({} bytes)", self.bytes().len())
    }
}

impl Conversion {
    /// The GLB file.
    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// What loading ignored, repaired or approximated, and what glTF cannot hold.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// The files that it was made from, with their links resolved.
    pub fn files(&self) -> &[PathBuf] {
        &self.0.inputs
    }
}
