//! What is done to a model as it becomes a GLB file.

use std::cell::RefCell;
use std::path::Path;

use lustra_formats::{Converted, Edit, LoadError, LoadOptions, Reframing, Resolver};
use lustra_scene::Code;

use crate::error::require;
use crate::{Axis, Conversion, Error, Loader, Override, Scene, SceneChoice};

/// The choices of [`Loader::convert_with`]. Each is the flag of `lustra convert` that has its name.
#[derive(Clone, Debug)]
#[must_use]
pub struct ConvertOptions {
    reframing: Reframing,
    edits: Option<SceneChoice>,
    optimize: bool,
    pub(crate) max_texture: Option<u32>,
    pub(crate) image_quality: u8,
}

impl Default for ConvertOptions {
    fn default() -> Self {
        Self { reframing: Reframing::default(), edits: None, optimize: false, max_texture: None, image_quality: 90 }
    }
}

impl ConvertOptions {
    /// The model as it is.
    pub fn new() -> Self {
        Self::default()
    }

    /// The axis that becomes +Y, whatever its file says.
    pub fn up(self, up: Axis) -> Self {
        Self { reframing: Reframing { up: Some(up), ..self.reframing }, ..self }
    }

    /// Multiplies its size, after its unit has become the metre.
    pub fn scale(self, scale: f64) -> Self {
        Self { reframing: Reframing { scale, ..self.reframing }, ..self }
    }

    /// Leaves out the parts that [`Scene::hide`] would, with the data that only they have.
    pub fn hide(self, pattern: &str) -> Self {
        self.edited(|edits| edits.hide(pattern))
    }

    /// Leaves out all but the parts that this call and others of it name.
    pub fn only(self, pattern: &str) -> Self {
        self.edited(|edits| edits.only(pattern))
    }

    /// Adds a material edit.
    pub fn set(self, edit: Override) -> Self {
        self.edited(|edits| edits.set(edit))
    }

    /// Makes it small for the web, at some loss: quantised meshopt geometry, WebP textures, and nothing unused or repeated.
    /// It needs the feature `optimize`.
    pub fn optimize(self, optimize: bool) -> Self {
        Self { optimize, ..self }
    }

    /// The most texels along a side of those textures. By default 1024; 2048 for normals, and 512 for occlusion.
    pub fn max_texture(self, max_texture: u32) -> Self {
        Self { max_texture: Some(max_texture), ..self }
    }

    /// Their quality, from 1 to 100; 90 by default.
    pub fn image_quality(self, image_quality: u8) -> Self {
        Self { image_quality, ..self }
    }

    fn edited(mut self, edit: impl FnOnce(SceneChoice) -> SceneChoice) -> Self {
        Self { edits: Some(edit(self.edits.take().unwrap_or_default())), ..self }
    }
}

impl Loader {
    /// Reads a model as [`load`](Self::load) does, and makes one GLB file of it, in metres with +Y up.
    pub fn convert(&self, path: impl AsRef<Path>) -> Result<Conversion, Error> {
        self.convert_with(path, &ConvertOptions::new())
    }

    /// The same with changes.
    pub fn convert_with(&self, path: impl AsRef<Path>, options: &ConvertOptions) -> Result<Conversion, Error> {
        require((1e-12..=1e12).contains(&options.reframing.scale), "the scale must be from 1e-12 to 1e12")?;
        require(
            options.max_texture.is_none_or(|side| (1..16384).contains(&side)),
            "a texture's greatest side must be from 1 to 16383",
        )?;
        require((1..=100).contains(&options.image_quality), "the image quality must be from 1 to 100")?;
        // It lends its methods to the model, and keeps the files of new textures and any error.
        let (mut host, refusal) = (Scene::new(), RefCell::new(None));
        host.limits = self.options.limits.clone();
        let host = RefCell::new(host);
        let edit = |model: &mut lustra_scene::Scene| {
            let host = &mut *host.borrow_mut();
            std::mem::swap(host.edit(), model);
            *refusal.borrow_mut() = options.edits.as_ref().and_then(|edits| edits.edit(host).err());
            std::mem::swap(host.edit(), model);
            refusal.borrow().as_ref().map_or(Ok(()), |_| Err(LoadError::new(Code::InvalidArgument, "")))
        };
        let converted = self.converted(path.as_ref(), options.reframing, options.edits.as_ref().map(|_| &edit as _));
        let mut converted = converted.map_err(|error| refusal.take().unwrap_or_else(|| Error::input(error)))?;
        converted.inputs.extend(host.take().files);
        let conversion = Conversion { converted, model: path.as_ref().to_owned(), savings: None };
        if options.optimize { conversion.optimized(self, options) } else { Ok(conversion) }
    }

    fn converted(&self, path: &Path, reframing: Reframing, edit: Edit) -> Result<Converted, LoadError> {
        let convert = |name: &str, bytes: &[u8], resolver: &dyn Resolver, options: &LoadOptions| {
            lustra_formats::convert(name, bytes, resolver, options, reframing, edit)
        };
        match &self.fallback {
            Some(fallback) => self.read_with(fallback, path, convert, |it| &mut it.inputs),
            None => lustra_formats::convert_path(path, self.root.as_deref(), &self.options, reframing, edit),
        }
    }
}
