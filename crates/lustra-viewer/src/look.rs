//! The choices that decide how any model looks.

use lustra::{Axis, Background, Pipeline, Quality, Quantity, Settings, Shading, ToneMap};

/// Each choice, with its word on the command line and its label in the window.
pub type Choices<T> = &'static [(T, &'static str, &'static str)];

pub const SHADINGS: Choices<Shading> =
    &[(Shading::Physical, "pbr", "Physical"), (Shading::Stylized, "stylized", "Stylized")];
pub const PIPELINES: Choices<Pipeline> =
    &[(Pipeline::Forward, "forward", "Forward"), (Pipeline::Deferred, "deferred", "Deferred")];
pub const TONE_MAPS: Choices<ToneMap> = &[
    (ToneMap::Neutral, "neutral", "PBR Neutral"),
    (ToneMap::Aces, "aces", "ACES"),
    (ToneMap::Agx, "agx", "AgX"),
    (ToneMap::None, "none", "None"),
];
pub const QUALITIES: Choices<Option<Quality>> = &[
    (None, "auto", "Automatic"),
    (Some(Quality::Interactive), "interactive", "Interactive"),
    (Some(Quality::Standard), "standard", "Standard"),
    (Some(Quality::High), "high", "High"),
];
pub const QUANTITIES: Choices<Quantity> = &[
    (Quantity::Light, "light", "Lit picture"),
    (Quantity::BaseColor, "base-color", "Base colour"),
    (Quantity::Normal, "normal", "Normal"),
    (Quantity::Roughness, "roughness", "Roughness"),
    (Quantity::Metallic, "metallic", "Metalness"),
    (Quantity::F0, "f0", "F0 (head-on reflectance)"),
    (Quantity::Alpha, "alpha", "Alpha"),
    (Quantity::Occlusion, "occlusion", "Occlusion map"),
    (Quantity::Uv, "uv", "UV"),
];
pub const AXES: Choices<Axis> = &[
    (Axis::Y, "y", "+Y"),
    (Axis::Z, "z", "+Z"),
    (Axis::X, "x", "+X"),
    (Axis::NegativeY, "-y", "−Y"),
    (Axis::NegativeZ, "-z", "−Z"),
    (Axis::NegativeX, "-x", "−X"),
];

/// The word and the label of `value`.
pub fn names<T: PartialEq>(choices: Choices<T>, value: T) -> (&'static str, &'static str) {
    choices.iter().find(|choice| choice.0 == value).map_or(("", ""), |choice| (choice.1, choice.2))
}

/// The choice after `value`, going round.
pub fn next<T: PartialEq + Copy>(choices: Choices<T>, value: T) -> T {
    choices[choices.iter().position(|choice| choice.0 == value).map_or(0, |at| at + 1) % choices.len()].0
}

/// The default background, in sRGB.
pub const SLATE: [u8; 3] = [0x3a, 0x3d, 0x44];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub quantity: Quantity,
    pub wireframe: bool,
    pub shading: Shading,
    pub pipeline: Pipeline,
    /// Of a picture at rest; `None` takes what the device draws quickly.
    pub quality: Option<Quality>,
    pub up: Axis,
    pub environment_intensity: f32,
    pub environment_rotation: f32,
    pub ambient: f32,
    pub exposure: f32,
    pub tone_map: ToneMap,
    pub shadows: bool,
    pub ground: bool,
    /// Whether the environment shows in place of `backdrop`.
    pub sky: bool,
    pub backdrop: [u8; 3],
}

impl Default for Look {
    /// The defaults of `lustra render`, but for the background.
    fn default() -> Self {
        Self {
            quantity: Quantity::Light,
            wireframe: false,
            shading: Shading::Physical,
            pipeline: Pipeline::Forward,
            quality: None,
            up: Axis::Y,
            environment_intensity: 1.0,
            environment_rotation: 0.0,
            ambient: 0.3,
            exposure: 0.0,
            tone_map: ToneMap::Neutral,
            shadows: true,
            ground: false,
            sky: false,
            backdrop: SLATE,
        }
    }
}

impl Look {
    pub fn shows_sky(&self) -> bool {
        self.sky && self.quantity == Quantity::Light
    }

    pub fn settings(&self) -> Settings {
        Settings::new()
            .quantity(self.quantity)
            .shading(self.shading)
            .pipeline(self.pipeline)
            .up(self.up)
            .environment_intensity(self.environment_intensity)
            .environment_rotation(self.environment_rotation)
            .ambient(self.ambient)
            .exposure(self.exposure)
            .tone_map(self.tone_map)
            .shadows(self.shadows)
            .ground(self.ground)
            .background(if self.shows_sky() { Background::Environment } else { Background::Srgb(self.backdrop) })
    }

    /// Sets what an attribute of the element names. Without a value it goes back to its default.
    #[cfg(any(target_arch = "wasm32", test))]
    pub fn set(&mut self, name: &str, value: Option<&str>) -> Result<(), String> {
        fn chosen<T: Copy>(choices: Choices<T>, word: Option<&str>) -> Result<T, String> {
            let found = choices.iter().find(|choice| word.is_none_or(|word| word == choice.1));
            found.map(|choice| choice.0).ok_or_else(|| choices.iter().map(|it| it.1).collect::<Vec<_>>().join(" or "))
        }
        let stops = || value.unwrap_or("0").trim().parse().ok().filter(|stops: &f32| stops.abs() <= 64.0);
        let color = |text: &str| {
            let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6)?;
            u32::from_str_radix(digits, 16).ok().map(u32::to_be_bytes).map(|[_, color @ ..]| color)
        };
        let set = match name {
            "shading" => chosen(SHADINGS, value).map(|it| self.shading = it),
            "pipeline" => chosen(PIPELINES, value).map(|it| self.pipeline = it),
            "tonemap" => chosen(TONE_MAPS, value).map(|it| self.tone_map = it),
            "quality" => chosen(QUALITIES, value).map(|it| self.quality = it),
            "up" => chosen(AXES, value).map(|it| self.up = it),
            "exposure" => stops().map(|it| self.exposure = it).ok_or("stops from -64 to 64".to_owned()),
            "background" => {
                self.sky = value == Some("env");
                let backdrop = value.filter(|_| !self.sky).map_or(Some(SLATE), color);
                backdrop.map(|it| self.backdrop = it).ok_or("env or #rrggbb".to_owned())
            }
            _ => return Err(format!("there is no attribute \"{name}\"")),
        };
        set.map_err(|expected| format!("{name} takes {expected}, not \"{}\"", value.unwrap_or_default()))
    }
}
