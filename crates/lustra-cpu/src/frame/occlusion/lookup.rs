//! Reading the occlusion of eight points from the texels around each.

use glam::Vec3A;
use lustra_material::lanes;
use lustra_material::wide::builtin::{clamp, dot, floor, saturate};
use lustra_material::wide::*;

use super::OcclusionMap;

/// The weight of occlusion that was worked out for other surfaces. An opaque sliver that has none of its own does
/// best with its neighbours'; a see-through surface is in front of them and takes none.
pub const STRAY: f32 = 1e-3;

/// How much of the environment each point sees.
#[derive(Clone, Copy)]
pub struct SkyVisibility<S: Simd> {
    /// The share of the environment's irradiance that arrives.
    pub diffuse: Vec3<S>,
    /// The share of the specular lobe's light that arrives.
    pub specular: F32<S>,
    /// The share of the cosine lobe that is open, whatever the light there, and of the specular lobe.
    pub open: F32<S>,
    pub specular_open: F32<S>,
    /// As the model's `Occlusion` has it, in units of the environment's mean.
    pub rough_light: F32<S>,
    /// What the blockers add to the mean radiance over the cosine lobe, and over the specular lobe.
    pub bounced: Vec3<S>,
    pub mirrored: Vec3<S>,
    /// Whether those two were gathered.
    pub has_bounce: Bool<S>,
}

impl<S: Simd> SkyVisibility<S> {
    #[inline(always)]
    fn uniform(simd: S, share: f32) -> Self {
        let (share, dark) = (fill(simd, share), fill(simd, Vec3A::ZERO));
        Self {
            diffuse: Vec3::splat(share),
            specular: share,
            open: share,
            specular_open: share,
            rough_light: share.like(0.0),
            bounced: dark,
            mirrored: dark,
            has_bounce: fill(simd, false),
        }
    }

    /// For points that show at `place` in the picture. `stray` is the weight of texels on other surfaces.
    #[inline(always)]
    pub fn at(
        map: Option<&OcclusionMap>,
        place: Vec2<S>,
        position: Vec3<S>,
        face_normal: Vec3<S>,
        depth: F32<S>,
        stray: f32,
    ) -> Self {
        let simd = depth.token();
        let Some(map) = map else { return Self::uniform(simd, 1.0) };
        within!(simd, {
            let (zero, one, size) = (depth.like(0.0), depth.like(1.0), map.layout.size);
            // The first of the four texels, counted from the border.
            let place =
                clamp(place * (1.0 / map.stride) + place.like(0.5), place.like(0.0), fill(simd, size.as_vec2() + 0.75));
            let (corner, share) = (floor(place), builtin::fract(place));
            let first = whole(corner.y) * (size.x + 2) + whole(corner.x);
            let footprint = if map.view.is_orthographic() { one } else { depth } * map.view.footprint(1.0);
            let (per_tolerance, mut sum, mut total) =
                (one.like(0.5 / map.stride) / footprint, Self::uniform(simd, 0.0), zero);
            let mut is_own = fill(simd, false);
            for at in 0..4 {
                let (offset, places) = ((at / 2 * (size.x + 2) + at % 2) as usize, &map.layout.places);
                let places = lanes!(|lane| places[first[lane] as usize + offset]);
                let texels = lanes!(|lane| &map.texels[places[lane] as usize]);
                macro_rules! vector {
                    ($field:ident) => {
                        Vec3::gather(simd, lanes!(|lane| &texels[lane].$field))
                    };
                }
                let height = dot(vector!(position) - position, face_normal).abs();
                let likeness = saturate(one - height * per_tolerance)
                    * saturate(dot(vector!(face_normal), face_normal) * 4.0 - 2.9);
                let across = if at % 2 == 0 { one - share.x } else { share.x };
                let down = if at / 2 == 0 { one - share.y } else { share.y };
                let weight =
                    blend(pack(simd, places).simd_eq(0), zero, (across + 0.01) * (down + 0.01) * (likeness + stray));
                sum.diffuse += vector!(diffuse) * weight;
                sum.specular += pack(simd, lanes!(|lane| texels[lane].specular)) * weight;
                sum.open += pack(simd, lanes!(|lane| texels[lane].open)) * weight;
                sum.specular_open += pack(simd, lanes!(|lane| texels[lane].specular_open)) * weight;
                sum.rough_light += pack(simd, lanes!(|lane| texels[lane].rough_light)) * weight;
                is_own |= likeness.simd_gt(0.1) & weight.simd_gt(0.0);
                if map.has_bounce {
                    sum.bounced += vector!(bounced) * weight;
                    sum.mirrored += vector!(mirrored) * weight;
                }
                total += weight;
            }
            let is_known = total.simd_ge(1e-7);
            let (scale, rest) = (blend(is_known, one / total, zero), blend(is_known, zero, one));
            Self {
                diffuse: sum.diffuse * scale + Vec3::splat(rest),
                specular: sum.specular * scale + rest,
                open: sum.open * scale + rest,
                specular_open: sum.specular_open * scale + rest,
                rough_light: blend(is_own, sum.rough_light * scale, zero),
                bounced: sum.bounced * scale,
                mirrored: sum.mirrored * scale,
                has_bounce: is_known & fill(simd, map.has_bounce),
            }
        })
    }
}
