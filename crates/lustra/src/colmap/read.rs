//! The cameras of a COLMAP model, text or binary, as the frames of a `transforms.json`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{DMat4, DQuat, DVec3};
use lustra_formats::{Limits, decode_text, read_file};
use serde_json::{Value, json};

use crate::camera::OPENCV_FROM_VIEW;

/// Each model by its number, with the member of `transforms.json` for each of its parameters. Those in brackets have
/// none, and must be 0.
const MODELS: [(&str, &str); 12] = [
    ("SIMPLE_PINHOLE", "fl_x cx cy"),
    ("PINHOLE", "fl_x fl_y cx cy"),
    ("SIMPLE_RADIAL", "fl_x cx cy k1"),
    ("RADIAL", "fl_x cx cy k1 k2"),
    ("OPENCV", "fl_x fl_y cx cy k1 k2 p1 p2"),
    ("OPENCV_FISHEYE", "fl_x fl_y cx cy k1 k2 k3 k4"),
    ("FULL_OPENCV", "fl_x fl_y cx cy k1 k2 p1 p2 k3 (k4) (k5) (k6)"),
    ("FOV", "fl_x fl_y cx cy (omega)"),
    ("SIMPLE_RADIAL_FISHEYE", "fl_x cx cy k1"),
    ("RADIAL_FISHEYE", "fl_x cx cy k1 k2"),
    ("THIN_PRISM_FISHEYE", "fl_x fl_y cx cy k1 k2 p1 p2 k3 k4 (sx1) (sy1)"),
    ("RAD_TAN_THIN_PRISM_FISHEYE", "fl_x fl_y cx cy k1 k2 k3 k4 (k4) (k5) (p0) (p1) (s0) (s1) (s2) (s3)"),
];

type Read<T> = Result<T, String>;

struct Camera {
    model: usize,
    size: [u64; 2],
    parameters: Vec<f64>,
}

struct Image {
    name: String,
    camera: u32,
    /// The quaternion from w, and the translation.
    pose: [f64; 7],
}

/// The `images` file of the model that `path` is a part of, or holds.
pub(crate) fn find(path: &Path) -> Option<PathBuf> {
    let is_part = ["cameras", "images", "points3D"].iter().any(|stem| path.file_stem().is_some_and(|own| own == *stem));
    let extension = path.extension().filter(|it| is_part && (*it == "txt" || *it == "bin"));
    let beside = extension.map(|extension| path.with_file_name("images").with_extension(extension));
    let within = ["", "0", "sparse/0", "sparse"]
        .map(|folder| ["bin", "txt"].map(|end| path.join(folder).join(format!("images.{end}"))));
    beside.or_else(|| within.into_iter().flatten().find(|file| file.is_file()))
}

/// In the order of the images' names. The error names its file.
pub(crate) fn frames(images: &Path) -> Read<Value> {
    let cameras = images.with_file_name("cameras").with_extension(images.extension().unwrap_or_default());
    let is_text = images.extension().is_some_and(|extension| extension == "txt");
    let read = |path: &Path| read_file(path, &Limits::default()).map_err(|error| error.to_string());
    let within = |path: &Path, cause: String| format!("{}: {cause}", path.display());
    let (lenses, views) = (read(&cameras)?, read(images)?);
    let lenses = if is_text { text_cameras(&decode_text(&lenses)) } else { binary_cameras(Bytes(&lenses)) };
    let views = if is_text { text_images(&decode_text(&views)) } else { binary_images(Bytes(&views)) };
    let (lenses, mut views) = (lenses.map_err(|it| within(&cameras, it))?, views.map_err(|it| within(images, it))?);
    views.sort_by(|a, b| a.name.cmp(&b.name));
    let frame = |Image { name, camera, pose: [w, x, y, z, translation @ ..] }: Image| {
        let lens = lenses.get(&camera).ok_or_else(|| within(images, format!("\"{name}\" has no camera {camera}")))?;
        let mut frame = members(lens).map_err(|cause| within(&cameras, format!("camera {camera}: {cause}")))?;
        let rotation = DQuat::from_xyzw(x, y, z, w);
        let rotation = rotation * rotation.length_recip();
        let pose = DMat4::from_quat(rotation.conjugate()) * DMat4::from_translation(-DVec3::from(translation));
        frame["transform_matrix"] = json!((pose * OPENCV_FROM_VIEW).transpose().to_cols_array_2d());
        Ok(frame)
    };
    views.into_iter().map(frame).collect()
}

