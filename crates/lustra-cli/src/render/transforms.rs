//! `transforms.json`, in which NeRF and Gaussian-splatting tools keep the cameras of a set of pictures.
//!
//! A pose maps the camera's space, which looks along −Z with +Y up, to the model's own, and is written in rows.
//! Pixel coordinates start at the top left corner of the picture, so the centre of the first pixel is (0.5, 0.5).

use std::path::{Component, Path, PathBuf};

use glam::{DMat4, DVec2, DVec4, Mat4, UVec2};
use lustra::Scene;
use lustra::internal::{self, Viewpoint};
use lustra_formats::{Limits, read_file};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::channels::Layer;
use super::job::{Script, Shot};
use super::series::MAX_FRAMES;
use crate::inspect::json::{SCHEMA, shortest};
use crate::models::common_start;

const ORTHOGRAPHIC: &str = "ORTHOGRAPHIC";

/// The views of a file.
pub struct Views(Vec<(DMat4, Lens)>);

/// A frame's own members win over those at the top of the file.
#[derive(Deserialize)]
struct Lens {
    camera_model: Option<String>,
    camera_angle_x: Option<f64>,
    camera_angle_y: Option<f64>,
    fl_x: Option<f64>,
    fl_y: Option<f64>,
    cx: Option<f64>,
    cy: Option<f64>,
    w: Option<f64>,
    h: Option<f64>,
    k1: Option<f64>,
    k2: Option<f64>,
    k3: Option<f64>,
    k4: Option<f64>,
    p1: Option<f64>,
    p2: Option<f64>,
}

impl Views {
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = read_file(path, &Limits::default()).map_err(|error| error.to_string())?;
        Self::parse(&bytes).map_err(|cause| format!("{}: {cause}", path.display()))
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut top: Map<String, Value> =
            serde_json::from_slice(bytes).map_err(|error| format!("invalid JSON: {error}"))?;
        let frames = match top.remove("frames") {
            Some(Value::Array(frames)) if (1..=MAX_FRAMES).contains(&frames.len()) => frames,
            _ => return Err(format!("\"frames\" must be a list of 1 to {MAX_FRAMES} views")),
        };
        top.retain(|_, member| member.is_number() || member.is_string());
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
            members.extend(frame.as_object().cloned().unwrap_or_default());
            let lens = Lens::deserialize(Value::Object(members)).map_err(|error| error.to_string())?;
            lens.projection([1, 1]).ok_or("the lens needs \"fl_x\" with \"w\", or \"camera_angle_x\" in radians")?;
            Ok((pose, lens))
        };
        let each =
            frames.iter().enumerate().map(|(at, frame)| view(frame).map_err(|cause| format!("frame {at}: {cause}")));
        each.collect::<Result<_, _>>().map(Self)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// That of the first view's picture, if the file says.
    pub fn size(&self) -> Option<[u32; 2]> {
        let Lens { w, h, .. } = self.0[0].1;
        Some([w?, h?].map(|side| (side.round() as u32).max(1)))
    }

    pub fn are_distorted(&self) -> bool {
        self.0
            .iter()
            .any(|(_, it)| [it.k1, it.k2, it.k3, it.k4, it.p1, it.p2].iter().flatten().any(|&term| term != 0.0))
    }

    pub fn viewpoints(&self, size: [u32; 2]) -> Vec<Viewpoint> {
        self.0.iter().map(|(pose, lens)| Viewpoint::new(*pose, lens.projection(size).unwrap_or_default())).collect()
    }
}

