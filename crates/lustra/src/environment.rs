//! Light from all around.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use lustra_formats::{Limits, decode_environment, read_file};
use lustra_render::environment::{Environment as Prefiltered, Panel, Set};
use serde::{Deserialize, Serialize};

use crate::error::{all_amounts, require};
use crate::{Error, Named};

/// Light from all around, prepared once for any number of pictures. Clones are cheap.
///
/// Two are equal if they are the same built-in one, the same radiance, the same file, or the same bytes in memory.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    source: Origin,
    made: Arc<OnceLock<Result<Arc<Prefiltered>, Error>>>,
    /// The last that was made of it with lamps in it.
    lit: Arc<Mutex<Option<Lit>>>,
}

type Lit = (Lamps, Arc<Prefiltered>);

/// An environment's intensity, and the panels that are added to it with their illuminance.
pub(crate) type Lamps = (f32, Vec<(Panel, glam::Vec3)>);

impl Named for Set {
    const NAMES: &[(&str, Self)] =
        &[("studio", Self::Studio), ("packshot", Self::Packshot), ("rim", Self::Rim), ("sky", Self::Sky)];
}

impl Default for Origin {
    fn default() -> Self {
        Self::BuiltIn(Set::Studio)
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Origin {
    BuiltIn(Set),
    Uniform([f32; 3]),
    File(PathBuf),
    /// With a hash of the bytes.
    Memory(u64),
}

impl Environment {
    /// A neutral photographic studio. The default is the same, but is not prepared until it is first drawn with.
    pub fn studio() -> Self {
        Self { made: Arc::new(Ok(Prefiltered::built_in(Set::Studio)).into()), ..Self::default() }
    }

    /// The one called `studio`, `packshot` (a white tent with soft boxes and dark cards), `rim` (a black room with rim
    /// lights), `sky` (a clear one with no sun) or `none`.
    pub fn named(name: &str) -> Option<Self> {
        (name == "none").then(Self::none).or_else(|| Set::from_name(name).ok().map(Self::built_in))
    }

    /// What [`named`](Self::named) takes for it, if anything.
    pub fn name(&self) -> Option<&'static str> {
        match self.source {
            Origin::BuiltIn(set) => Some(set.name()),
            Origin::Uniform([0.0, 0.0, 0.0]) => Some("none"),
            _ => None,
        }
    }

    /// Its radiance, if that is [uniform](Self::uniform).
    pub fn radiance(&self) -> Option<[f32; 3]> {
        if let Origin::Uniform(radiance) = self.source { Some(radiance) } else { None }
    }

    pub(crate) fn built_in(set: Set) -> Self {
        Self::of(Origin::BuiltIn(set))
    }

    /// No light.
    pub fn none() -> Self {
        Self::of(Origin::Uniform([0.0; 3]))
    }

    /// The same radiance from every direction.
    pub fn uniform(radiance: [f32; 3]) -> Result<Self, Error> {
        require(all_amounts(&radiance), "an environment's radiance must be finite and not negative")?;
        Ok(Self::of(Origin::Uniform(radiance)))
    }

    /// Reads an equirectangular `.hdr` or `.exr` file, whose centre is +X and whose top is +Y.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::file(path.as_ref()).prepared(&Limits::default())
    }

