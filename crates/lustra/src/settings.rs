//! How a picture is to look.

use std::fmt;
use std::str::FromStr;

use glam::Vec3;
use lustra_render::trace::MAX_PATH_SAMPLES;
use lustra_render::{MAX_SAMPLES, MAX_STROKE_PIXELS};
use serde::{Deserialize, Serialize};

use crate::Named;
use crate::error::{all_amounts, require};
use crate::named::{by_name, hex_color, optional_by_name};
use crate::{Axis, Camera, Environment, Error, Lamp, Pipeline, Quality, Quantity, Scene, Shading, ToneMap};

const MAX_STOPS: f32 = 64.0;
const MAX_LAMPS: usize = 64;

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

impl FromStr for Background {
    type Err = Error;

    /// Reads `transparent`, `env`, `#rrggbb` or `#rgb`. A shell takes `#` for a comment, so it may be left out.
    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "transparent" => Ok(Self::Transparent),
            "env" => Ok(Self::Environment),
            _ => hex_color(&format!("#{}", text.trim_start_matches('#')))
                .map(Self::Srgb)
                .ok_or_else(|| Error::invalid("expected transparent, env or #rrggbb")),
        }
    }
}

impl fmt::Display for Background {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Transparent => f.write_str("transparent"),
            Self::Environment => f.write_str("env"),
            Self::Srgb([red, green, blue]) => write!(f, "#{red:02x}{green:02x}{blue:02x}"),
        }
    }
}

crate::named::serde_as_text!(Background);

