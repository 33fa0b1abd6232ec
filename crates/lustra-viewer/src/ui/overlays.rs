//! What lies over the picture: the welcome, messages, statistics and help.

use std::time::Duration;

use egui::{Align2, Area, Frame, Grid, Id, Modal, Rect, RichText, ScrollArea, Ui, vec2};
use lustra::Quantity;

use super::bars::open_buttons;
use super::widgets::{BLUE, RED, grouped};
use crate::app::{App, Stage};
use crate::files::name_of;
use crate::keys::BINDINGS;
use crate::look::{QUALITIES, QUANTITIES, label};

const NOTICE_TIME: Duration = Duration::from_secs(4);
const MARGIN: f32 = 12.0;
const GESTURES: [(&str, &str); 5] = [
    ("Drag, one finger", "Orbit"),
    ("Right-drag, two fingers", "Pan; also Shift-drag"),
    ("Wheel, pinch", "Zoom"),
    ("Click", "Show the surface's material"),
    ("Double-click", "Focus on that point; beside the model, show all of it"),
];

pub fn show(app: &mut App, ui: &Ui, area: Rect) {
    let card = |name: &str, corner: Align2, contents: &mut dyn FnMut(&mut Ui)| {
        let place = Area::new(Id::unique(name)).pivot(corner).fixed_pos(corner.pos_in_rect(&area.shrink(MARGIN)));
        place.interactable(name == "error" || name == "welcome").show(ui.ctx(), |ui| {
            ui.set_max_width((area.width() - 4.0 * MARGIN).clamp(40.0, 560.0));
            Frame::popup(ui.style()).inner_margin(10).show(ui, contents);
        });
    };
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        card("drop", Align2::CENTER_CENTER, &mut |ui| drop(ui.heading("Drop to open")));
    } else if app.model.is_none() && app.loading.is_empty() {
        card("welcome", Align2::CENTER_CENTER, &mut |ui| welcome(app, ui));
    }
    let lines = status(app, ui);
    if !lines.is_empty() {
        card("status", Align2::LEFT_BOTTOM, &mut |ui| lines.iter().for_each(|line| drop(ui.label(line))));
    }
    if app.panels.statistics {
        card("statistics", Align2::LEFT_TOP, &mut |ui| statistics(app, ui));
    }
    if !app.errors.is_empty() {
        card("error", Align2::CENTER_TOP, &mut |ui| {
            app.errors.values().for_each(|error| drop(ui.label(RichText::new(error).color(RED))));
            if app.wanting.is_some() {
                ui.label("Drop the file that it lacks here.");
            }
            if ui.button("Close").clicked() {
                app.close_errors();
            }
        });
    }
    if app.panels.help {
        app.panels.help = !Modal::new(Id::unique("help")).show(ui.ctx(), help).should_close();
    }
}

fn welcome(app: &mut App, ui: &mut Ui) {
    ui.heading("Drop a model here");
    ui.label(format!("{}, with its side files, or a whole folder.", lustra::ModelFormat::titles()));
    ui.label("An .hdr or .exr file becomes the environment, and a .toml file the settings.");
    if cfg!(target_arch = "wasm32") {
        ui.weak("Your files stay on this machine.");
    }
    ui.add_space(4.0);
    ui.horizontal_wrapped(|ui| {
        open_buttons(app, ui);
        if let Some(sample) = app.sample.clone().filter(|_| ui.button("Try a sample").clicked()) {
            app.play(vec![sample], 0);
        }
    });
}

fn status(app: &mut App, ui: &Ui) -> Vec<String> {
    let mut lines = Vec::new();
    // In a browser the page shows this, since the viewer's own thread is the one that loads.
    for (job, start) in app.loading.iter().filter(|_| !cfg!(target_arch = "wasm32")) {
        lines.push(format!("Loading {}… {:.1} s", name_of(&job.path), start.elapsed().as_secs_f32()));
        ui.ctx().request_repaint_after(Duration::from_millis(200));
    }
    lines.extend(app.progress.map(|share| format!("Refining… {:.0}%", 100.0 * share)));
    lines.extend(app.wants_screenshot.then(|| "The screenshot is saved once the picture is refined.".to_owned()));
    app.notice.take_if(|(_, since)| since.elapsed() >= NOTICE_TIME);
    if let Some((notice, since)) = &app.notice {
        lines.push(notice.clone());
        ui.ctx().request_repaint_after(NOTICE_TIME.saturating_sub(since.elapsed()));
    }
    if app.look.quantity != Quantity::Light {
        lines.push(format!("Quantity: {}. C shows the next.", label(QUANTITIES, app.look.quantity)));
    }
    if app.flying {
        lines.push("Flying: W A S D move, Q E sink and rise, Shift hurries, a drag looks round. F ends it.".to_owned());
    }
    lines
}

fn statistics(app: &App, ui: &mut Ui) {
    ui.label(&app.abilities.adapter);
    let Some((measure, model)) = app.measure.as_ref().zip(app.model.as_ref()) else { return };
    let quality = match measure.stage {
        Stage::Draft => "Draft",
        Stage::Still(quality) => label(QUALITIES, Some(quality)),
        Stage::Traced => "Path traced",
    };
    let mut rows = vec![
        ("Frame", format!("{:.0} ms at {} × {}", 1e3 * measure.time.as_secs_f32(), measure.size[0], measure.size[1])),
        ("Quality", quality.to_owned()),
        ("Triangles", grouped(model.report.triangles())),
    ];
    if let Some(counts) = &measure.statistics {
        rows.extend([
            ("Draw calls", grouped(counts.draw_calls())),
            (
                "Instances",
                format!("{} drawn, {} culled", grouped(counts.instances_drawn()), grouped(counts.instances_culled())),
            ),
            ("Pipelines", format!("{}, {} new", counts.resident_pipelines(), counts.pipelines_created())),
            ("Textures", grouped(counts.resident_textures())),
        ]);
        let forward = counts.forward_materials().count();
        rows.extend((forward > 0).then(|| ("Sent to forward", format!("{forward} materials"))));
    }
    Grid::new("counts").min_row_height(0.0).show(ui, |ui| {
        for (name, value) in &rows {
            ui.weak(*name);
            ui.label(value);
            ui.end_row();
        }
    });
}

fn help(ui: &mut Ui) {
    let room = ui.ctx().content_rect().size() - vec2(50.0, 90.0);
    let entries: Vec<_> = GESTURES.into_iter().chain(BINDINGS.iter().map(|it| (it.label, it.help))).collect();
    let columns = if room.x > 880.0 { 2 } else { 1 };
    ui.set_width(room.x.min(440.0 * columns as f32));
    ui.horizontal(|ui| {
        ui.heading("Mouse, touch and keys");
        if ui.button("Close").clicked() {
            ui.close();
        }
    });
    ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 0.0;
        ui.columns(columns, |uis| {
            for (ui, own) in uis.iter_mut().zip(entries.chunks(entries.len().div_ceil(columns))) {
                for (keys, effect) in own {
                    ui.columns(2, |halves| {
                        // A column would justify them.
                        halves[0].vertical(|ui| ui.colored_label(BLUE, *keys));
                        halves[1].vertical(|ui| ui.label(*effect));
                    });
                }
            }
        });
    });
}
