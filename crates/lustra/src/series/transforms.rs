//! The views of a `transforms.json`, in the dialects of nerfstudio and instant-ngp.

use std::f64::consts::PI;
use std::path::Path;

use glam::{DMat4, DVec2, DVec4, UVec2};
use lustra_formats::{Limits, read_file};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::lighting::Lighting;
use crate::normalization::Normalized;
use crate::{Coefficients, Distortion, Error, ErrorKind, Settings, Viewpoint, colmap, intrinsics};

/// An hour at 25 frames a second, and a bound on what a damaged animation can ask for.
pub(crate) const MAX_FRAMES: usize = 100_000;

/// The lenses, poses, moments and variants of a `transforms.json` or a COLMAP model, for a [`Series`](crate::Series).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Transforms {
    pub(crate) frames: Vec<GivenView>,
    /// The file, with its links resolved.
    #[cfg_attr(target_arch = "wasm32", serde(skip))]
    pub(crate) file: Option<std::ffi::OsString>,
    /// The number of the animation that their times are of.
    pub(crate) animation: Option<u64>,
    pub(crate) normalized: Option<Normalized>,
    settings: Option<Box<Settings>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct GivenView {
    pose: [f64; 16],
    lens: LensFields,
    pub time: Option<f32>,
    pub variant: Option<String>,
    light: Option<Lighting>,
}

/// A frame's own members win over those at the top of the file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct LensFields {
    camera_model: Option<String>,
    camera_angle_x: Option<f64>,
    camera_angle_y: Option<f64>,
    fl_x: Option<f64>,
    fl_y: Option<f64>,
    cx: Option<f64>,
    cy: Option<f64>,
    w: Option<f64>,
    h: Option<f64>,
    k1: f64,
    k2: f64,
    k3: f64,
    k4: f64,
    p1: f64,
    p2: f64,
    /// nerfstudio's list of those six.
    distortion_params: Option<[f64; 6]>,
    znear: f32,
    // instant-ngp's words for its models.
    is_fisheye: bool,
    latlong: Option<Value>,
    ftheta_p0: Option<Value>,
}

enum Projection {
    Parallel,
    Central(Option<Distortion>),
}

const FOCAL_LENGTHS: [&str; 4] = ["fl_x", "fl_y", "camera_angle_x", "camera_angle_y"];

fn member<T: serde::de::DeserializeOwned>(value: Option<&Value>, name: &str) -> Result<Option<T>, String> {
    value.map(T::deserialize).transpose().map_err(|error| format!("\"{name}\": {error}"))
}

