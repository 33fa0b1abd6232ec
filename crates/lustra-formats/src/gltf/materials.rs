//! glTF materials, with an account of every member.

use std::collections::BTreeMap;

use glam::Vec3;
use lustra_scene::{AlphaMode, Channel, Code, Material, Property, Slot, UvPlacement};
use rustc_hash::FxHashSet;

use super::document::Document;
use super::json::{At, Json};
use super::material_table::{self, Field, SECTIONS, SPECULAR_GLOSSINESS, UNLIT};
use super::textures::Textures;
use crate::Outcome::{self, Honoured, Ignored, Repaired};
use crate::error::Result;
use crate::report::assignment;
use crate::text::{quoted, shortened};
use crate::{MaterialReport, PropertyReport};

/// Each texture's placement as written, which an animation changes one part of.
pub(super) type Placements = BTreeMap<Slot, UvPlacement>;

pub(super) fn default_material(name: String) -> Material {
    let mut material = Material { name, ..Material::default() };
    material.factors.metallic = 1.0;
    material
}

pub(super) fn read(
    document: &Document,
    textures: &Textures,
    at: &At,
) -> Result<(Material, Placements, MaterialReport)> {
    let material = default_material(at.name());
    let mut reader = MaterialReader { document, at, material, properties: Vec::new(), accounted: FxHashSet::default() };
    let mut placements = Placements::new();
    for (section, owner) in material_table::sections(at) {
        if !matches!(owner.json, Json::Object(_)) {
            reader.warn(&owner, Code::BadValue, Ignored, "is not an object, and is ignored");
            continue;
        }
        if section.name() == UNLIT {
            reader.material.unlit = true;
            reader.account(&owner, Honoured, "unlit".to_owned());
        } else if section.name() == SPECULAR_GLOSSINESS {
            // At an infinite index the tint is the reflectance itself, which is what this model specifies.
            let factors = &mut reader.material.factors;
            (factors.metallic, factors.ior, factors.roughness) = (0.0, 0.0, 0.0);
        }
        for (member, field) in section.fields.iter().filter_map(|&(key, field)| Some((owner.value(key)?, field))) {
            match field {
                Field::Factor(property) => reader.factor(&member, property),
                Field::Rgba => reader.rgba(&member),
                Field::Glossiness => reader.glossiness(&member),
                Field::Texture(slots, factor) => {
                    let texture = textures.texture(document, &member)?;
                    let names: Vec<_> = slots.iter().map(|slot| slot.info().name).collect();
                    let Some((texture, placement)) = texture else {
                        reader.account(&member, Ignored, "has no image that can be used".to_owned());
                        continue;
                    };
                    reader.account(
                        &member,
                        Honoured,
                        format!("{} texture {}", names.join(" and "), quoted(&texture.image.name)),
                    );
                    reader.material.textures.extend(slots.iter().map(|&slot| (slot, texture.clone())));
                    placements.extend(slots.iter().map(|&slot| (slot, placement)));
                    if let Some((member, property)) =
                        factor.and_then(|(key, property)| Some((member.value(key)?, property)))
                    {
                        reader.factor(&member, property);
                    }
                }
            }
        }
        if section.name() == SPECULAR_GLOSSINESS
            && let Some(texture) = reader.material.textures.get_mut(&Slot::Roughness)
        {
            // roughness = 1 − glossiness·alpha
            let glossiness = 1.0 - std::mem::replace(&mut reader.material.factors.roughness, 1.0);
            (texture.channel, texture.gain, texture.bias) = (Some(Channel::A), -glossiness, 1.0);
        }
    }
    reader.modes();
    reader.leftovers(at, &[]);
    let report = MaterialReport { name: reader.material.name.clone(), properties: reader.properties };
    Ok((reader.material, placements, report))
}

struct MaterialReader<'a, 'd> {
    document: &'a Document<'d>,
    at: &'a At<'a>,
    material: Material,
    properties: Vec<PropertyReport>,
    /// The addresses of the members that have an account.
    accounted: FxHashSet<usize>,
}

fn address(member: &At) -> usize {
    std::ptr::from_ref(member.json).addr()
}

impl MaterialReader<'_, '_> {
    fn account(&mut self, member: &At, outcome: Outcome, became: String) {
        // A material that is no object is its own only member.
        let path =
            member.pointer.get(self.at.pointer.len() + 1..).unwrap_or("material").trim_start_matches("extensions/");
        let value = shortened(&member.json.to_string()).into();
        self.properties.push(PropertyReport { name: path.replace('/', "."), value, became, outcome });
        self.accounted.insert(address(member));
    }

    fn warn(&mut self, member: &At, code: Code, outcome: Outcome, what: &str) {
        let message = format!("{} {} {what}", member.key(), shortened(&member.json.to_string()));
        self.document.session.report(code, member.place(), message);
        self.account(member, outcome, what.to_owned());
    }

    fn malformed(&mut self, member: &At, property: Property) {
        let used = assignment(property, self.material.factors.get(property));
        self.warn(member, Code::BadValue, Repaired, &format!("is not a valid value; {used} is used"));
    }

