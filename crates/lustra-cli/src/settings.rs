//! The flags that decide how a picture looks. Each changes one of the library's settings, which has its default.

use std::fmt::Display;
use std::path::PathBuf;

use clap::Args;
use lustra::{
    Axis, Background, Camera, Environment, Intrinsics, Lamp, Look, Named, Pipeline, Quality, Quantity, Settings,
    Shading, ToneMap,
};

use crate::say::Refusal;
use crate::values::{self, choice, switch};

fn help<T: Display>(text: &str, default: impl Fn(Settings) -> T) -> String {
    format!("{text} [default: {}]", default(Settings::new()))
}

/// A row is a flag, the setter that takes its value, and how it is parsed.
macro_rules! flags {
    ($group:ident $heading:literal { $($(#[$attribute:meta])+ $flag:ident: $type:ty => $set:expr;)+ }) => {
        #[derive(Args)]
        #[command(next_help_heading = $heading)]
        struct $group {
            $($(#[$attribute])+ $flag: Option<$type>,)+
        }

        impl $group {
            fn apply(&self, mut settings: Settings) -> Settings {
                $(settings = Clone::clone(&self.$flag).into_iter().fold(settings, $set);)+
                settings
            }
        }
    };
}

fn with_camera<T>(change: impl Fn(Camera, T) -> Camera) -> impl Fn(Settings, T) -> Settings {
    move |settings, value| {
        let camera = change(settings.get_camera(), value);
        settings.camera(camera)
    }
}

flags! {
    PictureFlags "Picture" {
        /// A preset of the background, the light and the floor, which other flags refine [default: studio]
        #[arg(long, value_parser = choice::<Look>())]
        look: Look => Settings::look;
        #[arg(long, value_parser = values::size, allow_hyphen_values = true, help = help("Pixels: one number, or WIDTHxHEIGHT", |it| it.get_size()[0]))]
        size: [u32; 2] => |settings, [width, height]| settings.size(width, height);
        #[arg(long, help = help("transparent, env or #rrggbb", |it| it.get_background()))]
        background: Background => Settings::background;
        #[arg(long, value_parser = choice::<Shading>(), help = help("The shading model", |it| it.get_shading().name()))]
        shading: Shading => Settings::shading;
        #[arg(long, value_parser = choice::<Quantity>(), help = help("Show one input of each material in place of its light; for data files see --channel", |it| it.get_quantity().name()))]
        quantity: Quantity => Settings::quantity;
        #[arg(long, value_parser = choice::<Quality>(), help = help("The effort spent on shadows, occlusion and transparency", |it| it.get_quality().name()))]
        quality: Quality => Settings::quality;
        #[arg(long, value_parser = choice::<ToneMap>(), help = help("The tone curve", |it| it.get_tone_map().name()))]
        tonemap: ToneMap => Settings::tone_map;
        #[arg(long, value_name = "STOPS", value_parser = values::stops, allow_hyphen_values = true, help = help("Brighten or darken, before the tone curve", |it| it.get_exposure()))]
        exposure: f32 => Settings::exposure;
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=64), allow_hyphen_values = true, help = help("Samples a pixel; 1 is no anti-aliasing", |it| it.get_samples()))]
        aa: u32 => Settings::samples;
        #[arg(long, value_parser = choice::<Pipeline>(), help = help("All give the same picture", |it| it.get_pipeline().name()))]
        pipeline: Pipeline => Settings::pipeline;
        /// The pixels across points and lines [default: 1, and for a point cloud what closes its surface]
        #[arg(long, value_name = "PIXELS", value_parser = values::point_size, allow_hyphen_values = true)]
        point_size: f32 => Settings::point_size;
        #[arg(long, value_name = "N", allow_hyphen_values = true, help = help("Decides random views, random light and the path tracer's noise", |it| it.get_seed()))]
        seed: u32 => Settings::seed;
        /// Have depth, ids and the other channels show what lies behind glass
        #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "on", value_parser = switch(), value_name = "on|off", hide_possible_values = true)]
        see_through_glass: bool => Settings::see_through_glass;
        /// The parts or materials that the coverage channel is of [default: the whole model]
        #[arg(long, value_name = "NAME")]
        coverage_of: String => Settings::coverage_of;
        /// One matte grey in place of every material
        #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "on", value_parser = switch(), value_name = "on|off", hide_possible_values = true)]
        clay: bool => Settings::clay;
    }
}

flags! {
    PathFlags "Path tracing" {
        /// Draw with the path tracer, following so many paths a pixel
        #[arg(long, value_name = "SAMPLES", value_parser = clap::value_parser!(u32).range(1..=65536), allow_hyphen_values = true)]
        path_trace: u32 => Settings::path_trace;
        /// Take the noise out of the picture
        #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "on", value_parser = switch(), value_name = "on|off", hide_possible_values = true)]
        denoise: bool => Settings::denoise;
        /// The most radiance that a path adds by bouncing again after a matte surface; 0 is no limit [default: 0, or 32 with --denoise]
        #[arg(long, value_name = "RADIANCE", value_parser = values::amount, allow_hyphen_values = true)]
        clamp: f32 => Settings::clamp;
        /// Stop sooner, once the noise is at most this share of white, such as 0.01
        #[arg(long, value_name = "LEVEL", value_parser = values::positive, allow_hyphen_values = true)]
        noise_level: f32 => Settings::noise_level;
        /// Stop sooner, after tracing a picture for about this long
        #[arg(long, value_name = "SECONDS", value_parser = values::positive, allow_hyphen_values = true)]
        time_limit: f32 => Settings::time_limit;
        #[arg(long, value_name = "DIAMETER", value_parser = values::amount, allow_hyphen_values = true, help = help("Of the lens, in the model's units, for depth of field", |it| it.get_aperture()))]
        aperture: f32 => Settings::aperture;
        /// The depth that is sharp [default: that of --target, or of what shows in the middle]
        #[arg(long, value_name = "DEPTH", value_parser = values::positive, allow_hyphen_values = true)]
        focus_distance: f32 => Settings::focus_distance;
    }
}

flags! {
    CameraFlags "Camera" {
        /// Where the camera stands, in the file's coordinates [default: a three-quarter view that fits the model]
        #[arg(long, value_name = "X,Y,Z", value_parser = values::numbers::<f64, 3>, allow_hyphen_values = true, overrides_with_all = ["orbit", "camera"])]
        eye: [f64; 3] => with_camera(Camera::eye);
        /// What it looks at [default: the middle of the model]
        #[arg(long, value_name = "X,Y,Z", value_parser = values::numbers::<f64, 3>, allow_hyphen_values = true, overrides_with = "camera")]
        target: [f64; 3] => with_camera(Camera::target);
        /// Fit the model from this azimuth (from +Z towards +X) and elevation, in degrees
        #[arg(long, value_name = "AZ,EL", value_parser = values::numbers::<f32, 2>, allow_hyphen_values = true, overrides_with = "camera")]
        orbit: [f32; 2] => with_camera(|camera, [azimuth, elevation]: [f32; 2]| camera.orbit(azimuth, elevation));
        /// A camera of the file, by name or number
        #[arg(long, value_name = "NAME")]
        camera: String => with_camera(|camera, name: String| camera.file_camera(&name));
        #[arg(long, value_name = "DEG", value_parser = values::field_of_view, allow_hyphen_values = true, help = help("Vertical field of view", |it| it.get_camera().get_fov()))]
        fov: f32 => with_camera(Camera::fov);
        /// OpenCV's camera matrix for a picture of --size, whose first pixel's centre is 0,0
        #[arg(long, value_name = "FX,FY,CX,CY", value_parser = values::intrinsics, allow_hyphen_values = true, conflicts_with_all = ["fov", "ortho"])]
        intrinsics: Intrinsics => |settings, lens| {
            let camera = settings.get_camera().intrinsics(lens, settings.get_size());
            settings.camera(camera)
        };
        /// The 3 or 4 rows of OpenCV's world-to-camera matrix, with commas between all its numbers
        #[arg(long, value_name = "R,R,R,T,...", value_parser = values::extrinsics, allow_hyphen_values = true, conflicts_with_all = ["eye", "orbit", "camera"])]
        extrinsics: [[f64; 4]; 4] => with_camera(Camera::world_to_camera);
        /// The share of the picture's width or height that the model takes [default: 0.9, or 0.78 on a floor]
        #[arg(long, value_name = "SHARE", value_parser = values::share, allow_hyphen_values = true)]
        fill: f32 => with_camera(Camera::fill);
        /// The picture's height at the model, in place of fitting that, so that models share a scale
        #[arg(long, value_name = "METRES", value_parser = values::positive, allow_hyphen_values = true)]
        span: f32 => with_camera(Camera::span);
        /// Magnify about the target by a longer lens [default: 1]
        #[arg(long, value_name = "FACTOR", value_parser = values::positive, allow_hyphen_values = true)]
        zoom: f32 => with_camera(Camera::zoom);
        /// Shift the lens right and up, by shares of the picture's width and height
        #[arg(long, value_name = "X,Y", value_parser = values::numbers::<f32, 2>, allow_hyphen_values = true)]
        shift: [f32; 2] => with_camera(|camera, [right, up]: [f32; 2]| camera.shift(right, up));
        /// Turn the picture clockwise
        #[arg(long, value_name = "DEG", value_parser = values::number, allow_hyphen_values = true)]
        roll: f32 => with_camera(Camera::roll);
        /// Orthographic projection
        #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "on", value_parser = switch(), value_name = "on|off", hide_possible_values = true)]
        ortho: bool => with_camera(Camera::orthographic);
        #[arg(long, value_name = "AXIS", value_parser = choice::<Axis>(), ignore_case = true, allow_hyphen_values = true, help = "The model's up axis [default: the one that its file states, else y]")]
        up: Axis => Settings::up;
    }
}

fn environment(text: &str) -> Result<Environment, String> {
    let is_numeric = text.split(',').all(|part| part.trim().parse::<f32>().is_ok());
    let uniform = || values::numbers(text).ok().and_then(|radiance| Environment::uniform(radiance).ok());
    match Environment::named(text) {
        Some(built_in) => Ok(built_in),
        _ if is_numeric => uniform().ok_or("a uniform radiance is R,G,B, each 0 or more".to_owned()),
        _ => Ok(Environment::file(text)),
    }
}

flags! {
    LightFlags "Light" {
        /// studio, packshot, rim, sky, none, an equirectangular .hdr or .exr file, or a uniform radiance R,G,B [default: studio]
        #[arg(long, value_parser = environment, allow_hyphen_values = true)]
        env: Environment => Settings::environment;
        #[arg(long, value_name = "I", value_parser = values::amount, allow_hyphen_values = true, help = help("Multiplies the environment", |it| it.get_environment_intensity()))]
        env_intensity: f32 => Settings::environment_intensity;
        #[arg(long, value_name = "DEG", value_parser = values::number, allow_hyphen_values = true, help = help("Turns the environment about the up axis", |it| it.get_environment_rotation()))]
        env_rotation: f32 => Settings::environment_rotation;
        /// Add a white directional light that lies in this direction
        #[arg(long, value_name = "X,Y,Z", value_parser = values::direction, allow_hyphen_values = true)]
        sun: [f32; 3] => Settings::sun;
        /// The sun's lux [default: 3], or under stylized shading a factor [default: 0.7]
        #[arg(long, value_name = "I", value_parser = values::amount, allow_hyphen_values = true)]
        sun_intensity: f32 => Settings::sun_intensity;
        #[arg(long, value_name = "A", value_parser = values::amount, allow_hyphen_values = true, help = help("The ambient term of stylized shading", |it| it.get_ambient()))]
        ambient: f32 => Settings::ambient;
        #[arg(long, value_parser = switch(), help = help("Cast shadows, and let the model occlude the environment", |it| if it.get_shadows() { "on" } else { "off" }))]
        shadows: bool => Settings::shadows;
        #[arg(long, value_parser = switch(), help = help("Trace reflections, solid glass, the light of emissive surfaces and bounced light", |it| if it.get_indirect() { "on" } else { "off" }))]
        indirect: bool => Settings::indirect;
        /// Turn the environment with the camera, so that every side is lit as the default view is
        #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "on", value_parser = switch(), value_name = "on|off", hide_possible_values = true)]
        env_follows_camera: bool => Settings::environment_follows_camera;
        /// Turns the added lights about the up axis [default: 0]
        #[arg(long, value_name = "DEG", value_parser = values::number, allow_hyphen_values = true)]
        light_rotation: f32 => Settings::light_rotation;
        /// Let the model's own lights shine [default: on]
        #[arg(long, value_parser = switch())]
        file_lights: bool => Settings::file_lights;
    }
}

flags! {
    FloorFlags "Floor" {
        /// Cast a shadow on an invisible floor
        #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "on", value_parser = switch(), value_name = "on|off", hide_possible_values = true)]
        ground: bool => Settings::ground;
        /// Where it lies along the up axis, in the file's coordinates [default: under the model]
        #[arg(long, value_name = "H", value_parser = values::coordinate, allow_hyphen_values = true)]
        ground_height: f64 => Settings::ground_height;
        /// How much of the model it mirrors, from 0 to 1 [default: 0]
        #[arg(long, value_name = "SHARE", value_parser = values::share, allow_hyphen_values = true)]
        ground_reflection: f32 => Settings::ground_reflection;
        /// How dark its shadow is, from 0 to 1 [default: 1]
        #[arg(long, value_name = "SHARE", value_parser = values::share, allow_hyphen_values = true)]
        shadow_strength: f32 => Settings::shadow_strength;
        /// From 0 for the shadow that the light casts, to 1 for that of an overcast sky [default: 0]
        #[arg(long, value_name = "SHARE", value_parser = values::share, allow_hyphen_values = true)]
        shadow_softness: f32 => Settings::shadow_softness;
    }
}

#[derive(Args)]
pub struct SettingsFlags {
    /// Start from the settings in this TOML or JSON file; flags win over it
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    #[command(flatten)]
    picture: PictureFlags,
    #[command(flatten)]
    camera: CameraFlags,
    /// Draw only these pixels of a picture of --size, counted from its top left corner
    #[arg(long, value_name = "X,Y,WIDTH,HEIGHT", value_parser = values::numbers::<u32, 4>, help_heading = "Camera")]
    crop: Option<[u32; 4]>,
    /// Add a light, such as 'area orbit=-20,40 size=40x25 temperature=5200 lux=2'; repeatable. It is a sun, point, spot or
    /// area, and may have orbit=AZ,EL, distance=RADII or position=X,Y,Z; target=X,Y,Z; lux; color or temperature; and size
    /// and cone in degrees
    #[arg(long, value_name = "KIND KEY=VALUE...", help_heading = "Light")]
    light: Vec<Lamp>,
    #[command(flatten)]
    lighting: LightFlags,
    #[command(flatten)]
    floor: FloorFlags,
    #[command(flatten)]
    paths: PathFlags,
}

impl SettingsFlags {
    /// `suggested` are an input's. A settings file takes their place, but for their size unless it has another than the default.
    pub fn settings(&self, suggested: Settings) -> Result<Settings, Refusal> {
        let [width, height] = suggested.get_size();
        let mut settings =
            self.settings.as_ref().map(Settings::load).transpose().map_err(Refusal::Input)?.unwrap_or(suggested);
        if settings.get_size() == Settings::new().get_size() {
            settings = settings.size(width, height);
        }
        settings =
            self.paths.apply(self.floor.apply(self.lighting.apply(self.camera.apply(self.picture.apply(settings)))));
        settings = self.light.iter().cloned().fold(settings, Settings::light);
        let settings = self.crop.into_iter().try_fold(settings, cropped)?;
        let camera = settings.get_camera();
        if camera.get_eye().is_some() && camera.get_eye() == camera.get_target() {
            return Err(Refusal::usage("--eye and --target must differ"));
        }
        if settings.get_path_trace() > 0 && settings.get_shading() == Shading::Stylized {
            return Err(Refusal::usage("--path-trace needs --shading pbr"));
        }
        settings.check().map(|()| settings).map_err(Refusal::usage)
    }
}

fn cropped(settings: Settings, [left, top, width, height]: [u32; 4]) -> Result<Settings, Refusal> {
    let (size, camera) = (settings.get_size(), settings.get_camera());
    let (edges, old) = ([left, top, left.saturating_add(width), top.saturating_add(height)], camera.get_crop());
    if width.min(height) == 0 || edges[2] > size[0] || edges[3] > size[1] {
        return Err(Refusal::usage(format!("--crop must lie within the {}x{} pixels of --size", size[0], size[1])));
    }
    let share = |at: usize| old[at % 2] + (old[at % 2 + 2] - old[at % 2]) * edges[at] as f32 / size[at % 2] as f32;
    Ok(settings.size(width, height).camera(camera.crop([0, 1, 2, 3].map(share))))
}

/// Flags that the others leave without effect.
pub fn idle_flags(settings: &Settings) -> impl Iterator<Item = &'static str> + use<> {
    let is_sunless = settings.get_sun().is_none() && settings.get_shading() == Shading::Physical;
    let is_shadowless = !settings.get_shadows() && settings.get_path_trace() == 0;
    let untraced = |is_given: bool, warning| (is_given && settings.get_path_trace() == 0).then_some(warning);
    let (camera, usual) = (settings.get_camera(), Settings::new());
    let floor = |it: &Settings| (it.get_ground_height(), it.get_ground_reflection(), it.get_shadow_strength());
    let is_pinhole = settings.get_aperture() == 0.0;
    [
        untraced(settings.get_denoise(), "--denoise has no effect without --path-trace"),
        untraced(settings.get_clamp().is_some(), "--clamp has no effect without --path-trace"),
        untraced(settings.get_noise_level().is_some(), "--noise-level has no effect without --path-trace"),
        untraced(settings.get_time_limit().is_some(), "--time-limit has no effect without --path-trace"),
        untraced(!is_pinhole, "--aperture has no effect without --path-trace"),
        (is_pinhole && settings.get_focus_distance().is_some())
            .then_some("--focus-distance has no effect without --aperture"),
        (is_sunless && settings.get_sun_intensity().is_some()).then_some("--sun-intensity has no effect without --sun"),
        (!camera.fits_model() && camera.get_fill().or(camera.get_span()).is_some())
            .then_some("--fill and --span have no effect with --eye, --camera or --extrinsics; --zoom has"),
        (!settings.get_ground() && floor(settings) != floor(&usual))
            .then_some("--ground-height, --ground-reflection and --shadow-strength have no effect without --ground"),
        (is_shadowless && settings.get_ground() && settings.get_ground_reflection() == 0.0)
            .then_some("--ground has no effect with --shadows off"),
    ]
    .into_iter()
    .flatten()
}
