//! Models turned into GLB files.

use std::fmt;
use std::path::{Path, PathBuf};

use lustra_formats::folder_of;
use lustra_formats::mark::Mark;

use crate::provenance::{self, Occupant};
use crate::{ConvertOptions, Diagnostic, Error, ErrorKind, Loader, outputs};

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
    pub(crate) savings: Option<Savings>,
}

/// What [`ConvertOptions::optimize`] saved, and what that cost. It displays as one line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Savings {
    bytes: [u64; 2],
    error: f32,
}

impl Savings {
    /// Of the model's files, and of the GLB file.
    pub fn bytes(&self) -> [u64; 2] {
        self.bytes
    }

    /// The mean FLIP error of the default picture, as `lustra compare` gives it.
    pub fn error(&self) -> f32 {
        self.error
    }
}

impl fmt::Display for Savings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { bytes: [before, after], error } = *self;
        let share = 100.0 * after as f64 / before.max(1) as f64;
        write!(f, "{before} bytes became {after} ({share:.1}%), at a FLIP error of {error:.4}")
    }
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

    /// `None` unless it was optimised.
    pub fn savings(&self) -> Option<Savings> {
        self.savings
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

    #[cfg(all(feature = "optimize", not(target_arch = "wasm32")))]
    pub(crate) fn optimized(mut self, loader: &Loader, options: &ConvertOptions) -> Result<Self, Error> {
        use crate::{Backend, Bitmap, Renderer, Settings, Viewpoint};

        let name = self.model.to_string_lossy().into_owned();
        let budget = lustra_formats::TextureBudget { side: options.max_texture, quality: options.image_quality };
        let optimized = lustra_formats::optimize(&name, self.bytes(), &loader.options, budget);
        let (bytes, said) = optimized.map_err(|error| Error::input(error.in_file(&name)))?;

        let plain = Loader {
            options: lustra_formats::LoadOptions { limits: loader.options.limits.clone(), ..Default::default() },
            ..Loader::new()
        };
        let scenes = [&plain.load_bytes(&name, self.bytes(), &[])?, &plain.load_bytes(&name, &bytes, &[])?];
        let settings = Viewpoint::fitting(&scenes, &Settings::new())?.apply(&Settings::new());
        let mut renderer = Renderer::builder().backend(Backend::Cpu).build()?;
        let [before, after] = scenes.map(|scene| renderer.render(scene, &settings).map(|image| Bitmap::from(&image)));
        let files: std::collections::BTreeSet<_> = self.files().iter().collect();
        let size = files.into_iter().filter_map(|file| file.metadata().ok()).map(|it| it.len()).sum();
        self.savings = Some(Savings { bytes: [size, bytes.len() as u64], error: before?.compare(&after?)?.mean() });
        self.converted.bytes = bytes;
        self.converted.diagnostics.extend(said);
        Ok(self)
    }

    #[cfg(not(all(feature = "optimize", not(target_arch = "wasm32"))))]
    pub(crate) fn optimized(self, _: &Loader, _: &ConvertOptions) -> Result<Self, Error> {
        Err(Error::invalid("this build of Lustra leaves out the feature optimize"))
    }

    fn mark(&self, source: u64) -> Mark {
        Mark { source, content: self.converted.digest, recipe: 0 }
    }

    fn write(&self, path: &Path, mark: Mark) -> Result<(), Error> {
        outputs::save(path, &mark.put_into(self.bytes().to_vec()))
    }
}