/// A row is the name of the field, the setter and the key; the getter's name; the type and default; and what the setter takes.
macro_rules! settings {
    ($($(#[doc = $doc:literal])+ $(#[serde($($serde:tt)+)])? $name:ident $getter:ident: $type:ty = $default:expr $(, $given:ty)?;)+) => {
        /// The camera, light and display transform of a picture. Values are checked when it is drawn.
        ///
        /// Each setting has a method that sets it, one that starts with `get_`, and a key of the same name in JSON and TOML.
        ///
        /// ```
        /// use lustra::Settings;
        ///
        /// let settings = Settings::from_toml("exposure = 1.5\nground = true")?;
        /// assert_eq!(settings, Settings::new().exposure(1.5).ground(true));
        /// assert_eq!(settings.get_size(), [1024, 1024]);
        /// # Ok::<(), lustra::Error>(())
        /// ```
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[must_use]
        pub struct Settings {
            $($(#[serde($($serde)+)])? pub(crate) $name: $type,)+
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        impl Settings {
            $(settings!(@setter $(#[doc = $doc])+ $name $($given)?);

            #[doc = concat!("What [`", stringify!($name), "`](Self::", stringify!($name), ") has set.")]
            pub fn $getter(&self) -> $type {
                Clone::clone(&self.$name)
            })+
        }
    };
    (@setter $(#[$doc:meta])+ $name:ident $given:ty) => {
        $(#[$doc])+ pub fn $name(self, $name: $given) -> Self {
            Self { $name: $name.into(), ..self }
        }
    };
    (@setter $(#[$doc:meta])+ $name:ident) => {
        $(#[$doc])+ pub fn $name(self, width: u32, height: u32) -> Self {
            Self { $name: [width, height], ..self }
        }
    };
}

settings! {
    /// The picture's size in pixels.
    size get_size: [u32; 2] = [1024; 2];
    /// The model's up axis, which the camera, the environment and the ground follow. By default it is the
    /// [scene's own](crate::Scene::up).
    #[serde(with = "optional_by_name")]
    up get_up: Option<Axis> = None, Axis;
    /// The shading model. Stylized shading is not exposed or tone mapped, and takes no light from the
    /// environment; it gets a sun over the camera's shoulder when there is no other light.
    #[serde(with = "by_name")]
    shading get_shading: Shading = Shading::default(), Shading;
    /// What is shown of each surface: its light, or one input of its material.
    #[serde(with = "by_name")]
    quantity get_quantity: Quantity = Quantity::default(), Quantity;
    /// How a GPU finds and lights surfaces.
    #[serde(with = "by_name")]
    pipeline get_pipeline: Pipeline = Pipeline::default(), Pipeline;
    /// The effort spent on shadows, occlusion and transparency.
    #[serde(with = "by_name")]
    quality get_quality: Quality = Quality::default(), Quality;
    /// The light from all around.
    environment get_environment: Environment = Environment::default(), Environment;
    /// Multiplies the environment; 1 by default.
    environment_intensity get_environment_intensity: f32 = 1.0, f32;
    /// Turns the environment about the up axis, in degrees, counter-clockwise seen from above.
    environment_rotation get_environment_rotation: f32 = 0.0, f32;
    /// Whether the environment turns with the camera's azimuth, so that every side is lit as the default view is.
    environment_follows_camera get_environment_follows_camera: bool = false, bool;
    /// The lights that are added. [`light`](Self::light) adds one more.
    lights get_lights: Vec<Lamp> = Vec::new(), Vec<Lamp>;
    /// Turns those about the up axis through the middle of the model, in degrees, as a turntable does.
    light_rotation get_light_rotation: f32 = 0.0, f32;
    /// Whether the model's own lights shine; on by default.
    file_lights get_file_lights: bool = true, bool;
    /// Adds a white directional light that lies in this direction.
    sun get_sun: Option<[f32; 3]> = None, [f32; 3];
    /// The sun's lux, 3 by default; under stylized shading a plain factor, 0.7 by default.
    sun_intensity get_sun_intensity: Option<f32> = None, f32;
    /// The ambient term of stylized shading; 0.3 by default.
    ambient get_ambient: f32 = 0.3, f32;
    /// Whether lights cast shadows and the model occludes the environment; on by default.
    shadows get_shadows: bool = true, bool;
    /// Whether mirrors and solid glass show the model, emissive surfaces light it, and light bounces; on by default. It needs
    /// shadows, physical shading, and a quality above `Interactive`.
    indirect get_indirect: bool = true, bool;
    /// Whether the model casts a shadow on an invisible floor. It needs shadows.
    ground get_ground: bool = false, bool;
    /// Where the floor lies along the up axis, in the file's own coordinates. By default the model stands on it.
    ground_height get_ground_height: Option<f64> = None, f64;
    /// How much of the model the floor mirrors, from 0, the default, to 1. It doubles the time.
    ground_reflection get_ground_reflection: f32 = 0.0, f32;
    /// How dark the floor's shadow is, from 0 to 1, the default.
    shadow_strength get_shadow_strength: f32 = 1.0, f32;
    /// From 0, the default, for the shadow that the light casts, to 1 for that of an overcast sky.
    shadow_softness get_shadow_softness: f32 = 0.0, f32;
    /// Whether one matte grey takes the place of every material. Normal maps and cut-outs stay.
    clay get_clay: bool = false, bool;
    /// What shows where the model does not. Glass shows a colour too, but is not lit by it.
    background get_background: Background = Background::default(), Background;
    /// The tone curve.
    #[serde(with = "by_name")]
    tone_map get_tone_map: ToneMap = ToneMap::default(), ToneMap;
    /// Brightens the picture by this many stops before the tone curve.
    exposure get_exposure: f32 = 0.0, f32;
    /// Samples a pixel, from 1 (no anti-aliasing) to 64; 4 by default. Above 1 they round up to a multiple of 4.
    samples get_samples: u32 = 4, u32;
    /// Draws with the path tracer, with so many paths a pixel up to 65,536; 0, the default,
    /// is off. It needs physical shading, always has shadows, and takes no notice of quality or samples.
    path_trace get_path_trace: u32 = 0, u32;
    /// Whether a path-traced picture is denoised.
    denoise get_denoise: bool = false, bool;
    /// The most exposed radiance that a path adds by a further bounce after a matte one. It removes specks, and darkens
    /// caustics. 0 is none, which is the default unless the picture is denoised; that has 32.
    clamp get_clamp: Option<f32> = None, f32;
    /// Stops tracing paths once the noise is at most this: the root mean square error of the covered pixels before denoising,
    /// where 1 is a display's white. It is looked at with 16 samples, and each time that they have doubled.
    noise_level get_noise_level: Option<f32> = None, f32;
    /// Stops tracing paths after about so many seconds. Loading and denoising do not count.
    time_limit get_time_limit: Option<f32> = None, f32;
    /// The diameter of the lens in the model's units, which gives a path-traced picture depth of field; 0 is a pinhole.
    aperture get_aperture: f32 = 0.0, f32;
    /// The depth that is sharp, along the view axis. By default it is that of the camera's target or, without one, of what
    /// shows in the middle of the picture.
    focus_distance get_focus_distance: Option<f32> = None, f32;
    /// The pixels across every point and line, up to 128. By default lines have one, and points close the surface
    /// that they lie on.
    point_size get_point_size: Option<f32> = None, f32;
    /// Decides random views, random light and the path tracer's noise.
    seed get_seed: u32 = 0, u32;
    /// Whether [`Channels`](crate::Channels) pass through a surface that transmits half the light or more, unbent, or whose
    /// alpha is below a half.
    see_through_glass get_see_through_glass: bool = false, bool;
    /// The parts or materials that [`Aov::Coverage`](crate::Aov::Coverage) is of, in place of the whole model. `*` stands
    /// for any text.
    coverage_of get_coverage_of: Option<String> = None, String;
    /// Where the picture is taken from.
    camera get_camera: Camera = Camera::new(), Camera;
}

impl Settings {
    /// A three-quarter view of the whole model in the studio, 1024 pixels square, on a transparent background.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a light.
    pub fn light(mut self, lamp: Lamp) -> Self {
        self.lights.push(lamp);
        self
    }

    pub(crate) fn up_of(&self, scene: &Scene) -> Axis {
        self.up.unwrap_or(scene.up())
    }

    pub(crate) fn traces_paths(&self) -> bool {
        self.path_trace > 0 && self.quantity == Quantity::Light
    }

    pub(crate) fn wants_indirect_light(&self) -> bool {
        let is_lit = self.quantity == Quantity::Light && self.shading == Shading::Physical;
        self.indirect && self.shadows && is_lit && self.quality != Quality::Interactive
    }

    pub(crate) fn sun_strength(&self) -> [f32; 2] {
        const LUX: f32 = 3.0;
        const STYLIZED: f32 = 0.7;
        [LUX, STYLIZED].map(|default| self.sun_intensity.unwrap_or(default))
    }

    /// Fails if a value is out of range, as drawing would.
    pub fn check(&self) -> Result<(), Error> {
        require(!self.size.contains(&0), "a picture must be at least 1 pixel each way")?;
        self.camera.check()?;
        require(
            (1..=MAX_SAMPLES).contains(&self.samples),
            format!("the samples a pixel must be from 1 to {MAX_SAMPLES}"),
        )?;
        require(self.path_trace <= MAX_PATH_SAMPLES, format!("the paths a pixel must be at most {MAX_PATH_SAMPLES}"))?;
        require(self.path_trace == 0 || self.shading == Shading::Physical, "the path tracer needs physical shading")?;
        require(
            self.point_size.is_none_or(|pixels| pixels > 0.0 && pixels <= MAX_STROKE_PIXELS),
            format!("the point size must be above 0 and at most {MAX_STROKE_PIXELS} pixels"),
        )?;
        require(
            all_amounts(&[self.aperture, self.clamp.unwrap_or(0.0)]),
            "the aperture and the clamp must be finite and not negative",
        )?;
        require(
            [self.noise_level, self.time_limit, self.focus_distance]
                .into_iter()
                .flatten()
                .all(|it| it.is_normal() && it > 0.0),
            "the noise level, the time limit and the focus distance must be finite and above 0",
        )?;
        let intensities = [self.environment_intensity, self.ambient, self.sun_intensity.unwrap_or(0.0)];
        require(
            all_amounts(&intensities),
            "the intensities of the environment, the sun and the ambient term must be finite and not negative",
        )?;
        require(
            self.environment_rotation.is_finite() && self.light_rotation.is_finite(),
            "the rotations of the environment and the lights must be finite",
        )?;
        require(self.lights.len() <= MAX_LAMPS, format!("at most {MAX_LAMPS} lights can be added"))?;
        self.lights.iter().try_for_each(Lamp::check)?;
        require(
            [self.ground_reflection, self.shadow_strength, self.shadow_softness]
                .iter()
                .all(|it| (0.0..=1.0).contains(it)),
            "the floor's reflection and its shadow's strength and softness must be from 0 to 1",
        )?;
        require(self.ground_height.is_none_or(|height| height.abs() <= 1e30), "the floor's height must be finite")?;
        require(self.exposure.abs() <= MAX_STOPS, format!("the exposure must be within {MAX_STOPS} stops of 0"))?;
        require(
            self.sun.map(Vec3::from).is_none_or(|sun| sun.is_finite() && sun != Vec3::ZERO),
            "the sun's direction must be finite and not zero",
        )
    }
}

impl Named for Pipeline {
    const NAMES: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("forward", Self::Forward),
        ("deferred", Self::Deferred),
        ("visibility", Self::Visibility),
    ];
}
