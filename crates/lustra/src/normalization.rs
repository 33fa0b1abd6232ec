//! Bringing a model to one size at the origin.

use glam::{DAffine3, DMat4, DVec3};
use lustra_scene::{Axis, Transform};
use serde::{Deserialize, Serialize};

use crate::{Error, Named, Scene};

/// What [`Scene::normalize`] fits a model into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Normalization {
    /// From −0.5 to 0.5 each way.
    Cube,
    /// Of radius 1.
    Sphere,
}

impl Named for Normalization {
    const NAMES: &[(&str, Self)] = &[("cube", Self::Cube), ("sphere", Self::Sphere)];
}

/// As `transforms.json` has it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Normalized {
    pub to: Normalization,
    /// The moment whose pose was fitted, unless that was the rest pose.
    pub time: Option<f32>,
    /// In rows.
    pub transform_matrix: [[f64; 4]; 4],
}

impl Scene {
    /// Moves the middle of the box around its present pose to the origin, and scales it to touch the cube or the sphere. It
    /// keeps its up axis and its light, and has no unit any more. The result is the map that was applied, as columns.
    pub fn normalize(&mut self, to: Normalization) -> Result<[[f64; 4]; 4], Error> {
        let [min, max] = self.bounds()?.unwrap_or_default().map(DVec3::from);
        let (centre, stage) = (min.midpoint(max), &self.staged()?.stage);
        let reach = |batch: &lustra_scene::Batch| {
            let farthest = |instance: &lustra_scene::Instance| {
                let squared = |point| {
                    instance.world_from_mesh.transform_point3(point).as_dvec3().distance_squared(centre - stage.origin)
                };
                batch.geometry.fold_used(0.0, |most: f64, point| most.max(squared(point)), f64::max)
            };
            batch.instances.iter().map(farthest).fold(0.0, f64::max)
        };
        let size = match to {
            Normalization::Cube => (max - min).max_element(),
            Normalization::Sphere => stage.batches.iter().map(reach).fold(0.0, f64::max).sqrt(),
        };
        let (scale, up) = (if size > 0.0 { size.recip() } else { 1.0 }, self.up());
        let scene = self.edit();
        scene.make_upright(Axis::Y, scale);
        let shift = std::mem::take(&mut scene.origin) - centre * scale;
        scene.put_under(Transform::Matrix(DAffine3::from_translation(shift)));
        (scene.up, scene.metres_per_unit) = (up, None);

        let applied = DMat4::from_scale(DVec3::splat(scale)) * DMat4::from_translation(-centre);
        let all = applied * self.normalization().map_or(DMat4::IDENTITY, |earlier| DMat4::from_cols_array_2d(&earlier));
        self.normalized =
            Some(Normalized { to, time: self.selection.time, transform_matrix: all.transpose().to_cols_array_2d() });
        Ok(applied.to_cols_array_2d())
    }

    /// The map from the file's coordinates to its own, as columns, if it has been [normalised](Self::normalize).
    pub fn normalization(&self) -> Option<[[f64; 4]; 4]> {
        self.normalized.map(|it| DMat4::from_cols_array_2d(&it.transform_matrix).transpose().to_cols_array_2d())
    }
}
