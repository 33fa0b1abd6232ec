//! The flags that decide how a picture looks.

use std::path::PathBuf;

use clap::Args;
use lustra::internal::Worded;
use lustra::{
    Axis, Background, Camera, Environment, Error, Loader, Pipeline, Quality, Quantity, Settings, Shading, ToneMap,
};

use crate::device::Work;
use crate::values::{self, choice};

pub const DEFAULT_SIDE: u32 = 1024;

#[derive(Args)]
#[command(next_help_heading = "Camera")]
struct Aim {
    /// Where the camera stands, in the file's coordinates [default: a three-quarter view that fits the model]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::numbers::<f64, 3>, allow_hyphen_values = true, overrides_with_all = ["orbit", "camera"])]
    eye: Option<[f64; 3]>,
    /// What it looks at [default: the middle of the model]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::numbers::<f64, 3>, allow_hyphen_values = true, overrides_with = "camera")]
    target: Option<[f64; 3]>,
    /// Fit the model from this azimuth (from +Z towards +X) and elevation, in degrees
    #[arg(long, value_name = "AZ,EL", value_parser = values::numbers::<f32, 2>, allow_hyphen_values = true, overrides_with = "camera")]
    orbit: Option<[f32; 2]>,
    /// A camera of the file, by name or number
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,
    /// Vertical field of view [default: 30]
    #[arg(long, value_name = "DEG", value_parser = values::field_of_view, allow_hyphen_values = true)]
    fov: Option<f32>,
    /// Orthographic projection
    #[arg(long)]
    ortho: bool,
    /// The model's up axis
    #[arg(long, value_name = "AXIS", default_value = "y", value_parser = choice(Axis::WORDS), ignore_case = true, allow_hyphen_values = true)]
    up: Axis,
}

impl Aim {
    fn camera(&self) -> Camera {
        let mut camera = Camera::new().orthographic(self.ortho);
        camera = self.eye.into_iter().fold(camera, Camera::eye);
        camera = self.target.into_iter().fold(camera, Camera::target);
        camera = self.orbit.into_iter().fold(camera, |camera, [azimuth, elevation]| camera.orbit(azimuth, elevation));
        camera = self.camera.as_deref().into_iter().fold(camera, Camera::file_camera);
        self.fov.into_iter().fold(camera, Camera::fov)
    }
}

#[derive(Clone)]
enum Surroundings {
    Studio,
    Uniform([f32; 3]),
    File(PathBuf),
}

fn surroundings(text: &str) -> Result<Surroundings, String> {
    let numeric = text.split(',').all(|part| part.trim().parse::<f32>().is_ok());
    match (text, values::numbers::<f32, 3>(text)) {
        ("studio", _) => Ok(Surroundings::Studio),
        ("none", _) => Ok(Surroundings::Uniform([0.0; 3])),
        (_, Ok(radiance)) if radiance.iter().all(|&part| part >= 0.0) => Ok(Surroundings::Uniform(radiance)),
        _ if numeric => Err("a uniform radiance is R,G,B, each 0 or more".to_owned()),
        _ => Ok(Surroundings::File(text.into())),
    }
}

#[derive(Args)]
#[command(next_help_heading = "Light")]
struct Lighting {
    /// studio, none, an equirectangular .hdr or .exr file, or a uniform radiance R,G,B
    #[arg(long, default_value = "studio", value_parser = surroundings, allow_hyphen_values = true)]
    env: Surroundings,
    /// Multiplies the environment
    #[arg(long, value_name = "I", default_value = "1", value_parser = values::amount, allow_hyphen_values = true)]
    env_intensity: f32,
    /// Turns the environment about the up axis
    #[arg(long, value_name = "DEG", default_value = "0", value_parser = values::number, allow_hyphen_values = true)]
    env_rotation: f32,
    /// Add a white directional light that lies in this direction
    #[arg(long, value_name = "X,Y,Z", value_parser = values::direction, allow_hyphen_values = true)]
    sun: Option<[f32; 3]>,
    /// The sun's lux [default: 3], or under stylized shading a factor [default: 0.7]
    #[arg(long, value_name = "I", value_parser = values::amount, allow_hyphen_values = true)]
    sun_intensity: Option<f32>,
    /// The ambient term of stylized shading
    #[arg(long, value_name = "A", default_value = "0.3", value_parser = values::amount, allow_hyphen_values = true)]
    ambient: f32,
    /// Cast shadows, and let the model occlude the environment
    #[arg(long, default_value = "on", value_parser = choice(&[("on", true), ("off", false)]), action = clap::ArgAction::Set)]
    shadows: bool,
    /// Cast a shadow on an invisible floor
    #[arg(long)]
    ground: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Picture")]
struct Picture {
    /// Pixels: one number, or WIDTHxHEIGHT [default: 1024]
    #[arg(long, value_parser = values::size, allow_hyphen_values = true)]
    size: Option<[u32; 2]>,
    /// transparent, env or #rrggbb
    #[arg(long, default_value = "transparent", value_parser = values::background)]
    background: Background,
    /// The shading model
    #[arg(long, default_value = "pbr", value_parser = choice(Shading::WORDS))]
    shading: Shading,
    /// Show one input of each material in place of its light; for data files see --channel
    #[arg(long, default_value = "light", value_parser = choice(Quantity::WORDS))]
    quantity: Quantity,
    /// The effort spent on shadows, occlusion and transparency
    #[arg(long, default_value = "standard", value_parser = choice(Quality::WORDS))]
    quality: Quality,
    /// The tone curve
    #[arg(long, default_value = "neutral", value_parser = choice(ToneMap::WORDS))]
    tonemap: ToneMap,
    /// Brighten or darken, before the tone curve
    #[arg(long, value_name = "STOPS", default_value = "0", value_parser = values::stops, allow_hyphen_values = true)]
    exposure: f32,
    /// Samples a pixel; 1 is no anti-aliasing
    #[arg(long, value_name = "N", default_value = "4", value_parser = clap::value_parser!(u32).range(1..=64), allow_hyphen_values = true)]
    aa: u32,
    /// Both give the same picture
    #[arg(long, default_value = "forward", value_parser = choice(Pipeline::WORDS))]
    pipeline: Pipeline,
    /// Draw with the reference path tracer, following so many paths a pixel
    #[arg(long, value_name = "SAMPLES", value_parser = clap::value_parser!(u32).range(1..=65536), allow_hyphen_values = true)]
    path_trace: Option<u32>,
}

#[derive(Args)]
pub struct Look {
    #[command(flatten)]
    picture: Picture,
    #[command(flatten)]
    aim: Aim,
    #[command(flatten)]
    lighting: Lighting,
}

impl Look {
    /// The environment's file, which no output may replace.
    pub fn file(&self) -> Option<PathBuf> {
        if let Surroundings::File(path) = &self.lighting.env { path.canonicalize().ok() } else { None }
    }

