//! The flags of `lustra render` by name, for a language whose keywords they are.

use std::ffi::OsString;

use clap::{Args, Command, FromArgMatches, Subcommand};
use lustra::{Loader, Policy, RendererBuilder, SceneChoice, Series, Settings};

use crate::device::Device;
use crate::loading::{Loading, Showing, VariantSets};
use crate::render::SeriesFlags;
pub use crate::say::Refusal;
use crate::settings::{SettingsFlags, idle_flags};

/// A flag's name with `_` for `-`, and its value.
pub type Keyword = (String, Value);

/// What a keyword is given.
pub enum Value {
    /// Whether it is on.
    Switch(bool),
    /// What would follow the flag.
    Text(OsString),
}

/// What the keywords of a picture come to.
pub struct Pictures {
    /// How they look.
    pub settings: Settings,
    /// What they show.
    pub choice: SceneChoice,
    /// Their views.
    pub series: Series,
    /// Of keywords that the others leave without effect.
    pub warnings: Vec<String>,
}

#[derive(Args)]
struct DrawingFlags {
    #[command(flatten)]
    look: SettingsFlags,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    series: SeriesFlags,
}

#[derive(Args)]
struct LoadingFlags {
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    variants: VariantSets,
}

fn command_of<T: Args>() -> Command {
    T::augment_args(Command::new("lustra")).no_binary_name(true).disable_help_flag(true).args_override_self(true)
}

fn longs(command: &Command) -> impl Iterator<Item = &str> {
    command.get_arguments().filter_map(clap::Arg::get_long)
}

/// `message` with keywords for flags.
fn reworded(message: &str, command: &Command) -> String {
    let mut names: Vec<&str> = longs(command).collect();
    names.sort_by_key(|name| std::cmp::Reverse(name.len()));
    names.iter().fold(message.to_owned(), |text, name| text.replace(&format!("--{name}"), &name.replace('-', "_")))
}

fn cause_of(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    cause.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn words_of(keywords: &[Keyword], command: &Command) -> Result<Vec<OsString>, Refusal> {
    let word = |(name, value): &Keyword| {
        let long = name.replace('_', "-");
        let Some(flag) = command.get_arguments().find(|flag| flag.get_long() == Some(&long)) else {
            let known = longs(command).collect::<Vec<_>>().join(", ").replace('-', "_");
            return Err(Refusal::Unknown(format!("there is no keyword {name:?} here; there are {known}")));
        };
        let with = |text: &std::ffi::OsStr| Some(OsString::from_iter([format!("--{long}=").as_ref(), text]));
        Ok(match value {
            Value::Text(text) => with(text),
            Value::Switch(is_on) if flag.get_action().takes_values() => {
                with(if *is_on { "on" } else { "off" }.as_ref())
            }
            Value::Switch(is_on) => is_on.then(|| format!("--{long}").into()),
        })
    };
    keywords.iter().filter_map(|keyword| word(keyword).transpose()).collect()
}

fn parse<T: Args + FromArgMatches, R>(
    keywords: &[Keyword],
    take: impl Fn(T) -> Result<R, Refusal>,
) -> Result<R, Refusal> {
    let mut command = command_of::<T>();
    let words = words_of(keywords, &command)?;
    let flags = command.try_get_matches_from_mut(words).and_then(|matches| T::from_arg_matches(&matches));
    flags.map_err(|error| Refusal::Usage(cause_of(&error))).and_then(take).map_err(|refusal| match refusal {
        Refusal::Usage(message) => Refusal::Usage(reworded(&message, &command)),
        other => other,
    })
}

/// Reads those of the picture, the camera, the light, what to show, and the series.
pub fn pictures(keywords: &[Keyword]) -> Result<Pictures, Refusal> {
    parse(keywords, |DrawingFlags { look, showing, series }| {
        let ((series, suggested), choice) = (series.series()?, showing.choice());
        let settings = look.settings(suggested)?;
        let warnings = idle_flags(&settings).map(|text| reworded(text, &command_of::<SettingsFlags>())).collect();
        Ok(Pictures { settings, series: series.yielding_to(&choice), choice, warnings })
    })
}

/// Reads those of loading.
pub fn loader(keywords: &[Keyword]) -> Result<(Loader, Policy), Refusal> {
    parse(keywords, |LoadingFlags { loading, variants }| Ok((variants.select(loading.loader()?), loading.policy())))
}

/// Reads those of the device.
pub fn renderer(keywords: &[Keyword]) -> Result<RendererBuilder, Refusal> {
    parse(keywords, |device: Device| Ok(device.builder().threads(device.threads.map_or(0, usize::from))))
}

/// The words for any flags of a subcommand, such as `render`.
pub fn command_words(subcommand: &str, keywords: &[Keyword]) -> Result<Vec<OsString>, Refusal> {
    let all = crate::Command::augment_subcommands(Command::new("lustra"));
    let own = all
        .find_subcommand(subcommand)
        .ok_or_else(|| Refusal::Unknown(format!("there is no command {subcommand:?}")))?;
    words_of(keywords, own)
}

/// The keyword of each flag among `words` of `lustra render`, with its values. A switch has none.
pub fn render_keywords(words: &[OsString]) -> Result<Vec<(String, Vec<OsString>)>, Refusal> {
    let mut command = command_of::<crate::render::Arguments>();
    let matches = command.try_get_matches_from_mut(["model".into()].iter().chain(words));
    let matches = matches.map_err(|error| Refusal::Usage(cause_of(&error)))?;
    if let Some(stray) = matches.get_raw("models").into_iter().flatten().nth(1) {
        return Err(Refusal::Usage(format!("{} belongs to no flag", stray.display())));
    }
    let is_given = |flag: &&clap::Arg| {
        matches.value_source(flag.get_id().as_str()) == Some(clap::parser::ValueSource::CommandLine)
    };
    let keyword = |flag: &clap::Arg| {
        let values = matches.get_raw(flag.get_id().as_str()).filter(|_| flag.get_action().takes_values());
        Some((flag.get_long()?.replace('-', "_"), values.into_iter().flatten().map(Into::into).collect()))
    };
    Ok(command.get_arguments().filter(is_given).filter_map(keyword).collect())
}
