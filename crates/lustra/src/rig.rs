//! From lamps to what back ends draw: punctual lights, and panels in the environment.

use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Mat3, Vec2, Vec3};
use lustra_material::model::{luminance, on_circle};
use lustra_render::environment::Panel;
use lustra_scene::{Light, LightKind, PlacedLight};

use crate::framing::{Subject, orbit_axes};
use crate::lamp::{Kind, Lamp};
use crate::{Settings, Shading};

/// In degrees. An environment's texels cannot hold a smaller panel.
const LEAST_PANEL: f32 = 1.0;
/// The punctual lights that stand for one with a size: path traced, in real time, and there within the model's box, where
/// each takes six shadow maps.
const SPREADS: [u32; 3] = [128, 16, 8];

#[derive(Default)]
pub(crate) struct Rig {
    pub lights: Vec<PlacedLight>,
    /// In the environment's frame, each with its illuminance.
    pub panels: Vec<(Panel, Vec3)>,
}

impl Rig {
    /// That of the lamps of `settings`, under an environment that is turned by `rotation` degrees.
    pub fn new(settings: &Settings, subject: Subject, rotation: f32) -> Self {
        let mut rig = Self::default();
        settings.lights.iter().for_each(|lamp| rig.add(lamp, settings, subject, rotation));
        rig
    }

    fn add(&mut self, lamp: &Lamp, settings: &Settings, subject: Subject, rotation: f32) {
        let (upright, bounds, centre) = (subject.world_from_upright, subject.bounds, subject.center());
        let local = |point: [f64; 3]| (DVec3::from(point) - subject.stage.origin).as_vec3();
        let target = lamp.target.map_or(centre, local);
        let radius = if bounds.is_empty() { 1.0 } else { (0.5 * bounds.size().as_dvec3().length() as f32).max(1e-20) };
        let on_orbit = || orbit_axes(upright, lamp.orbit).z_axis * lamp.distance * radius;
        let offset = lamp.position.map_or_else(on_orbit, |position| local(position) - target);
        // A lamp in the very middle of the model faces down.
        let offset = if offset == Vec3::ZERO { upright.y_axis * 1e-3 * radius } else { offset };
        let turn = Mat3::from_axis_angle(upright.y_axis, settings.light_rotation.to_radians());
        let (target, offset) = (centre + turn * (target - centre), turn * offset);
        let (position, distance) = (target + offset, offset.as_dvec3().length() as f32);
        let Vec3 { x, y, z } = upright.transpose() * offset / distance;
        let orbit = [libm::atan2f(x, z), libm::asinf(y.clamp(-1.0, 1.0))].map(f32::to_degrees);

        let color = Vec3::from(lamp.color) * lamp.temperature.map_or(Vec3::ONE, black_body);
        let size = if lamp.kind == Kind::Area { Vec2::from(lamp.size) } else { Vec2::splat(lamp.size[0]) };
        let half_size = |size: Vec2| size.map(|degrees| libm::tanf(0.5 * degrees.to_radians()));
        let is_within = lamp.kind != Kind::Sun && position.clamp(bounds.min, bounds.max.max(bounds.min)) == position;
        let is_far = lamp.kind == Kind::Sun || (lamp.kind == Kind::Area && !is_within);
        if is_far && size.max_element() >= LEAST_PANEL && settings.shading == Shading::Physical {
            // Rounded, so that all the frames of a turntable get the same environment.
            let orbit = [orbit[0] - rotation, orbit[1]].map(|degrees| (degrees * 8.0).round() / 8.0);
            let panel =
                Panel::new([orbit[0].rem_euclid(360.0), orbit[1]], half_size(size.max(Vec2::splat(LEAST_PANEL))));
            self.panels.push((if lamp.kind == Kind::Sun { panel.round() } else { panel }, color * lamp.lux));
            return;
        }

        let outer = 0.5 * lamp.cone.to_radians();
        let (kind, intensity) = match lamp.kind {
            Kind::Sun => (LightKind::Directional, lamp.lux),
            Kind::Point => (LightKind::Point, lamp.lux * distance * distance),
            Kind::Spot => (LightKind::Spot { inner: 0.7 * outer, outer }, lamp.lux * distance * distance),
            Kind::Area => (LightKind::Spot { inner: 0.6, outer: FRAC_PI_2 }, lamp.lux * distance * distance),
        };
        let spread = SPREADS[if settings.traces_paths() { 0 } else { 1 + usize::from(is_within) }];
        let count = if lamp.kind == Kind::Sun || size == Vec2::ZERO { 1 } else { spread };
        let axes = orbit_axes(upright, orbit);
        self.lights.extend((0..count).map(|index| {
            let square = Vec2::new((index as f32 + 0.5) / count as f32, (0.5 + 0.618_034 * index as f32).fract());
            let place =
                if lamp.kind == Kind::Area { 2.0 * square - 1.0 } else { on_circle(square.y) * square.x.sqrt() };
            let shift = if count == 1 { Vec2::ZERO } else { place * half_size(size) };
            // Each part gives the target its share, though it is farther off and at a slant.
            let share = libm::powf(1.0 + shift.length_squared(), 1.5) / count as f32;
            let stylized_intensity = lamp.lux / std::f32::consts::PI / count as f32;
            let light =
                Light { color, intensity: (intensity * share).min(f32::MAX), stylized_intensity, ..Light::new(kind) };
            PlacedLight { light, position: position + axes * (shift * distance).extend(0.0), direction: -axes.z_axis }
        }));
    }
}

/// Its linear sRGB colour at a luminance of 1: Krystek 1985, "An Algorithm to Calculate Correlated Colour Temperature".
fn black_body(kelvin: f32) -> Vec3 {
    let at = |[a, b, c]: [f64; 3]| a + f64::from(kelvin) * (b + f64::from(kelvin) * c);
    let u =
        (at([0.860_117_757, 1.541_182_54e-4, 1.286_412_12e-7]) / at([1.0, 8.424_202_35e-4, 7.081_451_63e-7])) as f32;
    let v =
        (at([0.317_398_726, 4.228_062_45e-5, 4.204_816_91e-8]) / at([1.0, -2.897_418_16e-5, 1.614_560_53e-7])) as f32;
    let xyz = Vec3::new(3.0 * u, 2.0 * v, 4.0 - u - 10.0 * v);
    let rows = [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]];
    let color = Vec3::from(rows.map(|row| xyz.dot(row.into()))).max(Vec3::ZERO);
    color / luminance(color.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_black_body_at_2856_kelvin_is_illuminant_a() {
        // CIE's XYZ of 1.0985, 1 and 0.3558, in linear sRGB.
        assert!(super::black_body(2856.0).abs_diff_eq(glam::Vec3::new(1.845, 0.826, 0.233), 0.01));
    }
}
