//! The bar of files and actions, and the animation's.

use egui::{Align, Label, Layout, RichText, Slider, Ui};

use super::widgets::{AMBER, list, numbered};
use crate::app::{App, Task};
use crate::files::name_of;
use crate::keys::copy_command;
use crate::panels::Tab;

/// Points. With less, the actions go into a menu.
const ROOM_FOR_ACTIONS: f32 = 860.0;

pub fn top(app: &mut App, ui: &mut Ui) {
    let roomy = ui.available_width() > ROOM_FOR_ACTIONS;
    ui.horizontal(|ui| {
        ui.menu_button("Open", |ui| open_buttons(app, ui));
        if app.playlist.len() > 1 {
            for (label, help, by) in [("‹", "Previous model (Left)", -1), ("›", "Next model (Right)", 1)] {
                if ui.button(label).on_hover_text(help).clicked() {
                    app.step(by);
                }
            }
            ui.weak(format!("{} / {}", app.current + 1, app.playlist.len()));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.toggle_value(&mut app.panels.help, "Help").on_hover_text("The mouse and the keys (H)");
            if app.model.is_some() {
                ui.toggle_value(&mut app.panels.side, "Panel").on_hover_text("Show or hide the side panel (M)");
                if roomy {
                    actions(app, ui)
                } else {
                    drop(ui.menu_button("Save", |ui| actions(app, ui)))
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| title(app, ui));
            }
        });
    });
}

pub fn open_buttons(app: &mut App, ui: &mut Ui) {
    for (label, task) in [("Open files…", Task::ChooseFiles), ("Open a folder…", Task::ChooseFolder)] {
        if ui.button(label).clicked() {
            app.tasks.push(task);
        }
    }
}

fn actions(app: &mut App, ui: &mut Ui) {
    if ui.button("Copy command").on_hover_text("Copy the lustra render command that draws this view (Ctrl+C)").clicked()
    {
        copy_command(app);
    }
    if ui
        .button("Save settings")
        .on_hover_text("Save the look and the camera as a file that --settings takes (Ctrl+S)")
        .clicked()
    {
        app.save_settings();
    }
    if ui.button("Screenshot").on_hover_text("Save the refined picture as a PNG file (F12)").clicked() {
        app.ask_for_screenshot();
    }
}

fn title(app: &mut App, ui: &mut Ui) {
    let Some(model) = &app.model else { return };
    let warnings = model.warnings().count();
    let badge = RichText::new(format!("{warnings} warning{}", if warnings == 1 { "" } else { "s" })).color(AMBER);
    if warnings > 0 && ui.button(badge).on_hover_text("What may differ from what the author saw").clicked() {
        (app.panels.side, app.panels.tab) = (true, Tab::Model);
    }
    ui.add(Label::new(RichText::new(name_of(&model.request.path)).strong()).truncate());
}

pub fn animation(app: &mut App, ui: &mut Ui) {
    ui.horizontal(|ui| {
        let label = if app.playing { "Pause" } else { "Play" };
        if ui.add(egui::Button::new(label).min_size(egui::vec2(56.0, 0.0))).on_hover_text("Space").clicked() {
            app.toggle_play();
        }
        let Some(model) = &app.model else { return };
        let (mut choice, animations) = (model.choice, model.report.animations());
        let entries = numbered(Some("Rest pose"), "Animation", animations.iter().map(|animation| animation.name()));
        ui.allocate_ui(egui::vec2(140.0, 21.0), |ui| list(ui, "animation", &mut choice.animation, entries));
        if choice.animation != model.choice.animation {
            choice.seconds = 0.0;
            app.playing &= choice.animation.is_some();
        }
        ui.spacing_mut().slider_width = (ui.available_width() - 72.0).max(30.0);
        let length = animations[choice.animation.unwrap_or(0)].seconds();
        let mut seconds = choice.seconds;
        let slider = Slider::new(&mut seconds, 0.0..=length).clamping(egui::SliderClamping::Edits);
        if ui.add(slider.suffix(" s").fixed_decimals(2).smart_aim(false)).changed() {
            (choice.animation, choice.seconds, app.playing) = (choice.animation.or(Some(0)), seconds, false);
        }
        app.change(|model| model.choose(choice));
    });
}
