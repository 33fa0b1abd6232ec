//! Material edits written as text.

use std::collections::HashSet;
use std::str::FromStr;

use lustra_scene::{AlphaMode, Code, Property, Slot, srgb_decode};

use crate::error::no_such;
use crate::named::{Named, hex_color, names};
use crate::{Diagnostic, Error, Material, MaterialId, PropertyValue, Scene};

/// What can be set besides a [`Property`].
const OTHER_NAMES: [&str; 6] = ["alpha_mode", "double_sided", "unlit", "color", "specular", "shininess"];

/// An edit of the form `MATERIAL.PROPERTY=VALUE`, as `lustra render --set` takes it.
///
/// The material is a name, in which `*` stands for any text, or else a number. A colour is `R,G,B`, one number
/// or `#rrggbb`.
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
        // Material names may hold both marks; property names and values hold no "=".
        let parts = text.rsplit_once('=').and_then(|(target, value)| Some((target.rsplit_once('.')?, value)));
        let ((material, property), value) =
            parts.ok_or_else(|| Error::invalid("the form is MATERIAL.PROPERTY=VALUE, such as glass.ior=1.33"))?;
        let parsed = Self {
            material: material.to_owned(),
            property: property.trim().to_owned(),
            value: value.trim().to_owned(),
        };
        parsed.edit(Material::default()).map(|_| parsed)
    }
}

impl Override {
    /// Edits every material that it names. Naming none is an error.
    pub fn apply(&self, scene: &mut Scene) -> Result<(), Error> {
        let (all, named): (Vec<_>, _) = (scene.materials().collect(), self.named_in(scene));
        if named.is_empty() && self.material != "*" {
            return Err(no_such(
                "material",
                &self.material,
                &all.iter().map(|(_, material)| material.name()).collect::<Vec<_>>(),
            ));
        }
        named.into_iter().try_for_each(|(id, material)| scene.set_material(id, self.edit(material)?))
    }

    /// A warning if `scene` draws none of the materials that it names: as it is or, with `in_any_variant`, in any variant.
    pub(crate) fn idleness(&self, scene: &Scene, in_any_variant: bool) -> Result<Option<Diagnostic>, Error> {
        let mut drawn: HashSet<usize> = scene.staged()?.stage.sources.iter().map(|source| source.material).collect();
        let primitives = scene.inner.meshes.iter().flat_map(|mesh| &mesh.primitives).filter(|_| in_any_variant);
        drawn.extend(primitives.flat_map(|primitive| &primitive.variants).map(|&(_, material)| material));
        let Self { material, property, .. } = self;
        let message =
            || format!("setting {material}.{property} changes nothing, since nothing shown has that material");
        let is_idle = !self.named_in(scene).iter().any(|(id, _)| drawn.contains(&id.0));
        Ok(is_idle.then(|| Diagnostic::new(Code::IdleOverride, message())))
    }

    fn named_in(&self, scene: &Scene) -> Vec<(MaterialId, Material)> {
        let mut named: Vec<_> = scene.materials().filter(|(_, it)| matches(&self.material, it.name())).collect();
        if named.is_empty() {
            named.extend(self.material.parse().ok().and_then(|index| scene.materials().nth(index)));
        }
        named
    }

    fn edit(&self, material: Material) -> Result<Material, Error> {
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

fn matches(pattern: &str, name: &str) -> bool {
    let parts: Vec<&str> = pattern.split('*').collect();
    let [first, middle @ .., last] = parts.as_slice() else { return pattern == name };
    let inner = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner.and_then(|inner| middle.iter().try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}
