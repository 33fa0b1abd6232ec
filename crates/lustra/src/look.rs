//! Built-in presets of settings.

use lustra_render::environment::Set;

use crate::{Background, Environment, Lamp, Named, Settings};

/// A preset of the background, the light and the floor, for [`Settings::look`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Look {
    /// The defaults: a grey studio, a transparent background and no floor.
    #[default]
    Studio,
    /// On white, with soft boxes, dark cards that draw edges, a contact shadow and true base colours.
    Packshot,
    /// On a polished black floor, with rim lights.
    Dark,
    /// In one matte grey, for judging a shape.
    Clay,
    /// Under a sun and a clear sky.
    Outdoor,
    /// Lit alike from all sides, for datasets.
    Even,
}

impl Named for Look {
    const NAMES: &[(&str, Self)] = &[
        ("studio", Self::Studio),
        ("packshot", Self::Packshot),
        ("dark", Self::Dark),
        ("clay", Self::Clay),
        ("outdoor", Self::Outdoor),
        ("even", Self::Even),
    ];
}

impl Look {
    fn settings(self) -> Settings {
        let staged = |set| Settings::new().environment(Environment::built_in(set)).file_lights(false).ground(true);
        let indoors = |set, grey| staged(set).environment_follows_camera(true).background(Background::Srgb([grey; 3]));
        match self {
            Self::Studio => Settings::new(),
            Self::Packshot => indoors(Set::Packshot, 255).shadow_softness(0.5),
            Self::Dark => indoors(Set::Rim, 0).shadow_strength(0.0).ground_reflection(0.4),
            Self::Clay => indoors(Set::Studio, 112).clay(true),
            Self::Outdoor => {
                let sun = Lamp::sun().orbit(-25.0, 48.0).temperature(5400.0).lux(3.2);
                staged(Set::Sky).background(Background::Environment).light(sun)
            }
            Self::Even => {
                Settings::new().environment(Environment::uniform([1.0; 3]).unwrap_or_default()).file_lights(false)
            }
        }
    }
}

impl Settings {
    /// Sets the background, the environment, the added lights, the floor and `clay` as `look` has them, and leaves the
    /// rest. Later calls refine it. In a settings file, the key `look` does the same before the other keys.
    pub fn look(self, look: Look) -> Self {
        let own = look.settings();
        Self {
            background: own.background,
            environment: own.environment,
            environment_intensity: own.environment_intensity,
            environment_follows_camera: own.environment_follows_camera,
            lights: own.lights,
            file_lights: own.file_lights,
            ground: own.ground,
            shadow_strength: own.shadow_strength,
            shadow_softness: own.shadow_softness,
            ground_reflection: own.ground_reflection,
            clay: own.clay,
            ..self
        }
    }
}
