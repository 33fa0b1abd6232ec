//! Reading models, environments and textures.

use std::path::{Path, PathBuf};

use lustra_formats::{Limit, Listings, LoadError, LoadOptions, MemoryResolver, MtlDialect, Resolver};

use crate::fallback::Fallback;
use crate::{Bitmap, Environment, Error, Filter, Scene, Texture};

/// Reads files under chosen rules. Files are untrusted: a bad one gives an [`Error`], never a panic.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Loader {
    pub(crate) root: Option<PathBuf>,
    pub(crate) options: LoadOptions,
    pub(crate) fallback: Option<Fallback>,
}

impl Loader {
    /// A loader that reads side files from the model's folder, and images also from a texture folder beside it, within
    /// the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets side files be read from anywhere under `folder`, and from nowhere else.
    pub fn root(self, folder: impl Into<PathBuf>) -> Self {
        Self { root: Some(folder.into()), ..self }
    }

    /// Gives each `o` and `g` of an OBJ file a node of that name. Otherwise all share one, which draws faster.
    pub fn separate_objects(mut self, separate: bool) -> Self {
        self.options.separate_objects = separate;
        self
    }

    /// Reads MTL files in this dialect, whatever their headers suggest.
    pub fn mtl_dialect(mut self, dialect: MtlDialect) -> Self {
        self.options.mtl_dialect = Some(dialect);
        self
    }

    /// Magnifies every texture of a model with `filter`, whatever its file says or its exporter suggests.
    pub fn texture_filter(mut self, filter: Filter) -> Self {
        self.options.texture_filter = Some(filter);
        self
    }

    /// Reads this model of an archive, by its path there or by the end of that. Otherwise it is the one of the best
    /// format that lies nearest the top.
    pub fn entry(mut self, path: &str) -> Self {
        self.options.entry = Some(path.to_owned());
        self
    }

    /// Selects the variant `name` wherever a USD file has the variant set `set`. A USD file that lacks it is an error.
    pub fn variant_selection(mut self, set: &str, name: &str) -> Self {
        self.options.variant_selections.insert(set.to_owned(), name.to_owned());
        self
    }

    /// Lists each folder once for all the models that it and its clones load, which a batch of thousands needs. A file
    /// that appears later is then found only by its exact path.
    pub fn remember_folders(mut self, remember: bool) -> Self {
        self.options.listings = remember.then(Listings::default);
        self
    }

    /// Asks `fetch` for each side file that is not found, or that lies outside the root. It gets the path that the
    /// model gives, from the model's folder and with `/` in it. That path is untrusted, and may hold `..`.
    pub fn fallback(self, fetch: impl Fn(&str) -> Option<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self { fallback: Some(Fallback::new(fetch)), ..self }
    }

    /// Changes the limit called `name`, such as `vertices`. The error for an unknown name lists them all.
    pub fn limit(mut self, name: &str, most: u64) -> Result<Self, Error> {
        let names = || Limit::ALL.iter().map(|limit| limit.name()).collect::<Vec<_>>().join(", ");
        let limit = Limit::named(name)
            .ok_or_else(|| Error::invalid(format!("there is no limit \"{name}\"; there are {}", names())))?;
        self.options.limits.set(limit, most);
        Ok(self)
    }

