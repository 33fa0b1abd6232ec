//! The style, and the small parts that the panels share.

use std::ops::RangeInclusive;

use egui::{
    Align, CollapsingHeader, Color32, ComboBox, FontData, FontDefinitions, FontFamily, Frame, Label, Layout, Margin,
    Response, RichText, Slider, SliderClamping, TextStyle, Theme, Ui, vec2,
};
use lustra::{Diagnostic, Severity};

use crate::command::short;
use crate::look::Choices;

pub const ACCENT: Color32 = Color32::from_rgb(0x3d, 0x7e, 0xc9);
pub const GREEN: Color32 = Color32::from_rgb(0x86, 0xc9, 0x8b);
pub const AMBER: Color32 = Color32::from_rgb(0xf2, 0xb8, 0x5a);
pub const RED: Color32 = Color32::from_rgb(0xff, 0x8a, 0x80);
pub const BLUE: Color32 = Color32::from_rgb(0x8d, 0xbd, 0xf5);
const LABEL_WIDTH: f32 = 116.0;
const VALUE_WIDTH: f32 = 62.0;

/// Takes one `text` font, since each costs a browser about 150 kB. Hosts add the system's.
pub fn set_fonts(ctx: &egui::Context, text: Option<FontData>) {
    let (mut fonts, icons) = (FontDefinitions::empty(), FontData::from_static(epaint_default_fonts::EGUI_ICONS));
    for (name, font) in text.map(|font| ("text", font)).into_iter().chain([("icons", icons)]) {
        fonts.font_data.insert(name.to_owned(), font.into());
        for family in [FontFamily::Proportional, FontFamily::Monospace] {
            fonts.families.entry(family).or_default().push(name.to_owned());
        }
    }
    ctx.set_fonts(fonts);
}

/// A context with the viewer's style. A browser fetches the text font only for an element that has controls.
pub fn context() -> egui::Context {
    let ctx = egui::Context::default();
    set_fonts(
        &ctx,
        cfg!(not(target_arch = "wasm32")).then(|| FontData::from_static(epaint_default_fonts::UBUNTU_LIGHT)),
    );
    // Presses are timed by frames, which a slow device draws far apart.
    ctx.options_mut(|options| {
        (options.input_options.max_click_duration, options.input_options.max_double_click_delay) = (f64::INFINITY, 0.5);
    });
    ctx.set_theme(Theme::Dark);
    ctx.global_style_mut(|style| {
        for (text, size) in [(TextStyle::Body, 14.0), (TextStyle::Button, 14.0), (TextStyle::Small, 12.0)] {
            style.text_styles.insert(text, egui::FontId::proportional(size));
        }
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size.y = 21.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) =
            (Color32::from_rgb(0x1f, 0x21, 0x25), Color32::from_rgb(0x26, 0x28, 0x2d));
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (ACCENT, Color32::WHITE);
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(218);
        visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(228);
        visuals.weak_text_color = Some(Color32::from_gray(158));
        visuals.slider_trailing_fill = true;
        visuals.indent_has_left_vline = false;
    });
    ctx
}

pub fn bar_frame(ui: &Ui) -> Frame {
    Frame::NONE.fill(ui.visuals().panel_fill).inner_margin(Margin::symmetric(10, 6))
}

pub fn section(ui: &mut Ui, title: &str, open: bool, contents: impl FnOnce(&mut Ui)) {
    ui.add_space(3.0);
    CollapsingHeader::new(RichText::new(title).color(Color32::WHITE)).default_open(open).show_unindented(ui, contents);
}

/// A label, and `contents` in a column beside it. The response is the label's.
pub fn row(ui: &mut Ui, label: impl Into<RichText>, contents: impl FnOnce(&mut Ui)) -> Response {
    let line = ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH.min(0.38 * ui.available_width()), ui.spacing().interact_size.y);
        let label = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(Label::new(label.into()).truncate().sense(egui::Sense::click()))
        });
        contents(ui);
        label.inner
    });
    line.inner
}

/// It fills the rest of a row. A value outside `range` stays as it is, and one may be typed.
pub fn slider(ui: &mut Ui, value: &mut f32, range: RangeInclusive<f32>, logarithmic: bool) -> bool {
    ui.spacing_mut().slider_width = (ui.available_width() - VALUE_WIDTH - 10.0).max(30.0);
    ui.spacing_mut().interact_size.x = VALUE_WIDTH - 10.0;
    let slider = Slider::new(value, range).clamping(SliderClamping::Never).update_while_editing(false);
    let slider = slider.custom_formatter(|number, _| short(number, if number.abs() < 100.0 { 3 } else { 0 }));
    ui.add(slider.logarithmic(logarithmic).smallest_positive(1e-3)).changed()
}

/// A list that fills the rest of a row.
pub fn list<T: PartialEq, L: AsRef<str>>(
    ui: &mut Ui,
    id: &str,
    value: &mut T,
    entries: impl IntoIterator<Item = (T, L)>,
) {
    let entries: Vec<_> = entries.into_iter().collect();
    let shown = entries.iter().find(|(entry, _)| entry == value).map_or("", |(_, label)| label.as_ref()).to_owned();
    let width = ui.available_width() - 8.0;
    ui.scope(|ui| {
        ui.set_max_width(width);
        ComboBox::from_id_salt(id).selected_text(shown).width(width).height(400.0).truncate().show_ui(ui, |ui| {
            for (entry, label) in entries {
                ui.selectable_value(value, entry, label.as_ref());
            }
        });
    });
}

pub fn choice<T: PartialEq + Copy>(ui: &mut Ui, label: &str, value: &mut T, choices: Choices<T>) -> Response {
    row(ui, label, |ui| list(ui, label, value, choices.iter().copied()))
}

/// Entries for [`list`]: `none`, then each of `names`, of which an empty one is called by `what` and its number.
pub fn numbered<'a>(
    none: Option<&str>,
    what: &str,
    names: impl Iterator<Item = &'a str>,
) -> Vec<(Option<usize>, String)> {
    let entry = |(number, name): (usize, &str)| {
        (Some(number), if name.is_empty() { format!("{what} {number}") } else { name.to_owned() })
    };
    none.map(|label| (None, label.to_owned())).into_iter().chain(names.enumerate().map(entry)).collect()
}

pub fn diagnostic(ui: &mut Ui, diagnostic: &Diagnostic) {
    let warns = diagnostic.severity() > Severity::Note;
    let place = diagnostic.file().map(|file| crate::files::name_of(file.as_ref())).unwrap_or_default();
    let within =
        diagnostic.line().map(|line| format!(", line {line}")).or(diagnostic.pointer().map(|it| format!(" {it}")));
    let times = if diagnostic.count() > 1 { format!(" ({} times)", diagnostic.count()) } else { String::new() };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        let text = RichText::new(format!("{}{times}", diagnostic.message()));
        ui.label(if warns { text.color(AMBER) } else { text });
        if warns {
            ui.small(if crate::files::lacks_file(diagnostic) { "Drop it here." } else { diagnostic.hint() });
        }
        ui.label(
            RichText::new(format!("{} · {place}{}", diagnostic.code(), within.unwrap_or_default())).small().weak(),
        );
    });
    ui.add_space(3.0);
}

/// With its thousands set apart.
pub fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}
