//! Cameras that keep their distance, aim and lens over a series of pictures.

use std::borrow::Cow;

use glam::{Affine3A, DMat4, DQuat, DVec3, Mat4, Vec3};
use lustra_scene::{Bounds, Lens, Stage};

use crate::camera::{Mount, OPENCV_FROM_VIEW};
use crate::distortion::Distortion;
use crate::framing::{self, Subject};
use crate::lighting::Lighting;
use crate::scene::Staged;
use crate::{Axis, Camera, Error, Intrinsics, Scene, Settings};

/// The side that one picture of a series is taken from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Angle {
    /// That of the settings' camera, with the model turned clockwise by these degrees under the same light.
    Turn(f32),
    /// This azimuth and elevation in degrees, with the light staying where it is on the model.
    Orbit([f32; 2]),
    /// The same with a distance and a field of view of its own; without the first it fits the model alone.
    Free { orbit: [f32; 2], distance: Option<f32>, fov: Option<f32> },
}

/// A camera that no longer depends on what it shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// From a space that looks along −Z with +Y up to the file's own coordinates.
    pub(crate) file_from_view: DMat4,
    /// Its depth row says nothing.
    pub(crate) clip_from_view: Mat4,
    pub(crate) distortion: Option<Distortion>,
    /// The depth before which it sees nothing.
    pub(crate) near: f32,
    /// The degrees by which the environment and the sun have followed the camera about the up axis.
    turn: f32,
    up: Axis,
    /// In place of that, and of the settings'.
    pub(crate) lighting: Option<Lighting>,
    /// The corners of the box around every pose of the series.
    pub(crate) floor: Option<[DVec3; 2]>,
}

impl Viewpoint {
    pub(crate) fn new(file_from_view: DMat4, clip_from_view: Mat4) -> Self {
        Self {
            file_from_view,
            clip_from_view,
            distortion: None,
            near: 0.0,
            turn: 0.0,
            up: Axis::Y,
            lighting: None,
            floor: None,
        }
    }

    /// The map from the camera's space, which looks along −Z with +Y up, to the file's own coordinates, as columns.
    pub fn pose(&self) -> [[f64; 4]; 4] {
        self.file_from_view.to_cols_array_2d()
    }

    /// Its lens, for a picture of this size.
    pub fn intrinsics(&self, width: u32, height: u32) -> Intrinsics {
        Intrinsics::of(self.clip_from_view, [width, height])
    }

    /// The columns of OpenCV's and COLMAP's extrinsic matrix, to a space that looks along +Z with +Y down.
    pub fn world_to_camera(&self) -> [[f64; 4]; 4] {
        (OPENCV_FROM_VIEW * self.file_from_view.inverse()).to_cols_array_2d()
    }

    /// The depth before which it sees nothing.
    pub fn near(&self) -> f32 {
        self.near
    }

    /// The camera with which `settings` show `scene`.
    pub fn of(scene: &Scene, settings: &Settings) -> Result<Self, Error> {
        let (subject @ Subject { stage, .. }, camera) = (Subject::of(scene, settings)?, &settings.camera);
        let (view, projection) = camera.matrices(subject, settings.size[0] as f32 / settings.size[1] as f32)?;
        let (pose, floor) = match camera.place {
            Mount::Fixed(pose, floor) => (pose, floor),
            _ => (DMat4::from_translation(stage.origin) * view.as_dmat4().inverse(), None),
        };
        Ok(Self { distortion: camera.distortion, near: camera.near_in(stage), floor, ..Self::new(pose, projection) })
    }

    /// How its rays depart from a pinhole's.
    pub fn distortion(&self) -> Option<Distortion> {
        self.distortion
    }

    /// A camera that fits all of `scenes` at once. For one, or for several alike, it is the one that each gets alone.
    pub fn fitting(scenes: &[&Scene], settings: &Settings) -> Result<Self, Error> {
        viewpoint_of_all(settings, scenes)
    }

