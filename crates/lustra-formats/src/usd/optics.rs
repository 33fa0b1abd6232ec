//! USD's cameras and lights, which both face their prim's −Z.

use std::f64::consts::PI;

use glam::DVec3;
use lustra_scene::{Code, Lens, LightKind};
use openusd::usd::Prim;

use super::Reader;
use super::values::name_of;
use crate::assembly::lights;
use crate::error::Result;

impl Reader<'_> {
    pub(super) fn add_camera(&mut self, prim: &Prim, node: usize) -> Result<()> {
        // Apertures and focal lengths are in tenths of a unit.
        let (clock, half_height) = (self.clock, 0.5 * self.clock.number(prim, "verticalAperture", 15.2908)?);
        let lens = match clock.word(prim, "projection")?.as_str() {
            "orthographic" => Lens::Orthographic { half_height: 0.1 * half_height as f32 },
            _ => Lens::Perspective {
                fov_y: 2.0 * (half_height / clock.number(prim, "focalLength", 50.0)?).atan() as f32,
            },
        };
        self.assembly.add_camera(node, name_of(prim), lens, clock.number(prim, "clippingRange", 1.0)?);
        Ok(())
    }

    /// UsdLux gives the luminance of a light's surface, so its intensity is that times its area as it is seen.
    pub(super) fn add_light(&mut self, prim: &Prim, kind: &str, node: usize) -> Result<()> {
        let clock = self.clock;
        // Files from before 2021 have no `inputs:`.
        let numbers = |name: &str| {
            clock
                .numbers(prim, &format!("inputs:{name}"))
                .and_then(|own| if own.is_empty() { clock.numbers(prim, name) } else { Ok(own) })
        };
        let number = |name: &str, default: f64| numbers(name).map(|own| own.first().copied().unwrap_or(default));
        let (radius, is_normalized) = (number("radius", 0.5)?, number("normalize", 0.0)? != 0.0);
        let stretch = self.assembly.scene.nodes[node].transform.parts().2.abs();
        let cone = number("shaping:cone:angle", 180.0)?;
        let spot = lights::spot(cone.min(90.0) * (1.0 - number("shaping:cone:softness", 0.0)?), cone);
        let (shape, area, when_normalized) = match kind.trim_end_matches("_1") {
            "DistantLight" => {
                (LightKind::Directional, PI * (0.5 * number("angle", 0.53)?.to_radians()).sin().powi(2), 1.0)
            }
            "SphereLight" => {
                (if cone < 90.0 { spot } else { LightKind::Point }, PI * (radius * stretch.x).powi(2), 0.25)
            }
            "CylinderLight" => {
                (LightKind::Point, 2.0 * radius * number("length", 1.0)? * stretch.x * stretch.y, 1.0 / PI)
            }
            "DiskLight" => (lights::spot(0.0, cone), PI * radius * radius * stretch.x * stretch.y, 1.0),
            "RectLight" => {
                (lights::spot(0.0, cone), number("width", 1.0)? * number("height", 1.0)? * stretch.x * stretch.y, 1.0)
            }
            other => {
                match other {
                    "DomeLight" => self.report(Code::Interpreted, prim, "a dome light gives way to --env"),
                    _ => self.report(
                        Code::UnsupportedProperty,
                        prim,
                        format!("a {} does not shine", crate::text::shortened(kind)),
                    ),
                }
                return Ok(());
            }
        };
        if !matches!(kind, "DistantLight" | "SphereLight") {
            self.report(Code::Interpreted, prim, "a light with an area is drawn as one at its middle");
        }
        if number("enableColorTemperature", 0.0)? != 0.0 {
            self.report(Code::UnsupportedProperty, prim, "a light's colour temperature is ignored");
        }
        let luminance = number("intensity", if shape == LightKind::Directional { 50_000.0 } else { 1.0 })?
            * number("exposure", 0.0)?.exp2();
        let color = Some(numbers("color")?)
            .filter(|color| color.len() == 3)
            .map_or(DVec3::ONE, |color| DVec3::from_slice(&color));
        let power = color * luminance * if is_normalized || area == 0.0 { when_normalized } else { area };
        self.assembly.add_light(node, name_of(prim), shape, power.as_vec3(), true);
        Ok(())
    }
}