    /// The size that was asked for, else the one that an input suggests, else the default.
    pub fn size_or(&self, suggested: Option<[u32; 2]>) -> [u32; 2] {
        self.picture.size.or(suggested).unwrap_or([DEFAULT_SIDE; 2])
    }

    /// The sRGB pixel where there is no picture.
    pub fn backdrop(&self) -> [u8; 4] {
        if let Background::Srgb([red, green, blue]) = self.picture.background {
            [red, green, blue, 255]
        } else {
            [0; 4]
        }
    }

    /// What is wrong with the flags together.
    pub fn conflict(&self) -> Option<&'static str> {
        let stylized_paths = self.traces_paths() && self.picture.shading == Shading::Stylized;
        (self.aim.eye.is_some() && self.aim.eye == self.aim.target)
            .then_some("--eye and --target must differ")
            .or(stylized_paths.then_some("--path-trace needs --shading pbr"))
    }

    pub fn traces_paths(&self) -> bool {
        self.picture.path_trace.is_some()
    }

    /// The work of so many models, each with so many pictures of `size`.
    pub fn work(&self, size: [u32; 2], models: usize, pictures: usize) -> Work {
        let quality = if self.picture.quality == Quality::High { 8.0 } else { 1.0 };
        let weighted_pixels =
            f64::from(size[0]) * f64::from(size[1]) * quality * f64::from(self.picture.aa.div_ceil(4));
        Work { models, pictures, weighted_pixels, traces_paths: self.traces_paths() }
    }

    /// Settings that place the camera and the floor as the whole of them do.
    pub fn framing(&self) -> Settings {
        Settings::new().camera(self.aim.camera()).up(self.aim.up).ground(self.lighting.ground)
    }

    /// Flags that the others leave without effect.
    pub fn idle_flags(&self) -> impl Iterator<Item = &'static str> {
        let Lighting { sun, sun_intensity, shadows, ground, .. } = self.lighting;
        let sunless = sun.is_none() && sun_intensity.is_some() && self.picture.shading == Shading::Physical;
        [
            sunless.then_some("--sun-intensity has no effect without --sun"),
            (ground && !shadows && !self.traces_paths()).then_some("--ground has no effect with --shadows off"),
        ]
        .into_iter()
        .flatten()
    }

    pub fn settings(&self, loader: &Loader) -> Result<Settings, Error> {
        let Self { picture, lighting, .. } = self;
        let environment = match &lighting.env {
            Surroundings::Studio => Environment::studio(),
            Surroundings::Uniform(radiance) => Environment::uniform(*radiance)?,
            Surroundings::File(path) => loader.load_environment(path)?,
        };
        let [width, height] = self.size_or(None);
        let settings = self
            .framing()
            .size(width, height)
            .background(picture.background)
            .shading(picture.shading)
            .quantity(picture.quantity)
            .quality(picture.quality)
            .tone_map(picture.tonemap)
            .exposure(picture.exposure)
            .samples(picture.aa)
            .path_trace(picture.path_trace.unwrap_or(0))
            .pipeline(picture.pipeline)
            .environment(environment)
            .environment_intensity(lighting.env_intensity)
            .environment_rotation(lighting.env_rotation)
            .ambient(lighting.ambient)
            .shadows(lighting.shadows);
        Ok(lighting
            .sun_intensity
            .into_iter()
            .fold(lighting.sun.into_iter().fold(settings, Settings::sun), Settings::sun_intensity))
    }
}
