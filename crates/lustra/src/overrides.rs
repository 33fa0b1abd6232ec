//! Material edits written as text.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::str::FromStr;

use lustra_scene::{AlphaMode, Code, Property, Slot, srgb_decode};

use crate::error::{no_such, require};
use crate::named::{Named, hex_color, matches, names};
use crate::texture_overrides::{slot_of, with_map};
use crate::{Diagnostic, Error, Material, MaterialId, PropertyValue, Scene, Texture};

/// What can be set besides a [`Property`].
const OTHER_NAMES: [&str; 7] = ["material", "alpha_mode", "double_sided", "unlit", "color", "specular", "shininess"];

/// An edit of the form `MATERIAL.PROPERTY=VALUE`, as `lustra render --set` takes it.
///
/// The material is a name, in which `*` stands for any text, or else a number. A colour is `R,G,B`, one number
/// or `#rrggbb`. `MATERIAL@PART` edits it on [those parts](Scene::hide) alone. A property such as
/// `base_color_texture` takes a file or `none`, and the property `material` the name of another to use in its place.
///
/// ```
/// # let mut scene = lustra::Scene::new();
/// # scene.add_material(lustra::Material::new("glass"));
/// "glass.ior=1.33".parse::<lustra::Override>()?.apply(&mut scene)?;
/// # Ok::<(), lustra::Error>(())
/// ```
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Override {
    material: String,
    property: String,
    value: String,
}

impl FromStr for Override {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // Material names may hold both marks, and so may the path of a texture; the rest holds no "=".
        let equals = text.find("_texture=").map(|at| at + "_texture".len()).or(text.rfind('='));
        let parts = equals.and_then(|at| Some((text[..at].rsplit_once('.')?, &text[at + 1..])));
        let ((material, property), value) =
            parts.ok_or_else(|| Error::invalid("the form is MATERIAL.PROPERTY=VALUE, such as glass.ior=1.33"))?;
        let parsed = Self {
            material: material.to_owned(),
            property: property.trim().to_owned(),
            value: value.trim().to_owned(),
        };
        if parsed.property != "material" && slot_of(&parsed.property).is_none() {
            drop(parsed.edit(Material::default())?);
        }
        Ok(parsed)
    }
}

/// The materials that an override names, and the parts on which, if not on all.
struct Targets {
    materials: BTreeSet<usize>,
    parts: Option<BTreeSet<usize>>,
}

fn materials_named(scene: &Scene, pattern: &str) -> Result<BTreeSet<usize>, Error> {
    let names: Vec<&str> = scene.inner.materials.iter().map(|it| it.name.as_str()).collect();
    let mut named: BTreeSet<usize> = (0..names.len()).filter(|&at| matches(pattern, names[at])).collect();
    if named.is_empty() {
        named.extend(pattern.parse::<usize>().ok().filter(|index| *index < names.len()));
    }
    if named.is_empty() && pattern != "*" { Err(no_such("material", pattern, &names)) } else { Ok(named) }
}

impl Override {
    /// Edits every material that it names. Naming none is an error.
    pub fn apply(&self, scene: &mut Scene) -> Result<(), Error> {
        let Targets { mut materials, parts } = self.targets(scene)?;
        if self.property == "material" {
            let named = materials_named(scene, &self.value)?.first().copied();
            let parts = parts.unwrap_or_else(|| scene.mesh_nodes().map(|(node, _)| node).collect());
            scene.reassign(&parts, |own| named.filter(|_| materials.contains(&own)).unwrap_or(own));
            return Ok(());
        }
        if let Some(parts) = parts {
            // What other parts have too is copied first.
            let others = scene.mesh_nodes().map(|(node, _)| node).filter(|node| !parts.contains(node));
            let shared: Vec<usize> = materials.intersection(&scene.materials_of(others)).copied().collect();
            let copy = |own: usize| (own, scene.add_material(Material(scene.inner.materials[own].clone())).0);
            let copies: BTreeMap<_, _> = shared.into_iter().map(copy).collect();
            let replacement = |own: usize| copies.get(&own).copied().unwrap_or(own);
            scene.reassign(&parts, replacement);
            materials = materials.into_iter().map(replacement).collect();
        }
        let slot = slot_of(&self.property).filter(|_| !self.value.eq_ignore_ascii_case("none"));
        let map = slot.map(|slot| self.map_for(scene, &materials).map(|texture| (slot, texture))).transpose()?;
        materials.into_iter().try_for_each(|at| {
            let own = Material(scene.inner.materials[at].clone());
            let edited = match map.clone() {
                Some((slot, texture)) => with_map(own, slot, texture),
                None => self.edit(own),
            };
            scene.set_material(MaterialId(at), edited?)
        })
    }

    /// Whether it may name parts.
    pub(crate) fn has_parts(&self) -> bool {
        self.material.contains('@')
    }

    fn targets(&self, scene: &Scene) -> Result<Targets, Error> {
        // The name of a material may hold "@" too.
        let whole = materials_named(scene, &self.material).map(|materials| Targets { materials, parts: None });
        let Some((material, part)) = self.material.split_once('@').filter(|_| whole.is_err()) else { return whole };
        let parts = scene.part_nodes(part)?;
        let theirs = scene.materials_of(parts.iter().copied());
        let materials = &materials_named(scene, if material.is_empty() { "*" } else { material })? & &theirs;
        let names: Vec<_> =
            theirs.iter().map(|&at| format!("\"{}\"", scene.inner.materials[at].name)).take(12).collect();
        require(
            !materials.is_empty(),
            format!("part \"{part}\" has no material \"{material}\"; it has {}", names.join(", ")),
        )?;
        Ok(Targets { materials, parts: Some(parts) })
    }

