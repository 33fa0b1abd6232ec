//! A model's textures as files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lustra_formats::encode;

use crate::series::label_of;
use crate::{Diagnostic, Error, ErrorKind, Loader, outputs};

/// The images of a model's materials, from [`Loader::extract`].
#[derive(Clone)]
pub struct Extraction {
    images: Vec<(String, Arc<[u8]>)>,
    diagnostics: Vec<Diagnostic>,
    inputs: Vec<PathBuf>,
}

impl std::fmt::Debug for Extraction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Extraction({} images)", self.images.len())
    }
}

impl Loader {
    /// Reads a model for its textures. Each is the file that the model holds, or a PNG file if loading made it of others.
    pub fn extract(&self, path: impl AsRef<Path>) -> Result<Extraction, Error> {
        let mut loader = self.clone();
        loader.options.keeps_image_files = true;
        let (scene, mut images, mut seen, mut taken) = (loader.load(path)?, Vec::new(), HashSet::new(), HashSet::new());
        for (number, material) in scene.inner.materials.iter().enumerate() {
            let own = material.textures.iter().flat_map(|(slot, it)| it.images().map(move |image| (slot, image)));
            for (slot, image) in
                own.filter(|(_, it)| seen.insert(it.file.as_ref().map_or(it.texels.as_ptr().cast(), |it| it.as_ptr())))
            {
                let made =
                    || encode::texture_png(image).map(Into::into).map_err(|cause| Error::new(ErrorKind::Output, cause));
                let file = image.file.clone().map_or_else(made, Ok)?;
                let name = if material.name.is_empty() { number.to_string() } else { material.name.clone() };
                let stem = label_of(&format!("{name} {}", slot.name()), images.len(), &mut taken);
                images.push((format!("{stem}.{}", encode::extension_of(&file)), file));
            }
        }
        Ok(Extraction { images, diagnostics: scene.diagnostics().to_vec(), inputs: scene.files })
    }
}

impl Extraction {
    /// Each image once, with a file name of the first material and map that has it, such as `fabric-base-color.jpg`.
    pub fn images(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.images.iter().map(|(name, bytes)| (name.as_str(), &**bytes))
    }

    /// What loading ignored, repaired or approximated.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Writes them into `folder`, which is made if it must be, and gives their paths. Unless it may `overwrite`, it writes
    /// none if a file with other content stands in the way of one. It never replaces a file of the model.
    pub fn save(&self, folder: impl AsRef<Path>, overwrite: bool) -> Result<Vec<PathBuf>, Error> {
        let files: Vec<_> = self.images().map(|(name, bytes)| (folder.as_ref().join(name), bytes)).collect();
        let is_there = |path: &Path, bytes: &[u8]| {
            path.metadata().is_ok_and(|it| it.is_file() && it.len() == bytes.len() as u64)
                && std::fs::read(path).is_ok_and(|old| old == bytes)
        };
        let due: Vec<_> = files.iter().filter(|(path, bytes)| !is_there(path, bytes)).collect();
        let check = |path: &Path| match path.symlink_metadata() {
            Ok(_) if !overwrite => Err(format!(
                "{}: this file has other content; choose another folder with -o, or replace it with --overwrite",
                path.display()
            )),
            _ => outputs::spare_inputs(path, |file| self.inputs.contains(file)),
        };
        let written = due
            .iter()
            .try_for_each(|(path, _)| check(path))
            .and_then(|()| due.iter().try_for_each(|(path, bytes)| outputs::write(path, bytes)));
        written.map_err(|cause| Error::new(ErrorKind::Output, cause))?;
        Ok(files.into_iter().map(|(path, _)| path).collect())
    }
}
