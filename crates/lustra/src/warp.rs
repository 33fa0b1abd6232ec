//! A picture through a distorting lens, put together from pinhole pictures, so that every back end can draw it.
//!
//! A narrow lens takes one such picture. A wide one takes the parts that it sees of the faces of a cube.

use glam::{DVec2, Mat3, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use lustra_render::{Radiance, View};
use rayon::prelude::*;

use crate::distortion::{Distortion, Inverse};

/// The widest tangent that one pinhole picture serves.
const WIDEST: f32 = 1.75;
/// Pixels around each face, so that filters do not meet its edge.
const MARGIN: f32 = 8.0;
/// The points of a pixel, along each side, at which the faces are read.
const TAPS: u32 = 3;

/// The axes of each face's camera, the one ahead first.
const FACES: [Mat3; 6] = [
    Mat3::IDENTITY,
    Mat3::from_cols(Vec3::NEG_X, Vec3::Y, Vec3::NEG_Z),
    Mat3::from_cols(Vec3::Z, Vec3::Y, Vec3::NEG_X),
    Mat3::from_cols(Vec3::NEG_Z, Vec3::Y, Vec3::X),
    Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::NEG_Y),
    Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y),
];

#[derive(Clone)]
pub(crate) struct Warp {
    inverse: Inverse,
    size: UVec2,
    /// In pixels.
    focal: DVec2,
    centre: DVec2,
    is_narrow: bool,
    /// The least and the greatest tangents that the picture shows of each face.
    extents: [[Vec2; 2]; 6],
    /// The picture's pixels to a radian, in its middle.
    density: f32,
}

/// One pinhole picture.
pub(crate) struct Face {
    number: usize,
    /// The tangents at its bottom left and top right corner.
    extent: [Vec2; 2],
    pub size: UVec2,
}

const NOTHING: [Vec2; 2] = [Vec2::INFINITY, Vec2::NEG_INFINITY];

fn tangents(face: usize, direction: Vec3) -> Vec2 {
    let own = FACES[face].transpose() * direction;
    own.xy() / -own.z
}

fn face_toward(direction: Vec3) -> usize {
    (0..FACES.len())
        .min_by(|&a, &b| FACES[a].z_axis.dot(direction).total_cmp(&FACES[b].z_axis.dot(direction)))
        .unwrap_or(0)
}

impl Warp {
    /// `view` has the focal lengths and the principal point.
    pub fn new(view: &View, distortion: Distortion) -> Self {
        let (matrix, half) = (view.clip_from_view.as_dmat4(), 0.5 * view.size.as_dvec2());
        let focal = DVec2::new(matrix.x_axis.x, matrix.y_axis.y) * half;
        let centre = DVec2::new(1.0 - matrix.z_axis.x, 1.0 + matrix.z_axis.y) * half;
        let radians = if distortion == Distortion::Equirectangular { std::f64::consts::PI } else { 1.0 };
        let density = (focal.abs().max_element() / radians) as f32;
        let (inverse, extents) = (distortion.inverse(), [NOTHING; 6]);
        let mut warp = Self { inverse, size: view.size, focal, centre, is_narrow: false, extents, density };

        // The faces of the cube, and after them the whole of the plane ahead.
        let widen = |[low, high]: [Vec2; 2], [least, most]: [Vec2; 2]| [low.min(least), high.max(most)];
        let row = |y: u32| {
            let directions = (0..=view.size.x).filter_map(|x| warp.direction(UVec2::new(x, y).as_vec2()));
            directions.fold([NOTHING; 7], |mut extents, direction| {
                let face = face_toward(direction);
                extents[face] = widen(extents[face], [tangents(face, direction); 2]);
                extents[6] = widen(extents[6], [if direction.z < 0.0 { tangents(0, direction) } else { Vec2::MAX }; 2]);
                extents
            })
        };
        let both = |a: [[Vec2; 2]; 7], b: [[Vec2; 2]; 7]| std::array::from_fn(|at| widen(a[at], b[at]));
        let [cube @ .., ahead] = (0..=view.size.y).into_par_iter().map(row).reduce(|| [NOTHING; 7], both);
        warp.is_narrow = ahead[1].max(-ahead[0]).max_element() <= WIDEST;
        warp.extents = if warp.is_narrow { [ahead, NOTHING, NOTHING, NOTHING, NOTHING, NOTHING] } else { cube };
        warp
    }

