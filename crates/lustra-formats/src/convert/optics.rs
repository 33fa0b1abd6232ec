//! Cameras and lights as glTF's.

use lustra_scene::{Camera, Lens, Light, LightKind, Scene};
use serde_json::{Value, json};

use super::glb::{Glb, number, numbers};

pub(super) const LIGHTS: &str = "KHR_lights_punctual";

pub(super) fn write(scene: &Scene, glb: &mut Glb) {
    for it in &scene.cameras {
        glb.push("cameras", camera(it));
    }
    if !scene.lights.is_empty() {
        glb.share("extensionsUsed", LIGHTS.into());
        glb.json["extensions"][LIGHTS]["lights"] = scene.lights.iter().map(light).collect();
    }
}

fn camera(Camera { name, lens, near }: &Camera) -> Value {
    match *lens {
        Lens::Perspective { fov_y } => {
            json!({"name": name, "type": "perspective", "perspective": {"yfov": number(fov_y), "znear": number(near.max(1e-6))}})
        }
        Lens::Orthographic { half_height } => {
            let (half, far) = (number(half_height), number((1e4 * half_height).max(2.0 * near).min(f32::MAX)));
            json!({"name": name, "type": "orthographic", "orthographic": {"xmag": half, "ymag": half, "znear": number(*near), "zfar": far}})
        }
    }
}

fn light(light: &Light) -> Value {
    let peak = light.color.max_element().max(1.0);
    let (color, intensity) =
        (numbers(&(light.color / peak).to_array()), number((light.intensity * peak).min(f32::MAX)));
    let mut json = json!({"name": light.name, "color": color, "intensity": intensity});
    json["type"] = match light.kind {
        LightKind::Directional => "directional",
        LightKind::Point => "point",
        LightKind::Spot { inner, outer } => {
            let outer = outer.clamp(1e-3, std::f32::consts::FRAC_PI_2 - 1e-5);
            json["spot"] = json!({"innerConeAngle": number(inner.min(0.999 * outer)), "outerConeAngle": number(outer)});
            "spot"
        }
    }
    .into();
    if light.range.is_finite() {
        json["range"] = number(light.range);
    }
    json
}
