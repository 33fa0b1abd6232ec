//! The lights of a frame, as every back end takes them.

use lustra_scene::{LightKind, PlacedLight};

use lustra_material::Shading;

use crate::{Frame, MAX_LIGHT};

/// Stylized lights end here unless they have a range.
const STYLIZED_RANGE: f32 = 1000.0;

/// The scale and offset that take the cosine from a light's axis to 0 at the outer angle and 1 at the inner.
pub fn cone(kind: LightKind) -> (f32, f32) {
    let LightKind::Spot { inner, outer } = kind else { return (0.0, 1.0) };
    let scale = 1.0 / (libm::cosf(inner) - libm::cosf(outer)).max(0.001);
    (scale, -libm::cosf(outer) * scale)
}

/// The frame's lights that shine at all, the brightest on the scene first, with their ranges as `shading` takes them.
pub fn ranked(frame: &Frame) -> Vec<PlacedLight> {
    let bounds = frame.stage.bounds;
    let mut lights = frame.lights.clone();
    if frame.shading == Shading::Stylized {
        for PlacedLight { light, .. } in &mut lights {
            light.range = if light.range.is_finite() { light.range.max(1.0) } else { STYLIZED_RANGE };
            light.intensity = light.stylized_intensity;
        }
    }
    for PlacedLight { light, .. } in &mut lights {
        // A lamp's light falls with the square of a distance that may itself be vast.
        let most = if light.kind == LightKind::Directional { MAX_LIGHT } else { MAX_LIGHT * MAX_LIGHT };
        light.intensity = light.intensity.min(most / frame.exposure / light.color.max_element());
    }
    let strength = |placed: &PlacedLight| {
        let distance = placed.position.distance(bounds.center()) + bounds.size().length();
        let power = placed.light.intensity * placed.light.color.max_element();
        if placed.light.kind == LightKind::Directional { (true, power) } else { (false, power / (distance * distance)) }
    };
    lights.retain(|placed| placed.light.intensity * placed.light.color.max_element() > 0.0);
    lights.sort_by(|a, b| {
        let (a, b) = (strength(a), strength(b));
        b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
    });
    lights
}
