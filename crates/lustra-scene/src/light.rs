//! Punctual lights, as in KHR_lights_punctual.

use glam::Vec3;

/// A light at its node's origin, shining along local −Z.
#[derive(Clone, Debug, PartialEq)]
pub struct Light {
    /// The name in the file, or empty.
    pub name: String,
    /// The shape of the light.
    pub kind: LightKind,
    /// Linear colour.
    pub color: Vec3,
    /// Lux for a directional light, else candela.
    pub intensity: f32,
    /// The distance at which the light ends; infinite if it has none.
    pub range: f32,
    /// The plain factor that stylized shading takes in place of `intensity`; 1 for a file's lights.
    pub stylized_intensity: f32,
}

/// The shape of a light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Infinitely far away.
    Directional,
    /// Shines in all directions.
    Point,
    /// Shines in a cone.
    Spot {
        /// The angle from the axis, in radians, at which it starts to fade.
        inner: f32,
        /// The angle from the axis, in radians, at which it ends.
        outer: f32,
    },
}

impl Light {
    /// A white light of intensity 1 and unlimited range.
    pub fn new(kind: LightKind) -> Self {
        Self {
            name: String::new(),
            kind,
            color: Vec3::ONE,
            intensity: 1.0,
            range: f32::INFINITY,
            stylized_intensity: 1.0,
        }
    }
}