    /// Reads a model of any [`ModelFormat`](crate::ModelFormat), and the files that it names.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Scene, Error> {
        let path = path.as_ref();
        let loaded = match &self.fallback {
            Some(fallback) => self.read_with(fallback, path, lustra_formats::load, |it| &mut it.inputs),
            None => lustra_formats::load_path(path, self.root.as_deref(), &self.options),
        };
        Ok(Scene::loaded(loaded.map_err(Error::input)?, self.options.limits.clone()))
    }

    /// Reads a model from memory. `side_files` are the buffers, libraries and images that it may name, each
    /// with its path from the model's folder; `name` is for messages.
    pub fn load_bytes(&self, name: &str, bytes: &[u8], side_files: &[(&str, &[u8])]) -> Result<Scene, Error> {
        let loaded =
            self.in_memory(side_files, |resolver| lustra_formats::load(name, bytes, resolver, &self.options))?;
        Ok(Scene::loaded(loaded, self.options.limits.clone()))
    }

    /// Reads a model as [`load_bytes`](Self::load_bytes) does, into bytes that a build of the same version with no
    /// importer but glTF's can load, with the same report. They are not for storing.
    pub fn transcode(&self, name: &str, bytes: &[u8], side_files: &[(&str, &[u8])]) -> Result<Vec<u8>, Error> {
        self.in_memory(side_files, |resolver| lustra_formats::transcode(name, bytes, resolver, &self.options))
    }

    /// Reads what [`transcode`](Self::transcode) made.
    pub fn load_transcoded(&self, name: &str, bytes: &[u8]) -> Result<Scene, Error> {
        let loaded = lustra_formats::load_transcoded(name, bytes, &self.options).map_err(Error::input)?;
        Ok(Scene::loaded(loaded, self.options.limits.clone()))
    }

    fn in_memory<T>(
        &self,
        side_files: &[(&str, &[u8])],
        take: impl FnOnce(&dyn Resolver) -> Result<T, LoadError>,
    ) -> Result<T, Error> {
        let resolver = MemoryResolver::from_iter(side_files.iter().copied());
        let taken = match &self.fallback {
            Some(fallback) => take(&fallback.behind(&resolver)),
            None => take(&resolver),
        };
        taken.map_err(Error::input)
    }

    /// Reads an equirectangular `.hdr` or `.exr` file.
    pub fn load_environment(&self, path: impl AsRef<Path>) -> Result<Environment, Error> {
        Environment::file(path.as_ref()).prepared(&self.options.limits)
    }

    /// The same from memory; `name` is for messages.
    pub fn load_environment_bytes(&self, name: &str, bytes: &[u8]) -> Result<Environment, Error> {
        Environment::of_bytes(name, bytes, &self.options.limits)
    }

    /// Reads a PNG, JPEG, WebP, TGA, BMP, TIFF, GIF, KTX2, DDS, AVIF, EXR or HDR file.
    pub fn load_texture(&self, path: impl AsRef<Path>) -> Result<Texture, Error> {
        self.load_texture_bytes(&path.as_ref().to_string_lossy(), &self.read(path.as_ref())?)
    }

    /// The same from memory; `name` is for messages.
    pub fn load_texture_bytes(&self, name: &str, bytes: &[u8]) -> Result<Texture, Error> {
        lustra_formats::decode_image(name, bytes, &self.options.limits).map(Texture::of).map_err(Error::input)
    }

    /// Reads a picture to compare, from any file that a texture can be.
    pub fn load_bitmap(&self, path: impl AsRef<Path>) -> Result<Bitmap, Error> {
        let (path, limits) = (path.as_ref(), &self.options.limits);
        let image =
            lustra_formats::decode_image(&path.to_string_lossy(), &self.read(path)?, limits).map_err(Error::input)?;
        Bitmap::new(image.width, image.height, image.texels)
    }

    /// Gives `take` the model at `path`, with side files from its folder and then from `fallback`. The model
    /// itself becomes the first of the result's `inputs`.
    pub(crate) fn read_with<T>(
        &self,
        fallback: &Fallback,
        path: &Path,
        take: impl FnOnce(&str, &[u8], &dyn Resolver, &LoadOptions) -> Result<T, LoadError>,
        inputs: fn(&mut T) -> &mut Vec<PathBuf>,
    ) -> Result<T, LoadError> {
        let (name, bytes) = (path.to_string_lossy(), lustra_formats::read_file(path, &self.options.limits)?);
        let folder = self.options.resolver(path, self.root.as_deref());
        let folder = folder.map_err(|error| error.in_file(&name))?;
        let mut taken = take(&name, &bytes, &fallback.behind(&folder), &self.options)?;
        inputs(&mut taken).splice(..0, path.canonicalize());
        Ok(taken)
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, Error> {
        lustra_formats::read_file(path, &self.options.limits).map_err(Error::input)
    }
}

impl Scene {
    /// Reads a model of any [`ModelFormat`](crate::ModelFormat). A [`Loader`] has more choices.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Loader::new().load(path)
    }
}
