//! The materials, colours and textures of a 3MF object's triangles.

use glam::{Vec3, Vec4};
use lustra_scene::{AlphaMode, Channel, Code, Filter, Property, Wrap};
use rustc_hash::FxHashMap;

use super::{Document, spellings};
use crate::assembly::Assembly;
use crate::mesh::{self, Attribute, Domain, PolygonMesh};
use crate::network::{ColorSpace, Draft, ImageFile, Read, Signal, VertexColors};
use crate::session::Place;
use crate::text::quoted;
use crate::xml::{self, Element};

/// The linear colour and the alpha of `#RRGGBB` or `#RRGGBBAA`.
pub(super) fn color_of(text: &str) -> Option<Vec4> {
    let digits = text.trim().strip_prefix('#').filter(|digits| matches!(digits.len(), 6 | 8))?;
    let bytes = u32::from_str_radix(&format!("{digits:F<8}"), 16).ok()?.to_be_bytes();
    Some(mesh::decoded(bytes.map(|byte| f32::from(byte) / 255.0)).into())
}

/// A property group by its id, and a place in it.
type Entry = (u32, usize);

/// What tells one material from another.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Key {
    /// The path of the document, if one of its groups counts.
    document: String,
    base: Option<Entry>,
    /// The id of a texture group, and whether that lies over other properties.
    texture: Option<(u32, bool)>,
    /// Whether corners have colours, and whether some of those have alpha.
    colors: Option<bool>,
    filament: Option<String>,
}

/// What a triangle has at its corners.
#[derive(Clone, Copy)]
struct Corners {
    colors: [Vec4; 3],
    uvs: [[f32; 2]; 3],
}

#[derive(Default)]
pub(super) struct Palette {
    materials: FxHashMap<Key, usize>,
}

impl Palette {
    /// Gives `mesh` the properties of the triangles of `object`. The result is the materials that its faces index.
    pub fn paint(
        &mut self,
        mesh: &mut PolygonMesh,
        object: &Element,
        document: &Document,
        filament: Option<&str>,
        assembly: &mut Assembly,
    ) -> Vec<usize> {
        let triangles = object.child("mesh/triangles").map_or(&[][..], |it| it.rows.as_chunks::<7>().0);
        let own: Option<(f64, f64)> = object.parsed("pid").map(|id| (id, object.parsed("pindex").unwrap_or(0.0)));
        let (mut materials, mut places) = (Vec::new(), FxHashMap::default());
        let (mut colors, mut uvs) = (Vec::new(), Vec::new());
        let is_plain = own.is_none() && triangles.iter().all(|row| row[3].is_nan());
        for &[.., id, first, second, third] in triangles.iter().take(if is_plain { 1 } else { usize::MAX }) {
            let entry = if first.is_nan() {
                own
            } else {
                Some((if id.is_nan() { own.unwrap_or_default().0 } else { id }, first))
            };
            let (mut key, mut corners) = (Key::default(), Corners { colors: [Vec4::ONE; 3], uvs: [[0.0; 2]; 3] });
            if let Some((id, first)) = entry {
                let indices = [first, second, third].map(|index| if index.is_nan() { first } else { index } as usize);
                if apply(document, id as u32, indices, &mut key, &mut corners, false).is_none() {
                    assembly.session.report(
                        Code::UndefinedMaterial,
                        Place::Model,
                        format!("property {first} of group {id} is not defined; the default material is used"),
                    );
                    key = Key::default();
                }
            }
            mesh.face_materials.push(*places.entry(key).or_insert_with_key(|key| {
                let key = match *key == Key::default() {
                    true => Key { filament: filament.map(str::to_owned), ..Key::default() },
                    false => Key { document: document.path.clone(), ..key.clone() },
                };
                materials.push(
                    *self
                        .materials
                        .entry(key)
                        .or_insert_with_key(|key| assembly.add_material(draft(key, document, assembly))),
                );
                materials.len() as u32 - 1
            }));
            colors.extend(corners.colors.map(|color| color.to_array()));
            uvs.extend(corners.uvs);
        }
        if places.keys().any(|key| key.colors.is_some()) {
            mesh.colors.push((String::new(), Attribute::new(Domain::Corner, colors)));
        }
        if places.keys().any(|key| key.texture.is_some()) {
            mesh.uvs.push((String::new(), Attribute::new(Domain::Corner, uvs)));
        }
        materials.extend(materials.is_empty().then(|| assembly.add_material(Draft::plain(false))));
        materials
    }
}

