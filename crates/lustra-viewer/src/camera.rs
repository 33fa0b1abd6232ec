//! The camera that a person steers.

use glam::{DQuat, DVec2, DVec3};
use lustra::{Axis, Camera, Error, Scene, Settings};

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
    up: DVec3,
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
            up: DVec3::Y,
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
        self.placing = Placing::File(number);
    }

    /// Keeps the view as it is, whatever the picture's size or the file's camera do next.
    pub fn hold(&mut self) {
        self.placing = Placing::ByHand;
    }

    /// Takes the place that a fit or the file gives it, so that the next drag starts from there.
    pub fn settle(&mut self, scene: &Scene, settings: Settings, size: [u32; 2], up: Axis) -> Result<(), Error> {
        let up = DVec3::from(up.direction());
        if std::mem::replace(&mut self.up, up) != up && self.file_camera().is_none() {
            self.fit(None);
        }
        let camera = match self.placing {
            Placing::Fitted(angles, fitted) if fitted != Some(size) => {
                self.placing = Placing::Fitted(angles, Some(size));
                let camera = Camera::new().fov(self.fov);
                angles.into_iter().fold(camera, |camera, [azimuth, elevation]| camera.orbit(azimuth, elevation))
            }
            Placing::File(_) => self.camera(),
            _ => return Ok(()),
        };
        let [low, high] = scene.bounds()?.unwrap_or_default().map(DVec3::from);
        (self.middle, self.extent) =
            (low.midpoint(high), Some(low.distance(high)).filter(|it| *it > 0.0).unwrap_or(1.0));

        let settings = settings.size(size[0], size[1]).camera(camera);
        let [x, y] = size.map(|side| 0.5 * side as f32);
        let (centre, top) = (scene.ray(&settings, [x, y])?, scene.ray(&settings, [x, 0.0])?);
        let (origin, forward) = (DVec3::from(centre.origin()), DVec3::from(centre.direction()));
        self.target = origin + forward * (self.middle - origin).dot(forward).max(0.05 * self.extent);
        self.eye = origin;
        if self.file_camera().is_some() {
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
        self.forward().cross(self.up).normalize_or(self.up.any_orthonormal_vector())
    }

    /// The way to the target after a turn to the right and down, in radians.
    fn turned(&self, by: DVec2) -> DVec3 {
        let (pitch, steepest) = (self.forward().dot(self.up).clamp(-1.0, 1.0).asin(), f64::from(STEEPEST).to_radians());
        let tilt = DQuat::from_axis_angle(self.right(), (pitch - by.y).clamp(-steepest, steepest) - pitch);
        DQuat::from_axis_angle(self.up, -by.x) * tilt * (self.target - self.eye)
    }

    /// Goes round the target, so that the model follows a drag. Radians.
    pub fn orbit(&mut self, by: DVec2) {
        self.eye = self.target - self.turned(by);
        self.hold();
    }

    /// Turns on the spot. Radians.
    pub fn look_around(&mut self, by: DVec2) {
        self.target = self.eye + self.turned(by);
        self.hold();
    }

    fn shift(&mut self, by: DVec3) {
        (self.eye, self.target) = (self.eye + by, self.target + by);
        self.hold();
    }

    /// Slides what lies at the target to the right and down, in heights of the picture.
    pub fn pan(&mut self, by: DVec2) {
        let (right, height) = (self.right(), 2.0 * self.distance() * self.tangent());
        self.shift((right.cross(self.forward()) * by.y - right * by.x) * height);
    }

    /// Moves right, up and forward, in diagonals of the model.
    pub fn fly(&mut self, by: DVec3) {
        self.shift((self.right() * by.x + self.up * by.y + self.forward() * by.z) * self.extent);
    }

    /// Magnifies what lies at the target.
    pub fn zoom(&mut self, factor: f64) {
        let distance = (self.distance() / factor).clamp(RANGE[0] * self.extent, RANGE[1] * self.extent);
        self.eye = self.target - self.forward() * distance;
        self.hold();
    }

    /// Puts `point` in the middle of the picture, and comes closer.
    pub fn focus(&mut self, point: DVec3) {
        let depth = if self.orthographic { self.distance() } else { (point - self.eye).dot(self.forward()) };
        self.shift(point - self.target);
        self.zoom(1.5 * self.distance() / depth);
    }
}
