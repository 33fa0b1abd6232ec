//! How the model occludes the environment, worked out for a smaller picture.
//!
//! Light that arrives and light that would arrive are summed apart; their ratio then scales the exact unshadowed
//! result, as in Heitz et al. 2018, "Combining Analytic Direct Illumination and Stochastic Shadows".

use glam::{IVec2, UVec2, Vec2, Vec3A, Vec4};
use lustra_material::builtin::{saturate, smoothstep};
use lustra_render::{Frame, View};

use super::gather::{Gatherer, Guide, Probes, SHARP_TO_ROUGH, Sums};
use super::patches::Patches;
use super::sparse::{Sparse, SparseLayout};
use crate::interaction::ShadingPoint;
use crate::sky::Sky;
use crate::trace::Tracer;
use crate::world::World;

/// How much of the environment a point sees.
#[derive(Clone, Copy)]
pub struct SkyVisibility {
    /// The share of the environment's irradiance that arrives.
    pub diffuse: Vec3A,
    /// The share of the specular lobe's light that arrives.
    pub specular: f32,
    /// The share of the cosine lobe that is open, whatever the light there.
    pub open: f32,
    /// What the blockers add to the mean radiance over the cosine lobe, if it was gathered.
    pub bounced: Vec3A,
    /// The same for the specular lobe.
    pub mirrored: Vec3A,
    /// Whether any of this was worked out.
    pub is_known: bool,
}

impl SkyVisibility {
    pub const OPEN: Self = Self {
        diffuse: Vec3A::ONE,
        specular: 1.0,
        open: 1.0,
        bounced: Vec3A::ZERO,
        mirrored: Vec3A::ZERO,
        is_known: false,
    };
}

/// The weights of the blur, of 252. The two ends of a row are the same place in the pattern.
const SHARES: [[f32; 5]; 5] = {
    let (end, middle) = ([63.0, 126.0, 126.0, 126.0, 63.0], [126.0, 252.0, 252.0, 252.0, 126.0]);
    [end, middle, middle, middle, end]
};

/// How the 5 x 5 texels about one bear on it.
struct Near {
    /// 0 for those across an edge or a crease.
    barycentrics: [u8; 25],
    /// Whether all that count lie in its plane.
    is_flat: bool,
}

impl Near {
    #[inline]
    fn new(layout: &SparseLayout, guides: &Sparse<Guide>, texel: UVec2, own: &Guide) -> Self {
        let (mut near, steepness) = (Self { barycentrics: [0; 25], is_flat: true }, 2.0 / own.tolerance);
        layout.for_each_near(guides, texel, |index, other| {
            let (height, facing) =
                ((other.position - own.position).dot(own.face_normal).abs(), own.normal.dot(other.normal));
            let likeness = saturate(2.0 - height * steepness) * saturate(4.0 * facing - 2.0);
            // Adding 2²³ leaves the rounded number in the low bits, with no slow conversion.
            near.barycentrics[index] = (SHARES.as_flattened()[index] * likeness + 8_388_608.0).to_bits() as u8;
            near.is_flat &= (likeness == 0.0) | (facing > 0.9999);
        });
        near
    }

    /// A texel with few neighbours on its surface takes their bins too.
    fn bins(&self) -> usize {
        match self.barycentrics.iter().map(|weight| u32::from(*weight)).sum::<u32>() / 252 {
            11.. => 1,
            6.. => 2,
            _ => 4,
        }
    }

    /// The weighted sums about `texel`, if all that count have any. Only the first `USED` of each are added.
    #[inline]
    fn mean<const USED: usize, T>(
        &self,
        layout: &SparseLayout,
        values: &Sparse<T>,
        texel: UVec2,
        sums_of: impl Fn(&T) -> Option<&Sums>,
    ) -> Option<Sums> {
        let (mut total, mut is_whole) = (Sums::default(), true);
        layout.for_each_near(values, texel, |index, value| match (sums_of(value), self.barycentrics[index]) {
            (Some(sums), weight) => (0..USED).for_each(|at| total[at] += f32::from(weight) * sums[at]),
            (None, weight) => is_whole &= weight == 0,
        });
        is_whole.then(|| total.map(|sum| sum * (1.0 / 252.0)))
    }
}

/// A [`SkyVisibility`], packed, with the plane that it is for.
#[derive(Clone, Copy)]
struct Texel {
    position: Vec3A,
    face_normal: Vec3A,
    /// Diffuse and specular; bounced and open; mirrored.
    values: [Vec4; 3],
}

pub struct OcclusionMap {
    view: View,
    stride: f32,
    has_bounce: bool,
    layout: SparseLayout,
    texels: Sparse<Texel>,
}