/// Lays the properties `indices` of the group `id` over a triangle.
fn apply(
    document: &Document,
    id: u32,
    indices: [usize; 3],
    key: &mut Key,
    corners: &mut Corners,
    is_layer: bool,
) -> Option<()> {
    let group = document.resource(id)?;
    let entries = |attribute: &str| {
        let [a, b, c] = indices.map(|index| group.children.get(index)?.get(attribute));
        Some([a?, b?, c?])
    };
    let mut paint = |colors: [Option<Vec4>; 3]| {
        for (under, color) in corners.colors.iter_mut().zip(colors) {
            let is_over = is_layer && key.colors.is_some();
            *under = if is_over { under.lerp(color?.with_w(under.w), color?.w) } else { color? };
        }
        key.colors = Some(corners.colors.iter().any(|color| color.w < 1.0));
        Some(())
    };
    match group.name.as_str() {
        "basematerials" if is_layer => paint(entries("displaycolor")?.map(color_of))?,
        "basematerials" => key.base = entries("displaycolor").map(|_| Some((id, indices[0])))?,
        "colorgroup" => paint(entries("color")?.map(color_of))?,
        "texture2dgroup" => {
            let [a, b, c] = indices
                .map(|index| group.rows.as_chunks::<2>().0.get(index).map(|uv| mesh::flipped(uv.map(|it| it as f32))));
            (corners.uvs, key.texture) = ([a?, b?, c?], Some((id, is_layer)));
        }
        "compositematerials" => {
            let bases = document.resource(group.parsed("matid")?)?;
            let mixed = |values: &str| {
                let shares =
                    group.word("matindices").split_whitespace().zip(values.split_whitespace()).map(|(index, share)| {
                        Some((
                            color_of(bases.children.get(index.parse::<usize>().ok()?)?.get("displaycolor")?)?,
                            share.parse::<f32>().ok()?,
                        ))
                    });
                let (sum, total) = shares
                    .flatten()
                    .fold((Vec4::ZERO, 0.0), |(sum, total), (color, share)| (sum + share * color, total + share));
                (total > 0.0).then(|| sum / total)
            };
            paint(entries("values")?.map(mixed))?;
        }
        "multiproperties" if !is_layer => {
            let lists = entries("pindices")?.map(xml::numbers);
            for (at, layer) in xml::numbers(group.word("pids")).into_iter().enumerate() {
                apply(
                    document,
                    layer as u32,
                    lists.each_ref().map(|list| list.get(at).map_or(0, |&it| it as usize)),
                    key,
                    corners,
                    true,
                )?;
            }
        }
        _ => return None,
    }
    Some(())
}

fn draft(key: &Key, document: &Document, assembly: &Assembly) -> Draft {
    let mut draft = Draft::plain(false);
    let (mut color, mut alpha) = (key.colors.map(|_| Signal::from(1.0)), None);
    (draft.colors, draft.has_vertex_alpha) =
        (if key.colors.is_some() { VertexColors::Any } else { VertexColors::Unused }, key.colors == Some(true));
    if let Some(text) = &key.filament {
        color = color_of(text).map(|value| draft.input("filament_colour", text, value));
        draft.material.name = format!("filament {text}");
    }
    if let Some((group, index)) = key.base.and_then(|(id, index)| Some((document.resource(id)?, index))) {
        let (base, text) = (&group.children[index], group.children[index].word("displaycolor"));
        draft.material.name = base.word("name").to_owned();
        color = Some(draft.input("displaycolor", text, color_of(text).unwrap_or(Vec4::NAN)));
        alpha = color.as_ref().map(|color| color.channel(Channel::A));
        // SolidWorks writes 0 for every part.
        if let Some(none) = alpha.take_if(|alpha| alpha.is(0.0)) {
            draft.say(
                &none,
                Code::OpacityRepaired,
                crate::Outcome::Repaired,
                "has an alpha of 0, and is read as opaque",
            );
        }
        if let Some(display) = group.parsed("displaypropertiesid").and_then(|id| document.resource(id)) {
            display_properties(display, index, &mut draft);
        }
    }
    if let Some((group, is_layer)) = key.texture.and_then(|(id, is_layer)| Some((document.resource(id)?, is_layer))) {
        let none = Element::default();
        let image = group.parsed("texid").and_then(|id| document.resource(id)).unwrap_or(&none);
        let file =
            ImageFile::Side { spellings: spellings(image.word("path"), assembly.session), folder: String::new() };
        let (mut read, styles) =
            (Read::new(file, ColorSpace::Srgb), ["tilestyleu", "tilestylev"].map(|name| image.word(name)));
        read.has_border = styles.map(|style| style == "none");
        read.sampler.wrap = styles.map(|style| match style {
            "mirror" => Wrap::Mirror,
            "clamp" | "none" => Wrap::Clamp,
            _ => Wrap::Repeat,
        });
        read.sampler.mag = if image.word("filter") == "nearest" { Filter::Nearest } else { Filter::Linear };
        let texel = draft.input("texture2d", image.word("path"), read);
        draft.material.name = crate::mtl::stem(image.word("path")).to_owned();
        // The alpha of a texture shows what lies under it, which for a single layer is the white of the print.
        color = Some(Signal::from(Vec3::ONE).mix(&texel, &texel.channel(Channel::A)));
        if is_layer && key.colors.is_some() {
            draft.say(
                &texel,
                Code::Interpreted,
                crate::Outcome::Approximated,
                "is drawn over white, not over the layers below it",
            );
        }
        (draft.colors, draft.has_vertex_alpha) = (VertexColors::Unused, false);
    }
    draft.alpha_mode = Some(AlphaMode::Blend);
    color.into_iter().for_each(|color| draft.bind(Property::BaseColor, color));
    alpha.into_iter().for_each(|alpha| draft.bind(Property::Alpha, alpha));
    draft
}

fn display_properties(group: &Element, index: usize, draft: &mut Draft) {
    let Some(entry) = group.children.get(index) else { return };
    let number = |draft: &mut Draft, name: &str, default: f32| {
        draft.input(name, entry.word(name), entry.parsed(name).unwrap_or(default))
    };
    match entry.name.as_str() {
        "pbmetallic" => {
            let (metallic, roughness) = (number(draft, "metallicness", 0.0), number(draft, "roughness", 1.0));
            draft.bind(Property::Metallic, metallic);
            draft.bind(Property::Roughness, roughness);
        }
        "pbspecular" => {
            let (text, glossiness) =
                (entry.get("specularcolor").unwrap_or("#383838"), number(draft, "glossiness", 0.0));
            let tint = draft.input("specularcolor", text, color_of(text).unwrap_or(Vec4::NAN));
            draft.material.factors.ior = 0.0;
            draft.bind(Property::SpecularTint, tint);
            draft.bind(Property::Roughness, glossiness * -1.0 + 1.0);
        }
        other => draft
            .remark(Code::UnsupportedProperty, &format!("its display properties, {}, are not drawn", quoted(other))),
    }
}
