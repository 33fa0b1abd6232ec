//! The window's layout.

mod about;
mod bars;
mod material;
mod overlays;
mod settings;
mod sliders;
mod viewport;
mod widgets;

use std::collections::HashMap;

use egui::{CentralPanel, Frame, Panel, Pos2, ScrollArea, TextureHandle, Ui};
pub use viewport::PICTURE;
pub use widgets::context;

use crate::app::App;
use crate::camera::Rig;
use crate::keys;

/// Points. A narrower window has its side panel at the bottom.
const NARROW: f32 = 640.0;
const SIDE_WIDTH: f32 = 330.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Material,
    View,
    Model,
}

/// What is open, and what the widgets remember.
pub struct Panels {
    /// Without them there is only the picture, as in an element on somebody's page.
    pub controls: bool,
    pub side: bool,
    pub help: bool,
    pub statistics: bool,
    tab: Tab,
    /// The clicked place, with the camera and the picture's size under which it holds.
    pub mark: Option<(Pos2, Rig, [u32; 2])>,
    /// The point that the last click met.
    clicked: Option<glam::DVec3>,
    /// By the address of their texels.
    pub thumbnails: HashMap<usize, TextureHandle>,
}

impl Default for Panels {
    fn default() -> Self {
        Self {
            controls: true,
            side: true,
            help: false,
            statistics: false,
            tab: Tab::Material,
            mark: None,
            clicked: None,
            thumbnails: HashMap::new(),
        }
    }
}

pub fn show(app: &mut App, ui: &mut Ui) {
    // After a rest the clock has run on, and this falls back to the length of an ordinary frame.
    let seconds = ui.input(|input| input.stable_dt).min(1.0);
    keys::handle(app, ui.ctx(), seconds);
    if app.panels.controls {
        let narrow = ui.available_width() < NARROW;
        Panel::top("files").frame(widgets::bar_frame(ui)).show(ui, |ui| bars::top(app, ui));
        if app.panels.side && app.model.is_some() {
            let panel = match narrow {
                true => Panel::bottom("under").exact_size(0.4 * ui.available_height()),
                false => Panel::right("beside").exact_size(SIDE_WIDTH),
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
