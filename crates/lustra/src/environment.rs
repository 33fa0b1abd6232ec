//! Light from all around.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;
use lustra_render::environment::Environment as Prefiltered;

use crate::error::{all_amounts, require};
use crate::{Error, Loader};

/// Light from all around, prepared once for any number of pictures. Clones are cheap.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// `None` is the studio, which is made when it is first drawn with.
    made: Option<Arc<Prefiltered>>,
}

impl Environment {
    /// A neutral photographic studio. The default is the same, but is not prepared until it is first drawn with.
    pub fn studio() -> Self {
        Self { made: Some(Prefiltered::studio()) }
    }

    /// No light.
    pub fn none() -> Self {
        Self::of(Prefiltered::uniform(Vec3::ZERO))
    }

    /// The same radiance from every direction.
    pub fn uniform(radiance: [f32; 3]) -> Result<Self, Error> {
        require(all_amounts(&radiance), "an environment's radiance must be finite and not negative")?;
        Ok(Self::of(Prefiltered::uniform(radiance.into())))
    }

    /// Reads an equirectangular `.hdr` or `.exr` file, whose centre is +X and whose top is +Y.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Loader::new().load_environment(path)
    }

    pub(crate) fn of(prefiltered: Prefiltered) -> Self {
        Self { made: Some(Arc::new(prefiltered)) }
    }

    pub(crate) fn prefiltered(&self) -> Arc<Prefiltered> {
        self.made.clone().unwrap_or_else(Prefiltered::studio)
    }
}
