//! The light of one view, where a series has it differ from the settings'.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::random::Draws;
use crate::{Axis, Settings, Shading};

/// The settings of these names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lighting {
    environment_rotation: f32,
    environment_intensity: f32,
    sun: Option<[f32; 3]>,
    sun_intensity: Option<f32>,
    #[serde(default, skip_serializing_if = "is_zero")]
    light_rotation: f32,
}

fn is_zero(number: &f32) -> bool {
    *number == 0.0
}

impl Lighting {
    pub fn of(settings: &Settings) -> Self {
        let Settings { environment_rotation, environment_intensity, sun, sun_intensity, light_rotation, .. } =
            *settings;
        Self { environment_rotation, environment_intensity, sun, sun_intensity, light_rotation }
    }

    pub fn apply(self, settings: Settings) -> Settings {
        let Self { environment_rotation, environment_intensity, sun, sun_intensity, light_rotation } = self;
        Settings { environment_rotation, environment_intensity, sun, sun_intensity, light_rotation, ..settings }
    }

    /// The environment turned and dimmed, and a sun of any strength from above, unless `settings` place that.
    pub fn random(settings: &Settings, up: Axis, draws: Draws) -> Self {
        let (sine, cosine) = libm::sincosf(draws.within("sun azimuth", 0.0..=360.0).to_radians());
        let (height, level) = libm::sincosf(draws.elevation("sun elevation", [15.0, 75.0]).to_radians());
        let toward_sun = up.world_from_upright() * Vec3::new(sine * level, height, cosine * level);
        let strength = settings.sun_strength()[usize::from(settings.shading == Shading::Stylized)];
        Self {
            environment_rotation: draws.within("rotation", 0.0..=360.0),
            environment_intensity: settings.environment_intensity * draws.within("environment", 0.4..=1.2),
            sun: settings.sun.or(Some(toward_sun.into())),
            sun_intensity: Some(strength * draws.within("sun", 0.0..=1.0)),
            light_rotation: settings.light_rotation,
        }
    }

    /// A view's own, which was recorded beside `recorded`, with what `now` has changed of that.
    pub fn replayed(self, recorded: Self, now: Self) -> Self {
        fn pick<T: PartialEq>(own: T, recorded: T, now: T) -> T {
            if now == recorded { own } else { now }
        }
        Self {
            environment_rotation: pick(
                self.environment_rotation,
                recorded.environment_rotation,
                now.environment_rotation,
            ),
            environment_intensity: pick(
                self.environment_intensity,
                recorded.environment_intensity,
                now.environment_intensity,
            ),
            sun: pick(self.sun, recorded.sun, now.sun),
            sun_intensity: pick(self.sun_intensity, recorded.sun_intensity, now.sun_intensity),
            light_rotation: pick(self.light_rotation, recorded.light_rotation, now.light_rotation),
        }
    }
}
