//! The built-in environments beside the studio. They are laid out for the default camera, at an azimuth of 35°.

use glam::{Vec2, Vec3};
use lustra_material::builtin::smoothstep;
use lustra_scene::HdrImage;

use super::{Panel, painted};

/// A panel at an azimuth from the camera's.
fn panel(azimuth: f32, elevation: f32, half_width: f32, half_height: f32) -> Panel {
    Panel::new([35.0 + azimuth, elevation], Vec2::new(half_width, half_height))
}

fn glow(boxes: &[(Panel, f32)], direction: Vec3) -> f32 {
    boxes.iter().map(|(it, radiance)| radiance * it.glow(direction)).sum()
}

/// A white table and tent, in which a matte surface that faces the camera shows its base colour. A surface at the outline
/// mirrors what lies beside and above the backdrop, so dark cards stand there.
pub fn packshot() -> HdrImage {
    let boxes = [
        (panel(-42.0, 30.0, 0.34, 0.46), 3.2),
        (panel(52.0, 14.0, 0.16, 0.55), 1.9),
        (panel(0.0, 74.0, 0.5, 0.2), 1.2),
    ];
    let cards = [
        (panel(-118.0, 4.0, 0.42, 1.1).blurred(0.12), 0.04),
        (panel(118.0, 4.0, 0.42, 1.1).blurred(0.12), 0.04),
        (panel(180.0, 36.0, 1.1, 0.42).blurred(0.25), 0.16),
        (panel(10.0, 14.0, 0.1, 0.5).blurred(0.03), 0.05),
    ];
    painted(|direction| {
        let tent = 0.95 - 0.4 * smoothstep(-0.12, 0.02, direction.y) + 0.25 * smoothstep(0.1, 0.9, direction.y);
        let shaded = cards.iter().fold(tent, |behind, (card, own)| behind + (own - behind) * card.cover(direction).0);
        Vec3::splat(shaded + glow(&boxes, direction))
    })
}

/// A black room, with a soft key light and strips behind the model that draw its outline.
pub fn rim() -> HdrImage {
    let boxes = [
        (panel(-40.0, 36.0, 0.42, 0.34), 4.6),
        (panel(55.0, 10.0, 0.3, 0.45), 0.8),
        (panel(-128.0, 14.0, 0.13, 0.75), 13.0),
        (panel(132.0, 14.0, 0.13, 0.75), 13.0),
        (panel(180.0, 58.0, 0.6, 0.13), 5.0),
    ];
    painted(|direction| Vec3::splat(0.015 + 0.06 * smoothstep(-0.05, 0.8, direction.y) + glow(&boxes, direction)))
}

/// A clear sky with no sun in it, over pale paving that a sun lights.
pub fn sky() -> HdrImage {
    const ZENITH: Vec3 = Vec3::new(0.15, 0.28, 0.6);
    const HAZE: Vec3 = Vec3::new(0.62, 0.7, 0.8);
    const PAVING: Vec3 = Vec3::new(0.44, 0.41, 0.36);
    painted(|Vec3 { y: height, .. }| {
        let above = ZENITH.lerp(HAZE, (1.0 - height.max(0.0)).powi(5));
        HAZE.lerp(PAVING, 0.35 + 0.65 * smoothstep(0.0, 0.25, -height)).lerp(above, smoothstep(-0.02, 0.02, height))
    })
}
