//! From a scene and its settings to what a back end draws.

use glam::{Mat3, Mat4, UVec2, Vec3};
use lustra_formats::Limit;
use lustra_material::{Quantity, Shading, ToneMap};
use lustra_render::environment::Environment;
use lustra_render::trace::{ThinLens, Tracing, USUAL_CLAMP};
use lustra_render::{Clusters, DisplayTransform, Effort, Frame, Ground, MAX_LIGHT, View};
use lustra_scene::{Light, LightKind, PlacedLight, srgb_decode};

use crate::error::require;
use crate::framing::Subject;
use crate::scene::Staged;
use crate::warp::{Face, Warp};
use crate::{Background, Error, Pipeline, Quality, Scene, Settings};

/// Where the sun of a stylized scene with no light lies, in view space: above and left of the camera.
const DEFAULT_SUN: Vec3 = Vec3::new(-0.45, 0.6, 0.66);

/// The pixels of a pinhole picture to one of the distorted picture that is made of it, so that resampling blurs little.
const FACE_FINENESS: f32 = 1.5;

/// The floor's albedo where the background has no colour, and the most that it takes from one.
const FLOOR_GREY: f32 = 0.5;
const FLOOR_WHITE: f32 = 0.8;

/// The lens that distorts a picture, with the pinhole pictures that it is made of.
type Warped = Option<(Warp, Vec<Face>)>;

pub(crate) struct Plan {
    pub frame: Frame,
    pub display: DisplayTransform,
    /// If the lens distorts. The frame's view then is not drawn itself.
    pub warp: Option<Warp>,
}

impl Plan {
    pub fn new(scene: &Scene, settings: &Settings, size: [u32; 2]) -> Result<Self, Error> {
        settings.clone().size(size[0], size[1]).check()?;
        scene
            .limits
            .check(Limit::PicturePixels, UVec2::from(size).as_u64vec2().element_product())
            .map_err(Error::input)?;
        let Staged { stage, bounds, .. } = scene.staged()?;
        let upright = settings.up_of(scene).world_from_upright();
        let view = view_of(scene, settings, size)?;

        let lit = settings.quantity == Quantity::Light;
        let settings = if lit { settings } else { &unlit(settings) };
        let shadows = settings.shadows || settings.traces_paths();
        let stylized = settings.shading == Shading::Stylized;
        let exposure = if stylized { 1.0 } else { settings.exposure.exp2() };
        let surroundings = || -> Result<_, Error> {
            let environment = settings.environment.prefiltered(&scene.limits)?;
            let most = MAX_LIGHT / exposure / environment.mean.max_element();
            Ok((environment, settings.environment_intensity.min(most)))
        };
        let (environment, environment_intensity) =
            if stylized { (Environment::white(), settings.ambient.min(MAX_LIGHT)) } else { surroundings()? };
        let default_sun =
            (stylized && stage.lights.is_empty()).then(|| view.world_from_view.transform_vector3(DEFAULT_SUN));
        let sun = settings.sun.map(Vec3::from).or(default_sun).map(|toward| sun(toward, settings.sun_strength()));
        let has_triangles = stage.batches.iter().any(|batch| batch.geometry.triangle_count() > 0);
        let indirect =
            settings.indirect && shadows && !stylized && settings.quality != Quality::Interactive && has_triangles;
        let frame = Frame {
            stage: stage.clone(),
            lights: stage.lights.iter().cloned().chain(sun).filter(|_| lit).collect(),
            view,
            shading: settings.shading,
            quantity: settings.quantity,
            environment,
            environment_intensity,
            environment_from_world: Mat3::from_rotation_y(-settings.environment_rotation.to_radians())
                * upright.transpose(),
            sky: (settings.background == Background::Environment).then(surroundings).transpose()?,
            exposure,
            shadows,
            indirect,
            ground: (settings.ground && shadows && !bounds.is_empty())
                .then(|| Ground::under(settings.camera.floor(stage).unwrap_or(*bounds), upright.y_axis)),
            point_size: settings.point_size,
            samples: settings.samples,
            pipeline: settings.pipeline,
            effort: Effort::of(settings.quality, indirect),
        };
        let backdrop = match settings.background {
            Background::Srgb(bytes) => Some(Vec3::from(bytes.map(f32::from)) / 255.0),
            Background::Transparent | Background::Environment => None,
        };
        let display = DisplayTransform {
            shading: settings.shading,
            tone_map: settings.tone_map,
            backdrop,
            data: settings.quantity.is_data(),
        };
        let warp = settings.camera.distortion.map(|distortion| Warp::new(&view, distortion));
        Ok(Self { frame, display, warp })
    }

