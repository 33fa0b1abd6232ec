//! The rays of one texel of occlusion, and the sums of the light that they find.

use glam::{Vec2, Vec3A, Vec4};
use lustra_material::Shading;
use lustra_material::builtin::saturate;
use lustra_material::model::{basis_about, dominant_reflection, ggx_alpha, ggx_visible_normal, luminance, square};
use lustra_render::Frame;

use super::guides::Guide;
use super::patches::{BINS, Patch, PatchBins};
use crate::bvh::Ray;
use crate::sky::Sky;
use crate::trace::{Scratch, Tracer};
use crate::world::World;

/// Between these roughnesses a reflection's own rays give way to those of the diffuse lobe, which then resolve it.
pub const SHARP_TO_ROUGH: (f32, f32) = (0.25, 0.45);
/// The brightest that a blocker counts, in means of the environment. So few rays would turn a lamp into blotches.
const BRIGHTEST_BOUNCE: f32 = 6.0;

/// Diffuse light with the open share in w, as it arrives and as it would; the same two for a rough and for a sharp
/// reflection; and the blockers' light for the diffuse and the sharp lobe.
pub type Sums = [Vec4; 5];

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
    transmittance: Vec<Vec3A>,
}

#[derive(Clone, Copy)]
enum ProbeKind {
    /// The diffuse light of a patch with its area in w, and its weight in a rough reflection.
    Patch { light: Vec4, lobe: f32 },
    /// How far a ray of a sharp reflection is above the horizon, and its weight.
    Mirror { above: f32, light: f32 },
}

impl<'a> Probes<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { scratch: Scratch::new(world), directions: Vec::new(), purposes: Vec::new(), transmittance: Vec::new() }
    }

    #[inline]
    fn add(&mut self, toward: Vec3A, index: usize, purpose: ProbeKind) {
        self.directions.push(toward);
        self.purposes.push((index, purpose));
    }
}

/// About exp(−x).
fn bell(x: f32) -> f32 {
    square(square(square(square(saturate(1.0 - x / 16.0)))))
}

impl Gatherer<'_> {
    /// The mean over so many `bins`, the texel's own first.
    pub fn sums(&self, probes: &mut Probes, guide: &Guide, patches: &PatchBins, bins: usize) -> Sums {
        probes.directions.clear();
        probes.purposes.clear();
        // Bins with neighbouring numbers have neighbouring directions, and lie apart in the block.
        let own = [0, 7, 3, 6, 5, 2, 4, 1, 8][(guide.texel.y % 3 * 3 + guide.texel.x % 3) as usize];
        for bin in (0..bins).map(|more| (own + more * BINS / bins) % BINS) {
            self.aim_at_patches(probes, guide, patches, bin);
            if guide.roughness < SHARP_TO_ROUGH.1 && self.frame.shading == Shading::Physical {
                self.aim_at_reflection(probes, guide, patches.mirror_rays, bin);
            }
        }
        let Probes { scratch, directions, purposes, transmittance } = probes;
        let origin = guide.position + guide.face_normal * guide.ray_offset;
        self.world.transmittance_each(&mut scratch.traverser, (origin, guide.face_normal), directions, transmittance);

        let [mut arriving, mut possible, mut glossy, mut bounced, mut mirrored] = [Vec4::ZERO; 5];
        for ((&toward, &(index, purpose)), &transmittance) in directions.iter().zip(&*purposes).zip(&*transmittance) {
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
                ProbeKind::Patch { light, lobe } => {
                    arriving += light * transmittance.extend(share);
                    possible += light;
                    glossy += Vec4::new(share * lobe, lobe, 0.0, 0.0);
                    bounced += radiance.extend(0.0) * light.w;
                }
                ProbeKind::Mirror { above, light } => {
                    glossy += Vec4::new(0.0, 0.0, share * light, light);
                    mirrored += above * radiance.extend(1.0);
                }
            }
        }
        [arriving, possible, glossy, bounced, mirrored].map(|sum| sum / bins as f32)
    }

    fn aim_at_patches(&self, probes: &mut Probes, guide: &Guide, patches: &PatchBins, bin: usize) {
        let Guide { normal, face_normal, to_eye, roughness, .. } = *guide;
        let reflected = dominant_reflection(normal, to_eye, roughness);
        let sharpness = 1.0 / (1.5 * square(roughness * roughness) + 0.01);
        let world_from_environment = self.sky.environment_from_world.transpose();
        let [normal, face_normal, reflected] =
            [normal, face_normal, reflected].map(|it| self.sky.environment_from_world * it);
        for (chunk, patches) in patches.bins[bin].chunks(64).enumerate() {
            // Under the triangle's own horizon it blocks itself, which the smooth normal is there to hide. Half
            // the patches are, in no order, so they are sorted out without a branch.
            let is_above =
                |patch: &Patch| (face_normal.dot(patch.toward) - patch.horizon).min(normal.dot(patch.toward)) > 0.0;
            let mut left = patches.iter().rfold(0u64, |bits, patch| bits << 1 | u64::from(is_above(patch)));
            while let Some(patch) = patches.get(left.trailing_zeros() as usize) {
                let index = bin + BINS * (64 * chunk + left.trailing_zeros() as usize);
                left &= left - 1;
                let above = saturate(8.0 * (face_normal.dot(patch.toward) - patch.horizon));
                let light = patch.flux.extend(patch.area) * above * normal.dot(patch.toward);
                let lobe =
                    above * luminance(patch.flux) * (bell((1.0 - reflected.dot(patch.toward)) * sharpness) + 1e-4);
                probes.add(world_from_environment * patch.toward, index, ProbeKind::Patch { light, lobe });
            }
        }
    }

    fn aim_at_reflection(&self, probes: &mut Probes, guide: &Guide, count: usize, bin: usize) {
        let Guide { normal, face_normal, to_eye, roughness, .. } = *guide;
        let basis = basis_about(normal);
        let local_v = basis.transpose() * to_eye;
        for index in (0..count).map(|more| bin + more * BINS) {
            let point = Vec2::new(0.618_034 * index as f32, (index as f32 + 0.5) / (count * BINS) as f32);
            let h = ggx_visible_normal(local_v.with_z(local_v.z.max(0.01)), Vec2::splat(ggx_alpha(roughness)), point);
            let toward = (-to_eye).reflect(basis * h);
            let above = saturate(8.0 * face_normal.dot(toward));
            if above > 0.0 {
                let light = above * (self.sky.rough_luminance(toward) / self.sky.mean.max_element() + 1e-3);
                probes.add(toward, index, ProbeKind::Mirror { above, light });
            }
        }
    }
}
