//! What differs between the materials of two models.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::fmt;

use glam::{Vec3, Vec4};
use lustra_scene::{AlphaMode, Escaped, Factors, Material, Property, Slot, SlotKind, Texture};

use crate::{Error, Named, Scene};

/// Numbers, and maps on the whole, that differ by less are the same, which lets exporters round and compress.
const TOLERANCE: f32 = 0.01;

/// A layer, what the names of its properties and maps start with, and its weight.
type Layer = (&'static str, &'static [&'static str], fn(&Factors) -> f32);

const LAYERS: [Layer; 8] = [
    ("emission", &["emissive"], |it| it.emissive.max_element() * it.emissive_strength),
    ("transmission", &["transmission"], |it| it.transmission),
    ("volume", &["thickness", "attenuation", "dispersion"], |it| it.thickness),
    ("clear coat", &["clearcoat"], |it| it.clearcoat),
    ("sheen", &["sheen"], |it| it.sheen_color.max_element()),
    ("iridescence", &["iridescence"], |it| it.iridescence),
    ("anisotropy", &["anisotropy"], |it| it.anisotropy),
    ("diffuse transmission", &["diffuse_transmission"], |it| it.diffuse_transmission),
];

/// How one material of a model differs in another. It displays as one line, such as
/// `` `fabric`: base colour map and sheen lost ``.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MaterialDifference {
    name: String,
    lost: Vec<String>,
    gained: Vec<String>,
    changed: Vec<String>,
}

impl MaterialDifference {
    /// The material's name, or its number if it has none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The maps and layers that only the first model's has, or `material` if the second lacks it. The wording may change.
    pub fn lost(&self) -> &[String] {
        &self.lost
    }

    /// The same of the second.
    pub fn gained(&self) -> &[String] {
        &self.gained
    }

    /// What both have, but not alike.
    pub fn changed(&self) -> &[String] {
        &self.changed
    }

    fn note(&mut self, what: String, [first, second]: [bool; 2]) {
        if first != second {
            if first { &mut self.lost } else { &mut self.gained }.push(what);
        }
    }

    fn compare(&mut self, pair @ [first, second]: [&Material; 2]) {
        let layers = LAYERS.map(|(name, starts, weight)| (name, starts, pair.map(|it| weight(&it.factors) > 0.0)));
        let is_shared = |name: &str| {
            layers.iter().all(|(_, starts, has)| *has == [true; 2] || !starts.iter().any(|it| name.starts_with(it)))
        };
        let words = |name: &str| name.replace('_', " ").replace("color", "colour");
        for &slot in Slot::ALL.iter().filter(|slot| is_shared(slot.name())) {
            let (maps, what) = (pair.map(|it| it.textures.get(&slot)), format!("{} map", words(slot.name())));
            if let [Some(old), Some(new)] = maps {
                self.changed.extend(map_change(slot, old, new).map(|how| format!("{what} {how}")));
            }
            self.note(what, maps.map(|it| it.is_some()));
        }
        layers.iter().for_each(|&(name, _, has)| self.note(name.to_owned(), has));
        let is_masked = pair.iter().all(|it| it.alpha_mode == AlphaMode::Mask);
        for &property in
            Property::ALL.iter().filter(|&&it| is_shared(it.name()) && (is_masked || it != Property::AlphaCutoff))
        {
            let [old, new] = pair.map(|it| it.factors.get(property));
            let shown = |value: Vec3| {
                let numbers = value.to_array().map(|it| format!("{it:.2e}").parse().unwrap_or(it).to_string());
                numbers[..if property.info().is_color { 3 } else { 1 }].join(",")
            };
            if old != new && !old.abs_diff_eq(new, TOLERANCE * old.min(new).max_element().max(1.0)) {
                self.changed.push(format!("{} {} → {}", words(property.name()), shown(old), shown(new)));
            }
        }
        let [old, new] = pair.map(|it| it.alpha_mode.name());
        self.changed.extend((old != new).then(|| format!("alpha mode {old} → {new}")));
        self.note("back faces".to_owned(), [first.double_sided, second.double_sided]);
        self.note("lighting".to_owned(), [!first.unlit, !second.unlit]);
    }
}

fn map_change(slot: Slot, old: &Texture, new: &Texture) -> Option<String> {
    let [before, after] = [old, new].map(|it| format!("{} × {}", it.image.width, it.image.height));
    if before != after {
        return Some(format!("{before} → {after}"));
    }
    if old.uv_set != new.uv_set || !old.transform.abs_diff_eq(new.transform, 1e-3) {
        return Some("is placed otherwise".to_owned());
    }
    let value = |texture: &Texture, at: usize| match slot.info().kind {
        SlotKind::Scalar(own) => {
            Vec4::splat(texture.scalar(texture.image.value(at).dot(texture.channel.unwrap_or(own).weights())))
        }
        _ => texture.image.value(at) * texture.gain + texture.bias,
    };
    let places = (0..old.image.texels.len()).step_by(old.image.texels.len().div_ceil(1 << 16) | 1);
    let error: f32 = places.clone().map(|at| (value(old, at) - value(new, at)).abs().max_element()).sum();
    (error > 3.0 * TOLERANCE * places.len() as f32).then(|| "shows another image".to_owned())
}

impl fmt::Display for MaterialDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sentence = |(things, verb): (&Vec<String>, &str)| {
            let (last, others) = things.split_last()?;
            Some(format!("{}{}{last} {verb}", others.join(", "), if others.is_empty() { "" } else { " and " }))
        };
        let sentences = [(&self.lost, "lost"), (&self.gained, "gained")].into_iter().filter_map(sentence);
        write!(f, "`{}`: {}", Escaped(&self.name), sentences.chain(self.changed.clone()).collect::<Vec<_>>().join("; "))
    }
}