    /// In view space, at a place in pixels from the top left corner.
    pub fn direction(&self, place: Vec2) -> Option<Vec3> {
        self.inverse.direction((place.as_dvec2() - self.centre) / self.focal).map(|it| it.as_vec3())
    }

    /// The pinhole pictures that it needs, each with `fineness` pixels to one of its own.
    pub fn faces(&self, fineness: f32) -> Vec<Face> {
        let density = self.density * fineness;
        let face = |(number, &[low, high]): (usize, &[Vec2; 2])| {
            let size = ((high - low) * density + 2.0 * MARGIN).ceil();
            let low = low - MARGIN / density;
            Face { number, extent: [low, low + size / density], size: size.as_uvec2() }
        };
        self.extents.iter().enumerate().filter(|(_, [low, high])| low.x <= high.x).map(face).collect()
    }

    /// Whether one face shows all. Otherwise the edges of a face are not those of the picture.
    pub fn is_narrow(&self) -> bool {
        self.is_narrow
    }

    /// The place among `faces` of the one that shows `direction`, where in its pixels, and its depth along it.
    pub fn locate(&self, faces: &[Face], direction: Vec3) -> Option<(usize, Vec2, f32)> {
        let depth_in = |face: &Face| -FACES[face.number].z_axis.dot(direction);
        let (index, face) = faces.iter().enumerate().max_by(|a, b| depth_in(a.1).total_cmp(&depth_in(b.1)))?;
        let share = (tangents(face.number, direction) - face.extent[0]) / (face.extent[1] - face.extent[0]);
        let place = Vec2::new(share.x, 1.0 - share.y) * face.size.as_vec2();
        Some((index, place.max(Vec2::splat(0.5)).min(face.size.as_vec2() - 0.5), depth_in(face)))
    }

    /// The picture, from those of `faces`. Where the lens shows nothing it is transparent.
    pub fn resample(&self, faces: &[Face], pictures: &[Radiance], is_smooth: bool) -> Radiance {
        let tap = |place: Vec2| {
            let (index, at, _) = self.locate(faces, self.direction(place)?)?;
            let (Radiance { width, height, pixels }, at) =
                (&pictures[index], if is_smooth { at - 0.5 } else { at.floor() });
            let (first, share) = (at.as_uvec2(), at.fract());
            let pixel = |x: u32, y: u32| {
                Vec4::from(pixels[y.min(height - 1) as usize * *width as usize + x.min(width - 1) as usize])
            };
            let row = |y: u32| pixel(first.x, y).lerp(pixel(first.x + 1, y), share.x);
            Some(row(first.y).lerp(row(first.y + 1), share.y))
        };
        let taps = if is_smooth { TAPS } else { 1 };
        let pixel = |index: u32| {
            let corner = UVec2::new(index % self.size.x, index / self.size.x).as_vec2();
            let places =
                (0..taps * taps).map(|at| corner + (UVec2::new(at % taps, at / taps).as_vec2() + 0.5) / taps as f32);
            (places.filter_map(tap).sum::<Vec4>() / (taps * taps) as f32).to_array()
        };
        let pixels = (0..self.size.element_product()).into_par_iter().map(pixel).collect();
        Radiance { width: self.size.x, height: self.size.y, pixels }
    }
}

impl Face {
    /// Its view matrix and its projection, for a camera whose own view matrix is `view_from_world`.
    pub fn matrices(&self, view_from_world: Mat4) -> (Mat4, Mat4) {
        let [low, high] = self.extent;
        let (scale, shift) = (2.0 / (high - low), (high + low) / (high - low));
        let projection =
            Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * scale.y, shift.extend(0.0).extend(-1.0), Vec4::ZERO);
        (Mat4::from_mat3(FACES[self.number].transpose()) * view_from_world, projection)
    }
}
