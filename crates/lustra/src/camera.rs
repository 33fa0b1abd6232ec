//! Where a picture is taken from.

use glam::dcamera::rh::view::look_to_mat4;
use glam::{DMat4, DVec3, Mat3, Mat4, Vec2, Vec4};
use lustra_scene::{Axis, Bounds, Lens, PlacedCamera, Stage};

use crate::Named;
use crate::distortion::Distortion;
use crate::error::{no_such, require};
use crate::framing::{self, Subject};
use crate::node::affine;
use crate::window::Window;
use crate::{Error, Intrinsics, Matrix};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Mount {
    /// Far enough to show the whole model, at this azimuth and elevation or at a good one.
    Orbit(Option<[f32; 2]>),
    Eye(DVec3),
    File(String),
    Matrix(Matrix),
    /// The map from view space to the file's own, and the corners there of the box that stands on the floor.
    Fixed(DMat4, Option<[DVec3; 2]>),
}

/// A camera. Positions are in the file's own coordinates, and the near and far planes follow the scene, though
/// a camera of the file sees nothing before its own near plane.
///
/// Of [`orbit`](Self::orbit), [`eye`](Self::eye), [`file_camera`](Self::file_camera),
/// [`world_to_camera`](Self::world_to_camera) and [`view_matrix`](Self::view_matrix), the last one called places it.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Camera {
    pub(crate) place: Mount,
    pub(crate) target: Option<DVec3>,
    pub(crate) fov: Option<f32>,
    pub(crate) orthographic: bool,
    pub(crate) projection: Option<Matrix>,
    pub(crate) distortion: Option<Distortion>,
    /// The depth before which it sees nothing.
    pub(crate) near: f32,
    pub(crate) fill: Option<f32>,
    pub(crate) span: Option<f32>,
    pub(crate) roll: f32,
    pub(crate) window: Window,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            place: Mount::Orbit(None),
            target: None,
            fov: None,
            orthographic: false,
            projection: None,
            distortion: None,
            near: 0.0,
            fill: None,
            span: None,
            roll: 0.0,
            window: Window::WHOLE,
        }
    }
}

const DEFAULT_FOV: f32 = 30.0;
/// To a space that looks along +Z with +Y down, and back.
pub(crate) const OPENCV_FROM_VIEW: DMat4 = DMat4::from_diagonal(glam::DVec4::new(1.0, -1.0, -1.0, 1.0));

impl Camera {
    /// A three-quarter view from the front that fits the model, turned if a flat one would be edge-on.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fits the model from a direction, in degrees: `azimuth` from the front (+Z) towards +X, and `elevation`
    /// above the horizon.
    pub fn orbit(self, azimuth: f32, elevation: f32) -> Self {
        Self { place: Mount::Orbit(Some([azimuth, elevation])), ..self }
    }

    /// Stands at `eye`.
    pub fn eye(self, eye: [f64; 3]) -> Self {
        Self { place: Mount::Eye(eye.into()), ..self }
    }

    /// Looks at `target` from its eye or orbit, and not at the middle of the model.
    pub fn target(self, target: [f64; 3]) -> Self {
        Self { target: Some(target.into()), ..self }
    }

    /// Takes the place and lens of one of the file's cameras, by its name, its node's name or its number.
    pub fn file_camera(self, name: &str) -> Self {
        Self { place: Mount::File(name.to_owned()), ..self }
    }

    /// Takes an affine map from the world to a space that looks along −Z with +Y up. It need not be rigid.
    pub fn view_matrix(self, view_from_world: Matrix) -> Self {
        Self { place: Mount::Matrix(view_from_world), ..self }
    }

    /// Takes the columns of OpenCV's and COLMAP's extrinsic matrix, to a space that looks along +Z with +Y down.
    pub fn world_to_camera(self, camera_from_world: [[f64; 4]; 4]) -> Self {
        Self {
            place: Mount::Fixed(DMat4::from_cols_array_2d(&camera_from_world).inverse() * OPENCV_FROM_VIEW, None),
            ..self
        }
    }

    /// Takes the lens of a picture of `size`, in place of the field of view.
    pub fn intrinsics(self, intrinsics: Intrinsics, size: [u32; 2]) -> Self {
        self.projection_matrix(intrinsics.projection(size).to_cols_array_2d())
    }

    /// Has its rays depart from a pinhole's.
    pub fn distortion(self, distortion: Distortion) -> Self {
        Self { distortion: Some(distortion), ..self }
    }

