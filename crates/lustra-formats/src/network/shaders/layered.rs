//! OpenPBR 1.1 and Autodesk Standard Surface 1.0.1, which have the same layers under other names.

use std::f32::consts::TAU;

use glam::Vec4;
use lustra_scene::{AlphaMode, Channel, Code, Property, Slot};

use crate::Outcome::{Approximated, Honoured};
use crate::network::{Draft, Signal};

/// The name and the default of an input in OpenPBR, and in Standard Surface.
type Names = [(&'static str, f32); 2];

const fn same(name: &'static str, default: f32) -> Names {
    [(name, default); 2]
}

const fn renamed(open_pbr: &'static str, standard: &'static str, default: f32) -> Names {
    [(open_pbr, default), (standard, default)]
}

struct Surface<'a> {
    draft: &'a mut Draft,
    is_open_pbr: bool,
}

pub(crate) fn open_pbr(draft: &mut Draft) {
    Surface { draft, is_open_pbr: true }.bind();
}

pub(crate) fn standard_surface(draft: &mut Draft) {
    Surface { draft, is_open_pbr: false }.bind();
}

impl Surface<'_> {
    fn own(&self, names: Names) -> (&'static str, f32) {
        names[usize::from(!self.is_open_pbr)]
    }

    fn get(&mut self, names: Names) -> Signal {
        let (name, default) = self.own(names);
        self.draft.get(name, default)
    }

    fn pass(&mut self, names: Names, property: Property) {
        let signal = self.get(names);
        self.draft.bind(property, signal);
    }

    /// The weight of a layer, unless it is 0. Then the inputs that start with `prefixes` have no effect.
    fn layer(&mut self, names: Names, prefixes: &[&str]) -> Option<Signal> {
        let weight = self.get(names);
        if weight.is(0.0) {
            self.draft.skip(prefixes);
        }
        Some(weight).filter(|weight| !weight.is(0.0))
    }

    fn bind(mut self) {
        let mut color = self.get(same("base_color", 0.8)) * self.get(renamed("base_weight", "base", 1.0));
        let (metalness, is_thin) = (
            self.get(renamed("base_metalness", "metalness", 0.0)),
            self.get(renamed("geometry_thin_walled", "thin_walled", 0.0)),
        );
        self.draft.is_solid = is_thin.is(0.0);
        self.draft.account(&is_thin, Honoured, if is_thin.is(0.0) { "a solid" } else { "a thin wall" });
        let dielectric = &Signal::from(1.0) - &metalness;
        self.draft.bind(Property::Metallic, metalness);
        self.specular();
        color = self.subsurface(color, &dielectric);
        color = self.transmission(color, &dielectric);
        color = self.coat(color);
        self.draft.bind(Property::BaseColor, color);
        self.sheen();
        self.thin_film();
        if let Some(strength) = self.layer(renamed("emission_luminance", "emission", 0.0), &["emission"]) {
            let color = self.get(same("emission_color", 1.0));
            self.draft.bind(Property::Emissive, color * strength);
        }
        let opacity = self.get(renamed("geometry_opacity", "opacity", 1.0));
        let opacity = if opacity.constant().is_some_and(|it| it.x == it.y && it.y == it.z) {
            opacity
        } else {
            opacity.channel(Channel::Luminance)
        };
        self.draft.alpha_mode = opacity.constant().map(|_| AlphaMode::Blend);
        self.draft.bind(Property::Alpha, opacity);
        self.draft.pass_normal(self.own(renamed("geometry_normal", "normal", 0.0)).0, Slot::Normal);
        let diffuse_roughness = self.get(renamed("base_diffuse_roughness", "diffuse_roughness", 0.0));
        match diffuse_roughness.is(0.0) {
            true => self.draft.account(&diffuse_roughness, Honoured, "Lambert"),
            false => self.draft.say(
                &diffuse_roughness,
                Code::Interpreted,
                Approximated,
                "is drawn as 0, with Lambert's lobe",
            ),
        }
    }

    fn specular(&mut self) {
        let (weight, color) =
            (self.get(renamed("specular_weight", "specular", 1.0)), self.get(same("specular_color", 1.0)));
        // OpenPBR lets a weight above 1 raise the reflectance.
        let excess = weight.constant().map_or(1.0, |weight| weight.x.max(1.0));
        self.draft.bind(Property::SpecularWeight, weight * excess.recip());
        self.draft.bind(Property::SpecularTint, color * excess);
        let ior = self.get(renamed("specular_ior", "specular_IOR", 1.5));
        self.draft.bind(Property::Ior, ior.map("at least 1", |ior| ior.max(1.0)));
        let mut roughness = self.get([("specular_roughness", 0.3), ("specular_roughness", 0.2)]);
        let stretch = self.layer(
            renamed("specular_roughness_anisotropy", "specular_anisotropy", 0.0),
            &["specular_rotation", "specular_anis", "specular_roughness_anis"],
        );
        self.draft.lacks(self.own(renamed("geometry_tangent", "tangent", 0.0)).0, 0.0, stretch.is_some());
        if let Some(stretch) = stretch {
            // The two widths of the lobe. In glTF the lesser is roughness², and the greater lies strength² of the way to 1.
            let (is_open_pbr, arguments) = (self.is_open_pbr, [&roughness, &stretch]);
            let widths = move |values: &[Vec4]| {
                let (alpha, stretch) = (values[0].x.powi(2), values[1].x.clamp(0.0, 1.0));
                let (along, ratio) = match is_open_pbr {
                    true => (alpha * (2.0 / (1.0 + (1.0 - stretch).powi(2))).sqrt(), 1.0 - stretch),
                    false => (alpha / (1.0 - stretch.min(0.98)).sqrt(), 1.0 - stretch.min(0.98)),
                };
                (along.min(1.0), along * ratio)
            };
            let strength = Signal::computed(("anisotropy", is_open_pbr), &arguments, move |values| {
                let (along, across) = widths(values);
                Vec4::splat(((along - across).max(0.0) / (1.0 - across).max(1e-6)).sqrt())
            });
            roughness = Signal::computed(("lesser roughness", is_open_pbr), &arguments, move |values| {
                Vec4::splat(widths(values).1.sqrt())
            });
            let turns = self.get(same("specular_rotation", 0.0));
            anisotropy(self.draft, strength, turns * TAU);
        }
        self.draft.bind(Property::Roughness, roughness);
    }

    fn subsurface(&mut self, color: Signal, dielectric: &Signal) -> Signal {
        let Some(weight) = self.layer(renamed("subsurface_weight", "subsurface", 0.0), &["subsurface"]) else {
            return color;
        };
        let own = self.get([("subsurface_color", 0.8), ("subsurface_color", 1.0)]);
        if self.draft.is_solid {
            self.draft.approximate(&weight, "is drawn as diffuse reflection in the subsurface colour");
        } else {
            self.draft.bind(Property::DiffuseTransmission, &weight * 0.5);
            self.draft.bind(Property::DiffuseTransmissionColor, own.clone());
        }
        tinted(&color, &own, weight * dielectric)
    }

    fn transmission(&mut self, color: Signal, dielectric: &Signal) -> Signal {
        let Some(weight) = self.layer(renamed("transmission_weight", "transmission", 0.0), &["transmission"]) else {
            return color;
        };
        let (mut tint, depth) = (self.get(same("transmission_color", 1.0)), self.get(same("transmission_depth", 0.0)));
        if depth.number() > 0.0 && self.draft.is_solid {
            self.draft.bind(Property::AttenuationColor, std::mem::replace(&mut tint, 1.0.into()));
            self.draft.bind(Property::AttenuationDistance, depth);
        } else {
            self.draft.account(&depth, Honoured, "the colour tints the surface");
        }
        let abbe = self.get([("transmission_dispersion_abbe_number", 20.0), ("transmission_dispersion", 0.0)]);
        let scale = self.get([("transmission_dispersion_scale", 0.0), ("", 1.0)]);
        self.draft
            .bind(Property::Dispersion, abbe.map("20 over", |abbe| if abbe > 0.0 { 20.0 / abbe } else { 0.0 }) * scale);
        ["transmission_scatter", "transmission_extra_roughness"]
            .iter()
            .for_each(|name| self.draft.lacks(name, 0.0, true));
        self.draft.lacks("transmission_scatter_anisotropy", 0.0, false);
        self.draft.bind(Property::Transmission, weight.clone());
        tinted(&color, &tint, weight * dielectric)
    }

    fn coat(&mut self, color: Signal) -> Signal {
        let Some(weight) = self.layer(renamed("coat_weight", "coat", 0.0), &["coat", "geometry_coat"]) else {
            return color;
        };
        self.pass([("coat_roughness", 0.0), ("coat_roughness", 0.1)], Property::ClearcoatRoughness);
        self.draft.pass_normal(self.own(renamed("geometry_coat_normal", "coat_normal", 0.0)).0, Slot::ClearcoatNormal);
        self.draft.bind(Property::Clearcoat, weight.clone());
        let ior = self.get([("coat_ior", 1.6), ("coat_IOR", 1.5)]);
        match ior.is(1.5) {
            true => self.draft.account(&ior, Honoured, "the coat's own index"),
            false => self.draft.say(
                &ior,
                Code::Interpreted,
                Approximated,
                if ior.inputs.is_empty() { "coat_ior is drawn as 1.5" } else { "is drawn as 1.5" },
            ),
        }
        let missing = [
            "coat_roughness_anisotropy",
            "coat_anisotropy",
            "coat_affect_color",
            "coat_affect_roughness",
            "coat_darkening",
        ];
        missing.iter().for_each(|name| self.draft.lacks(name, 0.0, true));
        self.draft.skip(&["coat_rotation", "geometry_coat_tangent"]);
        let tint = self.get(same("coat_color", 1.0));
        if tint.is(1.0) {
            self.draft.account(&tint, Honoured, "a clear coat");
            return color;
        }
        self.draft.say(&tint, Code::Interpreted, Approximated, "tints the base colour");
        color * Signal::from(1.0).mix(&tint, &weight)
    }

    fn sheen(&mut self) {
        let Some(weight) = self.layer(renamed("fuzz_weight", "sheen", 0.0), &["fuzz", "sheen"]) else { return };
        let color = self.get(renamed("fuzz_color", "sheen_color", 1.0));
        self.draft.bind(Property::SheenColor, color * weight);
        self.pass([("fuzz_roughness", 0.5), ("sheen_roughness", 0.3)], Property::SheenRoughness);
    }

    fn thin_film(&mut self) {
        let Some(weight) = self.layer(renamed("thin_film_weight", "thin_film_thickness", 0.0), &["thin_film"]) else {
            return;
        };
        let (weight, nanometres) = match self.is_open_pbr {
            true => (weight, self.draft.get("thin_film_thickness", 0.5) * 1000.0),
            false => (1.0.into(), weight),
        };
        self.draft.material.factors.iridescence_thickness_min = 0.0;
        self.draft.bind(Property::Iridescence, weight);
        self.draft.bind(Property::IridescenceThicknessMax, nanometres);
        self.pass([("thin_film_ior", 1.4), ("thin_film_IOR", 1.5)], Property::IridescenceIor);
    }
}

/// The one base colour of a surface on which a layer of the colour `own` has the weight `share`. Of two images the
/// stronger layer's shows, since a double exposure looks like neither.
fn tinted(base: &Signal, own: &Signal, share: Signal) -> Signal {
    let are_images = base.constant().is_none() && own.constant().is_none();
    base.mix(own, &if are_images { share.map("over half", |it| (4.0 * it - 1.5).clamp(0.0, 1.0)) } else { share })
}

/// Binds glTF's strength, and the angle in radians from the tangent.
pub(super) fn anisotropy(draft: &mut Draft, strength: Signal, angle: Signal) {
    if strength.constant().and(angle.constant()).is_some() {
        draft.bind(Property::Anisotropy, strength);
        return draft.bind(Property::AnisotropyRotation, angle);
    }
    let texel = |values: &[Vec4]| (0.5 + 0.5 * glam::Vec2::from_angle(values[1].x)).extend(values[0].x).extend(1.0);
    draft.material.factors.anisotropy = 1.0;
    draft.bind_slot(Slot::Anisotropy, Signal::computed("anisotropy texel", &[&strength, &angle], texel));
}
