//! The camera that a person steers.

use glam::{DQuat, DVec2, DVec3};
use lustra::{Axis, Camera, Error, Scene, Settings, Viewpoint};

use crate::model::Model;

const DEFAULT_FOV: f32 = 30.0;
/// Degrees. Short of the pole, where the direction of view would no longer say which way is up.
pub const STEEPEST: f32 = 89.9;
/// The nearest and the farthest that the eye may be from its target, in diagonals of the model.
const RANGE: [f64; 2] = [1e-4, 1e3];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Placing {
    /// To show the whole model from this azimuth and elevation, or from a good one. It follows the picture's
    /// size, which is held here once it has been fitted.
    Fitted(Option<[f32; 2]>, Option<[u32; 2]>),
    /// By the file's camera with this number.
    File(usize),
    ByHand,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rig {
    placing: Placing,
    eye: DVec3,
    target: DVec3,
    up: Axis,
    is_whole: bool,
    /// The model's middle and diagonal.
    middle: DVec3,
    extent: f64,
    pub fov: f32,
    pub orthographic: bool,
}

impl Default for Rig {
    fn default() -> Self {
        Self {
            placing: Placing::Fitted(None, None),
            eye: DVec3::Z,
            target: DVec3::ZERO,
            up: Axis::Y,
            is_whole: true,
            middle: DVec3::ZERO,
            extent: 1.0,
            fov: DEFAULT_FOV,
            orthographic: false,
        }
    }
}

impl Rig {
    pub fn fit(&mut self, angles: Option<[f32; 2]>) {
        self.placing = Placing::Fitted(angles, None);
    }

    pub fn file_camera(&self) -> Option<usize> {
        if let Placing::File(number) = self.placing { Some(number) } else { None }
    }

    pub fn look_through(&mut self, number: usize) {
        (self.placing, self.is_whole) = (Placing::File(number), false);
    }

    /// Keeps the view as it is, whatever the picture's size or the file's camera do next.
    pub fn hold(&mut self) {
        self.placing = Placing::ByHand;
    }

    /// Whether it has come nearer, gone farther or slid aside since it showed the whole model.
    #[cfg(any(target_arch = "wasm32", test))]
    #[cfg(target_arch = "wasm32")]
    pub fn has_strayed(&self) -> bool {
        !self.is_whole
    }

    /// From where it is, for when the model is about to take other room.
    pub fn fit_again_if_whole(&mut self) {
        match self.placing {
            Placing::Fitted(angles, _) => self.fit(angles),
            Placing::ByHand if self.is_whole => {
                let back = self.up.world_from_upright().transpose() * -self.forward().as_vec3();
                self.fit(Some([back.x.atan2(back.z), back.y.asin()].map(f32::to_degrees)));
            }
            _ => {}
        }
    }

    /// Takes the place that a fit or the file gives it, so that the next drag starts from there. A fit holds every pose of
    /// the model's animation.
    pub fn settle(&mut self, model: &Model, settings: &Settings) -> Result<(), Error> {
        let (up, size) = (settings.get_up().unwrap_or(model.scene.up()), settings.get_size());
        if std::mem::replace(&mut self.up, up) != up && self.file_camera().is_none() {
            self.fit(None);
        }
        match self.placing {
            Placing::Fitted(angles, fitted) if fitted != Some(size) => {
                (self.placing, self.is_whole) = (Placing::Fitted(angles, Some(size)), true);
                let camera = angles
                    .into_iter()
                    .fold(Camera::new(), |camera, [azimuth, elevation]| camera.orbit(azimuth, elevation));
                let (settings, poses) = (settings.clone().camera(camera.fov(self.fov)), model.poses()?);
                let scenes: Vec<&Scene> = poses.iter().chain([&model.scene]).collect();
                let viewpoint = Viewpoint::fitting(&scenes, &settings)?;
                self.stand(&model.scene, &viewpoint.apply(&settings), viewpoint.bounds(), false)
            }
            Placing::File(_) => {
                self.stand(&model.scene, &settings.clone().camera(self.camera()), model.scene.bounds()?, true)
            }
            _ => Ok(()),
        }
    }

    /// Takes the place and the lens of the camera of `settings`.
    pub fn take(&mut self, scene: &Scene, settings: &Settings) -> Result<(), Error> {
        self.stray();
        self.stand(scene, settings, scene.bounds()?, true)
    }

    fn stand(
        &mut self,
        scene: &Scene,
        settings: &Settings,
        bounds: Option<[[f64; 3]; 2]>,
        takes_lens: bool,
    ) -> Result<(), Error> {
        let [low, high] = bounds.unwrap_or_default().map(DVec3::from);
        (self.middle, self.extent) =
            (low.midpoint(high), Some(low.distance(high)).filter(|it| *it > 0.0).unwrap_or(1.0));
        let [x, y] = settings.get_size().map(|side| 0.5 * side as f32);
        let (centre, top) = (scene.ray(settings, [x, y])?, scene.ray(settings, [x, 0.0])?);
        let (origin, forward) = (DVec3::from(centre.origin()), DVec3::from(centre.direction()));
        self.target = origin + forward * (self.middle - origin).dot(forward).max(0.05 * self.extent);
        self.eye = origin;
        if takes_lens {
            let half_height = origin.distance(top.origin().into());
            self.orthographic = half_height > 0.0;
            if self.orthographic {
                self.eye = self.target - forward * half_height / self.tangent();
            } else {
                self.fov = 2.0 * forward.angle_between(top.direction().into()).to_degrees() as f32;
            }
        }
        Ok(())
    }

    fn stray(&mut self) {
        (self.placing, self.is_whole) = (Placing::ByHand, false);
    }

    fn up(&self) -> DVec3 {
        self.up.direction().into()
    }

    /// Eye, target and field of view. A parallel view stands clear of the model however far it has zoomed in.
    pub fn aim(&self) -> (DVec3, DVec3, f32) {
        if !self.orthographic {
            return (self.eye, self.target, self.fov);
        }
        let clear = self.distance().max(self.extent + self.target.distance(self.middle));
        let fov = 2.0 * (self.distance() * self.tangent() / clear).atan().to_degrees();
        (self.target - self.forward() * clear, self.target, fov as f32)
    }

    pub fn camera(&self) -> Camera {
        let (eye, target, fov) = self.aim();
        match self.file_camera() {
            Some(number) => Camera::new().file_camera(&number.to_string()),
            None => Camera::new().eye(eye.into()).target(target.into()).fov(fov).orthographic(self.orthographic),
        }
    }

    pub fn distance(&self) -> f64 {
        self.eye.distance(self.target)
    }

    fn tangent(&self) -> f64 {
        f64::from(0.5 * self.fov).to_radians().tan()
    }

    fn forward(&self) -> DVec3 {
        (self.target - self.eye).normalize_or(DVec3::NEG_Z)
    }

    fn right(&self) -> DVec3 {
        self.forward().cross(self.up()).normalize_or(self.up().any_orthonormal_vector())
    }

    /// The way to the target after a turn to the right and down, in radians.
    fn turned(&self, by: DVec2) -> DVec3 {
        let (pitch, steepest) =
            (self.forward().dot(self.up()).clamp(-1.0, 1.0).asin(), f64::from(STEEPEST).to_radians());
        let tilt = DQuat::from_axis_angle(self.right(), (pitch - by.y).clamp(-steepest, steepest) - pitch);
        DQuat::from_axis_angle(self.up(), -by.x) * tilt * (self.target - self.eye)
    }

    /// Goes round the target, so that the model follows a drag. Radians.
    pub fn orbit(&mut self, by: DVec2) {
        self.eye = self.target - self.turned(by);
        self.hold();
    }

    /// Turns on the spot. Radians.
    pub fn look_around(&mut self, by: DVec2) {
        self.target = self.eye + self.turned(by);
        self.stray();
    }

    fn shift(&mut self, by: DVec3) {
        (self.eye, self.target) = (self.eye + by, self.target + by);
        self.stray();
    }

    /// Slides what lies at the target to the right and down, in heights of the picture.
    pub fn pan(&mut self, by: DVec2) {
        let (right, height) = (self.right(), 2.0 * self.distance() * self.tangent());
        self.shift((right.cross(self.forward()) * by.y - right * by.x) * height);
    }

    /// Moves right, up and forward, in diagonals of the model.
    pub fn fly(&mut self, by: DVec3) {
        self.shift((self.right() * by.x + self.up() * by.y + self.forward() * by.z) * self.extent);
    }

    /// Magnifies what lies at the target.
    pub fn zoom(&mut self, factor: f64) {
        let distance = (self.distance() / factor).clamp(RANGE[0] * self.extent, RANGE[1] * self.extent);
        self.eye = self.target - self.forward() * distance;
        self.stray();
    }

    /// Puts `point` in the middle of the picture, and comes closer.
    pub fn focus(&mut self, point: DVec3) {
        let depth = if self.orthographic { self.distance() } else { (point - self.eye).dot(self.forward()) };
        self.shift(point - self.target);
        self.zoom(1.5 * self.distance() / depth);
    }
}
