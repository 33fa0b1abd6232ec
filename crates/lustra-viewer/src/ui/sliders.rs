//! The sliders that change a material.

use egui::ecolor::{gamma_from_linear, linear_from_gamma};
use egui::{RichText, Ui};
use lustra::{AlphaMode, Material, Property, PropertyValue, Shading};

use super::color;
use super::widgets::{BLUE, list, row, section, slider};
use crate::app::App;
use crate::command::short;

/// A property with its label, the ends of its slider, and what it does. A colour has no use for the ends.
struct Dial(Property, &'static str, f32, f32, &'static str);

#[rustfmt::skip]
const BASE: &[Dial] = &[
    Dial(Property::BaseColor, "Base colour", 0.0, 1.0, "Diffuse colour of a dielectric, or reflectance of a metal"),
    Dial(Property::Metallic, "Metallic", 0.0, 1.0, "0 is a dielectric, such as plastic; 1 is bare metal"),
    Dial(Property::Roughness, "Roughness", 0.0, 1.0, "0 mirrors; 1 is matte"),
    Dial(Property::Ior, "IOR", 1.0, 3.0, "Index of refraction, which sets head-on reflectance: water 1.33, glass 1.5, diamond 2.42"),
    Dial(Property::SpecularWeight, "Specular weight", 0.0, 1.0, "Scales a dielectric's whole reflection, at every angle"),
    Dial(Property::SpecularTint, "Specular tint", 0.0, 1.0, "Colours a dielectric's head-on reflection; edges stay white"),
];
const ALPHA: Dial = Dial(Property::Alpha, "Alpha", 0.0, 1.0, "How much of the surface is there");
const CUTOFF: Dial =
    Dial(Property::AlphaCutoff, "Cutoff", 0.0, 1.0, "Where alpha is less than this, the mask has a hole");

/// The first dial of a layer turns it on.
#[rustfmt::skip]
const LAYERS: &[(&str, &[Dial])] = &[
    ("Transmission", &[
        Dial(Property::Transmission, "Transmission", 0.0, 1.0, "The share of light that passes through, as in glass"),
        Dial(Property::Thickness, "Thickness", 0.0, 100.0, "In the mesh's units; 0 is a thin wall, which does not refract"),
        Dial(Property::AttenuationColor, "Tint in depth", 0.0, 1.0, "What is left of white light after the distance below"),
        Dial(Property::AttenuationDistance, "At a distance of", 1e-3, f32::INFINITY, "The path after which light has that tint"),
        Dial(Property::Dispersion, "Dispersion", 0.0, 5.0, "How far refraction parts the colours"),
    ]),
    ("Clear coat", &[
        Dial(Property::Clearcoat, "Coat", 0.0, 1.0, "A layer of varnish over the rest"),
        Dial(Property::ClearcoatRoughness, "Roughness", 0.0, 1.0, "Of the varnish"),
        Dial(Property::ClearcoatNormalScale, "Normal scale", 0.0, 2.0, "The strength of the coat's normal map"),
    ]),
    ("Sheen", &[
        Dial(Property::SheenColor, "Colour", 0.0, 1.0, "The soft rim of cloth; black is none"),
        Dial(Property::SheenRoughness, "Roughness", 0.0, 1.0, "How far the rim spreads"),
    ]),
    ("Iridescence", &[
        Dial(Property::Iridescence, "Film", 0.0, 1.0, "A thin film, as on a soap bubble"),
        Dial(Property::IridescenceIor, "IOR", 1.0, 2.5, "Of the film"),
        Dial(Property::IridescenceThicknessMax, "Thickness, nm", 0.0, 1200.0, "Without a map, or where the map is white"),
        Dial(Property::IridescenceThicknessMin, "Thinnest, nm", 0.0, 1200.0, "Where the map is black"),
    ]),
    ("Anisotropy", &[
        Dial(Property::Anisotropy, "Strength", 0.0, 1.0, "Stretches highlights, as on brushed metal"),
        Dial(Property::AnisotropyRotation, "Rotation, rad", 0.0, std::f32::consts::PI, "Turns the direction of the stretch"),
    ]),
    ("Diffuse transmission", &[
        Dial(Property::DiffuseTransmission, "Share", 0.0, 1.0, "Light that leaves on the far side, as through a leaf"),
        Dial(Property::DiffuseTransmissionColor, "Colour", 0.0, 1.0, "Of that light"),
    ]),
    ("Emission", &[
        Dial(Property::Emissive, "Colour", 0.0, 1.0, "Light that the surface gives off"),
        Dial(Property::EmissiveStrength, "Strength", 0.0, 100.0, "Multiplies that light"),
    ]),
    ("Strength of maps", &[
        Dial(Property::NormalScale, "Normal", 0.0, 2.0, "Scales the tilt of the normal map"),
        Dial(Property::OcclusionStrength, "Occlusion", 0.0, 1.0, "How much of the occlusion map applies"),
    ]),
];

/// The rows of one material.
struct Rows<'a> {
    app: &'a mut App,
    number: usize,
    material: &'a Material,
}