    fn factor(&mut self, member: &At, property: Property) {
        let written = match property.info().is_color {
            true => {
                member.json.numbers().filter(|rgb| rgb.len() == 3).map(|rgb| glam::DVec3::from_slice(&rgb).as_vec3())
            }
            // Exporters spell the default of no attenuation as a number too large for an f32.
            false
                if property == Property::AttenuationDistance
                    && matches!(member.json, Json::Number(far) if *far > 1e38) =>
            {
                Some(Vec3::INFINITY)
            }
            false => member.json.number().map(|number| Vec3::splat(number as f32)),
        };
        match written {
            Some(written) => self.set(member, &[(property, written)]),
            None => self.malformed(member, property),
        }
    }

    fn rgba(&mut self, member: &At) {
        let rgb = |numbers: &[f64]| (Property::BaseColor, glam::DVec3::from_slice(numbers).as_vec3());
        match member.json.numbers().as_deref() {
            Some(all @ &[_, _, _, alpha]) => {
                self.set(member, &[rgb(all), (Property::Alpha, Vec3::splat(alpha as f32))])
            }
            Some(all @ [_, _, _]) => self.set(member, &[rgb(all)]),
            _ => self.malformed(member, Property::BaseColor),
        }
    }

    fn glossiness(&mut self, member: &At) {
        // The format's default is a mirror, which a malformed value must not give.
        self.material.factors.roughness = 1.0;
        match member.json.number() {
            Some(glossiness) => self.set(member, &[(Property::Roughness, Vec3::splat(1.0 - glossiness as f32))]),
            None => self.malformed(member, Property::Roughness),
        }
    }

    fn set(&mut self, member: &At, values: &[(Property, Vec3)]) {
        let (mut became, mut is_clamped) = (Vec::new(), false);
        for &(property, written) in values {
            let info = property.info();
            let value =
                written.map(|number| if property.allows(number) { number } else { number.clamp(info.min, info.max) });
            let is_off = value != written && !value.abs_diff_eq(written, 1e-4);
            // Their least values are a mirror, no reflection and a black volume: the default is the safer guess.
            let is_touchy = matches!(property, Property::Roughness | Property::Ior | Property::AttenuationDistance);
            if is_touchy && written.x < value.x && (is_off || property == Property::AttenuationDistance) {
                return self.malformed(member, property);
            }
            is_clamped |= is_off;
            self.material.factors.set(property, value);
            became.push(assignment(property, value));
        }
        match is_clamped {
            true => self.warn(
                member,
                Code::ValueClamped,
                Repaired,
                &format!("is out of range; {} is used", became.join("; ")),
            ),
            false => self.account(member, Honoured, became.join("; ")),
        }
    }

    fn modes(&mut self) {
        if let Some(member) = self.at.value("alphaMode") {
            let modes = [("opaque", AlphaMode::Opaque), ("mask", AlphaMode::Mask), ("blend", AlphaMode::Blend)];
            match modes
                .into_iter()
                .find(|(name, _)| member.json.text().is_some_and(|text| text.eq_ignore_ascii_case(name)))
            {
                Some((name, mode)) => {
                    self.material.alpha_mode = mode;
                    self.account(&member, Honoured, format!("alpha_mode = {name}"));
                }
                None => self.warn(&member, Code::BadValue, Repaired, "is not OPAQUE, MASK or BLEND; OPAQUE is used"),
            }
        }
        if let Some(member) = self.at.value("doubleSided") {
            if let Json::Bool(flag) = *member.json {
                self.material.double_sided = flag;
                self.account(&member, Honoured, format!("double_sided = {flag}"));
            } else {
                self.warn(&member, Code::BadValue, Repaired, "is not true or false; false is used");
            }
        }
    }

    /// Accounts for the members of `owner`, which lies at `path` in the material, that nothing has read.
    fn leftovers(&mut self, owner: &At, path: &[&str]) {
        for (key, member) in owner.members() {
            if self.accounted.contains(&address(&member)) || ["name", "extras"].contains(&key) {
                continue;
            }
            let path = [path, &[key]].concat();
            let leads_to = |known: &[&str]| {
                known.len() >= path.len() && known.iter().zip(&path).all(|(a, b)| a.eq_ignore_ascii_case(b))
            };
            let counts = || material_table::sections(self.at).any(|(section, _)| leads_to(section.path));
            if key == "extensions" || counts() {
                self.leftovers(&member, &path);
            } else if SECTIONS.iter().any(|section| leads_to(section.path)) {
                self.account(&member, Ignored, "is null, or gives way to specular-glossiness".to_owned());
            } else if path.iter().rev().nth(1) == Some(&"extensions") {
                // The check of extensions has given the diagnostic.
                self.account(&member, Ignored, "is an extension that is not drawn".to_owned());
            } else {
                self.warn(
                    &member,
                    Code::UnknownStatement,
                    Ignored,
                    "is not a property of glTF materials, and is ignored",
                );
            }
        }
    }
}
