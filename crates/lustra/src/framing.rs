//! Finding a view that shows a model well.

use glam::{Mat3, Vec2, Vec3, Vec4};
use lustra_scene::{Bounds, Stage, Topology};

use crate::{Error, Scene, Settings};

/// The share of the picture's half-width that the model may fill.
const FILL: f32 = 0.9;
/// With a floor, which needs room for its shadow.
const FILL_ON_GROUND: f32 = 0.78;
/// Azimuth and elevation in degrees, the most wanted first.
const ORBITS: [[f32; 2]; 8] = [
    [35.0, 20.0],
    [35.0, 50.0],
    [-35.0, 20.0],
    [65.0, 20.0],
    [-65.0, 20.0],
    [145.0, 20.0],
    [-145.0, 20.0],
    [35.0, -45.0],
];
/// An orbit will do if it shows this much of the surface that the best one shows.
const ENOUGH: f32 = 0.55;
/// How many triangles and instances of a batch judge an orbit.
const SAMPLED_TRIANGLES: usize = 4096;
const SAMPLED_INSTANCES: usize = 16;
/// A batch with more placed vertices than this is fitted by its boxes.
const MAX_FITTED_VERTICES: usize = 1 << 22;

/// What is to be framed.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub stage: &'a Stage,
    pub bounds: Bounds,
    pub world_from_upright: Mat3,
    fill: f32,
    /// The picture's height at its middle, in its own units, if that is given.
    span: Option<f32>,
}

impl<'a> Subject<'a> {
    pub fn of(scene: &'a Scene, settings: &Settings) -> Result<Self, Error> {
        let (staged, camera) = (scene.staged()?, &settings.camera);
        Ok(Self {
            stage: &staged.stage,
            bounds: staged.bounds,
            world_from_upright: settings.up_of(scene).world_from_upright(),
            fill: camera.fill.unwrap_or(if settings.ground { FILL_ON_GROUND } else { FILL }),
            span: camera.span.map(|metres| metres / scene.metres_per_unit().unwrap_or(1.0) as f32),
        })
    }

    /// Another, to be framed in the same way.
    pub fn with<'b>(self, stage: &'b Stage, bounds: Bounds) -> Subject<'b> {
        Subject { stage, bounds, world_from_upright: self.world_from_upright, fill: self.fill, span: self.span }
    }

    pub fn center(&self) -> Vec3 {
        if self.bounds.is_empty() { Vec3::ZERO } else { self.bounds.center() }
    }

    /// Its longest side, or 1 for a single point or nothing.
    fn size(&self) -> f32 {
        Some(self.bounds.size().max_element()).filter(|size| *size > 0.0).unwrap_or(1.0)
    }

    /// The greatest of each number that `measure` gives for any of its points.
    fn greatest(&self, measure: impl Fn(Vec3) -> (Vec4, f32) + Sync) -> (Vec4, f32) {
        let join = |a: (Vec4, f32), b: (Vec4, f32)| (a.0.max(b.0), a.1.max(b.1));
        self.stage.batches.iter().fold((Vec4::NEG_INFINITY, f32::NEG_INFINITY), |most, batch| {
            let (geometry, instances) = (&batch.geometry, &batch.instances);
            let add = |most, point| {
                instances.iter().map(|it| measure(it.world_from_mesh.transform_point3(point))).fold(most, join)
            };
            if instances.len() > 1 && geometry.positions.len() * instances.len() > MAX_FITTED_VERTICES {
                geometry.bounds().corners().into_iter().fold(most, add)
            } else {
                geometry.fold_used(most, add, join)
            }
        })
    }
}

/// The camera's right, up and backward axes.
pub(crate) fn orbit_axes(world_from_upright: Mat3, [azimuth, elevation]: [f32; 2]) -> Mat3 {
    world_from_upright * Mat3::from_rotation_y(azimuth.to_radians()) * Mat3::from_rotation_x(-elevation.to_radians())
}

/// The usual three-quarter view, unless the model would be edge-on or turn its hidden side to it.
pub(crate) fn good_orbit(subject: Subject) -> [f32; 2] {
    let toward_eye = ORBITS.map(|orbit| orbit_axes(subject.world_from_upright, orbit).z_axis);
    let mut shown = [0.0; ORBITS.len()];
    for batch in subject.stage.batches.iter().filter(|batch| batch.geometry.topology == Topology::Triangles) {
        let triangles = batch.geometry.indices.as_chunks::<3>().0;
        // An odd step does not fall in with the two triangles of each quad.
        let (step, instance_step) =
            (triangles.len().div_ceil(SAMPLED_TRIANGLES) | 1, batch.instances.len().div_ceil(SAMPLED_INSTANCES));
        for instance in batch.instances.iter().step_by(instance_step) {
            let matrix = instance.world_from_mesh.matrix3 * subject.size().recip();
            let weight = (step * instance_step) as f32 * matrix.as_dmat3().determinant().signum() as f32;
            for triangle in triangles.iter().step_by(step) {
                let [a, b, c] = triangle.map(|index| Vec3::from(batch.geometry.positions[index as usize]));
                let area = matrix.mul_vec3(b - a).cross(matrix.mul_vec3(c - a)) * weight;
                for (sum, facing) in shown.iter_mut().zip(toward_eye.map(|toward| area.dot(toward))) {
                    *sum += if batch.material.double_sided { facing.abs() } else { 2.0 * facing.max(0.0) };
                }
            }
        }
    }
    let best = shown.into_iter().fold(0.0, f32::max);
    ORBITS[shown.into_iter().position(|area| area >= ENOUGH * best).unwrap_or(0)]
}

/// The nearest eye with the camera axes `axes` from which all of the subject shows, and half the height of a
/// parallel view that does the same. `tangents` are those of half the field of view; the eye faces `target` if given.
pub(crate) fn fit(subject: Subject, axes: Mat3, tangents: Vec2, target: Option<Vec3>, parallel: bool) -> (Vec3, f32) {
    let (centre, size, to_camera) = (target.unwrap_or(subject.center()), subject.size(), axes.transpose());
    let fill = subject.fill;
    if let Some(span) = subject.span {
        // It is centred as it would be with the fill that this comes to.
        let fitted = |fill| fit(Subject { span: None, fill, ..subject }, axes, tangents, target, parallel);
        let (eye, _) = fitted(fill * fitted(fill).1 / (0.5 * span));
        let (offset, distance) = (to_camera * (eye - centre), 0.5 * span / tangents.y);
        return (centre + axes * offset.with_z(if parallel { offset.z } else { distance }), 0.5 * span);
    }
    let slopes = if parallel { Vec2::ZERO } else { tangents * fill };
    // How far each side of the frustum must stand out at the centre's depth: right, top, left, bottom.
    let (mut sides, mut nearest) = subject.greatest(|point| {
        let local = to_camera * (point - centre);
        (Vec4::new(local.x, local.y, -local.x, -local.y) + Vec4::from((slopes, slopes)) * local.z, local.z)
    });
    if subject.bounds.is_empty() {
        (sides, nearest) = (Vec4::ONE, 0.0);
    }
    let (high, low) = (Vec2::new(sides.x, sides.y), Vec2::new(sides.z, sides.w));
    let shift = if target.is_some() { Vec2::ZERO } else { 0.5 * (high - low) };
    let distance = ((high - shift).max(low + shift) / (tangents * fill)).max_element().max(1e-3 * size);
    let clear = nearest + if parallel { size } else { 0.1 * size };
    (centre + axes * shift.extend(distance.max(clear)), distance * tangents.y)
}
