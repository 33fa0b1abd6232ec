//! Lights made in code.

use std::f32::consts::FRAC_PI_2;

use lustra_scene::LightKind;

use crate::Error;
use crate::error::{all_amounts, require};

/// A light, as in KHR_lights_punctual. It stands at its [`Node`](crate::Node) and shines along that node's −Z.
/// Its values are checked when it is added to a scene.
#[derive(Clone, Debug)]
#[must_use]
pub struct Light(lustra_scene::Light);

impl Light {
    fn new(kind: LightKind, intensity: f32) -> Self {
        Self(lustra_scene::Light { intensity, ..lustra_scene::Light::new(kind) })
    }

    /// White light from infinitely far away. Head-on, a white matte surface returns `lux`/π.
    pub fn directional(lux: f32) -> Self {
        Self::new(LightKind::Directional, lux)
    }

    /// White light in all directions.
    pub fn point(candela: f32) -> Self {
        Self::new(LightKind::Point, candela)
    }

    /// A cone of white light that fades from `inner` to `outer` radians off its axis.
    pub fn spot(candela: f32, inner: f32, outer: f32) -> Self {
        Self::new(LightKind::Spot { inner, outer }, candela)
    }

    /// Its colour.
    pub fn color(mut self, color: [f32; 3]) -> Self {
        self.0.color = color.into();
        self
    }

    /// The distance at which it has faded to nothing. Only lights with a range are culled, so give one to each of many.
    pub fn range(mut self, range: f32) -> Self {
        self.0.range = range;
        self
    }

    /// The plain factor that stylized shading takes in place of its intensity; 1 by default.
    pub fn stylized_intensity(mut self, factor: f32) -> Self {
        self.0.stylized_intensity = factor;
        self
    }

    pub(crate) fn checked(self) -> Result<lustra_scene::Light, Error> {
        let light = self.0;
        let amounts = all_amounts(&light.color.to_array()) && all_amounts(&[light.intensity, light.stylized_intensity]);
        require(amounts, "a light's colour and intensity must be finite and not negative")?;
        require(light.range > 0.0, "a light's range must be above 0")?;
        if let LightKind::Spot { inner, outer } = light.kind {
            require(
                0.0 <= inner && inner <= outer && outer <= FRAC_PI_2,
                "a spot's angles must keep 0 ≤ inner ≤ outer ≤ π/2",
            )?;
        }
        Ok(light)
    }
}
