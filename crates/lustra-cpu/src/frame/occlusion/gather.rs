//! The rays of one texel of occlusion, and the sums of the light that they find.

use glam::{Vec2, Vec3A, Vec4};
use lustra_material::Shading;
use lustra_material::builtin::{dot, saturate};
use lustra_material::model::{
    ROUGH_OCCLUSION, basis_about, bin_of, dominant_reflection, ggx_alpha, ggx_visible_normal, luminance,
    mirror_ray_point, patch_alpha, square, usual_f0,
};
use lustra_material::wide::{self, F32, LANES, Real, Simd, SimdBase, SimdInto, SimdMask, Wide, fill, vectorized};
use lustra_render::Frame;
use lustra_render::environment::BINS;

use super::guides::Guide;
use super::patches::{PatchBins, PatchGroup};
use crate::bvh::{Ray, take_lane};
use crate::sky::Sky;
use crate::trace::{Scratch, Tracer};
use crate::world::World;

/// The brightest that a blocker counts, in means of the environment. So few rays would turn a lamp into blotches.
const BRIGHTEST_BOUNCE: f32 = 6.0;

/// The fields of the model's `OcclusionSums`, then the blockers' light for the diffuse and the sharp lobe.
pub type Sums = [Vec4; 6];

/// All that the rays of a texel need.
pub struct Gatherer<'a> {
    pub world: &'a World<'a>,
    pub frame: &'a Frame,
    pub sky: &'a Sky<'a>,
    pub tracer: Option<&'a Tracer<'a>>,
}

/// What one thread reuses from texel to texel.
pub struct Probes<'a> {
    scratch: Scratch<'a>,
    directions: Vec<Vec3A>,
    /// For each direction, its number in a block, and what it counts for.
    purposes: Vec<(usize, ProbeKind)>,
    /// For each group of patches: the red, green and blue of their diffuse light, their area, and the weight in a rough
    /// reflection of their light and of their area.
    weights: Vec<[[f32; LANES]; 6]>,
    transmittance: Vec<Vec3A>,
}

#[derive(Clone, Copy)]
enum ProbeKind {
    /// Its place among the weights.
    Patch { group: u32, lane: u32 },
    /// How far a ray of a sharp reflection is above the horizon, and its weight.
    Mirror { above: f32, light: f32 },
}

impl<'a> Probes<'a> {
    pub fn new(world: &'a World) -> Self {
        Self {
            scratch: Scratch::new(world),
            directions: Vec::new(),
            purposes: Vec::new(),
            weights: Vec::new(),
            transmittance: Vec::new(),
        }
    }

    #[inline]
    fn add(&mut self, toward: Vec3A, index: usize, purpose: ProbeKind) {
        self.directions.push(toward);
        self.purposes.push((index, purpose));
    }
}

/// About exp(−x).
#[inline(always)]
fn bell<S: Simd>(x: F32<S>) -> F32<S> {
    let mut power = saturate(x.like(1.0) - x * (1.0 / 16.0));
    for _ in 0..4 {
        power *= power;
    }
    power
}