impl Transforms {
    /// Reads a file in nerfstudio's or instant-ngp's dialect, or a COLMAP model in text or binary, whose images come in the
    /// order of their names. A folder may hold either.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path =
            Some(path.as_ref().join("transforms.json")).filter(|it| it.is_file()).unwrap_or(path.as_ref().into());
        let wrong = |cause: String| Error::new(ErrorKind::Input, format!("{}: {cause}", path.display()));
        let top = match colmap::read::find(&path) {
            Some(images) => {
                let frames = colmap::read::frames(&images).map_err(|cause| Error::new(ErrorKind::Input, cause))?;
                Map::from_iter([("frames".to_owned(), frames)])
            }
            None if path.is_dir() => {
                return Err(wrong("the folder holds no transforms.json and no COLMAP model".into()));
            }
            None => {
                let bytes = read_file(&path, &Limits::default()).map_err(Error::input)?;
                serde_json::from_str(&lustra_formats::decode_text(&bytes))
                    .map_err(|it| wrong(format!("invalid JSON: {it}")))?
            }
        };
        let mut transforms =
            Self { file: path.canonicalize().ok().map(Into::into), ..Self::parse(top).map_err(wrong)? };
        if let Some(settings) = &mut transforms.settings {
            settings.check().map_err(|error| wrong(error.to_string()))?;
            settings.environment = settings.environment.under(lustra_formats::folder_of(&path));
        }
        Ok(transforms)
    }

    fn parse(mut top: Map<String, Value>) -> Result<Self, String> {
        let frames = match top.remove("frames") {
            Some(Value::Array(frames)) if (1..=MAX_FRAMES).contains(&frames.len()) => frames,
            _ => return Err(format!("\"frames\" must be a list of 1 to {MAX_FRAMES} views")),
        };
        // Another program may mean something else by these names.
        let is_ours = top.contains_key("lustra");
        let normalized = member(top.get("normalization").filter(|_| is_ours), "normalization")?;
        let settings = member(top.get("settings").filter(|_| is_ours), "settings")?;
        top.retain(|key, member| !(member.is_array() || member.is_object()) || key == "distortion_params");
        let view = |frame: &Value| {
            let rows = Vec::<[f64; 4]>::deserialize(&frame["transform_matrix"]).unwrap_or_default();
            let pose = match rows[..] {
                [x, y, z] | [x, y, z, [0.0, 0.0, 0.0, 1.0]] => {
                    DMat4::from_cols_array_2d(&[x, y, z, DVec4::W.into()]).transpose()
                }
                _ => DMat4::ZERO,
            };
            if !pose.determinant().is_normal() {
                return Err("\"transform_matrix\" must be the 4 rows of an affine map that has an inverse".to_owned());
            }
            let mut members = top.clone();
            if ["fl_x", "camera_angle_x"].iter().any(|key| frame.get(key).is_some()) {
                members.retain(|key, _| !FOCAL_LENGTHS.contains(&key.as_str()));
            }
            members.extend(frame.as_object().cloned().unwrap_or_default());
            members.retain(|_, member| !member.is_null());
            let lens = LensFields::deserialize(Value::Object(members)).map_err(|error| error.to_string())?;
            lens.viewpoint(pose, [1, 1])?;
            let time = frame["time"].as_f64().map(|time| time as f32).filter(|time| time.is_finite());
            Ok(GivenView {
                pose: pose.to_cols_array(),
                lens,
                time,
                variant: frame["variant"].as_str().map(str::to_owned),
                light: member(frame.get("light").filter(|_| is_ours), "light")?,
            })
        };
        let each =
            frames.iter().enumerate().map(|(at, frame)| view(frame).map_err(|cause| format!("frame {at}: {cause}")));
        Ok(Self {
            file: None,
            normalized,
            settings,
            frames: each.collect::<Result<_, _>>()?,
            animation: top.get("animation").and_then(Value::as_u64),
        })
    }

    /// The number of the animation that its times are of, if the file says.
    pub fn animation(&self) -> Option<u64> {
        self.animation
    }

    /// The settings that its pictures were drawn with, as far as Lustra has recorded them, and with the size of the first.
    pub fn settings(&self) -> Settings {
        let settings = self.settings.as_deref().cloned().unwrap_or_default();
        Settings { size: self.size(settings.size[0]).unwrap_or(settings.size), ..settings }
    }

    /// The size of the first view's picture, as far as the file says. Where it gives only the angles, that has `default_width`.
    pub fn size(&self, default_width: u32) -> Option<[u32; 2]> {
        self.frames[0].lens.size(default_width)
    }

    /// Each view, with the size of its picture.
    pub fn views(&self, default_width: u32) -> Result<Vec<(Viewpoint, [u32; 2])>, Error> {
        let view = |GivenView { lens, pose, .. }: &GivenView| {
            let size = lens.size(default_width).unwrap_or([default_width; 2]);
            Ok((lens.viewpoint(DMat4::from_cols_array(pose), size).map_err(Error::invalid)?, size))
        };
        self.frames.iter().map(view).collect()
    }

    pub(crate) fn viewpoints(&self, settings: &Settings) -> Result<Vec<Viewpoint>, String> {
        let (recorded, now) = (Lighting::of(&self.settings()), Lighting::of(settings));
        let viewpoint = |view: &GivenView| {
            let mut viewpoint = view.lens.viewpoint(DMat4::from_cols_array(&view.pose), settings.size)?;
            viewpoint.lighting = view.light.map(|own| own.replayed(recorded, now));
            Ok(viewpoint)
        };
        self.frames.iter().map(viewpoint).collect()
    }
}

