//! The choices that decide how any model looks.

use lustra::{Axis, Background, Look, Pipeline, Quality, Quantity, Settings, Shading, ToneMap};

/// Each choice, with its label in the window.
pub type Choices<T> = &'static [(T, &'static str)];

pub const LOOKS: Choices<Look> = &[
    (Look::Studio, "Studio"),
    (Look::Packshot, "Packshot"),
    (Look::Dark, "Dark"),
    (Look::Clay, "Clay"),
    (Look::Outdoor, "Outdoor"),
    (Look::Even, "Even"),
];
pub const SHADINGS: Choices<Shading> = &[(Shading::Physical, "Physical"), (Shading::Stylized, "Stylized")];
pub const PIPELINES: Choices<Pipeline> =
    &[(Pipeline::Auto, "Automatic"), (Pipeline::Deferred, "Deferred"), (Pipeline::Forward, "Forward")];
pub const TONE_MAPS: Choices<ToneMap> =
    &[(ToneMap::Neutral, "PBR Neutral"), (ToneMap::Aces, "ACES"), (ToneMap::Agx, "AgX"), (ToneMap::None, "None")];
pub const QUALITIES: Choices<Option<Quality>> = &[
    (None, "Refined"),
    (Some(Quality::Interactive), "Interactive"),
    (Some(Quality::Standard), "Standard"),
    (Some(Quality::High), "High"),
];
pub const QUANTITIES: Choices<Quantity> = &[
    (Quantity::Light, "Lit picture"),
    (Quantity::BaseColor, "Base colour"),
    (Quantity::Normal, "Normal"),
    (Quantity::Roughness, "Roughness"),
    (Quantity::Metallic, "Metallic"),
    (Quantity::F0, "F0 (head-on reflectance)"),
    (Quantity::Alpha, "Alpha"),
    (Quantity::Occlusion, "Occlusion map"),
    (Quantity::Uv, "UV"),
];
pub const AXES: Choices<Option<Axis>> = &[
    (None, "The file's"),
    (Some(Axis::Y), "+Y"),
    (Some(Axis::Z), "+Z"),
    (Some(Axis::X), "+X"),
    (Some(Axis::NegativeY), "−Y"),
    (Some(Axis::NegativeZ), "−Z"),
    (Some(Axis::NegativeX), "−X"),
];

pub fn label<T: PartialEq>(choices: Choices<T>, value: T) -> &'static str {
    choices.iter().find(|choice| choice.0 == value).map_or("", |choice| choice.1)
}

/// The choice after `value`, going round.
pub fn next<T: PartialEq + Copy>(choices: Choices<T>, value: T) -> T {
    choices[choices.iter().position(|choice| choice.0 == value).map_or(0, |at| at + 1) % choices.len()].0
}

/// The default background, in sRGB.
pub const SLATE: [u8; 3] = [0x3a, 0x3d, 0x44];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewOptions {
    pub quantity: Quantity,
    pub wireframe: bool,
    pub shading: Shading,
    pub pipeline: Pipeline,
    /// Of a picture at rest; `None` goes on to the best that the device can draw.
    pub quality: Option<Quality>,
    pub up: Option<Axis>,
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

impl Default for ViewOptions {
    /// The defaults of `lustra render`, but for the background.
    fn default() -> Self {
        Self::of(&Settings::new())
    }
}

impl ViewOptions {
    fn of(settings: &Settings) -> Self {
        Self {
            quantity: settings.get_quantity(),
            wireframe: false,
            shading: settings.get_shading(),
            pipeline: settings.get_pipeline(),
            quality: None,
            up: settings.get_up(),
            environment_intensity: settings.get_environment_intensity(),
            environment_rotation: settings.get_environment_rotation(),
            ambient: settings.get_ambient(),
            exposure: settings.get_exposure(),
            tone_map: settings.get_tone_map(),
            shadows: settings.get_shadows(),
            ground: settings.get_ground(),
            sky: settings.get_background() == Background::Environment,
            backdrop: if let Background::Srgb(color) = settings.get_background() { color } else { SLATE },
        }
    }

    /// Those of `settings`, but for what only the window has.
    pub fn taking(self, settings: &Settings) -> Self {
        Self { wireframe: self.wireframe, quality: self.quality, ..Self::of(settings) }
    }

    pub fn over(&self, base: Settings) -> Settings {
        let shows_sky = self.sky && self.quantity == Quantity::Light;
        self.up
            .into_iter()
            .fold(base, Settings::up)
            .quality(Quality::default())
            .quantity(self.quantity)
            .shading(self.shading)
            .pipeline(self.pipeline)
            .environment_intensity(self.environment_intensity)
            .environment_rotation(self.environment_rotation)
            .ambient(self.ambient)
            .exposure(self.exposure)
            .tone_map(self.tone_map)
            .shadows(self.shadows)
            .ground(self.ground)
            .background(if shows_sky { Background::Environment } else { Background::Srgb(self.backdrop) })
    }

    /// Sets what an attribute of the element names. Without a value it goes back to its default.
    #[cfg(any(target_arch = "wasm32", test))]
    pub fn set(&mut self, name: &str, value: Option<&str>) -> Result<(), String> {
        use lustra::Named;

        fn chosen<T: Named + Default>(word: Option<&str>) -> Result<T, String> {
            let names = |_| T::NAMES.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" or ");
            word.map_or(Ok(T::default()), T::from_name).map_err(names)
        }
        let stops = || value.unwrap_or("0").trim().parse().ok().filter(|stops: &f32| stops.abs() <= 64.0);
        let set = match name {
            "shading" => chosen(value).map(|it| self.shading = it),
            "pipeline" => chosen(value).map(|it| self.pipeline = it),
            "tonemap" => chosen(value).map(|it| self.tone_map = it),
            "quality" => (value.filter(|word| *word != "auto").map(|word| chosen(Some(word))).transpose())
                .map(|it| self.quality = it)
                .map_err(|words| format!("auto or {words}")),
            "up" => value.map(|word| chosen(Some(word))).transpose().map(|it| self.up = it),
            "exposure" => stops().map(|it| self.exposure = it).ok_or("stops from -64 to 64".to_owned()),
            "background" => {
                self.sky = value == Some("env");
                let hex_color =
                    |text: &str| if let Ok(Background::Srgb(color)) = text.parse() { Some(color) } else { None };
                let backdrop = value.filter(|_| !self.sky).map_or(Some(SLATE), hex_color);
                backdrop.map(|it| self.backdrop = it).ok_or("env or #rrggbb".to_owned())
            }
            _ => return Err(format!("there is no attribute \"{name}\"")),
        };
        set.map_err(|expected| format!("{name} takes {expected}, not \"{}\"", value.unwrap_or_default()))
    }
}
