//! How a picture is to look.

use crate::{Axis, Camera, Environment, Quality, Quantity, Shading, ToneMap};

/// The order in which surfaces are drawn and lit. Both give the same picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pipeline {
    /// Each surface is lit as it is drawn.
    #[default]
    Forward,
    /// Opaque surfaces go into a G-buffer, and each pixel is lit once.
    Deferred,
}

/// What shows where the model does not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// Nothing: alpha is 0.
    #[default]
    Transparent,
    /// The environment, unblurred.
    Environment,
    /// An sRGB colour, which is not tone mapped.
    Srgb([u8; 3]),
}

/// The camera, light and finish of a picture. Values are checked when it is drawn.
#[derive(Clone, Debug)]
#[must_use]
pub struct Settings {
    pub(crate) size: [u32; 2],
    pub(crate) camera: Camera,
    pub(crate) up: Axis,
    pub(crate) shading: Shading,
    pub(crate) quantity: Quantity,
    pub(crate) pipeline: Pipeline,
    pub(crate) quality: Quality,
    pub(crate) environment: Environment,
    pub(crate) environment_intensity: f32,
    pub(crate) environment_rotation: f32,
    pub(crate) sun: Option<[f32; 3]>,
    pub(crate) sun_intensity: Option<f32>,
    pub(crate) ambient: f32,
    pub(crate) shadows: bool,
    pub(crate) ground: bool,
    pub(crate) background: Background,
    pub(crate) tone_map: ToneMap,
    pub(crate) exposure: f32,
    pub(crate) samples: u32,
    pub(crate) path_trace: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: [1024; 2],
            camera: Camera::new(),
            up: Axis::Y,
            shading: Shading::Physical,
            quantity: Quantity::Light,
            pipeline: Pipeline::Forward,
            quality: Quality::Standard,
            environment: Environment::default(),
            environment_intensity: 1.0,
            environment_rotation: 0.0,
            sun: None,
            sun_intensity: None,
            ambient: 0.3,
            shadows: true,
            ground: false,
            background: Background::Transparent,
            tone_map: ToneMap::Neutral,
            exposure: 0.0,
            samples: 4,
            path_trace: 0,
        }
    }
}

macro_rules! setters {
    ($($(#[$doc:meta])+ $name:ident: $type:ty;)+) => {
        $($(#[$doc])+ pub fn $name(self, $name: $type) -> Self {
            Self { $name: $name.into(), ..self }
        })+
    };
}

impl Settings {
    /// A three-quarter view of the whole model in the studio, 1024 pixels square, on a transparent background.
    pub fn new() -> Self {
        Self::default()
    }

    /// The picture's size in pixels.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: [width, height], ..self }
    }

    setters! {
        /// Where the picture is taken from.
        camera: Camera;
        /// The model's up axis, which the camera, the environment and the ground follow. +Y by default.
        up: Axis;
        /// The shading model. Stylized shading is not exposed or tone mapped, and takes no light from the
        /// environment; it gets a sun over the camera's shoulder when there is no other light.
        shading: Shading;
        /// What is shown of each surface: its light, or one input of its material.
        quantity: Quantity;
        /// Forward or deferred.
        pipeline: Pipeline;
        /// The effort spent on shadows, occlusion and transparency.
        quality: Quality;
        /// The light from all around.
        environment: Environment;
        /// Multiplies the environment; 1 by default.
        environment_intensity: f32;
        /// Turns the environment about the up axis, in degrees, counter-clockwise seen from above.
        environment_rotation: f32;
        /// Adds a white directional light that lies in this direction.
        sun: [f32; 3];
        /// The sun's lux, 3 by default; under stylized shading a plain factor, 0.7 by default.
        sun_intensity: f32;
        /// The ambient term of stylized shading; 0.3 by default.
        ambient: f32;
        /// Whether lights cast shadows and the model occludes the environment; on by default.
        shadows: bool;
        /// Whether the model casts a shadow on an invisible floor. It needs shadows.
        ground: bool;
        /// What shows where the model does not.
        background: Background;
        /// The tone curve.
        tone_map: ToneMap;
        /// Brightens the picture by this many stops before the tone curve.
        exposure: f32;
        /// Samples a pixel, from 1 (no anti-aliasing) to 64; 4 by default. Above 1 they round up to a multiple of 4.
        samples: u32;
        /// Draws with the reference path tracer, on the CPU, with so many paths a pixel up to 65,536; 0, the default,
        /// is off. It needs physical shading, always has shadows, and takes no notice of quality or samples.
        path_trace: u32;
    }
}
