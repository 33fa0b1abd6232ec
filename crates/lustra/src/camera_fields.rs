//! A camera in a settings file.

use glam::{DMat4, DVec3};
use serde::{Deserialize, Serialize};

use crate::camera::Mount;
use crate::window::Window;
use crate::{Camera, Distortion, Matrix};

macro_rules! fields {
    ($($name:ident: $type:ty,)+) => {
        #[derive(Default, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        struct Fields {
            $(#[serde(skip_serializing_if = "Option::is_none")] $name: Option<$type>,)+
        }
    };
}

fields! {
    orbit: [f32; 2],
    eye: [f64; 3],
    file_camera: String,
    view_matrix: Matrix,
    pose: [[f64; 4]; 4],
    floor: [[f64; 3]; 2],
    target: [f64; 3],
    fov: f32,
    orthographic: bool,
    projection_matrix: Matrix,
    near: f32,
    distortion: Distortion,
    fill: f32,
    span: f32,
    zoom: f32,
    shift: [f32; 2],
    roll: f32,
    crop: [f32; 4],
}

impl Serialize for Camera {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = Fields {
            target: self.get_target(),
            fov: self.fov,
            orthographic: Some(self.orthographic),
            projection_matrix: self.projection,
            near: Some(self.near).filter(|near| *near > 0.0),
            distortion: self.distortion,
            fill: self.fill,
            span: self.span,
            zoom: Some(self.window.zoom).filter(|it| *it != Window::WHOLE.zoom),
            shift: Some(self.window.shift).filter(|it| *it != Window::WHOLE.shift),
            roll: Some(self.roll).filter(|it| *it != 0.0),
            crop: Some(self.window.crop).filter(|it| *it != Window::WHOLE.crop),
            ..Fields::default()
        };
        match self.place.clone() {
            Mount::Orbit(angles) => fields.orbit = angles,
            Mount::Eye(eye) => fields.eye = Some(eye.into()),
            Mount::File(name) => fields.file_camera = Some(name),
            Mount::Matrix(matrix) => fields.view_matrix = Some(matrix),
            Mount::Fixed(pose, floor) => {
                (fields.pose, fields.floor) =
                    (Some(pose.to_cols_array_2d()), floor.map(|corners| corners.map(Into::into)));
            }
        }
        fields.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Camera {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = Fields::deserialize(deserializer)?;
        let floor = fields.floor.map(|corners| corners.map(DVec3::from));
        let places = [
            fields.orbit.map(|angles| Mount::Orbit(Some(angles))),
            fields.eye.map(|eye| Mount::Eye(eye.into())),
            fields.file_camera.map(Mount::File),
            fields.view_matrix.map(Mount::Matrix),
            fields.pose.map(|pose| Mount::Fixed(DMat4::from_cols_array_2d(&pose), floor)),
        ];
        let mut places = places.into_iter().flatten();
        let place = places.next().unwrap_or(Mount::Orbit(None));
        if places.next().is_some() {
            return Err(serde::de::Error::custom("a camera has one of orbit, eye, file_camera, view_matrix and pose"));
        }
        Ok(Self {
            place,
            target: fields.target.map(Into::into),
            fov: fields.fov,
            orthographic: fields.orthographic.unwrap_or_default(),
            projection: fields.projection_matrix,
            distortion: fields.distortion,
            fill: fields.fill,
            span: fields.span,
            roll: fields.roll.unwrap_or_default(),
            window: Window {
                zoom: fields.zoom.unwrap_or(Window::WHOLE.zoom),
                shift: fields.shift.unwrap_or(Window::WHOLE.shift),
                crop: fields.crop.unwrap_or(Window::WHOLE.crop),
            },
            near: fields.near.unwrap_or_default().clamp(0.0, 1e30),
        })
    }
}