    /// What is drawn for it: its own frame, or one for each face of its warp.
    pub fn frames(&self, scene: &Scene) -> Result<(Vec<Frame>, Warped), Error> {
        let Some(warp) = self.warp.clone() else { return Ok((vec![self.frame.clone()], None)) };
        let faces = warp.faces(FACE_FINENESS);
        Ok((self.frames_of(&faces, scene)?, Some((warp, faces))))
    }

    /// What a path tracer takes beside the frames.
    pub fn tracing(&self, scene: &Scene, settings: &Settings) -> Result<Tracing, Error> {
        let focus = || settings.focus_distance.map_or_else(|| self.natural_focus(scene, settings), Ok);
        let lens = |focus| ThinLens { radius: 0.5 * settings.aperture, focus };
        let of_backdrop = |color: Vec3| color.map(srgb_decode) * FLOOR_WHITE;
        Ok(Tracing {
            seed: settings.seed,
            clamp: settings.clamp.or(settings.denoise.then_some(USUAL_CLAMP)).filter(|clamp| *clamp > 0.0),
            lens: (settings.aperture > 0.0).then(focus).transpose()?.map(lens),
            floor_albedo: self.display.backdrop.map_or(Vec3::splat(FLOOR_GREY), of_backdrop),
            denoise: settings.denoise,
        })
    }

    /// The depth of the camera's target, else of what shows in the middle of the picture, else of the model's middle.
    fn natural_focus(&self, scene: &Scene, settings: &Settings) -> Result<f32, Error> {
        let (Frame { stage, view, .. }, middle) = (&self.frame, settings.size.map(|side| 0.5 * side as f32));
        let aimed_at = match settings.camera.target {
            None => scene.pick(scene.ray(settings, middle)?)?.map(|hit| hit.position().into()),
            target => target,
        };
        let point = aimed_at.map_or(stage.bounds.center(), |point| (point - stage.origin).as_vec3());
        Ok((-view.view_from_world.transform_point3(point).z).max(view.near))
    }

    /// The frame of each of the warp's `faces`.
    pub fn frames_of(&self, faces: &[Face], scene: &Scene) -> Result<Vec<Frame>, Error> {
        let frame = |face: &Face| {
            scene.limits.check(Limit::PicturePixels, face.size.as_u64vec2().element_product()).map_err(Error::input)?;
            let mut view = fitted(scene.staged()?, face.matrices(self.frame.view.view_from_world), face.size, 0.0);
            if self.warp.as_ref().is_some_and(|warp| !warp.is_narrow()) {
                // The floor's shadow must not fade towards the edges of a face.
                view.whole = view.whole.map(|corner| 64.0 * corner);
            }
            Ok(Frame { view, ..self.frame.clone() })
        };
        faces.iter().map(frame).collect()
    }
}

pub(crate) fn view_of(scene: &Scene, settings: &Settings, size: [u32; 2]) -> Result<View, Error> {
    require(!size.contains(&0), "a picture must be at least 1 pixel each way")?;
    let staged @ Staged { stage, bounds, .. } = scene.staged()?;
    let world_from_upright = settings.up_of(scene).world_from_upright();
    let subject = Subject { stage, bounds: *bounds, world_from_upright, on_ground: settings.ground };
    let matrices = settings.camera.matrices(subject, size[0] as f32 / size[1] as f32)?;
    Ok(fitted(staged, matrices, size.into(), settings.camera.near_in(stage)))
}

fn fitted(Staged { stage, clusters, .. }: &Staged, (view, projection): (Mat4, Mat4), size: UVec2, near: f32) -> View {
    let clear_depth = |view: &View| clusters.get_or_init(|| Clusters::new(stage)).clear_depth(stage, view);
    View::new(view, projection, size, stage.bounds, near, clear_depth)
}

/// `settings` without all that would change the value of a quantity.
fn unlit(settings: &Settings) -> Settings {
    let background = Some(settings.background).filter(|it| *it != Background::Environment).unwrap_or_default();
    let plain = settings.clone().shading(Shading::Physical).pipeline(Pipeline::Forward).background(background);
    plain.shadows(false).ground(false).exposure(0.0).tone_map(ToneMap::None)
}

fn sun(toward: Vec3, [intensity, stylized_intensity]: [f32; 2]) -> PlacedLight {
    let light = Light { intensity, stylized_intensity, ..Light::new(LightKind::Directional) };
    PlacedLight { light, position: Vec3::ZERO, direction: -toward.as_dvec3().normalize().as_vec3() }
}
