//! Lights that settings add to any model.

use std::fmt;
use std::str::FromStr;

use lustra_scene::srgb_decode;

use crate::error::{all_amounts, require};
use crate::named::hex_color;
use crate::{Error, Named};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Sun,
    Point,
    Spot,
    Area,
}

impl Named for Kind {
    const NAMES: &[(&str, Self)] =
        &[("sun", Self::Sun), ("point", Self::Point), ("spot", Self::Spot), ("area", Self::Area)];
}

/// A light that [`Settings::light`](crate::Settings::light) adds. Its strength, size and distance are as the model sees
/// them, so one lamp suits models of any size. A [`Light`](crate::Light) is a part of a scene instead.
///
/// As text it is its kind, and then any of its methods as `KEY=VALUE`.
///
/// ```
/// use lustra::Lamp;
///
/// let key: Lamp = "area orbit=-20,40 size=40x25 temperature=5200 lux=2".parse()?;
/// assert_eq!(key, Lamp::area().orbit(-20.0, 40.0).size(40.0, 25.0).temperature(5200.0).lux(2.0));
/// # Ok::<(), lustra::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Lamp {
    pub(crate) kind: Kind,
    pub(crate) orbit: [f32; 2],
    pub(crate) distance: f32,
    pub(crate) position: Option<[f64; 3]>,
    pub(crate) target: Option<[f64; 3]>,
    pub(crate) lux: f32,
    pub(crate) color: [f32; 3],
    pub(crate) temperature: Option<f32>,
    pub(crate) size: [f32; 2],
    pub(crate) cone: f32,
}

impl Lamp {
    fn of(kind: Kind) -> Self {
        let (size, color) = ([if kind == Kind::Area { 30.0 } else { 0.0 }; 2], [1.0; 3]);
        let (position, target, temperature) = (None, None, None);
        Self {
            kind,
            orbit: [-10.0, 45.0],
            distance: 4.0,
            position,
            target,
            lux: 3.0,
            color,
            temperature,
            size,
            cone: 40.0,
        }
    }

    /// Parallel light.
    pub fn sun() -> Self {
        Self::of(Kind::Sun)
    }

    /// Light from a point, in all directions.
    pub fn point() -> Self {
        Self::of(Kind::Point)
    }

    /// A cone of light.
    pub fn spot() -> Self {
        Self::of(Kind::Spot)
    }

    /// A soft box, 30° each way. Outside the model's box it counts as far away, and mirrors show it.
    pub fn area() -> Self {
        Self::of(Kind::Area)
    }

    /// Places it as [`Camera::orbit`](crate::Camera::orbit) does; −10°, 45° by default.
    pub fn orbit(self, azimuth: f32, elevation: f32) -> Self {
        Self { orbit: [azimuth, elevation], position: None, ..self }
    }

    /// The radius of that orbit, in radii of the model; 4 by default.
    pub fn distance(self, radii: f32) -> Self {
        Self { distance: radii, ..self }
    }

    /// Places it in the file's own coordinates.
    pub fn position(self, position: [f64; 3]) -> Self {
        Self { position: Some(position), ..self }
    }

    /// What it orbits and faces, in place of the middle of the model.
    pub fn target(self, target: [f64; 3]) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Its illuminance at the target; 3 by default, at which a matte surface that faces it shows about its base colour.
    pub fn lux(self, lux: f32) -> Self {
        Self { lux, ..self }
    }

    /// Multiplies its light. As text it is `R,G,B`, or `#rrggbb` in sRGB.
    pub fn color(self, color: [f32; 3]) -> Self {
        Self { color, ..self }
    }

    /// Gives it the colour of a black body, from 1,000 to 15,000 kelvin.
    pub fn temperature(self, kelvin: f32) -> Self {
        Self { temperature: Some(kelvin), ..self }
    }

    /// The degrees that it spans, seen from the target, up to 120. Only an area light has a height of its own.
    pub fn size(self, width: f32, height: f32) -> Self {
        Self { size: [width, height], ..self }
    }

