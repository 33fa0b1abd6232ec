//! Picking points on the triangles that give light.

use glam::{Vec2, Vec3A};
use lustra_material::model::{luminance, unit_or};
use lustra_scene::{Slot, srgb_decode};

use crate::bvh::Hit;
use crate::material::Prepared;
use crate::world::World;

/// Any more are found only by the paths that happen to meet them.
const MAX_TRIANGLES: usize = 1 << 22;

#[derive(Default)]
pub struct Emitters {
    /// The mean luminance of each placement, or 0 for one that is not sampled.
    brightness: Vec<f32>,
    /// Placement and primitive.
    triangles: Vec<(u32, u32)>,
    /// The running sum of their area times their brightness.
    sums: Vec<f64>,
    /// The share of a path's bounces that look for one.
    pub probability: f32,
}

fn mean_emission(prepared: &Prepared) -> f32 {
    let factors = &prepared.factors;
    let texture = prepared.material.textures.get(&Slot::Emissive).map_or(1.0, |texture| {
        // An odd step, so that it does not run down one column.
        let texels = texture.image.texels.iter().step_by((texture.image.texels.len() / 4096) | 1);
        let brightest =
            texels.clone().map(|texel| srgb_decode(f32::from(texel[0].max(texel[1]).max(texel[2])) / 255.0));
        brightest.sum::<f32>() / texels.count() as f32 + 1e-4
    });
    luminance(factors.emissive) * factors.emissive_strength * texture
}

impl Emitters {
    /// `ambient` is the luminance of the environment, before exposure.
    pub fn new(world: &World, ambient: f32) -> Self {
        let of_batch: Vec<f32> = world.materials.iter().map(mean_emission).collect();
        let (mut emitters, mut total) = (Self::default(), 0.0);
        for (id, placement) in (0..).zip(&world.bvh.placements) {
            let batch = &world.stage.batches[placement.batch as usize];
            let own = luminance(Vec3A::from_vec4(batch.instances[placement.instance as usize].data)).max(0.0);
            let (brightness, count) = (of_batch[placement.batch as usize] + own, batch.geometry.triangle_count());
            let is_sampled = brightness > 0.0
                && count > 0
                && !batch.material.unlit
                && emitters.triangles.len() + count <= MAX_TRIANGLES;
            emitters.brightness.push(if is_sampled { brightness } else { 0.0 });
            for primitive in (0..count as u32).filter(|_| is_sampled) {
                let [a, b, c] = world
                    .interaction(&Hit { placement: id, primitive, ..Hit::default() })
                    .corners()
                    .map(|it| it.as_dvec3());
                total += 0.5 * (b - a).cross(c - a).length() * f64::from(brightness);
                emitters.triangles.push((id, primitive));
                emitters.sums.push(total);
            }
        }
        if total > 0.0 {
            // A few dim pilot lights under a bright sky are not worth a ray at every bounce.
            let sky = f64::from(ambient) * world.stage.bounds.size().as_dvec3().length_squared();
            emitters.probability = (20.0 * total / (total + sky)).clamp(0.02, 1.0) as f32;
        }
        emitters
    }

    /// A point on an emitter. Its distance and side are left to the caller.
    pub fn sample(&self, point: Vec2, choice: f32) -> Hit {
        let target = f64::from(choice) * self.sums[self.sums.len() - 1];
        let (placement, primitive) =
            self.triangles[self.sums.partition_point(|sum| *sum <= target).min(self.sums.len() - 1)];
        let root = point.x.sqrt();
        Hit { placement, primitive, barycentrics: root * Vec2::new(1.0 - point.y, point.y), ..Hit::default() }
    }

    /// By solid angle, for a point of `placement` that lies at `offset` and has this `normal`.
    pub fn pdf(&self, placement: u32, offset: Vec3A, normal: Vec3A) -> f32 {
        let brightness = self.brightness[placement as usize];
        if brightness <= 0.0 || self.probability <= 0.0 {
            return 0.0;
        }
        let by_area = f64::from(self.probability * brightness) / self.sums[self.sums.len() - 1];
        (by_area * offset.as_dvec3().length_squared()) as f32 / normal.dot(unit_or(offset, normal)).abs().max(1e-6)
    }
}
