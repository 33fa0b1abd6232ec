//! COLMAP's sparse models, from which Gaussian-splatting tools start.

pub(crate) mod read;

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;

use glam::{DMat3, DMat4, DQuat};
use lustra_scene::srgb_encode;

use crate::error::require;
use crate::{Coefficients, Distortion, Error, ErrorKind, Scene, Viewpoint, outputs};

/// A sparse model in COLMAP's text format. [`Transforms::load`](crate::Transforms::load) reads one.
#[derive(Clone, Debug, Default)]
pub struct Colmap {
    /// The number of each lens, by the rest of its line.
    lenses: HashMap<String, usize>,
    cameras: String,
    images: String,
    image_count: usize,
    points: String,
}

impl Colmap {
    pub(crate) const FILES: [&str; 3] = ["cameras.txt", "images.txt", "points3D.txt"];
    const POINTS: usize = 20_000;

    /// One with no views.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the picture of this `name` and `size`. COLMAP has no parallel views and no panoramas.
    pub fn add_view(&mut self, name: &str, viewpoint: &Viewpoint, [width, height]: [u32; 2]) -> Result<(), Error> {
        let is_word = !name.is_empty() && !name.contains(char::is_whitespace);
        require(is_word, format!("COLMAP cannot read the name \"{name}\", which must have no space in it"))?;
        let intrinsics = viewpoint.intrinsics(width, height);
        let (model, terms) = match viewpoint.distortion() {
            None if !intrinsics.is_orthographic() => ("PINHOLE", vec![]),
            Some(Distortion::RadialTangential(Coefficients { k: [k1, k2, k3, 0.0], p: [p1, p2] })) => match k3 {
                0.0 => ("OPENCV", vec![k1, k2, p1, p2]),
                _ => ("FULL_OPENCV", vec![k1, k2, p1, p2, k3, 0.0, 0.0, 0.0]),
            },
            Some(Distortion::Fisheye(Coefficients { k, p: [0.0, 0.0] })) => ("OPENCV_FISHEYE", k.to_vec()),
            _ => return Err(Error::invalid("COLMAP has no camera model for this lens")),
        };
        let pose = DMat4::from_cols_array_2d(&viewpoint.world_to_camera());
        let rotation = DMat3::from_mat4(pose);
        let is_rigid =
            (rotation * rotation.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-4) && rotation.determinant() > 0.0;
        require(is_rigid, "COLMAP takes no camera that is scaled or mirrored")?;

        let ([fx, fy], [cx, cy]) = (intrinsics.focal_length(), intrinsics.principal_point());
        let terms: String = terms.iter().map(|term| format!(" {term}")).collect();
        let next = self.lenses.len() + 1;
        let lens = self.lenses.entry(format!("{model} {width} {height} {fx} {fy} {cx} {cy}{terms}"));
        let camera = *lens.or_insert_with_key(|lens| {
            _ = writeln!(self.cameras, "{next} {lens}");
            next
        });
        let ([x, y, z, w], t) = (DQuat::from_mat3(&rotation).normalize().to_array(), pose.w_axis);
        self.image_count += 1;
        _ = writeln!(self.images, "{} {w} {x} {y} {z} {} {} {} {camera} {name}\n", self.image_count, t.x, t.y, t.z);
        Ok(())
    }

    /// Has its points be 20,000 on the triangles of `scene`, with their base colours; none if that has no triangles.
    pub fn set_points(&mut self, scene: &Scene) -> Result<(), Error> {
        let count = if scene.staged()?.stage.triangle_count() > 0 { Self::POINTS } else { 0 };
        let points = scene.sample_points(count, 0)?;
        self.points.clear();
        for (id, ([x, y, z], color)) in (1..).zip(points.positions().iter().zip(points.base_colors())) {
            let [red, green, blue] = color.map(|linear| (255.0 * srgb_encode(linear)).round() as u8);
            _ = writeln!(self.points, "{id} {x} {y} {z} {red} {green} {blue} 0");
        }
        Ok(())
    }

    pub(crate) fn texts(&self) -> [String; 3] {
        [
            format!("# CAMERA_ID MODEL WIDTH HEIGHT PARAMS[]\n{}", self.cameras),
            format!("# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, and then a line with no points\n{}", self.images),
            format!("# POINT3D_ID X Y Z R G B ERROR\n{}", self.points),
        ]
    }

    /// Writes `cameras.txt`, `images.txt` and `points3D.txt` into `folder`, which is made if need be.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        let write = |(name, text): (&str, String)| outputs::write(&folder.as_ref().join(name), text.as_bytes());
        Self::FILES.into_iter().zip(self.texts()).try_for_each(write).map_err(|it| Error::new(ErrorKind::Output, it))
    }
}
