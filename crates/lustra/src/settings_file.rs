//! Settings as JSON and TOML.

use std::path::Path;

use lustra_formats::{Limits, decode_text, read_file};

use crate::{Error, ErrorKind, Look, Named, Settings, outputs};

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// Saving and loading. A key that is left out has its default, and one that is unknown is an error. An environment is saved
/// as its name, a radiance or the path of its file; one that was read from memory cannot be saved.
impl Settings {
    /// Reads JSON.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        Self::over_look(serde_json::from_str(text).map_err(Error::invalid)?)
            .unwrap_or_else(|| serde_json::from_str(text).map_err(Error::invalid))?
            .checked()
    }

    /// Reads TOML.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        let wrong = |error: toml::de::Error| {
            let line = error.span().map_or(1, |span| 1 + text[..span.start].matches('\n').count());
            Error::invalid(format!("{} at line {line}", error.message()))
        };
        Self::over_look(toml::from_str(text).map_err(wrong)?)
            .unwrap_or_else(|| toml::from_str(text).map_err(wrong))?
            .checked()
    }

    /// Reads the content of a file of either.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let text = decode_text(bytes);
        if text.trim_start().starts_with('{') { Self::from_json(&text) } else { Self::from_toml(&text) }
    }

    /// Every setting as JSON.
    pub fn to_json(&self) -> Result<String, Error> {
        serde_json::to_string_pretty(self).map(|text| text + "\n").map_err(Error::invalid)
    }

    /// Every setting as TOML.
    pub fn to_toml(&self) -> Result<String, Error> {
        toml::to_string(self).map_err(Error::invalid)
    }

    /// Reads a file of JSON or TOML. The path of an environment in it starts at the file's folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = read_file(path, &Limits::default()).map_err(Error::input)?;
        let settings = Self::from_bytes(&bytes)
            .map_err(|cause| Error::new(ErrorKind::Input, format!("{}: {cause}", path.display())))?;
        Ok(Self { environment: settings.environment.under(path.parent().unwrap_or(path)), ..settings })
    }

    /// Writes JSON if the name ends in `.json`, and else TOML. The file appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let text = if is_json(path.as_ref()) { self.to_json() } else { self.to_toml() }?;
        outputs::save(path.as_ref(), text.as_bytes())
    }

    /// `None` unless `keys` name a look.
    fn over_look(mut keys: serde_json::Value) -> Option<Result<Self, Error>> {
        let keys = keys.as_object_mut()?;
        let look = Look::from_name(keys.remove("look")?.as_str().unwrap_or_default());
        Some(look.and_then(|look| {
            let mut all = serde_json::json!(Self::new().look(look));
            keys.iter_mut().for_each(|(key, value)| all[key] = value.take());
            serde_json::from_value(all).map_err(Error::invalid)
        }))
    }

    fn checked(self) -> Result<Self, Error> {
        self.check().map(|()| self)
    }
}
