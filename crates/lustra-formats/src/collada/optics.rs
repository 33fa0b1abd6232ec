//! COLLADA's cameras and lights, which both face their node's −Z.

use std::f32::consts::PI;

use glam::DVec3;
use lustra_scene::{Code, Lens, LightKind};

use super::document::{Document, name_of, number};
use crate::assembly::{Assembly, lights};
use crate::xml::{self, Element};

pub(super) fn add_camera(camera: &Element, node: usize, assembly: &mut Assembly) {
    let Some(optics) = camera.child("optics/technique_common").and_then(|it| it.children.first()) else { return };
    let aspect = number(optics, "aspect_ratio").unwrap_or(1.0);
    let lens = if optics.name == "orthographic" {
        Lens::Orthographic {
            half_height: number(optics, "ymag").or(number(optics, "xmag").map(|x| x / aspect)).unwrap_or(0.0) as f32,
        }
    } else {
        let from_width =
            number(optics, "xfov").map(|degrees| 2.0 * ((0.5 * degrees.to_radians()).tan() / aspect).atan());
        Lens::Perspective { fov_y: number(optics, "yfov").map(f64::to_radians).or(from_width).unwrap_or(0.0) as f32 }
    };
    assembly.add_camera(node, name_of(camera), lens, number(optics, "znear").unwrap_or(0.0));
}

pub(super) fn add_light(light: &Element, node: usize, assembly: &mut Assembly, document: &Document) {
    let Some(common) = light.child("technique_common").and_then(|it| it.children.first()) else { return };
    let color = common
        .child("color")
        .map(|it| xml::numbers(&it.text))
        .filter(|it| it.len() > 2)
        .map_or(DVec3::ONE, |it| DVec3::from_slice(&it));
    let kind = match common.name.as_str() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => {
            let half = 0.5 * number(common, "falloff_angle").unwrap_or(180.0);
            lights::spot(0.8 * half, half)
        }
        _ => return document.warn(Code::UnusedProperty, "an ambient light gives way to --env"),
    };
    let [constant, quadratic] = [("constant_attenuation", 1.0), ("quadratic_attenuation", 0.0)]
        .map(|(name, default)| number(common, name).unwrap_or(default));
    // A colour of 1 shows a white surface as white, which takes π lux.
    let (factor, dims) = match kind {
        LightKind::Directional => (if document.is_from_blender() { 1.0 } else { PI }, false),
        _ if document.is_from_blender() => (0.25 / PI, true),
        _ if constant > 0.0 || quadratic <= 0.0 => (PI / (constant as f32).max(1.0), false),
        _ => (PI / quadratic as f32, true),
    };
    assembly.add_light(node, name_of(light), kind, color.as_vec3() * factor, dims);
}