    /// Has it see nothing before this depth.
    pub fn near(self, depth: f32) -> Self {
        Self { near: depth, ..self }
    }

    /// The vertical field of view in degrees; 30 by default.
    pub fn fov(self, degrees: f32) -> Self {
        Self { fov: Some(degrees), ..self }
    }

    /// Makes the rays parallel. What lies at the target keeps the size that it has in perspective.
    pub fn orthographic(self, orthographic: bool) -> Self {
        Self { orthographic, ..self }
    }

    /// Takes a right-handed perspective or orthographic projection, which may be off-centre, reversed or
    /// infinite, in place of the field of view.
    pub fn projection_matrix(self, clip_from_view: Matrix) -> Self {
        Self { projection: Some(clip_from_view), ..self }
    }

    /// The share of the picture's width or height that a fitted model takes: 0.9 by default, and 0.78 on a floor.
    pub fn fill(self, share: f32) -> Self {
        Self { fill: Some(share), ..self }
    }

    /// Has the picture's height span so many metres at the middle of the model, in place of fitting that, so that models
    /// share a scale. A file that states no unit counts as in metres.
    pub fn span(self, metres: f32) -> Self {
        Self { span: Some(metres), ..self }
    }

    /// Magnifies the picture about its target by a longer lens, from where it stands.
    pub fn zoom(self, zoom: f32) -> Self {
        Self { window: Window { zoom, ..self.window }, ..self }
    }

    /// Shifts its lens to the right and up, by shares of the picture's width and height. Upright lines stay so.
    pub fn shift(self, right: f32, up: f32) -> Self {
        Self { window: Window { shift: [right, up], ..self.window }, ..self }
    }

    /// Turns it about its axis, so that the model turns clockwise in the picture by these degrees.
    pub fn roll(self, degrees: f32) -> Self {
        Self { roll: degrees, ..self }
    }

    /// Shows only what lies within these left, top, right and bottom edges, which run from 0 to 1. The settings' size is
    /// that of the part.
    pub fn crop(self, edges: [f32; 4]) -> Self {
        Self { window: Window { crop: edges, ..self.window }, ..self }
    }

    /// What [`crop`](Self::crop) has set.
    pub fn get_crop(&self) -> [f32; 4] {
        self.window.crop
    }

    /// Whether it finds its own distance from the model, which [`fill`](Self::fill) and [`span`](Self::span) need.
    pub fn fits_model(&self) -> bool {
        matches!(self.place, Mount::Orbit(_))
    }

    /// What [`fill`](Self::fill) has set.
    pub fn get_fill(&self) -> Option<f32> {
        self.fill
    }

    /// What [`span`](Self::span) has set.
    pub fn get_span(&self) -> Option<f32> {
        self.span
    }

    /// Its vertical field of view in degrees, unless a camera of the file or a projection has another.
    pub fn get_fov(&self) -> f32 {
        self.fov.unwrap_or(DEFAULT_FOV)
    }

    /// Its eye, if [`eye`](Self::eye) placed it.
    pub fn get_eye(&self) -> Option<[f64; 3]> {
        if let Mount::Eye(eye) = self.place { Some(eye.into()) } else { None }
    }

    /// Its azimuth and elevation, if [`orbit`](Self::orbit) placed it.
    pub fn get_orbit(&self) -> Option<[f32; 2]> {
        if let Mount::Orbit(angles) = self.place { angles } else { None }
    }

    /// The camera of the file, if [`file_camera`](Self::file_camera) placed it.
    pub fn get_file_camera(&self) -> Option<&str> {
        if let Mount::File(name) = &self.place { Some(name) } else { None }
    }

    /// What [`target`](Self::target) has set.
    pub fn get_target(&self) -> Option<[f64; 3]> {
        self.target.map(Into::into)
    }