impl Scene {
    /// How the materials that it shows differ in `other`. They are paired by name, and those that are left over by their
    /// order, if both have as many.
    pub fn material_differences(&self, other: &Self) -> Result<Vec<MaterialDifference>, Error> {
        let shown = |scene: &Self| {
            scene.staged().map(|it| it.stage.sources.iter().map(|it| it.material).collect::<BTreeSet<_>>())
        };
        let (scenes, mut unpaired) = ([self, other], shown(other)?);
        let mut by_name: HashMap<&str, VecDeque<usize>> = HashMap::new();
        unpaired.iter().for_each(|&at| by_name.entry(&other.inner.materials[at].name).or_default().push_back(at));
        let partner =
            |own: usize| [Some(own), by_name.get_mut(&*self.inner.materials[own].name).and_then(VecDeque::pop_front)];
        let mut pairs: Vec<_> = shown(self)?.into_iter().map(partner).collect();
        pairs.iter().filter_map(|pair| pair[1]).for_each(|at| _ = unpaired.remove(&at));
        if pairs.iter().filter(|pair| pair[1].is_none()).count() == unpaired.len() {
            pairs.iter_mut().filter(|pair| pair[1].is_none()).for_each(|pair| pair[1] = unpaired.pop_first());
        }
        let difference = |pair: [Option<usize>; 2]| {
            let materials = [0, 1].map(|side| pair[side].map(|at| &*scenes[side].inner.materials[at]));
            let name = materials.iter().flatten().map(|it| it.name.clone()).find(|name| !name.is_empty());
            let mut found =
                MaterialDifference { name: name.unwrap_or(pair[0].or(pair[1])?.to_string()), ..Default::default() };
            match materials {
                [Some(first), Some(second)] => found.compare([first, second]),
                _ => found.note("material".to_owned(), pair.map(|it| it.is_some())),
            }
            (found.lost.len() + found.gained.len() + found.changed.len() > 0).then_some(found)
        };
        Ok(pairs.into_iter().chain(unpaired.into_iter().map(|at| [None, Some(at)])).filter_map(difference).collect())
    }
}
