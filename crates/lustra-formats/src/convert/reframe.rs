//! Turning and scaling a glTF file that is otherwise only packed.

use std::collections::BTreeMap;

use glam::DVec3;
use lustra_scene::{Axis, Scene, Transform};
use serde_json::Value;

use super::glb::Glb;
use super::nodes::placement;

/// What [`Scene::make_upright`] does to `scene`, done to the file that it was read from.
pub(super) fn upright(mut glb: Glb, scene: &Scene, up: Axis, scale: f64) -> Glb {
    if (up, scale) == (Axis::Y, 1.0) {
        return glb;
    }
    // A root may be in several scenes, and can have only one parent.
    let mut parents = BTreeMap::new();
    let mut parent_of = |root: usize, glb: &mut Glb| {
        *parents.entry(root).or_insert_with(|| {
            let mut node = placement(Transform::Trs {
                translation: DVec3::ZERO,
                rotation: up.to_upright(),
                scale: DVec3::splat(scale),
            });
            node["children"] = [root].into();
            glb.push("nodes", node)
        })
    };
    for (index, sub_scene) in scene.scenes.iter().enumerate().filter(|(_, it)| !it.roots.is_empty()) {
        let roots: Value = sub_scene.roots.iter().map(|&root| parent_of(root, &mut glb)).collect();
        glb.json.pointer_mut(&format!("/scenes/{index}/nodes")).into_iter().for_each(|own| own.clone_from(&roots));
    }
    let mut multiply = |pointer: String, factor: f64| {
        let number = glb.json.pointer_mut(&pointer).and_then(|value| Some((value.as_f64()?, value)));
        number.into_iter().for_each(|(number, value)| *value = (number * factor).into());
    };
    for index in 0..scene.materials.len() {
        multiply(format!("/materials/{index}/extensions/KHR_materials_volume/attenuationDistance"), scale);
    }
    for index in 0..scene.cameras.len() {
        let lengths = [
            "perspective/znear",
            "perspective/zfar",
            "orthographic/znear",
            "orthographic/zfar",
            "orthographic/xmag",
            "orthographic/ymag",
        ];
        lengths.iter().for_each(|length| multiply(format!("/cameras/{index}/{length}"), scale));
    }
    let lights = glb.json.pointer_mut("/extensions/KHR_lights_punctual/lights").and_then(Value::as_array_mut);
    for (json, light) in lights
        .into_iter()
        .flatten()
        .zip(&scene.lights)
        .filter(|(json, _)| json["type"].is_string() && json["type"] != "directional")
    {
        json["intensity"] = (f64::from(light.intensity) * scale * scale).into();
        if light.range.is_finite() {
            json["range"] = (f64::from(light.range) * scale).into();
        }
    }
    glb
}
