//! Finding what lies under a pixel.

use glam::{DVec2, DVec3, UVec2, Vec2, Vec3};
use lustra_cpu::{FAINTEST, Presence};
use lustra_scene::{Batch, Bounds, Instance, Topology};

use crate::error::require;
use crate::plan::view_of;
use crate::{Error, MaterialId, Scene, Settings};

/// A half-line in the file's own coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: DVec3,
    direction: DVec3,
}

impl Ray {
    /// The ray from `origin` along `direction`, which may have any length but 0.
    pub fn new(origin: [f64; 3], direction: [f64; 3]) -> Result<Self, Error> {
        let ray = Self { origin: origin.into(), direction: DVec3::from(direction).normalize() };
        require(ray.origin.is_finite() && ray.direction.is_finite(), "a ray must be finite, and have a direction")?;
        Ok(ray)
    }

    /// Where it starts.
    pub fn origin(&self) -> [f64; 3] {
        self.origin.into()
    }

    /// Its direction, of length 1.
    pub fn direction(&self) -> [f64; 3] {
        self.direction.into()
    }
}

/// Where a [`Ray`] meets a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    position: DVec3,
    material: MaterialId,
}

impl Hit {
    /// In the file's own coordinates.
    pub fn position(&self) -> [f64; 3] {
        self.position.into()
    }

    /// The surface's material, in the chosen variant.
    pub fn material(&self) -> MaterialId {
        self.material
    }
}

/// Picking.
impl Scene {
    /// The ray that a picture with `settings` looks along at `pixel`, which counts from its top left corner; the
    /// middle of the first pixel is (0.5, 0.5). The ray starts at the eye, or in a parallel view level with it.
    pub fn ray(&self, settings: &Settings, pixel: [f32; 2]) -> Result<Ray, Error> {
        let view = view_of(self, settings, settings.size)?;
        let ndc = (2.0 * Vec2::from(pixel) / UVec2::from(settings.size).as_vec2() - 1.0) * Vec2::new(1.0, -1.0);
        let start = view.unproject(ndc, 0.0).as_dvec3();
        let along = view.unproject(ndc, view.far).as_dvec3() - start;
        Ray::new((start + self.staged()?.stage.origin).into(), along.into())
    }

    /// The first triangle on `ray` that is drawn: holes in masks, and the backs of single-sided materials, are
    /// passed through. Custom shaders are not run. It tests every triangle of each mesh whose box is on the ray.
    pub fn pick(&self, ray: Ray) -> Result<Option<Hit>, Error> {
        let stage = &self.staged()?.stage;
        let (mut nearest, mut material) = (f64::INFINITY, None);
        let batches = stage.batches.iter().zip(&stage.sources);
        for (batch, source) in batches.filter(|(batch, _)| batch.geometry.topology == Topology::Triangles) {
            let presence = Presence::of(batch);
            for instance in &batch.instances {
                let distance = first_hit(batch, &presence, instance, Ray { origin: ray.origin - stage.origin, ..ray });
                // On a tie the later one wins, as it does in the picture.
                if let Some(distance) = distance.filter(|distance| *distance <= nearest) {
                    (nearest, material) = (distance, Some(MaterialId(source.material)));
                }
            }
        }
        Ok(material.map(|material| Hit { position: ray.origin + nearest * ray.direction, material }))
    }
}

fn first_hit(batch: &Batch, presence: &Presence, instance: &Instance, ray: Ray) -> Option<f64> {
    if !crosses(ray, batch.bounds.transformed(&instance.world_from_mesh)) {
        return None;
    }
    let world_from_mesh = instance.world_from_mesh.as_daffine3();
    let handedness = world_from_mesh.matrix3.determinant().signum();
    let hit = |(triangle, corners): (u32, &[u32; 3])| {
        let [a, b, c] = corners.map(|index| {
            world_from_mesh.transform_point3(Vec3::from(batch.geometry.positions[index as usize]).as_dvec3())
        });
        // Möller and Trumbore 1997, "Fast, Minimum Storage Ray/Triangle Intersection".
        let (across, offset) = (ray.direction.cross(c - a), ray.origin - a);
        let (facing, upward) = ((b - a).dot(across), offset.cross(b - a));
        let [u, v, distance] =
            [offset.dot(across), ray.direction.dot(upward), (c - a).dot(upward)].map(|it| it / facing);
        let met = u.min(v).min(1.0 - u - v) >= -1e-9 && distance > 0.0 && distance.is_finite();
        let shows =
            || presence.at(instance, triangle, DVec2::new(u, v).as_vec2(), facing * handedness > 0.0) >= FAINTEST;
        (met && shows()).then_some(distance)
    };
    (0..).zip(batch.geometry.indices.as_chunks().0).filter_map(hit).min_by(f64::total_cmp)
}

fn crosses(ray: Ray, bounds: Bounds) -> bool {
    // The margin gives a flat box some depth, and covers the rounding of its corners.
    let margin = f64::from(1e-5 * bounds.min.abs().max(bounds.max.abs()).max_element());
    let [low, high] = [bounds.min.as_dvec3() - margin, bounds.max.as_dvec3() + margin]
        .map(|side| (side - ray.origin) / ray.direction);
    low.min(high).max_element().max(0.0) <= low.max(high).min_element()
}
