//! The flags of every command that loads a model, and what it says of the result.

use std::path::{Path, PathBuf};

use clap::Args;
use lustra::batch::Models;
use lustra::{Diagnostic, Error, Filter, Loader, ModelFormat, MtlDialect, Policy, SceneChoice};

use crate::say::{Failure, Refusal, failed, note, say};
use crate::values;

#[derive(Args)]
#[command(next_help_heading = "Loading")]
pub struct Loading {
    /// Read side files from anywhere under this folder [default: the model's folder, and for images a texture folder beside it]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The model to take from an archive, by its path there [default: the best format nearest the top]
    #[arg(long, value_name = "PATH")]
    entry: Option<String>,
    /// What the numbers in MTL files mean [default: detected]
    #[arg(long, value_name = "NAME", value_parser = values::choice::<MtlDialect>())]
    mtl_dialect: Option<MtlDialect>,
    /// How every texture is magnified: nearest keeps square texels [default: as the file says or its exporter suggests]
    #[arg(long, value_name = "NAME", value_parser = values::choice::<Filter>())]
    texture_filter: Option<Filter>,
    /// Change a limit, such as vertices=1000000; repeatable
    #[arg(long, value_name = "NAME=N", value_parser = values::limit)]
    limit: Vec<(String, u64)>,
    /// Fail on any warning
    #[arg(long)]
    strict: bool,
    /// Silence one kind of warning; repeatable
    #[arg(long, value_name = "CODE", value_parser = values::code)]
    allow: Vec<&'static str>,
    /// Print notes too
    #[arg(short, long)]
    pub verbose: bool,
}

impl Loading {
    pub fn loader(&self) -> Result<Loader, Refusal> {
        let mut loader = Loader::new();
        if let Some(root) = &self.root {
            loader = loader.root(root);
        }
        if let Some(dialect) = self.mtl_dialect {
            loader = loader.mtl_dialect(dialect);
        }
        loader = self.entry.as_deref().into_iter().fold(loader, Loader::entry);
        loader = self.texture_filter.into_iter().fold(loader, Loader::texture_filter);
        self.limit.iter().try_fold(loader, |loader, (name, most)| loader.limit(name, *most)).map_err(Refusal::usage)
    }

    /// The flags that make the same loader in any working folder.
    #[cfg(feature = "viewer")]
    pub fn flags(&self) -> Vec<String> {
        let root = self.root.iter().flat_map(std::path::absolute).map(|root| format!("--root={}", root.display()));
        let dialect = self.mtl_dialect.map(|dialect| format!("--mtl-dialect={}", dialect.name()));
        let filter = self.texture_filter.map(|filter| format!("--texture-filter={}", lustra::Named::name(filter)));
        root.chain(dialect)
            .chain(filter)
            .chain(self.entry.iter().map(|entry| format!("--entry={entry}")))
            .chain(self.limit.iter().map(|(name, most)| format!("--limit={name}={most}")))
            .collect()
    }

    pub fn policy(&self) -> Policy {
        self.allow.iter().copied().fold(Policy::new().strict(self.strict).verbose(self.verbose), Policy::allow)
    }

    /// Prints what is to be heard of `diagnostics`, and fails if `--strict` meets a warning.
    pub fn announce(&self, model: &Path, diagnostics: &[Diagnostic]) -> Result<(), Failure> {
        let policy = self.policy();
        diagnostics
            .iter()
            .for_each(|it| policy.message(model, it).into_iter().for_each(|text| say(it.severity(), text)));
        policy.judge(diagnostics).map_err(|error| model_failed(model, &error))
    }
}

pub fn models_help() -> String {
    format!("{} files, or folders to search for them", ModelFormat::titles())
}

/// Prints what the search met, and fails if a list or a folder could not be read.
pub fn announce_search(models: &Models) -> Result<(), Failure> {
    models.notes().iter().for_each(note);
    models.errors().iter().map(|error| Err(failed(error))).fold(Ok(()), Result::and)
}

/// Says that `model` failed, naming it unless the error names a file already.
pub fn model_failed(model: &Path, error: &Error) -> Failure {
    let names_file = error.diagnostic().is_some_and(|diagnostic| diagnostic.file().is_some());
    if names_file { failed(error) } else { failed(format!("{}: {error}", model.display())) }
}

/// For the commands that take a model whole.
#[derive(Args)]
pub struct VariantSets {
    /// Select a variant of a USD file; repeatable
    #[arg(long, value_name = "SET=NAME", value_parser = selection)]
    variant: Vec<(String, String)>,
}

fn selection(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(set, name)| (set.to_owned(), name.to_owned())).ok_or("expected SET=NAME")
}

impl VariantSets {
    pub fn select(&self, loader: Loader) -> Loader {
        self.variant.iter().fold(loader, |loader, (set, name)| loader.variant_selection(set, name))
    }
}

#[derive(Args)]
pub struct Edits {
    /// Leave out the parts of this name, in which * stands for any text; repeatable
    #[arg(long, value_name = "PART")]
    pub hide: Vec<String>,
    /// Leave out all other parts; repeatable
    #[arg(long, value_name = "PART")]
    pub only: Vec<String>,
    /// Override a material property, such as glass.ior=1.33, fabric.base_color_texture=linen.jpg or, for one part,
    /// 'wood@Legs.roughness=0.2'; repeatable
    #[arg(long, value_name = "MATERIAL.PROPERTY=VALUE")]
    pub set: Vec<lustra::Override>,
}

#[derive(Args)]
#[command(next_help_heading = "What to show")]
pub struct Showing {
    /// A scene of a glTF file, by name or number
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,
    /// A material variant, by name or number; or SET=NAME for a USD variant set, repeatable
    #[arg(long, value_name = "NAME")]
    variant: Vec<String>,
    /// An animation, by name or number [default with --time: the first]
    #[arg(long, value_name = "NAME")]
    animation: Option<String>,
    /// The moment of the animation [default: the rest pose]
    #[arg(long, value_name = "SECONDS", value_parser = values::number, allow_hyphen_values = true)]
    time: Option<f32>,
    #[command(flatten)]
    edits: Edits,
    /// Centre the model on the origin, and scale its longest side (cube) or its radius (sphere) to 1
    #[arg(long, value_name = "TO", value_parser = values::choice::<lustra::Normalization>())]
    normalize: Option<lustra::Normalization>,
}

impl Showing {
    pub fn choice(&self) -> SceneChoice {
        let mut choice = self.edits.set.iter().cloned().fold(SceneChoice::new(), SceneChoice::set);
        choice = self.edits.hide.iter().map(String::as_str).fold(choice, SceneChoice::hide);
        choice = self.edits.only.iter().map(String::as_str).fold(choice, SceneChoice::only);
        choice = self.scene.as_deref().into_iter().fold(choice, SceneChoice::scene);
        choice = self.variant.iter().map(String::as_str).fold(choice, SceneChoice::variant);
        choice = self.animation.as_deref().into_iter().fold(choice, SceneChoice::animation);
        choice = self.normalize.into_iter().fold(choice, SceneChoice::normalize);
        self.time.into_iter().fold(choice, SceneChoice::time)
    }
}