impl Gatherer<'_> {
    /// The mean over so many `bins`, the texel's own first.
    pub fn sums(&self, probes: &mut Probes, guide: &Guide, patches: &PatchBins, bins: usize) -> Sums {
        probes.directions.clear();
        probes.purposes.clear();
        probes.weights.clear();
        let [mut possible, mut glossy, mut areas] = [Vec4::ZERO; 3];
        let own = bin_of(guide.texel) as usize;
        for bin in (0..bins).map(|more| (own + more * BINS / bins) % BINS) {
            let (light, lobe) = vectorized!(self.world.level, simd => self.aim_at_patches(simd, probes, guide, &patches.bins[bin], bin));
            possible += light;
            (glossy, areas) =
                (glossy + Vec4::new(lobe.x, lobe.x, 0.0, 0.0), areas + Vec4::new(lobe.y, lobe.y, 0.0, 0.0));
            if guide.roughness < ROUGH_OCCLUSION && self.frame.shading == Shading::Physical {
                self.aim_at_reflection(probes, guide, patches.mirror_rays, bin);
            }
        }
        let Probes { scratch, directions, purposes, weights, transmittance } = probes;
        let origin = guide.position + guide.face_normal * guide.ray_offset;
        let glass_share = if guide.is_floor { lustra_material::model::GLASS_OVER_FLOOR } else { 1.0 };
        self.world.transmittance_each(
            &mut scratch.traverser,
            (origin, guide.face_normal),
            directions,
            glass_share,
            transmittance,
        );

        let [mut arriving, mut bounced, mut mirrored] = [possible, Vec4::ZERO, Vec4::ZERO];
        for ((&toward, &(index, purpose)), &transmittance) in directions.iter().zip(&*purposes).zip(&*transmittance) {
            if transmittance == Vec3A::ONE && matches!(purpose, ProbeKind::Patch { .. }) {
                continue;
            }
            // What the blocker sends. A direction has the same path in every block, so the mean over a block has no
            // noise from that either.
            let tracer = self.tracer.filter(|_| !guide.is_floor && transmittance.max_element() < 0.5);
            let radiance = tracer.map_or(Vec3A::ZERO, |tracer| {
                let radiance = tracer.bounced(scratch, Ray::new(origin, toward), index as u32);
                let brightest = BRIGHTEST_BOUNCE * self.sky.mean.max_element();
                radiance * (1.0 - transmittance) * (brightest / radiance.max_element().max(brightest))
            });
            let share = luminance(transmittance);
            match purpose {
                ProbeKind::Patch { group, lane } => {
                    let [red, green, blue, area, lobe, lobe_area] =
                        weights[group as usize].each_ref().map(|each| each[lane as usize]);
                    let light = Vec4::new(red, green, blue, area);
                    arriving -= light * (1.0 - transmittance.extend(share));
                    glossy.x -= lobe * (1.0 - share);
                    areas.x -= lobe_area * (1.0 - share);
                    bounced += radiance.extend(0.0) * light.w;
                }
                ProbeKind::Mirror { above, light } => {
                    glossy += Vec4::new(0.0, 0.0, share * light, light);
                    areas += Vec4::new(0.0, 0.0, share * above, above);
                    mirrored += above * radiance.extend(1.0);
                }
            }
        }
        [arriving, possible, glossy, areas, bounced, mirrored].map(|sum| sum.max(Vec4::ZERO) / bins as f32)
    }

    /// Gives the diffuse light of all of `bin`, with their area in w, and the weight of both in a rough reflection.
    #[inline(always)]
    fn aim_at_patches<S: Simd>(
        &self,
        simd: S,
        probes: &mut Probes,
        guide: &Guide,
        groups: &[PatchGroup],
        bin: usize,
    ) -> (Vec4, Vec2) {
        let (&Guide { normal, face_normal, to_eye, roughness, .. }, turn) = (guide, self.sky.environment_from_world);
        let (reflected, sharpness) =
            (dominant_reflection(normal, to_eye, roughness), 1.0 / (1.5 * square(roughness * roughness) + 0.01));
        let n_dot_v = normal.dot(to_eye).max(0.01);
        let alpha = fill(simd, patch_alpha(roughness, n_dot_v, self.frame.effort.occlusion_rays as f32));
        let (n_dot_v, to_eye) = (fill(simd, n_dot_v), fill(simd, turn * to_eye));
        let (normal, face_normal, reflected) =
            (fill(simd, turn * normal), fill(simd, turn * face_normal), fill(simd, turn * reflected));
        let (zero, world_from_environment) = (fill(simd, 0.0), fill(simd, turn.transpose()));
        let mut totals = [zero; 6];
        for (number, &PatchGroup { toward: [x, y, z], flux: [red, green, blue], area, horizon }) in
            groups.iter().enumerate()
        {
            let toward = wide::Vec3::new(x.simd_into(simd), y.simd_into(simd), z.simd_into(simd));
            let flux = wide::Vec3::new(red.simd_into(simd), green.simd_into(simd), blue.simd_into(simd));
            // Under the triangle's own horizon it blocks itself, which the smooth normal is there to hide.
            let (height, cosine) = (dot(face_normal, toward) - F32::load_array(simd, horizon), dot(normal, toward));
            let counts = height.least(cosine).simd_gt(zero);
            let above = wide::blend(counts, saturate(height * 8.0), zero);
            let light = flux.extend(area.simd_into(simd)) * (above * cosine);
            // It has the shape that shading gives it.
            let shape = match self.frame.indirect {
                true => wide::patch_weight(
                    simd,
                    n_dot_v,
                    cosine.most(zero),
                    dot(to_eye, toward),
                    alpha,
                    zero.like(usual_f0(guide.is_metal)),
                ),
                false => bell((zero.like(1.0) - dot(reflected, toward)) * sharpness) + 1e-4,
            };
            let lobe = wide::Vec2::new(wide::luminance(simd, flux), area.simd_into(simd)) * (above * shape);
            let (own, group) = ([light.x, light.y, light.z, light.w, lobe.x, lobe.y], probes.weights.len() as u32);
            for at in 0..own.len() {
                totals[at] += own[at];
            }
            probes.weights.push(own.map(|each| *each));
            let (in_world, mut left) = (world_from_environment * toward, counts.to_bitmask());
            while let Some(lane) = take_lane(&mut left) {
                probes.add(
                    in_world.lane(lane),
                    bin + BINS * (LANES * number + lane),
                    ProbeKind::Patch { group, lane: lane as u32 },
                );
            }
        }
        let [red, green, blue, area, lobe, lobe_area] = totals.map(|each| each.iter().sum());
        (Vec4::new(red, green, blue, area), Vec2::new(lobe, lobe_area))
    }

    fn aim_at_reflection(&self, probes: &mut Probes, guide: &Guide, count: usize, bin: usize) {
        let Guide { normal, face_normal, to_eye, roughness, .. } = *guide;
        let basis = basis_about(normal);
        let local_v = basis.transpose() * to_eye;
        for index in (0..count).map(|more| bin + more * BINS) {
            let point = mirror_ray_point(index as u32, count as u32);
            let h = ggx_visible_normal(local_v.with_z(local_v.z.max(0.01)), Vec2::splat(ggx_alpha(roughness)), point);
            let toward = (-to_eye).reflect(basis * h);
            let above = saturate(8.0 * face_normal.dot(toward));
            if above > 0.0 {
                let light = above * (self.sky.rough_luminance(toward) / self.sky.mean.max_element().max(1e-30) + 1e-3);
                probes.add(toward, index, ProbeKind::Mirror { above, light });
            }
        }
    }
}
