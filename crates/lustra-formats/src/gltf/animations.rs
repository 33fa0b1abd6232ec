//! Animations, and the pointers of KHR_animation_pointer.

use std::sync::Arc;

use lustra_scene::{
    Animation, Code, Interpolation, LightPart, MaterialPart, NodePart, PlacementPart, Property, Scene, Target, Track,
};
use rustc_hash::FxHashMap;

use super::accessor::Accessor;
use super::document::Document;
use super::json::At;
use super::material_table::{Field, SECTIONS, SPECULAR_GLOSSINESS};
use super::materials::Placements;
use crate::error::Result;
use crate::text::quoted;

/// What a channel drives, and how many numbers each of its values must have.
type Driven = (Vec<Target>, usize);

/// An accessor's numbers if all are finite, and whether they never fall.
type Keys = Option<(Arc<[f32]>, bool)>;

pub(super) fn read(document: &Document, scene: &Scene, placements: &[Placements]) -> Result<Vec<Animation>> {
    let mut reader = AnimationReader { document, scene, placements, keys: FxHashMap::default() };
    let mut animations = Vec::new();
    for at in document.root.list("animations")? {
        let (samplers, mut tracks): (Vec<At>, _) = (at.list("samplers")?.collect(), Vec::new());
        for channel in at.list("channels")? {
            let sampler =
                &samplers[channel.require("sampler")?.index_below(samplers.len(), "samplers in this animation")?];
            if let Some(driven) = reader.target(&channel.require("target")?)? {
                tracks.extend(reader.tracks(sampler, driven)?);
            }
        }
        animations.push(Animation { name: at.name(), tracks });
    }
    Ok(animations)
}

struct AnimationReader<'a, 'd> {
    document: &'a Document<'d>,
    scene: &'a Scene,
    placements: &'a [Placements],
    /// By accessor, since many samplers share their times.
    keys: FxHashMap<usize, Keys>,
}

impl AnimationReader<'_, '_> {
    fn target(&self, target: &At) -> Result<Option<Driven>> {
        let path = target.require("path")?.text()?;
        let pointer =
            match (target.extension("KHR_animation_pointer"), self.document.optional_index(target, "node", "nodes")?) {
                (Some(extension), _) => extension.require("pointer")?.text()?.to_owned(),
                (None, Some(node)) => format!("/nodes/{node}/{}", path.to_ascii_lowercase()),
                // The specification has such a channel ignored.
                (None, None) => return Ok(None),
            };
        let driven = self.resolve(&pointer.split('/').skip(1).collect::<Vec<_>>());
        if driven.is_none() {
            let message = format!("{} cannot be animated; its channel is ignored", quoted(&pointer));
            self.document.session.report(Code::BadAnimation, target.place(), message);
        }
        Ok(driven.filter(|(targets, width)| !targets.is_empty() && *width > 0))
    }

    fn resolve(&self, pointer: &[&str]) -> Option<Driven> {
        let below = |index: &str, count: usize| index.parse().ok().filter(|&index: &usize| index < count);
        let morphs = |mesh: usize| {
            self.scene.meshes[mesh].primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
        };
        let (target, width) = match pointer {
            ["nodes", node, rest @ ..] => {
                let node = below(node, self.scene.nodes.len())?;
                let morphs = || self.scene.nodes[node].mesh.map_or(0, morphs);
                let (part, width) = match rest {
                    ["translation"] => (NodePart::Translation, 3),
                    ["rotation"] => (NodePart::Rotation, 4),
                    ["scale"] => (NodePart::Scale, 3),
                    ["weights"] => (NodePart::Weights, morphs()),
                    ["weights", index] => (NodePart::Weight(below(index, morphs())?), 1),
                    ["extensions", "KHR_node_visibility", "visible"] => (NodePart::Visible, 1),
                    ["extensions", "KHR_node_selectability" | "KHR_node_hoverability", _] => return Some((vec![], 1)),
                    _ => return None,
                };
                (Target::Node(node, part), width)
            }
            ["meshes", mesh, "weights"] => {
                below(mesh, self.scene.meshes.len()).map(|mesh| (Target::MeshWeights(mesh), morphs(mesh)))?
            }
            ["cameras", camera, "perspective", "yfov"] | ["cameras", camera, "orthographic", "ymag"] => {
                (Target::Camera(below(camera, self.scene.cameras.len())?), 1)
            }
            // The width follows the picture, and the clipping planes the scene.
            ["cameras", _, _, "aspectRatio" | "xmag" | "znear" | "zfar"] => return Some((vec![], 1)),
            ["extensions", "KHR_lights_punctual", "lights", light, rest @ ..] => {
                let (part, width) = match rest {
                    ["color"] => (LightPart::Color, 3),
                    ["intensity"] => (LightPart::Intensity, 1),
                    ["range"] => (LightPart::Range, 1),
                    ["spot", "innerConeAngle"] => (LightPart::InnerCone, 1),
                    ["spot", "outerConeAngle"] => (LightPart::OuterCone, 1),
                    _ => return None,
                };
                (Target::Light(below(light, self.scene.lights.len())?, part), width)
            }
            ["materials", material, rest @ ..] => {
                return self.resolve_in_material(below(material, self.placements.len())?, rest);
            }
            _ => return None,
        };
        Some((vec![target], width))
    }

