//! The Material tab: what the file says of one material, what became of that, and its textures.

use std::collections::HashMap;

use egui::{ColorImage, Label, RichText, Sides, TextureHandle, TextureOptions, Ui, vec2};
use glam::UVec4;
use lustra::{Material, Outcome, PropertyReport, Severity, Slot, Texture};

use super::sliders;
use super::widgets::{AMBER, BLUE, GREEN, diagnostic, list, numbered, section};
use crate::app::App;

/// Texels.
const THUMBNAIL_SIDE: u32 = 192;

pub fn show(app: &mut App, ui: &mut Ui) {
    let Some(model) = &app.model else { return };
    let names = model.materials.iter().map(|(_, material)| material.name());
    let entries = numbered(app.selected.is_none().then_some("Choose a material"), "Material", names);
    let before = app.selected;
    list(ui, "material", &mut app.selected, entries);
    if app.selected != before {
        (app.panels.mark, app.picked) = (None, None);
    }
    let Some(number) = app.selected else {
        ui.add_space(8.0);
        ui.label("Click a surface to see its material: what the file says, what that became, and sliders to try other values.");
        ui.add_space(8.0);
        ui.weak("Drag to orbit, right-drag to pan, scroll to zoom. H lists the keys.");
        return;
    };
    let (warnings, notes): (Vec<_>, Vec<_>) =
        model.diagnostics_of(number).cloned().partition(|it| it.severity() > Severity::Note);
    let authored = model.report.materials().get(number).map(|it| it.properties().to_vec()).unwrap_or_default();
    let material = model.material(number);

    warnings.iter().for_each(|warning| diagnostic(ui, warning));
    section(ui, "Adjust", true, |ui| sliders::base(app, ui, number, &material));
    section(ui, "In the file", true, |ui| {
        if authored.is_empty() {
            ui.weak("Nothing: this is the default material.");
        }
        authored.iter().for_each(|property| authored_property(ui, property));
    });
    if Slot::ALL.iter().any(|&slot| material.texture(slot).is_some()) {
        section(ui, "Textures", true, |ui| textures(&mut app.panels.thumbnails, ui, &material));
    }
    sliders::layers(app, ui, number, &material);
    if !notes.is_empty() {
        section(ui, "Notes", true, |ui| notes.iter().for_each(|note| diagnostic(ui, note)));
    }
}

fn authored_property(ui: &mut Ui, property: &PropertyReport) {
    let color = match property.outcome() {
        Outcome::Honoured => GREEN,
        Outcome::Approximated => BLUE,
        Outcome::Repaired => AMBER,
        _ => ui.visuals().weak_text_color(),
    };
    // A glTF path says most in its last part.
    let (name, value) = (property.name(), property.value());
    let own_name = name.strip_prefix("pbrMetallicRoughness.").or(name.strip_prefix("KHR_materials_")).unwrap_or(name);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.add(Label::new(format!("{own_name}  {value}")).wrap()).on_hover_text(name);
        Sides::new().height(14.0).shrink_left().wrap().show(
            ui,
            |ui| ui.label(RichText::new(property.became()).small().weak()),
            |ui| {
                ui.add_space(8.0);
                ui.label(RichText::new(property.outcome().name()).small().color(color))
            },
        );
    });
}

fn textures(thumbnails: &mut HashMap<usize, TextureHandle>, ui: &mut Ui, material: &Material) {
    for (slot, texture) in Slot::ALL.iter().filter_map(|&slot| Some((slot, material.texture(slot)?))) {
        let make = || ui.ctx().load_texture(texture.name(), thumbnail(&texture), TextureOptions::LINEAR);
        let handle = thumbnails.entry(texture.texels().as_ptr().addr()).or_insert_with(make);
        let image = |side: f32| {
            egui::Image::new(&*handle).fit_to_exact_size(vec2(side, side)).bg_fill(egui::Color32::DARK_GRAY)
        };
        ui.horizontal(|ui| {
            ui.add_sized(vec2(52.0, 52.0), image(52.0)).on_hover_ui(|ui| drop(ui.add(image(256.0))));
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                ui.label(slot.name().replace('_', " "));
                ui.add(Label::new(RichText::new(texture.name()).small().weak()).truncate());
                ui.label(RichText::new(format!("{} × {}", texture.width(), texture.height())).small().weak());
            });
        });
    }
}

/// Each texel is the mean of sixteen of the image's, which hides most aliasing at a cost that no image can raise.
fn thumbnail(texture: &Texture) -> ColorImage {
    let whole = [texture.width(), texture.height()].map(|side| side as usize);
    let step = (whole[0].max(whole[1])).div_ceil(THUMBNAIL_SIDE as usize);
    let [width, height] = whole.map(|side| side.div_ceil(step));
    let texel = |index: usize| {
        let tap = |tap: usize| {
            let x = (index % width * step + tap % 4 * step / 4).min(whole[0] - 1);
            let y = (index / width * step + tap / 4 * step / 4).min(whole[1] - 1);
            UVec4::from(texture.texels()[y * whole[0] + x].map(u32::from))
        };
        ((0..16).map(tap).sum::<UVec4>() / 16).to_array().map(|value| value as u8)
    };
    ColorImage::from_rgba_unmultiplied([width, height], &(0..width * height).flat_map(texel).collect::<Vec<_>>())
}