    /// What [`orthographic`](Self::orthographic) has set.
    pub fn get_orthographic(&self) -> bool {
        self.orthographic
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let fov = self.get_fov();
        require(fov > 0.0 && fov < 180.0, format!("the field of view must be between 0 and 180 degrees, not {fov}"))?;
        self.projection.map(checked_projection).transpose()?;
        require(self.fill.is_none_or(|share| (0.01..=1.0).contains(&share)), "the fill must be from 0.01 to 1")?;
        require(self.span.is_none_or(|it| it.is_normal() && it > 0.0), "the span must be finite and above 0")?;
        require(self.roll.is_finite(), "the camera's roll must be finite")?;
        self.window.check()?;
        let is_placed = !matches!(self.place, Mount::Fixed(pose, _) if !(pose.is_finite() && pose.row(3).abs_diff_eq(glam::DVec4::W, 1e-6)));
        require(is_placed, "the camera's matrix must be affine, and have an inverse")?;
        require((0.0..=1e30).contains(&self.near), "the camera's near plane must be finite and not negative")?;
        if let Some(Distortion::RadialTangential(terms) | Distortion::Fisheye(terms)) = self.distortion {
            require(
                terms.k.iter().chain(&terms.p).all(|term| term.is_finite()),
                "the camera's distortion must be finite",
            )?;
        }
        require(self.target.is_none_or(DVec3::is_finite), "the camera's target must be finite")
    }

    /// The depth before which it sees nothing of `stage`.
    pub(crate) fn near_in(&self, stage: &Stage) -> f32 {
        let Mount::File(name) = &self.place else { return self.near };
        camera_named(stage, name).map_or(0.0, |placed| placed.camera.near)
    }

    /// The box that stands on the floor, if it is not the stage's own. A series of poses shares one.
    pub(crate) fn floor(&self, stage: &Stage) -> Option<Bounds> {
        let Mount::Fixed(_, corners) = self.place else { return None };
        corners.map(|corners| Bounds::around(corners.map(|corner| (corner - stage.origin).as_vec3())))
    }

    /// Its azimuth and elevation, if it is placed by fitting the model.
    pub(crate) fn orbit_around(&self, subject: Subject) -> Option<[f32; 2]> {
        let Mount::Orbit(angles) = self.place else { return None };
        Some(angles.unwrap_or_else(|| framing::good_orbit(subject)))
    }

    /// Its right, up and backward axes on an orbit.
    pub(crate) fn axes(&self, world_from_upright: Mat3, orbit: [f32; 2]) -> Mat3 {
        framing::orbit_axes(world_from_upright, orbit) * Mat3::from_rotation_z(self.roll.to_radians())
    }

    /// That of a picture of this `aspect`, with `lens` unless it has been given one.
    pub(crate) fn projection_with(&self, lens: Lens, aspect: f32) -> Mat4 {
        let own = || projection_of(lens, self.window.whole_aspect(aspect));
        self.window.apply(self.projection.map_or_else(own, |given| Mat4::from_cols_array_2d(&given)))
    }

    /// The tangents of the angles from its axis to the nearer side of the picture, across and up.
    pub(crate) fn tangents(&self, aspect: f32) -> Vec2 {
        match self.projection.map(|matrix| Mat4::from_cols_array_2d(&matrix)).filter(|it| it.z_axis.w != 0.0) {
            Some(Mat4 { x_axis, y_axis, z_axis, .. }) => {
                let room = (1.0 - (Vec2::new(z_axis.x, z_axis.y) / z_axis.w).abs()).max(Vec2::splat(0.05));
                room / Vec2::new(x_axis.x, y_axis.y).abs()
            }
            None => Vec2::new(self.window.whole_aspect(aspect), 1.0) * (0.5 * self.get_fov().to_radians()).tan(),
        }
    }

    /// The view matrix in the stage's space, and a projection whose depth row is not yet filled.
    pub(crate) fn matrices(&self, subject: Subject, aspect: f32) -> Result<(Mat4, Mat4), Error> {
        let fov = self.get_fov();
        self.check()?;
        let tangents = self.tangents(aspect);
        let (view, lens) = self.aim(subject, tangents)?;
        let focus = self.target.map_or(subject.center().as_dvec3(), |target| target - subject.stage.origin);
        let lens = match lens {
            Some(lens @ Lens::Orthographic { .. }) => lens,
            Some(lens) if self.fov.is_none() && !self.orthographic => lens,
            _ if self.orthographic => {
                Lens::Orthographic { half_height: view.transform_point3(focus).length() as f32 * tangents.y }
            }
            _ => Lens::Perspective { fov_y: fov.to_radians() },
        };
        let is_rolled = self.fits_model() || self.roll == 0.0;
        let view = if is_rolled { view } else { DMat4::from_rotation_z(-f64::from(self.roll).to_radians()) * view };
        let (view, projection) = (view.as_mat4(), self.projection_with(lens, aspect));
        require(
            view.is_finite() && projection.is_finite(),
            "the camera is too far from the model, or too close to its target",
        )?;
        Ok((view, projection))
    }

