//! The `lustra render` command that draws what the window shows.

use glam::DVec3;
use lustra::{Named, Settings};

use crate::app::App;
use crate::files::place_of;

/// Flags that have their default value, or that of the look, are left out.
pub fn command(app: &App) -> Option<String> {
    let model = app.model.as_ref()?;
    let mut words = vec!["lustra".to_owned(), "render".to_owned(), place_of(&model.request.path).display().to_string()];
    let mut flag = |name: &str, value: String| match name.strip_suffix('=') {
        Some(switch) => words.push(format!("--{switch}{}", if value == "on" { "" } else { "=off" })),
        None => words.extend([format!("--{name}"), value]),
    };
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
    let preset = app.preset.filter(|look| *look != Default::default());
    preset.iter().for_each(|look| flag("look", look.name().to_owned()));
    let usual = flags_of(&Settings::new().look(preset.unwrap_or_default()));
    flags_of(&app.final_settings())
        .into_iter()
        .filter(|own| !usual.contains(own))
        .for_each(|(name, value)| flag(name, value));
    for (name, word) in ["scene", "variant", "animation"].into_iter().zip(model.words_for(model.choice)) {
        word.into_iter().for_each(|word| flag(name, word));
    }
    if model.choice.animation.is_some() {
        flag("time", model.choice.seconds.to_string());
    }
    model.edits.iter().for_each(|edit| flag("set", model.text_of(edit)));
    words.extend(app.loading_flags.iter().cloned());
    Some(words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" "))
}

/// The name of a switch ends in `=`.
fn flags_of(settings: &Settings) -> Vec<(&'static str, String)> {
    fn text(value: impl ToString) -> Option<String> {
        Some(value.to_string())
    }
    let switch = |is_on: bool| text(if is_on { "on" } else { "off" });
    let three = |numbers: [f32; 3]| numbers.map(|it| it.to_string()).join(",");
    let (it, environment) = (settings, settings.get_environment());
    let file = environment.path().map(|file| file.display().to_string());
    let flags = [
        ("ortho=", switch(it.get_camera().get_orthographic())),
        ("quantity", text(it.get_quantity().name())),
        ("shading", text(it.get_shading().name())),
        ("pipeline", text(it.get_pipeline().name())),
        ("quality", text(it.get_quality().name())),
        ("aa", text(it.get_samples())),
        ("point-size", it.get_point_size().and_then(text)),
        ("up", it.get_up().map(Named::name).and_then(text)),
        ("tonemap", text(it.get_tone_map().name())),
        ("exposure", text(it.get_exposure())),
        ("background", text(it.get_background())),
        ("clay=", switch(it.get_clay())),
        ("env", environment.name().and_then(text).or(environment.radiance().map(three)).or(file)),
        ("env-intensity", text(it.get_environment_intensity())),
        ("env-rotation", text(it.get_environment_rotation())),
        ("env-follows-camera=", switch(it.get_environment_follows_camera())),
        ("sun", it.get_sun().map(three)),
        ("sun-intensity", it.get_sun_intensity().and_then(text)),
        ("light-rotation", text(it.get_light_rotation())),
        ("file-lights", switch(it.get_file_lights())),
        ("ambient", text(it.get_ambient())),
        ("shadows", switch(it.get_shadows())),
        ("indirect", switch(it.get_indirect())),
        ("ground=", switch(it.get_ground())),
        ("ground-height", it.get_ground_height().and_then(text)),
        ("ground-reflection", text(it.get_ground_reflection())),
        ("shadow-strength", text(it.get_shadow_strength())),
        ("shadow-softness", text(it.get_shadow_softness())),
        ("path-trace", text(it.get_path_trace())),
        ("denoise=", switch(it.get_denoise())),
        ("clamp", it.get_clamp().and_then(text)),
        ("seed", text(it.get_seed())),
        ("aperture", text(it.get_aperture())),
        ("focus-distance", it.get_focus_distance().and_then(text)),
    ];
    let lights = it.get_lights().into_iter().map(|lamp| ("light", lamp.to_string()));
    flags.into_iter().filter_map(|(name, value)| Some((name, value?))).chain(lights).collect()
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
