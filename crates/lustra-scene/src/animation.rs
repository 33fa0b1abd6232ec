//! Keyframes, and what they drive.

use std::sync::Arc;

use glam::{Affine2, DQuat, Mat2, Vec2};

use crate::{Property, Slot};

/// Tracks that play together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Animation {
    /// The name in the file, or empty.
    pub name: String,
    /// What changes.
    pub tracks: Vec<Track>,
}

impl Animation {
    /// The time of the last key, in seconds.
    pub fn duration(&self) -> f32 {
        self.tracks.iter().filter_map(|track| track.times.last().copied()).fold(0.0, f32::max)
    }
}

/// One value over time. Before its first key and after its last, that key holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// What takes the value.
    pub target: Target,
    /// What lies between keys.
    pub interpolation: Interpolation,
    /// Seconds, never falling.
    pub times: Arc<[f32]>,
    /// Equally many numbers for each key. A cubic key holds its in-tangent, its value and its out-tangent.
    pub values: Arc<[f32]>,
}

/// What lies between two keys (glTF 2.0, appendix C).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// The earlier key.
    Step,
    /// A straight line, or the shorter arc between rotations.
    Linear,
    /// A Hermite spline.
    Cubic,
}

/// What a track drives: a place in one of the scene's lists, and a part of what is there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// A node.
    Node(usize, NodePart),
    /// The default morph weights of a mesh.
    MeshWeights(usize),
    /// A material.
    Material(usize, MaterialPart),
    /// A light.
    Light(usize, LightPart),
    /// A camera's vertical field of view, or half its height if it is orthographic.
    Camera(usize),
}

/// What can change on a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodePart {
    /// Three numbers.
    Translation,
    /// A quaternion, with w last.
    Rotation,
    /// Three numbers.
    Scale,
    /// One number for each morph target.
    Weights,
    /// The weight of one morph target.
    Weight(usize),
    /// Zero hides the node.
    Visible,
}

/// What can change on a material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MaterialPart {
    /// A factor. A fourth number after the base colour is the alpha.
    Factor(Property),
    /// One part of a texture's placement, with the whole placement at rest.
    Placement(Slot, PlacementPart, UvPlacement),
}

/// One field of a [`UvPlacement`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlacementPart {
    /// Two numbers.
    Offset,
    /// One number.
    Rotation,
    /// Two numbers.
    Scale,
}

/// What can change on a light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightPart {
    /// Three numbers.
    Color,
    /// Lux or candela.
    Intensity,
    /// Where it ends.
    Range,
    /// Where a spot starts to fade.
    InnerCone,
    /// Where a spot ends.
    OuterCone,
}

/// A texture's placement in the terms of KHR_texture_transform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvPlacement {
    /// Applied last.
    pub offset: Vec2,
    /// Radians, counter-clockwise as the image is seen.
    pub rotation: f32,
    /// Applied first.
    pub scale: Vec2,
}

impl Default for UvPlacement {
    fn default() -> Self {
        Self { offset: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE }
    }
}

impl UvPlacement {
    /// The map from mesh coordinates to the image's. The angle changes sign because v points down.
    pub fn affine(self) -> Affine2 {
        Affine2::from_mat2_translation(Mat2::from_scale_angle(self.scale, -self.rotation), self.offset)
    }
}

impl Track {
    /// The numbers in one value.
    pub fn width(&self) -> usize {
        let per_key = if self.interpolation == Interpolation::Cubic { 3 } else { 1 };
        self.values.len().checked_div(per_key * self.times.len()).unwrap_or(0)
    }

    /// The value at `time`. Rotations are not yet of unit length.
    pub fn sample(&self, time: f32) -> Vec<f64> {
        let width = self.width();
        if width == 0 {
            return Vec::new();
        }
        let row = |index: usize| self.values[index * width..][..width].iter().map(|&number| f64::from(number));
        let value = |key: usize| row(if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key });
        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return value(next.saturating_sub(1)).collect();
        }
        let key = next - 1;
        let span = f64::from(self.times[next]) - f64::from(self.times[key]);
        let t = (f64::from(time) - f64::from(self.times[key])) / span;
        if self.interpolation == Interpolation::Cubic {
            let arrival = t * t * (3.0 - 2.0 * t);
            let (leaving, entering) = (span * t * (1.0 - t) * (1.0 - t), span * t * t * (t - 1.0));
            let tangents = row(3 * key + 2).zip(row(3 * next)).map(|(from, to)| leaving * from + entering * to);
            return value(key)
                .zip(value(next))
                .zip(tangents)
                .map(|((a, b), bend)| a + (b - a) * arrival + bend)
                .collect();
        }
        if matches!(self.target, Target::Node(_, NodePart::Rotation)) && width == 4 {
            let [from, to] = [key, next].map(|key| unit_rotation(&value(key).collect::<Vec<_>>()));
            return from.slerp(to, t).to_array().to_vec();
        }
        value(key).zip(value(next)).map(|(a, b)| a + (b - a) * t).collect()
    }
}

/// The rotation that four numbers stand for; none if they have no direction.
pub fn unit_rotation(xyzw: &[f64]) -> DQuat {
    let unit = glam::DVec4::from_slice(xyzw).try_normalize();
    unit.map_or(DQuat::IDENTITY, DQuat::from_vec4)
}
