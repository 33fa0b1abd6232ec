//! From a scene and its settings to what a back end draws.

use std::sync::Arc;

use glam::{Mat3, Mat4, UVec2, Vec3};
use lustra_formats::Limit;
use lustra_material::{Quantity, Shading, ToneMap};
use lustra_render::environment::Environment;
use lustra_render::trace::{ThinLens, Tracing, USUAL_CLAMP};
use lustra_render::{Clusters, DisplayTransform, Effort, Frame, Ground, MAX_LIGHT, View};
use lustra_scene::{Light, LightKind, PlacedLight, srgb_decode};

use crate::assembly::{Assembly, Polish};
use crate::error::require;
use crate::framing::Subject;
use crate::rig::Rig;
use crate::scene::Staged;
use crate::warp::{Face, Warp};
use crate::{Background, Error, Pipeline, Scene, Settings};

/// Where the sun of a stylized scene with no light lies, in view space: above and left of the camera.
const DEFAULT_SUN: Vec3 = Vec3::new(-0.45, 0.6, 0.66);

/// The pixels of a pinhole picture to one of the distorted picture that is made of it, so that resampling blurs little.
const FACE_FINENESS: f32 = 1.5;

/// The floor's albedo where the background has no colour, and the most that it takes from one.
const FLOOR_GREY: f32 = 0.5;
const FLOOR_WHITE: f32 = 0.8;

/// The azimuth for which environments are laid out.
const USUAL_AZIMUTH: f32 = 35.0;

pub(crate) struct Plan {
    pub frame: Frame,
    pub display: DisplayTransform,
    /// If the lens distorts. The frame's view then is not drawn itself.
    pub warp: Option<Warp>,
    pub polish: Option<Polish>,
}

impl Plan {
    pub fn new(scene: &Scene, settings: &Settings, size: [u32; 2]) -> Result<Self, Error> {
        settings.clone().size(size[0], size[1]).check()?;
        scene
            .limits
            .check(Limit::PicturePixels, UVec2::from(size).as_u64vec2().element_product())
            .map_err(Error::input)?;
        let (staged, view) = (scene.staged()?, view_of(scene, settings, size)?);
        let lit = settings.quantity == Quantity::Light;
        let settings = if lit { settings } else { &unlit(settings) };
        let subject = Subject::of(scene, settings)?;
        let (stage, upright) =
            (if settings.clay { staged.in_clay() } else { &staged.stage }, subject.world_from_upright);

        let shadows = settings.shadows || settings.traces_paths();
        let stylized = settings.shading == Shading::Stylized;
        let exposure = if stylized { 1.0 } else { settings.exposure.exp2() };
        let following =
            if settings.environment_follows_camera { azimuth_of(&view, upright) - USUAL_AZIMUTH } else { 0.0 };
        let rotation = settings.environment_rotation + following;
        let Rig { lights: lamps, panels } = Rig::new(settings, subject, rotation);
        let around = if settings.ground { settings.environment.above_floor() } else { &settings.environment };
        let bounded = |environment: Arc<Environment>, intensity: f32| {
            let most = MAX_LIGHT / exposure / environment.mean.max_element();
            (environment, intensity.min(most))
        };
        let surroundings = || around.prefiltered(&scene.limits).map(|it| bounded(it, settings.environment_intensity));
        let (environment, environment_intensity) = match (stylized, panels.is_empty()) {
            (true, _) => (Environment::white(), settings.ambient.min(MAX_LIGHT)),
            (_, true) => surroundings()?,
            _ => bounded(around.with_lamps((surroundings()?.1, panels), &scene.limits)?, 1.0),
        };

        let mut lights: Vec<_> = stage.lights.iter().filter(|_| settings.file_lights).cloned().chain(lamps).collect();
        let default_sun = (stylized && lights.is_empty()).then(|| view.world_from_view.transform_vector3(DEFAULT_SUN));
        lights.extend(settings.sun.map(Vec3::from).or(default_sun).map(|toward| sun(toward, settings.sun_strength())));

        let has_triangles = stage.batches.iter().any(|batch| batch.geometry.triangle_count() > 0);
        let indirect = settings.wants_indirect_light() && has_triangles;
        let floor = floor_of(settings, subject).filter(|_| settings.ground);
        let ground = floor.filter(|it| shadows && it.strength > 0.0).map(|it| it.within(&view));
        let backdrop = match settings.background {
            Background::Srgb(bytes) => Some(Vec3::from(bytes.map(f32::from)) / 255.0),
            Background::Transparent | Background::Environment => None,
        };
        let (shading, data, has_shadow) = (settings.shading, settings.quantity.is_data(), ground.is_some());
        let display = DisplayTransform { shading, tone_map: settings.tone_map, backdrop, data, has_shadow };
        let frame = Frame {
            stage: if shadows { staged.shells.opened(&staged.stage, stage, &view) } else { stage.clone() },
            lights: if lit { lights } else { Vec::new() },
            view,
            shading,
            quantity: settings.quantity,
            environment,
            environment_intensity,
            environment_from_world: Mat3::from_rotation_y(-rotation.to_radians()) * upright.transpose(),
            sky: (settings.background == Background::Environment).then(surroundings).transpose()?,
            background: display.backdrop_radiance(),
            exposure,
            shadows,
            indirect,
            ground,
            hides_model: false,
            point_size: settings.point_size,
            samples: settings.samples,
            pipeline: settings.pipeline,
            effort: Effort::of(settings.quality, indirect),
        };
        let warp = settings.camera.distortion.map(|distortion| Warp::new(&view, distortion));
        let reflection = settings.ground_reflection;
        Ok(Self {
            frame,
            display,
            warp,
            polish: floor.filter(|_| reflection > 0.0).map(|ground| Polish { ground, reflection }),
        })
    }