    fn resolve_in_material(&self, material: usize, pointer: &[&str]) -> Option<Driven> {
        // The pointer extension does not cover specular-glossiness.
        let (field, rest) =
            SECTIONS.iter().filter(|section| section.name() != SPECULAR_GLOSSINESS).find_map(|section| {
                let (key, rest) = pointer.strip_prefix(section.path)?.split_first()?;
                Some((section.fields.iter().find(|field| field.0 == *key)?.1, rest))
            })?;
        let factor = |property, width| Some((vec![Target::Material(material, MaterialPart::Factor(property))], width));
        match (field, rest) {
            (Field::Rgba, []) => factor(Property::BaseColor, 4),
            (Field::Factor(property), []) => factor(property, if property.info().is_color { 3 } else { 1 }),
            (Field::Texture(_, Some((key, property))), [written]) if key == *written => factor(property, 1),
            (Field::Texture(slots, _), ["extensions", "KHR_texture_transform", part]) => {
                let (part, width) = match *part {
                    "offset" => (PlacementPart::Offset, 2),
                    "rotation" => (PlacementPart::Rotation, 1),
                    "scale" => (PlacementPart::Scale, 2),
                    _ => return None,
                };
                let placed = slots.iter().filter_map(|&slot| {
                    Some(MaterialPart::Placement(slot, part, *self.placements[material].get(&slot)?))
                });
                Some((placed.map(|part| Target::Material(material, part)).collect(), width))
            }
            _ => None,
        }
    }

    fn keys(&mut self, reference: &At, widths: &[usize]) -> Result<Keys> {
        let accessor = Accessor::open(self.document, reference, widths)?;
        if !self.keys.contains_key(&accessor.index) {
            let numbers = accessor.floats(self.document, 0)?;
            let (is_finite, rises) = (numbers.iter().all(|number| number.is_finite()), numbers.is_sorted());
            self.keys.insert(accessor.index, is_finite.then(|| (numbers.into(), rises)));
        }
        Ok(self.keys[&accessor.index].clone())
    }

    fn tracks(&mut self, sampler: &At, (targets, width): Driven) -> Result<Vec<Track>> {
        let interpolation = self.document.optional(sampler, "interpolation", "LINEAR, STEP or CUBICSPLINE", |json| {
            match json.text()?.to_ascii_uppercase().as_str() {
                "LINEAR" => Some(Interpolation::Linear),
                "STEP" => Some(Interpolation::Step),
                "CUBICSPLINE" => Some(Interpolation::Cubic),
                _ => None,
            }
        });
        let interpolation = interpolation.unwrap_or(Interpolation::Linear);
        let per_key = width * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        let why = match (
            self.keys(&sampler.require("input")?, &[1])?,
            self.keys(&sampler.require("output")?, &[1, 2, 3, 4])?,
        ) {
            (Some((times, true)), Some((values, _)))
                if !times.is_empty() && times.len().checked_mul(per_key) == Some(values.len()) =>
            {
                let track = |target| Track { target, interpolation, times: times.clone(), values: values.clone() };
                return Ok(targets.into_iter().map(track).collect());
            }
            (Some((_, true)), Some(_)) => "its values do not match its times and its target",
            (Some(_), Some(_)) => "its times are out of order",
            _ => "it holds numbers that are not finite",
        };
        self.document.session.report(Code::BadAnimation, sampler.place(), format!("a sampler is ignored: {why}"));
        Ok(Vec::new())
    }
}
