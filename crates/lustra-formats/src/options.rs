//! How to load a model.

use crate::error::Result;
use crate::{FolderResolver, Limits, Listings, MtlDialect};
use lustra_scene::Filter;
use std::collections::BTreeMap;
use std::path::Path;

/// How to load a model.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// What a file may ask for.
    pub limits: Limits,
    /// How to read MTL values, in place of what the files' headers suggest.
    pub mtl_dialect: Option<MtlDialect>,
    /// Whether each `o` and `g` of an OBJ file gets a node. Otherwise all share one, which draws faster.
    pub separate_objects: bool,
    /// How every texture is magnified, in place of what the file says or suggests.
    pub texture_filter: Option<Filter>,
    /// Whether images are read and not decoded, which is enough to learn a model's files, digest and shape.
    pub skips_images: bool,
    /// Whether each image keeps the bytes of its file.
    pub keeps_image_files: bool,
    /// The model to take from an archive.
    pub entry: Option<String>,
    /// The variant for each of a USD file's variant sets.
    pub variant_selections: BTreeMap<String, String>,
    /// The folders that earlier loads have listed. Without them each load sees the disk as it is.
    pub listings: Option<Listings>,
}

impl LoadOptions {
    /// The resolver for the model at `path`.
    pub fn resolver(&self, path: &Path, root: Option<&Path>) -> Result<FolderResolver> {
        FolderResolver::new(path, root, self.listings.clone().unwrap_or_default())
    }
}