impl LensFields {
    fn size(&self, default_width: u32) -> Option<[u32; 2]> {
        let Self { w, h, camera_angle_x, camera_angle_y, .. } = *self;
        let width = w.unwrap_or(default_width.into());
        let by_angles = || Some(width * (0.5 * camera_angle_y?).tan() / (0.5 * camera_angle_x?).tan());
        Some([width, w.and(h).or_else(by_angles)?].map(|side| (side.round() as u32).max(1)))
    }

    fn model(&self) -> Result<Projection, String> {
        let [k @ .., p1, p2] = self.distortion_params.unwrap_or([self.k1, self.k2, self.k3, self.k4, self.p1, self.p2]);
        let terms = Coefficients { k, p: [p1, p2] };
        let name = self.camera_model.as_deref().unwrap_or("PINHOLE");
        Ok(Projection::Central(match name.to_ascii_uppercase().as_str() {
            _ if self.ftheta_p0.is_some() => return Err("an f-theta lens cannot be drawn".to_owned()),
            // The second is in the files that Lustra 0.1 wrote.
            "ORTHOPHOTO" | "ORTHOGRAPHIC" => return Ok(Projection::Parallel),
            "EQUIRECTANGULAR" => Some(Distortion::Equirectangular),
            _ if self.latlong.as_ref().is_some_and(|it| *it != false) => Some(Distortion::Equirectangular),
            "OPENCV_FISHEYE" | "SIMPLE_RADIAL_FISHEYE" | "RADIAL_FISHEYE" => Some(Distortion::Fisheye(terms)),
            _ if self.is_fisheye => Some(Distortion::Fisheye(terms)),
            "SIMPLE_PINHOLE" | "PINHOLE" | "SIMPLE_RADIAL" | "RADIAL" | "OPENCV" => {
                (terms != Coefficients::default()).then_some(Distortion::RadialTangential(terms))
            }
            _ => {
                let known = "PINHOLE, OPENCV, OPENCV_FISHEYE, EQUIRECTANGULAR and ORTHOPHOTO";
                return Err(format!("the camera_model \"{name}\" cannot be drawn; {known} can"));
            }
        }))
    }

    /// For a picture of `size`, which shows as much across as the file's did.
    fn viewpoint(&self, pose: DMat4, size: [u32; 2]) -> Result<Viewpoint, String> {
        let (model, size) = (self.model()?, UVec2::from(size).as_dvec2());
        let own_width = self.w.unwrap_or(size.x);
        let own = DVec2::new(own_width, self.h.unwrap_or(own_width * size.y / size.x));
        let from_angle = |angle: Option<f64>, side: f64| {
            angle.filter(|angle| (0.0..PI).contains(angle)).map(|it| 0.5 * side / (0.5 * it).tan())
        };
        let in_pixels = |length: Option<f64>| self.w.and(length);
        let (across, down) = match (in_pixels(self.fl_x), &model) {
            // Unless its focal lengths say otherwise, a panorama goes all the way round.
            (None, Projection::Central(Some(Distortion::Equirectangular))) => (Some(0.5 * own.x), Some(own.y)),
            (across, _) => (
                across.or(from_angle(self.camera_angle_x, own.x)),
                in_pixels(self.fl_y).or(from_angle(self.camera_angle_y, own.y)),
            ),
        };
        let focal = DVec2::new(across.or(down).unwrap_or(0.0), down.or(across).unwrap_or(0.0));
        let off_centre = |at: Option<f64>, side: f64| in_pixels(at).map_or(0.0, |at| at - 0.5 * side);

        let ndc_per_pixel = 2.0 / size * (size.x / own.x);
        let shift = DVec2::new(off_centre(self.cx, own.x), -off_centre(self.cy, own.y)) * ndc_per_pixel;
        let projection = intrinsics::projection(focal * ndc_per_pixel, shift, matches!(model, Projection::Parallel));
        let distortion = if let Projection::Central(distortion) = model { distortion } else { None };
        if !(projection.is_finite() && focal.min_element() > 0.0 && own.min_element() > 0.0) {
            return Err("the lens needs \"fl_x\" with \"w\", or \"camera_angle_x\" in radians".to_owned());
        }
        let mut viewpoint = Viewpoint::new(pose, projection);
        (viewpoint.distortion, viewpoint.near) = (distortion, self.znear.clamp(0.0, 1e30));
        Ok(viewpoint)
    }
}