    /// The degrees across a spot's beam; 40 by default.
    pub fn cone(self, degrees: f32) -> Self {
        Self { cone: degrees, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let places = self.position.iter().chain(&self.target).flatten().copied().chain(self.orbit.map(f64::from));
        require(places.into_iter().all(|it| it.abs() <= 1e30), "a light's place and target must be finite")?;
        require(self.position.is_none() || self.position != self.target, "a light's position and target must differ")?;
        require(self.distance > 0.0 && self.distance <= 1e6, "a light's distance must be above 0 and at most 1e6")?;
        require(
            all_amounts(&self.color) && all_amounts(&[self.lux]),
            "a light's colour and lux must be finite and not negative",
        )?;
        let is_hot = self.temperature.is_none_or(|kelvin| (1e3..=15e3).contains(&kelvin));
        require(is_hot, "a light's temperature must be from 1000 to 15000 kelvin")?;
        require(self.size.iter().all(|it| (0.0..=120.0).contains(it)), "a light's size must be from 0 to 120 degrees")?;
        require(self.cone > 0.0 && self.cone <= 180.0, "a spot's cone must be above 0 and at most 180 degrees")
    }

    fn with_text(self, key: &str, value: &str) -> Result<Self, Error> {
        let numbers: Vec<f64> = value.split([',', 'x']).map(|it| it.parse().unwrap_or(f64::NAN)).collect();
        let hex = hex_color(value).map(|bytes| bytes.map(|byte| srgb_decode(f32::from(byte) / 255.0)));
        Ok(match (key, &numbers[..], hex) {
            ("color", _, Some(color)) => self.color(color),
            ("color", &[red, green, blue], _) => self.color([red, green, blue].map(|it| it as f32)),
            ("orbit", &[azimuth, elevation], _) => self.orbit(azimuth as f32, elevation as f32),
            ("distance", &[radii], _) => self.distance(radii as f32),
            ("position", &[x, y, z], _) => self.position([x, y, z]),
            ("target", &[x, y, z], _) => self.target([x, y, z]),
            ("lux", &[lux], _) => self.lux(lux as f32),
            ("temperature", &[kelvin], _) => self.temperature(kelvin as f32),
            ("size", &[side], _) => self.size(side as f32, side as f32),
            ("size", &[width, height], _) if self.kind == Kind::Area || width == height => {
                self.size(width as f32, height as f32)
            }
            ("cone", &[degrees], _) if self.kind == Kind::Spot => self.cone(degrees as f32),
            _ => {
                return Err(Error::invalid(format!(
                    "a light takes orbit=AZ,EL, distance=RADII, position=X,Y,Z, target=X,Y,Z, lux=N, color=R,G,B or #rrggbb, \
                     temperature=KELVIN and size=DEG, an area light size=WxH, and a spot cone=DEG; not \"{key}={value}\""
                )));
            }
        })
    }
}

impl FromStr for Lamp {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut words = text.split_whitespace();
        let lamp = Self::of(Kind::from_name(words.next().unwrap_or_default())?);
        let mut pairs = words.map(|word| word.split_once('=').unwrap_or((word, "")));
        let lamp = pairs.try_fold(lamp, |lamp, (key, value)| lamp.with_text(key, value))?;
        lamp.check().map(|()| lamp)
    }
}

impl fmt::Display for Lamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn listed(numbers: &[impl ToString]) -> String {
            numbers.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
        }
        let pairs = |it: &Self| {
            [
                ("orbit", listed(&it.orbit)),
                ("distance", it.distance.to_string()),
                ("position", listed(it.position.as_slice().as_flattened())),
                ("target", listed(it.target.as_slice().as_flattened())),
                ("lux", it.lux.to_string()),
                ("color", listed(&it.color)),
                ("temperature", listed(it.temperature.as_slice())),
                ("size", listed(&it.size).replace(',', "x")),
                ("cone", it.cone.to_string()),
            ]
        };
        f.write_str(self.kind.name())?;
        let mut changed = pairs(self).into_iter().zip(pairs(&Self::of(self.kind))).filter(|(own, usual)| own != usual);
        changed.try_for_each(|((key, value), _)| write!(f, " {key}={value}"))
    }
}

crate::named::serde_as_text!(Lamp);
