//! Builds the tree that `wgsl/transport/light_tree.wgsl` goes down.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec3A, Vec4};
use lustra_material::model::{ENDLESS, ROWS_A_NODE, any_perpendicular, luminance, unit_or};
use lustra_scene::{LightKind, PlacedLight};

/// The directions within `spread` radians of `axis`.
#[derive(Clone, Copy)]
pub struct Cone {
    pub axis: Vec3A,
    pub spread: f32,
}

/// A lamp, an emissive triangle, or several as one.
#[derive(Clone, Copy)]
pub struct Source {
    /// Of its box.
    pub corners: [Vec3A; 2],
    pub normals: Cone,
    /// The angle from a normal at which its light ends.
    pub emission: f32,
    /// Luminous intensity along a normal.
    pub power: f64,
    /// The distance at which its light ends.
    pub reach: f32,
    /// `None` for a lamp.
    pub placement: Option<u32>,
    /// Of the primitive or the lamp.
    pub index: u32,
}

impl Cone {
    fn around(self, other: Self) -> Self {
        let (wide, narrow) = if self.spread >= other.spread { (self, other) } else { (other, self) };
        let cosine = wide.axis.dot(narrow.axis);
        let apart = libm::atan2f(wide.axis.cross(narrow.axis).length(), cosine);
        let spread = (0.5 * (wide.spread + apart + narrow.spread)).max(wide.spread);
        let across = unit_or(narrow.axis - cosine * wide.axis, any_perpendicular(wide.axis));
        let (sine, cosine) = libm::sincosf(spread - wide.spread);
        Self { axis: (wide.axis * cosine + across * sine).normalize(), spread: spread.min(PI) }
    }
}

impl Source {
    pub fn of_lamp(index: u32, PlacedLight { light, position, direction }: &PlacedLight) -> Self {
        let (spread, emission) = match light.kind {
            LightKind::Spot { outer, .. } => (outer, 0.01),
            _ => (PI, FRAC_PI_2),
        };
        Self {
            corners: [Vec3A::from(*position); 2],
            normals: Cone { axis: (*direction).into(), spread },
            emission,
            power: f64::from(luminance(light.color.into())) * f64::from(light.intensity),
            reach: light.range,
            placement: None,
            index,
        }
    }

    fn centre(&self) -> Vec3A {
        0.5 * (self.corners[0] + self.corners[1])
    }

    fn with(self, other: Self) -> Self {
        Self {
            corners: [self.corners[0].min(other.corners[0]), self.corners[1].max(other.corners[1])],
            normals: self.normals.around(other.normals),
            emission: self.emission.max(other.emission),
            power: self.power + other.power,
            reach: self.reach.max(other.reach),
            ..self
        }
    }
}

/// Adds the nodes over `sources` to `rows`, and leaves the sources in the order of their leaves.
pub fn append(rows: &mut Vec<Vec4>, sources: &mut [Source]) {
    let (first, total) = (rows.len(), sources.iter().map(|source| source.power).sum());
    rows.resize(first + node_rows(sources.len()), Vec4::ZERO);
    fill(&mut rows[first..], sources, total);
}

fn node_rows(leaves: usize) -> usize {
    (2 * leaves - 1) * ROWS_A_NODE as usize
}

/// Returns all of `sources` as one.
fn fill(rows: &mut [Vec4], sources: &mut [Source], total_power: f64) -> Source {
    let ((own, below), count) = (rows.split_at_mut(ROWS_A_NODE as usize), sources.len());
    let whole = if count == 1 {
        sources[0]
    } else {
        let middle = split(sources);
        let ((first, second), (upper, lower)) = (sources.split_at_mut(middle), below.split_at_mut(node_rows(middle)));
        let (mut first, mut second) = (|| fill(upper, first, total_power), || fill(lower, second, total_power));
        let (first, second) = if count > 4096 { rayon::join(first, second) } else { (first(), second()) };
        first.with(second)
    };
    let radius = 0.5 * whole.corners[0].as_dvec3().distance(whole.corners[1].as_dvec3()) as f32;
    let power = ((whole.power / total_power) as f32).max(1e-12);
    own.copy_from_slice(&[
        whole.centre().extend(radius),
        whole.normals.axis.extend(libm::cosf(whole.normals.spread)),
        Vec4::new(power, count as f32, whole.reach.min(ENDLESS), libm::cosf(whole.emission)),
    ]);
    whole
}

/// Parts them across the middle of their longest side, but leaves an eighth on either, which bounds the depth.
fn split(sources: &mut [Source]) -> usize {
    let centres = sources.iter().map(Source::centre);
    let (low, high) = centres.fold((Vec3A::MAX, Vec3A::MIN), |(low, high), it| (low.min(it), high.max(it)));
    let (axis, least) = ((high - low).max_position(), sources.len().div_ceil(8));
    let below = sources.iter().filter(|source| source.centre()[axis] < 0.5 * (low[axis] + high[axis])).count();
    let middle = if below == 0 { sources.len() / 2 } else { below.clamp(least, sources.len() - least) };
    sources.select_nth_unstable_by(middle, |a, b| a.centre()[axis].total_cmp(&b.centre()[axis]));
    middle
}