    /// The view matrix, and the lens if the place decides it.
    fn aim(&self, subject: Subject, tangents: Vec2) -> Result<(DMat4, Option<Lens>), Error> {
        let (origin, upright) = (subject.stage.origin, subject.world_from_upright);
        let target = self.target.map(|target| target - origin);
        match &self.place {
            Mount::Orbit(angles) => {
                require(
                    angles.is_none_or(|angles| Vec2::from(angles).is_finite()),
                    "the camera's orbit must be finite",
                )?;
                let axes = self.axes(upright, angles.unwrap_or_else(|| framing::good_orbit(subject)));
                let (eye, half_height) =
                    framing::fit(subject, axes, tangents, target.map(|target| target.as_vec3()), self.orthographic);
                let view = look_to_mat4(eye.as_dvec3(), -axes.z_axis.as_dvec3(), axes.y_axis.as_dvec3());
                Ok((view, self.orthographic.then_some(Lens::Orthographic { half_height })))
            }
            Mount::Eye(eye) => {
                let direction = (target.unwrap_or(subject.center().as_dvec3()) - (eye - origin)).try_normalize();
                let direction = direction
                    .ok_or_else(|| Error::invalid("the camera's eye must be finite, and apart from its target"))?;
                let (up, front) = (upright.y_axis.as_dvec3(), upright.z_axis.as_dvec3());
                // Looking straight down, the model's front goes to the bottom of the picture.
                let up = if direction.cross(up).length() > 1e-7 { up } else { front * direction.dot(up) };
                Ok((look_to_mat4(eye - origin, direction, up), None))
            }
            Mount::Fixed(file_from_view, _) => Ok((file_from_view.inverse() * DMat4::from_translation(origin), None)),
            Mount::File(name) => camera_named(subject.stage, name)
                .map(|placed| (placed.world_from_view.as_daffine3().inverse().into(), Some(placed.camera.lens))),
            Mount::Matrix(matrix) => {
                let view = DMat4::from(affine(*matrix)?.as_daffine3());
                require(view.determinant().is_normal(), "the view matrix must have an inverse")?;
                Ok((view * DMat4::from_translation(origin), None))
            }
        }
    }
}

fn camera_named<'a>(stage: &'a Stage, name: &str) -> Result<&'a PlacedCamera, Error> {
    let named = stage.cameras.iter().find(|placed| placed.camera.name == name || placed.node_name == name);
    let found = named.or_else(|| stage.cameras.iter().find(|placed| name.parse() == Ok(placed.index)));
    found.ok_or_else(|| {
        no_such("camera", name, &stage.cameras.iter().map(|placed| placed.camera.name.as_str()).collect::<Vec<_>>())
    })
}

fn projection_of(lens: Lens, aspect: f32) -> Mat4 {
    let (half_height, z_axis, w_axis) = match lens {
        Lens::Perspective { fov_y } => ((0.5 * fov_y).tan(), Vec4::NEG_W, Vec4::ZERO),
        Lens::Orthographic { half_height } => (half_height, Vec4::ZERO, Vec4::W),
    };
    Mat4::from_cols(Vec4::X / (aspect * half_height), Vec4::Y / half_height, z_axis, w_axis)
}

fn checked_projection(matrix: Matrix) -> Result<Mat4, Error> {
    let m = Mat4::from_cols_array_2d(&matrix);
    let unsheared =
        [m.x_axis.y, m.x_axis.w, m.y_axis.x, m.y_axis.w] == [0.0; 4] && m.x_axis.x != 0.0 && m.y_axis.y != 0.0;
    let (perspective, parallel) = (m.z_axis.w < 0.0 && m.w_axis.w == 0.0, m.z_axis.w == 0.0 && m.w_axis.w > 0.0);
    let holds = m.is_finite() && unsheared && (perspective || parallel);
    require(holds, "the projection must be a right-handed perspective or orthographic matrix, given as columns")
        .map(|()| m)
}

impl Named for Axis {
    const NAMES: &[(&str, Self)] = &[
        ("x", Self::X),
        ("y", Self::Y),
        ("z", Self::Z),
        ("-x", Self::NegativeX),
        ("-y", Self::NegativeY),
        ("-z", Self::NegativeZ),
    ];
}