    /// The metres that the picture's height spans at the middle of what it shows of `scene`, as [`Camera::span`] takes them.
    pub(crate) fn span(&self, scene: &Scene, camera: &Camera) -> f32 {
        let middle = camera.target.or(self.floor.map(|[min, max]| min.midpoint(max))).unwrap_or_default();
        let depth = -self.file_from_view.inverse().transform_point3(middle).z as f32;
        let reach = if self.clip_from_view.z_axis.w == 0.0 { 1.0 } else { depth };
        let magnification = camera.window.apply(Mat4::IDENTITY).y_axis.y;
        2.0 * reach * magnification / self.clip_from_view.y_axis.y * scene.metres_per_unit().unwrap_or(1.0) as f32
    }

    /// The least and the greatest corner of the box around every pose of its series.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        self.floor.map(|corners| corners.map(Into::into))
    }

    /// `settings` for the picture that is taken from here.
    pub fn apply(&self, settings: &Settings) -> Settings {
        let turn = about(self.up, self.turn).as_quat();
        let Self { file_from_view, clip_from_view, distortion, near, floor, .. } = *self;
        let camera = Camera { place: Mount::Fixed(file_from_view, floor), distortion, near, ..Camera::new() };
        let turned = Settings {
            camera: camera.projection_matrix(clip_from_view.to_cols_array_2d()),
            environment_rotation: settings.environment_rotation
                + if settings.environment_follows_camera { 0.0 } else { self.turn },
            light_rotation: settings.light_rotation + if settings.lights.is_empty() { 0.0 } else { self.turn },
            sun: settings.sun.map(|toward| (turn * Vec3::from(toward)).into()),
            ..settings.clone()
        };
        self.lighting.into_iter().fold(turned, |settings, lighting| lighting.apply(settings))
    }
}

fn about(up: Axis, degrees: f32) -> DQuat {
    DQuat::from_axis_angle(up.direction().into(), f64::from(degrees).to_radians())
}

fn box_around<'a>(
    count: usize,
    scene_at: impl Fn(usize) -> Result<Cow<'a, Scene>, Error>,
) -> Result<Option<[DVec3; 2]>, Error> {
    (0..count).try_fold(None, |all: Option<[DVec3; 2]>, index| {
        let own = scene_at(index)?.bounds()?.map(|corners| corners.map(DVec3::from));
        Ok(all.into_iter().chain(own).reduce(|[low, high], [min, max]| [low.min(min), high.max(max)]))
    })
}

/// Puts one floor under all the poses that `viewpoints` show, as [`viewpoints`] does.
pub(crate) fn share_floor<'a>(
    viewpoints: &mut [Viewpoint],
    scene_at: impl Fn(usize) -> Result<Cow<'a, Scene>, Error>,
) -> Result<(), Error> {
    let floor = box_around(viewpoints.len(), scene_at)?;
    viewpoints.iter_mut().for_each(|viewpoint| viewpoint.floor = floor);
    Ok(())
}

