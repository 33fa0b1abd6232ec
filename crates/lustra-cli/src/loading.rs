//! The flags of every command that loads a model, and what it says of the result.

use std::path::{Path, PathBuf};

use clap::Args;
use lustra::internal::Worded;
use lustra::{Diagnostic, Error, Filter, Loader, MtlDialect, Scene, Severity};
use lustra_formats::{Limit, Limits};

use crate::say::{failed, line, misused, say_line};
use crate::{Failure, values};

#[derive(Args)]
#[command(next_help_heading = "Loading")]
pub struct Loading {
    /// Read side files from anywhere under this folder [default: the model's folder, and for images a texture folder beside it]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// What the numbers in MTL files mean [default: detected]
    #[arg(long, value_name = "NAME", value_parser = values::choice(MtlDialect::WORDS))]
    mtl_dialect: Option<MtlDialect>,
    /// How every texture is magnified: nearest keeps square texels [default: as the file says or its exporter suggests]
    #[arg(long, value_name = "NAME", value_parser = values::choice(Filter::WORDS))]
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
    pub fn loader(&self) -> Result<Loader, Failure> {
        let mut loader = Loader::new();
        if let Some(root) = &self.root {
            loader = loader.root(root);
        }
        if let Some(dialect) = self.mtl_dialect {
            loader = loader.mtl_dialect(dialect);
        }
        loader = self.texture_filter.into_iter().fold(loader, Loader::texture_filter);
        self.limit.iter().try_fold(loader, |loader, (name, most)| loader.limit(name, *most)).map_err(misused)
    }

    /// The flags that make the same loader in any working folder.
    #[cfg(feature = "viewer")]
    pub fn flags(&self) -> Vec<String> {
        let root = self.root.iter().flat_map(std::path::absolute).map(|root| format!("--root={}", root.display()));
        let dialect = self.mtl_dialect.map(|dialect| format!("--mtl-dialect={}", dialect.name()));
        let filter = self.texture_filter.map(|filter| format!("--texture-filter={}", filter.word()));
        root.chain(dialect)
            .chain(filter)
            .chain(self.limit.iter().map(|(name, most)| format!("--limit={name}={most}")))
            .collect()
    }

    /// For what is read or made without a loader.
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        let known = self.limit.iter().filter_map(|(name, most)| Some((Limit::named(name)?, *most)));
        known.for_each(|(limit, most)| limits.set(limit, most));
        limits
    }

    pub fn allows(&self, diagnostic: &Diagnostic) -> bool {
        self.allow.contains(&diagnostic.code())
    }

    /// The lines that are to be heard of `diagnostics`.
    pub fn lines(&self, model: &Path, diagnostics: &[Diagnostic]) -> Vec<String> {
        let heard =
            diagnostics.iter().filter(|it| !self.allows(it) && (self.verbose || it.severity() > Severity::Note));
        let describe = |diagnostic: &Diagnostic| {
            let place = if diagnostic.file().is_some() { String::new() } else { format!("{}: ", model.display()) };
            line(diagnostic.severity(), format!("{place}{diagnostic} [{}]", diagnostic.code()))
        };
        heard.map(describe).collect()
    }

    /// Prints what is to be heard of `diagnostics`, and fails if `--strict` meets a warning.
    pub fn announce(&self, model: &Path, diagnostics: &[Diagnostic]) -> Result<(), Failure> {
        self.lines(model, diagnostics).iter().for_each(|line| say_line(line));
        self.judge(model, diagnostics)
    }

    /// What `--strict` has against `diagnostics`.
    pub fn objection(&self, diagnostics: &[Diagnostic]) -> Option<String> {
        let warnings = diagnostics.iter().filter(|it| !self.allows(it) && it.severity() > Severity::Note).count();
        let plural = if warnings == 1 { "" } else { "s" };
        (self.strict && warnings > 0).then(|| format!("--strict met {warnings} warning{plural}"))
    }

    /// Fails if `--strict` meets a warning.
    pub fn judge(&self, model: &Path, diagnostics: &[Diagnostic]) -> Result<(), Failure> {
        self.objection(diagnostics).map_or(Ok(()), |objection| Err(failed(format!("{}: {objection}", model.display()))))
    }
}

/// Says that `model` failed, naming it unless the error names a file already.
pub fn model_failed(model: &Path, error: &Error) -> Failure {
    let names_file = error.diagnostic().is_some_and(|diagnostic| diagnostic.file().is_some());
    if names_file { failed(error) } else { failed(format!("{}: {error}", model.display())) }
}

#[derive(Args)]
#[command(next_help_heading = "What to show")]
pub struct Showing {
    /// A scene of a glTF file, by name or number
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,
    /// A material variant, by name or number
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// An animation, by name or number [default with --time: the first]
    #[arg(long, value_name = "NAME")]
    animation: Option<String>,
    /// The moment of the animation [default: the rest pose]
    #[arg(long, value_name = "SECONDS", value_parser = values::number, allow_hyphen_values = true)]
    time: Option<f32>,
    /// Override a material property, such as glass.ior=1.33 or '*.roughness=0.2'; repeatable
    #[arg(long, value_name = "MATERIAL.PROPERTY=VALUE")]
    set: Vec<lustra::Override>,
}

impl Showing {
    /// Whether the flags choose the variant, the animation and its moment.
    pub fn chooses(&self) -> [bool; 3] {
        [self.variant.is_some(), self.animation.is_some(), self.time.is_some()]
    }

    /// A warning for each `--set` that changes nothing of what `scene` shows.
    pub fn idle_overrides(&self, scene: &Scene, in_any_variant: bool) -> Result<Vec<Diagnostic>, Error> {
        self.set.iter().filter_map(|edit| edit.idleness(scene, in_any_variant).transpose()).collect()
    }
    pub fn apply(&self, scene: &mut Scene) -> Result<(), Error> {
        self.scene.iter().try_for_each(|name| scene.select_scene(name))?;
        scene.select_variant(self.variant.as_deref())?;
        // A model that does not move looks the same at any time.
        let first = (self.time.is_some() && scene.animations().next().is_some()).then_some("0");
        self.animation.as_deref().or(first).iter().try_for_each(|name| scene.pose(name, self.time.unwrap_or(0.0)))?;
        self.set.iter().try_for_each(|edit| edit.apply(scene))
    }
}