    /// The same, but the file is read when it is first drawn with, within the scene's limits.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::of(Origin::File(path.into()))
    }

    /// Takes the linear radiance of such an image, top row first.
    pub fn from_radiance(width: u32, height: u32, texels: Vec<[f32; 3]>) -> Result<Self, Error> {
        crate::texture::check_count(width, height, texels.len())?;
        require(all_amounts(texels.as_flattened()), "an environment's radiance must be finite and not negative")?;
        let source = Origin::Memory(xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::cast_slice(&texels), width.into()));
        let made = Prefiltered::new(lustra_scene::HdrImage { width, height, texels });
        Ok(Self { made: Arc::new(Ok(made.into()).into()), ..Self::of(source) })
    }

    /// The file that it is read from, if any.
    pub fn path(&self) -> Option<&Path> {
        if let Origin::File(path) = &self.source { Some(path) } else { None }
    }

    fn of(source: Origin) -> Self {
        Self { source, ..Self::default() }
    }

    pub(crate) fn of_bytes(name: &str, bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        let made = Arc::new(Ok(decoded(name, bytes, limits)?).into());
        Self { made, ..Self::of(Origin::Memory(xxhash_rust::xxh3::xxh3_64(bytes))) }.prepared(limits)
    }

    /// With the path of its file starting at `folder`.
    /// What lights a model that stands on a floor.
    pub(crate) fn above_floor(&self) -> &Self {
        static FLOORED: LazyLock<Environment> = LazyLock::new(|| Environment::built_in(Set::FlooredStudio));
        if self.source == Origin::default() { &FLOORED } else { self }
    }

    pub(crate) fn under(&self, folder: &Path) -> Self {
        self.path().map_or_else(|| self.clone(), |path| Self::file(folder.join(path)))
    }

    pub(crate) fn prepared(self, limits: &Limits) -> Result<Self, Error> {
        self.prefiltered(limits)?.filtered();
        Ok(self)
    }

    pub(crate) fn prefiltered(&self, limits: &Limits) -> Result<Arc<Prefiltered>, Error> {
        let make = || match &self.source {
            Origin::BuiltIn(set) => Ok(Prefiltered::built_in(*set)),
            Origin::Memory(_) => unreachable!("it is made with its bytes"),
            Origin::Uniform(radiance) => Ok(Arc::new(Prefiltered::uniform((*radiance).into()))),
            Origin::File(path) => {
                decoded(&path.to_string_lossy(), &read_file(path, limits).map_err(Error::input)?, limits)
            }
        };
        // Decoding runs on the thread pool, whose threads must not wait here for each other.
        let made = self.made.get().cloned().unwrap_or_else(make);
        self.made.get_or_init(|| made).clone()
    }

    /// With `lamps` in it. A series gets the same one each time, so renderers keep what they have made of it.
    pub(crate) fn with_lamps(&self, lamps: Lamps, limits: &Limits) -> Result<Arc<Prefiltered>, Error> {
        let kept = || self.lit.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, made)) = kept().as_ref().filter(|(old, _)| *old == lamps) {
            return Ok(made.clone());
        }
        let made = Arc::new(self.prefiltered(limits)?.with_panels(lamps.0, &lamps.1));
        *kept() = Some((lamps, made.clone()));
        Ok(made)
    }

    /// Of the bytes that it was read from, if they were in memory.
    pub(crate) fn content_hash(&self) -> Option<u64> {
        if let Origin::Memory(hash) = self.source { Some(hash) } else { None }
    }

    /// With a path that holds in any working folder.
    fn absolute(&self) -> Origin {
        self.path().and_then(|path| std::path::absolute(path).ok()).map_or_else(|| self.source.clone(), Origin::File)
    }
}

fn decoded(name: &str, bytes: &[u8], limits: &Limits) -> Result<Arc<Prefiltered>, Error> {
    Ok(Arc::new(Prefiltered::new(decode_environment(name, bytes, limits).map_err(Error::input)?)))
}

impl PartialEq for Environment {
    fn eq(&self, other: &Self) -> bool {
        self.absolute() == other.absolute()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a name such as \"studio\", a path, or three numbers")]
enum Saved {
    Radiance([f32; 3]),
    Text(String),
    /// A path that is not Unicode.
    #[cfg_attr(target_arch = "wasm32", serde(skip))]
    Path(OsString),
}

impl Serialize for Environment {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = match self.absolute() {
            Origin::BuiltIn(set) => Saved::Text(set.name().to_owned()),
            Origin::Uniform([0.0, 0.0, 0.0]) => Saved::Text("none".to_owned()),
            Origin::Uniform(radiance) => Saved::Radiance(radiance),
            Origin::File(path) => path.into_os_string().into_string().map_or_else(Saved::Path, Saved::Text),
            Origin::Memory(_) => {
                return Err(serde::ser::Error::custom("an environment that was read from memory cannot be saved"));
            }
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Environment {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Saved::deserialize(deserializer)? {
            Saved::Radiance(radiance) => Self::uniform(radiance).map_err(serde::de::Error::custom)?,
            Saved::Text(text) => Self::named(&text).unwrap_or_else(|| Self::file(text)),
            Saved::Path(path) => Self::file(path),
        })
    }
}
