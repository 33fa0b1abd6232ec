//! Hashes of the options that decide what a file holds, by which a resumed batch tells whether it is stale.
//!
//! A setting at its default has no part in them, so they outlast a version that adds settings.

use serde::Serialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::options::Batch;
use crate::{Environment, Named, Pipeline, SceneChoice, Settings};

#[derive(Clone, Copy)]
pub struct Recipes {
    /// Of all that changes the model.
    pub model: u64,
    /// Of that, the camera, the light and the display transform.
    pub picture: u64,
}

pub fn hash(parts: Value) -> u64 {
    xxh3_64(parts.to_string().as_bytes())
}

pub fn changed<T: Serialize + Default>(value: &T) -> Value {
    let (mut own, default) = (json!(value), json!(T::default()));
    own.as_object_mut().into_iter().for_each(|members| members.retain(|key, member| default[key] != *member));
    own
}

impl Recipes {
    pub fn new(Batch { settings, choice, loader, encoding, layers, channels, .. }: &Batch) -> Self {
        let options = &loader.options;
        let mut model = vec![
            changed::<SceneChoice>(choice),
            json!(options.mtl_dialect.map(Named::name)),
            json!(options.texture_filter.map(Named::name)),
        ];
        model.extend(options.entry.iter().map(|entry| json!(entry)));
        model.extend(options.variant_selections.iter().map(|selection| json!(selection)));
        model.extend(settings.see_through_glass.then(|| json!("through glass")));
        let environment = match settings.environment.path() {
            Some(file) => json!(lustra_formats::read_file(file, &options.limits).map_or(0, |bytes| xxh3_64(&bytes))),
            None => serde_json::to_value(&settings.environment)
                .unwrap_or_else(|_| settings.environment.content_hash().into()),
        };
        // The size goes into each file's recipe as numbers, and both pipelines give the same picture.
        let rest = Settings { size: Settings::new().size, ..settings.clone() };
        let look = changed(&rest.pipeline(Pipeline::default()).environment(Environment::default()));
        let mut picture = vec![json!(model), look, environment];
        picture.extend((*encoding != Default::default()).then(|| json!(encoding)));
        picture.extend(layers.then(|| json!(channels)));
        Self { picture: hash(picture.into()), model: hash(model.into()) }
    }
}
