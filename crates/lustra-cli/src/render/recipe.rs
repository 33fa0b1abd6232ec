//! Hashes of the flags that decide what a file holds, by which `--resume` tells whether it is stale.
//!
//! A flag at its default has no part in them, so they outlast a version that adds flags.

use std::collections::BTreeMap;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::Arguments;
use crate::loading::Showing;
use crate::look::Look;

#[derive(Clone, Copy)]
pub struct Recipes {
    /// Of all that changes the model.
    pub model: u64,
    /// Of that, the camera, the light and the finish.
    pub picture: u64,
}

pub fn hash(parts: serde_json::Value) -> u64 {
    xxh3_64(parts.to_string().as_bytes())
}

impl Recipes {
    pub fn new(arguments: &Arguments, matches: &ArgMatches) -> Self {
        let given = |flags: Command| -> BTreeMap<String, Vec<String>> {
            let values = |flag: &Arg| {
                let id = flag.get_id().as_str();
                let words: Vec<_> = matches
                    .get_raw(id)
                    .filter(|_| matches.value_source(id) == Some(ValueSource::CommandLine))?
                    .collect();
                let is_default = words == flag.get_default_values().iter().map(|it| it.as_os_str()).collect::<Vec<_>>();
                (!is_default).then(|| (id.to_owned(), words.iter().map(|word| word.to_string_lossy().into()).collect()))
            };
            flags.get_arguments().filter_map(values).collect()
        };
        let reading = Command::new("").args(["mtl_dialect", "texture_filter"].map(Arg::new));
        let (model, mut look) = (given(Showing::augment_args(reading)), given(Look::augment_args(Command::new(""))));
        // The size goes into each file's recipe as numbers, and both pipelines give the same picture.
        look.retain(|flag, _| !["size", "pipeline"].contains(&flag.as_str()));
        if let Some(file) = arguments.look.file() {
            let content =
                lustra_formats::read_file(&file, &arguments.loading.limits()).map_or(0, |bytes| xxh3_64(&bytes));
            look.insert("env".to_owned(), vec![content.to_string()]);
        }
        Self { model: hash(json!(model)), picture: hash(json!([model, look])) }
    }
}