fn members(Camera { model, size, parameters }: &Camera) -> Read<Value> {
    let (name, keys) = MODELS[*model];
    let kind = if name.ends_with("FISHEYE") { "OPENCV_FISHEYE" } else { "OPENCV" };
    let mut members = json!({"camera_model": kind, "w": size[0], "h": size[1]});
    if keys.split(' ').count() != parameters.len() || !parameters.iter().all(|number| number.is_finite()) {
        return Err(format!("{name} takes {} finite parameters", keys.split(' ').count()));
    }
    for (key, &value) in keys.split(' ').zip(parameters) {
        match key.starts_with('(') {
            true if value != 0.0 => {
                return Err(format!("{name} cannot be drawn unless {key} is 0; undistort the model first"));
            }
            true => {}
            false => members[key] = value.into(),
        }
    }
    Ok(members)
}

fn lines(text: &str) -> impl Iterator<Item = (&str, u64)> {
    text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.starts_with('#'))
}

fn text_cameras(text: &str) -> Read<HashMap<u32, Camera>> {
    let camera = |line: &str| {
        let mut words = line.split_whitespace();
        let (id, name) = (words.next()?.parse().ok()?, words.next()?);
        let model = MODELS.iter().position(|(own, _)| own.eq_ignore_ascii_case(name))?;
        let size = [words.next()?.parse().ok()?, words.next()?.parse().ok()?];
        Some((id, Camera { model, size, parameters: words.map(|word| word.parse().ok()).collect::<Option<_>>()? }))
    };
    let wrong = |number| format!("line {number} is not CAMERA_ID MODEL WIDTH HEIGHT PARAMS, of a model that is known");
    lines(text).filter(|(line, _)| !line.is_empty()).map(|(line, at)| camera(line).ok_or_else(|| wrong(at))).collect()
}

fn text_images(text: &str) -> Read<Vec<Image>> {
    let image = |line: &str| {
        let words: Vec<&str> = line.split_whitespace().collect();
        let pose: Vec<f64> = words.get(1..8)?.iter().map(|word| word.parse().ok()).collect::<Option<_>>()?;
        let name = Some(words.get(9..)?.join(" ")).filter(|name| !name.is_empty())?;
        Some(Image { name, camera: words[8].parse().ok()?, pose: pose.try_into().ok()? })
    };
    // The line of an image's points is all numbers, in threes. It may be empty, and some programs leave it out.
    let is_of_points = |line: &str| {
        line.split_whitespace().count().is_multiple_of(3) && line.split_whitespace().all(|it| it.parse::<f64>().is_ok())
    };
    let wrong = |number| format!("line {number} is not IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME");
    lines(text).filter(|(line, _)| !is_of_points(line)).map(|(line, at)| image(line).ok_or_else(|| wrong(at))).collect()
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, count: u64) -> Read<&'a [u8]> {
        let split = usize::try_from(count).ok().and_then(|count| self.0.split_at_checked(count));
        let (taken, rest) = split.ok_or("the file is truncated")?;
        self.0 = rest;
        Ok(taken)
    }

    fn whole(&mut self, bytes: u64) -> Read<u64> {
        Ok(self.take(bytes)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn doubles(&mut self, count: usize) -> Read<Vec<f64>> {
        (0..count).map(|_| self.whole(8).map(f64::from_bits)).collect()
    }
}

fn binary_cameras(mut bytes: Bytes) -> Read<HashMap<u32, Camera>> {
    let count = bytes.whole(8)?;
    let camera = |_| {
        let (id, model, size) = (bytes.whole(4)? as u32, bytes.whole(4)? as usize, [bytes.whole(8)?, bytes.whole(8)?]);
        let (_, keys) =
            MODELS.get(model).ok_or_else(|| format!("camera {id} has the model {model}, which is not known"))?;
        Ok((id, Camera { model, size, parameters: bytes.doubles(keys.split(' ').count())? }))
    };
    (0..count).map(camera).collect()
}

fn binary_images(mut bytes: Bytes) -> Read<Vec<Image>> {
    let count = bytes.whole(8)?;
    let image = |_| {
        let (_, pose, camera) = (bytes.whole(4)?, bytes.doubles(7)?, bytes.whole(4)? as u32);
        let length = bytes.0.iter().position(|&byte| byte == 0).unwrap_or(bytes.0.len());
        let name = String::from_utf8_lossy(&bytes.take(length as u64 + 1)?[..length]).into_owned();
        let points = bytes.whole(8)?;
        bytes.take(points.saturating_mul(24))?;
        Ok(Image { name, camera, pose: std::array::from_fn(|at| pose[at]) })
    };
    (0..count).map(image).collect()
}
