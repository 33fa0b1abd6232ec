//! The View tab: shading, light, camera and what is shown.

use egui::Ui;
use lustra::{Environment, Quantity, Shading};

use super::color;
use super::widgets::{choice, list, numbered, row, section, slider};
use crate::app::{App, Task};
use crate::camera::Rig;
use crate::files::name_of;
use crate::look::{AXES, LOOKS, PIPELINES, QUALITIES, QUANTITIES, SHADINGS, TONE_MAPS, ViewOptions};

pub fn show(app: &mut App, ui: &mut Ui) {
    section(ui, "Show", true, |ui| {
        let (mut look, own) = (app.preset, app.preset.is_none().then_some((None, "From a file")));
        row(ui, "Look", |ui| {
            list(ui, "look", &mut look, own.into_iter().chain(LOOKS.iter().map(|&(it, label)| (Some(it), label))))
        });
        look.take_if(|look| Some(*look) != app.preset).into_iter().for_each(|look| app.choose_look(look));
        contents(app, ui);
        choice(ui, "Quantity", &mut app.look.quantity, QUANTITIES);
        ui.horizontal_wrapped(|ui| {
            ui.add_enabled(app.abilities.draws_wireframe, egui::Checkbox::new(&mut app.look.wireframe, "Wireframe"));
            ui.checkbox(&mut app.panels.statistics, "Statistics");
        });
    });
    section(ui, "Light", true, |ui| drop(ui.add_enabled_ui(app.look.quantity == Quantity::Light, |ui| light(app, ui))));
    section(ui, "Camera", true, |ui| camera(app, ui));
    section(ui, "Drawing", true, |ui| {
        choice(ui, "Pipeline", &mut app.look.pipeline, PIPELINES).on_hover_text("All give the same picture");
        choice(ui, "Quality at rest", &mut app.look.quality, QUALITIES)
            .on_hover_text("Refined goes on to the path-traced picture, or on WebGL2 to High (R)");
    });
}

fn contents(app: &mut App, ui: &mut Ui) {
    let Some(model) = &app.model else { return };
    let (mut choice, scenes, variants) = (model.choice, model.report.scenes(), model.report.variants());
    if scenes.len() > 1 {
        let default = choice.scene.is_none().then_some("Default");
        let entries = numbered(default, "Scene", scenes.iter().map(String::as_str));
        row(ui, "Scene", |ui| list(ui, "scene", &mut choice.scene, entries));
    }
    if !variants.is_empty() {
        let entries = numbered(Some("Default"), "Variant", variants.iter().map(String::as_str));
        row(ui, "Variant", |ui| list(ui, "variant", &mut choice.variant, entries));
    }
    if choice.scene != model.choice.scene {
        app.rig.fit(None);
    }
    app.change(|model| model.choose(choice));
}

fn light(app: &mut App, ui: &mut Ui) {
    choice(ui, "Shading", &mut app.look.shading, SHADINGS);
    if app.look.shading == Shading::Stylized {
        row(ui, "Ambient", |ui| amount(ui, &mut app.look.ambient, 0.0, 1.0));
    } else {
        row(ui, "Environment", |ui| environment(app, ui));
        let ViewOptions { environment_rotation, environment_intensity, exposure, tone_map, .. } = &mut app.look;
        row(ui, "Rotation, degrees", |ui| amount(ui, environment_rotation, -180.0, 180.0));
        row(ui, "Intensity", |ui| amount(ui, environment_intensity, 0.0, 4.0));
        row(ui, "Exposure, stops", |ui| amount(ui, exposure, -6.0, 6.0));
        choice(ui, "Tone curve", tone_map, TONE_MAPS);
    }
    let look = &mut app.look;
    let (id, backdrop) = (egui::Id::unique("background"), look.backdrop.map(egui::ecolor::linear_f32_from_gamma_u8));
    row(ui, "Background", |ui| {
        color::swatch(ui, id, backdrop);
        ui.checkbox(&mut look.sky, "Environment");
    });
    if let Some(picked) = color::picker(ui, id, backdrop) {
        (look.backdrop, look.sky) = (picked.map(egui::ecolor::gamma_u8_from_linear_f32), false);
    }
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut look.shadows, "Shadows");
        ui.add_enabled(look.shadows, egui::Checkbox::new(&mut look.ground, "On the floor too"));
    });
}

/// A typed value may go ten times as far as the slider.
fn amount(ui: &mut Ui, value: &mut f32, least: f32, most: f32) {
    let mut edited = *value;
    if slider(ui, &mut edited, least..=most, false) && edited.is_finite() {
        *value = edited.clamp(least.min(10.0 * least), 10.0 * most);
    }
}

fn environment(app: &mut App, ui: &mut Ui) {
    const WHITE: &str = "Uniform white";
    const FILE: &str = "An .hdr or .exr file…";
    let named =
        [("studio", "Studio"), ("packshot", "Packshot"), ("rim", "Rim lights"), ("sky", "Sky"), ("none", "None")];
    let own = named.iter().find(|(name, _)| app.base.get_environment().name() == Some(name)).map_or(WHITE, |it| it.1);
    let file = app.environment_file.as_deref().map(name_of);
    let current = file.as_deref().unwrap_or(own);
    let (mut chosen, labels) = (current, file.as_deref().into_iter().chain(named.map(|it| it.1)).chain([WHITE, FILE]));
    list(ui, "environment", &mut chosen, labels.map(|label| (label, label)));
    match chosen {
        _ if chosen == current => {}
        FILE => app.tasks.push(Task::ChooseFiles),
        _ => {
            let built_in = named.iter().find(|it| it.1 == chosen).and_then(|it| Environment::named(it.0));
            app.surround(None, built_in.or(Environment::uniform([1.0; 3]).ok()).unwrap_or_default());
        }
    }
}

fn camera(app: &mut App, ui: &mut Ui) {
    let Some(model) = &app.model else { return };
    let rig = &mut app.rig;
    if !model.report.cameras().is_empty() {
        let entries = numbered(Some("Free"), "Camera", model.report.cameras().iter().map(|camera| camera.name()));
        let mut chosen = rig.file_camera();
        row(ui, "Look through", |ui| list(ui, "camera", &mut chosen, entries));
        match chosen {
            _ if chosen == rig.file_camera() => {}
            Some(number) => rig.look_through(number),
            None => *rig = Rig::default(),
        }
    }
    let lens = (rig.fov, rig.orthographic);
    row(ui, "Field of view", |ui| {
        amount(ui, &mut rig.fov, 5.0, 120.0);
    });
    choice(ui, "Up axis", &mut app.look.up, AXES);
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut rig.orthographic, "Orthographic");
        if lens != (rig.fov, rig.orthographic) {
            rig.fov = rig.fov.clamp(1.0, 170.0);
            rig.hold();
        }
        ui.checkbox(&mut app.flying, "Fly");
        ui.checkbox(&mut app.auto_rotate, "Turn");
        if ui.button("Reset").on_hover_text("Enter").clicked() {
            *rig = Rig::default();
        }
    });
}