impl Lens {
    /// For a picture of `size`, which shows as much across as the file's did.
    fn projection(&self, size: [u32; 2]) -> Option<Mat4> {
        let size = UVec2::from(size).as_dvec2();
        let own_width = self.w.unwrap_or(size.x);
        let own = DVec2::new(own_width, self.h.unwrap_or(own_width * size.y / size.x));
        let from_angle = |angle: Option<f64>, side: f64| {
            angle.filter(|angle| (0.0..std::f64::consts::PI).contains(angle)).map(|it| 0.5 * side / (0.5 * it).tan())
        };
        let in_pixels = |length: Option<f64>| self.w.and(length);
        let across = in_pixels(self.fl_x).or(from_angle(self.camera_angle_x, own.x));
        let down = in_pixels(self.fl_y).or(from_angle(self.camera_angle_y, own.y).filter(|_| across.is_none()));
        let focal = DVec2::new(across.or(down)?, down.or(across)?);
        let off_centre = |at: Option<f64>, side: f64| in_pixels(at).map_or(0.0, |at| at - 0.5 * side);

        let ndc_per_pixel = 2.0 / size * (size.x / own.x);
        let shift = DVec2::new(off_centre(self.cx, own.x), -off_centre(self.cy, own.y)) * ndc_per_pixel;
        let (scale, centre) = (focal * ndc_per_pixel, shift.extend(0.0).extend(1.0));
        let is_parallel = self.camera_model.as_deref() == Some(ORTHOGRAPHIC);
        let (z_axis, w_axis) = if is_parallel { (DVec4::ZERO, centre) } else { (-centre, DVec4::ZERO) };
        let projection = DMat4::from_cols(DVec4::X * scale.x, DVec4::Y * scale.y, z_axis, w_axis).as_mat4();
        (projection.is_finite() && focal.min_element() > 0.0 && own.min_element() > 0.0).then_some(projection)
    }
}

fn intrinsics(projection: Mat4, [width, height]: [u32; 2]) -> Value {
    let (is_parallel, half) = (projection.z_axis.w == 0.0, 0.5 * UVec2::new(width, height).as_vec2());
    let centre = if is_parallel { projection.w_axis } else { -projection.z_axis };
    let (across, down) = (projection.x_axis.x, projection.y_axis.y);
    let mut members = json!({
        "camera_model": if is_parallel { ORTHOGRAPHIC } else { "PINHOLE" }, "w": width, "h": height,
        "fl_x": shortest(across * half.x), "fl_y": shortest(down * half.y),
        "cx": shortest((1.0 + centre.x) * half.x), "cy": shortest((1.0 - centre.y) * half.y),
    });
    if !is_parallel {
        members["camera_angle_x"] = shortest(2.0 * across.recip().atan()).into();
        members["camera_angle_y"] = shortest(2.0 * down.recip().atan()).into();
    }
    members
}

/// The file at `path` that describes the shots of `script`.
pub fn describe(path: &Path, script: &Script, viewpoints: &[Viewpoint], scene: &Scene, size: [u32; 2]) -> Vec<u8> {
    let folder = path.parent().unwrap_or(path);
    let entry = |Shot { variant, frame, files }: &Shot| {
        let mut entry = intrinsics(viewpoints[*frame].clip_from_view, size);
        entry["transform_matrix"] = json!(viewpoints[*frame].file_from_view.transpose().to_cols_array_2d());
        entry["file_path"] = relative(&files[0].1, folder).into();
        for (layer, file) in files.iter().filter(|(layer, _)| *layer != Layer::Color) {
            entry[format!("{}_file_path", layer.name().replace('-', "_"))] = relative(file, folder).into();
        }
        script.frames[*frame].time.into_iter().for_each(|time| entry["time"] = shortest(time).into());
        variant.iter().for_each(|&at| entry["variant"] = internal::variants(scene)[at].clone().into());
        entry
    };
    let mut file = intrinsics(viewpoints[0].clip_from_view, size);
    file["schema"] = SCHEMA.into();
    file["frames"] = script.shots.iter().map(entry).collect();
    for (layer, _) in &script.shots[0].files {
        if let Some((key, names)) = layer.names(scene) {
            file[key] = (1..).zip(names).map(|(id, name): (u32, _)| json!({"id": id, "name": name})).collect();
        }
    }
    format!("{file:#}\n").into_bytes()
}

/// The way from `folder` to `file`, with `/` in it. Both come from one template.
fn relative(file: &Path, folder: &Path) -> String {
    let shared = common_start(file, folder).components().count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(file.components().skip(shared)).collect();
    way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