    fn map_for(&self, scene: &mut Scene, materials: &BTreeSet<usize>) -> Result<Texture, Error> {
        let primitives = scene.inner.meshes.iter().flat_map(|mesh| &mesh.primitives);
        let own: Vec<_> = primitives.filter(|it| materials.contains(&it.material)).collect();
        let can_lie = own.is_empty() || own.iter().any(|it| it.geometry.uvs.iter().any(|set| !set.is_empty()));
        require(
            can_lie,
            format!("nothing of material \"{}\" has texture coordinates for {}", self.material, self.value),
        )?;
        scene.read_texture(self.value.as_ref())
    }

    /// A warning if `scene` draws none of the materials that it names: as it is or, with `in_any_variant`, in any variant.
    pub(crate) fn idleness(&self, scene: &Scene, in_any_variant: bool) -> Result<Option<Diagnostic>, Error> {
        let mut drawn: HashSet<usize> = scene.staged()?.stage.sources.iter().map(|source| source.material).collect();
        let primitives = scene.inner.meshes.iter().flat_map(|mesh| &mesh.primitives).filter(|_| in_any_variant);
        drawn.extend(primitives.flat_map(|primitive| &primitive.variants).map(|&(_, material)| material));
        let Self { material, property, .. } = self;
        let message =
            || format!("setting {material}.{property} changes nothing, since nothing shown has that material");
        let is_idle = property != "material"
            && self.targets(scene).is_ok_and(|it| !it.materials.iter().any(|at| drawn.contains(at)));
        Ok(is_idle.then(|| Diagnostic::new(Code::IdleOverride, message())))
    }

    fn edit(&self, material: Material) -> Result<Material, Error> {
        if let Some(slot) = slot_of(&self.property) {
            let is_none = self.value.eq_ignore_ascii_case("none");
            return if is_none {
                Ok(material.with_texture(slot, None))
            } else {
                Err(self.wrong("none, without a scene"))
            };
        }
        match self.property.as_str() {
            "alpha_mode" => Ok(material
                .with_alpha_mode(AlphaMode::from_name(&self.value).map_err(|_| self.wrong(&names::<AlphaMode>()))?)),
            "double_sided" => Ok(material.with_double_sided(self.switch()?)),
            "unlit" => Ok(material.with_unlit(self.switch()?)),
            "color" => material.with_stylized_color(self.display_color()?),
            "specular" => material.with_stylized_specular(self.display_color()?),
            "shininess" => material.with_stylized_shininess(self.value.parse().map_err(|_| self.wrong("a number"))?),
            name => {
                let names = || {
                    Property::ALL
                        .iter()
                        .map(|property| property.name())
                        .chain(OTHER_NAMES)
                        .map(str::to_owned)
                        .chain(Slot::ALL.iter().map(|slot| format!("{}_texture", slot.name())))
                        .collect::<Vec<_>>()
                        .join(", ")
                };
                let property = Property::named(name)
                    .ok_or_else(|| Error::invalid(format!("there is no property \"{name}\"; there are {}", names())))?;
                material.with(property, self.numbers(srgb_decode)?).map(|material| showing(property, material))
            }
        }
    }

    fn wrong(&self, expected: &str) -> Error {
        Error::invalid(format!("{} takes {expected}, not \"{}\"", self.property, self.value))
    }

    fn switch(&self) -> Result<bool, Error> {
        match self.value.to_ascii_lowercase().as_str() {
            "true" | "1" | "on" => Ok(true),
            "false" | "0" | "off" => Ok(false),
            _ => Err(self.wrong("true or false")),
        }
    }

    /// `from_hex` converts each channel of `#rrggbb`.
    fn numbers(&self, from_hex: fn(f32) -> f32) -> Result<PropertyValue, Error> {
        if let Some(bytes) = hex_color(&self.value) {
            return Ok(bytes.map(|byte| from_hex(f32::from(byte) / 255.0)).into());
        }
        match self.value.split(',').map(|part| part.trim().parse()).collect::<Result<Vec<f32>, _>>().as_deref() {
            Ok(&[number]) => Ok(number.into()),
            Ok(&[red, green, blue]) => Ok([red, green, blue].into()),
            _ => Err(self.wrong("a number, or for a colour R,G,B or #rrggbb")),
        }
    }

    fn display_color(&self) -> Result<[f32; 3], Error> {
        self.numbers(|encoded| encoded).map(|value| match value {
            PropertyValue::Number(grey) => [grey; 3],
            PropertyValue::Color(color) => color,
        })
    }
}

impl Material {
    /// Sets a property by its name to a value in words, as an [`Override`] does.
    pub fn with_text(self, property: &str, value: &str) -> Result<Self, Error> {
        Override { material: String::new(), property: property.to_owned(), value: value.to_owned() }.edit(self)
    }
}

/// Gives `material` the alpha mode under which the new value of `property` can be seen.
fn showing(property: Property, material: Material) -> Material {
    let whole = material.get(Property::Alpha) == PropertyValue::Number(1.0);
    let mapped = [Slot::Alpha, Slot::BaseColor].into_iter().any(|slot| material.texture(slot).is_some());
    match (property, material.alpha_mode()) {
        (Property::Alpha, AlphaMode::Opaque) if !whole => material.with_alpha_mode(AlphaMode::Blend),
        (Property::AlphaCutoff, AlphaMode::Blend) if whole && mapped => material.with_alpha_mode(AlphaMode::Mask),
        _ => material,
    }
}
