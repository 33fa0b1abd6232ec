//! The forms in which what has no public one goes to a worker process, and comes back.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub mod loader {
    use std::collections::BTreeMap;
    use std::ffi::OsString;

    use lustra_formats::Limit;

    use super::*;
    use crate::{Filter, Loader, MtlDialect, Named};

    type Fields =
        (Option<OsString>, Option<String>, Option<String>, Vec<u64>, Option<String>, BTreeMap<String, String>);

    pub fn serialize<S: Serializer>(loader: &Loader, serializer: S) -> Result<S::Ok, S::Error> {
        if loader.fallback.is_some() {
            return Err(serde::ser::Error::custom("a loader with a fallback cannot go to another process"));
        }
        let (root, options) = (loader.root.clone().map(Into::into), &loader.options);
        let names = [options.mtl_dialect.map(Named::name), options.texture_filter.map(Named::name)];
        let [dialect, filter] = names.map(|name| name.map(str::to_owned));
        let limits = Limit::ALL.iter().map(|&limit| options.limits.get(limit)).collect();
        let fields: Fields = (root, dialect, filter, limits, options.entry.clone(), options.variant_selections.clone());
        fields.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Loader, D::Error> {
        let ((root, dialect, filter, limits, entry, selections), mut loader) =
            (Fields::deserialize(deserializer)?, Loader::new());
        loader.root = root.map(Into::into);
        (loader.options.entry, loader.options.variant_selections) = (entry, selections);
        loader.options.mtl_dialect = dialect.and_then(|name| MtlDialect::from_name(&name).ok());
        loader.options.texture_filter = filter.and_then(|name| Filter::from_name(&name).ok());
        Limit::ALL.iter().zip(limits).for_each(|(&limit, most)| loader.options.limits.set(limit, most));
        Ok(loader)
    }
}

pub mod renderer {
    use super::*;
    use crate::RendererBuilder;

    pub fn serialize<S: Serializer>(builder: &RendererBuilder, serializer: S) -> Result<S::Ok, S::Error> {
        builder.device.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<RendererBuilder, D::Error> {
        let mut builder = RendererBuilder::default();
        builder.device = Deserialize::deserialize(deserializer)?;
        Ok(builder)
    }
}