impl OcclusionMap {
    /// With a `tracer`, the light that blockers send is gathered too.
    pub fn new(world: &World, frame: &Frame, sky: &Sky, patches: &Patches, tracer: Option<&Tracer>) -> Self {
        let gatherer = Gatherer { world, frame, sky, tracer };
        let (layout, guides) = gatherer.guides();
        let first = layout.map(
            &guides,
            || Probes::new(world),
            |probes, texel, guide| {
                let near = Near::new(&layout, &guides, texel, guide);
                let patches = if guide.is_floor { &patches.fine } else { &patches.usual };
                (gatherer.sums(probes, guide, texel, patches, near.bins()), near, guide)
            },
        );
        let second = layout.map(
            &first,
            || Probes::new(world),
            |probes, texel, (_, near, guide)| {
                let blurred = match tracer {
                    Some(_) => near.mean::<5, _>(&layout, &first, texel, |(sums, ..)| Some(sums)),
                    None => near.mean::<3, _>(&layout, &first, texel, |(sums, ..)| Some(sums)),
                };
                let blurred @ [arriving, possible, ..] = blurred.unwrap_or_default();
                // A flat wall in the shade shows every step between the shadows of two directions, so it gets more.
                // The quality that traces paths has enough already.
                let is_shaded = (1e-9..0.85 * possible.w).contains(&arriving.w);
                let fine = (near.is_flat && !guide.is_floor && tracer.is_none() && is_shaded)
                    .then(|| Box::new((gatherer.sums(probes, guide, texel, &patches.fine, near.bins()), near, *guide)));
                (divide(blurred, guide), fine)
            },
        );
        let texels = layout.map(
            &second,
            || (),
            |(), texel, (usual, fine)| {
                let finer = fine.as_deref().and_then(|(_, near, guide)| {
                    let sums = near.mean::<3, _>(&layout, &second, texel, |(_, fine)| Some(&fine.as_ref()?.0))?;
                    Some(divide(sums, guide))
                });
                finer.unwrap_or(*usual)
            },
        );
        let stride = frame.effort.occlusion_stride as f32;
        Self { view: frame.view, stride, has_bounce: tracer.is_some(), layout, texels }
    }

    pub fn has_bounce(&self) -> bool {
        self.has_bounce
    }

    /// For `point`, which shows at `position` in the picture. `stray` is the weight of texels on other surfaces.
    pub fn at(&self, position: Vec2, point: &ShadingPoint, depth: f32, stray: f32) -> SkyVisibility {
        let position = position / self.view.size.as_vec2() * self.layout.size.as_vec2() + 0.5;
        let (after, per_tolerance) = (position.as_ivec2(), 0.5 / (self.stride * self.view.footprint(depth)));
        let (share, mut sums, mut total) = (position - after.as_vec2(), [Vec4::ZERO; 3], 0.0);
        for (y, down) in [(after.y, 0.01 + share.y), (after.y - 1, 1.01 - share.y)] {
            for (x, across) in [(after.x, 0.01 + share.x), (after.x - 1, 1.01 - share.x)] {
                let Some(texel) = self.layout.get(&self.texels, IVec2::new(x, y)) else { continue };
                let height = (texel.position - point.position).dot(point.face_normal).abs();
                let facing = point.face_normal.dot(texel.face_normal);
                let weight =
                    across * down * (saturate(1.0 - height * per_tolerance) * saturate(4.0 * facing - 2.9) + stray);
                sums.iter_mut().zip(texel.values).for_each(|(sum, value)| *sum += weight * value);
                total += weight;
            }
        }
        if total < 1e-7 {
            return SkyVisibility::OPEN;
        }
        let means = sums.map(|sum| sum / total);
        let [diffuse, bounced, mirrored] = means.map(Vec3A::from_vec4);
        SkyVisibility { diffuse, specular: means[0].w, open: means[1].w, bounced, mirrored, is_known: true }
    }
}

fn divide([arriving, possible, glossy, bounced, mirrored]: Sums, guide: &Guide) -> Texel {
    // Where no direction counts, nothing is blocked.
    let (shares, glossy) = ((arriving + 1e-9) / (possible + 1e-9), glossy + 1e-12);
    let (rough, sharp) = (glossy.x / glossy.y, glossy.z / glossy.w);
    let blockers = Vec3A::from_vec4(bounced) / (possible.w - arriving.w).max(1e-6);
    let to_rough = smoothstep(SHARP_TO_ROUGH.0, SHARP_TO_ROUGH.1, guide.roughness);
    let mirrored = (Vec3A::from_vec4(mirrored) / mirrored.w.max(1e-9)).lerp(blockers * (1.0 - rough), to_rough);
    let values = [
        shares.with_w(sharp + (rough - sharp) * to_rough),
        (blockers * (1.0 - shares.w)).extend(shares.w),
        mirrored.extend(0.0),
    ];
    Texel { position: guide.position, face_normal: guide.face_normal, values }
}
