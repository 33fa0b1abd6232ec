//! The window's layout.

mod about;
mod bars;
mod color;
mod material;
mod overlays;
mod settings;
mod sliders;
mod viewport;
mod widgets;

use egui::{CentralPanel, Frame, Panel, ScrollArea, Ui};
pub use viewport::PICTURE;
pub use widgets::context;
#[cfg(target_arch = "wasm32")]
pub use widgets::set_fonts;

use crate::app::App;
use crate::keys;
use crate::panels::Tab;

/// Points. A narrower window that is upright has its side panel at the bottom.
const NARROW: f32 = 640.0;
const SIDE_WIDTH: f32 = 330.0;

pub fn show(app: &mut App, ui: &mut Ui) {
    // After a rest the clock has run on, and this falls back to the length of an ordinary frame.
    let seconds = ui.input(|input| input.stable_dt).min(1.0);
    keys::handle(app, ui.ctx(), seconds);
    if app.panels.controls {
        let narrow = ui.available_width() < NARROW && ui.available_height() > ui.available_width();
        Panel::top("files").frame(widgets::bar_frame(ui)).show(ui, |ui| bars::top(app, ui));
        if app.panels.side && app.model.is_some() {
            let panel = match narrow {
                true => Panel::bottom("under").exact_size(0.4 * ui.available_height()),
                false => Panel::right("beside").exact_size(SIDE_WIDTH.min(0.65 * ui.available_width())),
            };
            panel.resizable(false).frame(widgets::bar_frame(ui)).show(ui, |ui| side_panel(app, ui));
        }
        if app.model.as_ref().is_some_and(|model| !model.report.animations().is_empty()) {
            Panel::bottom("animation").frame(widgets::bar_frame(ui)).show(ui, |ui| bars::animation(app, ui));
        }
    }
    CentralPanel::default().frame(Frame::NONE).show(ui, |ui| {
        let area = ui.max_rect();
        viewport::show(app, ui, seconds);
        if app.panels.controls {
            overlays::show(app, ui, area);
        }
    });
    if !ui.input(|input| input.pointer.any_down()) {
        app.model.iter_mut().for_each(|model| model.dragged = None);
    }
    if app.model.is_some() && (app.playing || app.auto_rotate) {
        ui.ctx().request_repaint();
    }
}

fn side_panel(app: &mut App, ui: &mut Ui) {
    ui.horizontal(|ui| {
        for (tab, label) in [(Tab::Material, "Material"), (Tab::View, "View"), (Tab::Model, "Model")] {
            ui.selectable_value(&mut app.panels.tab, tab, label);
        }
    });
    ui.separator();
    ScrollArea::vertical().id_salt(app.panels.tab as u8).auto_shrink(false).show(ui, |ui| match app.panels.tab {
        Tab::Material => material::show(app, ui),
        Tab::View => settings::show(app, ui),
        Tab::Model => about::show(app, ui),
    });
}
