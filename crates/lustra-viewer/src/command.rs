//! The `lustra render` command that draws what the window shows.

use std::path::Path;

use glam::DVec3;
use lustra::{Named, Quality};

use crate::app::App;
use crate::files::{is_url, name_of};
use crate::look::ViewOptions;

/// Flags that have their default value are left out.
pub fn command(app: &App) -> Option<String> {
    let model = app.model.as_ref()?;
    let mut words = vec!["lustra".to_owned(), "render".to_owned(), place(&model.path)];
    let mut flag = |name: &str, value: String| words.extend([format!("--{name}"), value]);

    flag("size", format!("{}x{}", app.size[0], app.size[1]));
    if let Some(number) = app.rig.file_camera() {
        flag("camera", number.to_string());
    } else {
        let (eye, target, fov) = app.rig.aim();
        // A millionth of the distance is under a pixel, even looking straight down.
        let decimals = (6.0 - app.rig.distance().log10().floor()).max(0.0) as usize;
        let point = |point: DVec3| point.to_array().map(|number| short(number, decimals)).join(",");
        flag("eye", point(eye));
        flag("target", point(target));
        flag("fov", fov.to_string());
    }
    let quality = app.measure.as_ref().filter(|measure| !measure.draft).map(|measure| measure.quality);
    let (own, defaults) = (flags_of(&app.look, app.look.quality.or(quality)), flags_of(&ViewOptions::default(), None));
    own.into_iter().filter(|own| !defaults.contains(own)).for_each(|(name, value)| flag(name, value));
    let [red, green, blue] = app.look.backdrop;
    flag(
        "background",
        if app.look.shows_sky() { "env".to_owned() } else { format!("#{red:02x}{green:02x}{blue:02x}") },
    );
    if app.environment.0 != Path::new("studio") {
        flag(
            "env",
            if app.environment.0.extension().is_some() {
                place(&app.environment.0)
            } else {
                name_of(&app.environment.0)
            },
        );
    }
    for (name, word) in ["scene", "variant", "animation"].into_iter().zip(model.words_for(model.choice)) {
        word.into_iter().for_each(|word| flag(name, word));
    }
    if model.choice.animation.is_some() {
        flag("time", model.choice.seconds.to_string());
    }
    model.edits.iter().for_each(|edit| flag("set", model.text_of(edit)));

    words.extend((app.rig.orthographic && app.rig.file_camera().is_none()).then(|| "--ortho".to_owned()));
    words.extend((app.look.ground && app.look.shadows).then(|| "--ground".to_owned()));
    words.extend(app.loading_flags.iter().cloned());
    Some(words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" "))
}

fn flags_of(look: &ViewOptions, quality: Option<Quality>) -> [(&'static str, String); 11] {
    [
        ("quantity", look.quantity.name().to_owned()),
        ("shading", look.shading.name().to_owned()),
        ("pipeline", look.pipeline.name().to_owned()),
        ("quality", quality.unwrap_or_default().name().to_owned()),
        ("up", look.up.map_or("", Named::name).to_owned()),
        ("tonemap", look.tone_map.name().to_owned()),
        ("exposure", look.exposure.to_string()),
        ("env-intensity", look.environment_intensity.to_string()),
        ("env-rotation", look.environment_rotation.to_string()),
        ("ambient", look.ambient.to_string()),
        ("shadows", if look.shadows { "on" } else { "off" }.to_owned()),
    ]
}

/// A path that holds in any working folder. The command line fetches nothing, so a URL becomes its file's name.
fn place(path: &Path) -> String {
    if is_url(path) {
        name_of(path)
    } else {
        std::path::absolute(path).as_deref().unwrap_or(path).display().to_string()
    }
}

/// At most `decimals` decimals.
pub fn short(number: f64, decimals: usize) -> String {
    (format!("{number:.decimals$}").parse().unwrap_or(number) + 0.0).to_string()
}

fn quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.,/=:+".contains(c)) {
        word.to_owned()
    } else if cfg!(windows) {
        // For PowerShell.
        format!("'{}'", word.replace('\'', "''"))
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