/// One viewpoint for each of `angles`, where `scene_at` gives what that picture shows. If the settings' camera is
/// one that fits the model, these are all as near as they can be without cropping any picture.
pub(crate) fn viewpoints<'a>(
    settings: &Settings,
    angles: &[Angle],
    scene_at: impl Fn(usize) -> Result<Cow<'a, Scene>, Error>,
) -> Result<Vec<Viewpoint>, Error> {
    let floor = box_around(angles.len(), &scene_at)?;
    let (camera, aspect) = (&settings.camera, settings.size[0] as f32 / settings.size[1] as f32);
    let tangents = camera.tangents(aspect);
    let pivot = camera.target.or(floor.map(|[min, max]| min.midpoint(max))).unwrap_or_default();

    let (mut viewpoints, mut first_orbit) = (Vec::with_capacity(angles.len()), None);
    // Of the fitted ones: their places in the list, and the greatest distance and half height that one needs.
    let (mut fitted, mut distance, mut half_height) = (Vec::new(), 0.0f32, 0.0f32);
    for (index, &angle) in angles.iter().enumerate() {
        let scene = scene_at(index)?;
        let (stage, up) = (&scene.staged()?.stage, settings.up_of(&scene));
        let upright = up.world_from_upright();
        let local = |point: DVec3| (point - stage.origin).as_vec3();
        let bounds = Bounds::around(floor.into_iter().flatten().map(local));
        let subject = Subject::of(&scene, settings)?.with(stage, bounds);
        let (orbit, turn) = match angle {
            Angle::Free { orbit, distance, fov } => {
                let own = Camera { fov: fov.or(camera.fov), ..camera.clone() };
                let (axes, tangents) = (camera.axes(upright, orbit), own.tangents(aspect));
                let (distance, half_height) = distance.map(|it| (it, it * tangents.y)).unwrap_or_else(|| {
                    let (eye, half) = framing::fit(subject, axes, tangents, Some(local(pivot)), camera.orthographic);
                    ((eye - local(pivot)).dot(axes.z_axis), half)
                });
                let eye = pivot + axes.z_axis.as_dvec3() * f64::from(distance);
                let pose = DMat4::from_translation(eye) * DMat4::from_mat3(axes.as_dmat3());
                let lens = fitted_lens(&own, half_height, aspect);
                viewpoints.push(Viewpoint { distortion: camera.distortion, up, floor, ..Viewpoint::new(pose, lens) });
                continue;
            }
            Angle::Orbit(orbit) => (Some(orbit), 0.0),
            // A picture on its own need not keep the middle of the model in its middle.
            Angle::Turn(turn) if angles.len() == 1 => (None, turn),
            Angle::Turn(turn) => (*first_orbit.get_or_insert_with(|| camera.orbit_around(subject)), turn),
        };
        let (from_pivot, clip_from_view) = if let Some(orbit) = orbit {
            let axes = camera.axes(upright, [orbit[0] + turn, orbit[1]]);
            let (eye, half) = framing::fit(subject, axes, tangents, Some(local(pivot)), camera.orthographic);
            (distance, half_height) = (distance.max((eye - local(pivot)).dot(axes.z_axis)), half_height.max(half));
            fitted.push(index);
            (DMat4::from_mat3(axes.as_dmat3()), Mat4::ZERO)
        } else {
            let (view, projection) = camera.matrices(subject, aspect)?;
            let unturned = DMat4::from_translation(stage.origin - pivot) * view.as_dmat4().inverse();
            (DMat4::from_quat(about(up, turn)) * unturned, projection)
        };
        let file_from_view = DMat4::from_translation(pivot) * from_pivot;
        let near = if orbit.is_some() { 0.0 } else { camera.near_in(stage) };
        viewpoints.push(Viewpoint {
            file_from_view,
            clip_from_view,
            distortion: camera.distortion,
            near,
            turn,
            up,
            lighting: None,
            floor,
        });
    }
    for index in fitted {
        viewpoints[index].file_from_view *= DMat4::from_translation(DVec3::Z * f64::from(distance));
        viewpoints[index].clip_from_view = fitted_lens(camera, half_height, aspect);
    }
    Ok(viewpoints)
}

fn fitted_lens(camera: &Camera, half_height: f32, aspect: f32) -> Mat4 {
    let lens = match camera.orthographic {
        true => Lens::Orthographic { half_height },
        false => Lens::Perspective { fov_y: 2.0 * camera.tangents(aspect).y.atan() },
    };
    camera.projection_with(lens, aspect)
}

fn viewpoint_of_all(settings: &Settings, scenes: &[&Scene]) -> Result<Viewpoint, Error> {
    let mut all = Stage::default();
    for (index, scene) in scenes.iter().enumerate() {
        let Staged { stage, bounds, .. } = scene.staged()?;
        if index == 0 {
            (all.origin, all.cameras) = (stage.origin, stage.cameras.clone());
        }
        let shift = Affine3A::from_translation((stage.origin - all.origin).as_vec3());
        all.bounds = all.bounds.union(bounds.transformed(&shift));
        for mut batch in stage.batches.iter().cloned() {
            batch.instances.iter_mut().for_each(|instance| instance.world_from_mesh = shift * instance.world_from_mesh);
            all.batches.push(batch);
        }
    }
    let subject = Subject::of(scenes.first().copied().unwrap_or(&Scene::new()), settings)?.with(&all, all.bounds);
    let (view, projection) = settings.camera.matrices(subject, settings.size[0] as f32 / settings.size[1] as f32)?;
    let floor = (!all.bounds.is_empty()).then(|| [all.bounds.min, all.bounds.max].map(|it| it.as_dvec3() + all.origin));
    let own = Viewpoint::new(DMat4::from_translation(all.origin) * view.as_dmat4().inverse(), projection);
    Ok(Viewpoint { floor, near: settings.camera.near_in(&all), ..own })
}