pub fn base(app: &mut App, ui: &mut Ui, number: usize, material: &Material) {
    let mut rows = Rows { app, number, material };
    if rows.app.look.shading == Shading::Stylized {
        rows.stylized(ui);
    } else {
        BASE.iter().take(if material.is_unlit() { 1 } else { BASE.len() }).for_each(|dial| rows.dial(ui, dial));
    }
    rows.edit(
        ui,
        "alpha_mode",
        "Alpha mode",
        "Opaque ignores alpha, a mask cuts holes, and blending lets light by",
        |ui| {
            let modes = [(AlphaMode::Opaque, "Opaque"), (AlphaMode::Mask, "Mask"), (AlphaMode::Blend, "Blend")];
            let mut mode = material.alpha_mode();
            list(ui, "alpha mode", &mut mode, modes);
            (mode != material.alpha_mode()).then(|| format!("{mode:?}").to_lowercase())
        },
    );
    let dials = match material.alpha_mode() {
        AlphaMode::Mask => &[ALPHA, CUTOFF][..],
        AlphaMode::Blend => &[ALPHA],
        _ => &[],
    };
    dials.iter().for_each(|dial| rows.dial(ui, dial));
    if rows.is_edited(None) && ui.button("Back to the file's values").clicked() {
        app.change(|model| model.reset(number));
    }
}

pub fn layers(app: &mut App, ui: &mut Ui, number: usize, material: &Material) {
    if app.look.shading == Shading::Stylized || material.is_unlit() {
        ui.add_space(6.0);
        ui.weak(if material.is_unlit() {
            "An unlit material has no layers."
        } else {
            "Stylized shading has no layers."
        });
        return;
    }
    let (mut rows, plain) = (Rows { app, number, material }, Material::default());
    for (title, dials) in LAYERS {
        let is_on = material.get(dials[0].0) != plain.get(dials[0].0);
        ui.push_id(number, |ui| section(ui, title, is_on, |ui| dials.iter().for_each(|dial| rows.dial(ui, dial))));
    }
}

impl Rows<'_> {
    fn is_edited(&self, property: Option<&str>) -> bool {
        let mut edits = self.app.model.iter().flat_map(|model| &model.edits);
        edits.any(|edit| edit.material == self.number && property.is_none_or(|property| edit.property == property))
    }

    /// `widget` gives the new value as text, if there is one. The label of a changed value puts it back.
    fn edit(
        &mut self,
        ui: &mut Ui,
        property: &'static str,
        label: &str,
        help: &str,
        widget: impl FnOnce(&mut Ui) -> Option<String>,
    ) {
        let (edited, label, mut value) = (self.is_edited(Some(property)), RichText::new(label), None);
        let label = row(ui, if edited { label.color(BLUE) } else { label }, |ui| value = widget(ui));
        let undo = if edited { "\nChanged: click to put it back." } else { "" };
        let undone = label.on_hover_text(format!("{help}.{undo}")).clicked() && edited;
        if value.is_some() || undone {
            self.app.change(|model| model.set(self.number, property, value));
        }
    }

    fn dial(&mut self, ui: &mut Ui, &Dial(property, label, least, most, help): &Dial) {
        match self.material.get(property) {
            PropertyValue::Number(mut number) => self.edit(ui, property.name(), label, help, |ui| {
                slider(ui, &mut number, least..=most, most == 100.0 || most.is_infinite()).then(|| number.to_string())
            }),
            PropertyValue::Color(color) => self.color(ui, property.name(), label, help, color, true),
            _ => {}
        }
    }

    fn color(&mut self, ui: &mut Ui, property: &'static str, label: &str, help: &str, own: [f32; 3], is_linear: bool) {
        let text = |color: [f32; 3], decimals, between| color.map(|part| short(part.into(), decimals)).join(between);
        // The picker holds nothing above 1, so a brighter colour keeps its excess as a factor.
        let (peak, id) = (own.into_iter().fold(1.0, f32::max), egui::Id::unique(property));
        let shown = own.map(|part| if is_linear { part / peak } else { linear_from_gamma(part / peak) });
        self.edit(ui, property, label, help, |ui| {
            color::swatch(ui, id, shown);
            ui.add(egui::Label::new(RichText::new(text(own, 2, ", ")).weak()).truncate());
            None
        });
        if let Some(picked) = color::picker(ui, id, shown) {
            let picked =
                picked.map(|part| peak * if is_linear { part } else { gamma_from_linear(part) }.clamp(0.0, 1.0));
            self.app.change(|model| model.set(self.number, property, Some(text(picked, 4, ","))));
        }
    }

    fn stylized(&mut self, ui: &mut Ui) {
        let (color, specular, mut shininess) =
            (self.material.stylized_color(), self.material.stylized_specular(), self.material.stylized_shininess());
        self.color(ui, "color", "Colour", "The diffuse colour, as displayed", color, false);
        self.color(ui, "specular", "Highlight", "The colour of the highlight", specular, false);
        self.edit(ui, "shininess", "Shininess", "The higher, the smaller the highlight; 0 is matte", |ui| {
            slider(ui, &mut shininess, 1.0..=1000.0, true).then(|| shininess.to_string())
        });
    }
}
