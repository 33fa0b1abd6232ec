//! The Model tab: what the file holds, and all that there is to say about it.

use egui::{Label, Ui};
use lustra::Severity;

use super::widgets::{diagnostic, grouped, row, section};
use crate::app::App;
use crate::command::short;

pub fn show(app: &App, ui: &mut Ui) {
    let Some(model) = &app.model else { return };
    let report = &model.report;
    let of_drawing = app.measure.iter().flat_map(|measure| &measure.diagnostics);
    let (warnings, notes): (Vec<_>, Vec<_>) =
        report.diagnostics().iter().chain(of_drawing).partition(|it| it.severity() > Severity::Note);

    section(ui, "Warnings", true, |ui| {
        if warnings.is_empty() {
            ui.weak("None: nothing is known to differ from what the author saw.");
        }
        warnings.iter().for_each(|warning| diagnostic(ui, warning));
    });
    let count = |count: u64| (count > 0).then(|| grouped(count));
    let extent = |[low, high]: [[f64; 3]; 2]| {
        let sides = [0, 1, 2].map(|axis| high[axis] - low[axis]);
        let decimals = (2.0 - sides.into_iter().fold(1e-12, f64::max).log10().floor()).max(0.0) as usize;
        sides.map(|side| short(side, decimals)).join(" × ")
    };
    let facts = [
        ("Format", report.format().map(str::to_owned)),
        ("Written by", report.generator().map(str::to_owned)),
        ("MTL dialect", report.mtl_dialect().map(|dialect| dialect.name().to_owned())),
        ("Size", report.bounds().map(extent)),
        ("Triangles", count(report.triangles())),
        ("Lines", count(report.lines())),
        ("Points", count(report.points())),
        ("Vertices", count(report.vertices())),
        ("Materials", count(report.materials().len() as u64)),
        ("Images", count(report.textures().len() as u64)),
        ("Lights", count(report.lights())),
    ];
    section(ui, "Contents", true, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (name, value) in facts.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            row(ui, egui::RichText::new(name).weak(), |ui| drop(ui.add(Label::new(value).truncate())));
        }
    });
    if !notes.is_empty() {
        section(ui, "Notes", true, |ui| notes.iter().for_each(|note| diagnostic(ui, note)));
    }
}
