//! Views that a seed decides.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::require;
use crate::random::Draws;
use crate::viewpoint::Angle;

/// The ranges from which [`Series::random_views`](crate::Series::random_views) draws, each as its least and its greatest
/// value. By default the views come from all around, with the settings' lens, and each as near as it can be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct ViewRanges {
    azimuth: [f32; 2],
    elevation: [f32; 2],
    distance: Option<[f32; 2]>,
    fov: Option<[f32; 2]>,
}

impl Default for ViewRanges {
    fn default() -> Self {
        Self { azimuth: [0.0, 360.0], elevation: [-90.0, 90.0], distance: None, fov: None }
    }
}

impl ViewRanges {
    /// The default.
    pub fn new() -> Self {
        Self::default()
    }

    /// In degrees, from the front towards +X.
    pub fn azimuth(self, azimuth: [f32; 2]) -> Self {
        Self { azimuth, ..self }
    }

    /// In degrees. Every part of that belt of the sphere is as likely.
    pub fn elevation(self, elevation: [f32; 2]) -> Self {
        Self { elevation, ..self }
    }

    /// From the target, in the scene's units.
    pub fn distance(self, distance: [f32; 2]) -> Self {
        Self { distance: Some(distance), ..self }
    }

    /// The vertical field of view, in degrees.
    pub fn fov(self, fov: [f32; 2]) -> Self {
        Self { fov: Some(fov), ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let ranges = [
            ("azimuth", Some(self.azimuth), [-720.0, 720.0]),
            ("elevation", Some(self.elevation), [-90.0, 90.0]),
            ("distance", self.distance, [1e-12, 1e12]),
            ("field of view", self.fov, [0.01, 179.0]),
        ];
        ranges.into_iter().try_for_each(|(name, range, [least, most])| {
            let holds = range.is_none_or(|[low, high]| least <= low && low <= high && high <= most);
            require(
                holds,
                format!("the range of the {name} must lie from {least} to {most}, with its least value first"),
            )
        })
    }

    pub(super) fn draw(&self, draws: Draws) -> Angle {
        let within = |name: &str, [low, high]: [f32; 2]| draws.within(name, low..=high);
        Angle::Free {
            orbit: [within("azimuth", self.azimuth), draws.elevation("elevation", self.elevation)],
            distance: self.distance.map(|range| within("distance", range)),
            fov: self.fov.map(|range| within("fov", range)),
        }
    }
}
