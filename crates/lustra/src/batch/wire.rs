//! The forms in which what has no public one goes to a worker process, and comes back.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub mod loader {
    use std::ffi::OsString;

    use lustra_formats::Limit;

    use super::*;
    use crate::{Filter, Loader, MtlDialect, Named};

    type Fields = (Option<OsString>, Option<String>, Option<String>, Vec<u64>);

    pub fn serialize<S: Serializer>(loader: &Loader, serializer: S) -> Result<S::Ok, S::Error> {
        if loader.fallback.is_some() {
            return Err(serde::ser::Error::custom("a loader with a fallback cannot go to another process"));
        }
        let (root, options) = (loader.root.clone().map(Into::into), &loader.options);
        let names = [options.mtl_dialect.map(Named::name), options.texture_filter.map(Named::name)];
        let [dialect, filter] = names.map(|name| name.map(str::to_owned));
        let fields: Fields =
            (root, dialect, filter, Limit::ALL.iter().map(|&limit| options.limits.get(limit)).collect());
        fields.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Loader, D::Error> {
        let ((root, dialect, filter, limits), mut loader) = (Fields::deserialize(deserializer)?, Loader::new());
        loader.root = root.map(Into::into);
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

pub mod diagnostics {
    use lustra_scene::Code;

    use super::*;
    use crate::Diagnostic;

    type Fields<Text> = (Text, Text, Option<Text>, Option<u64>, Option<Text>, u64, Vec<usize>);

    pub fn serialize<S: Serializer>(all: &[Diagnostic], serializer: S) -> Result<S::Ok, S::Error> {
        fn fields(it: &Diagnostic) -> Fields<&str> {
            (it.code(), it.message(), it.file(), it.line(), it.pointer(), it.count(), it.materials().to_vec())
        }
        serializer.collect_seq(all.iter().map(fields))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Diagnostic>, D::Error> {
        let diagnostic = |(code, message, file, line, pointer, count, materials): Fields<String>| {
            let mut it =
                Diagnostic::new(*Code::ALL.iter().find(|known| known.name() == code)?, message).repeated(count);
            it.add_materials(&materials);
            it = line.into_iter().fold(file.into_iter().fold(it, Diagnostic::in_file), Diagnostic::at_line);
            Some(pointer.into_iter().fold(it, Diagnostic::at_pointer))
        };
        Ok(Vec::deserialize(deserializer)?.into_iter().filter_map(diagnostic).collect())
    }
}