    /// That of the floor's shadow alone, whether or not `settings` show it.
    pub fn of_shadow(scene: &Scene, settings: &Settings) -> Result<Self, Error> {
        let plain = settings.clone().quantity(Quantity::Light).path_trace(0).shadows(true).indirect(false);
        let Self { frame, display, warp, .. } = Self::new(scene, &plain, settings.size)?;
        let ground = floor_of(settings, Subject::of(scene, settings)?).map(|it| it.within(&frame.view));
        Ok(Self { frame: Frame { ground, hides_model: true, sky: None, ..frame }, display, warp, polish: None })
    }

    /// Whether its own frame is all that is drawn.
    pub fn is_one_frame(&self) -> bool {
        self.warp.is_none() && self.polish.is_none()
    }

    /// What is drawn for it, and how that becomes one picture.
    pub fn frames(&self, scene: &Scene) -> Result<(Vec<Frame>, Assembly), Error> {
        let warp = self.warp.clone().map(|warp| (warp.faces(FACE_FINENESS), warp)).map(|(faces, warp)| (warp, faces));
        let frames =
            warp.as_ref().map_or_else(|| Ok(vec![self.frame.clone()]), |(_, faces)| self.frames_of(faces, scene))?;
        let Some(polish) = self.polish else { return Ok((frames, Assembly { warp, polish: None })) };
        let staged = scene.staged()?;
        let mirrored = |frame @ Frame { view, .. }: &Frame| {
            let matrices = (view.view_from_world * polish.ground.mirror(), view.clip_from_view);
            Frame {
                view: View { whole: view.whole, ..fitted(staged, matrices, view.size, 0.0) },
                ground: None,
                ..frame.clone()
            }
        };
        let both = frames.iter().cloned().chain(frames.iter().map(mirrored)).map(|frame| Frame { sky: None, ..frame });
        Ok((both.collect(), Assembly { warp, polish: Some((polish, frames)) }))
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
    let (staged, camera) = (scene.staged()?, &settings.camera);
    let matrices = camera.matrices(Subject::of(scene, settings)?, size[0] as f32 / size[1] as f32)?;
    Ok(View { whole: camera.window.whole(), ..fitted(staged, matrices, size.into(), camera.near_in(&staged.stage)) })
}

/// In degrees.
fn azimuth_of(view: &View, world_from_upright: Mat3) -> f32 {
    let [up, backward] = [1, 2].map(|axis| world_from_upright.transpose() * view.world_from_view.col(axis).truncate());
    // From straight above or below, the picture's own up tells it.
    let level = if backward.with_y(0.0).length() > 1e-3 * backward.length() { backward } else { -up * backward.y };
    libm::atan2f(level.x, level.z).to_degrees()
}

fn floor_of(settings: &Settings, Subject { stage, bounds, world_from_upright, .. }: Subject) -> Option<Ground> {
    let bounds = (!bounds.is_empty()).then(|| settings.camera.floor(stage).unwrap_or(bounds))?;
    let ground = Ground::under(bounds, world_from_upright.y_axis);
    let (up, own) = (ground.up, ground.up.dot(ground.centre));
    let rise = settings.ground_height.map_or(0.0, |height| (height - stage.origin.dot(up.as_dvec3())) as f32 - own);
    let (strength, softness) = (settings.shadow_strength, settings.shadow_softness);
    Some(Ground {
        centre: ground.centre + up * rise,
        radius: ground.radius - rise.min(0.0),
        strength,
        softness,
        ..ground
    })
}

fn fitted(Staged { stage, clusters, .. }: &Staged, (view, projection): (Mat4, Mat4), size: UVec2, near: f32) -> View {
    let clear_depth = |view: &View| clusters.get_or_init(|| Clusters::new(stage)).clear_depth(stage, view);
    View::new(view, projection, size, stage.bounds, near, clear_depth)
}

/// `settings` without all that would change the value of a quantity.
fn unlit(settings: &Settings) -> Settings {
    let background = Some(settings.background).filter(|it| *it != Background::Environment).unwrap_or_default();
    let plain = settings.clone().shading(Shading::Physical).pipeline(Pipeline::Forward).background(background);
    plain.clay(false).shadows(false).ground(false).exposure(0.0).tone_map(ToneMap::None)
}

fn sun(toward: Vec3, [intensity, stylized_intensity]: [f32; 2]) -> PlacedLight {
    let light = Light { intensity, stylized_intensity, ..Light::new(LightKind::Directional) };
    PlacedLight { light, position: Vec3::ZERO, direction: -toward.as_dvec3().normalize().as_vec3() }
}
